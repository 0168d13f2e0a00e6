//! Reading a request's body.

use std::io::{BufRead, Read};

use super::head::{Framing, read_line, read_section};
use super::limits::SMALL_BODY_BYTES;
use super::response::{Refusal, Status};

/// A chunk's size with its extensions.
const MAX_CHUNK_LINE_BYTES: usize = 1024;

/// Refuses a body by its announced length, before any of it is asked for.
pub(super) fn check_length(framing: Framing, max_bytes: usize) -> Result<(), Refusal> {
    match framing {
        Framing::Length(length) => within(length, 0, max_bytes).map(drop),
        Framing::Chunked => Ok(()),
    }
}

/// Reads a body, and no further.
///
/// Memory follows the bytes that arrive and not those announced: `may_hold` is asked a piece at a
/// time whether the body may grow to so many.
pub(super) fn read_body(
    input: &mut impl BufRead,
    framing: Framing,
    max_bytes: usize,
    mut may_hold: impl FnMut(usize) -> bool,
) -> Result<Vec<u8>, Refusal> {
    let mut body = Vec::new();
    let mut append = |input: &mut dyn Read, length| {
        let end = within(length, body.len(), max_bytes)?;
        while body.len() < end {
            let start = body.len();
            let piece_end = end.min(start.saturating_add(SMALL_BODY_BYTES));
            if !may_hold(piece_end) {
                return Err(Status::Unavailable
                    .because("too many large requests are under way; try again shortly"));
            }
            body.resize(piece_end, 0);
            input.read_exact(&mut body[start..])?;
        }
        Ok(())
    };
    match framing {
        Framing::Length(length) => append(input, length)?,
        Framing::Chunked => {
            while let size @ 1.. = read_chunk_size(input)? {
                append(input, size)?;
                read_line(input, "\r\n".len())?.ok_or_else(bad_chunk)?;
            }
            let _trailers = read_section(input)?;
        }
    }
    Ok(body)
}

/// The length of a body of `held` bytes after `more`, if that is allowed.
fn within(more: u64, held: usize, max_bytes: usize) -> Result<usize, Refusal> {
    let total = usize::try_from(more).ok().and_then(|more| more.checked_add(held));
    total.filter(|&total| total <= max_bytes).ok_or_else(|| {
        Status::ContentTooLarge.because(format!("send a body of at most {max_bytes} bytes"))
    })
}

fn read_chunk_size(input: &mut impl BufRead) -> Result<u64, Refusal> {
    let line = read_line(input, MAX_CHUNK_LINE_BYTES)?.ok_or_else(bad_chunk)?;
    // httparse would read a line without digits as the last chunk.
    let has_digits = line.first().is_some_and(u8::is_ascii_hexdigit);
    match httparse::parse_chunk_size(&line) {
        Ok(httparse::Status::Complete((_, size))) if has_digits => Ok(size),
        _ => Err(bad_chunk()),
    }
}

fn bad_chunk() -> Refusal {
    Status::BadRequest.because("a chunk must be its size in hexadecimal, then that many bytes")
}
