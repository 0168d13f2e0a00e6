//! Findings counted by target, file, rule, advisory, package, tool or source.

use std::borrow::Cow;
use std::cmp::Reverse;

use hashbrown::HashMap;
use serde::Serialize;

use super::selection::Scopes;
use super::tally::SeverityCounts;
use crate::base::time::Timestamp;
use crate::base::vocabulary::vocabulary;
use crate::engine::counts::{Counts, Percent};
use crate::engine::file_names::FileNames;
use crate::engine::merging::MergedFinding;
use crate::engine::scope::{Scope, ScopedBaseline};
use crate::engine::scoped_finding::ScopedFinding;

vocabulary! {
    pub enum GroupBy {
        Target = "target" | "host" | "image",
        File = "file",
        Rule = "rule" | "id",
        Advisory = "advisory" | "cve",
        Package = "package",
        Tool = "tool",
        Source = "source",
        Date = "date",
    }
}

vocabulary! {
    pub enum GroupOrder {
        /// By the count of the highest severity in which two groups differ.
        Severity = "severity" | "worst",
        Total = "total",
    }
}

#[derive(Serialize)]
pub struct Group {
    pub name: String,
    pub total: usize,
    #[serde(flatten)]
    pub counts: SeverityCounts,
    /// That of all the group's checks, whatever the filter.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub compliance: Option<Percent>,
}

impl Group {
    pub(super) fn new(name: String, counts: SeverityCounts, checks: &Counts) -> Self {
        let compliance = (checks.scored() > 0).then(|| checks.compliance());
        Self { name, total: counts.total(), counts, compliance }
    }
}

/// The groups that have any of the findings, and how many findings have nothing to be grouped by. A
/// finding counts once in each group that it is in.
pub fn groups<'a>(
    scopes: &'a Scopes<'a>,
    findings: &[MergedFinding<'a>],
    by: GroupBy,
    order: Option<GroupOrder>,
) -> (Vec<Group>, usize) {
    GroupCounts::of(scopes, findings, by).finish(by, order)
}

/// What [`groups`] are made from, which can be gathered from a set part by part.
#[derive(Default)]
pub struct GroupCounts {
    findings: HashMap<String, SeverityCounts>,
    checks: HashMap<String, Counts>,
    ungrouped: usize,
}

impl GroupCounts {
    pub fn of<'a>(scopes: &'a Scopes<'a>, findings: &[MergedFinding<'a>], by: GroupBy) -> Self {
        let mut counts = Self { checks: checks_by_name(&scopes.current, by), ..Self::default() };
        for finding in findings {
            // Scanners spell a target, a path or a package differently, and it still is one.
            let is_by_report = matches!(by, GroupBy::Tool | GroupBy::Source);
            let mut is_grouped = false;
            for report in finding.reports().take(if is_by_report { usize::MAX } else { 1 }) {
                for name in names_of(report, by, scopes) {
                    counts.findings.entry_ref(&*name).or_default().add(report.severity());
                    is_grouped = true;
                }
            }
            counts.ungrouped += usize::from(!is_grouped);
        }
        counts
    }

    pub fn absorb(&mut self, other: Self) {
        for (name, counts) in other.findings {
            self.findings.entry(name).or_default().merge(counts);
        }
        for (name, checks) in other.checks {
            self.checks.entry(name).or_default().merge(&checks);
        }
        self.ungrouped += other.ungrouped;
    }

    pub fn finish(mut self, by: GroupBy, order: Option<GroupOrder>) -> (Vec<Group>, usize) {
        if by == GroupBy::File {
            let file_names = FileNames::among(self.findings.keys());
            for (path, counts) in std::mem::take(&mut self.findings) {
                self.findings.entry_ref(file_names.name_of(&path)).or_default().merge(counts);
            }
        }
        let group = |(name, counts): (String, _)| {
            let checks = self.checks.get(&name).copied().unwrap_or_default();
            Group::new(name, counts, &checks)
        };
        let mut groups: Vec<_> = self.findings.into_iter().map(group).collect();
        groups.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        // Whoever asks by file wants to know where the work is, and one finding does not make a file the worst.
        let usual = if by == GroupBy::File { GroupOrder::Total } else { GroupOrder::Severity };
        match order.unwrap_or(usual) {
            GroupOrder::Severity => groups.sort_by_key(|group| Reverse(group.counts)),
            GroupOrder::Total => groups.sort_by_key(|group| Reverse((group.total, group.counts))),
        }
        (groups, self.ungrouped)
    }
}

fn path_of(report: &ScopedFinding<'_>) -> Option<String> {
    report.finding.location()?.path().map(str::to_owned)
}

fn names_of<'a>(
    report: &ScopedFinding<'a>,
    by: GroupBy,
    scopes: &'a Scopes<'a>,
) -> Vec<Cow<'a, str>> {
    let (finding, requirement) = (report.finding, report.judged.requirement);
    let name: Option<Cow<'a, str>> = match by {
        GroupBy::Advisory => return scopes.scope_of(report).evidence().advisories(requirement),
        GroupBy::Target => finding.target().map(|target| Cow::from(&*target.name)),
        GroupBy::File => path_of(report).map(Cow::from),
        GroupBy::Rule => Some(finding.stable_rule()),
        GroupBy::Package => finding.package().map(|package| package.to_string().into()),
        GroupBy::Tool => finding.baseline().tool().map(Cow::from),
        GroupBy::Source => report.judged.baseline.source().map(Cow::from),
        GroupBy::Date => None,
    };
    Vec::from_iter(name)
}

/// The requirements of the baselines that each group has to itself.
fn checks_by_name(scope: &Scope<'_>, by: GroupBy) -> HashMap<String, Counts> {
    let mut checks: HashMap<_, Counts> = HashMap::new();
    for scoped in scope.baselines() {
        let name = match (by, scoped.baseline.targets()) {
            (GroupBy::Target, [only]) => Some(&*only.name),
            (GroupBy::Tool, _) => scoped.baseline.tool(),
            (GroupBy::Source, _) => scoped.source(),
            _ => None,
        };
        if let Some(name) = name {
            checks.entry_ref(name).or_default().merge(&checks_of(scoped, scope.now));
        }
    }
    checks
}

/// Nothing for a scan that lists only what is wrong, since 0% would say nothing about its target.
pub(super) fn checks_of(scoped: &ScopedBaseline<'_>, time: Timestamp) -> Counts {
    if scoped.baseline.lists_passes() {
        scoped.requirements(time).collect()
    } else {
        Counts::default()
    }
}
