//! Applying amendments to scans in memory, one scan at a time and from any thread.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use indexmap::IndexSet;

use super::amending::{Amendments, AmendmentsFile, open_for_matching, override_notices};
use super::error::Error;
use super::notice::Notice;
use super::sources::NamedSource;
use crate::base::time::Timestamp;
use crate::engine::amend::{self, Expired, Matcher, has_lapsed, is_premature};
use crate::input::json::{Outgrown, Tree, room_for};
use crate::model::amended::AmendedResults;
use crate::model::{DocType, Document, Override};
use crate::workspace::{Content, Files, Opened, Reading};

/// The files of some [`Amendments`], read.
pub struct AmendmentFiles<'a> {
    request: &'a Amendments<'a>,
    files: Vec<AmendmentsFile>,
}

pub struct Amender<'a> {
    now: Timestamp,
    /// Of all the amendments' files. Without any there is nothing to do.
    bytes: Option<usize>,
    /// About the amendments themselves.
    notices: Vec<Notice>,
    /// When an override will expire or begin to count.
    pub changes_at: Option<Timestamp>,
    work: Mutex<Work<'a>>,
}

/// What has been done so far. Scans are known by their positions, so their order does not matter.
struct Work<'a> {
    matcher: Matcher<'a>,
    closed: usize,
    attested: BTreeMap<usize, Vec<String>>,
    invalid: BTreeMap<usize, String>,
}

/// Replaces each scan that an override reaches by its amended form. It gives the notices, and
/// [`Amender::changes_at`].
pub fn apply_in_memory(
    files: &dyn Files,
    scans: &mut [Opened],
    amendments: &Amendments<'_>,
) -> Result<(Vec<Notice>, Option<Timestamp>), Error> {
    let opened = AmendmentFiles::open(files, amendments)?;
    let amender = opened.amender(files.now())?;
    for (position, scan) in scans.iter_mut().enumerate() {
        amender.amend(scan, position)?;
    }
    let changes_at = amender.changes_at;
    Ok((amender.into_notices(), changes_at))
}

impl<'a> AmendmentFiles<'a> {
    pub fn open(files: &dyn Files, request: &'a Amendments<'a>) -> Result<Self, Error> {
        let read = |source: &NamedSource<'_>| {
            let file = open_for_matching(files, source, request.vex_expiry)
                .and_then(|opened| AmendmentsFile::read(&opened));
            file.map_err(|error| error.in_source(&source.name))
        };
        Ok(Self { request, files: request.sources.iter().map(read).collect::<Result<_, _>>()? })
    }

    /// An override that has expired does not count, and is named.
    pub fn amender(&self, now: Timestamp) -> Result<Amender<'_>, Error> {
        let (mut notices, mut live, mut documents) = (Vec::new(), Vec::new(), Vec::new());
        for (source, file) in self.request.sources.iter().zip(&self.files) {
            let document = file
                .verified(now, Expired::Allowed)
                .map_err(|error| error.in_source(&source.name))?;
            let (lapsed, counting): (Vec<_>, Vec<_>) =
                document.overrides().into_iter().partition(|&entry| has_lapsed(entry, now));
            let of_file = notices_in_memory(file, &lapsed, &counting, now);
            notices.extend(of_file.into_iter().map(|notice| notice.in_source(&source.name)));
            live.push(counting);
            documents.push(document);
        }
        let next_change = |&entry: &Override<'_>| {
            if is_premature(entry, now) { Some(now) } else { Some(entry.decision()?.expires_at) }
        };
        let matcher = Matcher::new(&live, self.request.product, now).heeding(&documents);
        let (closed, attested, invalid) = Default::default();
        Ok(Amender {
            now,
            bytes: self.files.iter().map(AmendmentsFile::size).reduce(usize::saturating_add),
            notices,
            changes_at: live.iter().flatten().filter_map(next_change).min(),
            work: Mutex::new(Work { matcher, closed, attested, invalid }),
        })
    }
}

impl<'a> Amender<'a> {
    /// Replaces the scan by its amended form, if an override reaches it.
    pub fn amend(&self, scan: &mut Opened, position: usize) -> Result<(), Error> {
        let content = Arc::clone(&scan.content);
        let results = content.document().filter(|it| it.doc_type() == DocType::Results);
        let Some((results, amendments_bytes)) = results.zip(self.bytes) else { return Ok(()) };
        let mut work = self.work();
        // Writing it anew would drop the requirements that cannot be read, and so make it look valid.
        if !results.is_valid() {
            work.invalid.insert(position, scan.path.clone());
            return Ok(());
        }
        let amended = amend::apply(&mut work.matcher, results, content.digest, self.now)
            .map_err(|error| Error::AmendedTooLarge(error.to_string()))?;
        work.closed += amended.closed.len();
        work.attested
            .insert(position, amended.attested_failures.iter().map(|&id| id.into()).collect());
        drop(work);
        if let Some(results) = &amended.results {
            scan.content = Arc::new(amended_content(&content, results, amendments_bytes)?);
        }
        Ok(())
    }

    pub fn into_notices(self) -> Vec<Notice> {
        let Self { mut notices, work, .. } = self;
        let Work { matcher, closed, attested, invalid } =
            work.into_inner().unwrap_or_else(PoisonError::into_inner);
        if !invalid.is_empty() {
            notices.push(Notice::InvalidScansNotAmended(invalid.into_values().collect()));
        }
        let attested: IndexSet<_> = attested.into_values().flatten().collect();
        if !attested.is_empty() {
            notices.push(Notice::AttestedFailures(attested.into_iter().collect()));
        }
        if closed > 0 {
            notices.push(Notice::ClosedByAmendments(closed));
        }
        let mut unmatched = matcher.unmatched();
        if let Some((position, miss)) = unmatched.next() {
            let first = matcher.entry(position).requirement_id().to_owned();
            let (count, why) = (1 + unmatched.count(), miss.why());
            notices.push(Notice::OverridesUnmatched { count, first, why });
        }
        notices
    }

    fn work(&self) -> MutexGuard<'_, Work<'a>> {
        self.work.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn notices_in_memory(
    file: &AmendmentsFile,
    lapsed: &[Override<'_>],
    counting: &[Override<'_>],
    now: Timestamp,
) -> Vec<Notice> {
    let mut notices = Vec::new();
    if !lapsed.is_empty() {
        let ids = lapsed.iter().map(|entry| entry.requirement_id().to_owned());
        notices.push(Notice::OverridesLapsed(ids.collect()));
    }
    notices.extend(override_notices(counting, now));
    notices.extend(file.notices_but_of_refusal());
    notices
}

/// It keeps the digest and the size of the file, which is still what its path and handle refer to.
fn amended_content(
    original: &Content,
    amended: &AmendedResults<'_>,
    amendments_bytes: usize,
) -> Result<Content, Error> {
    let room = room_for(original.size.saturating_add(amendments_bytes));
    let tree = Tree::build(amended, room)?;
    let tree = tree.ok_or_else(|| Error::AmendedTooLarge(Outgrown.to_string()))?;
    let document = Document::known_valid(tree, DocType::Results);
    let reading = match original.converted_from() {
        Some(format) => Reading::Converted { document, format },
        None => Reading::Hdf(document),
    };
    let Content { digest, size, detail, .. } = *original;
    Ok(Content { digest, size, reading, detail, notes: original.notes.clone() })
}
