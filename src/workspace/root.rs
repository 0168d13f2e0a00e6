//! Confinement. Every file is opened through the root directory's descriptor, so the check and the
//! open are one step, and swapping a link between them gains nothing.

use std::io;
use std::path::{Component, Path, PathBuf, Prefix};

use cap_std::fs::{Dir, File, Metadata, OpenOptions};

use super::AccessError;
use super::error::is_absent;
use crate::base::paths::real_path;
use crate::base::text::quoted;

/// A path goes into its handle, and a handle has to leave room in the smallest reply.
const MAX_PATH_BYTES: usize = 1024;

#[derive(Clone)]
pub struct Root {
    /// Absolute. It is opened anew for each call, since a pipeline may replace the folder.
    top: PathBuf,
    /// A folder beneath `top` that paths are confined to instead.
    inner: Option<PathBuf>,
    /// No folder was chosen, so every path is refused.
    pub is_absent: bool,
}

pub const NO_ROOT: &str = "cannot be reached, because the server has no root folder: \
    HDF_MCP_ROOT is not set, and it was started at the top of a file system";

/// A place beneath the root, and what is there.
pub struct Located<'a> {
    pub directory: Dir,
    pub relative: PathBuf,
    /// `None` if nothing is there.
    pub metadata: Option<Metadata>,
    pub given: &'a str,
    #[cfg(not(unix))]
    root: PathBuf,
}

/// Equal for two paths to one file, also through links.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct FileKey(#[cfg(unix)] (u64, u64), #[cfg(not(unix))] PathBuf);

impl Root {
    pub fn new(path: PathBuf) -> Self {
        Self { top: std::path::absolute(&path).unwrap_or(path), inner: None, is_absent: false }
    }

    /// A root that is the folder of this file.
    pub fn around(&self, file: &str) -> Result<Self, AccessError> {
        let folder = self.locate(file)?.relative.parent().map(Path::to_owned).unwrap_or_default();
        Ok(Self {
            top: self.top.clone(),
            inner: Some(self.inner.clone().unwrap_or_else(|| ".".into()).join(folder)),
            is_absent: self.is_absent,
        })
    }

    pub fn locate<'a>(&self, given: &'a str) -> Result<Located<'a>, AccessError> {
        let denied = |why| AccessError::Denied { path: given.to_owned(), why };
        if self.is_absent {
            return Err(denied(NO_ROOT));
        }
        if serde_json::to_string(given).map_or(true, |escaped| escaped.len() > MAX_PATH_BYTES) {
            return Err(denied("is too long for a path"));
        }
        let directory = self.open().map_err(|error| {
            log::debug!(
                "event=no_root root={} error={}",
                quoted(&self.path().to_string_lossy()),
                quoted(&error.to_string())
            );
            denied("cannot be reached, because the root folder is missing or cannot be opened")
        })?;
        let outside = || {
            denied(if self.inner.is_some() {
                "leads out of the document's folder"
            } else {
                "leads out of the root folder"
            })
        };
        let mut relative = self.beneath(Path::new(given)).ok_or_else(outside)?;

        let mut found = directory.metadata(&relative);
        if found.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::PermissionDenied) {
            // The descriptor refuses every link to an absolute path, even one that stays inside.
            relative = self.without_links(&relative).ok_or_else(outside)?;
            found = directory.metadata(&relative);
        }
        match found {
            Err(error) if !is_absent(&error) => {
                Err(denied("cannot be followed to a place in the root folder"))
            }
            found => Ok(Located {
                directory,
                relative,
                metadata: found.ok(),
                given,
                #[cfg(not(unix))]
                root: self.path(),
            }),
        }
    }

    fn open(&self) -> io::Result<Dir> {
        let top = Dir::open_ambient_dir(&self.top, cap_std::ambient_authority())?;
        if let Some(inner) = &self.inner { top.open_dir(inner) } else { Ok(top) }
    }

    fn path(&self) -> PathBuf {
        self.inner.as_ref().map_or_else(|| self.top.clone(), |inner| self.top.join(inner))
    }

    /// The path from the root, if by its words alone it stays there.
    fn beneath(&self, given: &Path) -> Option<PathBuf> {
        let root = clean(&self.path());
        let target = clean(&root.join(given));
        let relative =
            target.strip_prefix(&root).ok().or_else(|| self.beneath_other_spelling(&target))?;
        Some(Path::new(".").join(relative))
    }

    /// One folder can have several paths: macOS's `/tmp` is a link to `/private/tmp`, and Windows
    /// ignores case. So that a caller cannot have the server look just anywhere, only a folder with
    /// the root's own name is looked up, and none on another machine.
    fn beneath_other_spelling<'p>(&self, target: &'p Path) -> Option<&'p Path> {
        let (given, real) = (clean(&self.path()), real_path(self.path()).ok()?);
        if let Ok(relative) = target.strip_prefix(&real) {
            return Some(relative);
        }
        if is_on_another_machine(target) {
            return None;
        }
        let is_root = |folder: &&Path| {
            let name = folder.file_name().unwrap_or_default();
            let mut names = [&given, &real].into_iter().filter_map(|root| root.file_name());
            names.any(|known| known.eq_ignore_ascii_case(name))
                && real_path(folder).is_ok_and(|folder| folder == real)
        };
        target.strip_prefix(target.ancestors().find(is_root)?).ok()
    }

    fn without_links(&self, relative: &Path) -> Option<PathBuf> {
        let root = self.path().canonicalize().ok()?;
        let (existing, resolved) = relative
            .ancestors()
            .find_map(|start| Some((start, root.join(start).canonicalize().ok()?)))?;
        let rest = relative.strip_prefix(existing).ok()?;
        Some(
            Path::new(".")
                .join(resolved.strip_prefix(&root).ok()?)
                .components()
                .chain(rest.components())
                .collect(),
        )
    }
}

impl Located<'_> {
    /// The metadata of the regular file that is here.
    pub fn regular_file(&self) -> Result<&Metadata, AccessError> {
        let metadata = self
            .metadata
            .as_ref()
            .ok_or_else(|| AccessError::unreadable(self.given, &io::ErrorKind::NotFound.into()))?;
        require_regular(metadata, self.given).map(|()| metadata)
    }

    /// Opens the file, and checks again that what was opened is a regular one.
    pub fn open(&self) -> Result<(File, Metadata), AccessError> {
        self.regular_file()?;
        let unreadable = |error: io::Error| AccessError::unreadable(self.given, &error);
        let mut options = OpenOptions::new();
        // Opening a FIFO that was swapped in would otherwise wait for a writer.
        #[cfg(unix)]
        cap_std::fs::OpenOptionsExt::custom_flags(
            &mut options,
            rustix::fs::OFlags::NONBLOCK.bits().cast_signed(),
        );
        let file =
            self.directory.open_with(&self.relative, options.read(true)).map_err(unreadable)?;
        let metadata = file.metadata().map_err(unreadable)?;
        require_regular(&metadata, self.given)?;
        Ok((file, metadata))
    }

    #[cfg(unix)]
    pub fn key(&self) -> Option<FileKey> {
        use cap_std::fs::MetadataExt;
        self.metadata.as_ref().map(|metadata| FileKey((metadata.dev(), metadata.ino())))
    }

    /// The whole path as the system spells it. Windows' file numbers are not unique on every disk.
    #[cfg(not(unix))]
    pub fn key(&self) -> Option<FileKey> {
        self.metadata.as_ref()?;
        let path = self.root.join(&self.relative);
        Some(FileKey(path.canonicalize().unwrap_or(path)))
    }

    /// The names of what the folder here holds, other than folders.
    pub fn file_names(
        &self,
    ) -> Result<impl Iterator<Item = Result<String, AccessError>>, AccessError> {
        let unreadable = |error: io::Error| AccessError::unreadable(self.given, &error);
        let entries = self.directory.read_dir(&self.relative).map_err(unreadable)?;
        let files = entries.filter(|entry| {
            !entry.as_ref().is_ok_and(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()))
        });
        Ok(files.map(move |entry| {
            Ok(entry.map_err(unreadable)?.file_name().to_string_lossy().into_owned())
        }))
    }
}

/// Whether a Windows path starts at anything but a drive. Looking at a share signs the user in there.
fn is_on_another_machine(path: &Path) -> bool {
    let Some(Component::Prefix(prefix)) = path.components().next() else { return false };
    !matches!(prefix.kind(), Prefix::Disk(_) | Prefix::VerbatimDisk(_))
}

fn require_regular(metadata: &Metadata, given: &str) -> Result<(), AccessError> {
    if metadata.is_file() {
        return Ok(());
    }
    let why = if metadata.is_dir() { "is a folder, not a file" } else { "is not a regular file" };
    Err(AccessError::NotFound { path: given.to_owned(), why })
}

/// Resolves `.` and `..` without looking at the disk.
fn clean(path: &Path) -> PathBuf {
    let mut cleaned = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(cleaned.pop()),
            other => cleaned.push(other),
        }
    }
    cleaned
}

/// A path from the root, without any `./`.
pub fn plain(path: &Path) -> String {
    let names = path.components().filter(|part| matches!(part, Component::Normal(_)));
    names.map(|name| name.as_os_str().to_string_lossy()).collect::<Vec<_>>().join("/")
}
