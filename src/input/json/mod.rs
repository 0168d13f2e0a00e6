//! JSON held as the text it arrived in, plus eight bytes for each value.
//!
//! simd-json parses the text in place. Its tape is then shrunk to slots, which hold offsets
//! instead of references, so a [`Tree`] owns its text and can sit in the cache. Numbers keep their
//! spelling, and of two members with one name only the last is visible.

mod build;
mod de;
mod limits;
mod node;
mod parse;
mod patch;
mod pointer;
mod pretty;
mod print;
mod scan;
mod ser;
mod shadow;
mod splice;
mod tape;
mod tree;

pub use de::{OneOrMany, Record};
pub use limits::{MAX_DEPTH, PADDING, ParseError};
pub use node::{Elements, Kind, Members, Node};
pub use patch::Patched;
pub use pointer::Pointer;
pub use print::{Outgrown, print_within, room_for, write_indented};
pub use scan::Scan;
pub use splice::Splicer;
pub use tree::{NodeId, Tree};

#[cfg(test)]
mod tests;
