//! Why a file could not be read or written. Messages show a path only as the caller wrote it.

use std::io;

use crate::base::text::quoted;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum AccessError {
    #[error("{} {why}", quoted(path))]
    Denied { path: String, why: &'static str },
    #[error("{} {why}", quoted(path))]
    NotFound { path: String, why: &'static str },
    #[error("{} is {}over the limit of {limit} bytes", quoted(path), size.map(|size| format!("{size} bytes, ")).unwrap_or_default())]
    TooLarge { path: String, size: Option<u64>, limit: usize },
    #[error("{} unpacks to more than the limit of {limit} bytes", quoted(path))]
    TooLargeUnpacked { path: String, limit: usize },
    #[error("{} changed while it was being read", quoted(path))]
    Changing { path: String },
    #[error("{} has changed since this handle was made", quoted(path))]
    Stale { path: String },
    #[error("{} exists already", quoted(path))]
    Exists { path: String },
    #[error("{} {why}", quoted(path))]
    Unwritable { path: String, why: &'static str },
    #[error("the handle's document was never saved, and is no longer in memory")]
    CacheMiss { sha256: String },
    #[error("the handle is not one that this server makes")]
    BadHandle,
    #[error("other calls are using the server's memory")]
    Busy,
    #[error("the call needs more than the {budget} bytes of memory that calls may work in")]
    OverBudget { budget: usize },
}

impl AccessError {
    /// The message for a reader who has been told the path already.
    pub fn reason(&self) -> String {
        match self {
            Self::Denied { why, .. } | Self::NotFound { why, .. } => format!("it {why}"),
            Self::TooLarge { limit, .. } => format!("it is over the limit of {limit} bytes"),
            other => other.to_string(),
        }
    }

    /// Whether the fault is not the file's, so that going on without it would give a wrong answer.
    pub fn is_want_of_memory(&self) -> bool {
        matches!(self, Self::Busy | Self::OverBudget { .. })
    }

    pub fn unreadable(path: &str, error: &io::Error) -> Self {
        log::debug!("event=unreadable path={} error={}", quoted(path), quoted(&error.to_string()));
        let why = match error.kind() {
            // A walk has only such a stand-in for a name that is not UTF-8.
            io::ErrorKind::NotFound if path.contains(char::REPLACEMENT_CHARACTER) => {
                "has a name that is not UTF-8, and has to be renamed"
            }
            _ if is_absent(error) => "does not exist",
            io::ErrorKind::PermissionDenied => "cannot be read: permission denied",
            io::ErrorKind::OutOfMemory | io::ErrorKind::WouldBlock => {
                "cannot be read: the system has no memory or thread to spare"
            }
            io::ErrorKind::IsADirectory => "is a folder, and a file is needed here",
            _ => "cannot be read",
        };
        Self::NotFound { path: path.to_owned(), why }
    }
}

/// Windows calls a name with a wildcard invalid, where other systems find no such file.
pub fn is_absent(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::NotFound
        || (cfg!(windows) && error.kind() == io::ErrorKind::InvalidFilename)
}
