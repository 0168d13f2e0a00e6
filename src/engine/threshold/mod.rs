//! Thresholds: bounds on compliance, on counts and on the matches of filters, in the SAF CLI's layout.

mod bounds;
mod counting;
mod failure;
mod judge;
mod parse;
mod remarks;
mod rule;

use std::collections::BTreeMap;

use bounds::Range;
pub use failure::Failure;
use rule::Rule;

use crate::model::{Detail, Severity};

/// One or more policies, all of which have to hold.
#[derive(Debug)]
pub struct Threshold {
    /// What failures call the file, when it has several policies.
    name: String,
    policies: Vec<Policy>,
}

#[derive(Debug, Default)]
struct Policy {
    compliance: Range<f64>,
    /// In the order in which they are reported.
    buckets: BTreeMap<Bucket, BucketBounds>,
    rules: Vec<Rule>,
}

/// A status and a severity within it, such as `failed.high`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Bucket {
    /// A position in [`super::counts::BUCKETS`].
    status: usize,
    level: Level,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Severity(Severity),
    /// The older name of `informational`, kept apart so that failures can use the file's word.
    None,
    Total,
}

#[derive(Debug, Default)]
struct BucketBounds {
    count: Range<usize>,
    /// Ids that have to be in this bucket.
    controls: Vec<String>,
}

impl Threshold {
    /// How much of a scan its rules read.
    pub fn detail(&self) -> Detail {
        self.rules().map(|rule| rule.filter.detail()).max().unwrap_or(Detail::Findings)
    }

    fn rules(&self) -> impl Iterator<Item = &Rule> {
        self.policies.iter().flat_map(|policy| &policy.rules)
    }
}

impl Policy {
    fn asserts_nothing(&self) -> bool {
        self.compliance.is_open()
            && self.rules.is_empty()
            && self
                .buckets
                .values()
                .all(|bounds| bounds.count.is_open() && bounds.controls.is_empty())
    }
}
