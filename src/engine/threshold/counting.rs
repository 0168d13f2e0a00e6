//! Judging a rule: counting the requirements or the findings that its filter admits.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use super::failure::Failure;
use super::rule::{Rule, Unit};
use crate::engine::evidence::InformedScope;
use crate::engine::filter::Gaps;
use crate::engine::merging::merge;
use crate::engine::scope::{JudgedRequirement, RequirementKey};
use crate::engine::scoped_finding::ScopedFinding;

/// Findings that count as one, and match if any of them does. It is never empty.
type Counted<'a> = Vec<ScopedFinding<'a>>;

/// A scope's findings in the two ways in which rules count them. Each is worked out when a rule
/// first needs it, since most thresholds need neither.
pub(super) struct Countable<'a, 'f> {
    pub scope: &'a InformedScope<'a>,
    /// The scope's findings with their state and age, if there is a base.
    traced: Option<&'f [ScopedFinding<'a>]>,
    by_requirement: OnceCell<Units<'a>>,
    merged: OnceCell<Units<'a>>,
}

struct Units<'a> {
    all: Vec<Counted<'a>>,
    /// Each requirement with the position of each unit that it has a finding in, sorted.
    positions: OnceCell<Vec<(RequirementKey, usize)>>,
}

impl<'a> Units<'a> {
    fn new(all: Vec<Counted<'a>>) -> Self {
        Self { all, positions: OnceCell::new() }
    }

    /// Those with a finding of any of these requirements, or else all, in their order.
    fn of(&self, shortlist: Option<&[JudgedRequirement<'a>]>) -> Vec<&[ScopedFinding<'a>]> {
        let Some(shortlist) = shortlist else {
            return self.all.iter().map(Vec::as_slice).collect();
        };
        let positions = self.positions.get_or_init(|| {
            let numbered = self.all.iter().enumerate();
            let pairs =
                numbered.flat_map(|(at, unit)| unit.iter().map(move |it| (it.judged.key(), at)));
            pairs.collect::<BTreeSet<_>>().into_iter().collect()
        });
        let of_requirement = |key| {
            let from_first = positions[positions.partition_point(|it| it.0 < key)..].iter();
            from_first.take_while(move |it| it.0 == key).map(|it| it.1)
        };
        let found: BTreeSet<_> = shortlist.iter().flat_map(|it| of_requirement(it.key())).collect();
        found.into_iter().map(|position| &self.all[position][..]).collect()
    }
}

impl<'a, 'f> Countable<'a, 'f> {
    pub fn new(scope: &'a InformedScope<'a>, traced: Option<&'f [ScopedFinding<'a>]>) -> Self {
        Self { scope, traced, by_requirement: OnceCell::new(), merged: OnceCell::new() }
    }

    fn findings(&self) -> Vec<ScopedFinding<'a>> {
        self.traced.map_or_else(|| self.scope.findings().collect(), <[_]>::to_vec)
    }

    fn by(&self, unit: Unit) -> &Units<'a> {
        match unit {
            Unit::Requirements => self.by_requirement.get_or_init(|| {
                let mut findings = self.findings();
                findings.sort_by_key(|it| it.judged.key());
                let runs = findings.chunk_by(|a, b| a.judged.key() == b.judged.key());
                Units::new(runs.map(<[_]>::to_vec).collect())
            }),
            Unit::Findings => self.merged.get_or_init(|| {
                let merged = merge(self.findings(), self.scope.evidence());
                Units::new(merged.iter().map(|it| it.reports().copied().collect()).collect())
            }),
        }
    }
}

impl Rule {
    /// `shortlist` has all the requirements that can matter to it, if not all of the scope's do.
    pub(super) fn judge<'a>(
        &self,
        countable: &Countable<'a, '_>,
        shortlist: Option<Vec<JudgedRequirement<'a>>>,
    ) -> Vec<Failure<'a>> {
        let (scope, filter) = (countable.scope, &self.filter);
        if self.unit == Unit::Requirements && !filter.reads_findings() {
            let all = shortlist.unwrap_or_else(|| scope.requirements().collect());
            let matching = all.iter().copied().filter(|judged| filter.admits(judged, scope));
            let gaps = || Gaps::of_some(filter, all.iter().copied(), scope);
            return self.hold(matching.collect(), gaps, Failure::new);
        }

        let all = countable.by(self.unit).of(shortlist.as_deref());
        let admits = |finding: &ScopedFinding<'a>| filter.admits_finding(finding, scope);
        let matching = all.iter().copied().filter(|group| group.iter().any(admits));
        let gaps = || Gaps::of_groups(filter, &all, self.unit.noun(), scope);
        self.hold(matching.collect(), gaps, |message, behind| match self.unit {
            Unit::Requirements => Failure::new(message, behind.iter().map(|it| it[0].judged)),
            Unit::Findings => Failure::of_findings(message, behind.iter().map(|it| it[0])),
        })
    }

    /// Holds the matches against the bounds. A rule that holds only if the unknown turns out well
    /// does not hold.
    fn hold<'a, T>(
        &self,
        matching: Vec<T>,
        gaps: impl FnOnce() -> Option<Gaps<T>>,
        failure: impl Fn(String, Vec<T>) -> Failure<'a>,
    ) -> Vec<Failure<'a>> {
        let (label, count) = (&self.label, matching.len());
        let matched = self.unit.matched(count);
        let mut failures = Vec::new();
        if let Some(max) = self.matches.max.filter(|&max| count > max) {
            failures.push(failure(format!("{label}: {matched}, maximum {max}"), matching));
        }
        if let Some(min) = self.matches.min.filter(|&min| count < min) {
            failures.push(failure(format!("{label}: {matched}, minimum {min}"), Vec::new()));
        }
        if failures.is_empty()
            && let Some(gaps) = gaps()
        {
            let (least, most) = (gaps.certain, gaps.certain + gaps.undecided.len());
            let could_break = self.matches.max.is_some_and(|max| most > max)
                || self.matches.min.is_some_and(|min| least < min);
            if could_break {
                let message = format!("{label}: cannot be judged, {}", gaps.describe());
                failures.push(failure(message, gaps.undecided));
            }
        }
        failures
    }
}
