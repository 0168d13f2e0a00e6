//! Requirements counted by status and severity, and the compliance that follows.

use std::fmt;

use serde::ser::{Serialize, SerializeMap, Serializer};

use super::scope::JudgedRequirement;
use super::status::Effective;
use crate::base::text::Decimal;
use crate::base::vocabulary::Vocabulary;
use crate::model::{Severity, Status};

/// Each status under the SAF CLI's name for it, in the order of counts and thresholds.
pub const BUCKETS: [(&str, Status); 5] = [
    ("passed", Status::Passed),
    ("failed", Status::Failed),
    ("skipped", Status::NotReviewed),
    ("error", Status::Error),
    ("no_impact", Status::NotApplicable),
];

/// Serializes as `{"failed": {"high": 2, "total": 2}, …}`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Counts([[usize; Severity::ALL.len()]; Status::ALL.len()]);

impl Counts {
    pub fn add(&mut self, effective: Effective) {
        self.0[effective.status as usize][effective.severity as usize] += 1;
    }

    pub fn merge(&mut self, other: &Self) {
        for (sum, count) in self.0.as_flattened_mut().iter_mut().zip(other.0.as_flattened()) {
            *sum += count;
        }
    }

    pub fn with(&self, status: Status, severity: Severity) -> usize {
        self.0[status as usize][severity as usize]
    }

    pub fn with_status(&self, status: Status) -> usize {
        self.0[status as usize].iter().sum()
    }

    pub fn total(&self) -> usize {
        self.0.as_flattened().iter().sum()
    }

    /// How many requirements compliance is judged on: all that apply.
    pub fn scored(&self) -> usize {
        self.total() - self.with_status(Status::NotApplicable)
    }

    /// The passed share of the scored requirements; 0 when there are none.
    pub fn compliance(&self) -> Percent {
        Percent::share(self.with_status(Status::Passed), self.scored())
    }

    /// Compliance as a whole number.
    pub fn compliance_rounded_down(&self) -> Percent {
        let whole = (self.with_status(Status::Passed) * 100).checked_div(self.scored());
        Percent::share(whole.unwrap_or(0), 100)
    }

    /// How many more requirements have to pass for this compliance; `None` if no number would do.
    pub fn passes_missing_for(&self, wanted: Percent) -> Option<usize> {
        let (passed, scored) = (self.with_status(Status::Passed), self.scored());
        (passed..=scored).position(|passes| Percent::share(passes, scored) >= wanted)
    }

    /// The totals alone, under HDF's own names for the statuses.
    pub fn by_status(self) -> StatusBreakdown {
        StatusBreakdown(self)
    }
}

impl<'a> FromIterator<JudgedRequirement<'a>> for Counts {
    fn from_iter<I: IntoIterator<Item = JudgedRequirement<'a>>>(findings: I) -> Self {
        let mut counts = Self::default();
        findings.into_iter().for_each(|finding| counts.add(finding.effective));
        counts
    }
}

impl Serialize for Counts {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        struct Bucket<'a>(&'a Counts, Status);

        impl Serialize for Bucket<'_> {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                let Self(counts, status) = *self;
                let mut map = serializer.serialize_map(None)?;
                for &severity in
                    Severity::ALL.iter().filter(|&&severity| counts.with(status, severity) > 0)
                {
                    map.serialize_entry(&severity, &counts.with(status, severity))?;
                }
                map.serialize_entry("total", &counts.with_status(status))?;
                map.end()
            }
        }
        serializer.collect_map(BUCKETS.map(|(key, status)| (key, Bucket(self, status))))
    }
}

/// Serializes as `{"passed": 3, "notApplicable": 0, …}`.
#[derive(Debug, Clone, Copy)]
pub struct StatusBreakdown(Counts);

impl Serialize for StatusBreakdown {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer
            .collect_map(Status::ALL.iter().map(|&status| (status, self.0.with_status(status))))
    }
}

/// A percentage. It displays with two decimals and serializes without needless ones.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
pub struct Percent(pub f64);

impl Percent {
    #[expect(clippy::cast_precision_loss, reason = "counts are far below 2^53")]
    fn share(part: usize, whole: usize) -> Self {
        if whole == 0 { Self(0.0) } else { Self::rounded(part as f64 / whole as f64 * 100.0) }
    }

    pub(super) fn rounded(value: f64) -> Self {
        Self((value * 100.0).round() / 100.0)
    }
}

impl fmt::Display for Percent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.2}%", self.0)
    }
}

impl Serialize for Percent {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Decimal(self.0).serialize(serializer)
    }
}
