//! The user's files: confined access, handles and the cache.

mod cache;
mod content;
mod desks;
mod error;
mod files;
mod handle;
mod identify;
mod journal;
mod loaded;
mod loading;
mod manner;
mod memory;
mod product;
mod progress;
mod reader;
mod root;
mod source;
mod stamp;
mod state;
mod survey;
mod target;
mod walk;

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use cache::Cache;
pub use content::{Content, Reading};
use desks::Desks;
pub use error::AccessError;
pub use files::{Files, LocalFiles, Place, STANDARD_STREAM};
use handle::Handle;
pub use identify::{Identity, Purpose, Role};
use journal::Journal;
pub use loaded::Loaded;
pub use manner::Manner;
use manner::peak_bytes;
pub use memory::MOST_WAITING;
use memory::{Account, Budget};
pub use product::{InvalidProduct, Product, checked_size};
use root::Root;
pub use root::{FileKey, NO_ROOT};
pub use source::{Opened, Source};
pub use state::FilesState;
pub use survey::{Survey, SurveyedFile, survey};
pub use target::{Contents, MISSING_FOLDER, Target};
pub use walk::{joined, matching_files, stands_for_many, walk};

use crate::base::digest::Hashing;
use crate::base::time::{Clock, Timestamp};
use crate::model::Detail;

#[derive(Debug, Clone, Copy)]
pub struct Limits {
    /// The largest input that is read.
    pub max_size: usize,
    /// The most memory that cached documents hold.
    pub cache_bytes: usize,
    /// The most memory that the calls under way work in, besides that.
    pub work_bytes: usize,
}

#[derive(Clone)]
pub struct Workspace {
    root: Root,
    limits: Limits,
    clock: Clock,
    shared: Arc<Shared>,
    account: Arc<Account>,
}

/// What all calls share.
struct Shared {
    cache: Mutex<Cache>,
    desks: Desks,
    journal: Journal,
}

impl Workspace {
    pub fn new(root: PathBuf, limits: Limits, clock: Clock) -> Self {
        let cache = Mutex::new(Cache::new(limits.cache_bytes));
        let shared =
            Arc::new(Shared { cache, desks: Desks::default(), journal: Journal::default() });
        let account = Budget::new(limits.work_bytes).account();
        Self { root: Root::new(root), limits, clock, shared, account }
    }

    /// This workspace for one call. The memory that the call was given is free once it is dropped.
    #[must_use]
    pub fn for_call(&self) -> Self {
        Self { account: self.account.another(), ..self.clone() }
    }

    /// This workspace with every path refused. Documents in memory still open by their handles.
    #[must_use]
    pub fn without_root(mut self) -> Self {
        self.root.is_absent = true;
        self
    }

    /// This workspace narrowed to the folder of one file, for following the references in that file.
    pub fn around(&self, file: &str) -> Result<Self, AccessError> {
        Ok(Self { root: self.root.around(file)?, ..self.clone() })
    }

    pub fn now(&self) -> Timestamp {
        self.clock.now()
    }

    pub fn limits(&self) -> Limits {
        self.limits
    }

    fn open_as(&self, source: Source<'_>, manner: Manner) -> Result<Opened, AccessError> {
        let text = match source {
            Source::Path(path) => {
                let (content, room) = self.load(path, manner)?;
                let (path, room) = (path.to_owned(), room.map(Arc::new));
                return Ok(Opened { content, path, given_handle: None, _room: room });
            }
            Source::Handle(text) => text,
        };
        let Handle { path, content_sha256: digest, .. } =
            Handle::decode(text).ok_or(AccessError::BadHandle)?;
        let (content, room) = if path.is_empty() {
            let kept = self.cache().get(&digest, manner.detail);
            (kept.ok_or_else(|| AccessError::CacheMiss { sha256: digest.to_string() })?, None)
        } else {
            // Only the SHA-256 can confirm a handle.
            self.load(&path, Manner { is_passing: false, ..manner })?
        };
        if content.digest != digest {
            return Err(AccessError::Stale { path });
        }
        Ok(Opened { content, path, given_handle: Some(text.to_owned()), _room: room.map(Arc::new) })
    }

    /// A file's bytes, under the same guards as a document's, but past the cache.
    pub fn read(&self, path: &str) -> Result<Loaded<'static>, AccessError> {
        let (file, metadata) = self.root.locate(path)?.open()?;
        let (size, limit) = (metadata.len(), self.limits.max_size);
        self.account.hold_at_least(peak_bytes(size, limit, Detail::Whole))?;
        Loaded::from_file(file.into_std(), size, limit, path, Hashing::Identity)
    }

    /// A document that the caller sent as text, under the same guards.
    pub fn take_in<'t>(&self, text: &'t str, name: &str) -> Result<Loaded<'t>, AccessError> {
        let limit = self.limits.max_size;
        self.account.hold_at_least(peak_bytes(text.len() as u64, limit, Detail::Whole))?;
        Loaded::from_text(text, limit, name)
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
        Ok(Target { place: self.root.locate(path)?, journal: &self.shared.journal })
    }

    /// From now on, notes each file and folder that is created.
    pub fn keep_journal(&self) {
        self.shared.journal.start();
    }

    /// The paths created since the last call, from the root.
    pub fn take_journal(&self) -> Vec<String> {
        self.shared.journal.take()
    }

    /// Caches a product, and gives a handle that will open it, if any will.
    pub fn keep(&self, content: &Arc<Content>, written_to: Option<&str>) -> Option<String> {
        let is_cached = self.cache().insert(content, None);
        let path = written_to
            .filter(|_| content.size <= self.limits.max_size)
            .or(is_cached.then_some(""))?;
        Some(Handle::new(path, content).encode())
    }

    fn cache(&self) -> MutexGuard<'_, Cache> {
        // The cache's methods leave it whole at every point where they could panic.
        self.shared.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests;
