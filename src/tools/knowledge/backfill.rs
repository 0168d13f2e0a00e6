//! `backfill_cves`: the records that changed last, whatever was synced before.

use serde::{Deserialize, Serialize};

use super::bounded;
use super::sync::{DOWNLOADS, Ending, gated_fetch};
use crate::knowledge::records::Feed;
use crate::server::arguments::{Arguments, Kind, Parameter};
use crate::server::error::ToolError;
use crate::server::tool::{Context, Profile, Reply, Tool};

pub static TOOL: Tool = Tool {
    name: "backfill_cves",
    title: "Download recent CVEs",
    description: "Download the most recently changed CVEs, to fill the index. Ask the user first. 5-minute cooldown.",
    profiles: &[Profile::Knowledge],
    annotations: DOWNLOADS,
    parameters: &[
        Parameter::new("limit", Kind::Integer, "1-10000, default 500"),
        Parameter::new("verbose", Kind::Boolean, "Log skipped URLs"),
    ],
    always_returns: &[("fetched", "integer"), ("total_records", "integer")],
    protocol_errors: true,
    run,
};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Args {
    limit: Option<i64>,
    verbose: bool,
}

#[derive(Serialize)]
struct Answer<'a> {
    fetched: usize,
    total_records: usize,
    remaining: usize,
    #[serde(flatten)]
    ending: &'a Ending,
}

fn run(context: &Context, arguments: Arguments<'_>) -> Result<Reply, ToolError> {
    let (Args { limit, verbose }, progress) = arguments.parse_with_progress()?;
    let limit = bounded("limit", limit, 1..=10_000, 500)?;
    let (fetched, ending) =
        gated_fetch(context, TOOL.name, progress, |sync, observer| sync.backfill(limit, observer))?;
    for reason in fetched.skipped.iter().filter(|_| verbose) {
        log::info!("event=skipped reason={reason:?}");
    }
    let total_records = context.knowledge.store.source(Feed::Cve)?.records;
    let answer = Answer {
        fetched: fetched.stored,
        total_records,
        remaining: fetched.remaining,
        ending: &ending,
    };
    ending.reply(&answer, format!("{} loaded; the index has {total_records} CVEs.", fetched.stored))
}
