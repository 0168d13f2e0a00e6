//! One module a tool: it reads the arguments, calls an operation and packs the answer into a reply.

mod aggregate;
mod apply;
mod assemble;
mod author;
mod compliance;
mod convert;
mod diff;
mod export;
mod filters;
mod finding;
mod inspect;
#[cfg(feature = "knowledge")]
mod knowledge;
mod list;
mod open;
mod overview;
mod query;
mod search;
mod shared;
#[cfg(test)]
#[cfg(feature = "knowledge")]
mod tests;
mod triage;
mod validate;

pub use assemble::assemble;

use crate::server::tool::Tool;

/// The registry. Listing, selection and the manual's checks all come from it.
pub static ALL: &[&Tool] = &[
    &aggregate::TOOL,
    &apply::TOOL,
    &author::TOOL,
    &compliance::TOOL,
    &convert::TOOL,
    &diff::TOOL,
    &export::TOOL,
    &finding::TOOL,
    &inspect::TOOL,
    &list::TOOL,
    &search::TOOL,
    &open::TOOL,
    &query::TOOL,
    &triage::TOOL,
    &validate::TOOL,
    #[cfg(feature = "knowledge")]
    &knowledge::backfill::TOOL,
    #[cfg(feature = "knowledge")]
    &knowledge::cve::TOOL,
    #[cfg(feature = "knowledge")]
    &knowledge::explain::TOOL,
    #[cfg(feature = "knowledge")]
    &knowledge::map::TOOL,
    #[cfg(feature = "knowledge")]
    &knowledge::rule::TOOL,
    #[cfg(feature = "knowledge")]
    &knowledge::search_cves::TOOL,
    #[cfg(feature = "knowledge")]
    &knowledge::search_entries::TOOL,
    #[cfg(feature = "knowledge")]
    &knowledge::sources::TOOL,
    #[cfg(feature = "knowledge")]
    &knowledge::status::TOOL,
    #[cfg(feature = "knowledge")]
    &knowledge::sync_cves::TOOL,
    #[cfg(feature = "knowledge")]
    &knowledge::sync_source::TOOL,
];
