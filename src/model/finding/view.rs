//! A finding as a document states it, before any rule is applied.

use std::borrow::Cow;

use super::location::{Location, Region, plain_path};
use super::read;
use super::row::Row;
use super::suppression::Suppression;
use super::table::Entry;
use crate::base::text::non_blank;
use crate::input::json::Node;
use crate::model::package::Package;
use crate::model::target::Target;
use crate::model::words::{Severity, Status};
use crate::model::{Baseline, Document, Requirement};

/// One rule, at one place, in one target.
#[derive(Clone, Copy)]
pub struct Finding<'a> {
    document: &'a Document,
    entry: &'a Entry,
}

/// Whether only a requirement's `code` can tell if this is a scanned file or an InSpec test.
pub fn may_be_control(source: &str) -> bool {
    source.trim().rsplit_once('.').is_some_and(|(_, extension)| extension == "rb")
}

impl Document {
    /// In the order of the document. The first call builds the table.
    pub fn findings(&self) -> impl ExactSizeIterator<Item = Finding<'_>> + Clone {
        self.finding_entries().iter().map(move |entry| Finding { document: self, entry })
    }

    fn finding_entries(&self) -> &[Entry] {
        self.findings.get_or_init(|| read::entries(self))
    }
}

impl<'a> Requirement<'a> {
    /// None for a placeholder or a scan error.
    pub fn findings(self) -> impl ExactSizeIterator<Item = Finding<'a>> + Clone {
        let document = self.document;
        let node_of = |entry: &Entry| document.index.requirements[entry.requirement as usize].node;
        let entries = document.finding_entries();
        let start = entries.partition_point(|entry| node_of(entry) < self.row.node);
        let end = entries.partition_point(|entry| node_of(entry) <= self.row.node);
        entries[start..end].iter().map(move |entry| Finding { document, entry })
    }
}

impl<'a> Finding<'a> {
    /// Its position among the findings of its document.
    pub fn position(self) -> usize {
        self.entry.position as usize
    }

    pub fn requirement(self) -> Requirement<'a> {
        let row = &self.document.index.requirements[self.entry.requirement as usize];
        Requirement { document: self.document, row }
    }

    pub fn baseline(self) -> Baseline<'a> {
        let row = &self.document.index.baselines[self.entry.baseline as usize];
        Baseline { document: self.document, row }
    }

    /// As the scanner reported it, before suppression and overrides.
    pub fn reported_status(self) -> Status {
        self.entry.status
    }

    /// Only if it is not the requirement's.
    pub fn own_severity(self) -> Option<Severity> {
        self.entry.severity
    }

    pub fn target(self) -> Option<&'a Target<'static>> {
        self.baseline().targets().get(self.entry.target as usize)
    }

    pub fn package(self) -> Option<Package<'a>> {
        Package::read(self.document.tree.node(self.entry.package?))
    }

    /// A file's path is in its plain spelling.
    pub fn location(self) -> Option<Location<'a>> {
        let Some(row) = self.row() else { return self.derived_location() };
        let or_result_s = |text: Cow<'a, str>| {
            if text.is_empty() { self.stated_place().unwrap_or_default().into() } else { text }
        };
        Some(match row.location? {
            Location::File { path, region } => {
                Location::File { path: plain_path(or_result_s(path)), region }
            }
            Location::Url(url) => Location::Url(or_result_s(url)),
            Location::Resource(resource) => Location::Resource(or_result_s(resource)),
            port @ Location::Port { .. } => port,
        })
    }

    pub fn suppression(self) -> Option<Suppression<'a>> {
        if self.entry.is_suppressed { self.row()?.suppression } else { None }
    }

    pub fn scanner_fingerprint(self) -> Option<super::ScannerFingerprint<'a>> {
        self.row()?.scanner_fingerprint
    }

    /// What was tested or found, in the scanner's words.
    pub fn description(self) -> &'a str {
        self.result().str("codeDesc").unwrap_or_default()
    }

    pub fn message(self) -> Option<&'a str> {
        self.result().str("message")
    }

    /// Whether it is worked out from plain HDF, for want of a row that can be trusted.
    pub fn is_derived(self) -> bool {
        self.entry.row.is_none()
    }

    pub(super) fn row(self) -> Option<Row<'a>> {
        let (line, span) = self.entry.row.as_ref()?;
        let text = self.document.tree.node(*line).as_str()?;
        Row::parse(text.get(span.start as usize..span.end as usize)?)
    }

    /// The location that plain HDF gives, which is all that other programs write.
    pub fn derived_location(self) -> Option<Location<'a>> {
        let (result, source) = (self.result(), self.source_location());
        let own_place = result.str("resourceId").and_then(non_blank);
        let place = own_place.or_else(|| self.scanned_source())?;
        if place.starts_with("http") && place.contains("://") {
            return Some(Location::Url(place.into()));
        }
        if own_place.is_some() && result.str("resource") != Some("file") {
            return Some(Location::Resource(place.into()));
        }
        let is_there = |source: &Node<'_>| source.str("ref").map(str::trim) == Some(place);
        let source = source.filter(|source| self.entry.is_first_result && is_there(source));
        let line = source.and_then(|source| source.get("line")?.read().ok());
        Some(Location::File { path: plain_path(place.into()), region: Region::at_line(line) })
    }

    /// What an empty path in a row stands for.
    fn stated_place(self) -> Option<&'a str> {
        self.result().str("resourceId").or_else(|| self.source_location()?.str("ref"))
    }

    /// The requirement's `sourceLocation`, unless it is an InSpec control's, which names the test.
    fn scanned_source(self) -> Option<&'a str> {
        let source = self.source_location()?.str("ref").and_then(non_blank)?;
        let is_control = may_be_control(source)
            && self
                .requirement()
                .code()
                .is_none_or(|code| code.trim_start().starts_with("control"));
        (!is_control).then_some(source)
    }

    fn source_location(self) -> Option<Node<'a>> {
        self.requirement().node().get("sourceLocation")
    }

    pub(in crate::model) fn result(self) -> Node<'a> {
        self.document.tree.node(self.entry.result)
    }
}
