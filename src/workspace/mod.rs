//! The user's files: confined access, handles and the cache.

mod cache;
mod content;
mod digest;
mod error;
mod handle;
mod root;
mod stamp;

use std::io::Seek;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use cache::Cache;
pub use content::{Content, Reading};
use digest::Digest;
pub use error::AccessError;
use handle::Handle;
use root::Root;
use stamp::Stamp;

use crate::time::{Clock, Timestamp};

/// How a caller names a document.
#[derive(Debug, Clone, Copy)]
pub enum Source<'a> {
    Path(&'a str),
    Handle(&'a str),
}

impl<'a> Source<'a> {
    /// For text that was given as a path, but that a caller may have filled with a handle.
    pub fn path_or_handle(text: &'a str) -> Self {
        if Handle::decode(text).is_some() { Self::Handle(text) } else { Self::Path(text) }
    }

    /// The path given or inside the handle, if there is one.
    pub fn path(self) -> Option<String> {
        match self {
            Self::Path(path) => Some(path.to_owned()),
            Self::Handle(text) => {
                Handle::decode(text).map(|handle| handle.path).filter(|path| !path.is_empty())
            }
        }
    }
}

/// A source, read.
#[derive(Debug, Clone)]
pub struct Opened {
    pub content: Arc<Content>,
    /// As the caller wrote it. Empty for a document that exists only in the cache.
    pub path: String,
    given_handle: Option<String>,
}

impl Opened {
    /// The handle that the caller gave, or else a new one.
    pub fn handle(&self) -> String {
        self.given_handle.clone().unwrap_or_else(|| Handle::new(&self.path, &self.content).encode())
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Limits {
    /// The largest input that is read.
    pub max_size: usize,
    /// The most memory that cached documents hold.
    pub cache_bytes: usize,
}

pub struct Workspace {
    root: Root,
    limits: Limits,
    cache: Mutex<Cache>,
    clock: Clock,
}

impl Workspace {
    pub fn new(root: PathBuf, limits: Limits, clock: Clock) -> Self {
        Self {
            root: Root::new(root),
            limits,
            cache: Mutex::new(Cache::new(limits.cache_bytes)),
            clock,
        }
    }

    pub fn now(&self) -> Timestamp {
        self.clock.now()
    }

    pub fn open(&self, source: Source<'_>) -> Result<Opened, AccessError> {
        let text = match source {
            Source::Path(path) => {
                return Ok(Opened {
                    content: self.load(path)?,
                    path: path.to_owned(),
                    given_handle: None,
                });
            }
            Source::Handle(text) => text,
        };
        let Handle { path, content_sha256: digest, .. } =
            Handle::decode(text).ok_or(AccessError::BadHandle)?;
        let content = if path.is_empty() {
            self.cache()
                .get(&digest)
                .ok_or_else(|| AccessError::CacheMiss { sha256: digest.to_string() })?
        } else {
            self.load(&path)?
        };
        if content.digest != digest {
            return Err(AccessError::Stale { path });
        }
        Ok(Opened { content, path, given_handle: Some(text.to_owned()) })
    }

    /// A file's bytes, under the same guards as a document's, but past the cache.
    pub fn read(&self, path: &str) -> Result<Vec<u8>, AccessError> {
        let (mut file, metadata) = self.root.locate(path)?.open()?;
        Ok(self.read_whole(&mut file, metadata.len(), path)?.0)
    }

    fn load(&self, path: &str) -> Result<Arc<Content>, AccessError> {
        let located = self.root.locate(path)?;
        if let Some(content) =
            Stamp::of(located.metadata()).and_then(|stamp| self.cache().get_unchanged(&stamp))
        {
            return Ok(content);
        }

        // File times come from the system's clock, whatever time the workspace is given.
        let started = SystemTime::now();
        let (mut file, before) = located.open()?;
        let (bytes, digest) = self.read_whole(&mut file, before.len(), path)?;
        let after = file.metadata().ok().and_then(|metadata| Stamp::of(&metadata));
        let stamp = Stamp::of(&before)
            .filter(|stamp| Some(stamp) == after.as_ref() && stamp.had_settled_by(started));

        let cached = self.cache().get(&digest);
        let content = if let Some(content) = cached {
            content
        } else {
            let again = || {
                file.rewind().map_err(|error| AccessError::unreadable(path, &error))?;
                let (bytes, second) = self.read_whole(&mut file, before.len(), path)?;
                if second == digest {
                    Ok(bytes)
                } else {
                    Err(AccessError::Changing { path: path.to_owned() })
                }
            };
            Arc::new(Content::read(bytes, digest, again, self.now())?)
        };
        self.cache().insert(&content, stamp);
        Ok(content)
    }

    fn read_whole(
        &self,
        file: &mut cap_std::fs::File,
        size: u64,
        path: &str,
    ) -> Result<(Vec<u8>, Digest), AccessError> {
        let limit = self.limits.max_size;
        let too_large = |size| AccessError::TooLarge { path: path.to_owned(), size, limit };
        let expected = usize::try_from(size)
            .ok()
            .filter(|&size| size <= limit)
            .ok_or_else(|| too_large(Some(size)))?;
        let (bytes, digest) = digest::read_and_hash(file, expected, limit)
            .map_err(|error| AccessError::unreadable(path, &error))?;
        if bytes.len() > limit { Err(too_large(None)) } else { Ok((bytes, digest)) }
    }

    fn cache(&self) -> MutexGuard<'_, Cache> {
        // The cache's methods leave it whole at every point where they could panic.
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests;
