//! Filling a built tree's empty arrays with elements that were built apart, as on other threads.

use super::NodeId;
use super::tree::{Slot, Tree};

/// Copies an outline, and puts the elements in on the way. Arrays have to be filled in their order.
pub struct Splicer<'a> {
    outline: &'a Tree,
    tree: Tree,
    /// Where each slot of the outline that has been copied now is.
    moved_to: Vec<usize>,
}

impl<'a> Splicer<'a> {
    /// Room that is not needed of `likely_bytes` is never touched, and is given back.
    pub fn new(outline: &'a Tree, likely_bytes: usize) -> Self {
        let tree = Tree { text: String::with_capacity(likely_bytes), slots: Vec::new() };
        Self { outline, tree, moved_to: Vec::with_capacity(outline.slots.len() + 1) }
    }

    /// Adds the elements of the array that is the root of `more` to the outline's empty `array`.
    pub fn append(&mut self, array: NodeId, more: &Tree) {
        self.copy_outline_before(array.index() + 1);
        let shift = self.tree.text.len();
        let shifted = |slot: &Slot| Slot::new(slot.tag(), slot.start() + shift, slot.extent());
        self.tree.slots.extend(more.slots[1..].iter().map(shifted));
        self.tree.text.push_str(&more.text);
    }

    /// The caller sees to it that all the parts together are within [`Tree::MAX_BUILT_BYTES`].
    pub fn finish(mut self) -> Tree {
        self.copy_outline_before(self.outline.slots.len());
        let Self { outline, mut tree, mut moved_to } = self;
        moved_to.push(tree.slots.len());
        for (index, old) in outline.slots.iter().enumerate().filter(|(_, it)| it.is_container()) {
            let (start, end) = (moved_to[index], moved_to[index + old.width()]);
            tree.slots[start] = Slot::new(old.tag(), tree.slots[start].start(), end - start - 1);
        }
        tree.text.shrink_to_fit();
        tree.slots.shrink_to_fit();
        tree
    }

    fn copy_outline_before(&mut self, end: usize) {
        let Tree { text, slots } = self.outline;
        for index in self.moved_to.len()..end {
            let (slot, next) = (slots[index], slots.get(index + 1));
            self.moved_to.push(self.tree.slots.len());
            self.tree.slots.push(Slot::new(slot.tag(), self.tree.text.len(), slot.extent()));
            self.tree.text.push_str(&text[slot.start()..next.map_or(text.len(), |it| it.start())]);
        }
    }
}
