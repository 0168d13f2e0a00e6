//! Reading amendments files.

use std::sync::Arc;

use indexmap::IndexSet;

use super::error::Error;
use super::expansion::is_stream;
use super::notice::Notice;
use super::sources::{NamedSource, reading_notices, require_type};
use crate::base::time::Timestamp;
use crate::engine::amend::{self, EXPIRY_WARNING, Expired, is_premature};
use crate::import::{self, Converter, Options};
use crate::model::override_scope::seems_to_narrow;
use crate::model::{DocType, Document, Override};
use crate::workspace::{Content, Files, Loaded, Opened, Reading, Source};

/// A file of amendments or of VEX. Every operation reads one through this type.
pub struct AmendmentsFile(Arc<Content>);

impl AmendmentsFile {
    pub fn read(opened: &Opened) -> Result<Self, Error> {
        let file = Self(Arc::clone(&opened.content));
        file.document()?;
        Ok(file)
    }

    pub fn document(&self) -> Result<&Document, Error> {
        require_type(&self.0, &[DocType::Amendments])
    }

    pub fn size(&self) -> usize {
        self.0.size
    }

    /// The document, unless it is a draft, is invalid, or has a broken chain.
    pub fn verified(&self, now: Timestamp, expired: Expired) -> Result<&Document, Error> {
        let document = self.document()?;
        // VEX that clears nothing has no override to verify, and HDF insists on one.
        if is_vex(self.0.converted_from()) && document.overrides().is_empty() {
            return Ok(document);
        }
        amend::verify(document, now, expired)
            .map_err(|error| Error::UnusableAmendments(error.to_string()))?;
        Ok(document)
    }

    /// What was repaired in it on the way in, and what its converter warns of.
    pub fn notices(&self) -> impl Iterator<Item = Notice> {
        reading_notices(&self.0)
    }

    /// A converter warns that a file with an expired override is refused, and only saving refuses it.
    pub fn notices_but_of_refusal(&self) -> impl Iterator<Item = Notice> {
        self.notices().filter(
            |notice| !matches!(notice, Notice::Reading(text) if text.starts_with(EXPIRY_WARNING)),
        )
    }
}

/// The files to apply in memory.
#[derive(Default)]
pub struct Amendments<'a> {
    pub sources: Vec<NamedSource<'a>>,
    /// Until when VEX statements hold, in place of a year from their dates.
    pub vex_expiry: Option<Timestamp>,
    /// What the user says that the scans are of.
    pub product: Option<&'a str>,
}

impl<'a> Amendments<'a> {
    pub fn of(sources: Vec<NamedSource<'a>>) -> Self {
        Self { sources, ..Self::default() }
    }
}

pub fn open_amendments(
    files: &dyn Files,
    source: &NamedSource<'_>,
    vex_expiry: Option<Timestamp>,
) -> Result<Opened, Error> {
    open_with(files, source, Options { expires_at: vex_expiry, ..Options::default() })
}

/// Like [`open_amendments`], but VEX that clears nothing is no error, since what it calls affected counts.
pub(super) fn open_for_matching(
    files: &dyn Files,
    source: &NamedSource<'_>,
    vex_expiry: Option<Timestamp>,
) -> Result<Opened, Error> {
    let options =
        Options { expires_at: vex_expiry, allows_no_overrides: true, ..Options::default() };
    open_with(files, source, options)
}

fn open_with(
    files: &dyn Files,
    source: &NamedSource<'_>,
    options: Options,
) -> Result<Opened, Error> {
    let has_expiry = options.expires_at.is_some();
    match source.source {
        Ok(Source::Path(path)) if has_expiry || is_stream(files, path) => {
            let file = files.read(path).map_err(Error::accessing(&source.name))?;
            let mut content = read_as_amendments(files, file, options)?;
            if has_expiry && !is_vex(content.converted_from()) {
                content.notes.push(Notice::ExpiryOnlyForVex.to_string());
            }
            Ok(Opened::new(content, path.to_owned()))
        }
        _ => {
            let opened = source.open_as_detected(files)?;
            Ok(reread_as_vex(files, &opened, options)?.unwrap_or(opened))
        }
    }
}

/// Reads a file anew that was opened without knowing that amendments are asked for, if that may matter:
/// a CycloneDX file with components is taken for a scan, and VEX that clears nothing is refused.
pub(super) fn reread_as_vex(
    files: &dyn Files,
    opened: &Opened,
    options: Options,
) -> Result<Option<Opened>, Error> {
    let may_differ = match opened.content.reading {
        Reading::Converted { format, .. } => format == "cyclonedx",
        Reading::Refused { format, .. } => is_vex(Some(format)),
        Reading::Hdf(_) | Reading::Unrecognised { .. } => false,
    };
    let file = may_differ.then(|| files.read_again(&opened.path)).transpose();
    let file = file.map_err(Error::accessing("amendments"))?.flatten();
    let Some(file) = file.filter(|file| file.digest == opened.content.digest) else {
        return Ok(None);
    };
    Ok(Some(Opened::new(read_as_amendments(files, file, options)?, opened.path.clone())))
}

fn read_as_amendments(
    files: &dyn Files,
    file: Loaded<'_>,
    options: Options,
) -> Result<Content, Error> {
    Content::read_with(file, None, Options { prefers_vex: true, ..options }, files.now())
        .map_err(Error::accessing("amendments"))
}

fn is_vex(format: Option<&str>) -> bool {
    format.and_then(import::named).is_some_and(Converter::reads_vex)
}

/// What is amiss with these overrides, whatever the scan.
pub(super) fn override_notices(overrides: &[Override<'_>], now: Timestamp) -> Vec<Notice> {
    let names: IndexSet<_> = overrides.iter().flat_map(|entry| entry.unknown_members()).collect();
    let (narrowing, others): (Vec<_>, Vec<_>) =
        names.into_iter().map(str::to_owned).partition(|name| seems_to_narrow(name));
    let mut notices = Vec::new();
    if !narrowing.is_empty() {
        notices.push(Notice::OverridesHeldBack(narrowing));
    }
    let ids_of = |is_amiss: &dyn Fn(Override<'_>) -> bool| {
        let amiss = overrides.iter().filter(|&&entry| is_amiss(entry));
        let ids: Vec<_> = amiss.map(|entry| entry.requirement_id().to_owned()).collect();
        Some(ids).filter(|ids| !ids.is_empty())
    };
    notices.extend(ids_of(&|entry| is_premature(entry, now)).map(Notice::OverridesPremature));
    notices.extend(
        ids_of(&|entry| entry.has_empty_package_list()).map(Notice::OverridesWithoutPackages),
    );
    if !others.is_empty() {
        notices.push(Notice::UnknownOverrideMembers(others));
    }
    notices
}
