//! The ways in which scans can show fewer findings than there are.

use super::changes::Changes;
use super::reason::{Reason, ReasonKind};
use crate::base::text::{counted, quoted};
use crate::engine::findings::{is_incomplete_scan, stand_ins};
use crate::engine::scope::Scope;
use crate::engine::search::History;
use crate::model::{Baseline, Status};
use crate::ops::expansion::Unreadable;
use crate::ops::scans::ScanSet;

pub fn of_current(set: &ScanSet, scope: &Scope<'_>) -> Vec<Reason> {
    let mut reasons = Vec::new();
    let nothing = without_scans(set).map(|sources| format!("Nothing was scanned: {sources}."));
    reasons.extend(nothing.map(|message| Reason::new(ReasonKind::NothingScanned, message)));
    reasons.extend(unread(set).map(|it| Reason::new(ReasonKind::Unreadable, format!("The {it}"))));

    for baselines in scope.baselines().chunk_by(|a, b| a.document == b.document) {
        let source = baselines[0].source().unwrap_or_default();
        let incomplete = baselines.iter().filter(|it| is_incomplete_scan(it.baseline, scope.now));
        let before = reasons.len();
        reasons.extend(incomplete.map(|it| incomplete_scan(source, it.baseline)));
        // A checklist that nobody has filled in has no open finding either.
        let mut requirements = baselines.iter().flat_map(|it| it.requirements(scope.now));
        if reasons.len() == before
            && requirements.all(|it| it.effective.status == Status::NotReviewed)
        {
            let message = format!("Nothing was scanned: no check in {source} has a result.");
            reasons.push(Reason::new(ReasonKind::NothingScanned, message));
        }
    }
    reasons
}

pub fn against_base(base: &ScanSet, history: &History<'_>, changes: &Changes<'_>) -> Vec<Reason> {
    let empty = without_scans(base).map(|sources| format!("The base is incomplete: {sources}."));
    let of_base = empty.into_iter().chain(unread(base).map(|it| format!("In the base, the {it}")));
    let mut reasons =
        of_base.map(|it| Reason::new(ReasonKind::IncompleteBase, it)).collect::<Vec<_>>();
    for missing in &history.missing {
        let message = format!("The base has a scan by {missing}, which is missing now.");
        reasons.push(Reason::new(ReasonKind::MissingScan, message));
    }
    let fewer = history.fewer_reports.iter();
    reasons.extend(fewer.map(|it| Reason::new(ReasonKind::MissingScan, it.to_string())));
    if !changes.unscanned.is_empty() {
        let findings = counted(changes.unscanned.len(), "finding");
        let message = format!("The scans did not look again for {findings} of the base.");
        reasons.push(Reason::new(ReasonKind::Unscanned, message));
    }
    reasons
}

fn incomplete_scan(source: &str, baseline: Baseline<'_>) -> Reason {
    let coverage = baseline.coverage();
    let outcome = if coverage.has_failed() { "failed" } else { "did not complete" };
    let cause = coverage.reason().unwrap_or_default().trim_end_matches('.');
    let stand_in = stand_ins(baseline).next();
    let remedy = stand_in.map(|it| format!(" To accept that, waive {}.", quoted(it.id())));
    let message = format!("The scan {source} {outcome}: {cause}.{}", remedy.unwrap_or_default());
    Reason::new(ReasonKind::IncompleteScan, message)
}

/// A clause on the sources that hold no scan, if there are any.
fn without_scans(set: &ScanSet) -> Option<String> {
    if !set.left_out.empty_sources.is_empty() {
        let names: Vec<_> =
            set.left_out.empty_sources.iter().map(|source| quoted(source)).collect();
        return Some(format!("there is no scan in {}", names.join(" or ")));
    }
    let has_nothing = set.scans.is_empty() && set.left_out.unreadable.is_empty();
    has_nothing.then(|| "none of its files is a scan".to_owned())
}

/// For each part that was not read, a sentence without its first word, "the".
fn unread(set: &ScanSet) -> impl Iterator<Item = String> {
    let sentence = |Unreadable { path, reason }: &Unreadable| {
        format!("scan {path} cannot be read: {}.", reason.trim_end_matches('.'))
    };
    let stopped = "search for scans stopped at its limit. Name smaller folders.";
    set.left_out
        .unreadable
        .iter()
        .map(sentence)
        .chain(set.left_out.is_partial.then(|| stopped.to_owned()))
}
