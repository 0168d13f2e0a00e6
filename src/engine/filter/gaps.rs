//! Where a filter asks for data that a requirement or a finding does not have.

use std::cell::OnceCell;

use indexmap::IndexSet;

use super::clauses::{Clause, Filter};
use super::condition::Candidate;
use super::field::MissingData;
use crate::base::text::counted;
use crate::engine::evidence::InformedScope;
use crate::engine::scope::{JudgedRequirement, Scope};
use crate::engine::scoped_finding::ScopedFinding;
use crate::engine::status::RatedBy;

/// How a filter divides requirements or findings when missing data counts as neither a match nor a mismatch.
pub struct Gaps<T> {
    /// How many match on data that they have.
    pub certain: usize,
    /// Those that pass every clause that can be judged, and lack the data for another.
    pub undecided: Vec<T>,
    fields: IndexSet<&'static str>,
    noun: &'static str,
}

/// The order is that in which one finding speaks for its requirement.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Outcome {
    Mismatch,
    /// For want of this filter's data.
    Undecided(&'static str),
    Match,
}

impl<'a> Gaps<JudgedRequirement<'a>> {
    /// `None` if every requirement can be judged.
    pub fn of(filter: &Filter, scope: &'a InformedScope<'_>) -> Option<Self> {
        Self::of_some(filter, scope.requirements(), scope)
    }

    /// The same, given all requirements that can match or be undecided.
    pub fn of_some(
        filter: &Filter,
        requirements: impl Iterator<Item = JudgedRequirement<'a>>,
        scope: &InformedScope<'_>,
    ) -> Option<Self> {
        let clauses = ScopedClause::all_if_data_can_lack(filter, scope)?;
        let judge = |judged: &JudgedRequirement<'a>| {
            if !filter.reads_findings() {
                return outcome(&clauses, &Candidate::of_requirement(judged, scope));
            }
            let findings = judged.findings(scope.now);
            let outcomes = findings.map(|it| outcome(&clauses, &Candidate::of_finding(&it, scope)));
            outcomes.max().unwrap_or(Outcome::Mismatch)
        };
        Self::among(requirements, "requirement", judge)
    }
}

impl<'a> Gaps<ScopedFinding<'a>> {
    /// `None` if every finding can be judged.
    pub fn of_findings(
        filter: &Filter,
        findings: &[ScopedFinding<'a>],
        scope: &InformedScope<'_>,
    ) -> Option<Self> {
        let clauses = ScopedClause::all_if_data_can_lack(filter, scope)?;
        let judge = |it: &ScopedFinding<'a>| outcome(&clauses, &Candidate::of_finding(it, scope));
        Self::among(findings.iter().copied(), "finding", judge)
    }
}

impl<'g, 'a> Gaps<&'g [ScopedFinding<'a>]> {
    /// For groups of findings that each count as one `noun`, and match if any of their findings does.
    pub fn of_groups(
        filter: &Filter,
        groups: &[&'g [ScopedFinding<'a>]],
        noun: &'static str,
        scope: &InformedScope<'_>,
    ) -> Option<Self> {
        let clauses = ScopedClause::all_if_data_can_lack(filter, scope)?;
        Self::among(groups.iter().copied(), noun, |group| {
            let outcomes =
                group.iter().map(|it| outcome(&clauses, &Candidate::of_finding(it, scope)));
            outcomes.max().unwrap_or(Outcome::Mismatch)
        })
    }
}

impl<T> Gaps<T> {
    fn among(
        items: impl Iterator<Item = T>,
        noun: &'static str,
        judge: impl Fn(&T) -> Outcome,
    ) -> Option<Self> {
        let mut gaps = Self { certain: 0, undecided: Vec::new(), fields: IndexSet::new(), noun };
        for item in items {
            match judge(&item) {
                Outcome::Mismatch => {}
                Outcome::Match => gaps.certain += 1,
                Outcome::Undecided(field) => {
                    gaps.undecided.push(item);
                    gaps.fields.insert(field);
                }
            }
        }
        (!gaps.undecided.is_empty()).then_some(gaps)
    }

    /// Such as `no kev data for 2 requirements`.
    pub fn describe(&self) -> String {
        self.count().describe().unwrap_or_default()
    }

    pub fn count(&self) -> GapCount {
        GapCount { undecided: self.undecided.len(), fields: self.fields.clone(), noun: self.noun }
    }
}

/// The gaps of a set, which can be counted part by part.
#[derive(Default)]
pub struct GapCount {
    undecided: usize,
    fields: IndexSet<&'static str>,
    noun: &'static str,
}

impl GapCount {
    pub fn absorb(&mut self, other: Self) {
        self.undecided += other.undecided;
        self.fields.extend(other.fields);
        self.noun = self.noun.max(other.noun);
    }

    /// `None` if there are none.
    pub fn describe(&self) -> Option<String> {
        let fields = self.fields.iter().copied().collect::<Vec<_>>().join(" or ");
        (self.undecided > 0)
            .then(|| format!("no {fields} data for {}", counted(self.undecided, self.noun)))
    }
}

fn outcome(clauses: &[ScopedClause<'_>], candidate: &Candidate<'_>) -> Outcome {
    let mut lacking = None;
    for scoped in clauses {
        if scoped.lacks_data(candidate) {
            lacking.get_or_insert(scoped.clause.field.name);
        } else if !scoped.clause.admits(candidate) {
            return Outcome::Mismatch;
        }
    }
    lacking.map_or(Outcome::Match, Outcome::Undecided)
}

pub(super) struct ScopedClause<'a> {
    clause: &'a Clause,
    /// For each document, whether any of its requirements states the clause's data. It is empty if
    /// that data cannot be missing.
    is_reported: Vec<OnceCell<bool>>,
}

impl<'a> ScopedClause<'a> {
    fn all_if_data_can_lack(filter: &'a Filter, scope: &Scope<'_>) -> Option<Vec<Self>> {
        let clauses: Vec<_> = filter.clauses().map(|it| Self::new(it, scope)).collect();
        clauses.iter().any(|scoped| !scoped.is_reported.is_empty()).then_some(clauses)
    }

    pub fn new(clause: &'a Clause, scope: &Scope<'_>) -> Self {
        let can_lack = match clause.field.missing {
            MissingData::Impossible => false,
            MissingData::Unrated => scope.has_unrated(),
            MissingData::Undecided { .. } => true,
        };
        let count = if can_lack { scope.documents().len() } else { 0 };
        Self { clause, is_reported: vec![OnceCell::new(); count] }
    }

    pub fn lacks_data(&self, candidate: &Candidate<'_>) -> bool {
        match self.clause.field.missing {
            MissingData::Impossible => false,
            MissingData::Unrated => candidate.judged.effective.rated_by == RatedBy::Nobody,
            MissingData::Undecided { is_stated, is_missing, .. } => {
                let document = candidate.judged.baseline.document;
                let any_states =
                    || candidate.scope.documents()[document].requirements().any(is_stated);
                !candidate.requirement().is_placeholder()
                    && is_missing(candidate, *self.is_reported[document].get_or_init(any_states))
            }
        }
    }
}
