//! The requirements that match a filter.

use hashbrown::HashSet;
use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

use super::amending::Amendments;
use super::error::Error;
use super::fleet::{self, Batch, Foremost, Turn, Wanted};
use super::notice::Notice;
use super::subject::{Description, Named};
use crate::base::text::Decimal;
use crate::base::time::Timestamp;
use crate::base::vocabulary::vocabulary;
use crate::engine::evidence::Feeds;
use crate::engine::filter::{Filter, GapCount, Gaps};
use crate::engine::lapse;
use crate::engine::scope::{JudgedRequirement, Position};
use crate::engine::search::Scopes;
use crate::input::json::Node;
use crate::model::{Member, Severity, Status};
use crate::workspace::Files;

vocabulary! {
    pub enum Order {
        Document = "document" | "none",
        Severity = "severity",
    }
}

pub struct Query<'a, R> {
    pub filter: &'a Filter,
    pub order: Option<Order>,
    pub wanted: Wanted<R>,
    /// Gives the form in which a match is kept once its document is gone.
    pub make_row: &'a (dyn Fn(JudgedRequirement<'_>) -> R + Sync),
}

pub struct Answer<R> {
    /// As many of the first matches as were wanted.
    pub rows: Vec<R>,
    pub totals: Totals,
    /// On the evidence that the filter had, or had not.
    pub notices: Vec<Notice>,
    pub description: Description,
    pub baseline_count: usize,
    /// When the passing of time alone may change it.
    pub changes_at: Option<Timestamp>,
}

/// Over all matches, whatever the limit and the page.
#[derive(Clone, Copy, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Totals {
    pub total: usize,
    result_count: usize,
    distinct_ids: usize,
}

#[derive(Serialize)]
pub struct Row<'a> {
    id: &'a str,
    title: &'a str,
    status: Status,
    severity: Severity,
    impact: Decimal,
    #[serde(skip_serializing_if = "Option::is_none")]
    baseline: Option<&'a str>,
    /// Members of the requirement, as they stand.
    #[serde(flatten)]
    copied: IndexMap<Member, Node<'a>>,
}

#[derive(Default)]
struct Tally {
    totals: Totals,
    /// Gathered only in a fleet. Documents that are at hand count their ids more quickly.
    ids: HashSet<String>,
    gaps: GapCount,
    evidence_ages: IndexSet<String>,
    index_trouble: Option<String>,
    unknown_severities: usize,
    baseline_count: usize,
    changes_at: Option<Timestamp>,
}

impl fleet::Tally for Tally {
    fn absorb(&mut self, later: Self) {
        self.totals.total += later.totals.total;
        self.totals.result_count += later.totals.result_count;
        self.ids.extend(later.ids);
        self.totals.distinct_ids = self.ids.len();
        self.gaps.absorb(later.gaps);
        self.evidence_ages.extend(later.evidence_ages);
        self.index_trouble = self.index_trouble.take().or(later.index_trouble);
        self.unknown_severities += later.unknown_severities;
        self.baseline_count += later.baseline_count;
        self.changes_at = lapse::earlier(self.changes_at, later.changes_at);
    }
}

impl<R: Send> Query<'_, R> {
    pub fn answer(
        &self,
        files: &dyn Files,
        feeds: &dyn Feeds,
        named: &Named<'_>,
    ) -> Result<Answer<R>, Error> {
        let detail = self.filter.detail();
        if let Some(fleet) = named.fleet(files, feeds, &Amendments::default(), detail) {
            let mut folded = fleet.fold(&self.wanted, &|batch, rows| self.ask(batch, rows))?;
            let (trouble, unknown) =
                (folded.tally.index_trouble.take(), folded.tally.unknown_severities);
            let description =
                named.describe_fleet(folded.scans, folded.left_out, trouble, unknown)?;
            return Ok(folded.tally.into_answer(folded.rows, description));
        }
        let (subject, foremost) = (named.open(files, detail)?, Foremost::new(&self.wanted));
        let scopes = Scopes { current: subject.scope(files.now(), feeds), base: None };
        let batch = Batch { scopes, inventories: &[], positions: &[] };
        let tally = self.ask(&batch, &foremost);
        Ok(tally.into_answer(foremost.into_rows(), subject.describe(&batch.scopes.current)))
    }

    fn ask(&self, batch: &Batch<'_>, rows: &Foremost<'_, R>) -> Tally {
        let scope = &batch.scopes.current;
        let is_sorted = self.order == Some(Order::Severity);
        let rank = |position| if is_sorted { rank_of(&scope.judged(position)) } else { (0, 0) };
        let mut matches = self.filter.select(scope);
        if is_sorted {
            matches.sort_by_cached_key(|&position| rank(position));
        }
        let turn = |index: usize| {
            let scan = batch.turn_of(scope.judged(matches[index]).baseline.document);
            Turn { rank: rank(matches[index]), scan, index }
        };
        rows.offer(matches.len(), &turn, &|index| (self.make_row)(scope.judged(matches[index])));
        Tally::of(&matches, self.filter, batch)
    }
}

/// The worst severity comes first, and within that the highest impact.
fn rank_of(judged: &JudgedRequirement<'_>) -> (u8, u64) {
    // The bits of a number that is not negative sort as it does.
    (judged.effective.severity as u8, !judged.effective.impact.abs().to_bits())
}

impl Tally {
    fn of(matches: &[Position], filter: &Filter, batch: &Batch<'_>) -> Self {
        let scope = &batch.scopes.current;
        let requirements = || matches.iter().map(|&position| scope.requirement(position));
        let result_count = requirements().map(|it| it.results().total()).sum();
        let mut tally = Self {
            totals: Totals { total: matches.len(), result_count, distinct_ids: 0 },
            ids: HashSet::new(),
            gaps: Gaps::of(filter, scope).map(|gaps| gaps.count()).unwrap_or_default(),
            evidence_ages: scope.evidence().ages().into_iter().collect(),
            index_trouble: scope.evidence().trouble(),
            unknown_severities: scope.open_of_unknown_severity(),
            baseline_count: scope.baselines().len(),
            changes_at: lapse::next_of_requirements(scope),
        };
        if batch.positions.is_empty() {
            tally.totals.distinct_ids = scope.distinct_ids(matches);
        } else {
            tally.ids.extend(requirements().map(|it| it.id().to_owned()));
        }
        tally
    }

    fn into_answer<R>(self, rows: Vec<R>, description: Description) -> Answer<R> {
        let Self { totals, gaps, evidence_ages, baseline_count, changes_at, .. } = self;
        let ages = evidence_ages.into_iter().map(Notice::EvidenceAge);
        let notices = gaps.describe().map(Notice::FilterGaps).into_iter().chain(ages).collect();
        Answer { rows, totals, notices, description, baseline_count, changes_at }
    }
}

impl<'a> Row<'a> {
    pub fn new(finding: JudgedRequirement<'a>, with_baseline: bool, copied: &[Member]) -> Self {
        let JudgedRequirement { requirement, baseline, effective } = finding;
        // An empty member is left out, so that a caller can join on its presence.
        let member = |&member: &Member| {
            Some((member, member.of(requirement.node()).filter(|value| value.has_children())?))
        };
        Self {
            id: requirement.id(),
            title: requirement.title(),
            status: effective.status,
            severity: effective.severity,
            impact: Decimal(effective.impact),
            baseline: with_baseline.then_some(&*baseline.name),
            copied: copied.iter().filter_map(member).collect(),
        }
    }
}
