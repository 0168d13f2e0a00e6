//! Reading a request line and its headers.
//!
//! Whatever a proxy in front of us might frame differently is refused, so that no request can be
//! hidden inside another.

use std::io::{self, BufRead, ErrorKind, Read};

use super::limits::{MAX_HEAD_BYTES, MAX_HEADERS};
use super::response::{Refusal, Status};

/// It has no `Debug`, since it may hold a token.
pub(super) struct Head {
    pub method: String,
    /// The host, if the target is a whole URL.
    pub authority: Option<String>,
    /// Without the query.
    pub path: String,
    pub framing: Framing,
    pub expects_continue: bool,
    pub is_last: bool,
    pub headers: Headers,
}

/// How the end of the body is known.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Framing {
    Length(u64),
    Chunked,
}

pub(super) struct Headers(Vec<(String, String)>);

impl Headers {
    /// The values of a repeated header are joined by commas, which no check for one value accepts.
    pub fn get(&self, wanted: &str) -> Option<String> {
        let matching = self.0.iter().filter(|(name, _)| name.eq_ignore_ascii_case(wanted));
        let values: Vec<_> = matching.map(|(_, value)| value.as_str()).collect();
        (!values.is_empty()).then(|| values.join(", "))
    }
}

/// Reads up to the body, and no further.
pub(super) fn read_head(input: &mut impl BufRead) -> Result<Head, Refusal> {
    parse(&read_section(input)?)
}

/// Reads lines up to an empty one.
pub(super) fn read_section(input: &mut impl BufRead) -> Result<Vec<u8>, Refusal> {
    let mut section = Vec::new();
    loop {
        let line = read_line(input, MAX_HEAD_BYTES - section.len())?.ok_or_else(too_large)?;
        section.extend_from_slice(&line);
        if line == b"\r\n" {
            return Ok(section);
        }
    }
}

/// Reads a line with its ending, unless that is longer than `limit`.
pub(super) fn read_line(
    input: &mut impl BufRead,
    limit: usize,
) -> Result<Option<Vec<u8>>, Refusal> {
    let mut line = Vec::new();
    input.take(limit as u64).read_until(b'\n', &mut line)?;
    match line.as_slice() {
        [text @ .., b'\r', b'\n'] if !text.contains(&b'\r') => Ok(Some(line)),
        [.., b'\n'] => Err(Status::BadRequest.because("end each line with CR LF")),
        _ if line.len() == limit => Ok(None),
        _ => Err(io::Error::from(ErrorKind::UnexpectedEof).into()),
    }
}

fn parse(bytes: &[u8]) -> Result<Head, Refusal> {
    let mut slots = [httparse::EMPTY_HEADER; MAX_HEADERS];
    let mut request = httparse::Request::new(&mut slots);
    let (method, target) = match (request.parse(bytes), request.method, request.path) {
        (Ok(httparse::Status::Complete(_)), Some(method), Some(target)) => (method, target),
        (Err(httparse::Error::TooManyHeaders), ..) => return Err(too_large()),
        _ => return Err(Status::BadRequest.because("this is not a valid HTTP/1.1 request")),
    };
    let is_http_1_0 = request.version == Some(0);
    let owned = |header: &httparse::Header| {
        (header.name.to_owned(), String::from_utf8_lossy(header.value.trim_ascii()).into_owned())
    };
    let headers = Headers(request.headers.iter().map(owned).collect());
    let (authority, path) = split_target(target);
    let asks_to_close = headers.get("Connection").is_some_and(|options| {
        options.split(',').any(|option| option.trim_ascii().eq_ignore_ascii_case("close"))
    });
    Ok(Head {
        method: method.to_owned(),
        authority: authority.map(str::to_owned),
        path: path.to_owned(),
        framing: framing(&headers, is_http_1_0)?,
        expects_continue: !is_http_1_0 && expects_continue(&headers)?,
        is_last: is_http_1_0 || asks_to_close,
        headers,
    })
}

fn split_target(target: &str) -> (Option<&str>, &str) {
    let target = target.split_once('?').map_or(target, |(before_query, _)| before_query);
    let Some(url) = without_scheme(target) else { return (None, target) };
    let (authority, path) = url.split_at(url.find('/').unwrap_or(url.len()));
    (Some(authority), path)
}

/// What follows `http://` or `https://`.
pub(super) fn without_scheme(url: &str) -> Option<&str> {
    let (scheme, rest) = url.split_once("://")?;
    (scheme.eq_ignore_ascii_case("http") || scheme.eq_ignore_ascii_case("https")).then_some(rest)
}

fn framing(headers: &Headers, is_http_1_0: bool) -> Result<Framing, Refusal> {
    let refuse = |reason| Err(Status::BadRequest.because(reason));
    match (headers.get("Content-Length"), headers.get("Transfer-Encoding")) {
        (None, None) => Ok(Framing::Length(0)),
        (Some(_), Some(_)) => refuse("send Content-Length or Transfer-Encoding, not both"),
        (Some(length), None) if is_number(&length) => {
            Ok(Framing::Length(length.parse().unwrap_or(u64::MAX)))
        }
        (Some(_), None) => refuse("send one Content-Length, in decimal digits"),
        (None, Some(_)) if is_http_1_0 => refuse("HTTP/1.0 has no Transfer-Encoding"),
        (None, Some(coding)) if coding.eq_ignore_ascii_case("chunked") => Ok(Framing::Chunked),
        (None, Some(_)) => {
            Err(Status::NotImplemented.because("the only Transfer-Encoding here is chunked"))
        }
    }
}

/// `str::parse` alone would also take a sign.
pub(super) fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn expects_continue(headers: &Headers) -> Result<bool, Refusal> {
    match headers.get("Expect") {
        None => Ok(false),
        Some(expectation) if expectation.eq_ignore_ascii_case("100-continue") => Ok(true),
        Some(_) => Err(Status::ExpectationFailed.because("only 100-continue can be expected")),
    }
}

fn too_large() -> Refusal {
    Status::HeadersTooLarge
        .because(format!("send at most {MAX_HEADERS} headers, in at most {MAX_HEAD_BYTES} bytes"))
}
