//! Dependency-Track's Finding Packaging Format, or the bare list of findings that its API gives:
//! one requirement for each advisory on each component.
//!
//! ```json
//! {"meta": {"application": "Dependency-Track"}, "project": {"name": "shop"}, "findings": [{"vulnerability": {"vulnId": "CVE-2022-25844"}}]}
//! ```
//!
//! The export names no fixed version. The component's latest version stands in for one, though nothing says
//! that it has the fix.

use serde::Deserialize;

use super::github_ids;
use crate::import::build::{
    Baseline, Component, Cvss, Epss, Fallback, Finding, Package, Requirement, Results, Suppression,
    SuppressionKind, Time, Tool, first_of, joined, one_or_many, present, requirement_for_each,
    scanner_time,
};
use crate::import::converter::{Reader, Score, expect_member, read};
use crate::import::{ConvertError, Converter, Job};
use crate::input::json::Node;
use crate::model::{ComponentType, DocType, Status};

pub static CONVERTER: Converter = Converter {
    name: "deptrack",
    aliases: &["dependency-track"],
    label: "Dependency-Track",
    output: DocType::Results,
    unit: "Dependency-Track findings",
    reader: Reader::Json { fingerprint, count, convert },
    hands_over_to: &[],
};

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Export<'a> {
    meta: Meta<'a>,
    project: Project<'a>,
}

#[derive(Default, Deserialize)]
struct Meta<'a> {
    timestamp: Option<&'a str>,
}

#[derive(Default, Deserialize)]
struct Project<'a> {
    uuid: Option<&'a str>,
    name: Option<&'a str>,
    version: Option<&'a str>,
    description: Option<&'a str>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Entry<'a> {
    /// The ids of the project, the component and the advisory.
    matrix: Option<&'a str>,
    component: TrackedComponent<'a>,
    vulnerability: Advisory<'a>,
    analysis: Analysis<'a>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct TrackedComponent<'a> {
    name: Option<&'a str>,
    version: Option<&'a str>,
    purl: Option<&'a str>,
    cpe: Option<&'a str>,
    latest_version: Option<&'a str>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Advisory<'a> {
    vuln_id: Option<&'a str>,
    aliases: Vec<Alias<'a>>,
    title: Option<&'a str>,
    description: Option<&'a str>,
    recommendation: Option<&'a str>,
    severity: Option<&'a str>,
    cwe_id: Option<&'a str>,
    cwes: Vec<Weakness<'a>>,
    cvss_v2_base_score: Option<f64>,
    cvss_v2_vector: Option<&'a str>,
    cvss_v3_base_score: Option<f64>,
    cvss_v3_vector: Option<&'a str>,
    epss_score: Option<f64>,
    epss_percentile: Option<f64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Alias<'a> {
    cve_id: Option<&'a str>,
    ghsa_id: Option<&'a str>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Weakness<'a> {
    cwe_id: Option<&'a str>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Analysis<'a> {
    state: Option<&'a str>,
    is_suppressed: bool,
}

fn findings(root: Node<'_>) -> Option<Node<'_>> {
    if root.is_array() { Some(root) } else { root.get("findings") }
}

fn fingerprint(root: Node<'_>) -> Score {
    let first = findings(root).and_then(|findings| findings.elements().next());
    let application = root.at(&["meta", "application"]).and_then(Node::as_str);
    let has_project = root.at(&["project", "uuid"]).is_some();
    Score::first([
        (application == Some("Dependency-Track"), 100),
        (first.and_then(|first| first.at(&["vulnerability", "vulnId"])).is_some(), 90),
        // Many tools have a list called `findings`, so an empty one needs the project beside it.
        (root.has_list("findings") && first.is_none() && has_project, 85),
    ])
}

fn count(root: Node<'_>) -> usize {
    findings(root).map_or(0, |findings| one_or_many(findings).count())
}

fn convert<'a>(root: Node<'a>, job: &mut Job) -> Result<Results<'a>, ConvertError> {
    if !root.has_object("meta") && !root.is_array() {
        expect_member(root, "Dependency-Track", &["findings"])?;
    }
    let Export { meta, project } = if root.is_array() { Export::default() } else { read(root)? };
    let exported = meta.timestamp.and_then(scanner_time);
    let time = exported.unwrap_or(Time::UNSET);
    let records = findings(root).into_iter().flat_map(one_or_many);
    let requirements = requirement_for_each(records, &job.allowance, |record| {
        read::<Entry>(record)?.requirement(record, time)
    })?;
    let scanned = first_of([project.name, project.uuid]);
    let title = project
        .name
        .map(|_| joined([Some("Dependency-Track:"), project.name, project.version], " "));
    let baseline = Baseline::new("Dependency-Track Scan", requirements)
        .target(ComponentType::Application, scanned)
        .title(title)
        .summary(project.description)
        .shortfall(
            findings(root).is_none().then(|| "The export has no list of findings.".to_owned()),
        );
    let application = scanned.map(|name| {
        Component::new(ComponentType::Application, name).with("version", project.version)
    });
    let tool = Tool { format: Some("FPF"), ..Tool::named("Dependency-Track") };
    Ok(Results::new(tool, application, [baseline]).dated(exported))
}

impl<'a> Entry<'a> {
    fn requirement(&self, record: Node<'a>, time: Time) -> Result<Requirement<'a>, ConvertError> {
        let Self { component, vulnerability: advisory, .. } = self;
        let id = first_of([self.matrix, advisory.vuln_id]).ok_or_else(|| {
            ConvertError::lacks(record.line(), "Dependency-Track finding", "matrix")
        })?;
        let aliases = advisory.aliases.iter().flat_map(|alias| [alias.cve_id, alias.ghsa_id]);
        let ids = advisory.vuln_id.into_iter().chain(aliases.flatten());
        let advice = first_of([advisory.recommendation]).unwrap_or("No recommendation available");
        let epss =
            advisory.epss_score.and_then(|score| Epss::new(score, advisory.epss_percentile, None));
        let subject = [
            first_of([component.purl, component.name]),
            first_of([advisory.title, advisory.vuln_id]),
        ];
        // An upgrade gives a component a new UUID, and so the finding a new `matrix`.
        let finding = Finding::new(Status::Failed, advice, time)
            .in_package(component.affected(), component.name)
            .stable_rule(first_of([advisory.vuln_id]).unwrap_or(id))
            .suppressed(self.analysis.suppression());
        Ok(Requirement { epss, ..Requirement::automated(id) }
            .title(Some(joined(subject, " - ")))
            .rated(advisory.severity)
            .describe("default", advisory.description)
            .describe("check", advisory.description)
            .describe("fix", advisory.recommendation)
            .weaknesses(advisory.cwes.iter().filter_map(|cwe| cwe.cwe_id).chain(advisory.cwe_id))
            .nist_from_weaknesses(Fallback::StaticAnalysis)
            .cci_from_nist()
            .cves(ids.clone())
            .tag_list("ghsaid", github_ids(ids))
            .tag("analysis", self.analysis.state)
            .scores(
                advisory.vuln_id,
                [
                    Cvss::new(None, advisory.cvss_v3_base_score, advisory.cvss_v3_vector),
                    Cvss::new(Some("2"), advisory.cvss_v2_base_score, advisory.cvss_v2_vector),
                ],
            )
            .record(record)
            .finding(finding))
    }
}

impl<'a> Analysis<'a> {
    fn suppression(&self) -> Option<Suppression<'a>> {
        let (kind, reason) = match self.state {
            Some("FALSE_POSITIVE") => {
                (SuppressionKind::FalsePositive, "Audited as a false positive")
            }
            Some("NOT_AFFECTED") => (SuppressionKind::NotAffected, "Audited as not affected"),
            Some("RESOLVED") => (SuppressionKind::Fixed, "Audited as resolved"),
            Some("IN_TRIAGE") => return None,
            _ if self.is_suppressed => {
                (SuppressionKind::Accepted, "Suppressed in Dependency-Track")
            }
            _ => return None,
        };
        Some(Suppression::new(kind, Some(reason)))
    }
}

impl<'a> TrackedComponent<'a> {
    fn affected(&self) -> Option<Package<'a>> {
        let known = (self.purl.and_then(Package::identified_by))
            .or_else(|| Package::from_parts("", self.name, self.version))
            .unwrap_or_default();
        let upgrade = self.latest_version.filter(|&latest| Some(latest) != self.version);
        Package { cpe: present(self.cpe), ..known }.fixed_in(upgrade).checked()
    }
}
