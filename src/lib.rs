//! The library behind the `hdf` binary. Its interface is the command line and MCP; [`run`] and
//! [`run_built_from`] are all that is public.
//!
//! Imports point one way: `cli` → `replay` → `tools` → `server` → `ops` → `workspace`, `knowledge` →
//! `import` → `export` → `engine` → `model` → `input` → `base`. `docs/architecture.md` says what each layer knows.

mod base;
mod cli;
mod engine;
mod export;
#[cfg(any(fuzzing, test))]
pub mod fuzzing;
mod import;
mod input;
#[cfg(feature = "knowledge")]
mod knowledge;
mod model;
mod ops;
mod replay;
mod server;
#[cfg(test)]
mod testing;
mod tools;
mod workspace;

pub use cli::{run, run_built_from};
