//! How the server introduces itself: `initialize` and `server/discover`.

use serde::Serialize;

use crate::context::Context;
use crate::jsonrpc::{Code, Error, Request};
use crate::revision::Revision;
use crate::service::{Identity, Service};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Handshake {
    protocol_version: Revision,
    capabilities: Capabilities,
    server_info: ServerInfo,
    instructions: &'static str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Discovery {
    supported_versions: [Revision; 5],
    capabilities: Capabilities,
    instructions: &'static str,
}

#[derive(Serialize)]
pub(super) struct ServerInfo {
    name: &'static str,
    title: &'static str,
    version: &'static str,
}

impl From<Identity> for ServerInfo {
    fn from(Identity { name, title, version, .. }: Identity) -> Self {
        Self { name, title, version }
    }
}

#[derive(Default, Serialize)]
struct Capabilities {
    tools: WithoutNotifications,
    resources: WithoutNotifications,
}

/// A capability without `listChanged` or `subscribe`, which would promise notifications.
#[derive(Default, Serialize)]
struct WithoutNotifications {}

pub(super) fn initialize(service: &impl Service, request: &Request) -> Result<Handshake, Error> {
    let agreed = Context::from_handshake(request)
        .ok_or_else(|| Code::InvalidParams.because("`protocolVersion` must be a string"))?;
    let identity = service.identity();
    Ok(Handshake {
        protocol_version: agreed.revision,
        capabilities: Capabilities::default(),
        server_info: identity.into(),
        instructions: identity.instructions,
    })
}

pub(super) fn discover(service: &impl Service) -> Discovery {
    Discovery {
        supported_versions: Revision::SUPPORTED,
        capabilities: Capabilities::default(),
        instructions: service.identity().instructions,
    }
}
