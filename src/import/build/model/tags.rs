//! Tags, labels and other objects whose keys a converter chooses.

use serde::{Serialize, Serializer};

use super::text::{Text, present};
use crate::import::build::allowance::owned_bytes;
use crate::input::json::Node;

/// An object with free keys, in the order in which they were first set.
#[derive(Debug, Clone, Default)]
pub struct Tags<'a>(indexmap::IndexMap<Text<'a>, Tag<'a>, hashbrown::DefaultHashBuilder>);

#[derive(Debug, Clone, Serialize)]
#[serde(untagged)]
pub enum Tag<'a> {
    Text(Text<'a>),
    List(Vec<Text<'a>>),
    /// A value of the input, as it stands.
    Verbatim(Node<'a>),
    /// Objects from several places in the input, as they stand.
    Records(Vec<Node<'a>>),
    /// A copy of either, without the secrets that it held.
    Masked(serde_json::Value),
}

impl<'a> Tags<'a> {
    pub fn set(&mut self, key: impl Into<Text<'a>>, tag: Tag<'a>) {
        /// Few requirements have more, and growing one at a time is a good part of building one.
        const USUAL_COUNT: usize = 12;

        if self.0.is_empty() {
            self.0.reserve(USUAL_COUNT);
        }
        self.0.insert(key.into(), tag);
    }

    /// Sets a text, unless it is absent or blank.
    #[must_use]
    pub fn with(mut self, key: &'static str, text: Option<impl Into<Text<'a>>>) -> Self {
        self.set_text(key, text);
        self
    }

    pub fn set_text(&mut self, key: &'static str, text: Option<impl Into<Text<'a>>>) {
        if let Some(text) = present(text) {
            self.set(key, Tag::Text(text));
        }
    }

    pub fn extend(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Tag<'a>> {
        self.0.values_mut()
    }

    pub fn owned_bytes(&self) -> usize {
        let of_tag = |tag: &Tag<'_>| match tag {
            Tag::Text(text) => owned_bytes([text]),
            Tag::List(texts) => owned_bytes(texts) + size_of_val(&texts[..]),
            Tag::Verbatim(_) | Tag::Records(_) | Tag::Masked(_) => 0,
        };
        self.0.values().map(of_tag).sum()
    }

    /// The texts under a key, whether it holds one or a list.
    pub fn texts(&self, key: &str) -> Vec<&str> {
        match self.0.get(key) {
            None | Some(Tag::Records(_) | Tag::Masked(_)) => Vec::new(),
            Some(Tag::Text(text)) => vec![text],
            Some(Tag::List(texts)) => texts.iter().map(AsRef::as_ref).collect(),
            Some(Tag::Verbatim(node)) => {
                node.as_str().into_iter().chain(node.elements().filter_map(Node::as_str)).collect()
            }
        }
    }
}

impl Serialize for Tags<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(&self.0)
    }
}
