//! Reports that come as one value or as several.

use crate::input::json::Node;

/// The elements of an array or of NDJSON, or else the value itself.
pub fn one_or_many(root: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    root.elements().chain((!root.is_array()).then_some(root)).filter(|node| !node.is_null())
}
