//! Text that is borrowed from the input where it can be, and the ways to put it together.

use std::borrow::Cow;

pub type Text<'a> = Cow<'a, str>;

/// The text, unless it is absent or blank.
pub fn present<'a>(text: Option<impl Into<Text<'a>>>) -> Option<Text<'a>> {
    text.map(Into::into).filter(|text| !text.trim().is_empty())
}

/// For text that any number of findings can refer to. Whole, it could make a product thousands of
/// times the size of its input.
pub fn shared(text: &str) -> Text<'_> {
    crate::base::text::clip(text, 16 << 10)
}

/// The first of the texts that is not blank, trimmed.
pub fn first_of<const N: usize>(texts: [Option<&str>; N]) -> Option<&str> {
    texts.into_iter().flatten().find_map(crate::base::text::non_blank)
}

/// The parts that are not blank, joined.
pub fn joined(parts: impl IntoIterator<Item = Option<impl AsRef<str>>>, separator: &str) -> String {
    let mut text = String::new();
    for part in parts.into_iter().flatten().filter(|part| !part.as_ref().trim().is_empty()) {
        text.extend([if text.is_empty() { "" } else { separator }, part.as_ref()]);
    }
    text
}

/// The labelled parts that have a value, joined as `Package: zlib | Type: apk`.
pub fn labelled(parts: &[(&str, Option<&str>)], separator: &str) -> String {
    let mut text = String::with_capacity(128);
    for (label, value) in parts.iter().filter_map(|&(label, value)| Some((label, present(value)?)))
    {
        text.extend([if text.is_empty() { "" } else { separator }, label, ": ", &value]);
    }
    text
}
