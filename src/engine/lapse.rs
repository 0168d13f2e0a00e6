//! When the passing of time alone will next change what scans amount to.

use super::scope::Scope;
use crate::base::time::Timestamp;

/// When the first live override or POA&M of a requirement expires, if any does.
pub fn next_of_requirements(scope: &Scope<'_>) -> Option<Timestamp> {
    let decisions = scope.documents().iter().flat_map(|document| document.decisions());
    decisions.map(|decision| decision.expires_at).filter(|&time| time > scope.now).min()
}

/// The same with the overrides and suppressions of single findings.
pub fn next_of_findings(scope: &Scope<'_>) -> Option<Timestamp> {
    let findings = scope.documents().iter().flat_map(|document| document.findings());
    let ends = findings.flat_map(|finding| {
        let of_overrides = finding.own_decisions().map(|decision| decision.expires_at);
        of_overrides.chain(finding.suppression().and_then(|it| it.until))
    });
    ends.filter(|&time| time >= scope.now).chain(next_of_requirements(scope)).min()
}

pub fn earlier(one: Option<Timestamp>, other: Option<Timestamp>) -> Option<Timestamp> {
    one.into_iter().chain(other).min()
}
