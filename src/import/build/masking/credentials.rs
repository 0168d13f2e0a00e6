//! Secrets that the text around them gives away: in URLs, in HTTP headers and behind keys.
//!
//! Such a value is masked in the rest of its requirement too, if it has at least eight bytes and mixes
//! letters with digits, or capitals with small letters.

use std::ops::Range;

use super::blocks;
use super::keys::{Key, SECURE_STRING, has_telling_word, is_in_name, names_in};
use super::settings::{MAX_VALUE_BYTES, is_literal, line_of, quoted_value, setting_value, span_of};

const SCHEMES: [&str; 9] = [
    "AWS",
    "AWS4-HMAC-SHA256",
    "ApiKey",
    "Basic",
    "Bearer",
    "Digest",
    "NTLM",
    "Negotiate",
    "Token",
];

/// `GET `, `POST `, `PUT `, `PATCH `, `DELETE`, `HEAD `, `OPTION` and `HTTP/` in base64.
const ENCODED_TRAFFIC: [&str; 8] =
    ["R0VUI", "UE9TVC", "UFVUI", "UEFUQ0gg", "REVMRVRF", "SEVBRC", "T1BUSU9O", "SFRUUC"];

/// A user's name is shorter than this, and a token that stands in its place is not.
const SHORTEST_TOKEN: usize = 20;

/// What ends a URL's credentials. A text without it has nothing that [`Wording::Address`] looks for.
pub const USER_END: u8 = b'@';

/// What a text is, which decides what is looked for in it. Each kind adds to the one before.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Wording {
    /// A link or an advisory: only the password before a URL's host.
    Address,
    /// What a rule's author wrote: headers too, which no sentence resembles.
    Prose,
    /// What came from the target: the values of password-like keys too.
    Quoted,
}

/// Where the credentials in a text are, in no order.
pub fn find(text: &str, wording: Wording) -> Vec<Range<usize>> {
    let mut spans: Vec<_> = in_urls(text).collect();
    if wording == Wording::Address {
        return spans;
    }
    spans.extend(before_cookie_attributes(text));
    if !has_telling_word(text) {
        return spans;
    }
    if wording == Wording::Quoted && text.contains('\n') {
        let lines: Vec<_> = text.lines().collect();
        spans.extend(blocks::secrets_in(&lines).into_iter().map(|(_, it)| span_of(it, text)));
    }
    let mut reached = 0;
    for (key, name) in names_in(text) {
        if name.end < reached {
            continue;
        }
        let count = spans.len();
        match key {
            Key::Password if wording == Wording::Quoted => spans.extend(setting_value(text, name)),
            Key::Password => {}
            header => spans.extend(behind_header(header, text, name.end)),
        }
        reached = spans[count..].last().map_or(reached, |span| span.end);
    }
    spans
}

/// Whether a JSON text is worth parsing in order to mask it. Nearly all are not.
pub fn may_be_in_json(json: &str, wording: Wording) -> bool {
    let may_have_value = |(_, name): (Key, Range<usize>)| {
        let is_variable = json[..name.start].ends_with("ENV ");
        is_variable
            || json[name.start..].starts_with("--")
            || json[name.end..].trim_start().starts_with(['"', '\'', '\\', ':', '=', '>'])
    };
    let mut quotes = memchr::memchr_iter(b'"', json.as_bytes());
    in_urls(json).next().is_some()
        || (wording != Wording::Address
            && (names_in(json).any(may_have_value)
                || json.contains(SECURE_STRING)
                || json.contains(blocks::COOKIE_LISTING)
                || before_cookie_attributes(json).next().is_some()
                || quotes.any(|at| starts_like_encoded_traffic(&json[at + 1..]))))
}

pub fn starts_like_encoded_traffic(text: &str) -> bool {
    text.starts_with(['R', 'S', 'T', 'U']) && ENCODED_TRAFFIC.iter().any(|it| text.starts_with(it))
}

/// Whether this position is in a word that has `://` before it.
pub fn is_in_url(text: &str, position: usize) -> bool {
    let before = &text[text.ceil_char_boundary(position.saturating_sub(2_000))..position];
    before.rsplit([' ', '\n', '"', '\'']).next().is_some_and(|word| word.contains("://"))
}

/// The password of each `scheme://user:password@host`, and the token of `scheme://token@host`.
fn in_urls(text: &str) -> impl Iterator<Item = Range<usize>> {
    let ends_host =
        |letter: char| letter.is_ascii_whitespace() || matches!(letter, '/' | '"' | '\\');
    // Few texts have an `@`, and that is quicker to learn than to look at each of their links.
    let last_user_end = memchr::memrchr(USER_END, text.as_bytes()).unwrap_or_default();
    memchr::memchr_iter(b':', &text.as_bytes()[..last_user_end]).filter_map(move |at| {
        let (scheme, rest) = (&text[..at], text[at..].strip_prefix("://")?);
        let (user, host) = rest.split(ends_host).next()?.rsplit_once('@')?;
        // An image is named as in `docker://nginx:1.25@sha256:…`.
        if host.starts_with("sha256:") {
            return None;
        }
        let (name, secret) = match user.split_once(':') {
            Some((token, "" | "x-oauth-basic")) => ("", token),
            Some(pair) => pair,
            None if user.len() >= SHORTEST_TOKEN && scheme.ends_with("https") => ("", user),
            None => return None,
        };
        // Without a path, the `@` may be in a query.
        let is_query = name.contains('?') || (secret.contains('?') && secret.contains('='));
        (!is_query && is_literal(secret)).then(|| span_of(secret, text))
    })
}

/// The value in each `sid=8f3a; Path=/`, which is a cookie even without its header.
fn before_cookie_attributes(text: &str) -> impl Iterator<Item = Range<usize>> {
    const ATTRIBUTES: [&str; 7] =
        ["domain=", "expires=", "httponly", "max-age=", "path=", "samesite=", "secure"];

    let starts_with_attribute = |text: &str| {
        let start = |name: &str| text.get(..name.len());
        ATTRIBUTES.iter().any(|name| start(name).is_some_and(|it| it.eq_ignore_ascii_case(name)))
    };
    memchr::memchr_iter(b';', text.as_bytes()).filter_map(move |at| {
        if !starts_with_attribute(text[at + 1..].strip_prefix(' ')?) {
            return None;
        }
        let pair = text[..at].rsplit([' ', '\t', '\n', ';', '>', '"', '\'']).next()?;
        let (name, value) = pair.split_once('=')?;
        let is_cookie = name.bytes().all(is_in_name) && !starts_with_attribute(pair);
        (is_cookie && is_literal(value)).then(|| span_of(value, text))
    })
}

/// The secrets in the value that follows a header's name, as in `Cookie: a=b` or `"Cookie": "a=b"`.
fn behind_header(header: Key, text: &str, name_end: usize) -> Vec<Range<usize>> {
    let rest = text[name_end..].trim_start_matches(['\\', '"', '\'']).trim_start_matches(' ');
    let Some(rest) = rest.strip_prefix([':', '=']) else { return Vec::new() };
    let rest = rest.trim_start_matches([' ', '\t', '[']);
    let value = quoted_value(rest).unwrap_or_else(|| {
        // The header may be in a JSON string, or in an argument of curl.
        let line = line_of(rest);
        line.split("\\r").next().and_then(|it| it.split("\\n").next()).unwrap_or(line)
    });
    let start = span_of(value, text).start;
    in_header(header, value).into_iter().map(|span| start + span.start..start + span.end).collect()
}

/// The secrets in a header's value. A cookie's name and attributes stay, since findings are about them.
pub fn in_header(header: Key, value: &str) -> Vec<Range<usize>> {
    let secrets: Vec<&str> = match header {
        Key::Cookie => value.split(';').filter_map(cookie_value).collect(),
        // Several such headers may have been joined by commas or line breaks.
        Key::SetCookie => {
            let cookies = value.split([',', '\n']).filter_map(|it| it.split(';').next());
            cookies.filter_map(cookie_value).collect()
        }
        Key::Authorization | Key::Password => Vec::from_iter(authorization(value)),
    };
    secrets.into_iter().filter(|it| is_literal(it)).map(|it| span_of(it, value)).collect()
}

fn cookie_value(pair: &str) -> Option<&str> {
    let (name, value) = pair.trim().split_once('=')?;
    if name.contains(' ') {
        return None;
    }
    quoted_value(value).or_else(|| value.split([' ', '\'']).next().map(without_closing_quote))
}

fn authorization(value: &str) -> Option<&str> {
    let value = value.trim();
    let (first, rest) = value.split_once(' ').unwrap_or(("", value));
    let token = rest.trim_start().split([' ', '\'']).next().map(without_closing_quote)?;
    let is_word = token.len() < SHORTEST_TOKEN
        && token.bytes().skip(1).all(|byte| byte.is_ascii_lowercase() || byte == b'.');
    let is_alone = token.len() == rest.len();
    if SCHEMES.iter().any(|scheme| scheme.eq_ignore_ascii_case(first)) {
        // Some schemes have a list of parameters, and a sentence may go on behind "Basic".
        let has_parameters = ["Digest", "AWS4-HMAC-SHA256"].contains(&first) && rest.contains('=');
        return if has_parameters { Some(rest) } else { (is_alone || !is_word).then_some(token) };
    }
    (is_alone && !is_word && token.len() < MAX_VALUE_BYTES).then_some(token)
}

fn without_closing_quote(value: &str) -> &str {
    value.split(['"', '\\']).next().unwrap_or(value)
}
