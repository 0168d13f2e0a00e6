//! The two ways in which one scan changes the answer about another.
//!
//! One scanner may know the CVE behind an advisory that another knows only as a GHSA. And what two
//! scanners report of one package in one target is one finding.

use hashbrown::{HashMap, HashSet};

use crate::engine::evidence::InformedScope;
use crate::engine::merging::{MergingPlace, merging_places};
use crate::model::advisories::{AdvisoryAliases, KnownCves};

/// What the batches that have been read so far had to give to others, or to get from them.
#[derive(Default)]
pub struct Ties {
    aliases: AdvisoryAliases,
    /// What batches took for the CVEs of an advisory.
    assumed: HashSet<KnownCves>,
    reporters: HashMap<MergingPlace, Reporters>,
}

#[derive(Default)]
struct Reporters {
    tools: HashSet<Option<String>>,
    /// Positions among the fleet's members.
    members: Vec<usize>,
}

impl Ties {
    /// To be asked once the batch has been answered. `positions` are those of its scans in the fleet.
    pub fn of(scope: &InformedScope<'_>, positions: &[usize], merges_findings: bool) -> Self {
        let (aliases, assumed) = scope.evidence().aliases_and_their_use();
        let mut ties = Self { aliases, assumed: assumed.into_iter().collect(), ..Self::default() };
        for scoped in scope.baselines().iter().filter(|_| merges_findings) {
            for place in merging_places(scoped.baseline) {
                let reporters = ties.reporters.entry(place).or_default();
                reporters.tools.insert(scoped.baseline.tool().map(str::to_owned));
                reporters.members.push(positions[scoped.document]);
            }
        }
        ties
    }

    pub fn absorb(&mut self, other: Self) {
        self.aliases.absorb(other.aliases);
        self.assumed.extend(other.assumed);
        for (place, more) in other.reporters {
            let reporters = self.reporters.entry(place).or_default();
            reporters.tools.extend(more.tools);
            reporters.members.extend(more.members);
        }
    }

    /// Whether these batches gave the answer that the whole fleet gives.
    pub fn are_kept_by(&self, batches: &[Vec<usize>]) -> bool {
        let numbered = batches.iter().enumerate();
        let batch_of: HashMap<_, _> =
            numbered.flat_map(|(number, batch)| batch.iter().map(move |it| (it, number))).collect();
        let is_together =
            |members: &[usize]| members.iter().all(|it| batch_of[it] == batch_of[&members[0]]);
        self.assumed.iter().all(|known| self.aliases.confirms(known))
            && self.merging_members().all(is_together)
    }

    /// All `count` members, in the smallest groups that keep the ties, and what all of them know.
    pub fn into_groups(self, count: usize) -> (Vec<Vec<usize>>, AdvisoryAliases) {
        // Each member points to an earlier one of its group, and the first to itself.
        let mut earlier: Vec<_> = (0..count).collect();
        let first_of = |earlier: &[usize], mut member: usize| {
            while earlier[member] != member {
                member = earlier[member];
            }
            member
        };
        for members in self.merging_members() {
            let firsts: Vec<_> = members.iter().map(|&it| first_of(&earlier, it)).collect();
            let first = firsts.iter().copied().min().unwrap_or_default();
            for other in firsts {
                earlier[other] = first;
            }
        }
        let mut groups = vec![Vec::new(); count];
        (0..count).for_each(|member| groups[first_of(&earlier, member)].push(member));
        (groups, self.aliases)
    }

    fn merging_members(&self) -> impl Iterator<Item = &[usize]> {
        self.reporters.values().filter(|it| it.tools.len() > 1).map(|it| &it.members[..])
    }
}
