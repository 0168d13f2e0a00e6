//! Deciding, for each request, which revision and client it is served for.
//!
//! A connection is never locked to an era: real clients probe with `server/discover` and then send
//! `initialize` all the same, or skip both.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::content::Client;
use crate::jsonrpc::{Code, Error, Request, raw};
use crate::mirror::Mirror;
use crate::revision::{Era, Revision};

/// The terms on which a request is served.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Context {
    pub revision: Revision,
    pub client: Client,
}

impl Context {
    /// What a legacy request gets when no handshake came before it.
    pub const WITHOUT_HANDSHAKE: Self =
        Self { revision: Revision::NEWEST_LEGACY, client: Client::Other };

    /// The terms that `request` proposes, if it is an `initialize` that names a version.
    pub fn from_handshake(request: &Request) -> Option<Self> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Params<'a> {
            #[serde(borrow)]
            protocol_version: Cow<'a, str>,
            client_info: Option<&'a RawValue>,
        }

        if request.method != "initialize" {
            return None;
        }
        let params: Params = request.params_if_valid()?;
        Some(Self {
            revision: Revision::negotiate(&params.protocol_version),
            client: client(params.client_info).unwrap_or(Client::Other),
        })
    }

    /// The terms that `request` states in its `_meta`, or else the `defaults` ones.
    pub fn of(request: &Request, defaults: &DefaultTerms) -> Result<Self, Error> {
        let meta = Meta::of(request)?;
        let mirror = defaults.mirror();
        let is_discovery = request.method == "server/discover";
        let is_modern_by_header = mirror.is_some_and(Mirror::is_modern);
        if meta.protocol_version.is_none() && !is_discovery && !is_modern_by_header {
            return defaults.context();
        }

        let version = meta.version()?;
        mirror.map_or(Ok(()), |mirror| mirror.check_version(&version))?;
        let stated = Revision::demanded(&version)?;
        // Discovery exists only in the modern era, whichever revision the client has in mind.
        let revision = if is_discovery { stated.max(Revision::OLDEST_MODERN) } else { stated };
        if revision.era() == Era::Modern {
            meta.check_modern_members()?;
            mirror.map_or(Ok(()), |mirror| mirror.check_routing(request))?;
        }
        let client = client(meta.client_info).unwrap_or(defaults.client(revision.era()));
        Ok(Self { revision, client })
    }
}

/// Where the terms come from for a request that states none of its own.
#[derive(Debug)]
pub(crate) enum DefaultTerms {
    /// A stream remembers its last handshake.
    Handshake(Context),
    /// An HTTP request has only its headers.
    Headers(Mirror),
}

impl DefaultTerms {
    pub fn context(&self) -> Result<Context, Error> {
        match self {
            Self::Handshake(context) => Ok(*context),
            Self::Headers(mirror) => {
                Ok(Context { revision: mirror.revision()?, client: Client::Other })
            }
        }
    }

    fn mirror(&self) -> Option<&Mirror> {
        match self {
            Self::Handshake(_) => None,
            Self::Headers(mirror) => Some(mirror),
        }
    }

    fn client(&self, era: Era) -> Client {
        match (self, era) {
            (Self::Handshake(context), Era::Legacy) => context.client,
            // Neither a modern request nor one over HTTP may draw anything from earlier ones.
            (Self::Handshake(_), Era::Modern) | (Self::Headers(_), _) => Client::Other,
        }
    }
}

/// Reads a `clientInfo`. It is only a hint, so a malformed one counts as missing.
fn client(info: Option<&RawValue>) -> Option<Client> {
    #[derive(Deserialize)]
    struct ClientInfo<'a> {
        #[serde(borrow)]
        name: Cow<'a, str>,
    }

    raw::object::<ClientInfo>(info?).map(|info| Client::named(&info.name))
}

/// The members of `params._meta` that the protocol reserves.
#[derive(Default, Deserialize)]
struct Meta<'a> {
    #[serde(rename = "io.modelcontextprotocol/protocolVersion")]
    #[serde(borrow, default, deserialize_with = "raw::present")]
    protocol_version: Option<&'a RawValue>,
    #[serde(rename = "io.modelcontextprotocol/clientCapabilities")]
    client_capabilities: Option<&'a RawValue>,
    #[serde(rename = "io.modelcontextprotocol/clientInfo")]
    client_info: Option<&'a RawValue>,
    #[serde(rename = "io.modelcontextprotocol/logLevel")]
    log_level: Option<&'a RawValue>,
}

const LOG_LEVELS: [&str; 8] =
    ["debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"];

impl<'a> Meta<'a> {
    fn of(request: &Request<'a>) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Params<'a> {
            #[serde(borrow, rename = "_meta")]
            meta: Option<&'a RawValue>,
        }

        let params: Params = request.params("`params` must be an object")?;
        params
            .meta
            .map_or_else(|| Some(Self::default()), raw::object)
            .ok_or_else(|| Code::InvalidParams.because("`_meta` must be an object"))
    }

    fn version(&self) -> Result<Cow<'a, str>, Error> {
        self.protocol_version
            .and_then(raw::string)
            .ok_or_else(|| invalid_member("protocolVersion", "a string"))
    }

    fn check_modern_members(&self) -> Result<(), Error> {
        if !self.client_capabilities.is_some_and(raw::is_object) {
            return Err(invalid_member("clientCapabilities", "an object"));
        }
        let is_level = |level| raw::string(level).is_some_and(|name| LOG_LEVELS.contains(&&*name));
        if !self.log_level.is_none_or(is_level) {
            return Err(invalid_member("logLevel", "a syslog level, such as \"info\""));
        }
        Ok(())
    }
}

fn invalid_member(key: &str, expected: &str) -> Error {
    Code::InvalidParams
        .because(format!("`io.modelcontextprotocol/{key}` in `_meta` must be {expected}"))
}
