//! Writing a node back out with a few members changed, without copying the rest.

use serde::ser::{Serialize, SerializeMap, Serializer};

use super::Node;

/// An object with some members replaced where they stand, added at its end, or, for `None`, removed.
pub struct Patched<'a, V> {
    pub object: Node<'a>,
    pub changes: Vec<(&'static str, Option<V>)>,
}

impl<V: Serialize> Serialize for Patched<'_, V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        for (name, value) in self.object.members() {
            match self.changes.iter().find(|&&(changed, _)| changed == name) {
                None => map.serialize_entry(name, &value)?,
                Some((_, Some(replacement))) => map.serialize_entry(name, replacement)?,
                Some((_, None)) => {}
            }
        }
        for (name, value) in &self.changes {
            if let Some(value) = value.as_ref().filter(|_| self.object.get(name).is_none()) {
                map.serialize_entry(name, value)?;
            }
        }
        map.end()
    }
}
