//! JSON to a validated, indexed document.

mod doc_type;

pub use doc_type::DocType;
