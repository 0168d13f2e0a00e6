//! quick-xml's events, cut down to those that matter and borrowed from the text.

use std::borrow::Cow;

use quick_xml::events::attributes::Attributes;
use quick_xml::events::{BytesRef, Event};
use quick_xml::{Error, Reader, XmlVersion};

pub enum Token<'a> {
    Start(StartTag<'a>),
    End,
    /// Characters as they are written, in a CDATA section or outside one.
    Text(Cow<'a, str>),
    Reference(BytesRef<'a>),
    Doctype(Cow<'a, str>),
}

#[derive(Debug, Clone, Copy)]
pub struct StartTag<'a> {
    /// Of its `<` in the text.
    pub offset: usize,
    qualified_name: &'a str,
    /// The name and the attributes.
    inside: &'a str,
}

impl<'a> StartTag<'a> {
    pub fn name(self) -> &'a str {
        self.qualified_name.split_once(':').map_or(self.qualified_name, |(_, name)| name)
    }

    /// Names and values, without namespace declarations.
    pub fn attributes(self) -> impl Iterator<Item = Result<(&'a str, Cow<'a, str>), Error>> {
        Attributes::new(self.inside, self.qualified_name.len())
            .filter(|found| !matches!(found, Ok(it) if it.key.as_namespace_binding().is_some()))
            .map(|attribute| {
                let attribute = attribute?;
                let value = attribute.normalized_value(XmlVersion::Implicit1_0)?;
                Ok((attribute.key.local_name().into_inner(), value))
            })
    }
}

/// As an iterator this ends at the first fault, of which a checked document has none.
pub struct Tokens<'a> {
    text: &'a str,
    /// Where in the text the reader began.
    origin: usize,
    reader: Reader<&'a [u8]>,
    /// Where the last token, or the fault in its place, starts.
    pub offset: usize,
    /// The last tag was `<empty/>`, and its end is still to be reported.
    end_is_due: bool,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str, origin: usize) -> Self {
        let reader = Reader::from_str(text.get(origin..).unwrap_or_default());
        Self { text, origin, reader, offset: origin, end_is_due: false }
    }

    pub fn read(&mut self) -> Result<Option<Token<'a>>, Error> {
        if std::mem::take(&mut self.end_is_due) {
            return Ok(Some(Token::End));
        }
        loop {
            let read = usize::try_from(self.reader.buffer_position());
            let offset = read.map_or(self.text.len(), |read| self.origin + read);
            self.offset = offset;
            let event = self.reader.read_event()?;
            self.end_is_due = matches!(event, Event::Empty(_));
            return Ok(Some(match event {
                Event::Start(tag) | Event::Empty(tag) => {
                    // The event lends its parts only for as long as it lives itself.
                    let leading = |len| self.text.get(offset + 1..offset + 1 + len);
                    Token::Start(StartTag {
                        offset,
                        qualified_name: leading(tag.name().0.len()).unwrap_or_default(),
                        inside: leading(tag.len()).unwrap_or_default(),
                    })
                }
                Event::End(_) => Token::End,
                Event::Text(text) => Token::Text(text.into_inner()),
                Event::CData(text) => Token::Text(text.into_inner()),
                Event::GeneralRef(reference) => Token::Reference(reference),
                Event::DocType(text) => Token::Doctype(text.into_inner()),
                Event::Comment(_) | Event::Decl(_) | Event::PI(_) => continue,
                Event::Eof => return Ok(None),
            }));
        }
    }

    pub fn start_tags(self) -> impl Iterator<Item = StartTag<'a>> {
        self.filter_map(|token| if let Token::Start(tag) = token { Some(tag) } else { None })
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        self.read().ok().flatten()
    }
}

/// The character that `&lt;` or `&#60;` stands for.
pub fn resolve(reference: &BytesRef<'_>) -> Option<char> {
    let entity = || quick_xml::escape::resolve_predefined_entity(reference)?.chars().next();
    reference.resolve_char_ref().ok()?.or_else(entity)
}

pub fn line_at(text: &str, offset: usize) -> usize {
    1 + memchr::memchr_iter(b'\n', &text.as_bytes()[..offset.min(text.len())]).count()
}
