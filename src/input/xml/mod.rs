//! XML of any size, read without holding it as a tree.
//!
//! [`Document::check`] goes through the whole text once and refuses whatever is wrong with it, so
//! nothing after it can fail or stop half way. A [`Section`] is the position of an element, and
//! finds others by reading on from there. [`Section::load`] makes one of them an [`Element`], a
//! small tree that borrows from the text. Names never have their namespace prefixes.

mod document;
mod element;
mod section;
mod ser;
mod tokens;

pub use document::Document;
pub use element::Element;
pub use section::Section;

/// The root's name and attributes, without its content. Nothing past its start tag is read.
pub fn root_tag(text: &str) -> Option<Element<'_>> {
    tokens::Tokens::new(text, 0).start_tags().next().map(Element::empty)
}

/// Whether an element of this name starts anywhere before the text ends or breaks.
pub fn has_element(text: &str, name: &str) -> bool {
    tokens::Tokens::new(text, 0).start_tags().any(|tag| tag.name() == name)
}

#[cfg(test)]
mod tests;
