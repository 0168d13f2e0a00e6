//! When two scanners report one advisory in one package of one target, that is one finding.

use hashbrown::HashMap;

use super::evidence::Evidence;
use super::scoped_finding::ScopedFinding;
use super::status::RatedBy;
use crate::model::{Baseline, Requirement, Target};

/// One finding, as one or more scanners reported it.
#[derive(Clone)]
pub struct MergedFinding<'a> {
    /// The report that is open, and of those the first with the highest severity.
    pub worst: ScopedFinding<'a>,
    pub others: Vec<ScopedFinding<'a>>,
}

impl<'a> MergedFinding<'a> {
    pub fn reports(&self) -> impl Iterator<Item = &ScopedFinding<'a>> {
        std::iter::once(&self.worst).chain(&self.others)
    }

    /// Where its severity comes from. It is unknown only if none of its reports is rated.
    pub fn rated_by(&self) -> RatedBy {
        let mut all = self.reports().map(|report| report.judged.effective.rated_by);
        all.find(|&it| it != RatedBy::Nobody).unwrap_or(RatedBy::Nobody)
    }

    fn add(&mut self, mut report: ScopedFinding<'a>) {
        let rank = |it: &ScopedFinding<'_>| (!it.status().is_failing(), it.severity());
        if rank(&report) < rank(&self.worst) {
            std::mem::swap(&mut report, &mut self.worst);
        }
        self.others.push(report);
    }
}

/// In the order of each finding's first report. Twins of one scanner stay two, and merge one to one
/// with another scanner's.
pub fn merge<'a>(
    reports: impl IntoIterator<Item = ScopedFinding<'a>>,
    evidence: Evidence<'a>,
) -> Vec<MergedFinding<'a>> {
    let reports = Vec::from_iter(reports);
    let tool_of = |report: &ScopedFinding<'a>| report.finding.baseline().tool();
    let mut by_baseline =
        reports.chunk_by(|a, b| std::ptr::eq(a.judged.baseline, b.judged.baseline));
    let first_tool = by_baseline.next().map(|same| tool_of(&same[0]));
    let alone = |worst| MergedFinding { worst, others: Vec::new() };
    if by_baseline.all(|same| Some(tool_of(&same[0])) == first_tool) {
        return reports.into_iter().map(alone).collect();
    }

    let mut merged: Vec<MergedFinding<'a>> = Vec::with_capacity(reports.len());
    let mut by_key: HashMap<_, SameFlaw<'a>> = HashMap::new();
    for report in reports {
        let (Some(target), Some(package)) = (report.finding.target(), report.finding.package())
        else {
            merged.push(alone(report));
            continue;
        };
        let place = (place_of(target), package.identity(), package.version().map(str::to_owned));
        let advisories = evidence.advisories(report.judged.requirement);
        let keys: Vec<_> =
            advisories.into_iter().map(|advisory| (place.clone(), advisory)).collect();
        let tool = tool_of(&report);
        let lacks_tool = |position: usize| merged[position].reports().all(|it| tool_of(it) != tool);
        if let Some(position) =
            keys.iter().find_map(|key| by_key.get_mut(key)?.next_for(tool, lacks_tool))
        {
            merged[position].add(report);
            continue;
        }
        for key in keys {
            by_key.entry(key).or_default().positions.push(merged.len());
        }
        merged.push(alone(report));
    }
    merged
}

/// A target's identity and its image tag. Findings merge only within one.
pub type MergingPlace = (String, Option<String>);

pub fn place_of(target: &Target<'_>) -> MergingPlace {
    (target.identity(), target.image_tag().map(str::to_owned))
}

/// Where findings of this baseline could merge with another scanner's.
pub fn merging_places(baseline: Baseline<'_>) -> impl Iterator<Item = MergingPlace> {
    let has_packages = baseline.requirements().any(Requirement::has_packages);
    baseline.targets().iter().filter(move |_| has_packages).map(place_of)
}

/// The merged findings of one advisory in one package of one target.
#[derive(Default)]
struct SameFlaw<'a> {
    positions: Vec<usize>,
    /// How many of them each tool has been tried on, so that a thousand twins take linear time.
    tried: HashMap<Option<&'a str>, usize>,
}

impl<'a> SameFlaw<'a> {
    fn next_for(&mut self, tool: Option<&'a str>, fits: impl Fn(usize) -> bool) -> Option<usize> {
        let tried = self.tried.entry(tool).or_default();
        while let Some(&position) = self.positions.get(*tried) {
            *tried += 1;
            if fits(position) {
                return Some(position);
            }
        }
        None
    }
}
