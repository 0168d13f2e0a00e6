//! One value of one filter, parsed into a test, and the readers of values that filters share.

use super::comparison::Comparison;
use super::key::Key;
use super::pattern::Pattern;
use crate::base::vocabulary::{Vocabulary, vocabulary};
use crate::engine::evidence::InformedScope;
use crate::engine::scope::JudgedRequirement;
use crate::engine::scoped_finding::ScopedFinding;
use crate::model::{Package, Requirement, Severity, Status};

/// What a filter is asked about, with everything that its test may consult.
#[derive(Clone, Copy)]
pub struct Candidate<'a> {
    pub judged: &'a JudgedRequirement<'a>,
    /// For a question about findings. `judged` then has this finding's status and severity.
    pub finding: Option<&'a ScopedFinding<'a>>,
    pub scope: &'a InformedScope<'a>,
}

impl<'a> Candidate<'a> {
    pub fn of_requirement(judged: &'a JudgedRequirement<'a>, scope: &'a InformedScope<'a>) -> Self {
        Self { judged, finding: None, scope }
    }

    pub fn of_finding(finding: &'a ScopedFinding<'a>, scope: &'a InformedScope<'a>) -> Self {
        Self { judged: &finding.judged, finding: Some(finding), scope }
    }

    pub fn requirement(&self) -> Requirement<'a> {
        self.judged.requirement
    }

    /// A finding's own package, or else all those of the requirement.
    pub fn packages(&self) -> impl Iterator<Item = Package<'a>> {
        let of_requirement = self.finding.is_none().then(|| self.requirement().packages());
        let of_finding = self.finding.and_then(|scoped| scoped.finding.package());
        of_finding.into_iter().chain(of_requirement.into_iter().flatten())
    }
}

/// What a filter would have taken in place of the value that it was given.
pub type Expected = String;

pub struct Condition {
    test: Test,
    /// The length of the pattern that the test will compile, which counts against a limit.
    pub pattern_bytes: usize,
    /// Set if it can hold only for what goes by a name that it knows.
    pub key: Option<Key>,
}

enum Test {
    /// There are few statuses and severities, so a filter works out every answer in advance.
    StatusAndSeverity(Box<dyn Fn(Status, Severity) -> bool + Send + Sync>),
    Candidate(Box<dyn Fn(&Candidate<'_>) -> bool + Send + Sync>),
    /// A test of a package, which an SBOM's packages can be put to as well.
    Package(Box<dyn Fn(&Package<'_>) -> bool + Send + Sync>),
}

impl Condition {
    pub fn new(test: impl Fn(&Candidate<'_>) -> bool + Send + Sync + 'static) -> Self {
        Self { test: Test::Candidate(Box::new(test)), pattern_bytes: 0, key: None }
    }

    pub fn on_status_and_severity(
        test: impl Fn(Status, Severity) -> bool + Send + Sync + 'static,
    ) -> Self {
        Self { test: Test::StatusAndSeverity(Box::new(test)), pattern_bytes: 0, key: None }
    }

    pub fn on_package(test: impl Fn(&Package<'_>) -> bool + Send + Sync + 'static) -> Self {
        Self { test: Test::Package(Box::new(test)), pattern_bytes: 0, key: None }
    }

    /// Holds where the candidate's answer is the `true` or `false` that was given.
    pub fn on_truth(value: &str, truth: fn(&Candidate<'_>) -> bool) -> Result<Self, Expected> {
        let wanted = word::<Truth>(value)? == Truth::True;
        Ok(Self::new(move |it| truth(it) == wanted))
    }

    /// Compares a number of the candidate's. One that has no such number does not match.
    pub fn comparing(
        value: &str,
        number: fn(&Candidate<'_>) -> Option<f64>,
    ) -> Result<Self, Expected> {
        let comparison = Comparison::parse(value)
            .ok_or("a number after an optional >=, <=, >, < or =, such as \">=0.7\"")?;
        Ok(Self::new(move |it| number(it).is_some_and(|number| comparison.holds_for(number))))
    }

    pub fn with_glob(
        value: &str,
        test: impl Fn(&Candidate<'_>, &Pattern) -> bool + Send + Sync + 'static,
    ) -> Result<Self, Expected> {
        let glob = Pattern::glob(value).ok_or_else(shorter_text)?;
        Ok(Self { pattern_bytes: glob.bytes, ..Self::new(move |it| test(it, &glob)) })
    }

    /// For a value such as `nist:AC-*`.
    pub fn with_key_and_glob(
        value: &str,
        test: fn(&Candidate<'_>, &str, &Pattern) -> bool,
    ) -> Result<Self, Expected> {
        let (key, glob) =
            value.split_once(':').ok_or("key:value, where the value may be a glob")?;
        let key = key.to_owned();
        Self::with_glob(glob, move |it, glob| test(it, &key, glob))
    }

    #[must_use]
    pub fn with_pattern_bytes(self, pattern_bytes: usize) -> Self {
        Self { pattern_bytes, ..self }
    }

    #[must_use]
    pub fn with_key(self, key: Option<Key>) -> Self {
        Self { key, ..self }
    }

    /// The answer for every candidate of this status and severity, if it depends on nothing else.
    pub fn holds_at(&self, status: Status, severity: Severity) -> Option<bool> {
        match &self.test {
            Test::StatusAndSeverity(test) => Some(test(status, severity)),
            Test::Candidate(_) | Test::Package(_) => None,
        }
    }

    pub fn holds_for(&self, candidate: &Candidate<'_>) -> bool {
        let effective = candidate.judged.effective;
        match &self.test {
            Test::StatusAndSeverity(test) => test(effective.status, effective.severity),
            Test::Candidate(test) => test(candidate),
            Test::Package(test) => candidate.packages().any(|package| test(&package)),
        }
    }

    pub fn names_package(&self, package: &Package<'_>) -> bool {
        matches!(&self.test, Test::Package(test) if test(package))
    }
}

pub fn word<V: Vocabulary>(value: &str) -> Result<V, Expected> {
    V::from_typed(value).ok_or_else(|| format!("one of {}", V::names().join(", ")))
}

pub fn shorter_text() -> Expected {
    format!("text of at most {} bytes", Pattern::MAX_BYTES)
}

vocabulary! {
    enum Truth {
        True = "true",
        False = "false",
    }
}
