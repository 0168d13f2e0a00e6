//! Why a download failed, and whether to ask again.
//!
//! A host that asks for a pause of more than 2 seconds gets no further request in that run.

use std::time::Duration;
use std::{fmt, io};

use ureq::http::HeaderMap;

use crate::base::time::Timestamp;
use crate::knowledge::error::KnowledgeError;

pub struct Failed {
    pub url: String,
    pub failure: Failure,
}

pub enum Failure {
    /// Another attempt may work.
    Passing(String),
    Limited(Limit),
    Missing,
    /// The server has it, but it is too large or cannot be read.
    Unusable(String),
    Lasting(String),
    Storage(io::Error),
}

/// A server's demand to be left alone for a time.
#[derive(Clone, Copy)]
pub struct Limit {
    status: u16,
    pub wait: Duration,
    until: Timestamp,
    /// GitHub's API allows far more requests with a token.
    pub lacks_token: bool,
}

impl Failure {
    /// What a status other than success or a redirect means.
    pub fn of_status(status: u16, headers: &HeaderMap, host: &str) -> Self {
        let now = Timestamp::now();
        // GitHub asks for a minute when it names no time.
        let default = (status == 429 && host.contains("github")).then_some(Duration::from_mins(1));
        let answered = format!("the server answered {status}");
        match (status, asked_wait(headers, now).or(default)) {
            (404 | 410, _) => Self::Missing,
            (403 | 429 | 503, Some(wait)) => {
                let until = now.checked_add(wait).unwrap_or(Timestamp::MAX);
                Self::Limited(Limit { status, wait, until, lacks_token: false })
            }
            (408 | 429 | 500.., _) => Self::Passing(answered),
            _ => Self::Lasting(answered),
        }
    }
}

/// `Retry-After` is seconds or a date. GitHub also names the second at which a spent allowance returns.
fn asked_wait(headers: &HeaderMap, now: Timestamp) -> Option<Duration> {
    let header = |name: &str| headers.get(name)?.to_str().ok();
    if let Some(seconds) = header("retry-after").and_then(|text| text.parse().ok()) {
        return Some(Duration::from_secs(seconds));
    }
    let date = header("retry-after")
        .and_then(|text| jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(text).ok());
    let reset = header("x-ratelimit-reset")
        .filter(|_| header("x-ratelimit-remaining") == Some("0"))
        .and_then(|second| Timestamp::from_second(second.parse().ok()?).ok());
    Some(Duration::try_from(date.or(reset)?.duration_since(now)).unwrap_or_default())
}

impl fmt::Display for Limit {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { status, wait, until, lacks_token } = self;
        write!(
            out,
            "the server answered {status} and asks for a pause; try again in {} s, after {until:.0}{}",
            wait.as_secs(),
            if *lacks_token { ", or set GITHUB_TOKEN" } else { "" }
        )
    }
}

impl From<Failed> for KnowledgeError {
    fn from(Failed { url, failure }: Failed) -> Self {
        let is_missing = matches!(failure, Failure::Missing);
        let reason = match failure {
            Failure::Storage(error) => return error.into(),
            Failure::Unusable(reason) => return Self::bad_feed(&url, reason),
            Failure::Passing(reason) => format!("{reason}; try again later"),
            Failure::Limited(limit) => limit.to_string(),
            Failure::Missing => "it is not there (404)".to_owned(),
            Failure::Lasting(reason) => reason,
        };
        Self::Download { url, reason, is_missing }
    }
}
