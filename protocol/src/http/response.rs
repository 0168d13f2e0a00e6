//! Responses. No header repeats anything from a request.

use std::io::{self, ErrorKind};
use std::time::SystemTime;

use crate::connection::{Fate, Reply};
use crate::jsonrpc::{Code, reply};

const JSON: &str = "application/json";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Status {
    Ok,
    Accepted,
    BadRequest,
    Unauthorized,
    Forbidden,
    NotFound,
    MethodNotAllowed { allow: &'static str },
    RequestTimeout,
    ContentTooLarge,
    UnsupportedMediaType,
    ExpectationFailed,
    HeadersTooLarge,
    NotImplemented,
    Unavailable,
}

impl Status {
    pub fn line(self) -> &'static str {
        match self {
            Self::Ok => "200 OK",
            Self::Accepted => "202 Accepted",
            Self::BadRequest => "400 Bad Request",
            Self::Unauthorized => "401 Unauthorized",
            Self::Forbidden => "403 Forbidden",
            Self::NotFound => "404 Not Found",
            Self::MethodNotAllowed { .. } => "405 Method Not Allowed",
            Self::RequestTimeout => "408 Request Timeout",
            Self::ContentTooLarge => "413 Content Too Large",
            Self::UnsupportedMediaType => "415 Unsupported Media Type",
            Self::ExpectationFailed => "417 Expectation Failed",
            Self::HeadersTooLarge => "431 Request Header Fields Too Large",
            Self::NotImplemented => "501 Not Implemented",
            Self::Unavailable => "503 Service Unavailable",
        }
    }

    /// The header that has to come with it.
    fn header(self) -> Option<(&'static str, &'static str)> {
        match self {
            Self::Unauthorized => Some(("WWW-Authenticate", "Bearer")),
            Self::MethodNotAllowed { allow } => Some(("Allow", allow)),
            Self::Unavailable => Some(("Retry-After", "1")),
            _ => None,
        }
    }

    pub fn because(self, reason: impl Into<String>) -> Refusal {
        Refusal { status: self, reason: reason.into() }
    }
}

/// Why a request does not reach the service. The reason never quotes the request.
#[derive(Debug)]
pub(super) struct Refusal {
    pub status: Status,
    pub reason: String,
}

impl From<io::Error> for Refusal {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            ErrorKind::TimedOut | ErrorKind::WouldBlock => {
                Status::RequestTimeout.because("the request took too long to arrive")
            }
            _ => Status::BadRequest.because("the request ended early"),
        }
    }
}

pub(super) struct Response {
    status: Status,
    media_type: Option<&'static str>,
    body: Vec<u8>,
    is_head_only: bool,
}

impl Response {
    fn new(status: Status, media_type: Option<&'static str>, body: Vec<u8>) -> Self {
        Self { status, media_type, body, is_head_only: false }
    }

    pub fn text(status: Status, text: &str) -> Self {
        Self::new(status, Some("text/plain; charset=utf-8"), text.into())
    }

    /// The response to a message, which has no reply if it is a notification.
    pub fn replying(reply: Option<Reply>) -> Self {
        let Some(Reply { json, fate }) = reply else {
            return Self::new(Status::Accepted, None, Vec::new());
        };
        let status = match fate {
            Fate::Served => Status::Ok,
            Fate::Rejected => Status::BadRequest,
            // A legacy client would take 404 for a lost session.
            Fate::UnknownModernMethod => Status::NotFound,
        };
        Self::new(status, Some(JSON), json)
    }

    /// The answer to `HEAD` describes the body and leaves it out.
    pub fn for_method(self, method: &str) -> Self {
        Self { is_head_only: method == "HEAD", ..self }
    }

    /// All of it in one piece, so that it takes one write.
    pub fn encode(self, is_last: bool) -> Vec<u8> {
        let (date, length) = (httpdate::fmt_http_date(SystemTime::now()), self.body.len());
        let mut bytes = format!(
            "HTTP/1.1 {}\r\nDate: {date}\r\nContent-Length: {length}\r\n\
             Cache-Control: no-store\r\nX-Content-Type-Options: nosniff\r\n",
            self.status.line()
        );
        let headers = [
            self.media_type.map(|media_type| ("Content-Type", media_type)),
            self.status.header(),
            is_last.then_some(("Connection", "close")),
        ];
        for (name, value) in headers.into_iter().flatten() {
            bytes.extend([name, ": ", value, "\r\n"]);
        }
        let body = if self.is_head_only { &[][..] } else { &self.body };
        [bytes.as_bytes(), b"\r\n", body].concat()
    }
}

impl From<Refusal> for Response {
    fn from(Refusal { status, reason }: Refusal) -> Self {
        let code = match status {
            Status::MethodNotAllowed { .. } => return Self::new(status, None, Vec::new()),
            Status::Unavailable => Code::Internal,
            _ => Code::InvalidRequest,
        };
        Self::new(status, Some(JSON), reply::failure(None, &code.because(reason)))
    }
}
