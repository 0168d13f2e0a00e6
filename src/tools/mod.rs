//! One module a tool: its arguments, its schema and its handler. The rules live in the engine.

mod aggregate;
pub mod apply;
mod author;
pub mod compliance;
pub mod convert;
pub mod diff;
mod inspect;
mod open;
mod overview;
pub mod query;
mod shared;
pub mod validate;

use crate::server::tool::Tool;

/// The registry. Listing, selection and the manual's checks all come from it.
pub static ALL: &[&Tool] = &[
    &aggregate::TOOL,
    &apply::TOOL,
    &author::TOOL,
    &compliance::TOOL,
    &convert::TOOL,
    &diff::TOOL,
    &inspect::TOOL,
    &open::TOOL,
    &query::TOOL,
    &validate::TOOL,
];
