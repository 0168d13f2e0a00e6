//! A stored row: what a saved document keeps of one finding beyond its result.
//!
//! Rows are text, because indented JSON objects would make a document half as large again. A row
//! is fields with spaces between, each a letter and perhaps a value: `f l=12-14 h=3fa9c2d1e0b7`.
//!
//! Values are percent-encoded.
//!
//! - `r`: how many of the requirement's results are this finding's, if not 1.
//! - `f`, `u`, `o`, `p`: a file, URL, resource or port. Without a value it is the result's `resourceId`,
//!   else the requirement's `sourceLocation`.
//! - `l`, `c`: the line or lines, and the column.
//! - `k`, `t`: positions in `affectedPackages` and in the baseline's stored `targets`.
//! - `s`: the severity, if it is not the requirement's.
//! - `n`: the rule, if the requirement's id holds a line or a counter.
//! - `h`: the hash of its key, matched text or message.
//! - `i`, `v`: the name and the value of the scanner's own fingerprint.
//! - `x`, `w`, `e`: a suppression's kind, reason and expiry.

use std::borrow::Cow;
use std::fmt::{self, Display};

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

use super::fingerprint::TextHash;
use super::location::{Location, Region};
use super::suppression::{Suppression, SuppressionKind};
use crate::base::vocabulary::Vocabulary;
use crate::model::words::Severity;

/// Stands before each row in the line of its requirement.
pub const SEPARATOR: char = '|';
const ESCAPED: &AsciiSet = &CONTROLS.add(b' ').add(b'|').add(b'%');

#[derive(Debug, Clone, PartialEq)]
pub struct Row<'a> {
    /// How many of the requirement's results are this finding's, after those of the rows before it.
    /// With none, it shares those of the row before it.
    pub results: usize,
    /// An empty path or URL stands for the one that the result or the requirement has.
    pub location: Option<Location<'a>>,
    /// A position in the requirement's `affectedPackages`.
    pub package: Option<usize>,
    /// A position in the baseline's targets.
    pub target: usize,
    /// Only if it is not the requirement's.
    pub severity: Option<Severity>,
    /// What stands for the rule in the fingerprint, if the requirement's id is unstable.
    pub rule: Option<Cow<'a, str>>,
    pub hash: Option<TextHash>,
    pub scanner_fingerprint: Option<ScannerFingerprint<'a>>,
    pub suppression: Option<Suppression<'a>>,
}

/// A fingerprint that the scanner made and keeps stable, under the scanner's name for it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ScannerFingerprint<'a> {
    pub name: Cow<'a, str>,
    pub value: Cow<'a, str>,
}

impl Default for Row<'_> {
    fn default() -> Self {
        Self {
            results: 1,
            location: None,
            package: None,
            target: 0,
            severity: None,
            rule: None,
            hash: None,
            scanner_fingerprint: None,
            suppression: None,
        }
    }
}

impl<'a> Row<'a> {
    /// `None` if any field cannot be read, since a row that is half understood could mislead.
    pub fn parse(text: &'a str) -> Option<Self> {
        let mut row = Self::default();
        for field in text.split(' ').filter(|field| !field.is_empty()) {
            let (letter, value) = field.split_once('=').unwrap_or((field, ""));
            row.set(letter, percent_decode_str(value).decode_utf8().ok()?)?;
        }
        Some(row)
    }

    fn set(&mut self, letter: &str, value: Cow<'a, str>) -> Option<()> {
        match letter {
            "r" => self.results = value.parse().ok()?,
            "f" => self.location = Some(Location::File { path: value, region: Region::default() }),
            "l" => *self.region()? = Region::parse(Some(&value), None),
            "c" => self.region()?.column = Some(value.parse().ok()?),
            "u" => self.location = Some(Location::Url(value)),
            "o" => self.location = Some(Location::Resource(value)),
            "p" => {
                let (number, protocol) = value.split_once('/').unwrap_or((&value, ""));
                let (number, protocol) = (number.parse().ok()?, protocol.to_owned().into());
                self.location = Some(Location::Port { number, protocol });
            }
            "k" => self.package = Some(value.parse().ok()?),
            "t" => self.target = value.parse().ok()?,
            "s" => self.severity = Some(Severity::from_name(&value)?),
            "n" => self.rule = Some(value),
            "h" => self.hash = Some(TextHash::parse(&value)?),
            "i" => {
                self.scanner_fingerprint =
                    Some(ScannerFingerprint { name: value, value: "".into() });
            }
            "v" => self.scanner_fingerprint.as_mut()?.value = value,
            "x" => {
                let kind = SuppressionKind::from_name(&value)?;
                self.suppression = Some(Suppression::new(kind, None::<&str>));
            }
            "w" => self.suppression.as_mut()?.reason = value,
            "e" => self.suppression.as_mut()?.until = Some(value.parse().ok()?),
            _ => return None,
        }
        Some(())
    }

    fn region(&mut self) -> Option<&mut Region> {
        match self.location.as_mut()? {
            Location::File { region, .. } => Some(region),
            Location::Url(_) | Location::Port { .. } | Location::Resource(_) => None,
        }
    }
}

impl Display for Row<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = Fields { out: f, is_first: true };
        fields.optional('r', Some(self.results).filter(|&results| results != 1))?;
        match &self.location {
            Some(Location::File { path, region }) => {
                fields.text('f', path)?;
                match (region.line, region.end_line) {
                    (Some(first), Some(last)) => {
                        fields.value('l', format_args!("{first}-{last}"))?;
                    }
                    (line, _) => fields.optional('l', line)?,
                }
                fields.optional('c', region.column)?;
            }
            Some(Location::Url(url)) => fields.text('u', url)?,
            Some(Location::Resource(resource)) => fields.text('o', resource)?,
            Some(port @ Location::Port { .. }) => fields.text('p', &port.to_string())?,
            None => {}
        }
        fields.optional('k', self.package)?;
        fields.optional('t', Some(self.target).filter(|&target| target != 0))?;
        fields.optional('s', self.severity)?;
        if let Some(rule) = &self.rule {
            fields.text('n', rule)?;
        }
        fields.optional('h', self.hash)?;
        if let Some(ScannerFingerprint { name, value }) = &self.scanner_fingerprint {
            fields.text('i', name)?;
            fields.text('v', value)?;
        }
        if let Some(Suppression { kind, reason, until }) = &self.suppression {
            fields.value('x', kind)?;
            fields.text('w', reason)?;
            fields.optional('e', *until)?;
        }
        Ok(())
    }
}

struct Fields<'f, 'o> {
    out: &'f mut fmt::Formatter<'o>,
    is_first: bool,
}

impl Fields<'_, '_> {
    fn letter(&mut self, letter: char) -> fmt::Result {
        let space = if std::mem::take(&mut self.is_first) { "" } else { " " };
        write!(self.out, "{space}{letter}")
    }

    fn value(&mut self, letter: char, value: impl Display) -> fmt::Result {
        self.letter(letter)?;
        write!(self.out, "={value}")
    }

    fn optional(&mut self, letter: char, value: Option<impl Display>) -> fmt::Result {
        value.map_or(Ok(()), |value| self.value(letter, value))
    }

    fn text(&mut self, letter: char, text: &str) -> fmt::Result {
        if text.is_empty() {
            return self.letter(letter);
        }
        self.value(letter, utf8_percent_encode(text, ESCAPED))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    #[test]
    fn version_1_reads_as_it_was_written() {
        let text = "r=2 f=a%20b.py l=12-14 c=3 k=1 t=4 s=low n=rule h=00000000002a i=own v=1:1 \
                    x=falsePositive w=Test%7Cdata e=2030-01-01T00:00:00Z";
        let row = Row::parse(text).unwrap();
        assert_eq!(row.location.as_ref().unwrap().to_string(), "a b.py:12");
        assert_eq!(row.suppression.as_ref().unwrap().reason, "Test|data");
        assert_eq!(row.to_string(), text);
    }

    #[test]
    fn a_row_that_is_half_understood_is_not_read() {
        for text in ["z=1", "l=12", "s=dire", "w=reason", "h=12", "p=http", "r=-1"] {
            assert_eq!(Row::parse(text), None, "{text}");
        }
    }

    proptest! {
        #![proptest_config(seeded(200))]
        #[test]
        fn any_text_survives(text in "[ -~é\n\t]{0,12}") {
            let row = Row {
                location: Some(Location::Resource(text.as_str().into())),
                suppression: Some(Suppression::new(SuppressionKind::Accepted, Some(text.as_str()))),
                ..Row::default()
            };
            let printed = row.to_string();
            prop_assert!(!printed.contains(SEPARATOR));
            prop_assert_eq!(Row::parse(&printed), Some(row));
        }
    }
}
