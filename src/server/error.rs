//! How a tool call fails. The JSON goes in the result's text, and always says what to call next.

use serde::Serialize;

use crate::base::text::clip;
use crate::base::vocabulary::vocabulary;
use crate::engine::filter::FilterError;
use crate::workspace::{AccessError, InvalidProduct, NO_ROOT};

vocabulary! {
    /// A condition of a file, a document or the knowledge index.
    pub enum Code {
        DocumentNotFound = "DOCUMENT_NOT_FOUND",
        PathDenied = "PATH_DENIED",
        TooLarge = "TOO_LARGE",
        WrongDocType = "WRONG_DOC_TYPE",
        SchemaInvalid = "SCHEMA_INVALID",
        HandleStale = "HANDLE_STALE",
        CacheMiss = "CACHE_MISS",
        ServerBusy = "SERVER_BUSY",
        NoConverter = "NO_CONVERTER",
        AmbiguousFormat = "AMBIGUOUS_FORMAT",
        OutputExists = "OUTPUT_EXISTS",
        WriteFailed = "WRITE_FAILED",
        NoOverrideMatched = "NO_OVERRIDE_MATCHED",
        NotIndexed = "NOT_INDEXED",
        IndexFailed = "INDEX_FAILED",
    }
}

#[derive(Debug, Clone)]
pub struct ToolError {
    /// `None` for a mistake in the arguments.
    pub code: Option<Code>,
    pub message: String,
    pub next_call: String,
    details: Vec<(&'static str, String)>,
}

/// No text of an error is longer, so that an error is within every ceiling too.
const MAX_TEXT_BYTES: usize = 1000;

impl ToolError {
    pub fn coded(code: Code, message: impl Into<String>, next_call: impl Into<String>) -> Self {
        Self { code: Some(code), ..Self::argument(message, next_call) }
    }

    pub fn argument(message: impl Into<String>, next_call: impl Into<String>) -> Self {
        Self {
            code: None,
            message: message.into(),
            next_call: next_call.into(),
            details: Vec::new(),
        }
    }

    #[must_use]
    pub fn detail(mut self, key: &'static str, value: impl Into<String>) -> Self {
        self.details.push((key, value.into()));
        self
    }

    #[must_use]
    pub fn with_code(self, code: Code) -> Self {
        Self { code: Some(code), ..self }
    }

    /// Names the argument at fault, for a call that has several sources.
    #[must_use]
    pub fn in_slot(mut self, slot: &str) -> Self {
        self.message = format!("{slot}: {}", self.message);
        self.detail("slot", slot)
    }

    /// The failure to read the source given as `argument`.
    pub fn of_access(error: &AccessError, argument: &str) -> Self {
        let coded = |code, next_call: String| Self::coded(code, error.to_string(), next_call);
        match error {
            AccessError::Denied { path, why: NO_ROOT } => {
                let next_call = "Have the user set HDF_MCP_ROOT to the folder of the scans, in this \
                    server's entry in the client's settings. `hdf mcp config` prints such an entry.";
                coded(Code::PathDenied, next_call.to_owned()).detail("path", path)
            }
            AccessError::Denied { path, .. } => {
                coded(Code::PathDenied, format!("Give {argument} a path inside HDF_MCP_ROOT."))
                    .detail("path", path)
            }
            AccessError::NotFound { path, .. } => {
                let next_call = format!(
                    "Check the path, which is relative to HDF_MCP_ROOT, and give {argument} again."
                );
                coded(Code::DocumentNotFound, next_call).detail("path", path)
            }
            AccessError::Changing { path } => coded(
                Code::DocumentNotFound,
                "Call again once the file is completely written.".to_owned(),
            )
            .detail("path", path),
            AccessError::TooLarge { path, .. } | AccessError::TooLargeUnpacked { path, .. } => {
                let next_call = format!(
                    "Give {argument} a smaller file, or have the deployer raise HDF_MCP_MAX_SIZE."
                );
                coded(Code::TooLarge, next_call).detail("path", path)
            }
            AccessError::Stale { path } => coded(
                Code::HandleStale,
                format!("Give {argument} the path, or get a fresh handle from hdf_open."),
            )
            .detail("path", path),
            AccessError::Exists { path } => coded(
                Code::OutputExists,
                format!("Give {argument} another path, or set overwrite to true."),
            )
            .detail("path", path),
            AccessError::Unwritable { path, .. } => coded(
                Code::WriteFailed,
                format!("Give {argument} a file path in an existing folder that can be written."),
            )
            .detail("path", path),
            AccessError::CacheMiss { sha256 } => {
                let next_call =
                    "Produce the document again, with output set if it should last.".to_owned();
                coded(Code::CacheMiss, next_call).detail("contentSha256", sha256)
            }
            AccessError::Busy => coded(Code::ServerBusy, "Call again shortly.".to_owned()),
            AccessError::OverBudget { .. } => coded(
                Code::TooLarge,
                "Give fewer or smaller files, or have the deployer raise HDF_MCP_WORK_BYTES."
                    .to_owned(),
            ),
            AccessError::BadHandle => Self::argument(
                format!("{argument} has a handle that cannot be decoded"),
                "Pass the handle exactly as a reply gave it, or pass a path.",
            ),
        }
    }

    pub fn to_json(&self) -> String {
        #[derive(Serialize)]
        #[serde(untagged, rename_all_fields = "camelCase")]
        enum Shape<'a> {
            Coded {
                is_error: bool,
                code: Code,
                message: &'a str,
                next_call: &'a str,
                #[serde(skip_serializing_if = "indexmap::IndexMap::is_empty")]
                details: indexmap::IndexMap<&'a str, std::borrow::Cow<'a, str>>,
            },
            Argument {
                error: &'a str,
                next_call: &'a str,
            },
        }
        let (message, next_call) =
            (&clip(&self.message, MAX_TEXT_BYTES), &clip(&self.next_call, MAX_TEXT_BYTES));
        let details = self
            .details
            .iter()
            .map(|(key, value)| (*key, clip(value, MAX_TEXT_BYTES / 2)))
            .collect();
        let shape = match self.code {
            Some(code) => Shape::Coded { is_error: true, code, message, next_call, details },
            None => Shape::Argument { error: message, next_call },
        };
        serde_json::to_string(&shape).unwrap_or_default()
    }
}

impl From<ToolError> for hdf_mcp_protocol::CallError {
    fn from(error: ToolError) -> Self {
        let text = format!("{}. {}", error.message, error.next_call);
        if error.code.is_none() { Self::InvalidParams(text) } else { Self::Internal(text) }
    }
}

#[cfg(feature = "knowledge")]
impl From<crate::knowledge::error::KnowledgeError> for ToolError {
    fn from(error: crate::knowledge::error::KnowledgeError) -> Self {
        Self::coded(Code::IndexFailed, error.to_string(), "Tell the user if it lasts.")
    }
}

impl From<InvalidProduct> for ToolError {
    fn from(error: InvalidProduct) -> Self {
        let next_call = format!(
            "Correct the input; hdf://schema/hdf-{}/{{def}} has each definition.",
            error.doc_type
        );
        Self::coded(Code::SchemaInvalid, error.to_string(), next_call)
            .detail("docType", error.doc_type.to_string())
    }
}

impl From<FilterError> for ToolError {
    fn from(error: FilterError) -> Self {
        Self::argument(error.to_string(), format!("Give {} {}.", error.field, error.expected))
    }
}

/// Serializing our own replies cannot fail; if it ever does, the caller hears of it.
impl From<serde_json::Error> for ToolError {
    fn from(error: serde_json::Error) -> Self {
        Self::argument(error.to_string(), "Check the arguments against the tool's input schema.")
    }
}
