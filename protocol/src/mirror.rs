//! The HTTP headers that repeat parts of a message.
//!
//! A gateway may route or authorise by them without reading the body, so a request whose body says
//! something else is refused.

use std::borrow::Cow;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::jsonrpc::{Code, Error, Request, raw};
use crate::revision::{Era, Revision};

pub(crate) const VERSION: &str = "MCP-Protocol-Version";
pub(crate) const METHOD: &str = "Mcp-Method";
pub(crate) const NAME: &str = "Mcp-Name";

#[derive(Debug)]
pub(crate) struct Mirror {
    pub version: Option<String>,
    pub method: Option<String>,
    pub name: Option<String>,
}

impl Mirror {
    /// Without the header, it is the last revision that did not have one.
    pub fn revision(&self) -> Result<Revision, Error> {
        self.version.as_deref().map_or(Ok(Revision::V2025_03_26), Revision::demanded)
    }

    pub fn is_modern(&self) -> bool {
        self.revision().is_ok_and(|revision| revision.era() == Era::Modern)
    }

    pub fn check_version(&self, stated: &str) -> Result<(), Error> {
        check(VERSION, self.version.as_deref() == Some(stated), "the version in `_meta`")
    }

    /// Checks the headers that only modern requests have.
    pub fn check_routing(&self, request: &Request) -> Result<(), Error> {
        #[derive(Default, Deserialize)]
        struct Params<'a> {
            #[serde(borrow)]
            name: Option<&'a RawValue>,
            uri: Option<&'a RawValue>,
        }

        check(METHOD, self.method.as_deref() == Some(&request.method), "`method`")?;
        let params = || request.params_if_valid::<Params>().unwrap_or_default();
        let (subject, member) = match &*request.method {
            "tools/call" | "prompts/get" => (params().name, "`params.name`"),
            "resources/read" => (params().uri, "`params.uri`"),
            _ => return Ok(()),
        };
        let name = self.name.as_deref().and_then(decode);
        check(NAME, name.is_some() && name == subject.and_then(raw::string), member)
    }
}

fn check(header: &str, agrees: bool, original: &str) -> Result<(), Error> {
    agrees.then_some(()).ok_or_else(|| {
        Code::HeaderMismatch.because(format!("send one {header} header that repeats {original}"))
    })
}

/// A value that is not plain ASCII travels as `=?base64?…?=`.
fn decode(value: &str) -> Option<Cow<'_, str>> {
    match value.strip_prefix("=?base64?").and_then(|rest| rest.strip_suffix("?=")) {
        Some(encoded) => String::from_utf8(STANDARD.decode(encoded).ok()?).ok().map(Cow::Owned),
        None => value.is_ascii().then_some(Cow::Borrowed(value)),
    }
}
