//! One verdict for a pipeline, from its findings, its thresholds and how complete its scans are.

mod changes;
mod completeness;
mod picking;
mod reason;

pub use self::changes::Changes;
pub use self::picking::PickedFindings;
pub use self::reason::{Reason, ReasonKind};
use super::search::{Inputs, Question, history_notices, incomplete_scans};
use super::threshold::{Thresholds, Verdict};
use super::{Error, Notice};
use crate::engine::scoped_finding::ScopedFinding;
use crate::engine::search::{History, Scopes, repeated_scans};
use crate::model::{Severity, Status};

pub struct Gate {
    /// Its filter narrows which findings can fail the gate.
    pub question: Question,
    /// With `None`, no finding fails it.
    pub fail_on: Option<Severity>,
    pub thresholds: Option<Thresholds>,
    pub allows_incomplete: bool,
}

pub struct Outcome<'a> {
    /// Why the gate fails. Without any it passes.
    pub reasons: Vec<Reason>,
    /// What would fail it too, if incomplete scans were not allowed.
    pub allowed: Vec<Reason>,
    pub picked: PickedFindings<'a>,
    /// `None` without a base.
    pub changes: Option<Changes<'a>>,
    pub thresholds: Option<Verdict<'a>>,
    pub notices: Vec<Notice>,
}

impl Outcome<'_> {
    pub fn passes(&self) -> bool {
        self.reasons.is_empty()
    }
}

impl Gate {
    pub fn judge<'a>(&self, inputs: &Inputs, scopes: &'a Scopes<'a>) -> Result<Outcome<'a>, Error> {
        let (findings, history) = scopes.findings();
        let gone = history.as_ref().map_or(&[][..], |history| &history.gone);
        let filter = &self.question.filter;
        let picked = PickedFindings::new(filter, self.fail_on, scopes, &findings, gone);
        let changes = scopes.base.as_ref().map(|base| {
            Changes::new((&findings, scopes.current.evidence()), (gone, base.evidence()))
        });
        let thresholds = match &self.thresholds {
            Some(it) if history.is_some() => Some(it.judge_traced(&scopes.current, &findings)?),
            Some(it) => Some(it.judge(&scopes.current)?),
            None => None,
        };
        let thresholds = thresholds.map(|it| it.failing_on(&inputs.current.left_out.gaps()));

        let mut reasons = picked.reasons(filter, self.fail_on, &scopes.current);
        // As for a threshold, an index that a filter needed and could not read is a failure.
        let both = [Some(&scopes.current), scopes.base.as_ref()];
        let trouble = both.into_iter().flatten().find_map(|scope| scope.evidence().trouble());
        let failures = thresholds.iter().flat_map(|verdict| &verdict.failures);
        let failures = failures.filter(|failure| Some(&failure.message) != trouble.as_ref());
        reasons.extend(failures.map(Reason::of_threshold));
        reasons.extend(trouble.map(|trouble| Reason::new(ReasonKind::KnowledgeIndex, trouble)));

        let mut shortfalls = completeness::of_current(&inputs.current, &scopes.current);
        if let (Some(base), Some(history), Some(changes)) = (&inputs.base, &history, &changes) {
            shortfalls.extend(completeness::against_base(base, history, changes));
        }
        // Any threshold would hold over no scans at all.
        let has_nothing_to_judge = thresholds.is_some() && inputs.current.scans.is_empty();
        let mut allowed = Vec::new();
        if self.allows_incomplete && !has_nothing_to_judge {
            allowed = shortfalls;
        } else {
            reasons.extend(shortfalls);
        }

        let mut notices = notices(inputs, scopes, history.as_ref());
        notices.extend(scopes.current.evidence().ages().into_iter().map(Notice::EvidenceAge));
        // A misspelt filter must not read as a clean result.
        let open: Vec<_> = findings.iter().filter(|it| it.status().is_failing()).collect();
        let admits_any = open.iter().any(|it| filter.admits_finding(it, &scopes.current));
        if reasons.is_empty() && !open.is_empty() && !admits_any {
            notices.push(Notice::FilteredOut(open.len()));
        }
        let is_unreviewed = |it: &&ScopedFinding<'_>| {
            let is_severe = |least| it.severity().is_at_least(least);
            it.status() == Status::NotReviewed && self.fail_on.is_some_and(is_severe)
        };
        let unreviewed = findings.iter().filter(is_unreviewed).count();
        if reasons.is_empty() && unreviewed > 0 {
            notices.push(Notice::NotReviewed(unreviewed));
        }
        Ok(Outcome { reasons, allowed, picked, changes, thresholds, notices })
    }
}

/// What a search would tell, without what the gate gives as a reason.
fn notices(inputs: &Inputs, scopes: &Scopes<'_>, history: Option<&History<'_>>) -> Vec<Notice> {
    let in_base = |notice: Notice| notice.in_source("base");
    let mut gaps = inputs.current.left_out.gaps();
    gaps.extend(inputs.base.iter().flat_map(|base| base.left_out.gaps()).map(in_base));
    let gaps: Vec<_> = gaps.iter().map(ToString::to_string).collect();

    let mut notices = inputs.notices();
    notices.extend(history.into_iter().flat_map(history_notices));
    notices.retain(|it| {
        !matches!(it, Notice::NotScannedAgain(_) | Notice::FewerReports(_))
            && !gaps.contains(&it.to_string())
    });
    // What an incomplete base has missed counts as new, which is safe but needs explaining.
    notices.extend(scopes.base.as_ref().and_then(|base| incomplete_scans(base)).map(in_base));
    let repeated = repeated_scans(&scopes.current);
    if repeated > 0 {
        notices.push(Notice::RepeatedScans(repeated));
    }
    notices
}
