//! The one pass that decides whether a text is XML that we read.

use hashbrown::HashMap;
use quick_xml::errors::{Error, IllFormedError, SyntaxError};

use super::Section;
use super::tokens::{StartTag, Token, Tokens, line_at, resolve};
use crate::input::Repair;
use crate::input::json::MAX_DEPTH;
use crate::text::{clip, quoted};

/// A loaded element takes some ninety bytes, so `<a/><a/>…` would take twenty times its size.
const MIN_BYTES_PER_ELEMENT: usize = 16;

/// This many elements are allowed however short they are.
const FREE_ELEMENTS: usize = 1_000_000;

/// Text that is known to be whole, well formed and within the limits.
#[derive(Debug)]
pub struct Document<'a> {
    text: &'a str,
    root: StartTag<'a>,
    census: Census<'a>,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {fault}")]
pub struct XmlError {
    line: usize,
    fault: Fault,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
enum Fault {
    #[error("the XML is not well formed: {0}")]
    Malformed(String),
    #[error("the XML stops before its root element ends, so it is probably truncated")]
    Truncated,
    #[error("the XML declares entities, which are not accepted")]
    DeclaresEntities,
    #[error("the XML's elements nest more than {MAX_DEPTH} deep")]
    TooDeep,
    #[error("the XML holds more than {limit} elements, far more than scan results of its size do")]
    TooManyElements { limit: usize },
}

impl<'a> Document<'a> {
    pub fn check(text: &'a str) -> Result<Self, XmlError> {
        let mut tokens = Tokens::new(text, 0);
        let mut census = Census {
            limit: FREE_ELEMENTS.max(text.len() / MIN_BYTES_PER_ELEMENT),
            ..Census::default()
        };
        let error = |fault, offset| XmlError { line: line_at(text, offset), fault };
        loop {
            let token = tokens.read();
            let offset = tokens.offset;
            let rest = text.get(offset..).unwrap_or_default();
            match token.map_err(|cause| error(Fault::of(&cause, rest), offset))? {
                Some(token) => census
                    .admit(token)
                    .map_err(|fault| error(fault, offset + rest.len() - rest.trim_start().len()))?,
                None => match census.root {
                    Some(root) if census.depth == 0 => return Ok(Self { text, root, census }),
                    _ => return Err(error(Fault::Truncated, text.trim_end().len())),
                },
            }
        }
    }

    pub fn root(&self) -> Section<'a> {
        Section { text: self.text, tag: self.root }
    }

    /// What reading the text will change in it.
    pub fn repair(&self) -> Option<Repair> {
        let count = self.census.invalid_references;
        (count > 0).then_some(Repair::InvalidReferences(count))
    }

    /// How many elements have this name, wherever they are. The counts come from the flat run of
    /// start tags, and so can catch out a walk through the sections.
    pub fn count(&self, name: &str) -> usize {
        self.census.elements.get(name).copied().unwrap_or_default()
    }

    /// How many `group` elements have no `member` before the next of them starts.
    pub fn count_without(&self, group: &str, member: &str) -> usize {
        let (mut empty, mut awaits_member) = (0, false);
        for name in Tokens::new(self.text, 0).start_tags().map(StartTag::name) {
            if name == group {
                (empty, awaits_member) = (empty + 1, true);
            } else if name == member && awaits_member {
                (empty, awaits_member) = (empty - 1, false);
            }
        }
        empty
    }
}

/// What the check has seen so far.
#[derive(Debug, Default)]
struct Census<'a> {
    root: Option<StartTag<'a>>,
    depth: usize,
    /// How many elements there are, and may be.
    total: usize,
    limit: usize,
    elements: HashMap<&'a str, usize>,
    invalid_references: usize,
}

impl<'a> Census<'a> {
    fn admit(&mut self, token: Token<'a>) -> Result<(), Fault> {
        let malformed = |why: &str| Err(Fault::Malformed(why.to_owned()));
        match token {
            Token::Start(_) if self.depth == MAX_DEPTH => return Err(Fault::TooDeep),
            Token::Start(_) if self.total == self.limit => {
                return Err(Fault::TooManyElements { limit: self.limit });
            }
            Token::Start(_) if self.depth == 0 && self.root.is_some() => {
                return malformed("it has a second root element");
            }
            Token::Start(tag) if tag.name().is_empty() => return malformed("a tag has no name"),
            Token::Start(tag) => {
                if let Some(cause) = tag.attributes().find_map(Result::err) {
                    return Err(Fault::malformed(&cause));
                }
                self.root.get_or_insert(tag);
                self.depth += 1;
                self.total += 1;
                *self.elements.entry(tag.name()).or_default() += 1;
            }
            Token::End => self.depth = self.depth.saturating_sub(1),
            Token::Doctype(text) if text.contains("<!ENTITY") => {
                return Err(Fault::DeclaresEntities);
            }
            Token::Doctype(_) => {}
            Token::Text(text) if self.depth > 0 || text.trim().is_empty() => {}
            Token::Reference(reference) if self.depth > 0 => match resolve(&reference) {
                Some(_) => {}
                None if reference.is_char_ref() => self.invalid_references += 1,
                None => return malformed(&format!("the entity {} is unknown", quoted(&reference))),
            },
            Token::Text(_) | Token::Reference(_) => {
                return malformed("it has text outside its root element");
            }
        }
        Ok(())
    }
}

impl Fault {
    /// `rest` is the text from the token at fault to the end.
    fn of(cause: &Error, rest: &str) -> Self {
        let is_unclosed = match cause {
            Error::Syntax(SyntaxError::InvalidBangMarkup)
            | Error::IllFormed(IllFormedError::UnclosedReference) => !rest.contains('>'),
            Error::Syntax(_) => true,
            _ => false,
        };
        if is_unclosed { Self::Truncated } else { Self::malformed(cause) }
    }

    fn malformed(cause: &Error) -> Self {
        // The outer errors name only the kind of fault.
        let causes = std::iter::successors(Some(cause as &dyn std::error::Error), |it| it.source());
        let message = causes.last().map(ToString::to_string).unwrap_or_default();
        Self::Malformed(clip(&message, 200).replace(char::is_control, " "))
    }
}
