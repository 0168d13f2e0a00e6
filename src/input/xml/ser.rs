//! An element as JSON.
//!
//! One that holds only text is a string. Any other is an object of its attributes as `@name`, its
//! children by name, and its own text as `#text`. Children that share a name make a list.

use indexmap::IndexMap;
use serde::ser::{Serialize, SerializeMap, Serializer};

use super::Element;
use crate::text::non_blank;

impl Serialize for Element<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut children: IndexMap<&str, Vec<&Self>> = IndexMap::new();
        for child in self.elements() {
            children.entry(child.name()).or_default().push(child);
        }
        let text = self.own_text();
        if children.is_empty() && self.attributes.is_empty() {
            return serializer.serialize_str(&text);
        }

        let mut object = serializer.serialize_map(None)?;
        for (name, value) in &self.attributes {
            object.serialize_entry(&format_args!("@{name}"), value)?;
        }
        for (name, namesakes) in &children {
            match namesakes.as_slice() {
                [only] => object.serialize_entry(name, only)?,
                several => object.serialize_entry(name, several)?,
            }
        }
        if let Some(text) = non_blank(&text) {
            object.serialize_entry("#text", text)?;
        }
        object.end()
    }
}

impl Element<'_> {
    /// The element as JSON indented by two spaces.
    pub fn to_pretty(&self) -> String {
        // Writing strings and lists of them to a string has no way to fail.
        serde_json::to_string_pretty(self).unwrap_or_default()
    }
}
