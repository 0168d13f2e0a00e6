//! The stdio transport: one message a line.

use std::io::{self, BufRead, ErrorKind, Read, Write};

use crate::connection::Connection;
use crate::jsonrpc::{Code, reply};
use crate::service::Service;

/// The most buffer that is kept between lines, so that one huge line is not paid for for ever.
const RETAINED_BYTES: usize = 64 * 1024;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// Answers each line of `input` on `output`, until the input ends or the client stops reading.
///
/// A line of more than `max_line_bytes`, not counting its ending, is skipped without being held in
/// memory and gets one error. Each reply is written in one piece and flushed.
///
/// # Errors
///
/// When reading or writing fails for any reason but a broken pipe.
pub fn serve_lines<S: Service>(
    connection: &mut Connection<S>,
    input: impl BufRead,
    output: impl Write,
    max_line_bytes: usize,
) -> io::Result<()> {
    serve_observed_lines(connection, input, output, max_line_bytes, &mut ())
}

/// Hears of each message before it is served, and of each reply before it is sent.
pub trait Observer {
    /// `None` stands for a line that was too long.
    fn received(&mut self, _message: Option<&[u8]>) {}

    /// The reply is one line of JSON, without its ending.
    fn replying(&mut self, _reply: &[u8]) {}
}

impl Observer for () {}

/// [`serve_lines`], with someone listening.
///
/// # Errors
///
/// As [`serve_lines`].
pub fn serve_observed_lines<S: Service>(
    connection: &mut Connection<S>,
    input: impl BufRead,
    mut output: impl Write,
    max_line_bytes: usize,
    observer: &mut impl Observer,
) -> io::Result<()> {
    let mut lines = LineReader { input, buffer: Vec::new(), max_line_bytes };
    while let Some(line) = lines.read()? {
        let reply = match line {
            Line::Blank => None,
            Line::Message(message) => {
                observer.received(Some(message));
                connection.handle_notifying(message, &mut |notification| {
                    // If the output is gone, writing the reply says so.
                    let _ = write_line(&mut output, on_one_line(notification));
                })
            }
            Line::TooLong => {
                observer.received(None);
                let reason = format!("the message is longer than {max_line_bytes} bytes");
                Some(reply::failure(None, &Code::InvalidRequest.because(reason)))
            }
        };
        let Some(reply) = reply.map(on_one_line) else { continue };
        observer.replying(&reply);
        match write_line(&mut output, reply) {
            Err(error) if error.kind() == ErrorKind::BrokenPipe => break,
            written => written?,
        }
    }
    Ok(())
}

enum Line<'a> {
    Blank,
    Message(&'a [u8]),
    TooLong,
}

struct LineReader<R> {
    input: R,
    buffer: Vec<u8>,
    max_line_bytes: usize,
}

impl<R: BufRead> LineReader<R> {
    /// The next line, or `None` at the end of the input. The last line needs no ending.
    fn read(&mut self) -> io::Result<Option<Line<'_>>> {
        self.buffer.clear();
        self.buffer.shrink_to(RETAINED_BYTES);

        let limit = self.max_line_bytes.saturating_add("\r\n".len());
        let length = (&mut self.input).take(limit as u64).read_until(b'\n', &mut self.buffer)?;
        if length == 0 {
            return Ok(None);
        }
        if length == limit && !self.buffer.ends_with(b"\n") {
            self.input.skip_until(b'\n')?;
            return Ok(Some(Line::TooLong));
        }

        let line = self.buffer.strip_suffix(b"\n").unwrap_or(&self.buffer);
        let line = line.strip_suffix(b"\r").unwrap_or(line);
        if line.len() > self.max_line_bytes {
            return Ok(Some(Line::TooLong));
        }
        let message = line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(line).trim_ascii();
        Ok(Some(if message.is_empty() { Line::Blank } else { Line::Message(message) }))
    }
}

/// A raw payload may be pretty-printed. In JSON a literal line break is always mere spacing.
fn on_one_line(mut json: Vec<u8>) -> Vec<u8> {
    for byte in &mut json {
        *byte = if matches!(*byte, b'\n' | b'\r') { b' ' } else { *byte };
    }
    json
}

fn write_line(output: &mut impl Write, mut json: Vec<u8>) -> io::Result<()> {
    json.push(b'\n');
    output.write_all(&json)?;
    output.flush()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reader(input: &[u8], max_line_bytes: usize) -> LineReader<&[u8]> {
        LineReader { input, buffer: Vec::new(), max_line_bytes }
    }

    #[test]
    fn the_buffer_of_a_huge_line_is_released_before_waiting_for_the_next() {
        let input = vec![b'x'; 16 * RETAINED_BYTES];
        let mut lines = reader(&input, usize::MAX);
        assert!(matches!(lines.read().unwrap(), Some(Line::Message(line)) if line == input));
        assert!(lines.read().unwrap().is_none());
        assert!(lines.buffer.capacity() <= RETAINED_BYTES);
    }

    #[test]
    fn a_line_over_the_limit_is_not_held() {
        let input = vec![b'x'; 16 * RETAINED_BYTES];
        let mut lines = reader(&input, 100);
        assert!(matches!(lines.read().unwrap(), Some(Line::TooLong)));
        assert!(lines.buffer.capacity() < 1000);
    }
}
