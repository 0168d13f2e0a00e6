//! Telling requests, notifications, responses and batches apart.

use std::borrow::Cow;
use std::fmt;

use serde::de::{self, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;

use super::{Code, Error, raw};

/// A batch's replies are held until the last is ready, so its length has to be limited.
const MAX_BATCH_MESSAGES: usize = 100;

/// What a transport delivers in one piece.
pub(crate) enum Frame<'a> {
    Single(Message<'a>),
    Batch(Vec<Message<'a>>),
}

pub(crate) enum Message<'a> {
    Request(Request<'a>),
    /// A notification or a response. Neither is ever answered, however malformed, and none calls
    /// for action: we send no requests, and a cancellation is read after its request is answered.
    Unanswered,
    Invalid(Option<Id<'a>>, Error),
}

pub(crate) struct Request<'a> {
    pub id: Id<'a>,
    pub method: Cow<'a, str>,
    params: Option<&'a RawValue>,
}

/// A request's id as it was written, so that an integer of any size comes back intact.
#[derive(Clone, Copy, Serialize)]
pub(crate) struct Id<'a>(&'a RawValue);

/// Every member is raw, so that a fault in one does not cost us the id.
#[derive(Deserialize)]
struct Envelope<'a> {
    #[serde(borrow)]
    jsonrpc: Option<&'a RawValue>,
    #[serde(default, deserialize_with = "raw::present")]
    id: Option<&'a RawValue>,
    #[serde(default, deserialize_with = "raw::present")]
    method: Option<&'a RawValue>,
    params: Option<&'a RawValue>,
    #[serde(default, deserialize_with = "raw::present")]
    result: Option<&'a RawValue>,
    #[serde(default, deserialize_with = "raw::present")]
    error: Option<&'a RawValue>,
}

impl<'a> Frame<'a> {
    pub fn parse(bytes: &'a [u8]) -> Self {
        Self::try_parse(bytes).unwrap_or_else(|error| Self::Single(Message::Invalid(None, error)))
    }

    fn try_parse(bytes: &'a [u8]) -> Result<Self, Error> {
        let text = str::from_utf8(bytes)
            .map_err(|error| Code::NotJson.because(format!("the message is not UTF-8: {error}")))?;
        // A syntax error gives a position and never quotes the input.
        let json: &RawValue = serde_json::from_str(text)
            .map_err(|error| Code::NotJson.because(format!("the message is not JSON: {error}")))?;
        if !json.get().starts_with('[') {
            return Ok(Self::Single(Message::classify(json)));
        }
        json.deserialize_seq(BatchVisitor).map(Self::Batch).map_err(|_| {
            Code::InvalidRequest
                .because(format!("a batch must hold from 1 to {MAX_BATCH_MESSAGES} messages"))
        })
    }
}

impl<'a> Message<'a> {
    fn classify(json: &'a RawValue) -> Self {
        let invalid = |id, reason| Self::Invalid(id, Code::InvalidRequest.because(reason));

        let Some(envelope) = raw::object::<Envelope>(json) else {
            return invalid(None, "a message must be an object that repeats no member");
        };
        let id = envelope.id.and_then(Id::new);
        let Some(method) = envelope.method else {
            let is_response = envelope.result.or(envelope.error).is_some();
            return if is_response { Self::Unanswered } else { invalid(id, "`method` is missing") };
        };
        if envelope.id.is_none() {
            return Self::Unanswered;
        }
        let Some(id) = id else {
            return invalid(None, "`id` must be a string or an integer");
        };
        if envelope.jsonrpc.and_then(raw::string).as_deref() != Some("2.0") {
            return invalid(Some(id), "`jsonrpc` must be \"2.0\"");
        }
        match raw::string(method) {
            Some(method) => Self::Request(Request { id, method, params: envelope.params }),
            None => invalid(Some(id), "`method` must be a string"),
        }
    }
}

impl<'a> Request<'a> {
    /// Reads `params`, or fails with `requirement`, which says what valid ones look like.
    pub fn params<T: Deserialize<'a>>(&self, requirement: &str) -> Result<T, Error> {
        self.params_if_valid().ok_or_else(|| Code::InvalidParams.because(requirement))
    }

    /// Reads `params`. Missing or `null` ones are read as an empty object.
    pub fn params_if_valid<T: Deserialize<'a>>(&self) -> Option<T> {
        self.params.map_or_else(|| serde_json::from_str("{}").ok(), raw::object)
    }
}

impl<'a> Id<'a> {
    fn new(token: &'a RawValue) -> Option<Self> {
        let text = token.get();
        let is_integer = text.bytes().all(|byte| byte == b'-' || byte.is_ascii_digit());
        (is_integer || text.starts_with('"')).then_some(Self(token))
    }
}

/// Reads a batch, and gives up at the limit rather than after allocating for every element.
struct BatchVisitor;

impl<'de> Visitor<'de> for BatchVisitor {
    type Value = Vec<Message<'de>>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a batch of messages")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Self::Value, A::Error> {
        let mut messages = Vec::new();
        while let Some(element) = access.next_element()? {
            if messages.len() == MAX_BATCH_MESSAGES {
                return Err(de::Error::invalid_length(messages.len() + 1, &self));
            }
            messages.push(Message::classify(element));
        }
        if messages.is_empty() { Err(de::Error::invalid_length(0, &self)) } else { Ok(messages) }
    }
}
