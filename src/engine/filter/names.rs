//! Finding, among a thousand ids or package names, the few that a requirement could answer to.
//!
//! This only narrows. Each condition's own test still decides.

use std::collections::BTreeSet;

use hashbrown::HashMap;

use super::condition::Candidate;
use super::key::{Key, NameKind, spelling};
use super::matching::names_of_package;

/// Numbers, each filed under some keys.
#[derive(Default)]
pub struct NameIndex {
    kinds: BTreeSet<NameKind>,
    by_beginning: HashMap<Vec<u8>, Vec<usize>>,
    lengths: BTreeSet<usize>,
}

impl NameIndex {
    pub fn add(&mut self, key: &Key, number: usize) {
        self.kinds.insert(key.kind);
        self.lengths.insert(key.beginning.len());
        self.by_beginning.entry_ref(&key.beginning[..]).or_default().push(number);
    }

    /// The numbers whose keys the candidate fits, in their order and each once.
    pub fn look_up(&self, candidate: &Candidate<'_>) -> Vec<usize> {
        let (mut found, mut spelt) = (Vec::new(), Vec::with_capacity(128));
        let mut try_name = |name: &str| {
            spelt.clear();
            spelt.extend(spelling(name));
            let beginnings = self.lengths.range(..=spelt.len()).map(|&length| &spelt[..length]);
            found.extend(beginnings.filter_map(|it| self.by_beginning.get(it)).flatten());
        };
        let requirement = candidate.requirement();
        if self.kinds.contains(&NameKind::Id) {
            let advisories = candidate.scope.evidence().advisories(requirement);
            requirement.names().chain(advisories).for_each(|name| try_name(&name));
        }
        if self.kinds.contains(&NameKind::Package) {
            for package in candidate.packages() {
                names_of_package(&package).for_each(|name| try_name(&name));
            }
        }
        found.sort_unstable();
        found.dedup();
        found
    }
}
