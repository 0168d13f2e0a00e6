//! Checkov's JSON, one report or one for each framework: one requirement for each check id.
//!
//! ```json
//! {"check_type": "terraform", "results": {"failed_checks": [{"check_id": "CKV_AWS_18"}]}, "summary": {"failed": 1}}
//! ```
//!
//! Checkov rates its checks only when it has a platform key, so most reports have no severities.

mod advisory;

use serde::Deserialize;

use self::advisory::Advisory;
use super::justification::suppression_for;
use crate::base::text::counted;
use crate::import::build::{
    Baseline, Fallback, Finding, Region, Requirement, Results, RuleRecords, TestResult, Time, Tool,
    ccis_of_checkov_check, labelled, nist_of_checkov_check, one_or_many, requirements_by_rule,
    severity_impact,
};
use crate::import::converter::{Reader, Score, read};
use crate::import::{ConvertError, Converter, Job};
use crate::input::json::{Node, NodeId, Record};
use crate::model::finding::is_absolute;
use crate::model::{Coverage, DocType, Status};

pub static CONVERTER: Converter = Converter {
    name: "checkov",
    aliases: &[],
    label: "Checkov",
    output: DocType::Results,
    unit: "Checkov check results",
    reader: Reader::Json { fingerprint, count, convert },
    hands_over_to: &[&super::sarif::CONVERTER],
};

/// The path of an image that a file refers to is like `/Dockerfile (nginx lines:1-1 (sha256:0a…))`.
const IMAGE_LINES: &str = " lines:";

#[derive(Deserialize)]
struct Report<'a> {
    check_type: Option<&'a str>,
    #[serde(default)]
    results: Lists<'a>,
    #[serde(default)]
    summary: Summary<'a>,
}

/// `--quiet` leaves out all but the failures.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Lists<'a> {
    passed_checks: Vec<Record<Check<'a>>>,
    failed_checks: Vec<Record<Check<'a>>>,
    skipped_checks: Vec<Record<Check<'a>>>,
    parsing_errors: Vec<NodeId>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Summary<'a> {
    passed: usize,
    failed: usize,
    parsing_errors: usize,
    checkov_version: Option<&'a str>,
}

#[derive(Deserialize)]
struct Check<'a> {
    check_id: &'a str,
    bc_check_id: Option<&'a str>,
    check_name: Option<&'a str>,
    check_result: Option<Outcome<'a>>,
    severity: Option<&'a str>,
    guideline: Option<&'a str>,
    resource: Option<&'a str>,
    file_path: Option<&'a str>,
    /// -1 where there is no source, as in a plan.
    #[serde(default)]
    file_line_range: Vec<i64>,
}

#[derive(Deserialize)]
struct Outcome<'a> {
    result: Option<&'a str>,
    suppress_comment: Option<&'a str>,
}

/// One check of one resource.
struct Evaluation<'r, 'a> {
    check: &'r Check<'a>,
    record: Node<'a>,
    framework: Option<&'a str>,
    status: Status,
    /// The reason, if the user had the check skipped.
    suppress_comment: Option<&'a str>,
}

/// A run that found nothing to scan prints its summary alone.
fn is_bare_summary(report: Node<'_>) -> bool {
    report.get("checkov_version").is_some() && report.get("passed").is_some()
}

fn lists(report: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    ["passed_checks", "failed_checks", "skipped_checks"]
        .into_iter()
        .filter_map(move |name| report.get("results")?.get(name))
}

fn fingerprint(root: Node<'_>) -> Score {
    let Some(report) = one_or_many(root).next() else { return Score::NONE };
    let has_checks = report.get("check_type").is_some() && lists(report).next().is_some();
    if is_bare_summary(report) || report.get("summary").is_some_and(is_bare_summary) {
        Score::CERTAIN
    } else if has_checks {
        Score::ENOUGH
    } else {
        Score::NONE
    }
}

fn count(root: Node<'_>) -> usize {
    one_or_many(root).flat_map(lists).flat_map(Node::elements).filter(|it| !it.is_null()).count()
}

fn convert<'a>(root: Node<'a>, job: &mut Job) -> Result<Results<'a>, ConvertError> {
    let reports: Vec<_> = one_or_many(root).map(Report::read).collect::<Result<_, _>>()?;
    let evaluations: Vec<_> = reports.iter().flat_map(|report| report.evaluations(root)).collect();
    let requirements = requirements_by_rule(
        &evaluations,
        &job.allowance,
        |evaluation| evaluation.check.check_id,
        |evaluation| Ok(evaluation.finding()),
        |rule| Ok(requirement(rule)),
    )?;
    let baseline = Baseline::new("Checkov Scan", requirements);
    let baseline = match trouble(&reports, evaluations.is_empty()) {
        Some(reason) if evaluations.is_empty() => baseline.coverage(Coverage::failed(reason)),
        Some(reason) => {
            baseline.coverage(Coverage::Partial { reason, files: unparsed_files(&reports, root) })
        }
        None => baseline,
    };
    Ok(Results {
        tool: Tool::new(
            "Checkov",
            reports.iter().find_map(|report| report.summary.checkov_version),
        ),
        baselines: vec![baseline],
        ..Results::default()
    })
}

/// Why the checks may not be all there are.
fn trouble(reports: &[Report<'_>], lists_nothing: bool) -> Option<String> {
    let total =
        |of: fn(&Report<'_>) -> usize| reports.iter().map(of).fold(0, usize::saturating_add);
    let unparsed =
        total(|report| report.summary.parsing_errors.max(report.results.parsing_errors.len()));
    if total(|report| report.summary.failed) > total(|report| report.results.failed_checks.len()) {
        Some("Checkov's summary counts failed checks that the report does not list.".to_owned())
    } else if unparsed > 0 {
        Some(format!("Checkov could not parse {}.", counted(unparsed, "file")))
    } else if lists_nothing && total(|report| report.summary.passed) == 0 {
        Some("Checkov ran no checks, so nothing was scanned.".to_owned())
    } else {
        None
    }
}

/// The files that did not parse, if they are all that is missing and each can be told. A relative path
/// starts from the working directory, and not like a check's from the folder that was scanned.
fn unparsed_files(reports: &[Report<'_>], root: Node<'_>) -> Vec<String> {
    let lists_all = |Report { results, summary, .. }: &Report<'_>| {
        results.parsing_errors.len() >= summary.parsing_errors
            && results.failed_checks.len() >= summary.failed
    };
    let listed = reports.iter().flat_map(|report| &report.results.parsing_errors);
    let paths = listed.map(|&it| root.tree().node(it).as_str().filter(|path| is_absolute(path)));
    let paths: Option<Vec<_>> = paths.map(|path| path.map(str::to_owned)).collect();
    paths.filter(|_| reports.iter().all(lists_all)).unwrap_or_default()
}

impl<'a> Report<'a> {
    fn read(node: Node<'a>) -> Result<Self, ConvertError> {
        if is_bare_summary(node) {
            Ok(Self { check_type: None, results: Lists::default(), summary: read(node)? })
        } else if node.get("check_type").is_some() || lists(node).next().is_some() {
            read(node)
        } else {
            Err(ConvertError::refused("a Checkov report has `check_type`, and this has none"))
        }
    }

    fn evaluations(&self, root: Node<'a>) -> impl Iterator<Item = Evaluation<'_, 'a>> {
        let Lists { passed_checks, failed_checks, skipped_checks, .. } = &self.results;
        let lists =
            [(passed_checks, "PASSED"), (failed_checks, "FAILED"), (skipped_checks, "SKIPPED")];
        lists.into_iter().flat_map(move |(checks, listed_as)| {
            checks.iter().map(move |Record { node, value: check }| {
                let stated = check.check_result.as_ref().and_then(|outcome| outcome.result);
                let status = match stated.unwrap_or(listed_as) {
                    "PASSED" => Status::Passed,
                    "FAILED" => Status::Failed,
                    "SKIPPED" if check.suppress_comment().is_some() => Status::Failed,
                    _ => Status::NotReviewed,
                };
                Evaluation {
                    check,
                    record: root.tree().node(*node),
                    framework: self.check_type,
                    status,
                    suppress_comment: check
                        .suppress_comment()
                        .filter(|_| stated.unwrap_or(listed_as) == "SKIPPED"),
                }
            })
        })
    }
}

fn requirement<'a>(rule: &RuleRecords<'_, Evaluation<'_, 'a>>) -> Requirement<'a> {
    let Evaluation { check, record, .. } = *rule.worst;
    let requirement = Requirement::automated(check.check_id)
        .title(check.check_name)
        .rated(check.severity)
        .describe("check", check.guideline)
        .weaknesses(record.get("cwe").into_iter().flat_map(one_or_many).filter_map(Node::as_str))
        .tag_list("check_type", rule.iter().filter_map(|evaluation| evaluation.framework))
        .tag("bc_check_id", check.bc_check_id)
        .located(check.file_path, check.region().line);
    let requirement = Requirement { code: Some(code(check, record).into()), ..requirement };
    let requirement = match Advisory::of(record) {
        Some(advisory) => advisory.describe(requirement),
        None => requirement,
    };
    match nist_of_checkov_check(check.check_id).as_slice() {
        [] => requirement.nist_from_weaknesses(Fallback::StaticAnalysis).cci_from_nist(),
        controls => {
            requirement.nist(controls).tag_list("cci", ccis_of_checkov_check(check.check_id))
        }
    }
}

/// Checkov masks only part of a secret in the lines it quotes, and old versions none of it.
fn code(check: &Check<'_>, record: Node<'_>) -> String {
    let is_secret = check.is_of_secret();
    let kept: indexmap::IndexMap<_, _> =
        record.members().filter(|&(name, _)| !(is_secret && name == "code_block")).collect();
    serde_json::to_string_pretty(&kept).unwrap_or_default()
}

impl<'a> Evaluation<'_, 'a> {
    fn finding(&self) -> Finding<'a> {
        let check = self.check;
        let file = check.file_path.map(|path| match check.file_line_range[..] {
            [first, last] => format!("{path} (lines [{first},{last}])"),
            _ => path.to_owned(),
        });
        let place = labelled(&[("Resource", check.resource), ("File", file.as_deref())], "\n");
        let package = Advisory::of(self.record).and_then(|it| it.package(check.relative_path()));
        Finding::from(TestResult::new(self.status, place, Time::UNSET).located(check.file_path))
            .message(check.suppress_comment())
            .packages(package)
            .impact(severity_impact(check.severity))
            .in_file(check.relative_path(), check.region())
            .keyed_by([self.subject()])
            .secret(check.is_of_secret())
            .showing_lines(self.code_lines())
            .suppressed(self.suppress_comment.map(suppression_for))
    }

    fn code_lines(&self) -> impl Iterator<Item = (u64, &'a str)> {
        self.record.list("code_block").filter_map(|line| {
            let mut pair = line.elements();
            Some((pair.next()?.read().ok()?, pair.next()?.as_str()?))
        })
    }

    /// What in the file was checked. A secret's resource is made from the secret, and a package's
    /// repeats the path.
    fn subject(&self) -> Option<&'a str> {
        let package = self.record.at(&["vulnerability_details", "package_name"]);
        let is_in_image = self.check.file_path.is_some_and(|path| path.contains(IMAGE_LINES));
        let resource = self.check.resource.filter(|_| !self.check.is_of_secret() && !is_in_image);
        package.and_then(Node::as_str).or(resource)
    }
}

impl<'a> Check<'a> {
    fn suppress_comment(&self) -> Option<&'a str> {
        self.check_result.as_ref()?.suppress_comment
    }

    fn is_of_secret(&self) -> bool {
        self.check_id.starts_with("CKV_SECRET_")
    }

    /// Checkov's leading slash stands for the folder that it scanned.
    fn relative_path(&self) -> Option<&'a str> {
        let path = self.file_path?.trim_start_matches(['/', '\\']);
        let Some((with_image, _)) = path.split_once(IMAGE_LINES) else { return Some(path) };
        Some(with_image.rsplit_once(" (").map_or(with_image, |(file, _image)| file))
    }

    fn region(&self) -> Region {
        let line = |position: usize| (*self.file_line_range.get(position)?).try_into().ok();
        Region::new(line(0), line(1), None)
    }
}
