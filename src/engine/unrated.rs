//! The severity of what its scanner did not rate: the knowledge index's, or else unknown.
//!
//! It is looked up for each question and never written into a document, so neither the cache nor a saved
//! conversion depends on what the index held at the time.
//!
//! HDF has no value for "unrated", so such a requirement has the impact 0.5 and the tag `severity_source:
//! none`. A diff compares the documents' own severities, and does not ask here.

use super::status::{Effective, RatedBy, severity_of};
use crate::model::{Severity, UNRATED_IMPACT};

/// A score of 0 must not make an open finding informational.
const LEAST_IMPACT: f64 = 0.1;

/// What the index says of the CVEs of one unrated requirement.
#[derive(Clone, Copy)]
pub struct IndexedRating {
    /// That of the highest score.
    impact: f64,
    has_every_cve: bool,
}

impl IndexedRating {
    /// From the CVSS score of each of a requirement's advisories. `None` if the index has none of them.
    pub fn of(scores: &[Option<f64>]) -> Option<Self> {
        let highest = scores.iter().flatten().copied().reduce(f64::max)?;
        let impact = ((highest * 10.0).round() / 100.0).clamp(LEAST_IMPACT, 1.0);
        Some(Self { impact, has_every_cve: !scores.contains(&None) })
    }

    /// A CVE without a score may be worse than the others, so those can then only raise the rating.
    pub fn applied_to(self, unrated: Effective) -> Effective {
        let (impact, rated_by) = if self.has_every_cve {
            (self.impact, RatedBy::Index)
        } else {
            (self.impact.max(UNRATED_IMPACT), RatedBy::Nobody)
        };
        Effective { impact, severity: severity_of(impact), rated_by, ..unrated }
    }
}

impl Effective {
    /// Whether it is shown as less severe than this only for want of a rating.
    pub fn may_rise_to(self, severity: Severity) -> bool {
        self.rated_by == RatedBy::Nobody && !self.severity.is_at_least(severity)
    }
}
