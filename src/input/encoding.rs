//! Bytes to text.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::Repair;

const UTF8_BOM: &[u8] = b"\xEF\xBB\xBF";

/// Decodes by byte-order mark, else by XML declaration, else as UTF-8. What is not valid in the
/// encoding becomes U+FFFD.
pub fn decode(mut bytes: Vec<u8>) -> (String, Option<Repair>) {
    let (encoding, bom_len) =
        Encoding::for_bom(&bytes).unwrap_or_else(|| (unmarked_encoding(&bytes), 0));
    bytes.drain(..bom_len);
    if encoding == UTF_8 {
        match String::from_utf8(bytes) {
            Ok(text) => return (text, None),
            Err(error) => bytes = error.into_bytes(),
        }
    }
    let (text, had_errors) = encoding.decode_without_bom_handling(&bytes);
    let repair =
        had_errors.then(|| Repair::InvalidBytes(text.matches(char::REPLACEMENT_CHARACTER).count()));
    (text.into_owned(), repair)
}

/// Turns a UTF-8 byte-order mark into spaces, which JSON ignores, so that no byte has to move.
/// Says whether the bytes may be UTF-8 JSON at all.
pub(super) fn blank_utf8_bom(bytes: &mut [u8]) -> bool {
    let marked = bytes
        .strip_prefix(UTF8_BOM)
        .is_some_and(|rest| super::salvage::opens_json(rest.trim_ascii_start()));
    if marked {
        bytes[..UTF8_BOM.len()].fill(b' ');
    }
    unmarked_encoding(bytes) == UTF_8
}

fn unmarked_encoding(bytes: &[u8]) -> &'static Encoding {
    match bytes {
        // Every format we read starts with an ASCII character, and none holds a zero byte.
        [1..=0x7F, 0, ..] => UTF_16LE,
        [0, 1..=0x7F, ..] => UTF_16BE,
        // A declaration that can be read byte by byte is wrong if it says UTF-16.
        _ => declared_encoding(bytes).map_or(UTF_8, Encoding::output_encoding),
    }
}

/// The encoding named by `<?xml version="1.0" encoding="ISO-8859-1"?>`.
fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let declaration = bytes.strip_prefix(b"<?xml")?;
    let declaration =
        &declaration[..declaration.iter().take(200).position(|&byte| byte == b'>')?];
    let rest = &declaration[memchr::memmem::find(declaration, b"encoding")?..];
    Encoding::for_label_no_replacement(rest.split(|byte| matches!(byte, b'"' | b'\'')).nth(1)?)
}
