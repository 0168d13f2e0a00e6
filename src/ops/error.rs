//! Why an operation has no answer. The text names the cause, and each front adds its own remedy.

use crate::base::text::{counted, quoted};
use crate::base::vocabulary::Vocabulary;
use crate::engine::diff::DiffMode;
use crate::engine::filter::FilterError;
use crate::model::DocType;
use crate::workspace::{AccessError, InvalidProduct};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Mistake(#[from] Mistake),
    /// `argument` is what the request calls the file.
    #[error("{error}")]
    Access { error: AccessError, argument: String },
    /// Says which of several inputs is at fault.
    #[error("{name}: {error}")]
    InSource { name: String, error: Box<Error> },

    #[error("the document's type is {found}, not {}", either_of(accepted))]
    WrongType { found: DocType, accepted: Vec<DocType> },
    #[error("the file is no document that can be read: {reason}")]
    Unrecognised { reason: String },
    #[error("the file looks like {format} output, but cannot be converted: {reason}")]
    BrokenScan { format: &'static str, reason: String },
    /// `purpose` is what needs a valid document, and `first` the path and text of its first error.
    #[error(
        "{purpose} needs a valid document, and this one has {}{}",
        counted(*error_count, "schema error"),
        first.as_ref().map(|first| format!("; first at {first}")).unwrap_or_default()
    )]
    InvalidDocument {
        purpose: &'static str,
        doc_type: DocType,
        error_count: usize,
        first: Option<String>,
    },
    #[error("the sources have {count} requirements, over the limit of {limit}")]
    TooManyRequirements { count: usize, limit: usize },

    #[error(transparent)]
    InvalidProduct(#[from] InvalidProduct),
    #[error("{} is an input, and inputs are never replaced", quoted(path))]
    OutputIsInput { path: String },

    /// A side of a comparison holds no document, for this reason.
    #[error("{0}")]
    NotComparable(Box<Error>),
    #[error("the document's type is {found}, and a {mode} comparison needs {}", mode.doc_type())]
    WrongDiffMode { found: DocType, mode: DiffMode },
    #[error("{0}")]
    ComparisonTooLarge(String),

    /// `name` is the threshold's path, or its text.
    #[error("the threshold {} cannot be used: {reason}", quoted(name))]
    UnusableThreshold { name: String, reason: String },
    #[error("source has no requirement {}", quoted(id))]
    NoSuchRequirement { id: String },
    #[error("this requirement has no JSON in code, so a pointer leads nowhere")]
    NoRecordToPointInto,
    #[error("the document is a baseline, which has no results to triage")]
    NothingToTriage,
    #[error("the inventory cannot be used: {reason}")]
    UnusableInventory { reason: String },

    #[error("there is no converter {}; the formats are {}", quoted(name), format_names())]
    UnknownFormat { name: String },
    /// No format was named, and either none fits or several do.
    #[error("the input cannot be converted: {reason}")]
    UndetectedFormat { reason: String, is_ambiguous: bool },
    #[error("the input cannot be converted: {reason}")]
    Unconvertible { reason: String, format: Option<&'static str> },

    #[error("{problem}")]
    NotExportable { problem: String, remedy: String },

    /// The results or the amendments are not of their type.
    #[error("{argument}: {error}")]
    WrongAmendmentInput { argument: &'static str, error: Box<Error> },
    #[error("{0}")]
    UnusableAmendments(String),
    #[error("{0}")]
    AmendedTooLarge(String),
    #[error("none of the {} matched a requirement: {}", counted(*total, "override"), quoted_ids.join(", "))]
    NoOverrideMatched { total: usize, quoted_ids: Vec<String> },
    #[error("content[{index}] has no expiresAt")]
    MissingExpiry { index: usize },
    #[error("expiresAt {} is no timestamp", quoted(text))]
    UnreadableExpiry { text: String },

    #[error(transparent)]
    Json(#[from] serde_json::Error),
    #[cfg(feature = "knowledge")]
    #[error(transparent)]
    Index(#[from] crate::knowledge::error::KnowledgeError),
}

/// A fault in the request itself. Its remedy reads the same to agents and to people.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{problem}")]
pub struct Mistake {
    pub problem: String,
    pub remedy: String,
}

impl Mistake {
    pub fn new(problem: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { problem: problem.into(), remedy: remedy.into() }
    }
}

impl Error {
    pub fn mistake(problem: impl Into<String>, remedy: impl Into<String>) -> Self {
        Mistake::new(problem, remedy).into()
    }

    /// For `map_err`: the failure to read or write the file that the request calls `argument`.
    pub fn accessing(argument: &str) -> impl Fn(AccessError) -> Self {
        move |error| Self::Access { error, argument: argument.to_owned() }
    }

    pub fn is_want_of_memory(&self) -> bool {
        matches!(self, Self::Access { error, .. } if error.is_want_of_memory())
    }

    /// Names the input at fault, unless the text does so already.
    #[must_use]
    pub fn in_source(self, name: &str) -> Self {
        match self {
            Self::Mistake(_) | Self::Access { error: AccessError::BadHandle, .. } => self,
            _ => Self::InSource { name: name.to_owned(), error: Box::new(self) },
        }
    }
}

impl From<FilterError> for Error {
    fn from(error: FilterError) -> Self {
        Self::mistake(error.to_string(), format!("Give {} {}.", error.field, error.expected))
    }
}

/// The value that a word stands for. `name` is what the request calls the word.
pub fn choice<V: Vocabulary>(name: &str, word: &str) -> Result<V, Error> {
    V::from_typed(word).ok_or_else(|| {
        Error::mistake(
            format!("{name} cannot be {}", quoted(word)),
            format!("Give {name} one of {}.", V::names().join(", ")),
        )
    })
}

fn format_names() -> String {
    crate::import::ALL.iter().map(|converter| converter.name).collect::<Vec<_>>().join(", ")
}

fn either_of(types: &[DocType]) -> String {
    types.iter().map(ToString::to_string).collect::<Vec<_>>().join(" or ")
}
