//! The first rows of an answer whose parts arrive in any order. No other row is ever built.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// How much of the start of its list a caller wants.
pub struct Wanted<R> {
    /// Rows are kept until their weights add up to this.
    pub weight: usize,
    pub weigh: fn(&R) -> usize,
    /// No row counts for more than this.
    pub heaviest: usize,
    /// So many more are kept too, if they are all that is left.
    pub spare_rows: usize,
}

impl<R> Wanted<R> {
    pub fn rows(count: usize) -> Self {
        Self { weight: count, weigh: |_| 1, heaviest: 1, spare_rows: 0 }
    }

    fn weight_of(&self, row: &R) -> usize {
        (self.weigh)(row).min(self.heaviest)
    }
}

/// A row's place in the whole answer.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Turn {
    /// What the answer is sorted by. Within one rank it has the order of the scans.
    pub rank: (u8, u64),
    pub scan: usize,
    /// Among the rows that are offered together.
    pub index: usize,
}

pub struct Foremost<'w, R> {
    wanted: &'w Wanted<R>,
    kept: Mutex<Kept<R>>,
}

struct Kept<R> {
    rows: BTreeMap<Turn, R>,
    weight: usize,
    /// The earliest turn whose row was let go. Every row before it is here.
    cut: Option<Turn>,
}

impl<'w, R> Foremost<'w, R> {
    pub fn new(wanted: &'w Wanted<R>) -> Self {
        Self { wanted, kept: Mutex::new(Kept { rows: BTreeMap::new(), weight: 0, cut: None }) }
    }

    /// Offers `count` rows, whose turns ascend with their indexes.
    pub fn offer(&self, count: usize, turn: &dyn Fn(usize) -> Turn, row: &dyn Fn(usize) -> R) {
        let Wanted { weight: enough, spare_rows, .. } = *self.wanted;
        let cut = self.kept().shed(self.wanted);
        let (mut rows, mut weight, mut first_left) = (Vec::new(), 0, None);
        for index in 0..count {
            let turn = turn(index);
            if cut.is_some_and(|cut| turn > cut) || (weight >= enough && count - index > spare_rows)
            {
                first_left = Some(turn);
                break;
            }
            let row = row(index);
            weight += self.wanted.weight_of(&row);
            rows.push((turn, row));
        }
        let mut kept = self.kept();
        kept.rows.extend(rows);
        kept.weight += weight;
        kept.cut = kept.cut.into_iter().chain(first_left).min();
    }

    pub fn into_rows(self) -> Vec<R> {
        let mut kept = self.kept.into_inner().unwrap_or_else(PoisonError::into_inner);
        let cut = kept.shed(self.wanted);
        let whole = kept.rows.into_iter().take_while(|(turn, _)| cut.is_none_or(|cut| *turn < cut));
        whole.map(|(_, row)| row).collect()
    }

    fn kept(&self) -> MutexGuard<'_, Kept<R>> {
        self.kept.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<R> Kept<R> {
    /// Lets go of the last rows as long as the others are enough, and gives the cut.
    fn shed(&mut self, wanted: &Wanted<R>) -> Option<Turn> {
        if self.cut.is_none() {
            let spare = self.rows.values().rev().take(wanted.spare_rows + 1);
            let without = self.weight - spare.map(|row| wanted.weight_of(row)).sum::<usize>();
            if self.rows.len() <= wanted.spare_rows || without < wanted.weight {
                return None;
            }
        }
        while let Some(last) = self.rows.last_entry()
            && let without = self.weight - wanted.weight_of(last.get())
            && without >= wanted.weight
        {
            let (turn, _) = last.remove_entry();
            (self.weight, self.cut) = (without, self.cut.into_iter().chain([turn]).min());
        }
        self.cut
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    proptest! {
        #![proptest_config(seeded(300))]
        #[test]
        fn the_rows_are_enough_of_the_start_of_the_whole_list(
            mut scans in vec(vec(0..4_u8, 0..9), 0..7), weight in 0..30_usize, spare_rows in 0..3_usize,
        ) {
            let wanted = Wanted { weight, weigh: |turn: &Turn| 1 + turn.index % 3, heaviest: 3, spare_rows };
            let (foremost, mut all) = (Foremost::new(&wanted), Vec::new());
            for (scan, ranks) in scans.iter_mut().enumerate().rev() {
                ranks.sort_unstable();
                let turn = |index| Turn { rank: (ranks[index], 0), scan, index };
                foremost.offer(ranks.len(), &turn, &turn);
                all.extend((0..ranks.len()).map(turn));
            }
            all.sort_unstable();
            let rows = foremost.into_rows();
            prop_assert!(all.starts_with(&rows));
            let weight_of = |rows: &[Turn]| rows.iter().map(wanted.weigh).sum::<usize>();
            let needed = (0..all.len()).find(|&count| weight_of(&all[..count]) >= weight);
            let needed = needed.filter(|needed| all.len() - needed > spare_rows);
            prop_assert_eq!(rows.len(), needed.unwrap_or(all.len()));
        }
    }
}
