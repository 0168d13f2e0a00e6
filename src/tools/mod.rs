//! One module a tool: its arguments, its schema and its handler. The rules live in the engine.

mod aggregate;
pub mod compliance;
pub mod diff;
mod inspect;
mod open;
mod overview;
pub mod query;
mod shared;

use crate::server::tool::Tool;

/// The registry. Listing, selection and the manual's checks all come from it.
pub static ALL: &[&Tool] =
    &[&aggregate::TOOL, &compliance::TOOL, &diff::TOOL, &inspect::TOOL, &open::TOOL, &query::TOOL];
