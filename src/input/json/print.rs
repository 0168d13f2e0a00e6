//! Printing a document that is made from input, and that must not outgrow it without bound. One long
//! text, repeated for each of many findings, would turn a megabyte into gigabytes.

use std::io::{self, Write};

use serde::Serialize;

/// Scans grow a few times over, and some tens of times where each finding is one short line.
const MAX_GROWTH: usize = 32;

/// This much is allowed however short the input is.
const FREE_BYTES: usize = 32 << 20;

#[derive(Debug, thiserror::Error)]
#[error("the new document would be over {} MB plus {MAX_GROWTH} times the size of its input", FREE_BYTES >> 20)]
pub struct Outgrown;

/// The most bytes that a document made from so much input may have.
pub fn room_for(input_bytes: usize) -> usize {
    input_bytes.saturating_mul(MAX_GROWTH).saturating_add(FREE_BYTES)
}

/// The document as indented JSON, unless that is out of proportion to its input.
pub fn print_within(document: &impl Serialize, input_bytes: usize) -> serde_json::Result<Vec<u8>> {
    let mut printed = Bounded { bytes: Vec::new(), limit: room_for(input_bytes) };
    serde_json::to_writer_pretty(&mut printed, document)?;
    Ok(printed.bytes)
}

/// Writes a value as indented JSON, of which little is ever in memory.
pub fn write_indented(value: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    let mut out = io::BufWriter::with_capacity(64 << 10, out);
    serde_json::to_writer_pretty(&mut out, value)?;
    out.flush()
}

struct Bounded {
    bytes: Vec<u8>,
    limit: usize,
}

impl Write for Bounded {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_all(bytes).map(|()| bytes.len())
    }

    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        if self.bytes.len() + bytes.len() > self.limit {
            return Err(io::Error::other(Outgrown));
        }
        self.bytes.extend_from_slice(bytes);
        Ok(())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
