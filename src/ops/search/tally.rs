//! What a search keeps of some of its scans, and the answer that all the tallies make together.

use std::collections::BTreeSet;

use indexmap::IndexSet;

use super::remarks::{Remarks, incomplete_sources};
use super::{Answer, InventoryRow, Listing, Question, Row, RowMaker, Totals};
use crate::base::time::Timestamp;
use crate::engine::lapse;
use crate::engine::scoped_finding::ScopedFinding;
use crate::engine::search::{Group, GroupBy, GroupCounts, SeverityCounts, rank_of, trend};
use crate::ops::Notice;
use crate::ops::fleet::{self, Batch, Foremost, Turn};

#[derive(Default)]
pub(super) struct Tally {
    by_severity: SeverityCounts,
    groups: GroupCounts,
    /// Of a trend, which is never asked of less than all the scans.
    days: Vec<Group>,
    inventories: Vec<InventoryRow>,
    index_trouble: Option<String>,
    incomplete: IndexSet<String>,
    remarks: Remarks,
    unknown_severities: usize,
    pub changes_at: Option<Timestamp>,
}

impl fleet::Tally for Tally {
    fn absorb(&mut self, later: Self) {
        self.by_severity.merge(later.by_severity);
        self.groups.absorb(later.groups);
        self.inventories.extend(later.inventories);
        self.index_trouble = self.index_trouble.take().or(later.index_trouble);
        self.incomplete.extend(later.incomplete);
        self.remarks.absorb(later.remarks);
        self.unknown_severities += later.unknown_severities;
        self.changes_at = lapse::earlier(self.changes_at, later.changes_at);
    }
}

impl Tally {
    pub fn of<R>(
        question: &Question,
        batch: &Batch<'_>,
        maker: &RowMaker<'_, R>,
        rows: &Foremost<'_, R>,
    ) -> Self {
        let (scopes, mut tally) = (&batch.scopes, Self::default());
        if question.group_by == Some(GroupBy::Date) {
            tally.remarks = Remarks::of_trend(&scopes.current);
            tally.days = trend(&scopes.current, &question.filter);
            tally.by_severity = tally.days.last().map(|day| day.counts).unwrap_or_default();
        } else {
            let (matches, _, remarks) = question.matches(scopes);
            tally.remarks = remarks;
            tally.by_severity = matches.iter().map(|finding| finding.worst.severity()).collect();
            if let Some(by) = question.group_by {
                tally.groups = GroupCounts::of(scopes, &matches, by);
            } else {
                let turn = |index: usize| {
                    let first_scan = matches[index].reports().map(ScopedFinding::document).min();
                    let scan = batch.turn_of(first_scan.unwrap_or_default());
                    Turn { rank: rank_of(&matches[index]), scan, index }
                };
                let row = |index| (maker.make)(Row::new(&matches[index], scopes, maker.extras));
                rows.offer(matches.len(), &turn, &row);
            }
        }
        tally.note_the_rest(question, batch);
        tally
    }

    fn note_the_rest(&mut self, question: &Question, batch: &Batch<'_>) {
        let (current, base) = (&batch.scopes.current, &batch.scopes.base);
        for (source, inventory) in batch.inventories {
            let wanted = inventory.packages().filter(|it| question.filter.names_package(it));
            let names: BTreeSet<_> = wanted.map(ToString::to_string).collect();
            let row = |package| InventoryRow { package, source: source.clone() };
            self.inventories.extend(names.into_iter().map(row));
        }
        self.index_trouble = current.evidence().trouble();
        self.incomplete = incomplete_sources(current);
        self.unknown_severities = current.open_of_unknown_severity();
        let lapses = [current].into_iter().chain(base).filter_map(|it| lapse::next_of_findings(it));
        // Some finding comes of age at any moment.
        self.changes_at =
            lapses.chain(question.filter.has("olderThan").then_some(current.now)).min();
    }

    /// `of_inputs` tells what was not read, and what the amendments did.
    pub fn into_answer<R>(
        self,
        question: &Question,
        rows: Vec<R>,
        of_inputs: Vec<Notice>,
    ) -> Answer<R> {
        let mut notices = Vec::from_iter(self.index_trouble.map(Notice::IndexTrouble));
        notices.extend(of_inputs);
        notices.extend(Notice::of_incomplete_scans(self.incomplete));
        notices.extend(self.remarks.into_notices());
        let listing = match question.group_by {
            None => Listing::Findings(rows),
            Some(GroupBy::Date) => Listing::Groups(self.days),
            Some(by) => {
                let (groups, count) = self.groups.finish(by, question.order);
                notices.extend((count > 0).then_some(Notice::Ungrouped { count, by }));
                Listing::Groups(groups)
            }
        };
        notices.extend(Notice::of_unknown_count(self.unknown_severities));
        Answer {
            totals: Totals { total: self.by_severity.total(), by_severity: self.by_severity },
            listing,
            inventories: self.inventories,
            notices,
            changes_at: self.changes_at,
        }
    }
}
