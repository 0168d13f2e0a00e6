//! The one writer. It holds a lock that the system drops with the process, so a kill leaves none behind.

use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use hashbrown::HashMap;
use serde::Serialize;
use tantivy::Term;

use super::commit::{Commit, mark_if_written, marker_of};
use super::draft::Draft;
use super::files::replace_file;
use super::layout::{self, FIELDS};
use super::{
    FORMAT, FORMAT_FILE, Note, Shelf, Store, View, check_format, shelf_folders, succession,
};
use crate::base::time::Timestamp;
use crate::base::vocabulary::Vocabulary;
use crate::knowledge::error::KnowledgeError;
use crate::knowledge::feeds::{Records, Snapshot};
use crate::knowledge::records::{Cve, Edition, Feed, Retrieval};

pub struct Writer<'a> {
    pub store: &'a Store,
    folder: &'a Path,
    /// Whether an edition may replace one that is newer or far larger.
    pub is_forced: bool,
    /// For each shelf, whether every byte of it has been checked.
    is_verified: [AtomicBool; Shelf::ALL.len()],
    _lock: File,
}

/// Adds CVE records. None of them counts until [`Self::commit`].
pub struct CveWriter {
    draft: Draft,
    before: Arc<View>,
    /// When each record added so far was updated.
    added: HashMap<Box<str>, i64>,
    newest: Option<Timestamp>,
}

impl Store {
    /// Becomes the one writer, making the folder if it is not there.
    pub fn writer(&self) -> Result<Writer<'_>, KnowledgeError> {
        let writer = self.lock()?;
        writer.claim_format()?;
        shelf_folders(writer.folder).try_for_each(|shelf| mark_if_written(&shelf))?;
        Ok(writer)
    }

    /// Deletes the index, whatever its format or state, and nothing else in its folder.
    pub fn reset(&self) -> Result<(), KnowledgeError> {
        self.lock()?.delete_all()
    }

    fn lock(&self) -> Result<Writer<'_>, KnowledgeError> {
        Writer::lock(self, self.folder.as_deref().ok_or(KnowledgeError::Homeless)?)
    }
}

impl<'a> Writer<'a> {
    pub(super) fn lock(store: &'a Store, folder: &'a Path) -> Result<Self, KnowledgeError> {
        fs::create_dir_all(folder)?;
        // Windows refuses to lock a file that is open only for appending.
        let lock =
            File::options().create(true).write(true).truncate(false).open(folder.join("lock"))?;
        match lock.try_lock() {
            Ok(()) => Ok(Self {
                store,
                folder,
                is_forced: false,
                is_verified: Default::default(),
                _lock: lock,
            }),
            Err(TryLockError::WouldBlock) => Err(KnowledgeError::Busy),
            Err(TryLockError::Error(error)) => Err(error.into()),
        }
    }

    pub(super) fn claim_format(&self) -> Result<(), KnowledgeError> {
        check_format(self.folder)?;
        let path = self.folder.join(FORMAT_FILE);
        if !path.exists() {
            replace_file(&path, format!("{FORMAT}\n").as_bytes())?;
        }
        Ok(())
    }

    pub(super) fn delete_all(&self) -> Result<(), KnowledgeError> {
        let markers = shelf_folders(self.folder).map(|shelf| fs::remove_file(marker_of(&shelf)));
        let shelves = shelf_folders(self.folder).map(fs::remove_dir_all);
        let files = Note::names()
            .into_iter()
            .chain([FORMAT_FILE])
            .map(|name| fs::remove_file(self.folder.join(name)));
        let failure = markers
            .chain(shelves)
            .chain(files)
            .filter_map(Result::err)
            .find(|error| error.kind() != io::ErrorKind::NotFound);
        failure.map_or(Ok(()), |error| Err(error.into()))
    }

    pub fn save_note(&self, note: Note, content: &impl Serialize) -> Result<(), KnowledgeError> {
        Ok(replace_file(&self.folder.join(note.name()), &serde_json::to_vec(content)?)?)
    }

    /// A nameless file on the index's own disk, for what is too large to hold in memory.
    pub fn scratch_file(&self) -> io::Result<File> {
        tempfile::tempfile_in(self.folder)
    }

    /// Puts the snapshot in the place of all that the index had of its feed, withdrawn entries included.
    /// One that is older or far smaller is refused, unless [`Self::is_forced`].
    pub fn replace(&self, snapshot: Snapshot, retrieval: Retrieval) -> Result<(), KnowledgeError> {
        let before = self.store.view(snapshot.feed)?;
        if let Some(held) = before.editions.get(&snapshot.feed).filter(|_| !self.is_forced)
            && let Some(why) = succession::objection(&snapshot, held, before.count(snapshot.feed)?)
        {
            let remedy = "`hdf kb import` and `hdf kb sync` take it with --force";
            return Err(KnowledgeError::bad_feed(&retrieval.url, format!("{why}; {remedy}")));
        }
        let Snapshot { feed, version, dated, replaced, records, .. } = snapshot;
        let mut editions = before.editions.clone();
        let draft = self.open(feed)?;
        if Shelf::of(feed) != Shelf::Catalogues {
            draft.delete_all()?;
        }
        let add = |document: serde_json::Result<_>| draft.add(document?);
        match &records {
            Records::Entries(entries) => {
                draft.delete(Term::from_field_text(FIELDS.feed, feed.name()));
                entries.iter().try_for_each(|entry| add(layout::entry_document(feed, entry)))
            }
            Records::Exploited(all) => all
                .iter()
                .try_for_each(|record| add(layout::document(&record.id, Some(feed), record))),
            Records::Scores(all) => all
                .iter()
                .try_for_each(|record| add(layout::document(&record.id, Some(feed), record))),
        }?;
        editions.insert(feed, Edition { version, retrieval, dated, replaced });
        draft.commit(&editions)
    }

    pub fn cves(&self) -> Result<CveWriter, KnowledgeError> {
        let before = self.store.view(Feed::Cve)?;
        let newest = before.editions.get(&Feed::Cve).and_then(|edition| edition.dated);
        Ok(CveWriter { draft: self.open(Feed::Cve)?, before, added: HashMap::new(), newest })
    }

    fn open(&self, feed: Feed) -> Result<Draft, KnowledgeError> {
        let folder = self.folder.join(Shelf::of(feed).name());
        let is_verified = &self.is_verified[Shelf::of(feed) as usize];
        // A sync must not report success on top of damage that it happens not to read.
        if !is_verified.load(Ordering::Relaxed) {
            Commit::with_latest(&folder, Commit::verify)?;
            is_verified.store(true, Ordering::Relaxed);
        }
        Draft::open(folder)
    }
}

impl CveWriter {
    /// Adds the record in place of any copy of it, unless that copy is newer.
    pub fn add(&mut self, cve: &Cve) -> Result<(), KnowledgeError> {
        let updated = cve.updated.map_or(i64::MIN, Timestamp::as_millisecond);
        let held = if let Some(&held) = self.added.get(cve.id.as_str()) {
            Some(held)
        } else {
            self.before.updated(&cve.id)?
        };
        if held.is_some_and(|held| cve.updated.is_some() && held > updated) {
            return Ok(());
        }
        if held.is_some() {
            self.draft.delete(Term::from_field_text(FIELDS.id, &cve.id));
        }
        self.draft.add(layout::cve_document(cve)?)?;
        self.added.insert(cve.id.as_str().into(), updated);
        self.newest = self.newest.max(cve.updated.filter(|_| !cve.rejected));
        Ok(())
    }

    pub fn commit(self, retrieval: Retrieval) -> Result<(), KnowledgeError> {
        let edition = Edition {
            version: "5.x".to_owned(),
            retrieval,
            dated: self.newest,
            replaced: BTreeMap::new(),
        };
        self.draft.commit(&[(Feed::Cve, edition)].into())
    }
}
