//! Findings counted by severity.

use serde::{Serialize, Serializer};

use crate::base::vocabulary::Vocabulary;
use crate::model::Severity;

/// Serializes as `{"critical": 1, "low": 4}`. It orders by the worst severity in which two differ.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct SeverityCounts([usize; Severity::ALL.len()]);

impl SeverityCounts {
    pub fn add(&mut self, severity: Severity) {
        self.0[severity as usize] += 1;
    }

    pub fn merge(&mut self, other: Self) {
        self.0.iter_mut().zip(other.0).for_each(|(sum, count)| *sum += count);
    }

    pub fn of(&self, severity: Severity) -> usize {
        self.0[severity as usize]
    }

    pub fn total(&self) -> usize {
        self.0.iter().sum()
    }

    /// The severities that occur with their counts, the worst first.
    pub fn present(&self) -> impl Iterator<Item = (Severity, usize)> {
        Severity::ALL.iter().copied().zip(self.0).filter(|&(_, count)| count > 0)
    }
}

impl FromIterator<Severity> for SeverityCounts {
    fn from_iter<I: IntoIterator<Item = Severity>>(severities: I) -> Self {
        let mut counts = Self::default();
        severities.into_iter().for_each(|severity| counts.add(severity));
        counts
    }
}

impl Serialize for SeverityCounts {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.present())
    }
}

/// Such as `1 critical, 4 low`.
impl std::fmt::Display for SeverityCounts {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let parts: Vec<_> =
            self.present().map(|(severity, count)| format!("{count} {severity}")).collect();
        f.write_str(&parts.join(", "))
    }
}
