//! Every operation, once: a typed request becomes a typed answer with [`Notice`]s, or an [`Error`].
//!
//! The tools and the command line are two fronts on these. An operation knows no JSON-RPC, no token
//! budget and no terminal, and reaches files only through [`crate::workspace::Files`].

pub mod aggregate;
mod amender;
pub mod amending;
pub mod apply;
pub mod author;
pub mod batch;
pub mod compliance;
pub mod convert;
pub mod diff;
mod error;
pub mod evidence_package;
pub mod expansion;
pub mod export;
pub mod finding;
pub mod fleet;
pub mod gate;
pub mod inspect;
#[cfg(feature = "knowledge")]
pub mod knowledge;
pub mod list;
pub mod members;
mod notice;
pub mod open;
pub mod outline;
pub mod output;
pub mod query;
pub mod scans;
pub mod search;
pub mod sources;
pub mod subject;
pub mod threshold;
pub mod triage;
pub mod validate;
pub mod waivers;

pub use error::{Error, Mistake, choice};
pub use notice::Notice;
