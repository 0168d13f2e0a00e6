//! A filter that is ready to run. A candidate has to pass every clause, and any one value of a clause.

use std::fmt;

use super::condition::{Candidate, Condition};
use super::field::{Field, Front, Reads};
use super::key::Key;
use super::names::NameIndex;
use super::pattern::Pattern;
use super::table::FIELDS;
use crate::base::text::quoted;
use crate::base::vocabulary::Vocabulary;
use crate::engine::evidence::InformedScope;
use crate::engine::scope::JudgedRequirement;
use crate::engine::scoped_finding::ScopedFinding;
use crate::engine::status::Effective;
use crate::model::{Detail, Package, Severity, Status};

/// A value that its field cannot take.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{field} cannot be {value}")]
pub struct FilterError {
    pub field: &'static str,
    /// The value, quoted.
    pub value: String,
    /// What the field does take.
    pub expected: String,
}

#[derive(Debug, Default)]
pub struct Filter {
    /// The clauses that ask about status and severity alone.
    precomputed: Vec<Clause>,
    /// What those clauses refuse. A query spends most of its time on this one look-up.
    refused: [[bool; Severity::ALL.len()]; Status::ALL.len()],
    /// The other clauses in the table's order, which has the cheapest first.
    others: Vec<Clause>,
}

pub struct Clause {
    pub field: &'static Field,
    any_of: Vec<Condition>,
    /// For a long list: where the conditions with keys are, and the positions of the others.
    index: Option<(NameIndex, Vec<usize>)>,
    /// As the user wrote them. A default has none.
    pub(super) values: Vec<String>,
    pub(super) negated: bool,
}

impl Front {
    /// The filters that this front offers.
    pub fn fields(self) -> impl Iterator<Item = &'static Field> {
        FIELDS.iter().filter(move |field| field.is_offered_by(self))
    }

    pub fn field(self, name: &str) -> Result<&'static Field, FilterError> {
        self.fields().find(|field| field.name == name).ok_or_else(|| FilterError {
            field: "filter",
            value: quoted(name),
            expected: self.fields().map(|field| field.name).collect::<Vec<_>>().join(", "),
        })
    }
}

impl Clause {
    /// The most values that one clause takes.
    pub const MAX_VALUES: usize = 1000;

    pub fn new(
        field: &'static Field,
        values: &[impl AsRef<str>],
        negated: bool,
    ) -> Result<Self, FilterError> {
        let error = |value, expected| FilterError { field: field.name, value, expected };
        if values.len() > Self::MAX_VALUES {
            let value = format!("a list of {} values", values.len());
            return Err(error(value, format!("at most {} values", Self::MAX_VALUES)));
        }
        let parse =
            |value: &str| (field.parse)(value).map_err(|expected| error(quoted(value), expected));
        let any_of: Vec<_> =
            values.iter().map(|value| parse(value.as_ref())).collect::<Result<_, _>>()?;
        let values = values.iter().map(|value| value.as_ref().to_owned()).collect();
        let clause = Self { field, index: index_of(&any_of), any_of, values, negated };
        if clause.pattern_bytes() > Pattern::MAX_TOTAL_BYTES {
            let value = format!("{} bytes of patterns", clause.pattern_bytes());
            return Err(error(
                value,
                format!("at most {} bytes of them", Pattern::MAX_TOTAL_BYTES),
            ));
        }
        Ok(clause)
    }

    fn pattern_bytes(&self) -> usize {
        self.any_of.iter().map(|condition| condition.pattern_bytes).sum()
    }

    /// The answer for every candidate of this status and severity, if it depends on nothing else.
    fn admits_at(&self, status: Status, severity: Severity) -> Option<bool> {
        let mut holds = false;
        for condition in &self.any_of {
            holds |= condition.holds_at(status, severity)?;
        }
        Some(holds != self.negated)
    }

    pub(super) fn admits(&self, candidate: &Candidate<'_>) -> bool {
        let holds = match &self.index {
            Some((index, unkeyed)) => (index.look_up(candidate).iter().chain(unkeyed))
                .any(|&position| self.any_of[position].holds_for(candidate)),
            None => self.any_of.iter().any(|condition| condition.holds_for(candidate)),
        };
        holds != self.negated
    }

    /// Its keys, if it admits nothing that fits none of them.
    pub(super) fn keys(&self) -> Option<Vec<&Key>> {
        self.any_of.iter().map(|it| it.key.as_ref().filter(|_| !self.negated)).collect()
    }

    pub fn admits_requirement(
        &self,
        judged: &JudgedRequirement<'_>,
        scope: &InformedScope<'_>,
    ) -> bool {
        self.admits(&Candidate::of_requirement(judged, scope))
    }
}

fn index_of(conditions: &[Condition]) -> Option<(NameIndex, Vec<usize>)> {
    let (mut index, mut unkeyed) = (NameIndex::default(), Vec::new());
    for (position, condition) in conditions.iter().enumerate() {
        match &condition.key {
            Some(key) => index.add(key, position),
            None => unkeyed.push(position),
        }
    }
    // A look-up costs about as much as one test.
    (conditions.len() - unkeyed.len() > 2).then_some((index, unkeyed))
}

impl fmt::Debug for Clause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Clause").field("field", self.field).finish_non_exhaustive()
    }
}

impl Filter {
    /// One clause for each of a front's filters that is given values to look for.
    pub fn of<'a>(
        front: Front,
        given: impl IntoIterator<Item = (&'a str, &'a [String])>,
    ) -> Result<Self, FilterError> {
        let mut filter = Self::default();
        for (name, values) in given {
            let field = front.field(name)?;
            if !values.is_empty() {
                filter.add(Clause::new(field, values, false)?);
            }
        }
        Ok(filter)
    }

    pub fn add(&mut self, clause: Clause) {
        let mut refused = self.refused;
        for (&status, by_severity) in Status::ALL.iter().zip(&mut refused) {
            for (&severity, is_refused) in Severity::ALL.iter().zip(by_severity) {
                match clause.admits_at(status, severity) {
                    Some(admits) => *is_refused |= !admits,
                    None => return self.add_to_others(clause),
                }
            }
        }
        self.refused = refused;
        self.precomputed.push(clause);
    }

    fn add_to_others(&mut self, clause: Clause) {
        self.others.push(clause);
        self.others.sort_by_key(|it| FIELDS.iter().position(|field| field.name == it.field.name));
    }

    pub fn value_count(&self) -> usize {
        self.clauses().map(|clause| clause.any_of.len()).sum()
    }

    pub fn pattern_bytes(&self) -> usize {
        self.clauses().map(Clause::pattern_bytes).sum()
    }

    pub(super) fn clauses(&self) -> impl Iterator<Item = &Clause> {
        self.precomputed.iter().chain(&self.others)
    }

    pub fn has(&self, name: &str) -> bool {
        self.clauses().any(|clause| clause.field.name == name)
    }

    /// The clause of this name, unless it only rules out.
    pub fn asking(&self, name: &str) -> Option<&Clause> {
        self.clauses().find(|it| it.field.name == name && !it.negated)
    }

    /// A clause that admits only what goes by certain names, which [`super::Shortlists`] can use.
    pub fn naming_clause(&self) -> Option<&Clause> {
        self.others.iter().find(|clause| clause.keys().is_some())
    }

    /// How much of a scan it reads.
    pub fn detail(&self) -> Detail {
        let reads_record = self.others.iter().any(|clause| clause.field.reads == Reads::Record);
        if reads_record { Detail::Whole } else { Detail::Findings }
    }

    /// The same filter, but only for what is open unless it asks for a status itself.
    #[must_use]
    pub fn or_open(mut self) -> Self {
        if let Ok(field) = Front::SearchTool.field("status")
            && !self.has(field.name)
        {
            let is_open = Condition::on_status_and_severity(|status, _| status.is_failing());
            let (any_of, values) = (vec![is_open], Vec::new());
            self.add(Clause { field, any_of, index: None, values, negated: false });
        }
        self
    }

    /// Whether a `package` clause asks for this one.
    pub fn names_package(&self, package: &Package<'_>) -> bool {
        let asking = self.others.iter().filter(|clause| !clause.negated);
        asking.flat_map(|clause| &clause.any_of).any(|condition| condition.names_package(package))
    }

    /// Whether judging a requirement takes more than its row in the index.
    pub(super) fn reads_documents(&self) -> bool {
        self.others.iter().any(|clause| clause.field.reads != Reads::IndexRow)
    }

    pub fn reads_findings(&self) -> bool {
        self.others.iter().any(|clause| clause.field.reads == Reads::Finding)
    }

    /// A filter that asks about places or targets admits a requirement if it admits one of its findings.
    #[inline]
    pub fn admits(&self, judged: &JudgedRequirement<'_>, scope: &InformedScope<'_>) -> bool {
        if self.reads_findings() {
            return judged.findings(scope.now).any(|finding| self.admits_finding(&finding, scope));
        }
        self.admits_candidate(&Candidate::of_requirement(judged, scope))
    }

    pub fn admits_finding(&self, finding: &ScopedFinding<'_>, scope: &InformedScope<'_>) -> bool {
        self.admits_candidate(&Candidate::of_finding(finding, scope))
    }

    #[inline]
    fn admits_candidate(&self, candidate: &Candidate<'_>) -> bool {
        let Effective { status, severity, .. } = candidate.judged.effective;
        !self.refused[status as usize][severity as usize]
            && self.others.iter().all(|clause| clause.admits(candidate))
    }
}
