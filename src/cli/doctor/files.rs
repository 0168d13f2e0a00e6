//! The doctor's checks of the root, and of the scans in it.

use std::collections::BTreeMap;

use super::check::{Check, Facts};
use crate::base::text::{counted, quoted};
use crate::ops::Notice;
use crate::ops::list::{Answer, Found, list};
use crate::server::settings::{Settings, cache_bytes_for, megabytes};
use crate::workspace::Workspace;

const NAME_A_ROOT: &str = "Set HDF_MCP_ROOT to the folder of the scans.";

pub fn root(settings: &Settings) -> Check {
    if !settings.has_root {
        let problem = "The top of a file system is the root only if it is named.";
        return Check::new("root", "None, so every path is refused")
            .failing(format!("{problem} {NAME_A_ROOT}"));
    }
    let path = std::path::absolute(&settings.root).unwrap_or_else(|_| settings.root.clone());
    let shown = path.display().to_string();
    let check = Check::new("root", &shown).with(Facts::Root { path: shown });
    match path.read_dir() {
        Ok(_) => check,
        Err(error) => check.failing(format!("It cannot be read: {}. {NAME_A_ROOT}", error.kind())),
    }
}

pub fn scans(workspace: &Workspace) -> Check {
    let Answer { found, notices, .. } = match list(workspace, &["."]) {
        Ok(answer) => answer,
        Err(error) => {
            return Check::new("scans", "Unknown").failing(format!("{error}. {NAME_A_ROOT}"));
        }
    };
    let mut kinds = BTreeMap::new();
    for file in &found {
        *kinds.entry(file.kind).or_insert(0) += 1;
    }
    let too_large = found.iter().filter(|file| file.too_large).count();
    let check = Check::new("scans", summary(found.len(), &kinds));
    let check = check.with(Facts::Scans { total: found.len(), kinds, too_large });
    let problems = size_problems(&found, too_large, workspace.limits().cache_bytes);
    problems.into_iter().chain(notices.iter().map(with_remedy)).fold(check, Check::warning)
}

/// Such as "5 files: 3 grype, 2 sarif".
fn summary(total: usize, kinds: &BTreeMap<&str, usize>) -> String {
    const MOST_KINDS: usize = 5;

    let mut commonest: Vec<_> = kinds.iter().collect();
    commonest.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    let mut shown: Vec<_> =
        commonest.iter().take(MOST_KINDS).map(|(kind, count)| format!("{count} {kind}")).collect();
    if kinds.len() > MOST_KINDS {
        shown.push(format!("and {}", counted(kinds.len() - MOST_KINDS, "other kind")));
    }
    if total == 0 {
        "None".to_owned()
    } else {
        format!("{}: {}", counted(total, "file"), shown.join(", "))
    }
}

fn size_problems(found: &[Found], too_large: usize, cache_bytes: usize) -> Vec<String> {
    let Some(largest) = found.iter().max_by_key(|file| file.bytes) else { return Vec::new() };
    let (path, bytes) = (quoted(&largest.path), largest.bytes.try_into().unwrap_or(usize::MAX));
    let mut problems = Vec::new();
    if too_large > 0 {
        problems.push(format!(
            "The size limit keeps out {}, such as {path}. Set HDF_MCP_MAX_SIZE={} or more.",
            counted(too_large, "file"),
            megabytes(bytes)
        ));
    }
    if cache_bytes_for(bytes) > cache_bytes {
        problems.push(format!(
            "{path} may not fit the cache, and is then read on every call. Set HDF_MCP_CACHE_BYTES={} or more.",
            megabytes(cache_bytes_for(bytes))
        ));
    }
    problems
}

fn with_remedy(notice: &Notice) -> String {
    let remedy = match notice {
        Notice::NothingFound | Notice::SearchStopped => NAME_A_ROOT,
        Notice::UnreadablePaths(_) => "Give this user read access to all of the root.",
        Notice::BrokenFiles { .. } => "`hdf validate <file>` says what is wrong.",
        _ => "If one is a scan, `hdf convert --from <format>` turns it into HDF.",
    };
    format!("{notice} {remedy}")
}
