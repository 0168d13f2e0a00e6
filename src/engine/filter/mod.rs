//! Choosing requirements. Queries, aggregates and threshold rules all filter through here.
//!
//! Each filter is one entry of the table in `table.rs`. Tools' arguments, the command line's flags,
//! the keys of threshold rules and the manual all derive from it.

mod clauses;
mod comparison;
mod condition;
mod field;
mod gaps;
mod key;
mod matching;
mod missing;
mod names;
mod of_findings;
mod pattern;
mod phrase;
mod reach;
mod select;
mod shortlist;
mod table;
#[cfg(test)]
mod tests;

pub use clauses::{Clause, Filter, FilterError};
pub use field::{Field, Front, ValueKind};
pub use gaps::{GapCount, Gaps};
pub use pattern::Pattern;
pub use shortlist::Shortlists;
pub use table::FIELDS;
