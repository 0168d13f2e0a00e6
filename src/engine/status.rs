//! A requirement's effective status, impact and severity. Every tool gets them from here.
//!
//! The `effectiveStatus`, `effectiveImpact` and `disposition` that a document stores are never read:
//! they were right, at best, when it was written.
//!
//! Of two overrides that were applied at once, the first governs. POA&M entries never change a status.

use crate::base::time::Timestamp;
use crate::model::{
    Decision, DecisionKind, OverrideType, Requirement, ResultCounts, Severity, Status,
};

/// What a requirement amounts to at one moment.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Effective {
    pub status: Status,
    pub impact: f64,
    pub severity: Severity,
    pub rated_by: RatedBy,
}

/// Where an impact and its severity come from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RatedBy {
    /// The scanner, or an override.
    Document,
    /// The knowledge index, for want of those.
    Index,
    /// The severity is unknown, and may be any.
    Nobody,
}

impl RatedBy {
    /// The `rating` of a reply, which has none where the document gives the severity.
    pub fn word(self) -> Option<&'static str> {
        match self {
            Self::Document => None,
            Self::Index => Some("index"),
            Self::Nobody => Some("unknown"),
        }
    }
}

impl Effective {
    #[inline]
    pub fn of(requirement: Requirement<'_>, now: Timestamp) -> Self {
        let decisions = requirement.decisions();
        let (results, own_impact) = (requirement.results(), requirement.impact());
        // Few requirements have decisions. This branch lets the compiler drop the search for the
        // governing one from the common case.
        let (status, impact) = if decisions.is_empty() {
            (status(results, own_impact, [], now), own_impact)
        } else {
            let impact = overridden_impact(decisions, now).unwrap_or(own_impact);
            (status(results, own_impact, decisions, now), impact)
        };
        let is_unrated = requirement.is_unrated() && overridden_impact(decisions, now).is_none();
        Self {
            status,
            impact,
            rated_by: if is_unrated { RatedBy::Nobody } else { RatedBy::Document },
            severity: requirement.severity().unwrap_or_else(|| severity_of(impact)),
        }
    }
}

/// The governing override's status; else `error`; else `notApplicable` at impact 0; else the worst result.
#[inline]
pub fn status<'a>(
    results: &ResultCounts,
    own_impact: f64,
    decisions: impl IntoIterator<Item = &'a Decision>,
    now: Timestamp,
) -> Status {
    let worst = worst(results);
    let is_unscored = own_impact == 0.0 && worst != Status::Error;
    let own = if is_unscored { Status::NotApplicable } else { worst };
    overridden_status(decisions, now).unwrap_or(own)
}

/// The status of the latest live override that has one.
pub fn overridden_status<'a>(
    decisions: impl IntoIterator<Item = &'a Decision>,
    now: Timestamp,
) -> Option<Status> {
    governing(decisions, now, |decision| decision.status)
}

/// The override that gives the [`overridden_status`].
pub fn status_override<'a>(
    decisions: impl IntoIterator<Item = &'a Decision>,
    now: Timestamp,
) -> Option<&'a Decision> {
    governing(decisions, now, |decision| decision.status.and(Some(decision)))
}

/// The impact of the latest live override that has one.
#[inline]
pub fn overridden_impact<'a>(
    decisions: impl IntoIterator<Item = &'a Decision>,
    now: Timestamp,
) -> Option<f64> {
    governing(decisions, now, |decision| decision.impact)
}

/// The worst of the results. With none, nothing has been reviewed.
#[inline]
pub fn worst(results: &ResultCounts) -> Status {
    let worst_first = [Status::Error, Status::Failed, Status::Passed, Status::NotApplicable];
    worst_first.into_iter().find(|&status| results.of(status) > 0).unwrap_or(Status::NotReviewed)
}

#[inline]
pub fn severity_of(impact: f64) -> Severity {
    if impact <= 0.0 {
        Severity::Informational
    } else if impact < 0.4 {
        Severity::Low
    } else if impact < 0.7 {
        Severity::Medium
    } else if impact < 0.9 {
        Severity::High
    } else {
        Severity::Critical
    }
}

/// The kind of the latest live override or POA&M.
pub fn latest_decision(decisions: &[Decision], now: Timestamp) -> Option<DecisionKind> {
    governing(decisions, now, |decision| Some(decision.kind))
}

/// A decision's kind as a disposition, which calls every kind of POA&M `poam`.
pub fn disposition(kind: DecisionKind) -> OverrideType {
    match kind {
        DecisionKind::Override(kind) => kind,
        DecisionKind::Poam(_) => OverrideType::Poam,
    }
}

pub fn is_live(decision: &Decision, now: Timestamp) -> bool {
    decision.expires_at > now
}

/// A field of the latest live decision that has it. Of two applied at once, the first governs.
fn governing<'a, T>(
    decisions: impl IntoIterator<Item = &'a Decision>,
    now: Timestamp,
    field: impl Fn(&'a Decision) -> Option<T>,
) -> Option<T> {
    decisions
        .into_iter()
        .filter(|decision| is_live(decision, now))
        .filter_map(|decision| Some((decision.applied_at, field(decision)?)))
        .min_by_key(|&(applied_at, _)| std::cmp::Reverse(applied_at))
        .map(|(_, value)| value)
}
