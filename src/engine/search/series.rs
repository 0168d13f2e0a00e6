//! Which scans repeat each other, so that a later one takes an earlier one's place.

use hashbrown::{HashMap, HashSet};
use jiff::civil::Date;

use crate::base::time::{self, Timestamp};
use crate::engine::scope::{Scope, ScopedBaseline};
use crate::engine::scoped_finding::ScopedFinding;
use crate::model::Target;

/// The scans that one tool makes of one target.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Series {
    /// In lower case.
    pub tool: String,
    /// The target's identity, or nothing for a scan that names none.
    pub target: String,
    /// A host is held against several benchmarks, and a scan for one does not repeat that for another.
    benchmark: String,
}

/// What one baseline holds of one target.
pub struct Part<'a> {
    pub series: Series,
    pub baseline: &'a ScopedBaseline<'a>,
    pub target: Option<&'a Target<'static>>,
    pub time: Option<Timestamp>,
    /// Positions in the list of findings that the parts were made from.
    pub findings: Vec<usize>,
}

/// Every part of the scope in its order, also those in which none of `findings` is.
pub fn parts<'a>(scope: &'a Scope<'a>, findings: &[ScopedFinding<'a>]) -> Vec<Part<'a>> {
    let (mut parts, mut positions) = (Vec::new(), HashMap::new());
    for baseline in scope.baselines() {
        let time = scope.documents()[baseline.document].timestamp();
        let (usual, targets) = (series_without_target(baseline), baseline.baseline.targets());
        for target in targets.iter().map(Some).chain(targets.is_empty().then_some(None)) {
            let series = Series {
                target: target.map(Target::identity).unwrap_or_default(),
                ..usual.clone()
            };
            positions.insert((baseline.index, target), parts.len());
            positions.entry((baseline.index, None)).or_insert(parts.len());
            parts.push(Part { series, baseline, target, time, findings: Vec::new() });
        }
    }
    // Findings come in long runs of one baseline and one target.
    let place = |it: &ScopedFinding<'a>| (it.judged.baseline.index, it.finding.target());
    let mut start = 0;
    for run in findings.chunk_by(|a, b| place(a) == place(b)) {
        if let Some(&part) = positions.get(&place(&run[0])) {
            parts[part].findings.extend(start..start + run.len());
        }
        start += run.len();
    }
    parts
}

fn series_without_target(scoped: &ScopedBaseline<'_>) -> Series {
    let baseline = scoped.baseline;
    let mut benchmark = String::new();
    if baseline.lists_passes() {
        benchmark = format!("{}\n{}", baseline.name(), baseline.title().unwrap_or_default());
        // A title may repeat the target, with a tag that changes from scan to scan.
        if let Some(target) = baseline.targets().first() {
            benchmark = benchmark.replace(&*target.name, "");
        }
    }
    Series {
        tool: baseline.tool().unwrap_or_default().to_lowercase(),
        target: String::new(),
        benchmark,
    }
}

/// How many targets one tool has scanned on more than one day under the very same name.
pub fn repeated_scans(scope: &Scope<'_>) -> usize {
    ScanDays::of(scope).repeated()
}

/// What [`repeated_scans`] is worked out from, which can be gathered from a set part by part.
#[derive(Default)]
pub struct ScanDays {
    /// The first and the last.
    days: HashMap<(Series, Target<'static>), (Date, Date)>,
}

impl ScanDays {
    pub fn of(scope: &Scope<'_>) -> Self {
        let mut all = Self::default();
        for part in parts(scope, &[]) {
            if let (Some(day), Some(target)) = (part.time.map(time::day), part.target) {
                all.add((part.series, target.clone()), (day, day));
            }
        }
        all
    }

    pub fn absorb(&mut self, other: Self) {
        other.days.into_iter().for_each(|(scans, days)| self.add(scans, days));
    }

    pub fn repeated(&self) -> usize {
        let repeated = self.days.iter().filter(|(_, (first, last))| first != last);
        repeated.map(|((_, target), _)| target).collect::<HashSet<_>>().len()
    }

    fn add(&mut self, scans: (Series, Target<'static>), (first, last): (Date, Date)) {
        let known = self.days.entry(scans).or_insert((first, last));
        *known = (known.0.min(first), known.1.max(last));
    }
}
