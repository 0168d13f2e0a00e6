//! The rules: status, filters, counts and thresholds. Plain functions over documents, with no I/O.

pub mod amend;
pub mod counts;
pub mod diff;
pub mod filter;
pub mod groups;
pub mod identifiers;
pub mod purl;
pub mod scope;
pub mod status;
pub mod threshold;
