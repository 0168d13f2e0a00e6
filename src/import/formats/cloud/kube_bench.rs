//! kube-bench's JSON: one baseline for each part of the benchmark, one requirement for each check.
//!
//! ```json
//! {"Controls": [{"node_type": "node", "tests": [{"results": [{"test_number": "4.2.1", "status": "FAIL"}]}]}]}
//! ```
//!
//! The report names neither its node nor its date, so the results have no target and no time.

use serde::Deserialize;

use crate::base::text::counted;
use crate::import::build::{
    Baseline, Finding, Requirement, Results, Time, Tool, entries, first_of, joined, labelled,
    one_or_many, partial_list, present, requirement_for_each, shared,
};
use crate::import::converter::{Reader, Score, read};
use crate::import::{ConvertError, Converter, Job};
use crate::input::json::{Node, Record};
use crate::model::{Coverage, DocType, Status};

pub static CONVERTER: Converter = Converter {
    name: "kube-bench",
    aliases: &[],
    label: "kube-bench",
    output: DocType::Results,
    unit: "kube-bench checks",
    reader: Reader::Json { fingerprint, count, convert },
    hands_over_to: &[],
};

/// A part of the benchmark, such as that for worker nodes. kube-bench calls it `Controls`.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Part<'a> {
    version: Option<&'a str>,
    text: Option<&'a str>,
    node_type: Option<&'a str>,
    tests: Vec<Section<'a>>,
    total_pass: u32,
    total_fail: u32,
    total_warn: u32,
    total_info: u32,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Section<'a> {
    desc: Option<&'a str>,
    results: Vec<Record<Check<'a>>>,
}

#[derive(Deserialize)]
struct Check<'a> {
    test_number: &'a str,
    test_desc: Option<&'a str>,
    audit: Option<&'a str>,
    remediation: Option<&'a str>,
    /// Early versions have the remediation only here.
    #[serde(default, borrow)]
    test_info: Vec<&'a str>,
    status: Option<&'a str>,
    expected_result: Option<&'a str>,
    reason: Option<&'a str>,
}

/// Earlier versions, and `--nototals`, print the parts as a list or one after another.
fn parts(root: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    one_or_many(root).flat_map(|value| one_or_many(value.get("Controls").unwrap_or(value)))
}

fn fingerprint(root: Node<'_>) -> Score {
    let is_part = |part: Node<'_>| {
        let mut checks = part.list("tests").flat_map(|section| section.list("results"));
        part.get("node_type").and(part.get("tests")).is_some()
            || checks.next().is_some_and(|check| check.str("test_number").is_some())
    };
    let has_totals = root.get("Controls").and(root.at(&["Totals", "total_fail"])).is_some();
    Score::first([(has_totals || parts(root).next().is_some_and(is_part), 95)])
}

fn count(root: Node<'_>) -> usize {
    let sections = parts(root).flat_map(|part| part.list("tests"));
    sections.map(|section| entries(section, "results").count()).sum()
}

fn convert<'a>(root: Node<'a>, job: &mut Job) -> Result<Results<'a>, ConvertError> {
    if parts(root).any(|part| part.get("tests").is_none()) {
        return Err(ConvertError::refused(
            "a kube-bench report has `Controls` with `tests`, and this has not",
        ));
    }
    let parts: Vec<Part> = parts(root).map(read).collect::<Result<_, _>>()?;
    let mut baselines = Vec::new();
    for part in &parts {
        let baseline = part.baseline(root, job)?;
        // A part is empty if `--check` or `--group` chose nothing in it.
        if !baseline.requirements.is_empty() || !baseline.coverage.is_complete() {
            baselines.push(baseline);
        }
    }
    if baselines.is_empty() {
        let coverage = Coverage::failed("kube-bench ran no checks.");
        baselines.push(Baseline::new(CONVERTER.label, Vec::new()).coverage(coverage));
    }
    let checks = parts.iter().flat_map(Part::checks);
    let unmet = checks.filter(|(_, check)| check.value.is_unscored_and_unmet()).count();
    if unmet > 0 {
        let checks = counted(unmet, "unscored check");
        job.warn(format!("kube-bench tried {checks} without a pass, and leaves that to a person."));
    }
    Ok(Results::new(Tool::named(CONVERTER.label), [], baselines))
}

impl<'a> Part<'a> {
    fn checks(&self) -> impl Iterator<Item = (&Section<'a>, &Record<Check<'a>>)> {
        self.tests.iter().flat_map(|section| section.results.iter().map(move |it| (section, it)))
    }

    fn baseline(&self, root: Node<'a>, job: &Job) -> Result<Baseline<'a>, ConvertError> {
        let requirements =
            requirement_for_each(self.checks(), &job.allowance, |(section, check)| {
                let record = root.tree().node(check.node);
                Ok((check.value.requirement())
                    .tag("section", section.desc.map(shared))
                    .tag("node_type", self.node_type.map(shared))
                    .tags_from(record, &[("scored", "scored")])
                    // This is a process's arguments and environment, or a whole configuration file.
                    .record_without(record, &["actual_value"]))
            })?;
        let totals = [self.total_pass, self.total_fail, self.total_warn, self.total_info];
        let total = totals.into_iter().map(u64::from).sum();
        let shortfall = partial_list(requirements.len(), Some(total), "checks");
        let name = joined([Some(CONVERTER.label), first_of([self.text, self.node_type])], ": ");
        Ok(Baseline::new(name, requirements).version(self.version).shortfall(shortfall))
    }
}

impl<'a> Check<'a> {
    fn could_not_run(&self) -> bool {
        self.reason.is_some_and(|reason| reason.starts_with("failed to run"))
    }

    fn is_unscored_and_unmet(&self) -> bool {
        let was_tried = self.could_not_run() || present(self.expected_result).is_some();
        self.status == Some("WARN") && was_tried
    }

    fn requirement(&self) -> Requirement<'a> {
        let status = match self.status {
            Some("PASS") => Status::Passed,
            Some("FAIL") if !self.could_not_run() => Status::Failed,
            Some("WARN" | "INFO") => Status::NotReviewed,
            _ => Status::Error,
        };
        let message = [("Expected", self.expected_result), ("Reason", self.reason)];
        let description = first_of([self.test_desc]).unwrap_or(self.test_number);
        let finding = Finding::new(status, description, Time::UNSET)
            .message(Some(labelled(&message, "\n")))
            // Another edition of the benchmark gives the same number to another check.
            .keyed_by([self.test_desc]);
        Requirement::new(self.test_number)
            .title(self.test_desc)
            .rated(None)
            .describe("check", self.audit)
            .describe("fix", first_of([self.remediation, self.test_info.first().copied()]))
            .nist(&["CM-6"])
            .cci_from_nist()
            .finding(finding)
    }
}
