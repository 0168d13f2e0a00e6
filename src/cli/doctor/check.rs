//! One line of the doctor's report.

use std::collections::BTreeMap;

use serde::Serialize;

#[derive(Serialize)]
pub struct Check {
    pub name: &'static str,
    pub status: Status,
    pub summary: String,
    /// Each says what is wrong, and what to do about it.
    pub problems: Vec<String>,
    #[serde(flatten)]
    facts: Option<Facts>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Ok,
    /// The server works, but perhaps not as its user expects.
    Warning,
    /// Calls would fail.
    Error,
}

/// What a summary says, for programs.
#[derive(Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
pub enum Facts {
    Root {
        path: String,
    },
    Scans {
        total: usize,
        kinds: BTreeMap<&'static str, usize>,
        too_large: usize,
    },
    Limits {
        max_size: usize,
        cache_bytes: usize,
    },
    Tools {
        tools: Vec<&'static str>,
    },
    Writes {
        enabled: bool,
    },
    #[cfg(feature = "knowledge")]
    Index {
        path: String,
        feeds: Vec<FeedFacts>,
    },
}

#[cfg(feature = "knowledge")]
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct FeedFacts {
    pub source: &'static str,
    pub records: usize,
    /// Since the feed's own date, or else since it was retrieved.
    pub age_days: Option<usize>,
}

impl Check {
    pub fn new(name: &'static str, summary: impl Into<String>) -> Self {
        Self {
            name,
            status: Status::Ok,
            summary: summary.into(),
            problems: Vec::new(),
            facts: None,
        }
    }

    pub fn with(self, facts: Facts) -> Self {
        Self { facts: Some(facts), ..self }
    }

    pub fn warning(self, problem: impl Into<String>) -> Self {
        self.having(Status::Warning, problem.into())
    }

    pub fn failing(self, problem: impl Into<String>) -> Self {
        self.having(Status::Error, problem.into())
    }

    fn having(mut self, status: Status, problem: String) -> Self {
        self.status = self.status.max(status);
        self.problems.push(problem);
        self
    }
}
