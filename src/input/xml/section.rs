//! Walking a checked document by its index.

use super::document::Place;
use super::tokens::{Token, Tokens, line_at};
use super::{Document, Element};

/// An element that is still only a position in the text.
#[derive(Debug, Clone, Copy)]
pub struct Section<'a> {
    pub(super) document: &'a Document<'a>,
    /// Among the document's elements.
    pub(super) number: usize,
}

impl Document<'_> {
    pub fn root(&self) -> Section<'_> {
        Section { document: self, number: 0 }
    }
}

impl<'a> Section<'a> {
    /// The elements of this name inside this one, at any depth but not inside each other.
    pub fn find(self, name: &str) -> impl Iterator<Item = Self> {
        let name = self.document.name_number(name);
        self.outermost(move |place| Some(place.name) == name)
    }

    /// The elements directly inside this one.
    pub fn children(self) -> impl Iterator<Item = Self> {
        self.outermost(|_| true)
    }

    pub fn name(self) -> &'a str {
        self.tag().name()
    }

    fn outermost(self, is_wanted: impl Fn(&Place) -> bool) -> impl Iterator<Item = Self> {
        let places = &self.document.places;
        let (mut next, end) = (self.number + 1, places[self.number].end as usize);
        std::iter::from_fn(move || {
            let number = next + places[next..end].iter().position(&is_wanted)?;
            next = places[number].end as usize;
            Some(Self { number, ..self })
        })
    }

    /// The name and attributes, without the content.
    pub fn tag(self) -> Element<'a> {
        self.tokens().start_tags().next().map(Element::empty).unwrap_or_default()
    }

    /// The element and all that is in it, as a tree.
    pub fn load(self) -> Element<'a> {
        let mut tokens = self.tokens();
        match tokens.next() {
            Some(Token::Start(tag)) => Element::read(tag, &mut tokens, self.children().count()),
            _ => Element::default(),
        }
    }

    /// This reads the text up to here, so it is for messages and not for every finding.
    pub fn line(self) -> usize {
        line_at(self.document.text, self.offset())
    }

    fn offset(self) -> usize {
        self.document.places[self.number].offset as usize
    }

    fn tokens(self) -> Tokens<'a> {
        Tokens::new(self.document.text, self.offset())
    }
}
