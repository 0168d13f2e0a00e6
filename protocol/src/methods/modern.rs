//! What the modern era adds to every result. Clients refuse a result that lacks any of it.

use serde::Serialize;

use super::lifecycle::ServerInfo;
use crate::service::{Identity, Lifetime};

const ONE_HOUR_MS: u32 = 60 * 60 * 1000;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ModernMembers {
    result_type: &'static str,
    #[serde(flatten)]
    caching: Option<Caching>,
    #[serde(rename = "_meta")]
    meta: Meta,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Caching {
    ttl_ms: u32,
    cache_scope: &'static str,
}

#[derive(Serialize)]
struct Meta {
    #[serde(rename = "io.modelcontextprotocol/serverInfo")]
    server_info: ServerInfo,
}

impl ModernMembers {
    pub fn new(identity: Identity, lifetime: Option<Lifetime>) -> Self {
        Self {
            // The alternative asks the client for more input, which we never do.
            result_type: "complete",
            caching: lifetime.map(|lifetime| match lifetime {
                Lifetime::Fixed => Caching { ttl_ms: ONE_HOUR_MS, cache_scope: "public" },
                Lifetime::Volatile => Caching { ttl_ms: 0, cache_scope: "private" },
            }),
            meta: Meta { server_info: identity.into() },
        }
    }
}
