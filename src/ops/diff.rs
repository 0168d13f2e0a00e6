//! What changed from one document to another.

use super::error::Error;
use super::notice::Notice;
use super::output::strictest_mode;
use super::sources::{NamedSource, caveats, require_type, require_valid, reserve_for_product};
use crate::base::time::Timestamp;
use crate::base::vocabulary::Vocabulary;
use crate::engine::diff::{Comparison, DiffMode, Snapshot};
use crate::input::json::{Outgrown, Tree, room_for};
use crate::model::{DocType, Document};
use crate::workspace::{Content, Files, Opened, Product};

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

impl Answer<'_> {
    /// The `hdf-comparison` document. It holds both inputs whole, so it is built only on request.
    pub fn product(&self) -> Result<Product, Error> {
        let documents = self.snapshots.map(|side| side.document);
        let input_bytes = documents.iter().map(|it| it.root().tree().source_bytes()).sum();
        let tree = Tree::build(&self.comparison, room_for(input_bytes))?;
        let tree = tree.ok_or_else(|| Error::ComparisonTooLarge(Outgrown.to_string()))?;
        Ok(Product::of_tree(tree, DocType::Comparison, strictest_mode(documents))?)
    }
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
