//! Confinement. Every file is opened through the root directory's descriptor, so the check and the
//! open are one step, and swapping a link between them gains nothing.

use std::io;
use std::path::{Component, Path, PathBuf};

use cap_std::fs::{Dir, File, Metadata, OpenOptions};

use super::AccessError;
use crate::text::quoted;

/// A path goes into its handle, and a handle has to leave room in the smallest reply.
const MAX_PATH_BYTES: usize = 1024;

const OUTSIDE: &str = "is outside the root folder";

pub struct Root {
    /// Absolute. It is opened anew for each call, since a pipeline may replace the folder.
    path: PathBuf,
}

/// A regular file beneath the root.
pub struct Located<'a> {
    directory: Dir,
    relative: PathBuf,
    metadata: Metadata,
    given: &'a str,
}

impl Root {
    pub fn new(path: PathBuf) -> Self {
        Self { path: std::path::absolute(&path).unwrap_or(path) }
    }

    pub fn locate<'a>(&self, given: &'a str) -> Result<Located<'a>, AccessError> {
        let denied = |why| AccessError::Denied { path: given.to_owned(), why };
        if serde_json::to_string(given).map_or(true, |escaped| escaped.len() > MAX_PATH_BYTES) {
            return Err(denied("is too long for a path"));
        }
        let directory =
            Dir::open_ambient_dir(&self.path, cap_std::ambient_authority()).map_err(|error| {
                log::debug!(
                    "event=no_root root={} error={}",
                    quoted(&self.path.to_string_lossy()),
                    quoted(&error.to_string())
                );
                denied("cannot be reached, because the root folder is missing or cannot be opened")
            })?;
        let mut relative = self.beneath(Path::new(given)).ok_or_else(|| denied(OUTSIDE))?;

        let mut found = directory.metadata(&relative);
        if found.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::PermissionDenied) {
            // The descriptor refuses every link to an absolute path, even one that stays inside.
            relative = self
                .without_links(&relative)
                .ok_or_else(|| denied("leads out of the root folder, or cannot be followed"))?;
            found = directory.metadata(&relative);
        }
        let metadata = found.map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => AccessError::unreadable(given, &error),
            _ => denied("cannot be followed to a file in the root folder"),
        })?;
        require_regular(&metadata, given)?;
        Ok(Located { directory, relative, metadata, given })
    }

    /// The path from the root, if by its words alone it stays there.
    fn beneath(&self, given: &Path) -> Option<PathBuf> {
        let root = clean(&self.path);
        let target = clean(&root.join(given));
        let relative = target
            .strip_prefix(&root)
            .ok()
            .or_else(|| target.strip_prefix(self.path.canonicalize().ok()?).ok())?;
        Some(Path::new(".").join(relative))
    }

    fn without_links(&self, relative: &Path) -> Option<PathBuf> {
        let root = self.path.canonicalize().ok()?;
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
    pub fn metadata(&self) -> &Metadata {
        &self.metadata
    }

    /// Opens the file, and checks again that what was opened is a regular one.
    pub fn open(&self) -> Result<(File, Metadata), AccessError> {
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
