//! Cloud accounts and their configuration.

pub mod asff;
