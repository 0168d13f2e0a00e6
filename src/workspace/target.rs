//! Writing a file so that, whatever happens midway, it is either the old one or the new one, whole.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use cap_std::fs::{Dir, DirBuilder, File, OpenOptions};

use super::AccessError;
use super::journal::Journal;
use super::root::{FileKey, Located};
use crate::base::busy::retry_while_in_use;
use crate::base::interruption::Temporary;
use crate::base::text::quoted;

/// What a file is to hold, which need not be in memory as one piece.
pub trait Contents {
    fn write_to(&self, out: &mut dyn Write) -> io::Result<()>;

    /// Its size, if it is an HDF document that has been measured.
    fn document_bytes(&self) -> Option<usize> {
        None
    }
}

impl Contents for Vec<u8> {
    fn write_to(&self, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(self)
    }
}

/// A confined place to write to.
pub struct Target<'a> {
    pub(super) place: Located<'a>,
    pub(super) journal: &'a Journal,
}

impl Target<'_> {
    /// The file that is here now, if there is one.
    pub fn existing(&self) -> Option<FileKey> {
        self.place.key()
    }

    /// The error that [`Self::write`] would end in, as far as looking can tell.
    pub fn predict(&self, overwrite: bool) -> Result<(), AccessError> {
        let Located { directory, relative, metadata, given, .. } = &self.place;
        if metadata.as_ref().is_some_and(|metadata| !metadata.is_file()) {
            Err(self.failed("is not a regular file"))
        } else if !overwrite && directory.symlink_metadata(relative).is_ok() {
            Err(AccessError::Exists { path: (*given).to_owned() })
        } else if relative.parent().is_some_and(|folder| directory.is_dir(folder)) {
            Ok(())
        } else {
            Err(self.failed(MISSING_FOLDER))
        }
    }

    /// Writes beside the target, flushes that to the disk, and only then gives it the target's name.
    pub fn write(&self, contents: &dyn Contents, overwrite: bool) -> Result<(), AccessError> {
        self.predict(overwrite)?;
        self.replace(contents, overwrite).map_err(|error| self.failed_by(&error))?;
        self.journal.note(&self.place);
        Ok(())
    }

    /// Makes this place a folder, with any that are missing above it.
    pub fn create_folder(&self) -> Result<(), AccessError> {
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        cap_std::fs::DirBuilderExt::mode(&mut builder, 0o750);
        self.place
            .directory
            .create_dir_with(&self.place.relative, builder.recursive(true))
            .map_err(|error| self.failed_by(&error))?;
        self.journal.note(&self.place);
        Ok(())
    }

    fn replace(&self, contents: &dyn Contents, overwrite: bool) -> io::Result<()> {
        let Located { directory, relative, metadata, .. } = &self.place;
        // Through a link, it is the file behind it that is replaced.
        let real = if metadata.is_some() {
            Path::new(".").join(directory.canonicalize(relative)?)
        } else {
            relative.clone()
        };
        let (parent, name) =
            real.parent().zip(real.file_name()).ok_or(io::ErrorKind::InvalidInput)?;
        let folder = directory.open_dir(parent)?;
        let ((mut file, draft), temporary) = Temporary::new(|| {
            let (folder, (file, draft)) = (folder.try_clone()?, create_draft(&folder)?);
            // After a rename the draft is gone already.
            Ok(((file, draft.clone()), move || drop(folder.remove_file(draft))))
        })?;

        if let Some(old) = metadata {
            file.set_permissions(old.permissions())?;
        }
        contents.write_to(&mut file)?;
        file.sync_all()?;
        // Not every disk on Windows can rename a file that is open.
        drop(file);
        if overwrite {
            retry_while_in_use(|| folder.rename(&draft, &folder, name))?;
        } else {
            publish_new(&folder, &draft, name.as_ref())?;
        }
        drop(temporary);
        if cfg!(unix) { folder.open(".")?.sync_all() } else { Ok(()) }
    }

    fn failed(&self, why: &'static str) -> AccessError {
        AccessError::Unwritable { path: self.place.given.to_owned(), why }
    }

    fn failed_by(&self, error: &io::Error) -> AccessError {
        log::debug!(
            "event=unwritable path={} error={}",
            quoted(self.place.given),
            quoted(&error.to_string())
        );
        match error.kind() {
            io::ErrorKind::AlreadyExists if self.place.metadata.is_none() => {
                AccessError::Exists { path: self.place.given.to_owned() }
            }
            io::ErrorKind::NotFound => self.failed(MISSING_FOLDER),
            io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem => {
                self.failed("cannot be written: permission denied")
            }
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => {
                self.failed("cannot be written: there is no room")
            }
            io::ErrorKind::FileTooLarge => self.failed(
                "cannot be written: there is no room under the limit on a file's size (ulimit -f)",
            ),
            _ => self.failed("cannot be written"),
        }
    }
}

pub const MISSING_FOLDER: &str = "is in a folder that does not exist";

fn create_draft(folder: &Dir) -> io::Result<(File, PathBuf)> {
    static DRAFTS: AtomicU64 = AtomicU64::new(0);
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    cap_std::fs::OpenOptionsExt::mode(&mut options, 0o600);
    loop {
        let name = PathBuf::from(format!(
            ".hdf-{}-{}.tmp",
            std::process::id(),
            DRAFTS.fetch_add(1, Ordering::Relaxed)
        ));
        match folder.open_with(&name, options.write(true).create_new(true)) {
            // A process with this id was killed here before.
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            opened => return Ok((opened?, name)),
        }
    }
}

/// A link, unlike a rename, fails if the name is taken, so no file that appears meanwhile is lost.
fn publish_new(folder: &Dir, draft: &Path, name: &Path) -> io::Result<()> {
    match folder.hard_link(draft, folder, name) {
        // Some file systems have no links.
        Err(error)
            if error.kind() != io::ErrorKind::AlreadyExists
                && folder.symlink_metadata(name).is_err() =>
        {
            folder.rename(draft, folder, name)
        }
        linked => linked,
    }
}
