//! What a tool consists of, and choosing which tools a server offers.

use std::sync::{Arc, OnceLock};

use hdf_mcp_protocol::Annotations;
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use super::arguments::{Arguments, Kind, Parameter, Progress};
use super::error::ToolError;
use super::reports::Reports;
use crate::base::setting::SettingError;
use crate::base::vocabulary::{Vocabulary, vocabulary};
use crate::engine::evidence::Feeds;
use crate::workspace::Workspace;

pub struct Tool {
    pub name: &'static str,
    pub title: &'static str,
    pub description: &'static str,
    /// The profiles that include it, besides `all`.
    pub profiles: &'static [Profile],
    pub annotations: Annotations,
    pub parameters: &'static [Parameter],
    /// The members that every reply has, with their JSON types. A reply may have more.
    /// Without any, the tool has no output schema.
    pub always_returns: &'static [(&'static str, &'static str)],
    /// Its contract wants a failure as a JSON-RPC error, and not as a result for the model.
    pub protocol_errors: bool,
    pub run: fn(&Context, Arguments<'_>) -> Result<Reply, ToolError>,
}

pub const READ_ONLY: Annotations =
    Annotations { read_only: true, destructive: false, idempotent: true, open_world: false };

/// Given `overwrite`, such a tool replaces a file.
pub const WRITES: Annotations = Annotations { read_only: false, destructive: true, ..READ_ONLY };

/// What one call works with.
pub struct Context {
    pub workspace: Workspace,
    /// The deployer allows writing, and offers a tool that says it writes.
    pub writes_enabled: bool,
    /// Of the calls that wrote many files, and of those that read many.
    pub reports: Arc<Reports>,
    pub answers: Arc<Reports>,
    #[cfg(feature = "knowledge")]
    pub knowledge: Arc<crate::knowledge::Knowledge>,
    /// Set when the call first consults the index, to its [edition](Self::index_edition) then.
    pub consulted_edition: OnceLock<Option<u64>>,
    /// Whether it did so while the index may have been behind the shared database.
    #[cfg(feature = "knowledge")]
    pub has_doubtful_evidence: std::sync::atomic::AtomicBool,
}

impl Context {
    /// For the next call, which shares the cache, the reports and the index.
    fn for_call(&self) -> Self {
        Self {
            workspace: self.workspace.for_call(),
            writes_enabled: self.writes_enabled,
            reports: Arc::clone(&self.reports),
            answers: Arc::clone(&self.answers),
            #[cfg(feature = "knowledge")]
            knowledge: Arc::clone(&self.knowledge),
            consulted_edition: OnceLock::new(),
            #[cfg(feature = "knowledge")]
            has_doubtful_evidence: false.into(),
        }
    }

    /// A build without an index never consults one.
    #[cfg(not(feature = "knowledge"))]
    #[expect(clippy::unused_self, reason = "there is no index")]
    pub fn index_edition(&self) -> Option<u64> {
        None
    }

    /// The knowledge index, in a build that has one.
    #[cfg_attr(
        not(feature = "knowledge"),
        expect(clippy::unused_self, reason = "there is no index")
    )]
    pub fn feeds(&self) -> &dyn Feeds {
        #[cfg(feature = "knowledge")]
        return self;
        #[cfg(not(feature = "knowledge"))]
        return &();
    }
}

/// A successful answer.
pub struct Reply {
    pub payload: Box<RawValue>,
    /// One line that gives the verdict, without the tool's name. Beside a `null`, what is known all the same.
    pub gist: String,
}

impl Reply {
    pub fn new(answer: &impl serde::Serialize, gist: String) -> Result<Self, ToolError> {
        Ok(Self { payload: serde_json::value::to_raw_value(answer)?, gist })
    }
}

vocabulary! {
    /// A word that selects several tools.
    pub enum Profile {
        Read = "read",
        Hdf = "hdf",
        Insight = "insight",
        Export = "export",
        Knowledge = "knowledge",
        All = "all",
    }
}

impl Tool {
    pub fn call(
        &self,
        context: &Context,
        arguments: Map<String, Value>,
        progress: Progress<'_>,
    ) -> Result<Reply, ToolError> {
        let arguments = Arguments::new(self.parameters, arguments, progress)?;
        let context = &context.for_call();
        #[cfg(feature = "knowledge")]
        return context.with_current_index(self, || (self.run)(context, arguments));
        #[cfg(not(feature = "knowledge"))]
        return (self.run)(context, arguments);
    }

    pub fn definition(&self, writes_enabled: bool) -> hdf_mcp_protocol::Tool {
        let properties: Map<_, _> = self
            .always_returns
            .iter()
            .map(|&(name, kind)| (name.to_owned(), json!({"type": kind})))
            .collect();
        let required: Vec<_> = self.always_returns.iter().map(|&(name, _)| name).collect();
        hdf_mcp_protocol::Tool {
            name: self.name,
            title: self.title,
            description: self.description,
            input_schema: Kind::Object(self.parameters).schema(),
            output_schema: (!required.is_empty())
                .then(|| json!({"type": "object", "properties": properties, "required": required})),
            annotations: if writes_enabled && self.can_overwrite() {
                WRITES
            } else {
                self.annotations
            },
        }
    }

    /// `hdf_diff` is a read tool, but it too can replace a file once the write gate is open.
    fn can_overwrite(&self) -> bool {
        self.parameters.iter().any(|parameter| parameter.name == "overwrite")
    }

    fn is_selected_by(&self, word: &str) -> bool {
        self.name == word
            || Profile::from_name(word)
                .is_some_and(|profile| profile == Profile::All || self.profiles.contains(&profile))
    }
}

/// The tools that a comma-separated list of tool and profile names selects, sorted by name.
pub fn select(
    registry: &[&'static Tool],
    selection: &str,
) -> Result<Vec<&'static Tool>, SettingError> {
    let selection = if selection.trim().is_empty() { Profile::All.name() } else { selection };
    let words: Vec<_> =
        selection.split(',').map(str::trim).filter(|word| !word.is_empty()).collect();
    let unknown =
        words.iter().copied().find(|word| !registry.iter().any(|tool| tool.is_selected_by(word)));
    if let Some(value) = unknown.or(words.is_empty().then_some(selection)) {
        let tools: Vec<_> = registry.iter().map(|tool| tool.name).collect();
        let expected = format!(
            "the profiles {}, or the tools {}",
            Profile::names().join(", "),
            tools.join(", ")
        );
        return Err(SettingError {
            name: "--tools or HDF_MCP_TOOLS",
            value: value.to_owned(),
            expected,
        });
    }
    let mut selected: Vec<_> = registry
        .iter()
        .copied()
        .filter(|tool| words.iter().any(|word| tool.is_selected_by(word)))
        .collect();
    selected.sort_by_key(|tool| tool.name);
    Ok(selected)
}
