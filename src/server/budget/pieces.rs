//! Paging a long text: it goes through the packer as a list of pieces, and each page joins its own.

use super::Row;

/// As JSON. The smaller a piece, the fuller a page.
const PIECE_BYTES: usize = 400;

pub fn pieces(text: &str) -> Vec<&str> {
    split_within(text, PIECE_BYTES).collect()
}

/// The text that one page's pieces make, if it has any.
pub fn joined(pieces: &[Row]) -> Option<String> {
    let text = |piece: &Row| serde_json::from_str::<String>(piece.get()).unwrap_or_default();
    (!pieces.is_empty()).then(|| pieces.iter().map(text).collect())
}

/// The text in parts that each take at most `max_bytes` inside a JSON string.
pub fn split_within(mut text: &str, max_bytes: usize) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let mut used = 0;
        let end = text.find(|c: char| {
            used += match c {
                '"' | '\\' | '\n' | '\r' | '\t' => 2,
                ..' ' => r"\u0000".len(),
                _ => c.len_utf8(),
            };
            used > max_bytes
        });
        let part;
        (part, text) = text.split_at(end.unwrap_or(text.len()));
        (!part.is_empty()).then_some(part)
    })
}

/// The text, cut with a `…` if it takes more than `max_bytes` as JSON.
pub fn fitted(text: &str, max_bytes: usize) -> String {
    let start = |room| split_within(text, room).next().unwrap_or_default();
    if start(max_bytes.saturating_sub(r#""""#.len())) == text {
        return text.to_owned();
    }
    let start = start(max_bytes.saturating_sub(r#""…""#.len()));
    if start.is_empty() { String::new() } else { format!("{start}…") }
}
