//! Filling the outline of a results document with its requirements and rows, a share at a time.

use std::ops::Range;

use super::deferred::Deferred;
use super::finding::Finding;
use super::model::Requirement;
use crate::base::parallel;
use crate::import::{ConvertError, Job};
use crate::input::json::{Node, NodeId, Outgrown, Splicer, Tree, room_for};
use crate::model::finding::requirement_checksum;

/// How many requirements one thread builds at a time.
const SHARE: usize = 32;

/// The requirements that have been taken out of a baseline.
pub(super) struct Contents<'a> {
    pub deferred: Option<Deferred<'a>>,
    pub requirements: Vec<Requirement<'a>>,
}

pub(super) struct Filled {
    pub tree: Tree,
    pub requirement_count: usize,
    pub finding_count: usize,
}

enum Share<'a> {
    Deferred(Deferred<'a>, Range<usize>),
    Built(Vec<Requirement<'a>>),
}

/// One share, as the elements of its baseline's two lists.
struct Part {
    requirements: Tree,
    lines: Vec<String>,
    requirement_count: usize,
    finding_count: usize,
}

/// `complete` gets a baseline's position and one of its requirements, and gives that as it is to be
/// written, with its rows.
pub(super) fn fill<'a>(
    outline: &Tree,
    contents: Vec<Contents<'a>>,
    job: &Job,
    complete: impl Fn(usize, Requirement<'a>) -> Result<(Requirement<'a>, String), ConvertError> + Sync,
) -> Result<Filled, ConvertError> {
    let shares = contents.into_iter().enumerate().flat_map(|(baseline, contents)| {
        shares_of(contents).into_iter().map(move |share| (baseline, share))
    });
    let room = room_for(job.input_bytes).min(Tree::MAX_BUILT_BYTES);
    let build = |(baseline, share): (usize, Share<'a>)| {
        let requirements = share.into_requirements(job)?;
        let finding_count =
            requirements.iter().flat_map(|it| &it.findings).map(Finding::count).sum();
        let (requirements, rows): (Vec<_>, Vec<_>) =
            requirements.into_iter().map(|it| complete(baseline, it)).collect::<Result<_, _>>()?;
        let tree = Tree::build(&requirements, room)?.ok_or_else(outgrown)?;
        let with_rows = tree.root().elements().zip(rows).filter(|(_, rows)| !rows.is_empty());
        let lines = with_rows.map(|(node, rows)| requirement_checksum(node) + &rows).collect();
        let requirement_count = requirements.len();
        Ok((baseline, Part { requirements: tree, lines, requirement_count, finding_count }))
    };
    let mut writer = Writer::new(outline, job.input_bytes, room);
    let write = |built: Result<(usize, Part), ConvertError>| {
        let (baseline, part) = built?;
        writer.add(baseline, part)
    };
    parallel::map_into(job.input_bytes, shares.collect(), build, write)?;
    writer.finish()
}

fn shares_of(contents: Contents<'_>) -> Vec<Share<'_>> {
    let mut deferred = contents.deferred.unwrap_or_else(Deferred::empty);
    let mut places = std::mem::take(&mut deferred.before_built).into_iter();
    let (mut shares, mut shared_out) = (Vec::new(), 0);
    for built in contents.requirements.into_iter().map(Some).chain([None]) {
        let end = places.next().unwrap_or(deferred.count);
        for first in (shared_out..end).step_by(SHARE) {
            shares.push(Share::Deferred(deferred.clone(), first..end.min(first + SHARE)));
        }
        shared_out = end;
        match (built, shares.last_mut()) {
            (Some(built), Some(Share::Built(share))) if work_in(share) < SHARE => share.push(built),
            (built, _) => shares.extend(built.map(|built| Share::Built(vec![built]))),
        }
    }
    shares
}

/// A rule with many findings takes as long as many rules with one.
fn work_in(requirements: &[Requirement<'_>]) -> usize {
    requirements.iter().map(|it| it.findings.len().max(1)).sum()
}

impl<'a> Share<'a> {
    fn into_requirements(self, job: &Job) -> Result<Vec<Requirement<'a>>, ConvertError> {
        match self {
            Self::Built(requirements) => Ok(requirements),
            Self::Deferred(deferred, records) => {
                super::rules::requirement_for_each(records, &job.allowance, |it| deferred.build(it))
            }
        }
    }
}

/// Takes the parts in their order. A baseline's rows stand after its requirements, so they wait for its end.
struct Writer<'o> {
    splicer: Splicer<'o>,
    /// Each baseline's list of requirements and its list of rows.
    lists: Vec<(Option<NodeId>, Option<NodeId>)>,
    baseline: usize,
    waiting_lines: Vec<String>,
    room: usize,
    requirement_count: usize,
    finding_count: usize,
}

impl<'o> Writer<'o> {
    fn new(outline: &'o Tree, input_bytes: usize, room: usize) -> Self {
        let lists = outline.root().list("baselines").map(|baseline| {
            let rows = baseline.at(&["extensions", "passthrough", "findings", "rows"]);
            (baseline.get("requirements").map(Node::id), rows.map(Node::id))
        });
        Self {
            splicer: Splicer::new(outline, 2 * input_bytes),
            lists: lists.collect(),
            baseline: 0,
            waiting_lines: Vec::new(),
            room: room.saturating_sub(outline.heap_bytes()),
            requirement_count: 0,
            finding_count: 0,
        }
    }

    fn add(&mut self, baseline: usize, part: Part) -> Result<(), ConvertError> {
        if baseline != self.baseline {
            self.write_lines()?;
            self.baseline = baseline;
        }
        self.waiting_lines.extend(part.lines);
        self.requirement_count += part.requirement_count;
        self.finding_count += part.finding_count;
        self.append(self.lists[baseline].0, &part.requirements)
    }

    fn write_lines(&mut self) -> Result<(), ConvertError> {
        let lines = std::mem::take(&mut self.waiting_lines);
        if lines.is_empty() {
            return Ok(());
        }
        let tree = Tree::build(&lines, self.room)?.ok_or_else(outgrown)?;
        self.append(self.lists[self.baseline].1, &tree)
    }

    fn append(&mut self, list: Option<NodeId>, elements: &Tree) -> Result<(), ConvertError> {
        self.room = self.room.checked_sub(elements.heap_bytes()).ok_or_else(outgrown)?;
        let list =
            list.ok_or_else(|| ConvertError::refused("a baseline has no place for its findings"))?;
        self.splicer.append(list, elements);
        Ok(())
    }

    fn finish(mut self) -> Result<Filled, ConvertError> {
        self.write_lines()?;
        let Self { requirement_count, finding_count, .. } = self;
        Ok(Filled { tree: self.splicer.finish(), requirement_count, finding_count })
    }
}

fn outgrown() -> ConvertError {
    ConvertError::refused(Outgrown.to_string())
}
