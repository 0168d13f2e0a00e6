//! The rules: status, filters, counts, thresholds and triage. Plain functions over documents, with no I/O.

pub mod amend;
pub mod counts;
pub mod diff;
pub mod evidence;
pub mod figures;
pub mod file_names;
pub mod filter;
pub mod findings;
pub mod groups;
pub mod lapse;
pub mod merging;
pub mod place;
pub mod scope;
pub mod scoped_finding;
pub mod search;
pub mod status;
pub mod threshold;
pub mod triage;
mod unrated;
