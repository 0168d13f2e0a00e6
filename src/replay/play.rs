//! Playing one connection's messages to a server, and judging each reply.

use std::collections::HashSet;
use std::path::Path;

use serde_json::Value;
use serde_json::value::to_raw_value;

use super::compare::{Difference, Rules, narrowed};
use super::server::Server;
use super::transcript::{Connection, Message, Step};
use crate::base::time::Timestamp;
use crate::tools;

#[derive(Default)]
pub struct Report {
    pub replies: usize,
    /// Calls that were not made, since they would download.
    pub skipped: usize,
    pub mismatches: Vec<Mismatch>,
    /// The first line that got something other than one JSON-RPC reply, which no transcript should keep.
    pub unfit: Option<usize>,
}

pub struct Mismatch {
    pub line: usize,
    pub label: String,
    pub differences: Vec<Difference>,
}

pub struct Player<'a> {
    pub server: &'a mut dyn Server,
    pub rules: Rules,
    pub now: Timestamp,
    pub max_line_bytes: usize,
    /// The root as the transcript's absolute paths have it, and as the server does.
    pub roots: [&'a Path; 2],
}

impl Player<'_> {
    /// Leaves in `connection` what was really sent and answered.
    pub fn play(&mut self, connection: &mut Connection, report: &mut Report) -> Result<(), String> {
        let mut renamed = Vec::new();
        for step in &mut connection.steps {
            self.now = step.at.unwrap_or(self.now);
            if connection.header.settings.writes && would_download(&step.message) {
                report.skipped += 1;
                continue;
            }
            if let Message::Bytes(bytes) = &mut step.message {
                for (old, new) in &renamed {
                    replace(bytes, &format!("\"{old}\""), &format!("\"{new}\""));
                }
            }
            let found = self.exchange(step).map_err(|why| format!("line {}: {why}", step.line))?;
            let expected = step.reply.as_ref().map(|reply| as_value(reply.get().as_bytes()));
            let outcome = self.rules.compare(expected.as_ref(), found.as_ref());
            report.note(step.line, step.message.label(), outcome.differences);
            report.replies += usize::from(found.is_some());
            if found.as_ref().is_some_and(|reply| !answers(reply, &step.message)) {
                report.unfit.get_or_insert(step.line);
            }
            renamed.extend(outcome.renamed);
            renamed.dedup();

            let kept = match (found, expected.filter(|_| connection.header.subset)) {
                (Some(found), Some(expected)) => Some(narrowed(found, &expected)),
                (found, _) => found,
            };
            step.reply = kept.and_then(|reply| to_raw_value(&reply).ok());
        }
        if let Some((stray, last)) = self.server.close().zip(connection.steps.last()) {
            let differences = self.rules.compare(None, Some(&as_value(&stray))).differences;
            report.note(last.line, "after the last message".to_owned(), differences);
            report.unfit.get_or_insert(last.line);
        }
        Ok(())
    }

    fn exchange(&mut self, step: &Step) -> Result<Option<Value>, String> {
        let [recorded, served] = self.roots.map(in_json);
        let mut line = match step.message.bytes() {
            Some(bytes) => bytes.to_vec(),
            None => vec![b'x'; self.max_line_bytes.min(MAX_OVERSIZED_BYTES) + 1],
        };
        for end in ["/", r"\\", "\""] {
            replace(&mut line, &format!("\"{recorded}{end}"), &format!("\"{served}{end}"));
        }
        line.push(b'\n');
        let is_request =
            |call: &super::transcript::Call| call.id.is_some() && call.method.is_some();
        let is_due = step.reply.is_some() || step.message.calls().iter().any(is_request);
        Ok(self.server.exchange(line, self.now, is_due)?.map(|mut reply| {
            replace(&mut reply, &served, &recorded);
            as_value(&reply)
        }))
    }
}

/// A transcript names its own limit on lines, so that alone must not size a buffer.
const MAX_OVERSIZED_BYTES: usize = 1 << 30;

impl Report {
    fn note(&mut self, line: usize, label: String, differences: Vec<Difference>) {
        if !differences.is_empty() {
            self.mismatches.push(Mismatch { line, label, differences });
        }
    }
}

fn would_download(message: &Message) -> bool {
    let downloads = |name| tools::ALL.iter().any(|it| it.name == name && it.annotations.open_world);
    message.calls().iter().any(|call| call.tool().is_some_and(downloads))
}

/// Whether it is JSON-RPC, and has no id but the message's.
fn answers(reply: &Value, message: &Message) -> bool {
    fn parts(value: &Value) -> &[Value] {
        value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
    }
    let sent = as_value(message.bytes().unwrap_or_default());
    let sent_ids: HashSet<_> = parts(&sent).iter().map(|request| &request["id"]).collect();
    let is_response = |it: &Value| {
        let is_error = it.get("error").is_some();
        it["jsonrpc"] == "2.0"
            && it.get("result").is_some() != is_error
            && (sent_ids.contains(&it["id"]) || (is_error && it["id"].is_null()))
    };
    !parts(reply).is_empty() && parts(reply).iter().all(is_response)
}

/// What is no JSON is compared as text.
fn as_value(line: &[u8]) -> Value {
    serde_json::from_slice(line).unwrap_or_else(|_| String::from_utf8_lossy(line).trim().into())
}

/// A path as it stands inside a JSON string.
fn in_json(path: &Path) -> String {
    let quoted = Value::from(path.to_string_lossy()).to_string();
    quoted[1..quoted.len() - 1].to_owned()
}

fn replace(bytes: &mut Vec<u8>, old: &str, new: &str) {
    if old != new
        && let Ok(text) = str::from_utf8(bytes)
        && text.contains(old)
    {
        *bytes = text.replace(old, new).into_bytes();
    }
}
