//! What the three sync tools share: the write gate, the cooldown, the time limit and progress.

use std::time::{Duration, Instant};

use hdf_mcp_protocol::Annotations;
use serde::Serialize;

use crate::knowledge::error::KnowledgeError;
use crate::knowledge::sync::{Fetched, Sync};
use crate::knowledge::{Observer, Step};
use crate::server::arguments::Progress;
use crate::server::budget::Notices;
use crate::server::error::{Code, ToolError};
use crate::server::tool::{Context, Reply, WRITES};
use crate::server::write::Preview;

/// A download changes only the index, and none of the user's files.
pub(super) const DOWNLOADS: Annotations =
    Annotations { open_world: true, destructive: false, ..WRITES };

/// With the time to index what has come, this stays inside the 60 s that clients wait.
const TIME_LIMIT: Duration = Duration::from_secs(45);
/// Counted from the same start. What is left by then goes with the next push.
const PUSH_TIME_LIMIT: Duration = Duration::from_secs(57);
const REPORT_INTERVAL: Duration = Duration::from_millis(500);

/// How a job ended. Flatten it into the reply.
#[derive(Default, Serialize)]
pub(super) struct Ending {
    /// It ran out of time, and the same call goes on from there at once.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    incomplete: bool,
    #[serde(rename = "writesDisabled", skip_serializing_if = "std::ops::Not::not")]
    writes_disabled: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    notice: Option<String>,
}

/// Runs a job, unless writing is off, in which case its result is the default.
pub(super) fn gated<T: Default>(
    context: &Context,
    tool: &str,
    progress: Progress<'_>,
    job: impl FnOnce(&Sync<'_>, Observer<'_>) -> Result<(T, Ending), ToolError>,
) -> Result<(T, Ending), ToolError> {
    if let Some(preview) = Preview::of(context, false) {
        return Ok((
            T::default(),
            Ending {
                incomplete: false,
                writes_disabled: true,
                notice: Some(preview.notice().to_owned()),
            },
        ));
    }
    let push_deadline = Instant::now() + PUSH_TIME_LIMIT;
    let sync = Sync::begin(&context.knowledge, context.workspace.now(), Some(TIME_LIMIT))?;
    if let Some(seconds) = sync.cooldown(tool) {
        return Err(ToolError::argument(
            format!("{tool} ran less than 5 minutes ago"),
            format!("Please wait {seconds} s before calling it again."),
        ));
    }
    let mut last_report: Option<Instant> = None;
    let mut observer = |Step { task, done, total }: Step<'_>| {
        if last_report.is_none_or(|then| then.elapsed() >= REPORT_INTERVAL) {
            last_report = Some(Instant::now());
            progress(
                &total
                    .map_or_else(|| task.to_owned(), |total| format!("{task}: {done} of {total}")),
            );
        }
    };
    let outcome = job(&sync, &mut observer);
    // A job that failed has kept what it had loaded by then.
    let pushed = context.knowledge.share(&[], Some(push_deadline), &mut observer);
    let (result, ending) = outcome?;
    if let Some(error) = pushed.errors.last() {
        return Err(ToolError::coded(
            Code::IndexFailed,
            error.to_string(),
            "The local index has what was loaded. `hdf kb push` shares it, and has no time limit.",
        ));
    }
    if !ending.incomplete {
        sync.start_cooldown(tool)?;
    }
    Ok((result, ending))
}

/// [`gated`] for a job that fetches CVE records.
pub(super) fn gated_fetch(
    context: &Context,
    tool: &str,
    progress: Progress<'_>,
    fetch: impl FnOnce(&Sync<'_>, Observer<'_>) -> Result<Fetched, KnowledgeError>,
) -> Result<(Fetched, Ending), ToolError> {
    gated(context, tool, progress, |sync, observer| {
        let fetched = fetch(sync, observer)?;
        if let Some(error) = &fetched.stopped {
            return Err(ToolError::coded(
                Code::IndexFailed,
                error.to_string(),
                format!(
                    "Loaded and kept: {}. Left for the next call: {}.",
                    fetched.stored, fetched.remaining
                ),
            ));
        }
        let ending = Ending::of(&fetched);
        Ok((fetched, ending))
    })
}

impl Ending {
    pub(super) fn new(incomplete: bool, notices: &Notices) -> Self {
        Self { incomplete, writes_disabled: false, notice: notices.finish("") }
    }

    fn of(fetched: &Fetched) -> Self {
        let mut notices = Notices::default();
        if fetched.ran_out_of_time {
            notices.add("Time ran out; call again now to go on.");
        }
        notices.extend(fetched.caveats());
        Self::new(fetched.ran_out_of_time, &notices)
    }

    pub(super) fn reply(&self, answer: &impl Serialize, done: String) -> Result<Reply, ToolError> {
        let gist = match self {
            Self { writes_disabled: true, .. } => "WRITES_DISABLED: nothing was loaded.".to_owned(),
            Self { incomplete: true, .. } => format!("{done} Time ran out; call again."),
            _ => done,
        };
        Reply::new(answer, gist)
    }
}
