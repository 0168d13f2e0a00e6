//! The library behind the `hdf` binary. Its interface is the command line and MCP; [`run`] is all that
//! is public.
//!
//! Imports point one way: `cli` → `tools` → `server` → `workspace` → `convert`, `knowledge` →
//! `engine` → `document` → `input`. `docs/architecture.md` says what each layer knows.

mod cli;
mod convert;
mod digest;
mod document;
mod embedded;
mod engine;
#[cfg(any(fuzzing, test))]
pub mod fuzzing;
mod input;
#[cfg(feature = "knowledge")]
mod knowledge;
mod parallel;
mod server;
#[cfg(test)]
mod testing;
mod text;
mod time;
mod tools;
mod vocabulary;
mod workspace;

pub use cli::run;
