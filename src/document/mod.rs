//! JSON to a validated, indexed document.

mod doc_type;
pub mod schema;

pub use doc_type::DocType;
