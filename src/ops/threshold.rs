//! Holding documents against thresholds.

use std::borrow::Cow;
use std::fmt::Display;

use serde::Serialize;

use super::error::Error;
use super::sources::require_valid;
use crate::engine::evidence::InformedScope;
use crate::engine::scoped_finding::ScopedFinding;
use crate::engine::threshold::{Failure, Threshold};
use crate::input;
use crate::model::Detail;
use crate::workspace::Files;

pub enum ThresholdSource<'a> {
    File(&'a str),
    /// `given` is what the caller wrote, which errors repeat, and `text` is that as YAML or JSON.
    Inline {
        given: &'a str,
        text: Cow<'a, str>,
    },
}

/// Thresholds that all have to hold.
pub struct Thresholds {
    thresholds: Vec<Threshold>,
    /// A failure names the requirements behind it.
    pub names_requirements: bool,
}

#[derive(Serialize)]
pub struct Verdict<'a> {
    pub pass: bool,
    pub failures: Vec<Failure<'a>>,
    /// What a reader has to know besides, also on a pass.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub remarks: Vec<String>,
}

impl Thresholds {
    /// `None` without any threshold, so that a gate of nothing is never taken for a pass.
    pub fn read(files: &dyn Files, sources: &[ThresholdSource<'_>]) -> Result<Option<Self>, Error> {
        if sources.is_empty() {
            return Ok(None);
        }
        let thresholds =
            sources.iter().map(|source| source.read(files)).collect::<Result<_, _>>()?;
        Ok(Some(Self { thresholds, names_requirements: true }))
    }

    /// How much of a scan is read for these thresholds, or for none.
    pub fn detail(thresholds: Option<&Self>) -> Detail {
        let each = thresholds.into_iter().flat_map(|it| &it.thresholds).map(Threshold::detail);
        each.max().unwrap_or(Detail::Findings)
    }

    /// An invalid document is refused, because a requirement that cannot be read could be a failure.
    pub fn judge<'a>(&self, scope: &'a InformedScope<'_>) -> Result<Verdict<'a>, Error> {
        self.verdict(scope, |threshold| threshold.judge(scope))
    }

    /// The same, once the scope's `findings` have been held against a base.
    pub fn judge_traced<'a>(
        &self,
        scope: &'a InformedScope<'_>,
        findings: &[ScopedFinding<'a>],
    ) -> Result<Verdict<'a>, Error> {
        self.verdict(scope, |threshold| threshold.judge_traced(scope, findings))
    }

    fn verdict<'a>(
        &self,
        scope: &'a InformedScope<'_>,
        judge: impl Fn(&Threshold) -> Vec<Failure<'a>>,
    ) -> Result<Verdict<'a>, Error> {
        for document in scope.documents() {
            require_valid(document, "a threshold")?;
        }
        let mut failures: Vec<_> = self.thresholds.iter().flat_map(judge).collect();
        if !self.names_requirements {
            for failure in &mut failures {
                failure.controls.clear();
            }
        }
        let remarks = self.thresholds.iter().flat_map(|it| it.remarks(scope)).collect();
        // The index has been consulted only if a rule needed it. A scan's own word that nothing is
        // exploited may be older than what the index would have said.
        let trouble = scope.evidence().trouble().map(super::Notice::IndexTrouble);
        Ok(Verdict { pass: failures.is_empty(), failures, remarks }.failing_on(trouble.as_slice()))
    }
}

impl Verdict<'_> {
    /// Fails for each gap, such as a scan that could not be read or a folder without any, since what
    /// is missing could have failed.
    #[must_use]
    pub fn failing_on(mut self, gaps: &[super::Notice]) -> Self {
        let failure = |gap: &super::Notice| Failure {
            message: gap.to_string(),
            controls: Vec::new(),
            control_count: 0,
        };
        self.failures.splice(0..0, gaps.iter().map(failure));
        self.pass &= gaps.is_empty();
        self
    }

    pub fn into_owned(self) -> Verdict<'static> {
        let failures = self.failures.into_iter().map(Failure::into_owned).collect();
        Verdict { pass: self.pass, failures, remarks: self.remarks }
    }
}

impl ThresholdSource<'_> {
    fn read(&self, files: &dyn Files) -> Result<Threshold, Error> {
        match self {
            Self::File(path) => {
                let file = files.read(path).map_err(Error::accessing("threshold"))?;
                let (text, _) = input::decode(file.bytes).map_err(|error| unusable(path, error))?;
                Threshold::parse(&text, path).map_err(|error| unusable(path, error))
            }
            Self::Inline { given, text } => {
                Threshold::parse(text, "inline").map_err(|error| unusable(given, error))
            }
        }
    }
}

fn unusable(name: &str, reason: impl Display) -> Error {
    Error::UnusableThreshold { name: name.to_owned(), reason: reason.to_string() }
}
