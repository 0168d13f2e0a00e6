//! Tests that drive the real `hdf` binary. Those that need the corpus of third-party files are ignored
//! by default; see `docs/development.md`.

#![allow(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    reason = "a test fails by panicking"
)]

mod aggregate;
mod arguments;
mod budget;
mod compliance;
mod corpus;
mod diff;
mod files;
mod formats;
mod open_inspect;
mod properties;
mod query;
mod registry;
mod resources;
mod scans;
mod settings;
mod support;
mod thresholds;
