//! Changing the texts, attributes and elements of XML. It is found by its marks, without parsing.

use std::ops::Range;

use fastrand::Rng;

/// One change, or none where the text has no place for the one that was drawn.
pub fn mutate(mut text: String, rng: &mut Rng) -> String {
    let change = match rng.u8(..5) {
        0 | 1 => revalue(&text, "=\"", '"', rng),
        2 | 3 => revalue(&text, ">", '<', rng),
        _ => element(&text, rng).map(|span| (span.clone(), text[span].repeat(2 * rng.usize(..2)))),
    };
    if let Some((span, replacement)) = change {
        text.replace_range(span, &replacement);
    }
    text
}

/// Another value for one that stands between these marks.
fn revalue(text: &str, open: &str, close: char, rng: &mut Rng) -> Option<(Range<usize>, String)> {
    let value = |(at, _)| {
        let start = at + open.len();
        Some(start..start + text[start..].find(close)?)
    };
    let values = text.match_indices(open).filter_map(value);
    let span =
        rng.choice(values.filter(|it| !text[it.clone()].trim().is_empty()).collect::<Vec<_>>())?;
    let value = crate::other_text(&text[span.clone()], rng).replace(['<', '&', '"'], "");
    Some((span, value))
}

/// An element from its start tag to the first end tag of its name.
fn element(text: &str, rng: &mut Rng) -> Option<Range<usize>> {
    let (start, _) = rng.choice(text.match_indices('<').collect::<Vec<_>>())?;
    let (tag, _) = text[start..].split_once('>')?;
    if tag.ends_with('/') {
        return Some(start..start + tag.len() + 1);
    }
    let end_tag = format!("</{}>", tag[1..].split_whitespace().next()?);
    Some(start..start + text[start..].find(&end_tag)? + end_tag.len())
}
