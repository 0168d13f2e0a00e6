//! The files that a request's sources come to, before any is read, and the reading of one of them.

use hashbrown::HashSet;

use super::error::Error;
use super::expansion::{Expansion, LeftOut, Member, Unreadable, expand, file_sizes};
use super::sources::{NamedSource, require_type, require_valid};
use crate::engine::triage::Inventory;
use crate::import::sbom::{self, Findings};
use crate::input::Body;
use crate::model::DocType;
use crate::workspace::{self, Files, Manner, Opened, Role};

/// What is wanted of the sources.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reading {
    Scans,
    ScansAndInventories,
}

pub struct Members<'a> {
    sources: &'a [NamedSource<'a>],
    pub list: Vec<Member>,
    /// What the walk alone has shown.
    left_out: LeftOut,
    /// `None` if they are taken just as they were listed, and each has to be valid results.
    reading: Option<Reading>,
}

/// What one file has for a set. It may be both, or neither.
#[derive(Default)]
pub struct Contribution {
    pub scan: Option<Opened>,
    pub inventory: Option<(String, Inventory)>,
}

/// Whether a member contributed anything, or why it could not be read.
pub type Outcome = Result<bool, Error>;

impl Reading {
    pub fn wants(self, role: Role) -> bool {
        match role {
            Role::Scan | Role::Undecided => true,
            Role::Inventory => self == Self::ScansAndInventories,
            Role::Other => false,
        }
    }
}

impl Contribution {
    pub fn is_empty(&self) -> bool {
        self.scan.is_none() && self.inventory.is_none()
    }
}

impl<'a> Members<'a> {
    /// Each file once, in the order of the sources and by path within each. A source that is named
    /// outright has to be valid results or an SBOM.
    pub fn find(
        files: &dyn Files,
        sources: &'a [NamedSource<'a>],
        reading: Reading,
    ) -> Result<Self, Error> {
        let Expansion { members: mut list, left_out } =
            expand(files, sources, |identity| reading.wants(identity.role))?;
        let (mut seen_files, mut seen_unsaved) = (HashSet::new(), HashSet::new());
        // What was found in a folder is known to be no other member.
        list.retain(|member| {
            let (None, Ok(source)) = (&member.found, &sources[member.position].source) else {
                return true;
            };
            let key = source.path().and_then(|path| files.file_key(&path));
            key.is_none_or(|key| seen_files.insert(key))
                && source.unsaved().is_none_or(|digest| seen_unsaved.insert(digest))
        });
        Ok(Self { sources, list, left_out, reading: Some(reading) })
    }

    /// A file counts each time that it is listed.
    pub fn as_listed(sources: &'a [NamedSource<'a>]) -> Self {
        let list = (0..sources.len()).map(Member::named).collect();
        Self { sources, list, left_out: LeftOut::default(), reading: None }
    }

    /// The size of each, if together they are too many to hold at once.
    pub fn sizes_if_too_many(&self, files: &dyn Files) -> Option<Vec<u64>> {
        file_sizes(files, self.sources, &self.list)
    }

    pub fn read(
        &self,
        files: &dyn Files,
        member: &Member,
        manner: Manner,
    ) -> Result<Contribution, Error> {
        if let Some(reading) = self.reading {
            return read(files, self.sources, member, reading, manner);
        }
        let opened = member.source(self.sources).open_as(files, manner)?;
        require_valid_results(&opened)?;
        Ok(Contribution { scan: Some(opened), inventory: None })
    }

    /// What an answer calls a member's scan.
    pub fn name_of<'s>(&'s self, member: &Member, scan: &'s Opened) -> &'s str {
        let is_known_by_position = self.reading.is_none() && scan.path.is_empty();
        if is_known_by_position { &self.sources[member.position].name } else { name_of(scan) }
    }

    /// What is missing from an answer, once each member has been read.
    pub fn left_out(&self, outcomes: impl IntoIterator<Item = Outcome>) -> Result<LeftOut, Error> {
        let mut left_out = self.left_out.clone();
        let mut used_sources = HashSet::new();
        for (member, outcome) in self.list.iter().zip(outcomes) {
            if !matches!((&outcome, &member.found), (Ok(false), Some(_))) {
                used_sources.insert(member.position);
            }
            match (outcome, &member.found) {
                (Ok(has_contributed), _) => left_out.passed_over += usize::from(!has_contributed),
                (Err(error), _) if error.is_want_of_memory() => return Err(error),
                (Err(error), Some((path, _))) => {
                    left_out.unreadable.push(Unreadable::new(path, &error));
                }
                (Err(error), None) => {
                    return Err(error.in_source(&self.sources[member.position].name));
                }
            }
        }
        // A large file shows only when it is read that it is no scan, so a folder may turn out empty.
        let sources = self.list.chunk_by(|a, b| a.position == b.position).map(|it| it[0].position);
        for position in sources.filter(|position| !used_sources.contains(position)) {
            let source = self.sources[position].source.clone();
            left_out.empty_sources.extend(source.ok().and_then(workspace::Source::path));
        }
        Ok(left_out)
    }
}

/// What an answer calls a scan. One that exists only behind a handle has no path.
pub fn name_of(scan: &Opened) -> &str {
    if scan.path.is_empty() { "(unsaved)" } else { &scan.path }
}

fn require_valid_results(opened: &Opened) -> Result<(), Error> {
    require_valid(require_type(&opened.content, &[DocType::Results])?, "a set")
}

/// Reads one member. A file that was found, and turns out to be no scan, contributes nothing.
pub fn read(
    files: &dyn Files,
    sources: &[NamedSource<'_>],
    member: &Member,
    reading: Reading,
    manner: Manner,
) -> Result<Contribution, Error> {
    // `--from` is for what cannot be told, and the reports of other scanners may lie beside that.
    let is_detected = member.found.as_ref().is_some_and(|(_, identity)| identity.kind.is_some());
    let opened = member.source(sources).open_as(files, Manner { is_detected, ..manner })?;
    let fitness = require_valid_results(&opened);

    let is_from_sbom = opened.content.converted_from().is_some_and(sbom::is_sbom_format);
    let body = (fitness.is_err() || is_from_sbom).then(|| body_of(files, &opened)).transpose()?;
    let body = body.flatten();
    let inventory = match &body {
        Some(body) if reading == Reading::ScansAndInventories => sbom::read(body).ok(),
        _ => None,
    };
    let inventory = inventory.map(|inventory| (opened.path.clone(), inventory));

    let role = member.found.as_ref().map(|(_, identity)| identity.role);
    let is_unbroken =
        matches!(opened.content.reading, workspace::Reading::Unrecognised { line: 0, .. });
    let scan = match (body.as_ref().and_then(sbom::findings), fitness) {
        (Some(Findings::Absent), _) | (Some(Findings::EmptyList), Err(_)) => None,
        (_, Ok(())) => Some(opened),
        (_, Err(Error::WrongType { .. })) if role.is_some() => None,
        (_, Err(_)) if role == Some(Role::Undecided) && is_unbroken => None,
        (_, Err(error)) => return Err(error),
    };
    Ok(Contribution { scan, inventory })
}

/// The file as it was before any converter read it.
fn body_of(files: &dyn Files, opened: &Opened) -> Result<Option<Body>, Error> {
    let file = files.read_again(&opened.path).map_err(Error::accessing("sources"))?;
    Ok(file.and_then(|file| Some(file.into_input().ok()?.ok()?.body)))
}
