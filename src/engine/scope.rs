//! The requirements that one question is about: one document's, or those of a set read as one.
//!
//! Real scans repeat baseline names and requirement ids, so identity here is position, and nothing
//! is ever merged or dropped.

use std::borrow::Cow;
use std::ops::Range;

use hashbrown::HashMap;

use super::status::{Effective, RatedBy};
use super::unrated::IndexedRating;
use crate::base::text::non_blank;
use crate::base::time::Timestamp;
use crate::model::{Baseline, Document, Requirement};

pub struct Scope<'a> {
    baselines: Vec<ScopedBaseline<'a>>,
    documents: Vec<&'a Document>,
    pub now: Timestamp,
}

pub struct ScopedBaseline<'a> {
    /// The position among all baselines of the scope.
    pub index: usize,
    /// The position of its document in the scope.
    pub document: usize,
    /// In a set, the name stands behind its scanner's: `grype/alpine:3.11`.
    pub name: Cow<'a, str>,
    pub baseline: Baseline<'a>,
    origin: Option<Origin<'a>>,
    /// For the requirements that their scanner did not rate.
    indexed_ratings: HashMap<RequirementKey, IndexedRating>,
}

/// Where a baseline of a set came from. It shows as three labels.
#[derive(Clone)]
struct Origin<'a> {
    tool: String,
    tool_version: Option<&'a str>,
    source: &'a str,
}

/// A requirement, judged at the scope's time.
#[derive(Clone, Copy)]
pub struct JudgedRequirement<'a> {
    pub requirement: Requirement<'a>,
    pub baseline: &'a ScopedBaseline<'a>,
    pub effective: Effective,
}

/// Tells the requirements of a scope apart, and sorts in their order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RequirementKey {
    baseline: usize,
    node: u32,
}

impl JudgedRequirement<'_> {
    pub fn key(&self) -> RequirementKey {
        RequirementKey { baseline: self.baseline.index, node: self.requirement.node().id().0 }
    }
}

/// A finding's place in its scope. It is small, since a query keeps one for every match.
#[derive(Debug, Clone, Copy)]
pub struct Position {
    baseline: u32,
    requirement: u32,
}

impl Position {
    #[expect(clippy::cast_possible_truncation, reason = "a document has fewer nodes than that")]
    fn new(baseline: u32, requirement: usize) -> Self {
        Self { baseline, requirement: requirement as u32 }
    }
}

/// A run of one baseline's requirements, which one thread can work on.
pub struct Share<'a> {
    baseline: &'a ScopedBaseline<'a>,
    /// The baseline's position in the scope.
    number: u32,
    range: Range<usize>,
    now: Timestamp,
}

impl<'a> Share<'a> {
    pub fn requirements(self) -> impl Iterator<Item = (Position, JudgedRequirement<'a>)> {
        let Self { baseline, number, range, now } = self;
        let requirements = baseline.baseline.requirements_in(range.clone());
        range.zip(requirements).map(move |(index, requirement)| {
            (Position::new(number, index), baseline.judge(requirement, now))
        })
    }
}

const TOOL_LABEL: &str = "tool";

const ORIGIN_LABELS: [&str; 3] = [TOOL_LABEL, "toolVersion", "sourceDocument"];

impl<'a> Scope<'a> {
    pub fn single(document: &'a Document, now: Timestamp) -> Self {
        let mut scope = Self::empty(now);
        scope.add(document, None);
        scope
    }

    /// Several documents as one, each given with the name that the caller knows it by.
    pub fn set(members: impl IntoIterator<Item = (&'a Document, &'a str)>, now: Timestamp) -> Self {
        Self::part_of_set(members.into_iter().enumerate(), now)
    }

    /// Some members of a set, each behind its position there.
    pub fn part_of_set(
        members: impl Iterator<Item = (usize, (&'a Document, &'a str))>,
        now: Timestamp,
    ) -> Self {
        let mut scope = Self::empty(now);
        for (position, (document, source)) in members {
            let scanner = document.tool().unwrap_or_default();
            let generator = document.generator().unwrap_or_default();
            let name = [scanner.name, generator.name].into_iter().flatten().find_map(non_blank);
            let tool = name.map_or_else(|| format!("doc{position}"), str::to_lowercase);
            let tool_version = scanner.version.and_then(non_blank);
            scope.add(document, Some(&Origin { tool, tool_version, source }));
        }
        scope
    }

    fn empty(now: Timestamp) -> Self {
        Self { baselines: Vec::new(), documents: Vec::new(), now }
    }

    fn add(&mut self, document: &'a Document, origin: Option<&Origin<'a>>) {
        for baseline in document.baselines() {
            let name = origin.map_or(baseline.name().into(), |origin| {
                format!("{}/{}", origin.tool, baseline.name()).into()
            });
            let (index, document) = (self.baselines.len(), self.documents.len());
            self.baselines.push(ScopedBaseline {
                index,
                document,
                name,
                baseline,
                origin: origin.cloned(),
                indexed_ratings: HashMap::new(),
            });
        }
        self.documents.push(document);
    }

    /// From now on, these requirements are judged by what the index says of them.
    pub(super) fn rate(&mut self, ratings: HashMap<RequirementKey, IndexedRating>) {
        for (key, rating) in ratings {
            self.baselines[key.baseline].indexed_ratings.insert(key, rating);
        }
    }

    pub fn documents(&self) -> &[&'a Document] {
        &self.documents
    }

    pub fn baselines(&self) -> &[ScopedBaseline<'a>] {
        &self.baselines
    }

    /// Every requirement, in document order.
    pub fn requirements(&self) -> impl Iterator<Item = JudgedRequirement<'_>> {
        self.baselines.iter().flat_map(|baseline| baseline.requirements(self.now))
    }

    /// The requirements in document order, cut into runs of at most `size`.
    pub fn shares(&self, size: usize) -> Vec<Share<'_>> {
        let mut shares = Vec::new();
        for (number, baseline) in (0..).zip(&self.baselines) {
            let count = baseline.baseline.requirements().len();
            for first in (0..count).step_by(size) {
                let range = first..count.min(first + size);
                shares.push(Share { baseline, number, range, now: self.now });
            }
        }
        shares
    }

    pub fn judged(&self, position: Position) -> JudgedRequirement<'_> {
        self.baselines[position.baseline as usize].judge(self.requirement(position), self.now)
    }

    pub fn requirement(&self, position: Position) -> Requirement<'a> {
        self.baselines[position.baseline as usize]
            .baseline
            .requirement(position.requirement as usize)
    }

    pub fn has_unrated(&self) -> bool {
        self.documents.iter().any(|document| document.has_unrated())
    }

    /// The requirements that neither their scanner, nor an override, nor the index has rated.
    pub fn of_unknown_severity(&self) -> impl Iterator<Item = JudgedRequirement<'_>> {
        let all = self.has_unrated().then(|| self.requirements()).into_iter().flatten();
        all.filter(|judged| judged.effective.rated_by == RatedBy::Nobody)
    }

    /// How many of those are open.
    pub fn open_of_unknown_severity(&self) -> usize {
        self.of_unknown_severity().filter(|it| it.effective.status.is_failing()).count()
    }

    /// How many different ids the requirements at these positions have.
    pub fn distinct_ids(&self, positions: &[Position]) -> usize {
        if matches!(self.documents[..], [only] if only.id_count() == only.requirement_count()) {
            return positions.len();
        }
        let mut seen: Vec<_> = self.documents.iter().map(|it| vec![false; it.id_count()]).collect();
        let first_in_document = positions.iter().filter_map(|&position| {
            let document = self.baselines[position.baseline as usize].document;
            let requirement = self.requirement(position);
            let was_seen = std::mem::replace(&mut seen[document][requirement.id_number()], true);
            (!was_seen).then_some(requirement)
        });
        if self.documents.len() == 1 {
            return first_in_document.count();
        }
        first_in_document.map(Requirement::id).collect::<hashbrown::HashSet<_>>().len()
    }
}

impl ScopedBaseline<'_> {
    pub fn requirements(&self, now: Timestamp) -> impl Iterator<Item = JudgedRequirement<'_>> {
        self.baseline.requirements().map(move |requirement| self.judge(requirement, now))
    }

    #[inline]
    fn judge<'s>(&'s self, requirement: Requirement<'s>, now: Timestamp) -> JudgedRequirement<'s> {
        let mut effective = Effective::of(requirement, now);
        if effective.rated_by == RatedBy::Nobody {
            effective = self.rated_by_index(requirement, effective);
        }
        JudgedRequirement { requirement, baseline: self, effective }
    }

    /// Kept out of [`Self::judge`], which every query calls for every requirement.
    #[cold]
    fn rated_by_index(&self, requirement: Requirement<'_>, effective: Effective) -> Effective {
        let key = JudgedRequirement { requirement, baseline: self, effective }.key();
        self.indexed_ratings.get(&key).map_or(effective, |rating| rating.applied_to(effective))
    }

    /// What the caller calls its document. Only the members of a set have such a name.
    pub fn source(&self) -> Option<&str> {
        self.origin.as_ref().map(|origin| origin.source)
    }

    pub fn label(&self, key: &str) -> Option<&str> {
        match (&self.origin, ORIGIN_LABELS.iter().position(|&label| label == key)) {
            (Some(origin), Some(which)) => {
                [Some(&*origin.tool), origin.tool_version, Some(origin.source)][which]
            }
            _ => self.baseline.label(key),
        }
    }

    /// Its own labels that those of its origin hide.
    pub fn overwritten_labels(&self) -> impl Iterator<Item = &'static str> {
        let is_hidden =
            |label: &&str| self.origin.is_some() && self.baseline.label(label).is_some();
        ORIGIN_LABELS.into_iter().filter(is_hidden)
    }

    /// The `tool` label, which every baseline of a set has.
    pub fn tool_label(&self) -> Option<&str> {
        self.label(TOOL_LABEL)
    }
}
