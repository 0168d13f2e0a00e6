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
    /// `Structured` for the clients known to show their model `structuredContent`, and `Both` for
    /// any other, so that no model is left without the payload.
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
    ShowsStructuredContent,
    /// Any other client, and one that gives no name. Its model may see only the text.
    Other,
}

impl Client {
    /// A name belongs here only if the client's own source or documentation says that it passes
    /// `structuredContent` to its model. An SDK's default name never does, since many programs share it.
    pub fn named(name: &str) -> Self {
        match name {
            // "Return structured data" in the documentation of the Claude Agent SDK.
            "claude-code"
            // `FunctionCallOutputPayload` in `codex-rs/protocol/src/models.rs`.
            | "codex-mcp-client"
            // `McpToolImplementation` in `mcpLanguageModelToolContribution.ts`.
            | "Visual Studio Code" => Self::ShowsStructuredContent,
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
            Self::Auto if client == Client::Other => Delivery::Both,
            Self::Auto | Self::Structured => Delivery::Structured,
        }
    }
}
