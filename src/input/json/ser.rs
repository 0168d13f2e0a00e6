//! Writing a node back out, with its member order and number spellings intact.

use serde::ser::{Error, Serialize, Serializer};
use serde_json::value::RawValue;

use super::{Kind, Node};

impl Serialize for Node<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.kind() {
            Kind::Null => serializer.serialize_unit(),
            Kind::Bool => self.as_bool().serialize(serializer),
            Kind::String => self.as_str().serialize(serializer),
            Kind::Number => {
                let spelling = self.number_text().unwrap_or_default();
                serde_json::from_str::<&RawValue>(spelling)
                    .map_err(S::Error::custom)?
                    .serialize(serializer)
            }
            Kind::Array => serializer.collect_seq(self.elements()),
            Kind::Object => serializer.collect_map(self.members()),
        }
    }
}

/// A value without the members of some names, at any depth.
struct Without<'a>(Node<'a>, &'a [&'a str]);

impl Serialize for Without<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(node, omitted) = *self;
        match node.kind() {
            Kind::Array => serializer.collect_seq(node.elements().map(|node| Self(node, omitted))),
            Kind::Object => {
                let kept = node.members().filter(|(name, _)| !omitted.contains(name));
                serializer.collect_map(kept.map(|(name, node)| (name, Self(node, omitted))))
            }
            _ => node.serialize(serializer),
        }
    }
}

// Writing parsed JSON to a string has no way to fail.
impl Node<'_> {
    pub fn to_compact(self) -> String {
        serde_json::to_string(&self).unwrap_or_default()
    }

    /// As [`to_pretty`](Self::to_pretty), without the members of these names at any depth.
    pub fn to_pretty_without(self, omitted: &[&str]) -> String {
        serde_json::to_string_pretty(&Without(self, omitted)).unwrap_or_default()
    }
}
