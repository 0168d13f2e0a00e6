//! Reading values out of a [`Tree`].

use std::fmt;
use std::ops::Range;

use super::tree::{NodeId, Slot, Tag, Tree};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Null,
    Bool,
    Number,
    String,
    Array,
    Object,
}

/// One value in a [`Tree`]. Asking for the wrong kind gives `None` or nothing to iterate.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    tree: &'a Tree,
    id: NodeId,
}

impl Tree {
    pub fn root(&self) -> Node<'_> {
        self.node(NodeId::ROOT)
    }

    /// The node behind an id that one of this tree's nodes gave out.
    pub fn node(&self, id: NodeId) -> Node<'_> {
        Node::new(self, id)
    }
}

impl<'a> Node<'a> {
    pub(super) fn new(tree: &'a Tree, id: NodeId) -> Self {
        Self { tree, id }
    }

    pub fn id(self) -> NodeId {
        self.id
    }

    pub fn tree(self) -> &'a Tree {
        self.tree
    }

    pub fn kind(self) -> Kind {
        match self.slot().tag() {
            Tag::Null => Kind::Null,
            Tag::False | Tag::True => Kind::Bool,
            Tag::Number => Kind::Number,
            Tag::String | Tag::ShadowedName => Kind::String,
            Tag::Array => Kind::Array,
            Tag::Object => Kind::Object,
        }
    }

    pub fn is_null(self) -> bool {
        self.kind() == Kind::Null
    }

    pub fn is_array(self) -> bool {
        self.kind() == Kind::Array
    }

    pub fn is_object(self) -> bool {
        self.kind() == Kind::Object
    }

    pub fn as_bool(self) -> Option<bool> {
        match self.slot().tag() {
            Tag::False => Some(false),
            Tag::True => Some(true),
            _ => None,
        }
    }

    pub fn as_str(self) -> Option<&'a str> {
        self.text_of(Tag::String)
    }

    /// A number as the file spells it.
    pub fn number_text(self) -> Option<&'a str> {
        self.text_of(Tag::Number)
    }

    pub fn as_f64(self) -> Option<f64> {
        self.number_text()?.parse().ok()
    }

    /// The member of an object with this name.
    pub fn get(self, name: &str) -> Option<Self> {
        let (Elements { tree, mut next, end }, name) = (self.members().rest, name.as_bytes());
        while next < end {
            let key = tree.slots[next];
            // Comparing lengths first leaves most of the text untouched, and first bytes most of the rest.
            if key.extent() == name.len() && key.tag() == Tag::String {
                let text = &tree.text.as_bytes()[key.span()];
                if text.first() == name.first() && text == name {
                    return Some(tree.node(NodeId::at(next + 1)));
                }
            }
            next += 1 + tree.slots[next + 1].width();
        }
        None
    }

    /// The member with this name, if it is a string.
    pub fn str(self, name: &str) -> Option<&'a str> {
        self.get(name)?.as_str()
    }

    /// The member with this name, if it is a string or a number, as the file spells it.
    pub fn scalar(self, name: &str) -> Option<&'a str> {
        self.get(name).and_then(|value| value.as_str().or_else(|| value.number_text()))
    }

    /// The value that these names lead to, each a member of the one before.
    pub fn at(self, path: &[&str]) -> Option<Self> {
        path.iter().try_fold(self, |node, name| node.get(name))
    }

    pub fn has_list(self, name: &str) -> bool {
        self.get(name).is_some_and(Self::is_array)
    }

    pub fn has_object(self, name: &str) -> bool {
        self.get(name).is_some_and(Self::is_object)
    }

    /// The elements of the member with this name, if it is an array.
    pub fn list(self, name: &str) -> Elements<'a> {
        self.get(name).map_or(self.no_children(), Self::elements)
    }

    pub fn elements(self) -> Elements<'a> {
        self.children_of(Tag::Array)
    }

    pub fn members(self) -> Members<'a> {
        Members { rest: self.children_of(Tag::Object) }
    }

    /// How many members an object has. Unlike counting [`Self::members`], this reads no text.
    pub fn member_count(self) -> usize {
        let (Elements { tree, mut next, end }, mut count) = (self.members().rest, 0);
        while next < end {
            count += usize::from(tree.slots[next].tag() == Tag::String);
            next += 1 + tree.slots[next + 1].width();
        }
        count
    }

    /// The stretch of the tree's text that holds every string in this value.
    pub fn around_strings(self) -> Range<usize> {
        let first = self.slot();
        let last = self.tree.slots[self.id.index() + first.width() - 1];
        first.start()..if last.tag() == Tag::String { last.span().end } else { last.start() }
    }

    /// The strings in this value, at any depth, that have this byte. The names of members are among them.
    pub fn strings_with(self, byte: u8) -> impl Iterator<Item = &'a str> {
        let slots = &self.tree.slots[self.id.index()..][..self.slot().width()];
        let (text, mut unsearched) = (&self.tree.text, self.around_strings());
        std::iter::from_fn(move || {
            loop {
                let found = memchr::memchr(byte, text.as_bytes().get(unsearched.clone())?)?;
                let at = unsearched.start + found;
                let slot = slots[slots.partition_point(|slot| slot.start() <= at) - 1];
                // Unescaping leaves the old end of a string behind its new one.
                if slot.tag() == Tag::String && slot.span().contains(&at) {
                    unsearched.start = slot.span().end;
                    return text.get(slot.span());
                }
                unsearched.start = at + 1;
            }
        })
    }

    /// Whether this is an array or object with something in it.
    pub fn has_children(self) -> bool {
        self.slot().width() > 1
    }

    /// Whether both hold the same value, whatever the order of members and the spelling of numbers.
    pub fn same_as(self, other: Node<'_>) -> bool {
        match (self.kind(), other.kind()) {
            (Kind::Null, Kind::Null) => true,
            (Kind::Bool, Kind::Bool) => self.as_bool() == other.as_bool(),
            (Kind::String, Kind::String) => self.as_str() == other.as_str(),
            (Kind::Number, Kind::Number) => self.as_f64() == other.as_f64(),
            (Kind::Array, Kind::Array) => {
                self.elements().count() == other.elements().count()
                    && self.elements().zip(other.elements()).all(|(a, b)| a.same_as(b))
            }
            (Kind::Object, Kind::Object) => {
                let (ours, theirs) = (self.sorted_members(), other.sorted_members());
                ours.len() == theirs.len()
                    && ours.iter().zip(theirs).all(|(a, b)| a.0 == b.0 && a.1.same_as(b.1))
            }
            _ => false,
        }
    }

    /// The members in the order of their names' bytes.
    pub fn sorted_members(self) -> Vec<(&'a str, Self)> {
        let mut members: Vec<_> = self.members().collect();
        members.sort_unstable_by_key(|&(name, _)| name);
        members
    }

    /// The source line, from 1. For many nodes, [`Tree::lines`] is quicker.
    pub fn line(self) -> usize {
        self.tree.lines([self.id])[0]
    }

    fn slot(self) -> Slot {
        self.tree.slots[self.id.index()]
    }

    fn text_of(self, tag: Tag) -> Option<&'a str> {
        let slot = self.slot();
        if slot.tag() == tag { self.tree.text.get(slot.span()) } else { None }
    }

    fn children_of(self, tag: Tag) -> Elements<'a> {
        let (slot, index) = (self.slot(), self.id.index());
        if slot.tag() == tag {
            Elements { tree: self.tree, next: index + 1, end: index + slot.width() }
        } else {
            self.no_children()
        }
    }

    fn no_children(self) -> Elements<'a> {
        Elements { tree: self.tree, next: 0, end: 0 }
    }
}

impl fmt::Debug for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.to_compact())
    }
}

/// The elements of an array.
#[derive(Clone)]
pub struct Elements<'a> {
    tree: &'a Tree,
    next: usize,
    end: usize,
}

impl Elements<'_> {
    /// Only those whose ids are in this range.
    #[must_use]
    pub fn among(mut self, ids: Range<NodeId>) -> Self {
        while self.next < ids.start.index() && self.next().is_some() {}
        Self { end: self.end.min(ids.end.index()), ..self }
    }
}

impl<'a> Iterator for Elements<'a> {
    type Item = Node<'a>;

    #[inline]
    fn next(&mut self) -> Option<Node<'a>> {
        if self.next >= self.end {
            return None;
        }
        let node = self.tree.node(NodeId::at(self.next));
        self.next += node.slot().width();
        Some(node)
    }
}

/// The members of an object, each name once.
#[derive(Clone)]
pub struct Members<'a> {
    /// Names and values in turn.
    rest: Elements<'a>,
}

impl<'a> Iterator for Members<'a> {
    type Item = (&'a str, Node<'a>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let (name, value) = (self.rest.next()?, self.rest.next()?);
            if let Some(name) = name.as_str() {
                return Some((name, value));
            }
        }
    }
}
