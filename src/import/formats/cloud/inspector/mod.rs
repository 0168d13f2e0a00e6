//! The findings of Amazon Inspector, from `aws inspector2 list-findings`: one requirement for each
//! advisory or detector.
//!
//! ```json
//! {"findings": [{"findingArn": "arn:aws:inspector2:…", "severity": "HIGH", "packageVulnerabilityDetails": {"vulnerabilityId": "CVE-2021-44228"}}]}
//! ```
//!
//! The list names only resources that have findings, so nothing shows that a clean one was scanned. A file
//! that is just `{"findings": []}` names no tool, and is taken for Inspector's clean list.

mod finding;
mod package;
mod resource;

use self::finding::{Observation, Occurrence};
use super::api::Listing;
use crate::import::build::{Baseline, Results, Tool, entries, one_or_many, requirements_by_rule};
use crate::import::converter::{Reader, Score, read};
use crate::import::{ConvertError, Converter, Job};
use crate::input::json::{Node, Record};
use crate::model::DocType;

pub static CONVERTER: Converter = Converter {
    name: "aws-inspector",
    aliases: &[],
    label: "Amazon Inspector",
    output: DocType::Results,
    unit: "Inspector findings, once for each package",
    reader: Reader::Json { fingerprint, count, convert },
    hands_over_to: &[],
};

/// The API calls it `nextToken`, and the AWS CLI `NextToken` when it cuts the list itself.
const FINDINGS: Listing = Listing { list: "findings", next: &["nextToken", "NextToken"] };

/// An `EventBridge` event has one finding as its `detail`.
fn findings(root: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    FINDINGS.records(root).map(|record| record.get("detail").unwrap_or(record))
}

fn is_finding(record: Node<'_>) -> bool {
    let details =
        ["packageVulnerabilityDetails", "codeVulnerabilityDetails", "networkReachabilityDetails"];
    record.str("findingArn").and(record.str("severity")).is_some()
        || details.iter().any(|name| record.has_object(name))
}

fn fingerprint(root: Node<'_>) -> Score {
    const PAGE_MEMBERS: [&str; 4] = ["findings", "nextToken", "NextToken", "ResponseMetadata"];
    let is_page = |page: Node<'_>| {
        page.has_list("findings") && page.members().all(|(name, _)| PAGE_MEMBERS.contains(&name))
    };
    match findings(root).next() {
        Some(first) if is_finding(first) => Score(95),
        None if one_or_many(root).next().is_some_and(is_page) => Score::ENOUGH,
        _ => Score::NONE,
    }
}

fn count(root: Node<'_>) -> usize {
    let packages = |finding: Node<'_>| {
        let details = finding.get("packageVulnerabilityDetails");
        details.map_or(0, |details| entries(details, "vulnerablePackages").count())
    };
    findings(root).map(|finding| packages(finding).max(1)).sum()
}

fn convert<'a>(root: Node<'a>, job: &mut Job) -> Result<Results<'a>, ConvertError> {
    if let Some(other) = findings(root).find(|&record| !is_finding(record)) {
        return Err(ConvertError::Refused(format!(
            "line {}: an Inspector finding has `findingArn` and `severity`, and this has not",
            other.line()
        )));
    }
    let observations: Vec<Record<Observation>> =
        findings(root).map(read).collect::<Result<_, _>>()?;
    let occurrences: Vec<_> = observations.iter().flat_map(Occurrence::all_of).collect();
    let requirements = requirements_by_rule(
        &occurrences,
        &job.allowance,
        Occurrence::rule,
        |occurrence| Ok(occurrence.finding()),
        |rule| Ok(rule.worst.requirement(root.tree())),
    )?;
    let baseline = Baseline::new("Amazon Inspector Scan", requirements)
        .coverage(FINDINGS.coverage(root, CONVERTER.label));
    let newest = observations.iter().filter_map(|it| it.value.time()).max();
    Ok(Results::new(Tool::named(CONVERTER.label), [], [baseline]).dated(newest))
}
