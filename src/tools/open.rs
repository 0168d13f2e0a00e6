//! `hdf_open`: what a file is, whether it is valid, and a handle to it.

use serde::{Deserialize, Serialize};

use super::overview::{self, Overview};
use super::shared::SOURCE;
use crate::model::Detail;
use crate::ops::open::{Summary, summarise};
use crate::server::arguments::Arguments;
use crate::server::budget::{Ceiling, Notices};
use crate::server::error::ToolError;
use crate::server::sources::SourceArgument;
use crate::server::tool::{Context, Profile, READ_ONLY, Reply, Tool};

pub static TOOL: Tool = Tool {
    name: "hdf_open",
    title: "Open a document",
    description: "Identify and validate an HDF document or raw scan; returns a summary and handle. \
        Optional: every tool takes a path.",
    profiles: &[Profile::Read, Profile::Hdf],
    annotations: READ_ONLY,
    parameters: &[SOURCE.required()],
    always_returns: overview::ALWAYS_RETURNED,
    protocol_errors: false,
    run,
};

/// The most that the notice, the summary and the reply's own names can take.
const FIXED_PARTS_BYTES: usize = 1_800;

#[derive(Deserialize)]
struct Args {
    source: SourceArgument,
}

#[derive(Serialize)]
struct Answer<'a> {
    #[serde(flatten)]
    overview: Overview<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    summary: Option<Summary>,
    #[serde(skip_serializing_if = "Option::is_none")]
    notice: Option<String>,
}

fn run(context: &Context, arguments: Arguments<'_>) -> Result<Reply, ToolError> {
    let Args { source } = arguments.parse()?;
    let opened = source.named("source").open_as(&context.workspace, Detail::Findings.into())?;
    let mut notices = Notices::default();
    let overview =
        Overview::new(&opened, Ceiling::SUMMARY.bytes() - FIXED_PARTS_BYTES, &mut notices);
    let gist = format!(
        "{} (schema {}), valid={}.",
        overview.kind(),
        overview.engine_schema_version,
        overview.valid
    );
    let summary =
        opened.content.document().and_then(|document| summarise(document, context.workspace.now()));
    Reply::new(&Answer { overview, summary, notice: notices.finish("") }, gist)
}
