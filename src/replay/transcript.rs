//! The transcript format: JSON Lines, in which each connection is a header and then its messages.
//!
//! A message is `send`, or `sendText` if it is no JSON, `sendBase64` if it is no UTF-8, and `sendOversized`
//! if it was over the limit. Its reply is `expect`. A header or a message may have a `note`.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::base::time::{self, Timestamp, Zone};

/// The one version that there is.
const VERSION: u32 = 1;

pub struct Transcript {
    pub connections: Vec<Connection>,
}

pub struct Connection {
    pub header: Header,
    pub steps: Vec<Step>,
}

/// How the server was set up, and how its replies are to be judged. Paths start at the transcript's folder.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Header {
    hdf_transcript: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub root: Option<String>,
    pub settings: Settings,
    /// Files for an index of its own, in place of the user's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub feeds: Option<Vec<String>>,
    /// The folder of an index, in place of the user's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub index: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub subset: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub mask: Vec<String>,
}

/// Named one by one, so that a transcript cannot set other variables for the server that it starts.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Settings {
    pub writes: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tools: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub content: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_size: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cache_bytes: Option<String>,
}

/// One message from the client, and what came of it.
pub struct Step {
    /// In the file, from 1.
    pub line: usize,
    pub note: Option<String>,
    /// `None` to leave the clock where it is.
    pub at: Option<Timestamp>,
    pub message: Message,
    pub created: Vec<String>,
    pub reply: Option<Box<RawValue>>,
}

pub enum Message {
    Bytes(Vec<u8>),
    /// A line over the server's limit, which it skipped unread.
    Oversized,
}

/// Any line but a header.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Line<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    at: Option<String>,
    #[serde(borrow, skip_serializing_if = "Option::is_none")]
    send: Option<&'a RawValue>,
    #[serde(skip_serializing_if = "Option::is_none")]
    send_text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    send_base64: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    send_oversized: bool,
    /// The files that the call made under the root.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    created: Vec<String>,
    #[serde(borrow, skip_serializing_if = "Option::is_none")]
    expect: Option<&'a RawValue>,
}

impl Header {
    pub fn new(root: Option<String>, settings: Settings) -> Self {
        Self { hdf_transcript: VERSION, root, settings, ..Self::default() }
    }

    /// `None` for a line that is no header.
    pub fn version_of(line: &str) -> Option<u32> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Versioned {
            hdf_transcript: u32,
        }
        serde_json::from_str::<Versioned>(line).ok().map(|it| it.hdf_transcript)
    }
}

impl Connection {
    /// The header, with the settings that give the recorded replies.
    ///
    /// In the first release, `auto` sent a gist to clients that now get the payload as text. A
    /// connection that got only gists is played as `structured`, so that they are still compared.
    pub fn effective_header(&self) -> Header {
        let mut header = self.header.clone();
        let mode = header.settings.content.as_deref().map_or("auto", str::trim);
        let texts: Vec<_> = self.steps.iter().filter_map(Step::text_beside_payload).collect();
        let are_gists = !texts.is_empty() && texts.iter().all(|text| !text.starts_with('{'));
        if mode.eq_ignore_ascii_case("auto") && are_gists {
            header.settings.content = Some("structured".to_owned());
        }
        header
    }
}

impl Step {
    /// The text of a reply that has `structuredContent`: a gist, or the payload again.
    fn text_beside_payload(&self) -> Option<String> {
        let reply: Value = self.reply.as_ref()?.get().parse().ok()?;
        reply.pointer("/result/structuredContent")?;
        Some(reply.pointer("/result/content/0/text")?.as_str()?.to_owned())
    }
}

impl Settings {
    pub fn variables(&self) -> [(&'static str, &str); 5] {
        fn text(value: Option<&String>) -> &str {
            value.map_or("", String::as_str)
        }
        [
            ("HDF_MCP_ENABLE_WRITES", if self.writes { "1" } else { "0" }),
            ("HDF_MCP_TOOLS", text(self.tools.as_ref())),
            ("HDF_MCP_CONTENT", text(self.content.as_ref())),
            ("HDF_MCP_MAX_SIZE", text(self.max_size.as_ref())),
            ("HDF_MCP_CACHE_BYTES", text(self.cache_bytes.as_ref())),
        ]
    }
}

impl<'a> Line<'a> {
    /// `None` stands for a line that was too long.
    pub fn sending(at: Option<Timestamp>, message: Option<&'a [u8]>) -> Self {
        let line = Self { at: at.map(time::format), ..Self::default() };
        let Some(bytes) = message else { return Self { send_oversized: true, ..line } };
        let Ok(text) = str::from_utf8(bytes) else {
            return Self { send_base64: Some(BASE64_STANDARD.encode(bytes)), ..line };
        };
        match serde_json::from_str(text).ok().filter(|_| text.starts_with(['{', '['])) {
            Some(json) => Self { send: Some(json), ..line },
            None => Self { send_text: Some(text.to_owned()), ..line },
        }
    }

    pub fn expecting(reply: &'a RawValue, created: Vec<String>) -> Self {
        Self { expect: Some(reply), created, ..Self::default() }
    }

    fn message(&self) -> Result<Option<Message>, String> {
        let decoded = self.send_base64.as_ref().map(|text| BASE64_STANDARD.decode(text));
        let decoded = decoded.transpose().map_err(|error| format!("sendBase64: {error}"))?;
        let text = self.send.map(RawValue::get).or(self.send_text.as_deref());
        let bytes = text.map(|text| text.as_bytes().to_vec()).or(decoded);
        if bytes.as_ref().is_some_and(|bytes| bytes.contains(&b'\n')) {
            return Err("a message cannot hold a line break".to_owned());
        }
        Ok(bytes.map(Message::Bytes).or(self.send_oversized.then_some(Message::Oversized)))
    }
}

impl Transcript {
    /// The error says what is wrong, and on which line.
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut transcript = Self { connections: Vec::new() };
        for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()) {
            transcript.add(number, line).map_err(|why| format!("line {number}: {why}"))?;
        }
        if transcript.connections.iter().all(|connection| connection.steps.is_empty()) {
            return Err("it has no messages, so there is nothing to check".to_owned());
        }
        Ok(transcript)
    }

    fn add(&mut self, number: usize, text: &str) -> Result<(), String> {
        match Header::version_of(text) {
            Some(VERSION) => {
                let header = serde_json::from_str(text).map_err(|error| error.to_string())?;
                self.connections.push(Connection { header, steps: Vec::new() });
                return Ok(());
            }
            Some(other) => {
                return Err(format!(
                    "its version is {other}, and this release reads {VERSION}; upgrade hdf"
                ));
            }
            None => {}
        }
        let steps = &mut (self.connections.last_mut())
            .ok_or("this is no transcript's header; record one with `hdf mcp --record`")?
            .steps;
        let line: Line<'_> = serde_json::from_str(text).map_err(|error| error.to_string())?;
        match (line.message()?, line.expect, steps.last_mut()) {
            (Some(message), reply, _) => {
                let at = line.at.map(|text| time::parse_date_time(&text, Zone::Required));
                steps.push(Step {
                    line: number,
                    note: line.note,
                    at: at.map(|at| at.ok_or("`at` is not an RFC 3339 time")).transpose()?,
                    message,
                    created: line.created,
                    reply: reply.map(RawValue::to_owned),
                });
            }
            (None, Some(reply), Some(step)) if step.reply.is_none() => {
                (step.reply, step.created) = (Some(reply.to_owned()), line.created);
            }
            (None, Some(_), _) => return Err("no message waits for this reply".to_owned()),
            (None, None, _) => return Err("it neither sends nor expects anything".to_owned()),
        }
        Ok(())
    }

    pub fn to_text(&self) -> serde_json::Result<String> {
        let mut text = String::new();
        let mut push = |json: String| text.extend([&json, "\n"]);
        for Connection { header, steps } in &self.connections {
            push(serde_json::to_string(header)?);
            for step in steps {
                let sending = Line::sending(step.at, step.message.bytes());
                push(serde_json::to_string(&Line { note: step.note.clone(), ..sending })?);
                if let Some(reply) = &step.reply {
                    push(serde_json::to_string(&Line::expecting(reply, step.created.clone()))?);
                }
            }
        }
        Ok(text)
    }
}

/// As much of a JSON-RPC message as replay needs.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Call {
    pub id: Option<serde::de::IgnoredAny>,
    pub method: Option<String>,
    params: Params,
}

#[derive(Default, Deserialize)]
struct Params {
    name: Option<String>,
}

impl Call {
    pub fn tool(&self) -> Option<&str> {
        self.params.name.as_deref().filter(|_| self.method.as_deref() == Some("tools/call"))
    }
}

impl Message {
    pub fn bytes(&self) -> Option<&[u8]> {
        match self {
            Self::Bytes(bytes) => Some(bytes),
            Self::Oversized => None,
        }
    }

    /// The one message that this is, or those of its batch. What is malformed is left out.
    pub fn calls(&self) -> Vec<Call> {
        let bytes = self.bytes().unwrap_or_default();
        let parts = serde_json::from_slice::<Vec<&RawValue>>(bytes)
            .or_else(|_| serde_json::from_slice(bytes).map(|one| vec![one]));
        // By way of `Value`, since of two members with one name a server takes the last.
        let call = |part: &&RawValue| serde_json::from_value(part.get().parse().ok()?).ok();
        parts.unwrap_or_default().iter().filter_map(call).collect()
    }

    /// The tool or the method, for a report.
    pub fn label(&self) -> String {
        match &self.calls()[..] {
            [] => "a malformed message".to_owned(),
            [call] => call.tool().or(call.method.as_deref()).unwrap_or("a response").to_owned(),
            _ => "a batch".to_owned(),
        }
    }
}
