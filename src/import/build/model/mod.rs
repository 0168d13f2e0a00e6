//! The parts of an HDF document that converters write. Text is borrowed from the input where it can be.

mod baseline;
mod code;
mod component;
mod object;
mod origin;
mod requirement;
mod results;
mod status_override;
mod tags;
mod test_result;
mod text;
mod time;

pub use baseline::{Baseline, BaselineDocument, BaselineExtensions, BaselinePassthrough, Group};
pub use code::Code;
pub use component::Component;
pub use object::Member;
pub(super) use object::hdf_objects;
pub use origin::{Generator, Integrity, Tool};
pub use requirement::{Description, Reference, Requirement, SourceLocation};
pub use results::{Extensions, Results, Statistics};
pub use status_override::{Identity, StatusOverride};
pub use tags::{Tag, Tags};
pub use test_result::TestResult;
pub use text::{Text, first_of, joined, labelled, present, shared};
pub use time::Time;
