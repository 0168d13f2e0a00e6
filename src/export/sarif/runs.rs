//! Dividing findings into runs within GitHub's limits, and writing a run.
//!
//! Above 20 runs, each scanner's targets share one. GitHub keeps 5,000 results of a run, and refuses more
//! than 25,000.

use hashbrown::HashMap;
use indexmap::{IndexMap, IndexSet};
use serde::{Serialize, Serializer};

use super::log::{
    Alert, AlertProperties, AutomationDetails, Driver, Invocation, Message, Notification,
    PartialFingerprints, Run, Tool,
};
use super::places::{Placed, Placing};
use super::rules::{level, rule, rule_id, security_severity};
use crate::base::text::{counted, non_blank};
use crate::base::time;
use crate::engine::findings::is_failed_scan;
use crate::engine::merging::MergedFinding;
use crate::engine::place::Place;
use crate::engine::scoped_finding::ScopedFinding;
use crate::export::facts::{description_of, fixed_version, message_of};
use crate::export::format::ExportError;
use crate::export::input::{Results, SelectedBaseline};
use crate::model::{Baseline, Target};

const MAX_RUNS: usize = 20;
const MAX_RESULTS: usize = 25_000;
const MAX_RESULTS_SHOWN: usize = 5_000;

/// The one fingerprint that GitHub reads.
const LINE_HASH: &str = "primaryLocationLineHash";

/// GitHub closes an alert when the next run of the same tool and category lacks it. So each target has
/// a category of its own, and the upload for one image leaves the alerts of another alone.
#[derive(Clone, PartialEq, Eq, Hash)]
struct RunKey<'a> {
    tool: &'a str,
    target: Option<String>,
}

impl<'a> RunKey<'a> {
    fn of(baseline: Baseline<'a>, target: Option<&Target<'_>>, by_target: bool) -> Self {
        let target = target.filter(|target| by_target && !target.is_local_path());
        Self { tool: baseline.tool().unwrap_or("hdf"), target: target.map(Target::identity) }
    }
}

/// A run is put together only as it is written, so that one at a time is in memory.
pub struct PlannedRun<'a> {
    results: &'a Results<'a>,
    key: RunKey<'a>,
    baselines: Vec<&'a SelectedBaseline<'a>>,
    /// The worst first.
    findings: Vec<(&'a MergedFinding<'a>, Placed)>,
    /// How many more there are than GitHub would take.
    dropped: usize,
    /// The open findings of its tool and target that a filter left out.
    filtered_out: Vec<ScopedFinding<'a>>,
}

pub fn plan<'a>(
    results: &'a Results<'a>,
    notices: &mut Vec<String>,
) -> Result<Vec<PlannedRun<'a>>, ExportError> {
    let mut runs = divide(results, true);
    if runs.len() > MAX_RUNS {
        runs = divide(results, false);
        notices.push(format!("GitHub takes {MAX_RUNS} runs, so each tool's targets share one."));
    }
    if runs.len() > MAX_RUNS {
        return Err(ExportError::refused(
            format!("the scans are of {} tools, and GitHub takes {MAX_RUNS} in a file", runs.len()),
            "Export them in several parts.",
        ));
    }
    if runs.is_empty() && !results.baselines.is_empty() {
        return Err(ExportError::refused(
            "the filters select no scan, so there is no run to write",
            "Check the target, the tool and the baseline.",
        ));
    }
    notices.extend(losses(results, &runs));
    Ok(runs)
}

fn divide<'a>(results: &'a Results<'a>, by_target: bool) -> Vec<PlannedRun<'a>> {
    let mut runs: IndexMap<RunKey<'a>, PlannedRun<'a>> = IndexMap::new();
    let new_run = |key: &RunKey<'a>| PlannedRun {
        results,
        key: key.clone(),
        baselines: Vec::new(),
        findings: Vec::new(),
        dropped: 0,
        filtered_out: Vec::new(),
    };
    for selected in &results.baselines {
        let baseline = selected.scoped.baseline;
        let targets = baseline.targets();
        let targets = targets.iter().map(Some).chain(targets.is_empty().then_some(None));
        // An empty run for a scan that the user did not ask about would close all its alerts.
        for target in targets.filter(|&target| results.is_about(selected.scoped, target)) {
            let key = RunKey::of(baseline, target, by_target);
            runs.entry(key).or_insert_with_key(new_run).baselines.push(selected);
        }
    }
    for merged in results.findings.iter().filter(|merged| is_open(merged)) {
        let finding = merged.worst.finding;
        let key = RunKey::of(finding.baseline(), finding.target(), by_target);
        let run = runs.entry(key).or_insert_with_key(new_run);
        if run.findings.len() < MAX_RESULTS {
            let placed = Placed::of(&merged.worst, results.options.anchor.as_deref());
            run.findings.push((merged, placed));
        } else {
            run.dropped += 1;
        }
    }
    for found in &results.filtered_out {
        let key = RunKey::of(found.finding.baseline(), found.finding.target(), by_target);
        if let Some(run) = runs.get_mut(&key) {
            run.filtered_out.push(*found);
        }
    }
    runs.into_values().collect()
}

fn is_open(merged: &MergedFinding<'_>) -> bool {
    merged.worst.status().is_failing() && !merged.worst.is_gone()
}

fn losses(results: &Results<'_>, runs: &[PlannedRun<'_>]) -> Vec<String> {
    let findings = || runs.iter().flat_map(|run| &run.findings);
    let placed_by = |placing| findings().filter(|(_, placed)| placed.placing == placing).count();
    let unshown = runs.iter().map(|run| run.findings.len().saturating_sub(MAX_RESULTS_SHOWN));
    let losses = [
        (
            runs.iter().map(|run| run.filtered_out.len()).sum(),
            "Still open but filtered out of their runs, so an upload to GitHub will close their alerts",
        ),
        (
            runs.iter().map(|run| run.dropped).sum(),
            "Left out, the least severe first, since GitHub refuses a run of over 25,000",
        ),
        (unshown.sum(), "Written, but past the 5,000 of a run that GitHub keeps"),
        (
            results.findings.iter().filter(|merged| !is_open(merged)).count(),
            "Left out as not open, since GitHub makes an alert of every result",
        ),
        (
            placed_by(Placing::ScanName),
            "Placed at the name of their scan, for want of a file or an anchor",
        ),
        (
            placed_by(Placing::OwnFileWithoutRoot),
            "Placed at an absolute path without its root, which may be no file of the repository",
        ),
    ];
    let real = losses.into_iter().filter(|&(count, _)| count > 0);
    real.map(|(count, what)| format!("{what}: {}.", counted(count, "finding"))).collect()
}

impl Serialize for PlannedRun<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.run().serialize(serializer)
    }
}

impl<'a> PlannedRun<'a> {
    pub fn result_count(&self) -> usize {
        self.findings.len()
    }

    fn run(&self) -> Run<'a> {
        let evidence = self.results.scopes.current.evidence();
        let mut rules = IndexMap::new();
        let mut alerts = Vec::with_capacity(self.findings.len());
        for ((merged, placed), line_hash) in self.findings.iter().zip(self.line_hashes()) {
            let report = &merged.worst;
            let entry = rules.entry(rule_id(report));
            let rule_index = entry.index();
            let rule = entry.or_insert_with(|| rule(report, evidence));
            let score = Some(security_severity(report, evidence));
            alerts.push(Alert {
                rule_id: rule.id.clone(),
                rule_index,
                level: level(report.severity()),
                message: message(merged, placed),
                locations: [placed.location()],
                partial_fingerprints: PartialFingerprints { primary_location_line_hash: line_hash },
                properties: AlertProperties {
                    fingerprint: report.finding.fingerprint(),
                    security_severity: score.filter(|it| *it != rule.properties.security_severity),
                },
            });
        }

        let RunKey { tool, target } = &self.key;
        let program = self.baselines.first().and_then(|selected| selected.document.tool());
        let version = program.filter(|it| it.name == Some(tool)).and_then(|it| it.version);
        let category = ["hdf", tool].into_iter().chain(target.as_deref()).collect::<Vec<_>>();
        Run {
            tool: Tool {
                driver: Driver { name: tool, version, rules: rules.into_values().collect() },
            },
            automation_details: AutomationDetails { id: category.join("/") + "/" },
            invocations: [self.invocation()],
            results: alerts,
        }
    }

    /// The scanner's own, so that its alerts carry on; else our fingerprint, with a number that tells
    /// twins apart.
    fn line_hashes(&self) -> impl Iterator<Item = String> {
        let mut twins = HashMap::new();
        self.findings.iter().map(move |(merged, placed)| {
            let finding = merged.worst.finding;
            let own = finding.scanner_fingerprint().filter(|own| own.name == LINE_HASH);
            if let Some(own) = own {
                return own.value.into_owned();
            }
            let fingerprint = finding.fingerprint();
            let number = twins.entry((fingerprint, &placed.path)).or_insert(0_usize);
            *number += 1;
            format!("{fingerprint}:{number}")
        })
    }

    fn invocation(&self) -> Invocation {
        let now = self.results.scopes.current.now;
        let notification = |level, text: &str| Notification { level, message: Message::new(text) };
        let mut notifications = IndexSet::new();
        let mut has_failed = false;
        for baseline in self.baselines.iter().map(|selected| selected.scoped.baseline) {
            if let Some(reason) = baseline.coverage().reason() {
                let is_failed = is_failed_scan(baseline, now);
                has_failed |= is_failed;
                let level = if is_failed { "error" } else { "warning" };
                notifications
                    .insert(notification(level, &format!("The scan did not complete. {reason}")));
            }
        }
        notifications.extend(self.results.left_out.iter().map(|gap| notification("error", gap)));
        let filter_remark = self.results.remark_on(self.filtered_out.iter().copied());
        notifications.extend(filter_remark.map(|remark| notification("warning", &remark)));
        if self.dropped > 0 {
            let text = format!("{} did not fit into this run.", counted(self.dropped, "finding"));
            notifications.insert(notification("error", &text));
        }
        let ended = self.baselines.iter().filter_map(|it| it.document.timestamp()).max();
        Invocation {
            execution_successful: !has_failed,
            end_time_utc: ended.map(time::format),
            tool_execution_notifications: notifications.into_iter().collect(),
        }
    }
}

/// What the scanner says, and then whatever of the place the location does not show.
fn message(merged: &MergedFinding<'_>, placed: &Placed) -> Message {
    let (finding, requirement) = (merged.worst.finding, merged.worst.judged.requirement);
    let id = rule_id(&merged.worst);
    let own =
        message_of(finding).or(description_of(requirement)).or(non_blank(requirement.title()));
    let mut lines = vec![own.unwrap_or(&id).to_owned()];
    lines.extend(finding.package().map(|package| format!("Package: {package}")));
    lines.extend(fixed_version(merged).map(|version| format!("Fixed in: {version}")));
    if matches!(placed.placing, Placing::Anchor | Placing::ScanName) {
        let place = Place { package: None, ..Place::of(finding) }.to_string();
        lines.extend(non_blank(&place).map(|place| format!("Place: {place}")));
    }
    let target = finding.target().filter(|target| !target.is_local_path());
    lines.extend(target.map(|target| format!("Target: {}", target.name)));
    Message::new(&lines.join("\n"))
}
