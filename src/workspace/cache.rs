//! The least-recently-used cache of read documents, charged at the memory they hold.

use std::collections::BTreeMap;
use std::sync::Arc;

use hashbrown::HashMap;
use xxhash_rust::xxh3::Xxh3DefaultBuilder;

use super::Content;
use super::stamp::{FileId, Stamp};
use crate::base::digest::Digest;
use crate::model::Detail;

/// Past this many files, their stamps are forgotten, which costs each one more read.
const MAX_STAMPS: usize = 1 << 16;

pub struct Cache {
    budget: usize,
    used: usize,
    entries: HashMap<Digest, Entry, Xxh3DefaultBuilder>,
    /// The entries by when they were last used.
    recency: BTreeMap<u64, Digest>,
    ticks: u64,
    /// What each file held when it had this stamp.
    stamps: HashMap<FileId, (Stamp, Digest), Xxh3DefaultBuilder>,
}

struct Entry {
    content: Arc<Content>,
    charge: usize,
    last_used: u64,
}

impl Cache {
    pub fn new(budget: usize) -> Self {
        Self {
            budget,
            used: 0,
            entries: HashMap::default(),
            recency: BTreeMap::new(),
            ticks: 0,
            stamps: HashMap::default(),
        }
    }

    pub fn get(&mut self, digest: &Digest, detail: Detail) -> Option<Arc<Content>> {
        let entry = self.entries.get_mut(digest).filter(|entry| entry.content.detail >= detail)?;
        self.ticks += 1;
        self.recency.remove(&std::mem::replace(&mut entry.last_used, self.ticks));
        self.recency.insert(self.ticks, *digest);
        Some(Arc::clone(&entry.content))
    }

    /// The content of the file that has this stamp, if it had the same one when it was read.
    pub fn get_unchanged(&mut self, stamp: &Stamp, detail: Detail) -> Option<Arc<Content>> {
        let &(_, digest) = self.stamps.get(&stamp.file).filter(|(known, _)| known == stamp)?;
        self.get(&digest, detail)
    }

    /// Evicts ahead of reading a file, so that its memory does not come on top of a full cache. One
    /// that may turn out too large to be kept evicts nothing.
    pub fn make_room(&mut self, file_bytes: usize) {
        if file_bytes <= self.budget / 4 {
            self.evict_for(file_bytes);
        }
    }

    fn evict_for(&mut self, bytes: usize) {
        while self.used + bytes > self.budget
            && let Some((_, oldest)) = self.recency.pop_first()
        {
            self.used -= self.entries.remove(&oldest).map_or(0, |entry| entry.charge);
        }
    }

    /// Keeps the content, unless it alone is over the budget; then nothing is evicted for it.
    /// Says whether it is kept.
    pub fn insert(&mut self, content: &Arc<Content>, stamp: Option<Stamp>) -> bool {
        let (digest, charge) =
            (content.digest, content.memory() + size_of::<(Digest, Entry, u64, Digest)>());
        if charge > self.budget {
            return false;
        }
        if let Some(stamp) = stamp {
            if self.stamps.len() >= MAX_STAMPS {
                self.stamps.clear();
            }
            self.stamps.insert(stamp.file, (stamp, digest));
        }
        if self.get(&digest, content.detail).is_some() {
            return true;
        }
        if let Some(less_detailed) = self.entries.remove(&digest) {
            self.recency.remove(&less_detailed.last_used);
            self.used -= less_detailed.charge;
        }
        self.evict_for(charge);
        self.ticks += 1;
        self.used += charge;
        self.recency.insert(self.ticks, digest);
        self.entries
            .insert(digest, Entry { content: Arc::clone(content), charge, last_used: self.ticks });
        true
    }
}
