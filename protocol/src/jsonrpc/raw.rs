//! Reading JSON that has been checked for syntax but not yet parsed.
//!
//! Skipping over a [`RawValue`] does not recurse, so a member that nobody reads may be nested to
//! any depth. Serde's own errors are dropped here because they quote the input at any length.

use std::borrow::Cow;

use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

pub(crate) fn is_object(raw: &RawValue) -> bool {
    raw.get().starts_with('{')
}

/// Reads an object. Serde alone would also fill a struct from an array.
pub(crate) fn object<'a, T: Deserialize<'a>>(raw: &'a RawValue) -> Option<T> {
    is_object(raw).then(|| serde_json::from_str(raw.get()).ok())?
}

/// Whether it holds more than `limit` values. A container's first follows its bracket, and the rest
/// a comma.
pub(crate) fn has_more_values_than(raw: &RawValue, limit: usize) -> bool {
    let (mut in_string, mut escaped) = (false, false);
    let starts_value = |&byte: &u8| {
        match byte {
            _ if escaped => escaped = false,
            b'\\' => escaped = true,
            b'"' => in_string = !in_string,
            _ => return !in_string && matches!(byte, b',' | b'[' | b'{'),
        }
        false
    };
    raw.get().len() > limit && raw.get().bytes().filter(starts_value).nth(limit).is_some()
}

/// Reads a string, which is borrowed unless it has escapes.
pub(crate) fn string(raw: &RawValue) -> Option<Cow<'_, str>> {
    #[derive(Deserialize)]
    struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

    serde_json::from_str(raw.get()).ok().map(|Text(text)| text)
}

/// For `deserialize_with`: keeps a `null` member apart from a missing one.
pub(crate) fn present<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<&'de RawValue>, D::Error> {
    <&RawValue>::deserialize(deserializer).map(Some)
}
