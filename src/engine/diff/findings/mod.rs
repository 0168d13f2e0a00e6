//! Two scans compared finding by finding. Only findings that are open in one of them count.

mod checkout;
mod partners;
mod rescan;
mod same_results;
mod scans;
mod targets;

use std::fmt;

use hashbrown::HashSet;
use serde::Serialize;

use self::partners::{Candidate, Side};
use self::rescan::Rescan;
pub use self::scans::Scans;
pub use self::targets::{TargetGroup, TargetPairs};
use super::pairing::Pair;
use crate::base::parallel;
use crate::base::vocabulary::vocabulary;
use crate::engine::findings::JudgedFinding;
use crate::model::Status;
use crate::model::finding::SuppressionKind;

/// What to tell where a comparison [is approximate](FindingsDiff::is_approximate).
pub const APPROXIMATE_REMARK: &str = "One side is HDF without stored findings, so a finding that \
    replaced another of its rule in the same file may not show. Give the raw scan, or convert it again.";

/// Working out what a finding is takes about as long as reading so much of a document.
const BYTES_PER_FINDING: usize = 1 << 10;

vocabulary! {
    /// In the order in which changes are listed.
    pub enum FindingState {
        New = "new",
        /// The later scan lacks its target, or did not complete there.
        Unscanned = "unscanned",
        Fixed = "fixed",
        Persisting = "persisting",
    }
}

#[derive(Clone, Copy)]
pub struct FindingChange<'a> {
    pub state: FindingState,
    pub sides: Pair<JudgedFinding<'a>>,
    /// In [`Scans::findings`] of each side.
    pub positions: Pair<usize>,
}

pub struct FindingsDiff<'a> {
    /// By state, and the worst first. The persisting ones are included.
    pub changes: Vec<FindingChange<'a>>,
    pub targets: TargetPairs<'a>,
    /// Findings in files were paired between plain HDF and a scan that says more about them.
    pub is_approximate: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct FindingCounts {
    pub new: usize,
    pub fixed: usize,
    pub persisting: usize,
    pub unscanned: usize,
}

impl<'a> FindingsDiff<'a> {
    pub fn new(old: &Scans<'a>, new: &Scans<'a>) -> Self {
        let targets = TargetPairs::new(&old.baselines, &new.baselines);
        let (old_open, new_open) = parallel::join(
            old.findings.len().min(new.findings.len()) * BYTES_PER_FINDING,
            || candidates(old, Side::Old, &targets, JudgedFinding::is_open),
            || candidates(new, Side::New, &targets, JudgedFinding::is_open),
        );
        let checkouts = partners::checkouts(&old_open, &new_open);

        let (mut changes, mut gone) = (Vec::new(), Vec::new());
        let open_pairs = partners::pair(&old_open, &new_open, &checkouts);
        for pair in same_results::settle_leftovers(open_pairs) {
            match pair {
                Pair::Both(..) => changes.push(FindingChange::new(FindingState::Persisting, pair)),
                Pair::New(_) => changes.push(FindingChange::new(FindingState::New, pair)),
                Pair::Old(old) => gone.push(old),
            }
        }

        if !gone.is_empty() {
            // A fleet's checks mostly pass, and only those of these rules can be of interest.
            let rules: HashSet<_> = gone.iter().map(|it| it.judged.finding.stable_rule()).collect();
            let is_of_interest =
                |it: JudgedFinding<'a>| !it.is_open() && rules.contains(&it.finding.stable_rule());
            let new_closed = candidates(new, Side::New, &targets, is_of_interest);
            let rescan = Rescan::new(old, new, &targets);
            for pair in partners::pair(gone, &new_closed, &checkouts) {
                let state = match pair {
                    Pair::Both(_, closed) => state_once_closed(closed.judged),
                    Pair::Old(old) if rescan.covers(old, &checkouts) => FindingState::Fixed,
                    Pair::Old(_) => FindingState::Unscanned,
                    Pair::New(_) => continue,
                };
                changes.push(FindingChange::new(state, pair));
            }
        }
        changes.sort_by_key(|change| (change.state, change.subject().severity));
        let is_approximate = changes.iter().any(|change| match change.sides {
            Pair::Both(old, new) if old.finding.is_derived() != new.finding.is_derived() => {
                new.finding.package().is_none()
                    && new.finding.location().is_some_and(|it| it.path().is_some())
            }
            _ => false,
        });
        Self { changes, targets, is_approximate }
    }

    /// The positions of the new side's findings that the old side has too.
    pub fn persisting(&self) -> impl Iterator<Item = usize> {
        let persisting = self.changes.iter().filter(|it| it.state == FindingState::Persisting);
        persisting.filter_map(|change| change.positions.after())
    }

    pub fn counts(&self) -> FindingCounts {
        let count = |state| self.changes.iter().filter(|change| change.state == state).count();
        FindingCounts {
            new: count(FindingState::New),
            fixed: count(FindingState::Fixed),
            persisting: count(FindingState::Persisting),
            unscanned: count(FindingState::Unscanned),
        }
    }
}

fn candidates<'a>(
    scans: &Scans<'a>,
    side: Side,
    targets: &TargetPairs<'a>,
    admits: impl Fn(JudgedFinding<'a>) -> bool,
) -> Vec<Candidate<'a>> {
    let admitted = scans.findings.iter().enumerate().filter(|&(_, &judged)| admits(judged));
    let candidate = |(position, &judged): (usize, &JudgedFinding<'a>)| {
        let group = match side {
            Side::Old => targets.old_group(judged.finding.target()),
            Side::New => targets.new_group(judged.finding.target()),
        };
        Candidate::new(judged, position, group, side)
    };
    admitted.map(candidate).collect()
}

/// The state of a finding that was open, and that the new scan reports as anything else.
fn state_once_closed(now: JudgedFinding<'_>) -> FindingState {
    match (now.finding.suppression().map(|it| it.kind), now.finding.reported_status()) {
        (Some(SuppressionKind::Fixed), _) | (None, Status::Passed | Status::NotApplicable) => {
            FindingState::Fixed
        }
        (None, Status::NotReviewed) => FindingState::Unscanned,
        // It is waived or suppressed, but the scanner still sees it.
        (Some(_), _) | (None, Status::Failed | Status::Error) => FindingState::Persisting,
    }
}

impl<'a> FindingChange<'a> {
    fn new(state: FindingState, pair: Pair<&Candidate<'a>>) -> Self {
        Self { state, sides: pair.map(|it| it.judged), positions: pair.map(|it| it.position) }
    }

    /// Tells it from every other change of its comparison.
    pub fn key(&self) -> (Option<usize>, Option<usize>) {
        (self.positions.before(), self.positions.after())
    }

    /// The side that is open, and the later one if both are. A scanner may rate a pass as harmless.
    pub fn subject(&self) -> JudgedFinding<'a> {
        match self.sides {
            Pair::Both(old, new) if !new.is_open() => old,
            sides => sides.latest(),
        }
    }
}

impl FindingCounts {
    pub fn changed(self) -> usize {
        self.new + self.fixed + self.unscanned
    }
}

impl fmt::Display for FindingCounts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { new, fixed, persisting, unscanned } = self;
        write!(
            f,
            "Findings: {new} new, {fixed} fixed, {persisting} persisting, {unscanned} unscanned"
        )
    }
}
