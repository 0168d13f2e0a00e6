//! XML of any size, read without holding it as a tree.
//!
//! [`Document::check`] goes through the whole text once and refuses whatever is wrong with it, so
//! nothing after it can fail or stop half way. It notes where each element is, in twelve bytes. A
//! [`Section`] is one such position, and finds others among them. [`Section::load`] makes one of them an [`Element`], a
//! small tree that borrows from the text. Names never have their namespace prefixes.

mod document;
mod element;
mod section;
mod ser;
mod tokens;

pub use document::Document;
pub use element::Element;
use memchr::memmem;
pub use section::Section;

/// The root's name and attributes, without its content. Nothing past its start tag is read.
pub fn root_tag(text: &str) -> Option<Element<'_>> {
    tokens::Tokens::new(text, 0).start_tags().next().map(Element::empty)
}

/// Whether an element of this name starts anywhere in the text.
pub fn has_element(text: &str, name: &str) -> bool {
    let Some(first) = memmem::find(text.as_bytes(), name.as_bytes()) else { return false };
    let is_it = |tag: tokens::StartTag<'_>| tag.name() == name;
    // Its first mention is nearly always its tag, and then the text before need not be read.
    let before = &text[..text[..first].rfind('<').unwrap_or(0)];
    let is_unclosed = |(start, end): (&str, &str)| {
        let start = memmem::rfind(before.as_bytes(), start.as_bytes());
        start.is_some_and(|start| !before[start..].contains(end))
    };
    let is_markup =
        ![("<!--", "-->"), ("<![CDATA[", "]]>"), ("<?", "?>")].into_iter().any(is_unclosed);
    (is_markup && root_tag(&text[before.len()..]).is_some_and(|tag| tag.name() == name))
        || tokens::Tokens::new(text, 0).start_tags().any(is_it)
}

#[cfg(test)]
mod tests;
