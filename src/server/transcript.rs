//! A short record of one connection's tool calls, so that an agent can see that it is going in circles.

use std::collections::VecDeque;

use serde::{Serialize, Serializer};
use serde_json::{Map, Value};

use super::error::ToolError;

const CALLS_KEPT: usize = 200;
const MAX_VALUE_CHARS: usize = 40;
const MAX_SUMMARY_CHARS: usize = 200;

#[derive(Default)]
pub struct Transcript {
    calls: VecDeque<Call>,
    total: usize,
    lasts_one_request: bool,
}

#[derive(Serialize)]
struct Call {
    ordinal: usize,
    tool: &'static str,
    #[serde(skip_serializing_if = "String::is_empty")]
    args: String,
    outcome: String,
}

impl Transcript {
    pub fn of_one_request() -> Self {
        Self { lasts_one_request: true, ..Self::default() }
    }

    pub fn record(&mut self, tool: &'static str, args: String, outcome: String) {
        if self.calls.len() == CALLS_KEPT {
            self.calls.pop_front();
        }
        self.total += 1;
        self.calls.push_back(Call { ordinal: self.total, tool, args, outcome });
    }
}

impl Serialize for Transcript {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        #[serde(rename_all = "camelCase")]
        struct Shown<'a> {
            calls: &'a VecDeque<Call>,
            count: usize,
            total_calls: usize,
            #[serde(skip_serializing_if = "Option::is_none")]
            dropped: Option<usize>,
            #[serde(skip_serializing_if = "Option::is_none")]
            notice: Option<String>,
        }
        let dropped = Some(self.total - self.calls.len()).filter(|&dropped| dropped > 0);
        let notice = if self.lasts_one_request {
            Some("Over HTTP, calls are not kept from one request to the next.".to_owned())
        } else {
            dropped.map(|_| format!("Only the last {CALLS_KEPT} calls are kept."))
        };
        Shown {
            calls: &self.calls,
            count: self.calls.len(),
            total_calls: self.total,
            dropped,
            notice,
        }
        .serialize(serializer)
    }
}

pub fn outcome(error: Option<&ToolError>) -> String {
    match error.map(|error| error.code) {
        None => "ok".to_owned(),
        Some(None) => "error".to_owned(),
        Some(Some(code)) => format!("error:{code}"),
    }
}

/// The top-level arguments as `key=value`, sorted, without what is inside them or any absolute path.
pub fn summarise(arguments: &Map<String, Value>) -> String {
    let shown = |value: &Value| match value {
        Value::Object(_) => "{…}".to_owned(),
        Value::Array(_) => "[…]".to_owned(),
        Value::String(text) => format!(
            "{:?}",
            cut(&without_absolute_paths(&cut(text, MAX_SUMMARY_CHARS)), MAX_VALUE_CHARS)
        ),
        scalar => scalar.to_string(),
    };
    let mut members: Vec<_> = arguments.iter().collect();
    members.sort_unstable_by_key(|&(key, _)| key);
    let pairs = members
        .iter()
        .take(MAX_SUMMARY_CHARS)
        .map(|(key, value)| format!("{}={}", cut(key, MAX_VALUE_CHARS), shown(value)));
    cut(&pairs.collect::<Vec<_>>().join(", "), MAX_SUMMARY_CHARS)
}

fn without_absolute_paths(text: &str) -> String {
    let is_absolute =
        |word: &str| matches!(word.as_bytes(), [b'/' | b'\\', _, ..] | [_, b':', b'\\' | b'/', ..]);
    // What follows a space may still be part of the path.
    let words: Vec<_> = text.split(' ').collect();
    match words.iter().position(|word| is_absolute(word)) {
        Some(first) => [&words[..first], &["<path>"]].concat().join(" "),
        None => text.to_owned(),
    }
}

fn cut(text: &str, max_chars: usize) -> String {
    text.char_indices()
        .nth(max_chars)
        .map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}
