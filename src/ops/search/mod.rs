//! Any question about findings, over folders and over time.

mod inputs;
mod question;
mod remarks;
mod rows;
mod tally;

pub use self::inputs::{Inputs, Sources};
pub use self::question::{Answer, InventoryRow, Listing, Question, RowMaker, Totals};
pub use self::remarks::{history_notices, incomplete_scans};
pub use self::rows::{Extra, Members, Row, common_members, members_of, own_members};
use self::tally::Tally;
use super::fleet::{Batch, Fleet, Foremost};
use super::members::{self, Reading};
use super::outline::{ScanOutline, reading_notices_by_kind, shared_name_among};
use super::{Error, Mistake};
use crate::engine::evidence::Feeds;
use crate::engine::lapse;
use crate::engine::search::GroupBy;
use crate::model::Detail;
use crate::workspace::Files;

impl Question {
    /// Reads all the scans, for a caller that needs them at once. `detail` is what it needs of them
    /// besides what the filter does.
    pub fn open(
        &self,
        files: &dyn Files,
        sources: Sources<'_>,
        detail: Detail,
    ) -> Result<Inputs, Error> {
        let sources = self.checked(sources)?;
        let current = members::Members::find(files, &sources.current, self.reading())?;
        sources.open(files, &current, detail.max(self.filter.detail()))
    }

    pub fn answer<R: Send>(
        &self,
        files: &dyn Files,
        feeds: &dyn Feeds,
        sources: Sources<'_>,
        maker: &RowMaker<'_, R>,
    ) -> Result<Answer<R>, Error> {
        let (sources, detail) = (self.checked(sources)?, self.filter.detail());
        let members = &members::Members::find(files, &sources.current, self.reading())?;
        // Comparing scans over time takes them side by side.
        let is_divisible = sources.base.is_empty() && self.group_by != Some(GroupBy::Date);
        let ask = |batch: &Batch<'_>, rows: &Foremost<'_, R>| Tally::of(self, batch, maker, rows);

        let (mut tally, rows, notices, amendments_change_at);
        if let Some(sizes) = is_divisible.then(|| members.sizes_if_too_many(files)).flatten() {
            let amendments = &sources.amendments;
            let fleet =
                Fleet { files, feeds, members, sizes, amendments, detail, merges_findings: true };
            let folded = fleet.fold(&maker.wanted, &ask)?;
            let notes = reading_notices_by_kind(folded.scans.iter().map(ScanOutline::notes));
            let shared = Vec::from_iter(shared_name_among(&folded.scans));
            notices = [folded.left_out.notices(), notes, shared, folded.amendment_notices].concat();
            (tally, rows) = (folded.tally, folded.rows);
            amendments_change_at = folded.amendments_change_at;
        } else {
            let (inputs, foremost) =
                (sources.open(files, members, detail)?, Foremost::new(&maker.wanted));
            let (scopes, inventories) =
                (inputs.scopes(files.now(), feeds), &inputs.current.inventories);
            tally = ask(&Batch { scopes, inventories, positions: &[] }, &foremost);
            (rows, notices) = (foremost.into_rows(), inputs.notices());
            amendments_change_at = inputs.amendments_change_at;
        }
        tally.changes_at = lapse::earlier(tally.changes_at, amendments_change_at);
        Ok(tally.into_answer(self, rows, notices))
    }

    fn checked<'s>(&self, mut sources: Sources<'s>) -> Result<Sources<'s>, Error> {
        let is_trend = self.group_by == Some(GroupBy::Date);
        if let Some(name) = ["state", "olderThan"].into_iter().find(|name| self.filter.has(name)) {
            if is_trend {
                let problem = format!("{name} does not go with grouping by date");
                return Err(Mistake::new(problem, "Leave one of them out.").into());
            }
            if sources.base.is_empty() {
                let problem = format!("{name} needs earlier scans to compare with");
                return Err(Mistake::new(problem, "Give them as base.").into());
            }
        }
        // A trend is drawn from the earlier and the current scans alike.
        if is_trend {
            sources.current.append(&mut sources.base);
        }
        Ok(sources)
    }

    fn reading(&self) -> Reading {
        if self.filter.has("package") { Reading::ScansAndInventories } else { Reading::Scans }
    }
}
