//! The scans that files, handles, folders and globs stand for, read as one set.

use std::collections::BTreeSet;

use super::error::Error;
use super::expansion::{Expansion, LeftOut, Member, expand};
use super::members::{Contribution, Members, Reading, name_of, read};
use super::notice::Notice;
use super::outline::{generic_host_name, reading_notices_by_kind, shared_name_notice};
use super::sources::{NamedSource, each_with_progress};
use crate::base::time::Timestamp;
use crate::engine::evidence::{Feeds, InformedScope};
use crate::engine::scope::Scope;
use crate::engine::triage::Inventory;
use crate::model::{Detail, Document};
use crate::workspace::{Files, Identity, Opened, Role};

/// A file counts each time that it is listed, so a short list could stand for billions of rows.
const MAX_SET_REQUIREMENTS: usize = 5_000_000;

pub struct ScanSet {
    /// Valid results, in the order of the members.
    pub scans: Vec<Opened>,
    /// The path and packages of each SBOM, also of one that is a scan too, if they were asked for.
    pub inventories: Vec<(String, Inventory)>,
    pub left_out: LeftOut,
}

impl ScanSet {
    pub fn read(files: &dyn Files, members: &Members<'_>, detail: Detail) -> Result<Self, Error> {
        let contributions =
            each_with_progress(files, &members.list, |it| members.read(files, it, detail.into()));
        let (mut scans, mut inventories) = (Vec::new(), Vec::new());
        let mut take = |contribution: Contribution| {
            let has_contributed = !contribution.is_empty();
            scans.extend(contribution.scan);
            inventories.extend(contribution.inventory);
            has_contributed
        };
        let left_out = members.left_out(contributions.into_iter().map(|it| it.map(&mut take)))?;

        let documents = scans.iter().filter_map(|scan| scan.content.document());
        let count = documents.map(Document::requirement_count).sum();
        if scans.len() > 1 && count > MAX_SET_REQUIREMENTS {
            return Err(Error::TooManyRequirements { count, limit: MAX_SET_REQUIREMENTS });
        }
        Ok(Self { scans, inventories, left_out })
    }

    pub fn scope<'a>(&'a self, now: Timestamp, feeds: &'a dyn Feeds) -> InformedScope<'a> {
        let named = |scan: &'a Opened| Some((scan.content.document()?, name_of(scan)));
        let members: Vec<_> = self.scans.iter().filter_map(named).collect();
        let scan_times = self.scans.iter().map(|scan| scan.content.scan_time()).collect();
        InformedScope::new(Scope::set(members, now), feeds, scan_times)
    }

    /// What was left out, and what was repaired or warned of on the way in.
    pub fn notices(&self) -> Vec<Notice> {
        let notes = self.scans.iter().map(|scan| (&*scan.path, &scan.content.notes[..]));
        let shared =
            Vec::from_iter(shared_name_notice(self.scans.iter().filter_map(generic_host_name)));
        [self.left_out.notices(), reading_notices_by_kind(notes), shared].concat()
    }
}

/// The paths of the scans among these files, folders and globs, for judging them one by one.
pub fn paths_of_scans(
    files: &dyn Files,
    paths: &[String],
) -> Result<(Vec<String>, LeftOut), Error> {
    let sources: Vec<_> = paths.iter().map(|path| NamedSource::of_path(path)).collect();
    let Expansion { mut members, mut left_out } =
        expand(files, &sources, |identity| Reading::Scans.wants(identity.role))?;
    let is_no_scan = |member: &Member| {
        let may_be_none =
            |found: &Identity| found.role == Role::Undecided || found.kind == Some("sbom");
        member.found.as_ref().is_some_and(|(_, identity)| may_be_none(identity))
            && read(files, &sources, member, Reading::Scans, Detail::Findings.into())
                .is_ok_and(|it| it.scan.is_none())
    };
    let mut emptied: BTreeSet<_> = members
        .extract_if(.., |member| is_no_scan(member))
        .map(|member| {
            left_out.passed_over += 1;
            member.position
        })
        .collect();
    for member in &members {
        emptied.remove(&member.position);
    }
    left_out.empty_sources.extend(emptied.into_iter().map(|position| paths[position].clone()));
    Ok((members.into_iter().map(|member| member.into_path(paths)).collect(), left_out))
}
