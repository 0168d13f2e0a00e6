//! Finding, among a thousand ids or package names, the few that a requirement could answer to.
//!
//! This only narrows. Each condition's own test still decides.

use std::collections::BTreeSet;

use hashbrown::HashMap;

use super::condition::Candidate;
use super::matching::names_of_package;
use super::pattern::Pattern;

/// Stands behind a whole name, so that it is no beginning of a longer one.
const END: u8 = 0;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum NameKind {
    Id,
    Package,
}

/// How one of a candidate's names has to begin, in any case, for a condition to hold.
#[derive(Clone)]
pub struct Key {
    kind: NameKind,
    beginning: Vec<u8>,
}

impl Key {
    pub fn whole(kind: NameKind, name: &str) -> Self {
        Self { kind, beginning: spelling(name).collect() }
    }

    /// `None` for a glob that could begin with anything.
    pub fn of_glob(kind: NameKind, glob: &Pattern) -> Option<Self> {
        match glob.literal_parts()? {
            [whole] => Some(Self::whole(kind, whole)),
            [first, ..] if !first.is_empty() => {
                Some(Self { kind, beginning: first.clone().into() })
            }
            _ => None,
        }
    }
}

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

fn spelling(name: &str) -> impl Iterator<Item = u8> {
    name.bytes().map(|byte| byte.to_ascii_lowercase()).chain([END])
}
