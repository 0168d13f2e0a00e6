//! Building a document's table of findings, from its stored rows or else from its results.
//!
//! Without rows, a finding's place is the result's `resourceId` or the requirement's `sourceLocation`, and
//! its `codeDesc` without the numbers identifies it. Its target is the component that the baseline's
//! `component` label names, that lists the baseline in `baselineRefs`, or that is the only one. A baseline
//! with a `statusMessage` counts as partial.

use hashbrown::{HashMap, HashSet};

use super::row::{Row, SEPARATOR};
use super::stored::requirement_checksum;
use super::table::Entry;
use crate::base::vocabulary::Vocabulary;
use crate::input::json::Node;
use crate::model::role::Role;
use crate::model::words::Status;
use crate::model::{Baseline, Document, Requirement};

/// In the order of the document.
pub fn entries(document: &Document) -> Vec<Entry> {
    let mut entries = Vec::with_capacity(document.results().total());
    let mut requirement_positions = 0..;
    for (baseline, baseline_position) in document.baselines().zip(0..) {
        let mut lines = stored_lines(baseline);
        for (requirement, position) in baseline.requirements().zip(&mut requirement_positions) {
            let reader = Reader { requirement, baseline: baseline_position, position };
            let stored = take_line(&mut lines, requirement).and_then(|line| reader.stored(line));
            entries.extend(stored.unwrap_or_else(|| reader.derived()));
        }
    }
    for (entry, position) in entries.iter_mut().zip(0..) {
        entry.position = position;
    }
    entries
}

/// A baseline's lines by their checksum, the first of each last.
type Lines<'a> = HashMap<&'a str, Vec<Node<'a>>>;

fn stored_lines(baseline: Baseline<'_>) -> Lines<'_> {
    let tree = baseline.node().tree();
    let list = baseline.scan().rows.into_iter().flat_map(|rows| tree.node(rows).elements());
    let mut lines = Lines::new();
    for line in list {
        let checksum = line.as_str().and_then(|text| text.split(SEPARATOR).next());
        lines.entry(checksum.unwrap_or_default()).or_default().push(line);
    }
    lines.values_mut().for_each(|same| same.reverse());
    lines
}

fn take_line<'a>(lines: &mut Lines<'a>, requirement: Requirement<'_>) -> Option<Node<'a>> {
    if lines.is_empty() {
        return None;
    }
    lines.get_mut(requirement_checksum(requirement.node()).as_str())?.pop()
}

struct Reader<'a> {
    requirement: Requirement<'a>,
    baseline: u32,
    position: u32,
}

impl<'a> Reader<'a> {
    /// `None` unless the rows can all be read and account for every result.
    fn stored(&self, line: Node<'a>) -> Option<Vec<Entry>> {
        let results: Vec<_> = self.requirement.node().list("results").collect();
        let packages: Vec<_> = self.requirement.node().list("affectedPackages").collect();
        let mut texts = line.as_str()?.split(SEPARATOR);
        let mut end = texts.next()?.len();
        let (mut entries, mut seen_packages) = (Vec::new(), HashSet::new());
        let (mut own_results, mut later_results) = results.split_at(0);
        let mut result = None;
        for text in texts {
            let start = end + SEPARATOR.len_utf8();
            end = start + text.len();
            let row = Row::parse(text)?;
            if row.results > 0 {
                (own_results, later_results) = later_results.split_at_checked(row.results)?;
                result = most_telling(own_results);
            }
            let package = match row.package {
                Some(position) => Some(packages.get(position)?.id()),
                None => None,
            };
            let entry = Entry {
                target: row.target.try_into().ok()?,
                package,
                severity: row.severity,
                is_suppressed: row.suppression.is_some(),
                row: Some((line.id(), start.try_into().ok()?..end.try_into().ok()?)),
                ..self.entry(result?)
            };
            // A scanner may list one flaw of a package once for each way in which it is depended on.
            let is_repeat = package.is_some() && !seen_packages.insert((text, entry.status));
            if !is_repeat {
                entries.push(entry);
            }
        }
        (later_results.is_empty() && !own_results.is_empty()).then_some(entries)
    }

    /// One finding for each package, or without packages one for each result.
    fn derived(&self) -> Vec<Entry> {
        if self.requirement.role() != Role::Rule {
            return Vec::new();
        }
        let results: Vec<_> = self.requirement.node().list("results").collect();
        let mut packages = self.requirement.node().list("affectedPackages").peekable();
        match most_telling(&results) {
            Some(result) if packages.peek().is_some() => {
                let entry = self.entry(result);
                packages.map(|it| Entry { package: Some(it.id()), ..entry.clone() }).collect()
            }
            _ => results.iter().map(|&result| self.entry(result)).collect(),
        }
    }

    fn entry(&self, result: Node<'_>) -> Entry {
        let first = self.requirement.node().list("results").next();
        Entry {
            position: 0,
            baseline: self.baseline,
            requirement: self.position,
            target: 0,
            result: result.id(),
            is_first_result: first.is_some_and(|first| first.id() == result.id()),
            package: None,
            status: status_of(result),
            severity: None,
            is_suppressed: false,
            row: None,
        }
    }
}

/// The result that speaks for a finding that has several: the first that fails, or else the first.
fn most_telling<'a>(results: &[Node<'a>]) -> Option<Node<'a>> {
    results.iter().find(|&&result| status_of(result).is_failing()).or(results.first()).copied()
}

/// The index has left out every requirement with a status that cannot be read.
fn status_of(result: Node<'_>) -> Status {
    result.str("status").and_then(Status::from_name).unwrap_or(Status::Error)
}
