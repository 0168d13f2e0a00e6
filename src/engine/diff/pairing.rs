//! Pairing the items of two lists by a series of keys, in time linear in their number.

use std::hash::Hash;

use hashbrown::HashMap;

/// An item on one side of a comparison, or on both.
#[derive(Debug, Clone, Copy)]
pub enum Pair<T> {
    Old(T),
    New(T),
    Both(T, T),
}

impl<T: Copy> Pair<T> {
    pub fn before(self) -> Option<T> {
        match self {
            Self::Old(old) | Self::Both(old, _) => Some(old),
            Self::New(_) => None,
        }
    }

    pub fn after(self) -> Option<T> {
        match self {
            Self::New(new) | Self::Both(_, new) => Some(new),
            Self::Old(_) => None,
        }
    }

    /// The new side, else the old.
    pub fn latest(self) -> T {
        let (Self::Old(item) | Self::New(item) | Self::Both(_, item)) = self;
        item
    }

    pub fn map<U>(self, convert: impl Fn(T) -> U) -> Pair<U> {
        match self {
            Self::Old(old) => Pair::Old(convert(old)),
            Self::New(new) => Pair::New(convert(new)),
            Self::Both(old, new) => Pair::Both(convert(old), convert(new)),
        }
    }
}

pub struct Pairing<T> {
    /// Each old item, with its partner once it has one.
    old: Vec<(T, Option<T>)>,
    /// The new items, each until it is given to a partner.
    new: Vec<Option<T>>,
}

impl<T: Copy> Pairing<T> {
    pub fn new(old: impl IntoIterator<Item = T>, new: impl IntoIterator<Item = T>) -> Self {
        Self {
            old: old.into_iter().map(|item| (item, None)).collect(),
            new: new.into_iter().map(Some).collect(),
        }
    }

    /// Pairs the items that are still single and have equal keys, first with first.
    #[must_use]
    pub fn by<K: Hash + Eq>(mut self, key: impl Fn(T) -> Option<K>) -> Self {
        if self.old.iter().all(|(_, partner)| partner.is_some()) {
            return self;
        }
        // Each key has the first item that waits under it, and each item the next. Filled backwards,
        // the first in the document is the first to be taken.
        let mut firsts: HashMap<K, Option<usize>> = HashMap::new();
        let mut nexts = vec![None; self.new.len()];
        let single_count = self.new.iter().flatten().count();
        for (position, slot) in self.new.iter().enumerate().rev() {
            if let Some(key) = slot.and_then(&key) {
                if firsts.is_empty() {
                    firsts.reserve(single_count);
                }
                nexts[position] = firsts.insert(key, Some(position)).flatten();
            }
        }
        if !firsts.is_empty() {
            for (item, partner) in self.old.iter_mut().filter(|(_, partner)| partner.is_none()) {
                *partner = key(*item).and_then(|key| {
                    let first = firsts.get_mut(&key)?;
                    let position = (*first)?;
                    *first = nexts[position];
                    self.new[position].take()
                });
            }
        }
        self
    }

    /// As [`by`](Self::by), for items that answer to several keys. One key in common is enough.
    #[must_use]
    pub fn by_any<K: Hash + Eq>(mut self, keys: impl Fn(T) -> Vec<K>) -> Self {
        if self.old.iter().all(|(_, partner)| partner.is_some()) {
            return self;
        }
        let mut waiting: HashMap<K, Vec<usize>> = HashMap::new();
        for (position, slot) in self.new.iter().enumerate().rev() {
            for key in slot.map(&keys).unwrap_or_default() {
                waiting.entry(key).or_default().push(position);
            }
        }
        for (item, partner) in self.old.iter_mut().filter(|(_, partner)| partner.is_none()) {
            *partner = keys(*item).iter().find_map(|key| {
                let positions = waiting.get_mut(key)?;
                // An item stays listed under its other keys after it has been taken.
                std::iter::from_fn(|| positions.pop()).find_map(|at| self.new[at].take())
            });
        }
        self
    }

    /// The old items in their order, then the new ones that found no partner.
    pub fn finish(self) -> impl Iterator<Item = Pair<T>> {
        let old = self.old.into_iter();
        old.map(|(old, partner)| partner.map_or(Pair::Old(old), |new| Pair::Both(old, new)))
            .chain(self.new.into_iter().flatten().map(Pair::New))
    }
}
