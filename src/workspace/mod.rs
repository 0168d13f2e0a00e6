//! The user's files: confined access, handles and the cache.

mod cache;
mod content;
mod error;
mod files;
mod handle;
mod identify;
mod journal;
mod loaded;
mod product;
mod progress;
mod reader;
mod root;
mod source;
mod stamp;
mod survey;
mod target;
mod walk;

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use cache::Cache;
pub use content::{Content, Reading};
pub use error::AccessError;
pub use files::{Files, LocalFiles, Place, STANDARD_STREAM};
use handle::Handle;
pub use identify::{Identity, Role};
use journal::Journal;
pub use loaded::Loaded;
pub use product::{InvalidProduct, Product};
use root::Root;
pub use root::{FileKey, NO_ROOT};
pub use source::{Opened, Source};
use stamp::Stamp;
pub use survey::{Survey, SurveyedFile, survey};
pub use target::{Contents, MISSING_FOLDER, Target};
pub use walk::{joined, matching_files, stands_for_many};

use crate::base::time::{Clock, Timestamp};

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
    cache: Arc<Mutex<Cache>>,
    clock: Clock,
    journal: Journal,
}

impl Workspace {
    pub fn new(root: PathBuf, limits: Limits, clock: Clock) -> Self {
        let cache = Arc::new(Mutex::new(Cache::new(limits.cache_bytes)));
        Self { root: Root::new(root), limits, cache, clock, journal: Journal::default() }
    }

    /// This workspace with every path refused. Documents in memory still open by their handles.
    #[must_use]
    pub fn without_root(mut self) -> Self {
        self.root.is_absent = true;
        self
    }

    /// This workspace narrowed to the folder of one file, for following the references in that file.
    pub fn around(&self, file: &str) -> Result<Self, AccessError> {
        Ok(Self {
            root: self.root.around(file)?,
            limits: self.limits,
            cache: Arc::clone(&self.cache),
            clock: self.clock.clone(),
            journal: Journal::default(),
        })
    }

    pub fn now(&self) -> Timestamp {
        self.clock.now()
    }

    pub fn limits(&self) -> Limits {
        self.limits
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
    pub fn read(&self, path: &str) -> Result<Loaded<'static>, AccessError> {
        let (file, metadata) = self.root.locate(path)?.open()?;
        Loaded::from_file(file.into_std(), metadata.len(), self.limits.max_size, path)
    }

    /// The names of the files in a folder, in no order.
    pub fn list(
        &self,
        folder: &str,
        is_wanted: impl Fn(&str) -> bool,
        most: usize,
    ) -> Result<Vec<String>, AccessError> {
        let located = self.root.locate(folder)?;
        located
            .file_names()?
            .filter(|name| name.as_deref().map_or(true, &is_wanted))
            .take(most)
            .collect()
    }

    pub fn file_key(&self, path: &str) -> Option<FileKey> {
        self.root.locate(path).ok()?.key()
    }

    pub fn target<'a>(&'a self, path: &'a str) -> Result<Target<'a>, AccessError> {
        Ok(Target { place: self.root.locate(path)?, journal: &self.journal })
    }

    /// From now on, notes each file and folder that is created.
    pub fn keep_journal(&self) {
        self.journal.start();
    }

    /// The paths created since the last call, from the root.
    pub fn take_journal(&self) -> Vec<String> {
        self.journal.take()
    }

    /// Caches a product, and gives a handle that will open it, if any will.
    pub fn keep(&self, content: &Arc<Content>, written_to: Option<&str>) -> Option<String> {
        let is_cached = self.cache().insert(content, None);
        let path = written_to
            .filter(|_| content.size <= self.limits.max_size)
            .or(is_cached.then_some(""))?;
        Some(Handle::new(path, content).encode())
    }

    fn load(&self, path: &str) -> Result<Arc<Content>, AccessError> {
        let located = self.root.locate(path)?;
        if let Some(content) =
            Stamp::of(located.regular_file()?).and_then(|stamp| self.cache().get_unchanged(&stamp))
        {
            return Ok(content);
        }

        // File times come from the system's clock, whatever time the workspace is given.
        let started = SystemTime::now();
        let (file, before) = located.open()?;
        self.cache().make_room(before.len().try_into().unwrap_or(usize::MAX));
        let probe = file.try_clone().ok();
        let loaded = Loaded::from_file(file.into_std(), before.len(), self.limits.max_size, path)?;
        let after = probe.and_then(|file| Stamp::of(&file.metadata().ok()?));
        let stamp = Stamp::of(&before)
            .filter(|stamp| Some(stamp) == after.as_ref() && stamp.had_settled_by(started));

        let cached = self.cache().get(&loaded.digest);
        let content = if let Some(content) = cached {
            content
        } else {
            Arc::new(Content::read(loaded, self.now())?)
        };
        self.cache().insert(&content, stamp);
        Ok(content)
    }

    fn cache(&self) -> MutexGuard<'_, Cache> {
        // The cache's methods leave it whole at every point where they could panic.
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests;
