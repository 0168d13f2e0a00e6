//! JSON that does not parse as it stands: behind log lines, one value a line, or with lone
//! surrogates. Whatever is left unreadable gets a message with its line.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::json::Tree;
use super::{Body, InputError, Repair};

/// Whether the bytes begin an object or a list of objects, rather than a line like `[INFO] done`.
pub(super) fn opens_json(bytes: &[u8]) -> bool {
    let Some((first, rest)) = bytes.split_first() else { return false };
    matches!(
        (first, rest.trim_ascii_start().first()),
        (b'{', _) | (b'[', None | Some(b'{' | b'[' | b']' | b'"'))
    )
}

pub(super) fn json_or_text(text: String, repairs: &mut Vec<Repair>) -> Result<Body, InputError> {
    let start = json_start(&text).filter(|&start| !super::csv::ends_inside_cell(&text[..start]));
    let Some(start) = start else { return Ok(Body::Text(text)) };
    let mut bytes = text.into_bytes();
    // Log lines become blank ones, so that line numbers stay those of the file.
    for byte in bytes[..start].iter_mut().filter(|byte| **byte != b'\n') {
        *byte = b' ';
    }
    let replaced = replace_lone_surrogates(&mut bytes);
    repairs.extend((replaced > 0).then_some(Repair::LoneSurrogates(replaced)));

    let ends = value_ends(&bytes)?;
    if ends.len() == 1 {
        return Ok(Body::Json(Tree::parse(bytes)?));
    }
    let mut list = Vec::with_capacity(bytes.len() + ends.len() + 1);
    let mut from = 0;
    for end in ends {
        list.push(if from == 0 { b'[' } else { b',' });
        list.extend_from_slice(&bytes[from..end]);
        from = end;
    }
    list.push(b']');
    drop(bytes);
    Ok(Body::JsonLines(Tree::parse(list)?))
}

/// Where the JSON begins. After other text it has to begin a line, or the inside of a file that
/// lost its head would pass for a whole one.
pub fn json_start(text: &str) -> Option<usize> {
    let mut start = text.len() - text.trim_ascii_start().len();
    start += assignment_len(&text[start..]).unwrap_or(0);
    for line in text[start..].split_inclusive('\n') {
        let is_last = || text[start + line.len()..].trim_ascii_start().is_empty();
        if opens_json(&text.as_bytes()[start..]) && (!is_structured_log(line) || is_last()) {
            return Some(start);
        }
        start += line.len();
    }
    None
}

/// The length of a leading `results = `, by which a report is saved as a script for its web page.
fn assignment_len(text: &str) -> Option<usize> {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_alphabetic() || c == '_');
    let value = rest.trim_ascii_start().strip_prefix('=')?.trim_ascii_start();
    (rest.len() < text.len() && value.starts_with('{')).then_some(text.len() - value.len())
}

/// A line like `{"level":"info","msg":"scanning"}`.
fn is_structured_log(line: &str) -> bool {
    #[derive(Deserialize)]
    struct LogLine {
        level: Option<IgnoredAny>,
        msg: Option<IgnoredAny>,
    }
    line.starts_with('{')
        && matches!(serde_json::from_str(line), Ok(LogLine { level: Some(_), msg: Some(_) }))
}

/// Where each top-level value ends.
fn value_ends(bytes: &[u8]) -> Result<Vec<usize>, InputError> {
    let mut values = serde_json::Deserializer::from_slice(bytes).into_iter::<IgnoredAny>();
    let mut ends: Vec<usize> = Vec::new();
    while let Some(value) = values.next() {
        let follows_document =
            ends.last().is_some_and(|&end| !opens_json(bytes[end..].trim_ascii_start()));
        value.map_err(|error| match error.line() {
            line if follows_document => stray_text(line),
            line if error.is_eof() => InputError::Truncated { line },
            line => InputError::Syntax { line, message: error.to_string() },
        })?;
        let end = values.byte_offset();
        if !matches!(bytes[end - 1], b'}' | b']') {
            let line = memchr::memchr_iter(b'\n', &bytes[..end]).count() + 1;
            return Err(stray_text(line));
        }
        ends.push(end);
    }
    Ok(ends)
}

fn stray_text(line: usize) -> InputError {
    InputError::Syntax { line, message: format!("other text follows the document at line {line}") }
}

/// Rewrites each `\uD800`-style escape that lacks its other half as `\uFFFD`, and counts them.
fn replace_lone_surrogates(bytes: &mut [u8]) -> usize {
    const ESCAPE_LEN: usize = 6;
    let unit_at = |bytes: &[u8], at: usize| {
        let digits = bytes.get(at..at + ESCAPE_LEN)?.strip_prefix(b"\\u")?;
        u16::from_str_radix(std::str::from_utf8(digits).ok()?, 16).ok()
    };
    let (mut at, mut replaced) = (0, 0);
    while let Some(distance) = bytes.get(at..).and_then(|rest| memchr::memchr(b'\\', rest)) {
        at += distance;
        at += match (unit_at(bytes, at), unit_at(bytes, at + ESCAPE_LEN)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => 2 * ESCAPE_LEN,
            (Some(0xD800..=0xDFFF), _) => {
                bytes[at..at + ESCAPE_LEN].copy_from_slice(br"\uFFFD");
                replaced += 1;
                ESCAPE_LEN
            }
            _ => 2,
        };
    }
    replaced
}
