//! What a search asks, and what it gets.

use serde::Serialize;

use super::remarks::Remarks;
use super::rows::{Extra, Row};
use crate::base::time::Timestamp;
use crate::engine::filter::Filter;
use crate::engine::merging::MergedFinding;
use crate::engine::search::{Group, GroupBy, GroupOrder, History, Scopes, SeverityCounts};
use crate::ops::Notice;
use crate::ops::fleet::Wanted;

pub struct Question {
    /// Without a clause on the status, it is asked of the open findings.
    pub filter: Filter,
    pub group_by: Option<GroupBy>,
    pub order: Option<GroupOrder>,
}

/// Which findings a caller wants to see, and in what form it keeps them once their scan is gone.
pub struct RowMaker<'a, R> {
    pub wanted: Wanted<R>,
    pub extras: &'a [Extra],
    pub make: &'a (dyn Fn(Row<'_>) -> R + Sync),
}

pub struct Answer<R> {
    pub totals: Totals,
    pub listing: Listing<R>,
    /// The packages of SBOMs that the `package` filter names.
    pub inventories: Vec<InventoryRow>,
    pub notices: Vec<Notice>,
    /// When the passing of time alone may change it.
    pub changes_at: Option<Timestamp>,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Totals {
    pub total: usize,
    pub by_severity: SeverityCounts,
}

pub enum Listing<R> {
    /// As many of the first as were wanted.
    Findings(Vec<R>),
    Groups(Vec<Group>),
}

#[derive(Serialize)]
pub struct InventoryRow {
    /// As `name@version`.
    pub package: String,
    pub source: String,
}

impl Question {
    /// The findings that the filter admits, the worst first, and the history if there is a base.
    pub fn matches<'a>(
        &self,
        scopes: &'a Scopes<'a>,
    ) -> (Vec<MergedFinding<'a>>, Option<History<'a>>, Remarks) {
        let (findings, history) = scopes.findings();
        // What is gone is no finding any more, so it is listed only for those who ask about states.
        let gone =
            history.as_ref().filter(|_| self.filter.has("state")).map_or(&[][..], |it| &it.gone);
        let selection = scopes.select(&self.filter, &findings, gone);
        let gaps = selection.gaps.map(|gaps| gaps.count()).unwrap_or_default();
        let remarks = Remarks::new(scopes, gaps, history.as_ref());
        (selection.matches, history, remarks)
    }
}
