//! The documents that a question about requirements is asked of: one, or several read as one.

use super::amender::apply_in_memory;
use super::amending::Amendments;
use super::error::Error;
use super::expansion::{LeftOut, folder_or_glob};
use super::fleet::Fleet;
use super::members::{Members, Reading};
use super::notice::Notice;
use super::outline::{
    ScanOutline, caveats_by_kind, caveats_by_position, merge_notices, shared_name_among,
};
use super::scans::ScanSet;
use super::sources::{NamedSource, caveats, require_type};
use crate::base::text::quoted;
use crate::base::time::Timestamp;
use crate::base::vocabulary::Vocabulary;
use crate::engine::evidence::{Feeds, InformedScope};
use crate::engine::scope::Scope;
use crate::model::{Detail, DocType, Document};
use crate::workspace::{AccessError, Files, Opened};

/// What a request names, before it is read.
pub enum Named<'a> {
    /// It may be a baseline, and may be invalid.
    One(&'a NamedSource<'a>),
    /// Each has to be valid results. With a folder or a glob, of which this has the first, each file
    /// counts only once.
    Several(Members<'a>, Option<&'a str>),
}

/// What an answer says of its documents.
pub struct Description {
    pub doc_type: &'static str,
    /// Of the only document.
    pub handle: Option<String>,
    /// What each is called, and the format that it was converted from.
    pub sources: Vec<(String, Option<&'static str>)>,
    pub is_from_folders: bool,
    pub is_valid: bool,
    pub notices: Vec<Notice>,
}

pub struct Subject {
    /// Each with what an answer calls it. Every one holds a results or baseline document.
    pub members: Vec<(Opened, String)>,
    /// `None` unless a folder or a glob was among the sources.
    pub left_out: Option<LeftOut>,
}

impl<'a> Named<'a> {
    /// Sources that may be folders and globs.
    pub fn find(files: &dyn Files, sources: &'a [NamedSource<'a>]) -> Result<Self, Error> {
        Ok(match (sources.iter().find_map(|source| folder_or_glob(files, source)), sources) {
            (None, [only]) => Self::One(only),
            (None, _) => Self::Several(Members::as_listed(sources), None),
            (first, _) => Self::Several(Members::find(files, sources, Reading::Scans)?, first),
        })
    }

    /// `None` unless the scans are too many to hold.
    pub fn fleet<'f>(
        &'f self,
        files: &'f dyn Files,
        feeds: &'f dyn Feeds,
        amendments: &'f Amendments<'f>,
        detail: Detail,
    ) -> Option<Fleet<'f>> {
        let Self::Several(members, _) = self else { return None };
        let sizes = members.sizes_if_too_many(files)?;
        Some(Fleet { files, feeds, members, sizes, amendments, detail, merges_findings: false })
    }

    /// What [`Subject::describe`] would give, from what is left of a fleet once it has been read.
    pub fn describe_fleet(
        &self,
        scans: Vec<ScanOutline>,
        left_out: LeftOut,
        index_trouble: Option<String>,
        unknown_severities: usize,
    ) -> Result<Description, Error> {
        let first_folder = if let Self::Several(_, folder) = self { *folder } else { None };
        let left_out = require_scans(scans.len(), left_out, first_folder)?;
        let unknown = Notice::of_unknown_count(unknown_severities);
        Ok(Description::of_set(scans, left_out.as_ref(), index_trouble, unknown))
    }

    pub fn open(&self, files: &dyn Files, detail: Detail) -> Result<Subject, Error> {
        let (members, first_folder) = match self {
            Self::Several(members, first_folder) => (members, *first_folder),
            Self::One(source) => {
                let opened = source.open_as(files, detail.into())?;
                require_type(&opened.content, &[DocType::Results, DocType::Baseline])?;
                let name = if opened.path.is_empty() { &source.name } else { &opened.path }.clone();
                return Ok(Subject { members: vec![(opened, name)], left_out: None });
            }
        };
        let ScanSet { scans, left_out, .. } = ScanSet::read(files, members, detail)?;
        let left_out = require_scans(scans.len(), left_out, first_folder)?;
        // A name depends on its member only where every member is a scan.
        let named = scans.into_iter().zip(&members.list).map(|(scan, member)| {
            let name = members.name_of(member, &scan).to_owned();
            (scan, name)
        });
        Ok(Subject { members: named.collect(), left_out })
    }
}

impl Description {
    /// `left_out` is given for folders, and `unknown` tells of requirements without a severity.
    fn of_set(
        scans: Vec<ScanOutline>,
        left_out: Option<&LeftOut>,
        index_trouble: Option<String>,
        unknown: Option<Notice>,
    ) -> Self {
        let mut notices = Vec::from_iter(index_trouble.map(Notice::IndexTrouble));
        notices.extend(match left_out {
            Some(left_out) => [left_out.notices(), caveats_by_kind(&scans)].concat(),
            None => caveats_by_position(&scans),
        });
        // Sources that are listed one by one get only the warnings of a merge.
        notices.extend(left_out.and_then(|_| shared_name_among(&scans)));
        notices.extend(unknown.into_iter().chain(merge_notices(&scans)));
        Self {
            doc_type: DocType::Results.name(),
            handle: None,
            sources: scans.into_iter().map(|scan| (scan.name, scan.converted_from)).collect(),
            is_from_folders: left_out.is_some(),
            is_valid: true,
            notices,
        }
    }
}

impl Subject {
    /// Applies amendments to every member, in memory.
    pub fn amend(
        &mut self,
        files: &dyn Files,
        amendments: &Amendments<'_>,
    ) -> Result<Vec<Notice>, Error> {
        let (mut scans, names): (Vec<_>, Vec<_>) =
            std::mem::take(&mut self.members).into_iter().unzip();
        let notices = apply_in_memory(files, &mut scans, amendments);
        self.members = scans.into_iter().zip(names).collect();
        Ok(notices?.0)
    }

    /// What folders may hold that is not among the members. No threshold passes while there is any.
    pub fn gaps(&self) -> Vec<Notice> {
        self.left_out.iter().flat_map(LeftOut::gaps).collect()
    }

    pub fn scope<'a>(&'a self, now: Timestamp, feeds: &'a dyn Feeds) -> InformedScope<'a> {
        let members: Vec<_> = self
            .members
            .iter()
            .filter_map(|(opened, name)| Some((opened.content.document()?, name.as_str())))
            .collect();
        let scope = match members[..] {
            [(document, _)] => Scope::single(document, now),
            _ => Scope::set(members, now),
        };
        InformedScope::new(
            scope,
            feeds,
            self.members.iter().map(|(it, _)| it.content.scan_time()).collect(),
        )
    }

    /// What goes with any answer about these documents. Ask once the answer is worked out, because
    /// only then is it known whether the knowledge index could be read.
    pub fn describe(&self, scope: &InformedScope<'_>) -> Description {
        let (trouble, unknown) = (scope.evidence().trouble(), Notice::of_unknown_severities(scope));
        let [(opened, name)] = &self.members[..] else {
            let scans = self.members.iter().map(|(opened, name)| (opened, name.as_str()));
            let scans = ScanOutline::of_each(scope, scans);
            return Description::of_set(scans, self.left_out.as_ref(), trouble, unknown);
        };
        let mut notices = Vec::from_iter(trouble.map(Notice::IndexTrouble));
        notices.extend(self.left_out.iter().flat_map(LeftOut::notices));
        if let Some(document) = self.invalid_document() {
            let (read, left_out) = (document.requirement_count(), document.left_out());
            notices.push(Notice::InvalidDocument { read, left_out });
        }
        notices.extend(caveats(&opened.content).into_iter().chain(unknown));
        Description {
            doc_type: opened.content.doc_type_name(),
            handle: Some(opened.handle()),
            sources: vec![(name.clone(), opened.content.converted_from())],
            is_from_folders: self.left_out.is_some(),
            is_valid: self.invalid_document().is_none(),
            notices,
        }
    }

    pub fn notices(&self, scope: &InformedScope<'_>) -> Vec<Notice> {
        self.describe(scope).notices
    }

    pub fn invalid_document(&self) -> Option<&Document> {
        let mut documents = self.members.iter().filter_map(|(opened, _)| opened.content.document());
        documents.find(|document| !document.is_valid())
    }
}

/// What was left out of folders, if there are any among the sources. Counts of nothing would read as
/// a clean scan, so they are never given.
fn require_scans(
    scan_count: usize,
    left_out: LeftOut,
    first_folder: Option<&str>,
) -> Result<Option<LeftOut>, Error> {
    let Some(folder) = first_folder else { return Ok(None) };
    match (scan_count, left_out.unreadable.first()) {
        (1.., _) => Ok(Some(left_out)),
        (0, Some(first)) => {
            Err(Error::Unrecognised { reason: first.reason.clone() }
                .in_source(&quoted(&first.path)))
        }
        (0, None) => {
            let error = AccessError::NotFound { path: folder.to_owned(), why: "has no scans" };
            Err(Error::accessing("sources")(error))
        }
    }
}
