//! Counts broken down by baseline, severity, NIST family, tool or weakness.

use std::borrow::Cow;
use std::collections::BTreeMap;

use hashbrown::HashMap;
use xxhash_rust::xxh3::Xxh3DefaultBuilder;

use super::counts::{Counts, Percent};
use super::scope::{JudgedRequirement, Scope};
use crate::base::vocabulary::{Vocabulary, vocabulary};
use crate::model::identifiers::{nist_families, weaknesses};

vocabulary! {
    pub enum GroupBy {
        Baseline = "baseline",
        Severity = "severity",
        NistFamily = "nistFamily",
        Tool = "tool",
        Cwe = "cwe",
    }
}

/// The group of requirements that have no NIST family, or no weakness.
pub const UNMAPPED: &str = "unmapped";
/// The group of requirements whose baseline has no `tool` label.
pub const UNLABELED: &str = "unlabeled";

#[derive(serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Group {
    #[serde(rename = "group")]
    pub name: String,
    /// Tells baselines of one name apart.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baseline_index: Option<usize>,
    compliance: Percent,
    pub counts: Counts,
}

/// The counts of each group that occurs. A requirement counts once in each group it has.
#[derive(Default)]
pub struct GroupCounts(BTreeMap<(String, Option<BaselinePlace>), Counts>);

/// The position of a baseline's scan among all, and its own in its scope.
type BaselinePlace = (usize, usize);

impl GroupCounts {
    /// `position_of` tells where each of the scope's documents stands among all that are counted.
    pub fn of(scope: &Scope<'_>, by: GroupBy, position_of: &dyn Fn(usize) -> usize) -> Self {
        match by {
            GroupBy::Baseline => by_baseline(scope, position_of),
            GroupBy::Severity => by_keys(scope, |it| [it.effective.severity.name().into()]),
            GroupBy::NistFamily => by_keys(scope, |it| nist_families(it.requirement)),
            GroupBy::Tool => by_keys(scope, |it| {
                let tool = it.baseline.tool_label().filter(|tool| !tool.is_empty());
                [tool.unwrap_or(UNLABELED).into()]
            }),
            GroupBy::Cwe => by_keys(scope, |it| weaknesses(it.requirement).map(Cow::from)),
        }
    }

    pub fn merge(&mut self, other: Self) {
        for (key, counts) in other.0 {
            self.0.entry(key).or_default().merge(&counts);
        }
    }

    /// Sorted bytewise by name.
    pub fn into_groups(self) -> Vec<Group> {
        let mut places: Vec<_> = self.0.keys().filter_map(|(_, place)| *place).collect();
        places.sort_unstable();
        let group = |((name, place), counts): ((String, Option<BaselinePlace>), Counts)| Group {
            name,
            baseline_index: place.and_then(|place| places.binary_search(&place).ok()),
            compliance: counts.compliance(),
            counts,
        };
        self.0.into_iter().map(group).collect()
    }
}

/// How many groups stand for something, which the one for the rest does not.
pub fn named_count(groups: &[Group]) -> usize {
    let is_rest = |group: &Group| {
        group.baseline_index.is_none() && [UNMAPPED, UNLABELED].contains(&&*group.name)
    };
    groups.iter().filter(|group| !is_rest(group)).count()
}

fn by_baseline(scope: &Scope<'_>, position_of: &dyn Fn(usize) -> usize) -> GroupCounts {
    let counted = scope.baselines().iter().map(|baseline| {
        let place = (position_of(baseline.document), baseline.index);
        ((baseline.name.to_string(), Some(place)), baseline.requirements(scope.now).collect())
    });
    GroupCounts(counted.collect())
}

fn by_keys<'a, K>(scope: &'a Scope<'_>, keys_of: impl Fn(JudgedRequirement<'a>) -> K) -> GroupCounts
where
    K: IntoIterator<Item = Cow<'a, str>>,
{
    let mut counts: HashMap<Cow<'a, str>, Counts, _> = HashMap::with_hasher(Xxh3DefaultBuilder);
    let mut keys = Vec::new();
    for finding in scope.requirements() {
        keys.extend(keys_of(finding));
        keys.sort_unstable();
        keys.dedup();
        if keys.is_empty() {
            keys.push(UNMAPPED.into());
        }
        for key in keys.drain(..) {
            counts.entry(key).or_default().add(finding.effective);
        }
    }
    GroupCounts(counts.into_iter().map(|(name, it)| ((name.into_owned(), None), it)).collect())
}
