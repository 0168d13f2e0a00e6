//! The crate as a client sees it: bytes in and bytes out, against a small stand-in service.
#![cfg(test)]

mod batches;
mod client;
mod content_modes;
mod eras;
mod framing;
mod http;
mod lifecycle;
mod messages;
mod official_schemas;
mod properties;
mod resources;
mod stand_in;
mod tools;
