//! The reports that Trivy Operator keeps in a cluster, as `kubectl get -o json` prints them.
//!
//! ```json
//! {"apiVersion": "aquasecurity.github.io/v1alpha1", "kind": "VulnerabilityReport", "report": {"vulnerabilities": []}}
//! ```
//!
//! The operator reports on each workload, so an image that two workloads run has each finding twice.

mod compliance;
mod findings;
mod items;
mod names;
mod report;

use self::report::Report;
use crate::base::text::{counted, non_blank, quoted};
use crate::import::build::{Baseline, Results, Tool, entries, one_or_many};
use crate::import::converter::{Reader, Score, read};
use crate::import::{ConvertError, Converter, Job};
use crate::input::json::Node;
use crate::model::{Coverage, DocType};

pub static CONVERTER: Converter = Converter {
    name: "trivy-operator",
    aliases: &[],
    label: "Trivy Operator",
    output: DocType::Results,
    unit: "Trivy Operator vulnerabilities, checks, secrets and controls",
    reader: Reader::Json { fingerprint, count, convert },
    hands_over_to: &[],
};

const API_GROUP: &str = "aquasecurity.github.io";
/// Each also has a kind for the whole cluster, whose name starts with `Cluster`.
const KINDS: [&str; 6] = [
    "VulnerabilityReport",
    "ConfigAuditReport",
    "ExposedSecretReport",
    "InfraAssessmentReport",
    "RbacAssessmentReport",
    "ComplianceReport",
];

/// A file holds objects, Kubernetes lists of them, or a list under each resource's full name.
fn objects(root: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    one_or_many(root).flat_map(|value| {
        // The operator's webhook may wrap the report, to say whether it was updated or deleted.
        let value = value.get("operatorObject").unwrap_or(value);
        let is_list = |(name, _): &(&str, _)| *name == "items" || name.ends_with(API_GROUP);
        let mut lists = value.members().filter(is_list).map(|(_, list)| list).peekable();
        let alone = lists.peek().is_none().then_some(value);
        lists.flat_map(|list| one_or_many(list.get("items").unwrap_or(list))).chain(alone)
    })
}

/// The kind of one of the operator's objects, without `Cluster`.
fn own_kind(object: Node<'_>) -> Option<&str> {
    let is_own = object.str("apiVersion").is_some_and(|it| it.starts_with(API_GROUP));
    object.str("kind").filter(|_| is_own).map(|kind| kind.trim_start_matches("Cluster"))
}

fn reports(root: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    objects(root).filter(|&object| own_kind(object).is_some_and(|kind| KINDS.contains(&kind)))
}

/// What the API server replies in place of a list that it will not give.
fn refusal(root: Node<'_>) -> Option<Node<'_>> {
    one_or_many(root)
        .find(|it| it.str("kind") == Some("Status") && it.str("status") == Some("Failure"))
}

fn fingerprint(root: Node<'_>) -> Score {
    let listed_kind = own_kind(root).and_then(|kind| kind.strip_suffix("List"));
    let refused_group = refusal(root).and_then(|it| it.get("details")?.str("group"));
    let is_own = listed_kind.is_some_and(|kind| KINDS.contains(&kind))
        || refused_group == Some(API_GROUP)
        || root.has_list("vulnerabilityreports.aquasecurity.github.io")
        // A list may start with SBOMs, but another tool's long list is not searched to its end.
        || (objects(root).next().and_then(own_kind).is_some() && reports(root).next().is_some());
    Score::first([(is_own, 95)])
}

fn count(root: Node<'_>) -> usize {
    let in_report = |object: Node<'_>| {
        let listed =
            |report| ["vulnerabilities", "checks", "secrets"].map(|it| entries(report, it).count());
        object.get("report").map_or(0, |report| listed(report).iter().sum())
    };
    reports(root).map(|object| in_report(object) + compliance::count(object)).sum()
}

fn convert<'a>(root: Node<'a>, job: &mut Job) -> Result<Results<'a>, ConvertError> {
    if refusal(root).is_none() && objects(root).any(|it| it.str("kind").is_none()) {
        return Err(ConvertError::refused(
            "a Trivy Operator report has `apiVersion` and `kind`, and this has not",
        ));
    }
    let reports: Vec<Report> = reports(root).map(read).collect::<Result<_, _>>()?;
    let mut requirements = findings::requirements(&reports, root.tree(), &job.allowance)?;
    for report in &reports {
        requirements.extend(report.spec.compliance.requirements(&report.status, &job.allowance)?);
    }
    let is_unsupported = reports.iter().filter(|it| it.contents().is_some_and(|it| it.os.eosl));
    if let count @ 1.. = is_unsupported.count() {
        job.warn(format!(
            "The operating system is past its end of life in {}, so Trivy may miss findings.",
            counted(count, "report")
        ));
    }
    let baseline = Baseline {
        further_targets: reports.iter().filter_map(Report::target).collect(),
        ..Baseline::new("Trivy Operator Scan", requirements)
    };
    let baseline = baseline.coverage(coverage(root, &reports));
    let newest = reports.iter().filter_map(Report::time).max();
    Ok(Results::new(Tool::named(CONVERTER.label), [], [baseline]).dated(newest))
}

fn coverage(root: Node<'_>, reports: &[Report<'_>]) -> Coverage {
    if let Some(status) = refusal(root) {
        let message = status.str("message").unwrap_or_default().trim_end_matches('.');
        return Coverage::failed(format!("Kubernetes replied with an error: {message}."));
    }
    let last = one_or_many(root).last();
    if last.and_then(|list| non_blank(list.get("metadata")?.str("continue")?)).is_some() {
        return Coverage::partial("The list has `continue`, so the cluster holds more reports.");
    }
    // An SBOM is no scan, so nothing is missing for it.
    let is_unread = |kind: &&str| !KINDS.contains(kind) && *kind != "SbomReport";
    if let Some(kind) = objects(root).filter_map(own_kind).find(is_unread) {
        return Coverage::partial(format!("Reports of the kind {} are not read.", quoted(kind)));
    }
    if reports.is_empty() {
        return Coverage::partial("The file holds no reports, so nothing has been scanned.");
    }
    reports.iter().find_map(Report::shortfall).map_or(Coverage::Complete, Coverage::partial)
}
