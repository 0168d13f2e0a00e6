//! Which requirement of the old scan is which of the new.
//!
//! Requirements pair by their exact id within a pair of baselines and of targets, so one that moves to
//! another paired baseline is absent from the first and new in the second. The repeats of an id pair in
//! rounds, from equal content down to equal package names.

use std::collections::HashMap;

use indexmap::IndexMap;

use super::content_hash::ContentHash;
use super::findings::{FindingsDiff, TargetGroup, TargetPairs};
use super::packages;
use super::pairing::{Pair, Pairing};
use crate::engine::findings::JudgedFinding;
use crate::model::Member;
use crate::model::{Baseline, Document, Requirement};

/// A requirement and its baseline.
#[derive(Clone, Copy)]
pub struct Placed<'a> {
    pub requirement: Requirement<'a>,
    pub baseline: Baseline<'a>,
}

pub struct Match<'a> {
    pub pair: Pair<Placed<'a>>,
    /// The id alone does not say which requirement this is.
    pub is_repeat: bool,
}

/// Only requirements with equal keys can pair.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Key<'a> {
    id: SortedId<'a>,
    /// The position of the baseline's pair, or [`POOL`].
    group: usize,
    target: TargetGroup,
}

/// Orders as the id does. Most ids differ in their first bytes, and a copy of those saves a sort from
/// reaching all over a large document.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct SortedId<'a> {
    start: [u64; 2],
    rest: Option<&'a [u8]>,
    /// Tells the zeros that pad the start from an id's own.
    len: usize,
}

impl<'a> SortedId<'a> {
    fn new(id: &'a str) -> Self {
        let mut words = [[0; 8]; 2];
        let padded = words.as_flattened_mut();
        let (start, rest) = id.as_bytes().split_at(id.len().min(padded.len()));
        padded[..start.len()].copy_from_slice(start);
        let rest = (!rest.is_empty()).then_some(rest);
        Self { start: words.map(u64::from_be_bytes), rest, len: id.len() }
    }
}

/// The group of all baselines without a partner, so that renaming one does not unpair its requirements.
const POOL: usize = usize::MAX;

type Keyed<'a> = (Key<'a>, Placed<'a>);

/// Baselines pair by name, and the first of a name stands for all that share it.
pub fn baselines<'a>(old: &'a Document, new: &'a Document) -> Vec<Pair<Baseline<'a>>> {
    let distinct = |document: &'a Document| {
        let mut by_name = IndexMap::new();
        for baseline in document.baselines() {
            by_name.entry(baseline.name()).or_insert(baseline);
        }
        by_name.into_values()
    };
    Pairing::new(distinct(old), distinct(new)).by(|each| Some(each.name())).finish().collect()
}

/// Hands every requirement of both scans to `found` once, in the order of their ids.
pub fn requirements<'a>(
    old: &'a Document,
    new: &'a Document,
    baselines: &[Pair<Baseline<'a>>],
    targets: &TargetPairs<'a>,
    mut found: impl FnMut(Match<'a>),
) {
    let shared = baselines.iter().filter(|pair| matches!(pair, Pair::Both(..)));
    let groups = shared.map(|pair| pair.latest().name()).zip(0..).collect();
    // A requirement of a baseline with several targets spans them all, and only its findings have one.
    let has_one_each = old.baselines().chain(new.baselines()).all(|it| it.targets().len() <= 1);
    let target = |baseline: Baseline<'a>| has_one_each.then(|| baseline.targets().first());
    let old = sorted(old, &groups, |it| target(it).map(|it| targets.old_group(it)));
    let new = sorted(new, &groups, |it| target(it).map(|it| targets.new_group(it)));
    let (mut old, mut new) = (&old[..], &new[..]);
    while let Some(key) = old.first().into_iter().chain(new.first()).map(|&(key, _)| key).min() {
        let mut lone = |pair| found(Match { pair, is_repeat: false });
        match (take_run(&mut old, key), take_run(&mut new, key)) {
            (&[(_, old)], &[(_, new)]) => lone(Pair::Both(old, new)),
            (&[(_, old)], []) => lone(Pair::Old(old)),
            ([], &[(_, new)]) => lone(Pair::New(new)),
            (old, new) => repeats(old, new).for_each(|pair| found(Match { pair, is_repeat: true })),
        }
    }
}

fn sorted<'a>(
    document: &'a Document,
    groups: &HashMap<&str, usize>,
    target_of: impl Fn(Baseline<'a>) -> Option<TargetGroup>,
) -> Vec<Keyed<'a>> {
    let mut keyed = Vec::with_capacity(document.requirement_count());
    for baseline in document.baselines() {
        let name = baseline.name();
        let group = groups.get(name).copied().unwrap_or(POOL);
        let target = target_of(baseline).unwrap_or_default();
        keyed.extend(baseline.requirements().map(|requirement| {
            (
                Key { id: SortedId::new(requirement.id()), group, target },
                Placed { requirement, baseline },
            )
        }));
    }
    // Stable, so repeats stay in document order.
    keyed.sort_by_key(|&(key, _)| key);
    keyed
}

fn take_run<'s, 'a>(rest: &mut &'s [Keyed<'a>], key: Key<'a>) -> &'s [Keyed<'a>] {
    let run;
    (run, *rest) = rest.split_at(rest.iter().take_while(|(other, _)| *other == key).count());
    run
}

/// The closest likeness goes first. `code` and `title` may each change with every scan, since they
/// can hold a daily score or an image's tag. Findings in different packages never pair: that would
/// hide a new finding behind one that went away.
fn repeats<'a>(old: &[Keyed<'a>], new: &[Keyed<'a>]) -> impl Iterator<Item = Pair<Placed<'a>>> {
    let member = |each: Placed<'a>, name| ContentHash::of_member(each.requirement.node(), name);
    let packages = |each: Placed<'a>| packages::installed(each.requirement);
    let placed = |&(_, placed): &Keyed<'a>| placed;
    Pairing::new(old.iter().map(placed), new.iter().map(placed))
        .by(|each| Some(ContentHash::of(each.requirement.node())))
        .by(|each| {
            Some(
                [Member::Code, Member::Title, Member::AffectedPackages]
                    .map(|name| member(each, name)),
            )
        })
        .by(|each| Some((member(each, Member::Code)?, packages(each))))
        .by(|each| Some((member(each, Member::Title)?, packages(each))))
        .by(|each| Some(packages(each)))
        .by(|each| Some(packages::identities(each.requirement)))
        .finish()
}

/// Joins a requirement that went with one that came if their findings are the same, as when an id
/// holds a line that has moved.
pub fn join_renamed<'a>(matches: &mut Vec<Match<'a>>, findings: &FindingsDiff<'a>) {
    let node = |judged: JudgedFinding<'_>| judged.finding.requirement().node().id();
    let mut successors = HashMap::new();
    for change in &findings.changes {
        if let Pair::Both(old, new) = change.sides
            && old.finding.requirement().id() != new.finding.requirement().id()
            && old.finding.package().is_none()
        {
            successors.entry(node(old)).or_insert(node(new));
        }
    }
    if successors.is_empty() {
        return;
    }
    let mut went = HashMap::new();
    for (position, found) in matches.iter().enumerate() {
        if let Pair::Old(old) = found.pair
            && let Some(&successor) = successors.get(&old.requirement.node().id())
        {
            went.entry(successor).or_insert((position, old));
        }
    }
    let mut is_joined = vec![false; matches.len()];
    for found in matches.iter_mut() {
        if let Pair::New(new) = found.pair
            && let Some((position, old)) = went.remove(&new.requirement.node().id())
        {
            found.pair = Pair::Both(old, new);
            is_joined[position] = true;
        }
    }
    let mut is_joined = is_joined.into_iter();
    matches.retain(|_| is_joined.next() == Some(false));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sorted_id_orders_as_its_text_does() {
        let starts = ["", "a", "é", "fifteen letters", "sixteen letters!"];
        let ids = starts
            .map(|start| ["", "\0", "\0\0", "a", "ab", "b"].map(|end| format!("{start}{end}")));
        for a in ids.as_flattened() {
            for b in ids.as_flattened() {
                assert_eq!(SortedId::new(a).cmp(&SortedId::new(b)), a.cmp(b), "{a:?} {b:?}");
            }
        }
    }
}
