//! Tests that drive the real `hdf` binary. Those that need the corpus of third-party files are ignored
//! by default; see `docs/development.md`.

#![allow(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    reason = "a test fails by panicking"
)]

mod aggregate;
mod apply;
mod arguments;
mod author;
mod budget;
mod cli;
mod compliance;
mod config;
mod convert;
mod corpus;
mod diff;
mod doctor;
mod export;
mod files;
mod fleets;
mod folders;
mod formats;
mod gate;
mod http;
mod identities;
mod insight;
#[cfg(unix)]
mod interruption;
#[cfg(feature = "knowledge")]
mod knowledge;
mod layers;
mod limits;
mod long_rules;
mod open_inspect;
mod overrides;
mod platforms;
mod properties;
mod query;
mod registry;
mod releases;
mod replay;
mod resources;
mod saved_files;
mod scans;
mod search;
mod secrets;
mod settings;
mod show;
mod skill;
mod start;
mod support;
mod threshold_rules;
mod thresholds;
mod validate;
mod waivers;
mod write_gate;
