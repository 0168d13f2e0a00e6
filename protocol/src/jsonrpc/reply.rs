//! Encoding replies.

use serde::Serialize;

use super::{Error, Id};

#[derive(Serialize)]
struct Reply<'a, T> {
    jsonrpc: &'static str,
    /// Plain JSON-RPC writes `null` for an unreadable id, but no MCP schema accepts that.
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<Id<'a>>,
    #[serde(flatten)]
    outcome: Outcome<'a, T>,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Outcome<'a, T> {
    Result(&'a T),
    Error(&'a Error),
}

pub(crate) fn success(id: Id, result: &impl Serialize) -> Vec<u8> {
    encode(Some(id), Outcome::Result(result))
}

pub(crate) fn failure(id: Option<Id>, error: &Error) -> Vec<u8> {
    encode::<()>(id, Outcome::Error(error))
}

/// Joins the replies to a batch. One that held no request gets no reply, not an empty array.
pub(crate) fn batch(replies: &[Vec<u8>]) -> Option<Vec<u8>> {
    (!replies.is_empty()).then(|| [b"[", &*replies.join(&b','), b"]"].concat())
}

#[expect(clippy::expect_used, reason = "a `Vec` takes every write, and all our keys are strings")]
fn encode<T: Serialize>(id: Option<Id>, outcome: Outcome<T>) -> Vec<u8> {
    serde_json::to_vec(&Reply { jsonrpc: "2.0", id, outcome }).expect("a reply serialises")
}
