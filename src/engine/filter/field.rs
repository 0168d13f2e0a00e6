//! What an entry of [the table of filters](super::table) has to say.

use std::fmt;

use super::condition::{Candidate, Condition, Expected};
use crate::model::Requirement;

/// One filter, such as `severity`. No member has a default, so a new filter has to state them all.
pub struct Field {
    /// Its name as a tool's argument and as a key of a threshold rule.
    pub name: &'static str,
    /// What it picks, as the manual says it.
    #[cfg_attr(not(test), expect(dead_code, reason = "a test writes the manual's table"))]
    pub(super) manual: &'static str,
    pub value: ValueKind,
    pub fronts: &'static [Front],
    pub argument: ToolArgument,
    pub flag: Flag,
    pub(super) reads: Reads,
    /// Reads one value, and gives the test for it.
    pub(super) parse: fn(&str) -> Result<Condition, Expected>,
    pub(super) missing: MissingData,
}

/// A place where users can ask for filters.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Front {
    QueryTool,
    AggregateTool,
    SearchTool,
    QueryCommand,
    /// `hdf search` and `hdf gate`.
    SearchCommand,
    ThresholdRule,
}

#[derive(Clone, Copy)]
pub enum ValueKind {
    Text,
    /// One of a few words, which a tool's schema lists.
    Word(fn() -> Vec<&'static str>),
    /// Text that may be a bare number, such as `>=0.7` or `79`.
    Numeric,
    Boolean,
}

/// How a filter looks in a tool's schema.
pub struct ToolArgument {
    /// Arguments are listed by this number.
    pub position: u8,
    pub is_list: bool,
    /// A model pays for every word of this on every turn, so it may be empty.
    pub hint: &'static str,
}

/// How a filter looks on the command line.
pub struct Flag {
    /// The help lists flags by this number.
    pub position: u8,
    pub long: &'static str,
    pub short: Option<char>,
    pub value_name: &'static str,
    pub splits_at_commas: bool,
    pub help: &'static str,
}

/// How much a test has to read, which says whether more threads are worth starting.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reads {
    IndexRow,
    Document,
    /// The scanner's own record, which a scan is converted with only on request.
    Record,
    /// It asks about one finding, so a requirement is judged by each of its own.
    Finding,
}

/// What a filter does when a scan does not have the data that it asks for.
pub(super) enum MissingData {
    /// Every requirement has the data, or its absence is an answer, as it is for a waiver or a tag.
    Impossible,
    /// Only some scanners report the data. A candidate that lacks it is undecided: a query says so in
    /// a notice, and a gate fails if its outcome depends on that candidate.
    Undecided {
        is_stated: fn(Requirement<'_>) -> bool,
        /// It is also told whether any requirement of the candidate's document states the data.
        is_missing: fn(&Candidate<'_>, bool) -> bool,
        /// When a requirement lacks the data, as the manual says it.
        #[cfg_attr(not(test), expect(dead_code, reason = "a test writes the manual's table"))]
        manual: &'static str,
    },
    /// The data is a severity, which is undecided in the same way where it is unknown.
    Unrated,
}

impl Field {
    pub const fn is_offered_by(&self, front: Front) -> bool {
        // Tools build their schemas at compile time, where there are no iterators.
        let mut index = 0;
        while index < self.fronts.len() {
            if self.fronts[index] as u8 == front as u8 {
                return true;
            }
            index += 1;
        }
        false
    }
}

impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

impl fmt::Debug for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

impl ToolArgument {
    pub(super) const fn single(position: u8, hint: &'static str) -> Self {
        Self { position, is_list: false, hint }
    }

    pub(super) const fn list(position: u8, hint: &'static str) -> Self {
        Self { position, is_list: true, hint }
    }
}

impl Flag {
    pub(super) const fn new(
        position: u8,
        long: &'static str,
        value_name: &'static str,
        help: &'static str,
    ) -> Self {
        Self { position, long, short: None, value_name, splits_at_commas: false, help }
    }

    pub(super) const fn short(self, letter: char) -> Self {
        Self { short: Some(letter), ..self }
    }

    pub(super) const fn with_commas(self) -> Self {
        Self { splits_at_commas: true, ..self }
    }
}
