//! The files and settings that one connection is replayed on. Whatever is written goes to a scratch folder.
//!
//! The copy of the root leaves out `.git` and the files that the recording created. A file that the
//! recording overwrote cannot be brought back.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use super::transcript::Header;
use crate::base::interruption::Temporary;
use crate::base::paths::real_path;
use crate::base::text::quoted;
use crate::base::time::Timestamp;

const MAX_COPIED_BYTES: u64 = 4 << 30;
const MAX_COPIED_ENTRIES: usize = 100_000;

pub struct Stage {
    /// What the server is given: the user's root, or a copy.
    pub root: PathBuf,
    users_root: PathBuf,
    pub variables: Vec<(&'static str, OsString)>,
    _scratch: Option<(PathBuf, Temporary)>,
}

/// What a stage is made from.
pub struct Plan<'a> {
    pub header: &'a Header,
    /// The transcript's own folder.
    pub folder: &'a Path,
    /// Absolute and without links.
    pub root: &'a Path,
    /// Whether the server is one that might write.
    pub needs_copy: bool,
    /// Files that the recording made, and that were not there before it.
    pub created: &'a [PathBuf],
    pub start: Timestamp,
}

impl Stage {
    pub fn set_up(plan: &Plan<'_>) -> Result<Self, String> {
        let Plan { header, folder, .. } = *plan;
        // What the recording wrote would change the answers, even if nothing writes now.
        let needs_copy = plan.needs_copy || !plan.created.is_empty();
        let scratch = (needs_copy || header.feeds.is_some()).then(|| scratch_outside(plan.root));
        let scratch = scratch.transpose()?;
        let place = |name| scratch.as_ref().map(|(folder, _)| folder.join(name));

        let copy = place("root").filter(|_| needs_copy);
        if let Some(copy) = &copy {
            copy_root(plan, copy).map_err(|error| {
                format!("the root cannot be copied: {error}; name a smaller one with --root")
            })?;
        }
        let own_index = place("index").zip(header.feeds.as_ref());
        if let Some((index, feeds)) = own_index.as_ref().filter(|(_, feeds)| !feeds.is_empty()) {
            import(feeds.iter().map(|feed| folder.join(feed)), index, plan.start)?;
        }
        let index = own_index.map(|(index, _)| index);
        let index = index.or_else(|| Some(folder.join(header.index.as_ref()?)));
        // Another server may start in another folder.
        let index = index.or_else(|| Some(std::env::var_os("HDF_KB_DIR")?.into()));
        let index = index.and_then(|index| std::path::absolute(index).ok());

        let root = copy.unwrap_or_else(|| plan.root.to_owned());
        let settings = header.settings.variables().map(|(name, value)| (name, value.into()));
        let places = [("HDF_MCP_ROOT", Some(root.clone())), ("HDF_KB_DIR", index)];
        let places = places.into_iter().filter_map(|(name, path)| Some((name, path?.into())));
        // A replay must neither pull into its index nor push to the team's database.
        let unshared = [("HELIX_URL", OsString::new())];
        Ok(Self {
            root,
            users_root: plan.root.to_owned(),
            variables: settings.into_iter().chain(places).chain(unshared).collect(),
            _scratch: scratch,
        })
    }

    /// Another server may take its working directory for its root. If that is under the user's root,
    /// it gets the same place in the copy.
    pub fn command(&self, program: &OsStr) -> io::Result<Command> {
        let here = real_path(std::env::current_dir()?)?;
        let Ok(inside) = here.strip_prefix(&self.users_root) else {
            return Ok(Command::new(program));
        };
        let is_path = Path::new(program).components().count() > 1;
        let mut command = Command::new(if is_path { here.join(program) } else { program.into() });
        command.current_dir(self.root.join(inside));
        Ok(command)
    }

    /// A variable as the server is to see it.
    pub fn variable(&self, name: &str) -> Option<OsString> {
        let own = self.variables.iter().find(|(known, _)| *known == name);
        own.map(|(_, value)| value.clone()).or_else(|| std::env::var_os(name))
    }
}

fn scratch_outside(root: &Path) -> Result<(PathBuf, Temporary), String> {
    let failed = |error| format!("no scratch folder can be made: {error}; set TMPDIR");
    let temporary = real_path(std::env::temp_dir()).map_err(failed)?;
    if temporary.starts_with(root) {
        return Err("the temporary folder is under the root; set TMPDIR to one outside it".into());
    }
    let make = || {
        let folder = tempfile::Builder::new().prefix("hdf-replay-").tempdir_in(temporary)?;
        Ok((folder.path().to_owned(), move || drop(folder)))
    };
    Temporary::new(make).map_err(failed)
}

fn copy_root(plan: &Plan<'_>, copy: &Path) -> io::Result<()> {
    let (mut folders, mut entries, mut bytes) = (vec![PathBuf::new()], 0, 0);
    while let Some(folder) = folders.pop() {
        fs::create_dir(copy.join(&folder))?;
        for entry in fs::read_dir(plan.root.join(&folder))? {
            let entry = entry?;
            let (path, metadata) = (folder.join(entry.file_name()), entry.metadata()?);
            (entries, bytes) = (entries + 1, bytes + metadata.len());
            if entries > MAX_COPIED_ENTRIES || bytes > MAX_COPIED_BYTES {
                let limits = format!("{MAX_COPIED_ENTRIES} files or {} GB", MAX_COPIED_BYTES >> 30);
                return Err(io::Error::other(format!("it holds more than {limits}")));
            }
            if plan.created.contains(&path) || entry.file_name() == ".git" {
                continue;
            }
            let (from, to) = (entry.path(), copy.join(&path));
            if metadata.is_dir() {
                folders.push(path);
            } else if metadata.is_file() {
                fs::copy(&from, &to).map_err(|error| named(&path, &error))?;
            } else if metadata.is_symlink() {
                copy_link(&from, &to, plan.root, copy)?;
            }
        }
    }
    Ok(())
}

/// A link into the root has to lead into the copy.
#[cfg(unix)]
fn copy_link(from: &Path, to: &Path, root: &Path, copy: &Path) -> io::Result<()> {
    let real = from.canonicalize().ok();
    let inside = real.as_deref().and_then(|real| real.strip_prefix(root).ok());
    let target = fs::read_link(from)?;
    let target =
        inside.or(target.strip_prefix(root).ok()).map_or(target.clone(), |it| copy.join(it));
    std::os::unix::fs::symlink(target, to)
}

#[cfg(not(unix))]
fn copy_link(_: &Path, _: &Path, _: &Path, _: &Path) -> io::Result<()> {
    Ok(())
}

fn named(path: &Path, error: &impl std::fmt::Display) -> io::Error {
    io::Error::other(format!("{}: {error}", quoted(&path.to_string_lossy())))
}

#[cfg(feature = "knowledge")]
fn import(feeds: impl Iterator<Item = PathBuf>, index: &Path, at: Timestamp) -> Result<(), String> {
    use crate::knowledge::import::Import;
    use crate::knowledge::records::Retrieval;
    use crate::knowledge::store::Store;

    let store = Store::new(Some(index.to_owned()));
    let (writer, mut unobserved) =
        (store.writer().map_err(|error| error.to_string())?, |_: crate::knowledge::Step<'_>| {});
    let mut import = Import::new(&writer, None, &mut unobserved);
    for path in feeds {
        let file = fs::File::open(&path).map_err(|error| named(&path, &error).to_string())?;
        import.read(file, &Retrieval::of_file(&path, at)).map_err(|error| error.to_string())?;
    }
    import.finish().map(drop).map_err(|error| error.to_string())
}

#[cfg(not(feature = "knowledge"))]
fn import(_: impl Iterator<Item = PathBuf>, _: &Path, _: Timestamp) -> Result<(), String> {
    Err("it has feeds, and this build has no knowledge index".to_owned())
}
