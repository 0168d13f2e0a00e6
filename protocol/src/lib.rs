//! A synchronous Model Context Protocol server for tools and resources.
//!
//! Implement [`Service`], wrap it in a [`Connection`], and either feed that one message at a time
//! or let [`serve_lines`] run it over a pair of streams; [`http::Server`] serves many clients at
//! once. The crate speaks the four *legacy* revisions that open with `initialize` (2024-11-05 to
//! 2025-11-25) and the stateless *modern* one (2026-07-28), and decides between them for each request.
//!
//! A message passes through four layers, none of which knows the one before it:
//!
//! | Layer | Job |
//! |---|---|
//! | `lines`, `http` | Cuts a byte stream into messages. Only this layer does I/O. |
//! | `connection` | Answers one message or batch, and remembers the handshake. |
//! | `context` | Decides which revision and client a request is served for. |
//! | `methods` | Turns a request and its context into a result. It keeps no state. |
//!
//! No input ends the loop: a malformed or oversized message, or a panic in the service, costs one
//! error reply. Catching the panic needs the default `panic = "unwind"`.

mod connection;
mod content;
mod context;
pub mod http;
mod jsonrpc;
mod lines;
mod methods;
mod mirror;
mod revision;
mod service;

pub use connection::Connection;
pub use content::ContentMode;
pub use lines::{Observer, serve_lines, serve_observed_lines};
pub use service::{
    Annotations, CallError, Identity, Lifetime, Resource, ResourceContent, ResourceNotFound,
    ResourceTemplate, Service, Tool, ToolOutcome,
};
