//! Walking a checked document in constant memory.

use super::Element;
use super::tokens::{StartTag, Token, Tokens, line_at};

/// An element that is still only a position in the text.
#[derive(Debug, Clone, Copy)]
pub struct Section<'a> {
    pub(super) text: &'a str,
    pub(super) tag: StartTag<'a>,
}

impl<'a> Section<'a> {
    /// The elements of this name inside this one, at any depth but not inside each other. The text
    /// is read only as far as the iterator is driven.
    pub fn find(self, name: &str) -> impl Iterator<Item = Self> {
        self.outermost(move |tag| tag.name() == name)
    }

    /// The elements directly inside this one.
    pub fn children(self) -> impl Iterator<Item = Self> {
        self.outermost(|_| true)
    }

    pub fn name(self) -> &'a str {
        self.tag.name()
    }

    fn outermost(self, is_wanted: impl Fn(StartTag<'a>) -> bool) -> impl Iterator<Item = Self> {
        let mut tokens = self.content();
        let (mut depth, mut depth_of_match) = (1_usize, None);
        std::iter::from_fn(move || {
            while depth > 0 {
                match tokens.next()? {
                    Token::Start(tag) => {
                        depth += 1;
                        if depth_of_match.is_none() && is_wanted(tag) {
                            depth_of_match = Some(depth);
                            return Some(Self { tag, ..self });
                        }
                    }
                    Token::End => {
                        depth_of_match.take_if(|matched| *matched == depth);
                        depth -= 1;
                    }
                    _ => {}
                }
            }
            None
        })
    }

    /// The name and attributes, without the content.
    pub fn tag(self) -> Element<'a> {
        Element::empty(self.tag)
    }

    /// The element and all that is in it, as a tree.
    pub fn load(self) -> Element<'a> {
        Element::read(self.tag, &mut self.content())
    }

    /// This reads the text up to here, so it is for messages and not for every finding.
    pub fn line(self) -> usize {
        line_at(self.text, self.tag.offset)
    }

    fn content(self) -> Tokens<'a> {
        let mut tokens = Tokens::new(self.text, self.tag.offset);
        tokens.next();
        tokens
    }
}
