//! Holding a scope against a threshold. Every check runs, and each failure names what is behind it.

use hashbrown::HashMap;

use super::counting::Countable;
use super::failure::Failure;
use super::{Bucket, BucketBounds, Level, Policy, Threshold};
use crate::base::text::counted;
use crate::engine::counts::{BUCKETS, Counts, Percent};
use crate::engine::evidence::InformedScope;
use crate::engine::filter::Shortlists;
use crate::engine::findings::is_failed_scan;
use crate::engine::scope::JudgedRequirement;
use crate::engine::scoped_finding::ScopedFinding;
use crate::engine::status::Effective;
use crate::model::{Role, Severity, Status};

impl Threshold {
    /// Every failure, in a fixed order. None means that the threshold holds.
    pub fn judge<'a>(&self, scope: &'a InformedScope<'_>) -> Vec<Failure<'a>> {
        self.judge_countable(&Countable::new(scope, None))
    }

    /// The same, for rules that ask about `state` or `olderThan`. `findings` are all those of the
    /// scope and no others, after they have been held against a base.
    pub fn judge_traced<'a>(
        &self,
        scope: &'a InformedScope<'_>,
        findings: &[ScopedFinding<'a>],
    ) -> Vec<Failure<'a>> {
        self.judge_countable(&Countable::new(scope, Some(findings)))
    }

    fn judge_countable<'a>(&self, countable: &Countable<'a, '_>) -> Vec<Failure<'a>> {
        let scope = countable.scope;
        let counts: Counts = scope.requirements().collect();
        let shortlists = Shortlists::new(self.rules().map(|it| it.filter.naming_clause()), scope);
        let (mut failures, mut rule_numbers) = (Vec::new(), 0..);
        for (position, policy) in self.policies.iter().enumerate() {
            let first = failures.len();
            policy.judge_counts(scope, &counts, &mut failures);
            for (rule, number) in policy.rules.iter().zip(&mut rule_numbers) {
                failures.extend(rule.judge(countable, shortlists.of(number)));
            }
            if self.policies.len() > 1 {
                let prefix = format!("[{}#{}] ", self.name, position + 1);
                failures[first..]
                    .iter_mut()
                    .for_each(|failure| failure.message.insert_str(0, &prefix));
            }
        }
        let empty =
            scope.documents().iter().filter(|document| document.requirement_count() == 0).count();
        if empty > 0 {
            failures.push(Failure::new(
                format!("nothing to judge: no requirements in {}", counted(empty, "document")),
                [],
            ));
        }
        let failed_scans: Vec<_> =
            scope.baselines().iter().filter(|it| is_failed_scan(it.baseline, scope.now)).collect();
        if !failed_scans.is_empty() {
            let behind = failed_scans.iter().flat_map(|baseline| baseline.requirements(scope.now));
            let stand_ins = behind.filter(|it| it.requirement.role() == Role::NotScanned);
            failures
                .push(Failure::new("cannot be judged: a scan did not complete".into(), stand_ins));
        }
        failures
    }
}

impl Policy {
    fn judge_counts<'a>(
        &self,
        scope: &'a InformedScope<'_>,
        counts: &Counts,
        failures: &mut Vec<Failure<'a>>,
    ) {
        let informational = Level::Severity(Severity::Informational);
        let is_named_twice = |bucket: &Bucket| {
            bucket.level == Level::None
                && self.buckets.contains_key(&Bucket { level: informational, ..*bucket })
        };
        for bucket in self.buckets.keys().filter(|bucket| is_named_twice(bucket)) {
            let message = format!(
                "{}: none and informational are one severity; keep only informational",
                bucket.status_key()
            );
            failures.push(Failure::new(message, []));
        }

        let compliance = counts.compliance();
        if let Some(min) = self.compliance.min.map(Percent).filter(|&min| compliance < min) {
            let open = scope.requirements().filter(|finding| is_open(finding.effective));
            failures.push(Failure::new(
                format!("compliance {compliance} is below minimum {min}"),
                open,
            ));
        }
        if let Some(max) = self.compliance.max.map(Percent).filter(|&max| exceeds(counts, max)) {
            failures
                .push(Failure::new(format!("compliance {compliance} exceeds maximum {max}"), []));
        }

        for (bucket, bounds) in self.buckets.iter().filter(|(bucket, _)| !is_named_twice(bucket)) {
            bucket.judge_count(bounds, scope, counts, failures);
            bucket.judge_controls(&bounds.controls, scope, failures);
        }
    }
}

/// The SAF CLI rounds compliance down, and writes the figure that it finds as both bounds.
fn exceeds(counts: &Counts, max: Percent) -> bool {
    let is_whole = max.0.fract() == 0.0;
    if is_whole { counts.compliance_rounded_down() > max } else { counts.compliance() > max }
}

/// Whether a requirement counts against compliance.
fn is_open(effective: Effective) -> bool {
    !matches!(effective.status, Status::Passed | Status::NotApplicable)
}

impl Bucket {
    fn status_key(self) -> &'static str {
        BUCKETS[self.status].0
    }

    fn status(self) -> Status {
        BUCKETS[self.status].1
    }

    /// `None` for the total, which takes every severity.
    fn severity(self) -> Option<Severity> {
        match self.level {
            Level::Severity(severity) => Some(severity),
            Level::None => Some(Severity::Informational),
            Level::Total => None,
        }
    }

    fn has_severity_of(self, effective: Effective) -> bool {
        self.severity().is_none_or(|severity| severity == effective.severity)
    }

    fn holds(self, effective: Effective) -> bool {
        effective.status == self.status() && self.has_severity_of(effective)
    }

    fn label(self) -> String {
        format!("{}.{}", self.status_key(), self.level.key())
    }

    fn judge_count<'a>(
        self,
        bounds: &BucketBounds,
        scope: &'a InformedScope<'_>,
        counts: &Counts,
        failures: &mut Vec<Failure<'a>>,
    ) {
        let count = self.severity().map_or(counts.with_status(self.status()), |severity| {
            counts.with(self.status(), severity)
        });
        if let Some(min) = bounds.count.min.filter(|&min| count < min) {
            // Only for too few passes can one say which requirements are missing.
            let missing = scope.requirements().filter(|finding| {
                self.status() == Status::Passed
                    && self.has_severity_of(finding.effective)
                    && is_open(finding.effective)
            });
            failures.push(Failure::new(
                format!("{}: {count} is below minimum {min}", self.label()),
                missing,
            ));
        }
        if let Some(max) = bounds.count.max.filter(|&max| count > max) {
            let inside = scope.requirements().filter(|finding| self.holds(finding.effective));
            failures.push(Failure::new(
                format!("{}: {count} exceeds maximum {max}", self.label()),
                inside,
            ));
        } else if let Some((max, severity)) = bounds.count.max.zip(self.severity())
            && self.status().is_failing()
        {
            let could_be_inside = |it: &JudgedRequirement<'_>| {
                it.effective.status == self.status() && it.effective.may_rise_to(severity)
            };
            let unknown: Vec<_> = scope.of_unknown_severity().filter(could_be_inside).collect();
            if count + unknown.len() > max {
                let (label, requirements) = (self.label(), counted(unknown.len(), "requirement"));
                let message = format!("{label}: cannot be judged, no severity for {requirements}");
                failures.push(Failure::new(message, unknown));
            }
        }
    }

    /// Every requirement with a listed id has to be in this bucket.
    fn judge_controls<'a>(
        self,
        ids: &[String],
        scope: &'a InformedScope<'_>,
        failures: &mut Vec<Failure<'a>>,
    ) {
        if ids.is_empty() {
            return;
        }
        let mut entries: HashMap<&str, Vec<Effective>> =
            ids.iter().map(|id| (id.as_str(), Vec::new())).collect();
        for finding in scope.requirements() {
            if let Some(same_id) = entries.get_mut(finding.requirement.id()) {
                same_id.push(finding.effective);
            }
        }
        let label = self.label();
        let expected = format!(
            "{}/{}",
            self.status_key(),
            self.severity().map_or(Level::Total, Level::Severity).key()
        );
        for (id, same_id) in ids.iter().filter_map(|id| Some((id, entries.remove(id.as_str())?))) {
            if same_id.is_empty() {
                failures.push(Failure::new(
                    format!("{label}: expected control {id} not found in results"),
                    [],
                ));
            }
            let astray = same_id.iter().enumerate().filter(|&(_, &found)| !self.holds(found));
            for (position, found) in astray.take(Failure::MAX_CONTROLS) {
                let status = BUCKETS
                    .iter()
                    .find(|&&(_, status)| status == found.status)
                    .map_or("", |&(key, _)| key);
                let entry = if same_id.len() > 1 {
                    format!(" (entry {} of {})", position + 1, same_id.len())
                } else {
                    String::new()
                };
                let message = format!(
                    "{label}: control {id} expected {expected} but found {status}/{}{entry}",
                    found.severity
                );
                failures.push(Failure::new(message, []));
            }
        }
    }
}
