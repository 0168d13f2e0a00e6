//! The two ways to the user's files: confined to a root for agents, and anywhere for people.

use std::fs::File;
use std::io;
use std::path::Path;

use super::content::Content;
use super::error::AccessError;
use super::loaded::Loaded;
use super::manner::Manner;
use super::progress::Progress;
use super::root::{FileKey, plain};
use super::source::{Opened, Source};
use super::target::MISSING_FOLDER;
use super::{Limits, Workspace};
use crate::base::digest::Hashing;
use crate::base::time::{Clock, Timestamp};
use crate::import::{Converter, Options};

/// As a file name, this means standard input or standard output.
pub const STANDARD_STREAM: &str = "-";

/// What a path leads to, through any links.
pub enum Place {
    /// With the path that its files are named from.
    Folder(String),
    File,
    /// A pipe, a socket or a device.
    Special,
    Nothing,
}

/// One name in a folder.
pub struct Entry {
    pub name: String,
    /// A link to a folder is none, so that a walk cannot go round in circles.
    pub is_folder: bool,
}

/// All that an operation knows of where its inputs come from.
pub trait Files: Sync {
    fn now(&self) -> Timestamp;

    /// A file's bytes.
    fn read(&self, path: &str) -> Result<Loaded<'static>, AccessError>;

    /// A file's bytes for a second time. A pipe has none.
    fn read_again(&self, path: &str) -> Result<Option<Loaded<'static>>, AccessError> {
        match self.read(path) {
            Err(error) if error.is_want_of_memory() => Err(error),
            read => Ok(read.ok()),
        }
    }

    /// A file as HDF, as a converted scan, or as neither.
    fn open_as(&self, source: Source<'_>, manner: Manner) -> Result<Opened, AccessError>;

    /// Waits until the call may work in this much memory, besides that of its documents.
    fn reserve(&self, _bytes: usize) -> Result<(), AccessError> {
        Ok(())
    }

    /// Up to how many bytes of scans are held at once, where they could be taken a few at a time.
    fn holdable_bytes(&self) -> u64;

    /// What tells a file from all others, whichever path leads to it.
    fn file_key(&self, path: &str) -> Option<FileKey>;

    /// A workspace confined to the folder of one file, for following the references in that file.
    fn around(&self, file: &str) -> Result<Workspace, AccessError>;

    fn place(&self, path: &str) -> Result<Place, AccessError>;

    /// Up to `most` of the names in a folder, in no order.
    fn entries(&self, folder: &str, most: usize) -> Result<Vec<Entry>, AccessError>;

    /// A regular file, of any size, to read parts of.
    fn open_regular(&self, path: &str) -> Result<File, AccessError>;

    /// The largest input that is read whole.
    fn max_size(&self) -> usize;

    /// The format that the caller says the scans are in.
    fn named_format(&self) -> Option<&'static Converter> {
        None
    }

    fn progress(&self, _activity: &'static str, _file_count: usize) -> Progress {
        Progress::hidden()
    }
}

impl Files for Workspace {
    fn now(&self) -> Timestamp {
        self.now()
    }

    fn read(&self, path: &str) -> Result<Loaded<'static>, AccessError> {
        self.read(path)
    }

    fn open_as(&self, source: Source<'_>, manner: Manner) -> Result<Opened, AccessError> {
        self.open_as(source, manner)
    }

    fn reserve(&self, bytes: usize) -> Result<(), AccessError> {
        self.account.hold_at_least(bytes)
    }

    /// What stays in the cache makes the next question quick. A document takes up to twice its file.
    fn holdable_bytes(&self) -> u64 {
        self.limits.cache_bytes as u64 / 2
    }

    fn file_key(&self, path: &str) -> Option<FileKey> {
        self.file_key(path)
    }

    fn around(&self, file: &str) -> Result<Workspace, AccessError> {
        self.around(file)
    }

    fn place(&self, path: &str) -> Result<Place, AccessError> {
        let located = self.root.locate(path)?;
        Ok(match located.metadata {
            Some(metadata) if metadata.is_dir() => Place::Folder(plain(&located.relative)),
            Some(metadata) if metadata.is_file() => Place::File,
            Some(_) => Place::Special,
            None => Place::Nothing,
        })
    }

    fn entries(&self, folder: &str, most: usize) -> Result<Vec<Entry>, AccessError> {
        let located = self.root.locate(folder)?;
        let entry = |entry: io::Result<cap_std::fs::DirEntry>| {
            let entry = entry?;
            let name = entry.file_name().to_string_lossy().into_owned();
            Ok(Entry { name, is_folder: entry.file_type()?.is_dir() })
        };
        let listing = located.directory.read_dir(&located.relative);
        listing
            .and_then(|entries| entries.take(most).map(entry).collect())
            .map_err(|error| AccessError::unreadable(folder, &error))
    }

    fn open_regular(&self, path: &str) -> Result<File, AccessError> {
        Ok(self.root.locate(path)?.open()?.0.into_std())
    }

    fn max_size(&self) -> usize {
        self.limits.max_size
    }
}

/// Any path, pipe or standard input. A person at a shell may read whatever the system lets them.
pub struct LocalFiles {
    pub max_size: usize,
    pub follows_symlinks: bool,
    pub clock: Clock,
    /// What `--from` names. It is for every file but valid HDF.
    pub format: Option<&'static Converter>,
}

impl Files for LocalFiles {
    fn now(&self) -> Timestamp {
        self.clock.now()
    }

    fn read(&self, path: &str) -> Result<Loaded<'static>, AccessError> {
        self.read_hashing(path, Hashing::Identity)
    }

    fn read_again(&self, path: &str) -> Result<Option<Loaded<'static>>, AccessError> {
        Ok(if Path::new(path).is_file() { self.read(path).ok() } else { None })
    }

    fn open_as(&self, source: Source<'_>, manner: Manner) -> Result<Opened, AccessError> {
        let Source::Path(path) = source else { return Err(AccessError::BadHandle) };
        let format = self.format.filter(|_| !manner.is_detected);
        let options = Options { detail: manner.detail, ..Options::default() };
        let content = Content::read_with(
            self.read_hashing(path, manner.hashing())?,
            format,
            options,
            self.now(),
        )?;
        Ok(Opened::new(content, path.to_owned()))
    }

    /// A command asks one question, so holding more would gain nothing.
    fn holdable_bytes(&self) -> u64 {
        32 << 20
    }

    fn file_key(&self, path: &str) -> Option<FileKey> {
        let real = Path::new(path).canonicalize().ok()?;
        let (folder, name) = self.split(real.to_str()?);
        folder.file_key(&name)
    }

    fn around(&self, file: &str) -> Result<Workspace, AccessError> {
        Ok(self.split(file).0)
    }

    fn place(&self, path: &str) -> Result<Place, AccessError> {
        self.check_link(path)?;
        match Path::new(path).metadata() {
            Ok(metadata) if metadata.is_dir() => Ok(Place::Folder(path.to_owned())),
            Ok(metadata) if metadata.is_file() => Ok(Place::File),
            Ok(_) => Ok(Place::Special),
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
                Err(AccessError::unreadable(path, &error))
            }
            Err(_) => Ok(Place::Nothing),
        }
    }

    fn entries(&self, folder: &str, most: usize) -> Result<Vec<Entry>, AccessError> {
        let entry = |entry: io::Result<std::fs::DirEntry>| {
            let entry = entry?;
            let name = entry.file_name().to_string_lossy().into_owned();
            Ok(Entry { name, is_folder: entry.file_type()?.is_dir() })
        };
        std::fs::read_dir(folder)
            .and_then(|entries| entries.take(most).map(entry).collect())
            .map_err(|error| AccessError::unreadable(folder, &error))
    }

    fn open_regular(&self, path: &str) -> Result<File, AccessError> {
        if let Place::Folder(_) | Place::Special = self.place(path)? {
            return Err(AccessError::NotFound {
                path: path.to_owned(),
                why: "is not a regular file",
            });
        }
        File::open(path).map_err(|error| AccessError::unreadable(path, &error))
    }

    fn max_size(&self) -> usize {
        self.max_size
    }

    fn named_format(&self) -> Option<&'static Converter> {
        self.format
    }

    fn progress(&self, activity: &'static str, file_count: usize) -> Progress {
        if file_count > 1 {
            Progress::on_terminal(activity, file_count)
        } else {
            Progress::hidden()
        }
    }
}

impl LocalFiles {
    fn read_hashing(&self, path: &str, hashing: Hashing) -> Result<Loaded<'static>, AccessError> {
        if path == STANDARD_STREAM {
            return Loaded::from_stream(io::stdin().lock(), self.max_size, path);
        }
        self.check_link(path)?;
        let unreadable = |error| AccessError::unreadable(path, &error);
        let file = File::open(path).map_err(|error| {
            // Windows says of a folder that permission is denied.
            let is_folder = Path::new(path).is_dir();
            unreadable(if is_folder { io::ErrorKind::IsADirectory.into() } else { error })
        })?;
        let metadata = file.metadata().map_err(unreadable)?;
        if metadata.is_file() {
            Loaded::from_file(file, metadata.len(), self.max_size, path, hashing)
        } else {
            Loaded::from_stream(file, self.max_size, path)
        }
    }

    fn check_link(&self, path: &str) -> Result<(), AccessError> {
        if !self.follows_symlinks && Path::new(path).is_symlink() {
            return Err(AccessError::Denied { path: path.to_owned(), why: "is a symbolic link" });
        }
        Ok(())
    }

    /// The folder that an output really goes to, and its name there. A link is followed.
    pub fn locate_output(&self, output: &str) -> Result<(Workspace, String), AccessError> {
        let folder = Path::new(output).parent();
        if folder.is_some_and(|folder| !folder.as_os_str().is_empty() && !folder.is_dir()) {
            return Err(AccessError::Unwritable { path: output.to_owned(), why: MISSING_FOLDER });
        }
        let real = Path::new(output).canonicalize().ok();
        Ok(self.split(real.as_deref().and_then(Path::to_str).unwrap_or(output)))
    }

    /// A workspace whose root is the file's own folder, and the file's name in it.
    fn split(&self, path: &str) -> (Workspace, String) {
        let path = Path::new(path);
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
        let folder = folder.unwrap_or(Path::new("."));
        let root = folder.canonicalize().unwrap_or_else(|_| folder.into());
        let limits = Limits { max_size: self.max_size, cache_bytes: 0, work_bytes: usize::MAX };
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        (Workspace::new(root, limits, self.clock.clone()), name)
    }
}
