//! `sync_cves`: the records that changed since the last sync.

use serde::{Deserialize, Serialize};

use super::bounded;
use super::sync::{DOWNLOADS, Ending, gated_fetch};
use crate::knowledge::records::Feed;
use crate::server::arguments::{Arguments, Kind, Parameter};
use crate::server::error::ToolError;
use crate::server::tool::{Context, Profile, Reply, Tool};

pub static TOOL: Tool = Tool {
    name: "sync_cves",
    title: "Download changed CVEs",
    description: "Download CVEs changed since the last sync. Ask the user first. 5-minute cooldown.",
    profiles: &[Profile::Knowledge],
    annotations: DOWNLOADS,
    parameters: &[Parameter::new("limit", Kind::Integer, "1-1000, default 50")],
    always_returns: &[("changed_records", "integer"), ("total_records", "integer")],
    protocol_errors: true,
    run,
};

#[derive(Deserialize)]
struct Args {
    limit: Option<i64>,
}

#[derive(Serialize)]
struct Answer<'a> {
    changed_records: usize,
    total_records: usize,
    remaining: usize,
    #[serde(flatten)]
    ending: &'a Ending,
}

fn run(context: &Context, arguments: Arguments<'_>) -> Result<Reply, ToolError> {
    let (Args { limit }, progress) = arguments.parse_with_progress()?;
    let limit = bounded("limit", limit, 1..=1000, 50)?;
    let (fetched, ending) = gated_fetch(context, TOOL.name, progress, |sync, observer| {
        sync.changed_cves(limit, observer)
    })?;
    let total_records = context.knowledge.store.source(Feed::Cve)?.records;
    let answer = Answer {
        changed_records: fetched.stored,
        total_records,
        remaining: fetched.remaining,
        ending: &ending,
    };
    ending.reply(&answer, format!("{} loaded; the index has {total_records} CVEs.", fetched.stored))
}
