//! One element as a tree.

use std::borrow::Cow;

use super::tokens::{StartTag, Token, Tokens, resolve};

/// Its text is borrowed from the input, unless references or line ends had to be changed in it.
#[derive(Debug, Default)]
pub struct Element<'a> {
    name: &'a str,
    pub(super) attributes: Vec<(&'a str, Cow<'a, str>)>,
    content: Vec<Content<'a>>,
}

#[derive(Debug)]
enum Content<'a> {
    Text(Cow<'a, str>),
    Child(Element<'a>),
}

impl<'a> Element<'a> {
    /// An element with children that hold only text, for a record that came in another syntax.
    pub fn of(
        name: &'a str,
        attributes: impl IntoIterator<Item = (&'a str, Cow<'a, str>)>,
        children: impl IntoIterator<Item = (&'a str, Cow<'a, str>)>,
    ) -> Self {
        let child = |(name, text)| {
            Content::Child(Self { name, content: vec![Content::Text(text)], ..Self::default() })
        };
        let content = children.into_iter().map(child).collect();
        Self { name, attributes: attributes.into_iter().collect(), content }
    }

    pub fn name(&self) -> &'a str {
        self.name
    }

    /// The attribute's value, trimmed. A blank one counts as absent.
    pub fn attribute(&self, name: &str) -> Option<Cow<'a, str>> {
        self.attributes.iter().find(|(key, _)| *key == name).and_then(|(_, value)| trimmed(value))
    }

    pub fn child(&self, name: &str) -> Option<&Self> {
        self.children(name).next()
    }

    pub fn children(&self, name: &str) -> impl Iterator<Item = &Self> {
        self.elements().filter(move |child| child.name == name)
    }

    /// The elements of this name at any depth, in the order of the text.
    pub fn descendants(&self, name: &str) -> impl Iterator<Item = &Self> {
        self.walk().filter_map(Content::element).filter(move |element| element.name == name)
    }

    /// All the text inside, that of descendants included, trimmed. Blank text counts as absent.
    pub fn text(&self) -> Option<Cow<'a, str>> {
        match self.content.as_slice() {
            [Content::Text(text)] => trimmed(text),
            _ => trimmed(&self.walk().filter_map(Content::text).collect()),
        }
    }

    /// As [`text`](Self::text), with what `fill` gives for an element written where that starts.
    pub fn text_with(&self, fill: impl Fn(&Self) -> Option<String>) -> Option<Cow<'a, str>> {
        if self.elements().next().is_none() {
            return self.text();
        }
        let pieces = self.walk().filter_map(|content| match content {
            Content::Text(text) => Some(Cow::Borrowed(&**text)),
            Content::Child(element) => fill(element).map(Cow::Owned),
        });
        trimmed(&Cow::Owned(pieces.collect::<String>()))
    }

    /// The [text](Self::text) of the first child of this name.
    pub fn child_text(&self, name: &str) -> Option<Cow<'a, str>> {
        self.child(name)?.text()
    }

    /// The [text](Self::text) of each child of this name.
    pub fn child_texts(&self, name: &str) -> impl Iterator<Item = Cow<'a, str>> {
        self.children(name).filter_map(Self::text)
    }

    /// The element that these names lead to, each the first such child of the one before.
    pub fn at(&self, path: &[&str]) -> Option<&Self> {
        path.iter().try_fold(self, |element, name| element.child(name))
    }

    /// The element without its children of these names.
    #[must_use]
    pub fn without(mut self, names: &[&str]) -> Self {
        self.content.retain(|content| content.element().is_none_or(|it| !names.contains(&it.name)));
        self
    }

    /// The children, whatever their names.
    pub fn elements(&self) -> impl Iterator<Item = &Self> {
        self.content.iter().filter_map(Content::element)
    }

    /// The text that is in no child, untrimmed.
    pub fn own_text(&self) -> Cow<'_, str> {
        match self.content.as_slice() {
            [Content::Text(text)] => Cow::Borrowed(text),
            content => content.iter().filter_map(Content::text).collect(),
        }
    }

    pub(super) fn empty(tag: StartTag<'a>) -> Self {
        let attributes = tag.attributes().map_while(Result::ok).collect();
        Self { name: tag.name(), attributes, content: Vec::new() }
    }

    /// Reads up to the tag's end. The document's check has bounded the recursion. `child_count` is a
    /// hint, and 0 if it is not known.
    pub(super) fn read(tag: StartTag<'a>, tokens: &mut Tokens<'a>, child_count: usize) -> Self {
        let mut element = Self::empty(tag);
        if child_count > 0 {
            // Line breaks stand around the children.
            element.content.reserve_exact(2 * child_count + 1);
        }
        while let Some(token) = tokens.next() {
            match token {
                Token::Start(tag) => {
                    element.content.push(Content::Child(Self::read(tag, tokens, 0)));
                }
                Token::End => break,
                Token::Text(text) if memchr::memchr(b'\r', text.as_bytes()).is_some() => {
                    element.append(text.replace("\r\n", "\n").replace('\r', "\n").into());
                }
                Token::Text(text) => element.append(text),
                Token::Reference(reference) => {
                    let character = resolve(&reference).unwrap_or(char::REPLACEMENT_CHARACTER);
                    element.append_copy(character.encode_utf8(&mut [0; 4]));
                }
                Token::Doctype(_) => {}
            }
        }
        element
    }

    fn append(&mut self, more: Cow<'a, str>) {
        match self.content.last() {
            Some(Content::Text(_)) => self.append_copy(&more),
            // Most elements hold one text, and a list would begin with room for four.
            None if self.content.capacity() == 0 => self.content = vec![Content::Text(more)],
            None | Some(Content::Child(_)) => self.content.push(Content::Text(more)),
        }
    }

    fn append_copy(&mut self, more: &str) {
        match self.content.last_mut() {
            Some(Content::Text(text)) => text.to_mut().push_str(more),
            _ => self.content.push(Content::Text(more.to_owned().into())),
        }
    }

    /// Everything inside, depth first.
    fn walk(&self) -> impl Iterator<Item = &Content<'a>> {
        let mut levels = vec![self.content.iter()];
        std::iter::from_fn(move || {
            loop {
                if let Some(content) = levels.last_mut()?.next() {
                    levels.extend(content.element().map(|child| child.content.iter()));
                    return Some(content);
                }
                levels.pop();
            }
        })
    }
}

impl<'a> Content<'a> {
    fn element(&self) -> Option<&Element<'a>> {
        if let Self::Child(element) = self { Some(element) } else { None }
    }

    fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }
}

fn trimmed<'a>(text: &Cow<'a, str>) -> Option<Cow<'a, str>> {
    match text {
        Cow::Borrowed(text) => crate::base::text::non_blank(text).map(Cow::Borrowed),
        Cow::Owned(text) => crate::base::text::non_blank(text).map(|text| text.to_owned().into()),
    }
}
