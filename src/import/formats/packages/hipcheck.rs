//! Hipcheck's judgement of a repository: one requirement for each analysis.
//!
//! ```json
//! {"repo_name": "shop", "hipcheck_version": "3.15.0", "passing": [], "failing": [{"name": "mitre/binary"}], "errored": []}
//! ```

use serde::Deserialize;

use crate::import::build::{
    Baseline, Component, Finding, Requirement, Results, Time, Tool, entries, first_of, joined,
    labelled, present, requirement_for_each, scanner_time,
};
use crate::import::converter::{Reader, Score, read};
use crate::import::{ConvertError, Converter, Job};
use crate::input::json::{Node, NodeId};
use crate::model::{ComponentType, Coverage, DocType, Status};

pub static CONVERTER: Converter = Converter {
    name: "hipcheck",
    aliases: &[],
    label: "Hipcheck",
    output: DocType::Results,
    unit: "Hipcheck analyses",
    reader: Reader::Json { fingerprint, count, convert },
    hands_over_to: &[],
};

const LISTS: [(&str, Status); 3] =
    [("passing", Status::Passed), ("failing", Status::Failed), ("errored", Status::Error)];

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Report<'a> {
    repo_name: Option<&'a str>,
    repo_owner: Option<&'a str>,
    repo_head: Option<&'a str>,
    hipcheck_version: Option<&'a str>,
    analyzed_at: Option<&'a str>,
    recommendation: Recommendation<'a>,
}

#[derive(Default, Deserialize)]
struct Recommendation<'a> {
    kind: Option<&'a str>,
    risk_score: Option<&'a str>,
    risk_policy: Option<&'a str>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Analysis<'a> {
    name: Option<&'a str>,
    /// Its name, in versions that have no plugins.
    #[serde(rename = "analysis")]
    built_in: Option<&'a str>,
    policy_expr: Option<&'a str>,
    message: Option<&'a str>,
    /// Sentences, or objects in versions that have no plugins.
    concerns: Vec<NodeId>,
    error: Option<Failure<'a>>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
struct Failure<'a> {
    msg: Option<&'a str>,
    source: Option<Box<Failure<'a>>>,
}

fn fingerprint(root: Node<'_>) -> Score {
    let has_version = root.str("hipcheck_version").is_some();
    let has_outcome =
        root.has_object("recommendation") || LISTS.iter().any(|(name, _)| root.has_list(name));
    Score::first([(has_version && has_outcome, 100), (has_version, 60)])
}

fn count(root: Node<'_>) -> usize {
    LISTS.iter().map(|(name, _)| entries(root, name).count()).sum()
}

fn convert<'a>(root: Node<'a>, job: &mut Job) -> Result<Results<'a>, ConvertError> {
    let report: Report = read(root)?;
    if first_of([report.repo_name, report.hipcheck_version]).is_none() {
        return Err(ConvertError::lacks(root.line(), "Hipcheck report", "hipcheck_version"));
    }
    let analysed = report.analyzed_at.and_then(scanner_time);
    let records = (LISTS.into_iter())
        .flat_map(|(name, status)| entries(root, name).map(move |record| (record, status)));
    let requirements = requirement_for_each(records, &job.allowance, |(record, status)| {
        read::<Analysis>(record)?.requirement(record, status, analysed.unwrap_or(Time::UNSET))
    })?;

    let (all, errored) = (requirements.len(), entries(root, "errored").count());
    let coverage = match errored {
        _ if all == 0 => Coverage::failed("Hipcheck ran no analysis."),
        0 => Coverage::Complete,
        _ => Coverage::partial(format!("{errored} of Hipcheck's {all} analyses could not run.")),
    };
    let repository = present(Some(joined([report.repo_owner, report.repo_name], "/")));
    let subject = joined([repository.as_deref(), report.repo_head], " @ ");
    let Recommendation { kind, risk_score, risk_policy } = report.recommendation;
    let advice = [("Recommendation", kind), ("Risk score", risk_score), ("Policy", risk_policy)];
    let baseline = Baseline::new("Hipcheck Scan", requirements)
        .title(present(Some(subject)).map(|it| format!("Hipcheck analysis of {it}")))
        .summary(Some(labelled(&advice, " | ")))
        .target(ComponentType::Repository, repository.clone())
        .coverage(coverage);
    let component = repository.map(|name| Component::new(ComponentType::Repository, name));
    let tool = Tool::new("Hipcheck", report.hipcheck_version);
    Ok(Results::new(tool, component, [baseline]).dated(analysed))
}

impl<'a> Analysis<'a> {
    fn requirement(
        &self,
        record: Node<'a>,
        status: Status,
        time: Time,
    ) -> Result<Requirement<'a>, ConvertError> {
        let name = first_of([self.name, self.built_in])
            .ok_or_else(|| ConvertError::lacks(record.line(), "Hipcheck analysis", "name"))?;
        let concerns = self.concerns.iter().map(|&concern| record.tree().node(concern));
        let concerns =
            concerns.map(|it| it.as_str().map_or_else(|| it.to_compact(), str::to_owned));
        let causes = std::iter::successors(self.error.as_ref(), |it| it.source.as_deref());
        let lines = [self.message.map(str::to_owned), Some(joined(causes.map(|it| it.msg), ": "))];
        let message = joined(lines.into_iter().chain(concerns.map(Some)), "\n");
        let finding = Finding::new(status, first_of([self.policy_expr]).unwrap_or(name), time);
        Ok(Requirement::automated(name)
            .title(Some(name))
            .rated(None)
            .describe("default", self.message)
            .describe("check", self.policy_expr)
            .nist(controls_of(name))
            .cci_from_nist()
            .record(record)
            .finding(finding.message(Some(message))))
    }
}

/// Goes by the name without its publisher.
fn controls_of(name: &str) -> &'static [&'static str] {
    match name.rsplit('/').next().unwrap_or(name).to_ascii_lowercase().as_str() {
        "activity" => &["SR-3", "SR-4"],
        "affiliation" => &["SR-6"],
        "binary" | "churn" | "entropy" => &["SI-7", "SR-4"],
        "fuzz" => &["SA-11"],
        "identity" => &["AC-5"],
        "review" => &["SA-15"],
        "typo" => &["SR-11", "SR-4"],
        _ => &[],
    }
}
