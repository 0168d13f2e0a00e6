//! The `error` member of a reply.

use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};

/// The most of any one piece of outside text that an error repeats.
const MAX_EXCERPT_BYTES: usize = 512;

/// The codes that JSON-RPC and MCP define for what can go wrong here.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Code {
    NotJson = -32700,
    InvalidRequest = -32600,
    MethodNotFound = -32601,
    InvalidParams = -32602,
    Internal = -32603,
    LegacyResourceNotFound = -32002,
    HeaderMismatch = -32020,
    UnsupportedVersion = -32022,
}

impl Serialize for Code {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_i32(*self as i32)
    }
}

#[derive(Debug, Serialize)]
pub(crate) struct Error {
    code: Code,
    message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    data: Option<Box<RawValue>>,
}

impl Code {
    /// An error with this code. Text from outside the crate goes through [`excerpt`] first.
    pub fn because(self, message: impl Into<String>) -> Error {
        Error { code: self, message: message.into(), data: None }
    }
}

impl Error {
    pub fn code(&self) -> Code {
        self.code
    }

    pub fn with_data(self, data: &impl Serialize) -> Self {
        Self { data: to_raw_value(data).ok(), ..self }
    }
}

/// The start of `text`, so that the size of an error does not depend on the input.
pub(crate) fn excerpt(text: &str) -> String {
    let (kept, cut) = text.split_at(text.floor_char_boundary(MAX_EXCERPT_BYTES));
    if cut.is_empty() { kept.to_owned() } else { format!("{kept}…") }
}
