//! From a path to its content, by way of the cache.

use std::sync::{Arc, PoisonError};
use std::time::SystemTime;

use super::manner::{Manner, peak_bytes};
use super::memory::Room;
use super::root::Located;
use super::stamp::Stamp;
use super::{AccessError, Content, Loaded, Workspace};
use crate::base::text::quoted;
use crate::import::Options;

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
