//! The one step from a scanner's records to requirements.

use std::hash::Hash;

use super::allowance::Allowance;
use super::finding::Finding;
use super::grouping::{Grouped, group_by};
use super::model::Requirement;
use crate::base::parallel;
use crate::import::{ConvertError, Job};

/// The records of one rule, in the scanner's order.
pub struct RuleRecords<'r, R> {
    pub first: &'r R,
    /// The first of those that fail with the highest impact. It shows best what has to be fixed.
    pub worst: &'r R,
    all: Vec<&'r R>,
}

impl<'r, R> RuleRecords<'r, R> {
    pub fn iter(&self) -> impl Iterator<Item = &'r R> + Clone {
        self.all.iter().copied()
    }
}

/// One requirement for each rule, in the order in which the rules first appear.
///
/// `describe` says what holds for the whole rule: its id, title, prose, tags and the scanner's record.
/// Results, packages, the location, the worst impact and suppressions come from the findings.
pub fn requirements_by_rule<'a, 'r, R: 'r, K: Hash + Eq>(
    records: impl IntoIterator<Item = &'r R>,
    allowance: &Allowance,
    rule_of: impl Fn(&'r R) -> K,
    mut finding_of: impl FnMut(&'r R) -> Result<Finding<'a>, ConvertError>,
    mut describe: impl FnMut(&RuleRecords<'r, R>) -> Result<Requirement<'a>, ConvertError>,
) -> Result<Vec<Requirement<'a>>, ConvertError> {
    let rules = group_by(records, |record| rule_of(record));
    rules.map(|rule| requirement_of(&rule, allowance, &mut finding_of, &mut describe)).collect()
}

/// [`requirements_by_rule`] on all cores, for a format whose reports can be very large.
pub fn requirements_by_rule_in_parallel<'a, 'r, R: Sync, K: Hash + Eq>(
    records: &'r [R],
    job: &Job,
    rule_of: impl Fn(&'r R) -> K,
    finding_of: impl Fn(&'r R) -> Result<Finding<'a>, ConvertError> + Sync,
    describe: impl Fn(&RuleRecords<'r, R>) -> Result<Requirement<'a>, ConvertError> + Sync,
) -> Result<Vec<Requirement<'a>>, ConvertError> {
    let rules = group_by(records, |record| rule_of(record)).collect();
    let build = |rule| requirement_of(&rule, &job.allowance, &finding_of, &describe);
    parallel::map(job.input_bytes, rules, build).into_iter().collect()
}

fn requirement_of<'a, 'r, R>(
    rule: &Grouped<&'r R>,
    allowance: &Allowance,
    mut finding_of: impl FnMut(&'r R) -> Result<Finding<'a>, ConvertError>,
    mut describe: impl FnMut(&RuleRecords<'r, R>) -> Result<Requirement<'a>, ConvertError>,
) -> Result<Requirement<'a>, ConvertError> {
    let all: Vec<_> = rule.iter().copied().collect();
    let mut findings = Vec::with_capacity(all.len());
    for record in &all {
        let finding = finding_of(record)?;
        allowance.spend(finding.owned_bytes())?;
        findings.push(finding);
    }
    let worst = all[worst_position(&findings)];
    let requirement = describe(&RuleRecords { first: rule.first, worst, all })?;
    allowance.spend(requirement.owned_bytes())?;
    Ok(Requirement { findings, ..requirement })
}

/// One requirement for each record, for formats in which a record is a rule and its findings at once.
pub fn requirement_for_each<'a, R>(
    records: impl IntoIterator<Item = R>,
    allowance: &Allowance,
    mut build: impl FnMut(R) -> Result<Requirement<'a>, ConvertError>,
) -> Result<Vec<Requirement<'a>>, ConvertError> {
    let within_allowance = |record| {
        let requirement = build(record)?;
        allowance.spend(requirement.owned_bytes())?;
        Ok(requirement)
    };
    records.into_iter().map(within_allowance).collect()
}

/// The first of the findings that fail with the highest impact. One that is closed for good comes after
/// any that is open, so that a rule is as bad as what is left to fix.
pub(super) fn worst_position(findings: &[Finding<'_>]) -> usize {
    let rank = |finding: &Finding<'_>| {
        let fails = finding.result.status.is_failing();
        let is_closed = finding.suppression.as_ref().is_some_and(|it| it.until.is_none());
        (fails && !is_closed, fails, finding.impact)
    };
    let mut worst = 0;
    for (position, finding) in findings.iter().enumerate() {
        if rank(finding) > rank(&findings[worst]) {
            worst = position;
        }
    }
    worst
}
