//! Which half of a tool result carries the payload.
//!
//! A result has a text block and `structuredContent`. Some clients show the model only the first,
//! some only the second, and some both, in which case a repeated payload is paid for twice.

use crate::revision::Revision;

/// Where a successful tool result carries its payload.
///
/// Revisions before 2025-06-18 do not define `structuredContent`, so under those the text carries
/// the payload in every mode.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum ContentMode {
    /// `Both` for the clients known to show the model only the text and for an HTTP request that
    /// names no client, and otherwise `Structured`.
    #[default]
    Auto,
    /// In `structuredContent`, with the gist as the text.
    Structured,
    /// In `structuredContent`, and again as the text.
    Both,
    /// As the text alone. Tools are listed without output schemas.
    Text,
}

/// What a client's name tells us about the part of a result that its model sees.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Client {
    ShowsTextOnly,
    /// An HTTP request that names no client, and so may come from one that shows only the text.
    Anonymous,
    Other,
}

impl Client {
    pub fn named(name: &str) -> Self {
        match name {
            "claude-ai" | "cursor-vscode" | "gemini-cli-mcp-client" | "opencode" => {
                Self::ShowsTextOnly
            }
            _ => Self::Other,
        }
    }
}

/// A [`ContentMode`] as it applies to one request.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Delivery {
    Structured,
    Both,
    Text,
}

impl ContentMode {
    pub(crate) fn delivery(self, revision: Revision, client: Client) -> Delivery {
        match self {
            Self::Text => Delivery::Text,
            Self::Both => Delivery::Both,
            _ if !revision.has_structured_content() => Delivery::Both,
            Self::Auto if client != Client::Other => Delivery::Both,
            Self::Auto | Self::Structured => Delivery::Structured,
        }
    }
}
