//! Scanners whose advisories come from OSV or from the databases that feed it. Each has one
//! requirement for each advisory on each package.
//!
//! Their reports leave out what the scanner was told to ignore, so no finding is ever suppressed.

mod advisory;
mod aliases;
pub mod cargo_audit;
mod entry;
pub mod govulncheck;
pub mod osv_scanner;
pub mod pip_audit;
