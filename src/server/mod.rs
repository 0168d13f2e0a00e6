//! What every tool stands on: settings, arguments, errors, the token budget and the resources.

pub mod answers;
pub mod arguments;
pub mod budget;
pub mod error;
pub mod remedies;
pub mod reports;
mod resources;
mod service;
pub mod settings;
#[cfg(feature = "knowledge")]
mod shared_index;
pub mod sources;
pub mod tool;
mod transcript;
pub mod write;

pub use service::{Server, Session};
