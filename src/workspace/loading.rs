//! From a path to its content, by way of the cache. Calls that want the same file at once read it once.

use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::SystemTime;

use hashbrown::HashMap;

use super::files::Manner;
use super::memory::Room;
use super::root::{FileKey, Located};
use super::stamp::Stamp;
use super::{AccessError, Content, Loaded, Workspace};
use crate::base::text::quoted;
use crate::import::Options;
use crate::model::Detail;

/// Whoever holds its lock is reading the file. It keeps what was read for those that wait, since the
/// cache may have no room for that.
type Desk = Mutex<Option<Arc<Content>>>;

/// The files that are being read.
#[derive(Default)]
pub(super) struct Desks(Mutex<HashMap<FileKey, Weak<Desk>>>);

impl Desks {
    fn of(&self, file: Option<FileKey>) -> Arc<Desk> {
        let Some(file) = file else { return Arc::default() };
        let mut desks = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        desks.retain(|_, desk| desk.strong_count() > 0);
        let known = desks.entry(file).or_default();
        let desk = known.upgrade().unwrap_or_default();
        *known = Arc::downgrade(&desk);
        desk
    }
}

/// How much memory reading a file takes at its peak. One over the limit is refused unread.
pub(super) fn peak_bytes(file_bytes: u64, max_size: usize, detail: Detail) -> usize {
    let factor = match detail {
        Detail::Findings => 3,
        Detail::Whole => 5,
    };
    let size = usize::try_from(file_bytes).ok().filter(|&size| size <= max_size);
    size.unwrap_or_default().saturating_mul(factor)
}

impl Workspace {
    /// The content, and the room that it takes if it was not in the cache.
    pub(super) fn load(
        &self,
        path: &str,
        manner: Manner,
    ) -> Result<(Arc<Content>, Option<Room>), AccessError> {
        let located = self.root.locate(path)?;
        let metadata = located.regular_file()?;
        let cached = || self.cache().get_unchanged(&Stamp::of(metadata)?, manner.detail);
        if let Some(content) = cached() {
            return Ok((content, None));
        }

        // Room comes first, so that whoever is at the desk waits for nothing.
        let peak = peak_bytes(metadata.len(), self.limits.max_size, manner.detail);
        let mut room = self.account.room(peak)?;
        let desk = self.shared.desks.of(located.key());
        let mut last_read = desk.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(content) = cached() {
            return Ok((content, None));
        }
        let content = self.read_anew(&located, manner, last_read.take())?;
        *last_read = Some(Arc::clone(&content));
        room.shrink_to(content.memory());
        Ok((content, Some(room)))
    }

    fn read_anew(
        &self,
        located: &Located<'_>,
        manner: Manner,
        last_read: Option<Arc<Content>>,
    ) -> Result<Arc<Content>, AccessError> {
        let Manner { detail, is_passing, .. } = manner;
        // File times come from the system's clock, whatever time the workspace is given.
        let started = SystemTime::now();
        let (file, before) = located.open()?;
        if !is_passing {
            self.cache().make_room(before.len().try_into().unwrap_or(usize::MAX));
        }
        let probe = file.try_clone().ok();
        let limit = self.limits.max_size;
        let loaded = Loaded::from_file(
            file.into_std(),
            before.len(),
            limit,
            located.given,
            manner.hashing(),
        )?;
        let after = probe.and_then(|file| Stamp::of(&file.metadata().ok()?));
        let stamp = Stamp::of(&before)
            .filter(|stamp| Some(stamp) == after.as_ref() && stamp.had_settled_by(started));

        let known = last_read.filter(|it| it.digest == loaded.digest && it.detail >= detail);
        let known = known.or_else(|| self.cache().get(&loaded.digest, detail));
        let content = if let Some(content) = known {
            content
        } else {
            log::debug!("event=read path={}", quoted(located.given));
            let options = Options { detail, ..Options::default() };
            Arc::new(Content::read_for_agent(loaded, options, self.now())?)
        };
        if !is_passing {
            self.cache().insert(&content, stamp);
        }
        Ok(content)
    }
}
