//! The scanner's own record of a finding.

use serde::{Serialize, Serializer};

use super::text::Text;
use crate::input::json::Node;

#[derive(Debug, Clone)]
pub enum Code<'a> {
    Text(Text<'a>),
    /// A value of the input. It is printed only if the document is to have it.
    Unprinted(Node<'a>),
}

impl<'a, T: Into<Text<'a>>> From<T> for Code<'a> {
    fn from(text: T) -> Self {
        Self::Text(text.into())
    }
}

impl Code<'_> {
    /// About how many bytes it takes, or will take, beside the input.
    pub fn owned_bytes(&self) -> usize {
        match self {
            Self::Text(Text::Borrowed(_)) => 0,
            Self::Text(Text::Owned(text)) => text.len(),
            Self::Unprinted(record) => record.around_strings().len(),
        }
    }
}

impl Serialize for Code<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Text(text) => serializer.serialize_str(text),
            Self::Unprinted(record) => serializer.serialize_str(&record.to_pretty()),
        }
    }
}
