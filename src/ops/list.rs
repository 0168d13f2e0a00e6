//! The documents and scans under folders, or behind globs.

use serde::Serialize;

use super::error::Error;
use super::notice::Notice;
use crate::workspace::{Files, Purpose, Role, Survey, SurveyedFile, survey};

pub struct Answer {
    /// Sorted by path.
    pub found: Vec<Found>,
    /// The walk stopped at a limit.
    pub is_partial: bool,
    pub notices: Vec<Notice>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Found {
    pub path: String,
    /// A document's type, a scan's format, or `sbom`.
    pub kind: &'static str,
    pub bytes: u64,
    pub modified: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub too_large: bool,
}

pub fn list(files: &dyn Files, paths: &[impl AsRef<str>]) -> Result<Answer, Error> {
    let mut all = Survey::default();
    for path in paths {
        let one =
            survey(files, path.as_ref(), Purpose::Listing).map_err(Error::accessing("path"))?;
        all.files.extend(one.files);
        all.closed_folders.extend(one.closed_folders);
        all.is_partial |= one.is_partial;
    }
    all.files.sort_by(|a, b| a.path.cmp(&b.path));
    all.files.dedup_by(|a, b| a.path == b.path);

    let mut notices = notices(&all);
    let found: Vec<_> =
        all.files.into_iter().filter_map(|file| Found::of(file, files.max_size())).collect();
    if found.is_empty() {
        notices.push(Notice::NothingFound);
    }
    Ok(Answer { found, is_partial: all.is_partial, notices })
}

fn notices(survey: &Survey) -> Vec<Notice> {
    let unlisted = || survey.files.iter().filter(|file| file.identity.kind.is_none());
    let mut notices = Vec::new();
    if survey.is_partial {
        notices.push(Notice::SearchStopped);
    }
    let inaccessible = unlisted().filter(|file| file.is_inaccessible).count();
    if inaccessible + survey.closed_folders.len() > 0 {
        notices.push(Notice::UnreadablePaths(inaccessible + survey.closed_folders.len()));
    }
    let undecided = unlisted().filter(|file| file.identity.role == Role::Undecided).count();
    if undecided > 0 {
        notices.push(Notice::UnidentifiedFiles(undecided));
    }
    let mut broken = unlisted().filter(|file| file.identity.is_broken_json);
    if let Some(first) = broken.next() {
        notices.push(Notice::BrokenFiles { count: 1 + broken.count(), first: first.path.clone() });
    }
    notices
}

impl Found {
    fn of(file: SurveyedFile, max_size: usize) -> Option<Self> {
        Some(Self {
            kind: file.identity.kind?,
            bytes: file.bytes,
            modified: file.modified.map(|time| format!("{time:.0}")),
            too_large: file.bytes > max_size as u64,
            path: file.path,
        })
    }
}
