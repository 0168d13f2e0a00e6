//! Current findings held against earlier scans: the latest give each a state, and all of them an age.

use hashbrown::HashSet;
use indexmap::{IndexMap, IndexSet};

use super::latest::{latest, report_count};
use super::series::{Part, parts};
use crate::base::time::Timestamp;
use crate::engine::diff::findings::{FindingState, FindingsDiff, Scans};
use crate::engine::diff::pairing::Pair;
use crate::engine::scope::Scope;
use crate::engine::scoped_finding::ScopedFinding;
use crate::model::Target;

#[derive(Default)]
pub struct History<'a> {
    /// The earlier findings that are fixed or unscanned.
    pub gone: Vec<ScopedFinding<'a>>,
    pub missing: Vec<MissingScan<'a>>,
    /// An earlier and a current target that were compared although they are not the same.
    pub renamed: Vec<[&'a Target<'static>; 2]>,
    /// Where the base has more reports of one tool and target than there are now.
    pub fewer_reports: Vec<FewerReports<'a>>,
    /// The ids of the persisting findings that are rated higher than before.
    pub raised: Vec<&'a str>,
    /// Some of the base is plain HDF, against which a swapped finding may not show.
    pub is_approximate: bool,
}

/// A scan that the base has, and the current scans lack.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct MissingScan<'a> {
    pub tool: &'a str,
    /// `None` if the tool did not run at all.
    pub target: Option<&'a str>,
}

pub struct FewerReports<'a> {
    pub scan: MissingScan<'a>,
    pub before: usize,
    pub now: usize,
}

/// Such as `Trivy on shop:1.4`.
impl std::fmt::Display for MissingScan<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.tool)?;
        self.target.map_or(Ok(()), |target| write!(f, " on {target}"))
    }
}

/// One side's findings with the parts that they are in.
struct Side<'f, 'a> {
    findings: &'f [ScopedFinding<'a>],
    parts: Vec<Part<'a>>,
}

impl<'a> History<'a> {
    /// Sets the state and the first sighting of the `current` scope's `findings`.
    pub fn trace(
        findings: &mut [ScopedFinding<'a>],
        current: &'a Scope<'a>,
        base: &'a Scope<'a>,
    ) -> Self {
        let earlier: Vec<_> = base.findings_when_scanned().collect();
        let old = Side { parts: parts(base, &earlier), findings: &earlier };
        let new = Side { parts: parts(current, findings), findings };

        let mut history = Self::default();
        let mut states = vec![None; findings.len()];
        let mut sightings = vec![Sightings::default(); findings.len()];
        let new_by_tool = grouped(&new.parts, |part| part.series.tool.as_str());
        for (tool, old_parts) in grouped(&old.parts, |part| part.series.tool.as_str()) {
            let new_parts = new_by_tool.get(tool).map_or(&[][..], Vec::as_slice);
            let (latest, in_doubt) = history.latest_of_one_tool(&old_parts, new_parts);
            let first_gone = history.gone.len();
            let persisting = history.compare((&old, &latest), (&new, new_parts), &mut states);
            // Nothing says which report is missing, so whatever is gone from any of them may be in that one.
            for finding in &mut history.gone[first_gone..] {
                if in_doubt.contains(&finding.judged.baseline.index) {
                    finding.state = Some(FindingState::Unscanned);
                }
            }
            // The usual base is one scan, and then nothing is left to compare.
            if let ([scan], [_]) = (&old_parts[..], new_parts) {
                for position in persisting {
                    sightings[position].add(scan);
                }
            } else {
                note_sightings((&old, &old_parts), (&new, new_parts), &mut sightings);
            }
        }

        for ((finding, state), seen) in findings.iter_mut().zip(states).zip(sightings) {
            let is_open = finding.status().is_failing();
            finding.state = state.or(is_open.then_some(FindingState::New));
            let scanned = current.documents()[finding.document()].timestamp();
            finding.first_seen = finding.state.and_then(|_| seen.first(scanned));
        }
        history
    }

    /// The parts to compare with, and the baselines of those that have more reports than there are now.
    fn latest_of_one_tool<'p>(
        &mut self,
        old: &[&'p Part<'a>],
        new: &[&Part<'a>],
    ) -> (Vec<&'p Part<'a>>, HashSet<usize>) {
        let new_by_series = grouped(new.iter().copied(), |part| &part.series);
        let (mut all, mut in_doubt) = (Vec::new(), HashSet::new());
        for (series, old) in grouped(old.iter().copied(), |part| &part.series) {
            let new = new_by_series.get(series).map_or(&[][..], Vec::as_slice);
            let latest = latest(&old, new);
            let (before, now) = (report_count(&latest), report_count(new));
            // A whole tag that is missing shows among the targets.
            let has_same_targets =
                latest.iter().all(|it| new.iter().any(|now| now.target == it.target));
            if before > now
                && now > 0
                && (has_same_targets || latest.iter().all(|it| it.target == latest[0].target))
            {
                let scan =
                    MissingScan { tool: tool_of(&old), target: new[0].target.map(|it| &*it.name) };
                self.fewer_reports.push(FewerReports { scan, before, now });
                in_doubt.extend(latest.iter().map(|part| part.baseline.index));
            }
            all.extend(latest);
        }
        (all, in_doubt)
    }

    /// Gives the positions of the current findings that persist.
    fn compare(
        &mut self,
        (old, old_parts): (&Side<'_, 'a>, &[&Part<'a>]),
        (new, new_parts): (&Side<'_, 'a>, &[&Part<'a>]),
        states: &mut [Option<FindingState>],
    ) -> Vec<usize> {
        let ((old_scans, old_positions), (new_scans, new_positions)) =
            (old.scans(old_parts), new.scans(new_parts));
        let diff = FindingsDiff::new(&old_scans, &new_scans);
        self.is_approximate |= diff.is_approximate;
        for change in &diff.changes {
            if let Pair::Both(before, now) = change.sides
                && now.is_open()
                && !before.severity.is_at_least(now.severity)
            {
                self.raised.push(now.finding.requirement().id());
            }
            match (change.state, change.positions.before(), change.positions.after()) {
                (FindingState::Fixed | FindingState::Unscanned, Some(before), _) => {
                    self.gone.push(ScopedFinding {
                        state: Some(change.state),
                        ..old.findings[old_positions[before]]
                    });
                }
                (_, _, Some(after)) => states[new_positions[after]] = Some(change.state),
                (_, _, None) => {}
            }
        }
        let tool = tool_of(old_parts);
        if new_parts.is_empty() {
            self.missing.push(MissingScan { tool, target: None });
        } else {
            let targets = diff.targets.missing.iter();
            self.missing
                .extend(targets.map(|target| MissingScan { tool, target: Some(&target.name) }));
        }
        self.renamed.extend(diff.targets.renamed);
        diff.persisting().map(|position| new_positions[position]).collect()
    }
}

fn tool_of<'a>(parts: &[&Part<'a>]) -> &'a str {
    parts.first().and_then(|part| part.baseline.baseline.tool()).unwrap_or("an unnamed tool")
}

/// A whole sentence, with the remedy for a folder of scans that have no dates.
impl std::fmt::Display for FewerReports<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { scan, before, now } = self;
        write!(
            f,
            "The base has {before} reports by {scan}, against {now} now. If they are a history \
             without dates, give only the latest."
        )
    }
}

impl<'a> Side<'_, 'a> {
    /// These parts as one side of a comparison, and where in [`Self::findings`] each of its findings is.
    fn scans(&self, parts: &[&Part<'a>]) -> (Scans<'a>, Vec<usize>) {
        let positions: Vec<_> = parts.iter().flat_map(|part| &part.findings).copied().collect();
        let baselines: IndexMap<_, _> =
            parts.iter().map(|it| (it.baseline.index, it.baseline.baseline)).collect();
        let findings = positions.iter().map(|&position| self.findings[position].without_scope());
        (
            Scans { baselines: baselines.into_values().collect(), findings: findings.collect() },
            positions,
        )
    }
}

/// When a finding was seen in the earlier scans.
#[derive(Clone, Copy, Default)]
struct Sightings {
    earliest: Option<Timestamp>,
    in_undated_scan: bool,
}

impl Sightings {
    fn add(&mut self, scan: &Part<'_>) {
        self.in_undated_scan |= scan.time.is_none();
        self.earliest = self.earliest.into_iter().chain(scan.time).min();
    }

    /// `scanned` is the time of the current scan. It would understate the age of what an undated scan had before.
    fn first(self, scanned: Option<Timestamp>) -> Option<Timestamp> {
        match self.earliest {
            Some(earliest) => Some(scanned.map_or(earliest, |scanned| scanned.min(earliest))),
            None if self.in_undated_scan => None,
            None => scanned,
        }
    }
}

/// Holds each earlier scan of one tool against the current scans of its own targets.
fn note_sightings<'a>(
    (old, old_parts): (&Side<'_, 'a>, &[&Part<'a>]),
    (new, new_parts): (&Side<'_, 'a>, &[&Part<'a>]),
    sightings: &mut [Sightings],
) {
    let new_by_target = grouped(new_parts.iter().copied(), |part| part.series.target.as_str());
    let old_targets: IndexSet<_> = old_parts.iter().map(|part| &part.series.target).collect();
    let has_one_each = new_by_target.len() == 1 && old_targets.len() == 1;
    let scans = grouped(old_parts.iter().copied(), |part| {
        (part.baseline.document, part.series.target.as_str())
    });
    for ((_, target), scan) in scans {
        let same_target = new_by_target.get(target).map_or(&[][..], Vec::as_slice);
        // Two tags of an image may both be current, and the finding is as old in either.
        let current = if has_one_each { new_parts } else { same_target };
        let (old_scans, _) = old.scans(&scan);
        for parts in grouped(current.iter().copied(), |part| part.target).values() {
            let (new_scans, positions) = new.scans(parts);
            let diff = FindingsDiff::new(&old_scans, &new_scans);
            diff.persisting().for_each(|position| sightings[positions[position]].add(scan[0]));
        }
    }
}

fn grouped<'p, 'a: 'p, K: std::hash::Hash + Eq>(
    parts: impl IntoIterator<Item = &'p Part<'a>>,
    key: impl Fn(&'p Part<'a>) -> K,
) -> IndexMap<K, Vec<&'p Part<'a>>> {
    let mut groups: IndexMap<_, Vec<_>> = IndexMap::new();
    for part in parts {
        groups.entry(key(part)).or_default().push(part);
    }
    groups
}
