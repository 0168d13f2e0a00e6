//! Rolling a scanner's findings up by rule.

use std::hash::Hash;

use hashbrown::HashSet;
use indexmap::IndexMap;

/// Items that share a key. There is always a first.
pub struct Grouped<T> {
    pub first: T,
    rest: Vec<T>,
}

impl<T> Grouped<T> {
    pub fn iter(&self) -> impl Iterator<Item = &T> {
        std::iter::once(&self.first).chain(&self.rest)
    }
}

/// The groups, in the order in which their keys first appear.
pub fn group_by<T, K: Hash + Eq>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> impl Iterator<Item = Grouped<T>> {
    let mut groups: IndexMap<K, Grouped<T>> = IndexMap::new();
    for item in items {
        match groups.entry(key(&item)) {
            indexmap::map::Entry::Occupied(group) => group.into_mut().rest.push(item),
            indexmap::map::Entry::Vacant(place) => {
                place.insert(Grouped { first: item, rest: Vec::new() });
            }
        }
    }
    groups.into_values()
}

pub fn count_distinct<K: Hash + Eq>(keys: impl IntoIterator<Item = K>) -> usize {
    keys.into_iter().collect::<HashSet<K>>().len()
}

/// The items in their order, each once.
pub(super) fn distinct<T: Hash + Eq>(mut items: Vec<T>) -> Vec<T> {
    /// Up to here, comparing every pair is quicker than hashing.
    const FEW: usize = 8;

    if items.len() > FEW {
        return indexmap::IndexSet::<T>::from_iter(items).into_iter().collect();
    }
    for position in (1..items.len()).rev() {
        if items[..position].contains(&items[position]) {
            items.remove(position);
        }
    }
    items
}
