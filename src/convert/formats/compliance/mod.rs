//! Benchmarks, audits and checklists.

pub mod checklist;
pub mod inspec;
pub mod xccdf;
