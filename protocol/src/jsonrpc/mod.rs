//! JSON-RPC 2.0 as MCP narrows it: ids are strings or integers, and `params` is an object.

mod error;
mod message;
pub(crate) mod raw;
pub(crate) mod reply;

pub(crate) use error::{Code, Error, excerpt};
pub(crate) use message::{Frame, Id, Message, Request};
