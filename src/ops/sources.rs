//! The one place where the sources of a request become opened documents.

use super::error::{Error, Mistake};
use super::notice::Notice;
use crate::base::parallel;
use crate::base::text::quoted;
use crate::model::{Baseline, DocType, Document, Requirement};
use crate::workspace::{Content, Files, Manner, Opened, Reading, Source};

/// One input of a request.
#[derive(Clone)]
pub struct NamedSource<'a> {
    /// What errors call it: an argument for agents, and the quoted path for people.
    pub name: String,
    /// A malformed entry keeps its place in a list, because answers name sources by position.
    pub source: Result<Source<'a>, Mistake>,
}

impl<'a> NamedSource<'a> {
    pub fn of_path(path: &'a str) -> Self {
        Self { name: quoted(path), source: Ok(Source::Path(path)) }
    }

    pub fn open(&self, files: &dyn Files) -> Result<Opened, Error> {
        self.open_as(files, Manner::default())
    }

    /// For a source that is no scan, such as amendments, which `--from` says nothing about.
    pub fn open_as_detected(&self, files: &dyn Files) -> Result<Opened, Error> {
        self.open_as(files, Manner { is_detected: true, ..Manner::default() })
    }

    pub fn open_as(&self, files: &dyn Files, manner: Manner) -> Result<Opened, Error> {
        files.open_as(self.source.clone()?, manner).map_err(Error::accessing(&self.name))
    }
}

/// Waits until there is room to make a new document of these, beside them.
pub fn reserve_for_product<'a>(
    files: &dyn Files,
    inputs: impl IntoIterator<Item = &'a Opened>,
) -> Result<(), Error> {
    /// The product as a tree and as text, and the tables that it is made from.
    const GROWTH: usize = 3;

    let bytes: usize = inputs.into_iter().map(|opened| opened.content.memory()).sum();
    files.reserve(bytes.saturating_mul(GROWTH)).map_err(Error::accessing("sources"))
}

/// Works on one file for each item, several at a time, and lets a person see how far that has come.
pub fn each_with_progress<T: Sync, R: Send>(
    files: &dyn Files,
    items: &[T],
    work: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    /// A guess at a file's size, which decides whether threads are worth starting.
    const USUAL_BYTES: usize = 256 << 10;

    let progress = files.progress("Reading", items.len());
    parallel::map(items.len() * USUAL_BYTES, items.iter().collect(), |item| {
        let result = work(item);
        progress.advance();
        result
    })
}

/// The document in a file, if it is of one of these types.
pub fn require_type<'a>(content: &'a Content, accepted: &[DocType]) -> Result<&'a Document, Error> {
    let document = match &content.reading {
        Reading::Hdf(document) | Reading::Converted { document, .. } => document,
        Reading::Unrecognised { reason, .. } => {
            return Err(Error::Unrecognised { reason: reason.clone() });
        }
        Reading::Refused { format, reason } => {
            return Err(Error::BrokenScan { format, reason: reason.clone() });
        }
    };
    if !accepted.contains(&document.doc_type()) {
        return Err(Error::WrongType { found: document.doc_type(), accepted: accepted.to_vec() });
    }
    Ok(document)
}

/// `purpose` says what needs a valid document, such as "a threshold".
pub fn require_valid(document: &Document, purpose: &'static str) -> Result<(), Error> {
    let Some(problems) = document.problems() else { return Ok(()) };
    Err(Error::InvalidDocument {
        purpose,
        doc_type: document.doc_type(),
        error_count: problems.total,
        first: problems.listed.first().map(|first| format!("{}: {}", first.path, first.message)),
    })
}

/// What anyone who counts a file's requirements should know about it.
pub fn caveats(content: &Content) -> Vec<Notice> {
    let clean_scan = clean_scans(content.document().into_iter());
    clean_scan.into_iter().chain(reading_notices(content)).collect()
}

/// What was repaired in a file on the way in, and what its converter warns of.
pub fn reading_notices(content: &Content) -> impl Iterator<Item = Notice> {
    content.notes.iter().cloned().map(Notice::Reading)
}

/// One notice for all the baselines that hold only the placeholder of a clean scan.
pub fn clean_scans<'a>(documents: impl Iterator<Item = &'a Document>) -> Option<Notice> {
    clean_scan_notice(placeholders(documents))
}

/// The ids of those placeholders.
pub fn placeholders<'a>(
    documents: impl IntoIterator<Item = &'a Document>,
) -> impl Iterator<Item = &'a str> {
    (documents.into_iter().flat_map(Document::baselines))
        .filter(|baseline| baseline.requirements().len() == 1)
        .flat_map(Baseline::requirements)
        .filter(|requirement| requirement.is_placeholder())
        .map(Requirement::id)
}

pub fn clean_scan_notice<'a>(mut placeholders: impl Iterator<Item = &'a str>) -> Option<Notice> {
    let placeholder_id = placeholders.next()?.to_owned();
    Some(Notice::CleanScan { baselines: 1 + placeholders.count(), placeholder_id })
}
