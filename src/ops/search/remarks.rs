//! What a reader of some findings has to know of the scans that they come from.

use indexmap::IndexSet;

use crate::engine::diff::findings::APPROXIMATE_REMARK;
use crate::engine::filter::GapCount;
use crate::engine::scope::Scope;
use crate::engine::search::{History, ScanDays, Scopes};
use crate::ops::Notice;

#[derive(Default)]
pub struct Remarks {
    gaps: GapCount,
    /// Only a question that holds all its scans has any.
    of_time: Vec<Notice>,
    scan_days: ScanDays,
}

impl Remarks {
    pub(super) fn new(scopes: &Scopes<'_>, gaps: GapCount, history: Option<&History<'_>>) -> Self {
        let mut of_time = Vec::new();
        if let (Some(history), Some(base)) = (history, &scopes.base) {
            of_time.extend(history_notices(history));
            of_time.extend(undated(&[&scopes.current, base]));
        }
        Self { gaps, of_time, scan_days: ScanDays::of(&scopes.current) }
    }

    pub(super) fn of_trend(scope: &Scope<'_>) -> Self {
        Self { of_time: Vec::from_iter(undated(&[scope])), ..Self::default() }
    }

    pub(super) fn absorb(&mut self, later: Self) {
        self.gaps.absorb(later.gaps);
        self.of_time.extend(later.of_time);
        self.scan_days.absorb(later.scan_days);
    }

    pub fn into_notices(self) -> impl Iterator<Item = Notice> {
        let repeated = Some(self.scan_days.repeated()).filter(|&count| count > 0);
        let gaps = self.gaps.describe().map(Notice::FilterGaps);
        gaps.into_iter().chain(self.of_time).chain(repeated.map(Notice::RepeatedScans))
    }
}

/// Which targets were paired despite their names, and which scans of the base were not repeated.
pub fn history_notices(history: &History<'_>) -> Vec<Notice> {
    let renamed = history
        .renamed
        .iter()
        .map(|[old, new]| Notice::TargetsPaired { old: old.to_string(), new: new.to_string() });
    let missing = history.missing.iter().map(ToString::to_string).collect::<Vec<_>>();
    let missing = (!missing.is_empty()).then_some(Notice::NotScannedAgain(missing));
    let fewer = history.fewer_reports.iter().map(|it| Notice::FewerReports(it.to_string()));
    let raised = history.raised.iter().map(|&id| id.to_owned()).collect::<Vec<_>>();
    let raised = (!raised.is_empty()).then_some(Notice::SeverityRaised(raised));
    let approximate =
        history.is_approximate.then(|| Notice::Comparison(APPROXIMATE_REMARK.to_owned()));
    missing.into_iter().chain(fewer).chain(raised).chain(renamed).chain(approximate).collect()
}

/// A scan that did not complete has fewer findings than its target, so no count may go without this.
pub fn incomplete_scans(scope: &Scope<'_>) -> Option<Notice> {
    Notice::of_incomplete_scans(incomplete_sources(scope))
}

pub(super) fn incomplete_sources(scope: &Scope<'_>) -> IndexSet<String> {
    let incomplete = scope.baselines().iter().filter(|it| !it.baseline.coverage().is_complete());
    incomplete.map(|it| it.source().unwrap_or(&it.name).to_owned()).collect()
}

fn undated(scopes: &[&Scope<'_>]) -> Option<Notice> {
    let mut sources = IndexSet::new();
    for scope in scopes {
        let undated = scope
            .baselines()
            .iter()
            .filter(|it| scope.documents()[it.document].timestamp().is_none());
        sources.extend(undated.filter_map(|it| it.source()).map(str::to_owned));
    }
    (!sources.is_empty()).then(|| Notice::UndatedScans(sources.into_iter().collect()))
}
