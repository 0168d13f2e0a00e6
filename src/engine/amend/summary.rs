//! The override by which a requirement follows the overrides of its single findings, so that programs
//! that know nothing of findings see the same status.
//!
//! It is applied by `hdf finding overrides`, and is an agent's if any of those that it sums up is.

use crate::base::time::Timestamp;
use crate::engine::findings::is_closed;
use crate::model::{Decision, DecisionKind, Finding, OverrideType, Status};

/// A finding as it stands with every override applied.
pub struct DecidedFinding<'a> {
    pub finding: Finding<'a>,
    pub status: Status,
    /// The override that gives it that status, if it is one of the finding's own.
    pub own_override: Option<&'a Decision>,
}

/// `of_requirement` is the requirement's status without a summary. `None` if that is right as it is.
pub fn summary(of_requirement: Status, findings: &[DecidedFinding<'_>]) -> Option<Decision> {
    let is_any_open = findings.iter().any(|it| it.status.is_failing());
    if is_any_open {
        return if of_requirement.is_failing() { None } else { reopening(findings) };
    }
    let is_unreviewed = |it: &DecidedFinding<'_>| it.status == Status::NotReviewed;
    let stays_unreviewed =
        of_requirement == Status::NotReviewed && findings.iter().any(is_unreviewed);
    if is_closed(of_requirement) || stays_unreviewed { None } else { closing(findings) }
}

/// It holds until the last of the overrides that keep a finding open has expired.
fn reopening(findings: &[DecidedFinding<'_>]) -> Option<Decision> {
    let open = findings.iter().filter(|it| it.status.is_failing());
    let overrides: Vec<_> = open.filter_map(|it| it.own_override).collect();
    let expires_at = overrides.iter().map(|decision| decision.expires_at).max()?;
    summing_up(&overrides, Status::Failed, expires_at)
}

/// It holds until the first finding opens again.
fn closing(findings: &[DecidedFinding<'_>]) -> Option<Decision> {
    let overrides: Vec<_> = findings.iter().filter_map(|it| it.own_override).collect();
    let expiry = |it: &DecidedFinding<'_>| match it.own_override {
        Some(decision) => Some(decision.expires_at),
        None => it.finding.suppression()?.until,
    };
    let expires_at = findings.iter().filter_map(expiry).min()?;
    let best_first = [Status::Passed, Status::NotApplicable];
    let status = best_first.into_iter().find(|&best| findings.iter().any(|it| it.status == best));
    summing_up(&overrides, status.unwrap_or(Status::NotReviewed), expires_at)
}

fn summing_up(overrides: &[&Decision], status: Status, expires_at: Timestamp) -> Option<Decision> {
    let first = overrides.first()?.kind;
    // A risk adjustment has to state an impact, and a summary states none.
    let is_shared = overrides.iter().all(|decision| decision.kind == first)
        && first != DecisionKind::Override(OverrideType::RiskAdjustment);
    Some(Decision {
        kind: if is_shared { first } else { DecisionKind::Override(OverrideType::Waiver) },
        status: Some(status),
        impact: None,
        applied_at: overrides.iter().map(|decision| decision.applied_at).max()?,
        expires_at,
        by_agent: overrides.iter().any(|decision| decision.by_agent),
        is_summary: true,
    })
}
