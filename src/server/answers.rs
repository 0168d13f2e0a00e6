//! The last few answers about many scans, so that their next pages need not read the scans again.
//!
//! An answer is given a second time only while every file, the knowledge index and the overrides that
//! count are as they were.

use std::any::Any;
use std::sync::Arc;

use jiff::SignedDuration;
use serde_json::value::RawValue;

use super::budget::{Ceiling, MAX_LOOK_AHEAD};
use super::error::ToolError;
use super::tool::Context;
use crate::base::digest::Digest;
use crate::base::time::{self, Timestamp};
use crate::ops::expansion::folder_or_glob;
use crate::ops::fleet::Wanted;
use crate::ops::sources::NamedSource;
use crate::workspace::FilesState;

/// When many scans have to be read, rows are kept for this many times the pages up to the one asked for.
const PAGES_AHEAD: usize = 32;

/// Notices give the age of feeds, which no other check follows.
const LONGEST_KEPT: SignedDuration = SignedDuration::from_mins(10);

/// A row as JSON, if it can be written.
pub type WrittenRow = serde_json::Result<Box<RawValue>>;

/// One page of the answer to a call.
pub struct PagedCall<'a> {
    /// Of the tool's name and all its arguments but the page.
    pub question: Digest,
    /// Everything that it reads.
    pub sources: &'a [NamedSource<'a>],
    pub page: i64,
    pub ceiling: Ceiling,
}

/// An answer, and when the passing of time alone may change it.
pub type Dated<A> = (A, Option<Timestamp>);

struct Kept<A> {
    answer: Arc<A>,
    row_bytes: usize,
    files: FilesState,
    /// `None` if the index was not consulted.
    index: Option<u64>,
    lifetime: std::ops::Range<Timestamp>,
}

impl PagedCall<'_> {
    /// The kept answer, or else the one that `work_out` gives with the rows that it is told are wanted.
    pub fn answer<A: Any + Send + Sync>(
        &self,
        context: &Context,
        work_out: impl FnOnce(Wanted<WrittenRow>) -> Result<Dated<A>, ToolError>,
    ) -> Result<Arc<A>, ToolError> {
        let (now, row_bytes) = (context.workspace.now(), self.row_bytes());
        // It is taken first, so that a file that changes while it is read has another state next time.
        let Some(files) = self.state_if_many(context) else {
            return Ok(Arc::new(work_out(self.wanted(row_bytes))?.0));
        };
        if let Some(kept) = context.answers.recall::<Kept<A>>(self.question)
            && kept.files == files
            && kept.row_bytes >= row_bytes
            && kept.lifetime.contains(&now)
            && time::day(kept.lifetime.start) == time::day(now)
            && kept.index.is_none_or(|edition| context.index_edition() == Some(edition))
        {
            log::debug!("event=kept_answer");
            return Ok(Arc::clone(&kept.answer));
        }

        let row_bytes = row_bytes.saturating_mul(PAGES_AHEAD);
        let (answer, changes_at) = work_out(self.wanted(row_bytes))?;
        let answer = Arc::new(answer);
        let end = now.saturating_add(LONGEST_KEPT).unwrap_or(now);
        let lifetime = now..changes_at.map_or(end, |change| change.min(end));
        let index = context.consulted_edition.get().copied();
        // An index that cannot be read has no edition, and may be mended at any moment.
        if index != Some(None) {
            let (answer, index) = (Arc::clone(&answer), index.flatten());
            let kept = Kept { answer, row_bytes, files, index, lifetime };
            context.answers.remember(self.question, Arc::new(kept));
        }
        Ok(answer)
    }

    /// More than all pages up to this one hold.
    fn row_bytes(&self) -> usize {
        let pages = usize::try_from(self.page).unwrap_or_default().saturating_add(1);
        pages.saturating_mul(self.ceiling.bytes()).saturating_add(1)
    }

    fn wanted(&self, row_bytes: usize) -> Wanted<WrittenRow> {
        Wanted {
            weight: row_bytes,
            weigh: |row: &WrittenRow| row.as_ref().map_or(0, |row| row.get().len()),
            // A row that is larger than a page is shortened, and so fills only one.
            heaviest: self.ceiling.bytes(),
            spare_rows: MAX_LOOK_AHEAD,
        }
    }

    /// An answer about one file is not kept, since the cache has its document.
    fn state_if_many(&self, context: &Context) -> Option<FilesState> {
        if matches!(self.sources, [only] if folder_or_glob(&context.workspace, only).is_none()) {
            return None;
        }
        // A document that is only in the cache has no path, and may be gone by the next call.
        let paths = self.sources.iter().map(|it| it.source.as_ref().ok()?.path());
        context.workspace.state_of(paths.collect::<Option<Vec<_>>>()?)
    }
}
