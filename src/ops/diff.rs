//! What changed from one document to another.

use std::io::{self, Write};

use super::error::Error;
use super::notice::Notice;
use super::output::strictest_mode;
use super::sources::{NamedSource, caveats, require_type, require_valid, reserve_for_product};
use crate::base::parallel;
use crate::base::time::Timestamp;
use crate::base::vocabulary::Vocabulary;
use crate::engine::diff::{Comparison, DiffMode, Snapshot};
use crate::input::json::{Outgrown, Tree, room_for, write_indented};
use crate::model::schema::Mode;
use crate::model::{DocType, Document};
use crate::workspace::{Content, Contents, Files, Opened, Product, checked_size};

pub struct Request<'a> {
    pub old: Side<'a>,
    pub new: Side<'a>,
    /// Without one, the old document's type decides.
    pub mode: Option<DiffMode>,
}

/// One of the two documents.
pub struct Side<'a> {
    pub source: NamedSource<'a>,
    /// What notices call it.
    pub label: &'static str,
}

/// The two documents, opened. An [`Answer`] borrows from them.
pub struct Pair<'a> {
    request: Request<'a>,
    pub old: Opened,
    pub new: Opened,
    now: Timestamp,
}

pub struct Answer<'a> {
    pub comparison: Comparison<'a>,
    pub notices: Vec<Notice>,
    snapshots: [Snapshot<'a>; 2],
}

impl<'a> Request<'a> {
    pub fn open(self, files: &dyn Files) -> Result<Pair<'a>, Error> {
        let open = |Side { source, .. }: &Side<'_>| {
            source.open(files).map_err(|error| error.in_source(&source.name))
        };
        let (old, new) = (open(&self.old)?, open(&self.new)?);
        reserve_for_product(files, [&old, &new])?;
        Ok(Pair { old, new, now: files.now(), request: self })
    }
}

impl Pair<'_> {
    pub fn compare(&self) -> Result<Answer<'_>, Error> {
        let mode = self.request.mode.unwrap_or_else(|| mode_for(&self.old.content));
        let old = snapshot(&self.old.content, mode)
            .map_err(|error| error.in_source(&self.request.old.source.name))?;
        let new = snapshot(&self.new.content, mode)
            .map_err(|error| error.in_source(&self.request.new.source.name))?;
        let comparison = Comparison::new(mode, old, new, self.now);
        let notices = self.notices(&comparison);
        Ok(Answer { comparison, notices, snapshots: [old, new] })
    }

    fn notices(&self, comparison: &Comparison<'_>) -> Vec<Notice> {
        let sides = [(&self.old, self.request.old.label), (&self.new, self.request.new.label)];
        let [mut old, mut new] = sides.map(|(opened, label)| {
            caveats(&opened.content).into_iter().map(move |notice| notice.in_source(label))
        });
        // A side's first caveat is the one about a clean scan, which matters more than the rest.
        let foremost = [old.next(), new.next()].into_iter().flatten();
        let remarks = comparison.remarks().into_iter().map(Notice::Comparison);
        foremost.chain(remarks).chain(old).chain(new).collect()
    }
}

/// The `hdf-comparison` document as text that is never in memory.
pub struct Streamed<'a> {
    comparison: &'a Comparison<'a>,
    /// Of its parts together, which is a little more than its own.
    bytes: usize,
}

impl Answer<'_> {
    /// The `hdf-comparison` document. It holds both inputs whole, so it is built only on request.
    pub fn product(&self) -> Result<Product, Error> {
        let tree = Tree::build(&self.comparison, self.room())?.ok_or_else(outgrown)?;
        Ok(Product::of_tree(tree, DocType::Comparison, self.mode())?)
    }

    /// The same for a caller that only writes it. It is checked a part at a time.
    pub fn streamed(&self) -> Result<Streamed<'_>, Error> {
        let (room, mode, mut held, mut bytes) = (self.room(), self.mode(), 0, 0);
        let check = |part| {
            let tree = Tree::build(&part, room)?.ok_or_else(outgrown)?;
            let held = tree.heap_bytes();
            Ok((held, checked_size(&tree, DocType::Comparison, mode)?))
        };
        let count = |sizes: Result<(usize, usize), Error>| {
            let (part_held, part_bytes) = sizes?;
            (held, bytes) = (held + part_held, bytes + part_bytes);
            if held > room { Err(outgrown()) } else { Ok(()) }
        };
        parallel::map_into(self.input_bytes(), self.comparison.in_parts(), check, count)?;
        Ok(Streamed { comparison: &self.comparison, bytes })
    }

    fn input_bytes(&self) -> usize {
        self.snapshots.iter().map(|side| side.document.root().tree().source_bytes()).sum()
    }

    fn room(&self) -> usize {
        room_for(self.input_bytes())
    }

    fn mode(&self) -> Mode {
        strictest_mode(self.snapshots.map(|side| side.document))
    }
}

impl Contents for Streamed<'_> {
    fn write_to(&self, out: &mut dyn Write) -> io::Result<()> {
        write_indented(self.comparison, out)
    }

    fn document_bytes(&self) -> Option<usize> {
        Some(self.bytes)
    }
}

fn outgrown() -> Error {
    Error::ComparisonTooLarge(Outgrown.to_string())
}

fn mode_for(old: &Content) -> DiffMode {
    match old.document().map(Document::doc_type) {
        Some(DocType::System) => DiffMode::SystemDrift,
        _ => DiffMode::Temporal,
    }
}

/// A file as one side of a comparison. It has to be valid, since a requirement that cannot be read
/// would seem to be absent.
fn snapshot(content: &Content, mode: DiffMode) -> Result<Snapshot<'_>, Error> {
    let document = require_type(content, DocType::ALL)
        .map_err(|error| Error::NotComparable(Box::new(error)))?;
    require_valid(document, "a comparison")?;
    if document.doc_type() != mode.doc_type() {
        return Err(Error::WrongDiffMode { found: document.doc_type(), mode });
    }
    Ok(Snapshot { document, taken_at: content.scan_time() })
}
