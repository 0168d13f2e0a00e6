//! What an answer tells of its scans themselves. An outline outlasts its document, so a fleet can be
//! described without being held.

use hashbrown::HashSet;
use indexmap::IndexMap;

use super::notice::Notice;
use super::sources::{clean_scan_notice, placeholders};
use crate::engine::merging::{MergingPlace, place_of};
use crate::engine::scope::{Scope, ScopedBaseline};
use crate::model::Baseline;
use crate::workspace::Opened;

pub struct ScanOutline {
    /// What the answer calls it.
    pub name: String,
    pub converted_from: Option<&'static str>,
    path: String,
    notes: Vec<String>,
    placeholder_ids: Vec<String>,
    generic_host_name: Option<String>,
    baselines: Vec<BaselineOutline>,
}

struct BaselineOutline {
    name: String,
    overwritten_labels: Vec<&'static str>,
    targets: HashSet<MergingPlace>,
}

impl ScanOutline {
    /// `scans` are those of the scope, each with its name.
    pub fn of_each<'s>(
        scope: &Scope<'_>,
        scans: impl Iterator<Item = (&'s Opened, &'s str)>,
    ) -> Vec<Self> {
        let outline = |(scan, name): (&Opened, &str)| Self {
            name: name.to_owned(),
            converted_from: scan.content.converted_from(),
            path: scan.path.clone(),
            notes: scan.content.notes.clone(),
            placeholder_ids: placeholders(scan.content.document()).map(str::to_owned).collect(),
            generic_host_name: generic_host_name(scan),
            baselines: Vec::new(),
        };
        let mut outlines: Vec<_> = scans.map(outline).collect();
        for scoped in scope.baselines() {
            outlines[scoped.document].baselines.push(BaselineOutline::of(scoped));
        }
        outlines
    }

    pub fn notes(&self) -> (&str, &[String]) {
        (&self.path, &self.notes)
    }
}

impl BaselineOutline {
    fn of(scoped: &ScopedBaseline<'_>) -> Self {
        let targets = scoped.baseline.targets().iter();
        Self {
            name: scoped.name.to_string(),
            overwritten_labels: scoped.overwritten_labels().collect(),
            targets: targets.map(place_of).collect(),
        }
    }
}

pub fn generic_host_name(scan: &Opened) -> Option<String> {
    scan.content.document()?.baselines().find_map(Baseline::generic_host_name)
}

/// Tells of the first generic name that several scans have, given each scan's.
pub fn shared_name_notice(names: impl Iterator<Item = String>) -> Option<Notice> {
    let mut counts: IndexMap<String, usize> = IndexMap::new();
    for name in names {
        *counts.entry(name).or_default() += 1;
    }
    let (name, scans) = counts.into_iter().find(|&(_, scans)| scans > 1)?;
    Some(Notice::SharedHostName { name, scans })
}

pub fn shared_name_among(scans: &[ScanOutline]) -> Option<Notice> {
    shared_name_notice(scans.iter().filter_map(|scan| scan.generic_host_name.clone()))
}

/// The caveats of the scans in folders, each kind told once.
pub fn caveats_by_kind(scans: &[ScanOutline]) -> Vec<Notice> {
    let clean = clean_scan_notice(scans.iter().flat_map(|it| &it.placeholder_ids).map(|id| &**id));
    clean.into_iter().chain(reading_notices_by_kind(scans.iter().map(ScanOutline::notes))).collect()
}

/// The caveats of sources that were listed, each under its position.
pub fn caveats_by_position(scans: &[ScanOutline]) -> Vec<Notice> {
    let mut notices = Vec::new();
    for (index, scan) in scans.iter().enumerate() {
        let clean = clean_scan_notice(scan.placeholder_ids.iter().map(String::as_str));
        let own = clean.into_iter().chain(scan.notes.iter().cloned().map(Notice::Reading));
        notices.extend(own.map(|notice| notice.in_source(&format!("sources[{index}]"))));
    }
    notices
}

/// The notes of many scans, each given with its path. Those that differ only in their figures are
/// told once, by the first.
pub fn reading_notices_by_kind<'a>(
    scans: impl Iterator<Item = (&'a str, &'a [String])>,
) -> Vec<Notice> {
    const MAX_KINDS: usize = 3;

    let mut kinds: IndexMap<String, (&str, &str, usize)> = IndexMap::new();
    for (path, notes) in scans {
        for note in notes {
            let kind = note.replace(|letter: char| letter.is_ascii_digit(), "");
            kinds.entry(kind).or_insert((path, note, 0)).2 += 1;
        }
    }
    let told = kinds.values().take(MAX_KINDS).map(|&(path, note, count)| {
        let notice = Notice::Reading(note.to_owned());
        match count {
            1 if path.is_empty() => notice,
            1 => notice.in_source(path),
            _ => notice.in_source(&format!("{path} and {} more like it", count - 1)),
        }
    });
    let untold = kinds.len().saturating_sub(MAX_KINDS);
    told.chain((untold > 0).then_some(Notice::MoreReadingNotes(untold))).collect()
}

/// What in a set could mislead a reader who goes by the names and labels of its baselines.
pub fn merge_notices(scans: &[ScanOutline]) -> Vec<Notice> {
    /// The most warnings of one kind that are spelt out. The rest are counted.
    const MAX_SHOWN: usize = 2;

    let mut baselines: Vec<_> = scans.iter().flat_map(|scan| &scan.baselines).enumerate().collect();
    let of_labels = baselines.iter().flat_map(|&(baseline, outline)| {
        let labels = outline.overwritten_labels.iter();
        labels.map(move |&label| Notice::LabelOverwritten { label, baseline })
    });
    let of_labels: Vec<_> = of_labels.collect();
    baselines.sort_by_key(|(_, outline)| &outline.name);
    let namesakes = baselines.chunk_by(|a, b| a.1.name == b.1.name);
    let of_names = namesakes.filter(|same| same.len() > 1 && !has_own_targets(same)).map(|same| {
        let positions = same.iter().map(|&(position, _)| position).collect();
        Notice::DuplicateBaselineName { name: same[0].1.name.clone(), positions }
    });

    let mut notices = Vec::new();
    for same_kind in [of_labels, of_names.collect()] {
        let unshown = same_kind.len().saturating_sub(MAX_SHOWN);
        notices.extend(same_kind.into_iter().take(MAX_SHOWN));
        notices.extend((unshown > 0).then_some(Notice::MoreOfTheSame(unshown)));
    }
    if !notices.is_empty() {
        notices.push(Notice::MergeIsHarmless);
    }
    notices
}

/// Baselines of one name mislead nobody if each is about a target of its own.
fn has_own_targets(namesakes: &[(usize, &BaselineOutline)]) -> bool {
    let mut seen = HashSet::new();
    namesakes.iter().all(|(_, baseline)| {
        !baseline.targets.is_empty() && baseline.targets.iter().all(|target| seen.insert(target))
    })
}
