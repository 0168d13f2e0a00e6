//! Trivy's JSON report: one requirement for each vulnerability, misconfiguration, secret and licence.
//!
//! ```json
//! {"SchemaVersion": 2, "ArtifactName": "shop:1.4", "ArtifactType": "container_image", "Results": [{"Target": "Node.js", "Vulnerabilities": []}]}
//! ```

mod findings;
mod origin;
mod vulnerability;

use serde::Deserialize;

use self::findings::Part;
use self::origin::Origin;
pub use self::vulnerability::Ratings;
use self::vulnerability::Vulnerability;
use super::cyclonedx;
use crate::base::text::{counted, non_blank};
use crate::import::build::{
    Baseline, Component, Deferred, Requirement, Results, Time, Tool, entries, joined, present,
    scanner_time,
};
use crate::import::converter::{Reader, Score, read};
use crate::import::formats::{cloud::asff, code::gitlab, code::sarif};
use crate::import::{ConvertError, Converter, Job};
use crate::input::json::Node;
use crate::model::{ComponentType, Coverage, DocType, Status, Target};

pub static CONVERTER: Converter = Converter {
    name: "trivy",
    aliases: &[],
    label: "Trivy",
    output: DocType::Results,
    unit: "trivy findings",
    reader: Reader::Json { fingerprint, count, convert },
    hands_over_to: &[
        &sarif::CONVERTER,
        &cyclonedx::CONVERTER,
        &asff::CONVERTER,
        &gitlab::CONVERTER,
    ],
};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase", bound(deserialize = "'de: 'a"))]
struct Report<'a> {
    trivy: Scanner<'a>,
    created_at: Option<&'a str>,
    artifact_name: Option<&'a str>,
    cluster_name: Option<&'a str>,
    artifact_type: &'a str,
    metadata: Metadata<'a>,
    results: Vec<Part<'a>>,
    /// `trivy k8s` reports on each resource of a cluster. Its summary calls them findings.
    #[serde(alias = "Findings")]
    resources: Vec<Resource<'a>>,
    /// Early versions list a cluster's resources apart, by what was found in them.
    #[serde(rename = "Vulnerabilities")]
    vulnerable_resources: Vec<Resource<'a>>,
    #[serde(rename = "Misconfigurations")]
    misconfigured_resources: Vec<Resource<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Scanner<'a> {
    version: Option<&'a str>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase", bound(deserialize = "'de: 'a"))]
struct Metadata<'a> {
    #[serde(rename = "OS")]
    os: OperatingSystem<'a>,
    #[serde(rename = "ImageID")]
    image_id: Option<&'a str>,
    repo_tags: Vec<&'a str>,
    repo_digests: Vec<&'a str>,
}

#[derive(Default, Deserialize)]
struct OperatingSystem<'a> {
    #[serde(rename = "Family")]
    family: Option<&'a str>,
    #[serde(default, rename = "EOSL")]
    is_unsupported: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase", bound(deserialize = "'de: 'a"))]
struct Resource<'a> {
    namespace: &'a str,
    kind: &'a str,
    name: &'a str,
    error: &'a str,
    results: Vec<Part<'a>>,
}

const RESOURCE_LISTS: [&str; 4] = ["Resources", "Findings", "Vulnerabilities", "Misconfigurations"];

fn fingerprint(root: Node<'_>) -> Score {
    let is_artifact = root.get("SchemaVersion").and_then(Node::as_f64).is_some()
        && root.str("ArtifactType").or_else(|| root.str("ArtifactName")).is_some();
    // A clean cluster's report has little but its name, which many other files have too.
    let has_only_own_members = root.members().all(|(name, _)| {
        matches!(name, "SchemaVersion" | "ClusterName") || RESOURCE_LISTS.contains(&name)
    });
    let is_cluster = root.str("ClusterName").is_some()
        && resources(root).next().map_or(has_only_own_members, |it| it.str("Kind").is_some());
    // Before version 0.20 a report was the bare list of targets.
    let is_bare_list = root.elements().next().is_some_and(|first| {
        first.str("Target").is_some()
            && first.get("Type").or(first.get("Vulnerabilities")).is_some()
    });
    if is_artifact || is_cluster || is_bare_list { Score(95) } else { Score::NONE }
}

fn resources(root: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    RESOURCE_LISTS.into_iter().flat_map(move |name| root.list(name))
}

fn count(root: Node<'_>) -> usize {
    let owners = resources(root).chain([root]);
    owners.flat_map(|owner| owner.list("Results")).chain(root.elements()).map(count_in_part).sum()
}

fn count_in_part(part: Node<'_>) -> usize {
    let kinds = [
        "Vulnerabilities",
        "Misconfigurations",
        "Secrets",
        "Licenses",
        "ExperimentalModifiedFindings",
    ];
    let listed: usize = kinds.into_iter().map(|kind| entries(part, kind).count()).sum();
    let passes = part.at(&["MisconfSummary", "Successes"]).and_then(|it| it.read::<u64>().ok());
    let lists_passes = part.list("Misconfigurations").any(|it| it.str("Status") == Some("PASS"));
    listed + usize::from(passes > Some(0) && !lists_passes)
}

fn convert<'a>(root: Node<'a>, job: &mut Job) -> Result<Results<'a>, ConvertError> {
    // A clean report has no `Results`, so only its header tells it from any other JSON.
    if fingerprint(root) == Score::NONE {
        return Err(ConvertError::refused(
            "a Trivy report has `SchemaVersion` and `ArtifactName`, and this has not",
        ));
    }
    let report = if root.is_array() {
        Report { results: read(root)?, ..Report::default() }
    } else {
        read(root)?
    };
    let timestamp = report.created_at.and_then(scanner_time);
    let time = timestamp.unwrap_or(Time::UNSET);

    let artifact = (Origin { time, namespace: None, resource: None }, &report.results);
    let resources =
        report.all_resources().map(|it| (it.origin(report.cluster_name, time), &it.results));
    let (mut requirements, mut namespaces) = (Vec::new(), Vec::new());
    let (mut sections, mut vulnerabilities, mut places) = (Vec::new(), Vec::new(), Vec::new());
    for (origin, parts) in [artifact].into_iter().chain(resources) {
        for part in parts {
            vulnerabilities.extend(part.vulnerabilities.iter().map(|&it| (it, sections.len())));
            sections.push((part.section(), origin.clone()));
            requirements.extend(part.requirements(root.tree(), &origin, &job.allowance)?);
            places.resize(requirements.len(), vulnerabilities.len());
        }
        namespaces.extend(origin.namespace);
    }
    let deferred = Deferred::new(vulnerabilities, move |&(record, section)| {
        let (section, origin) = &sections[section];
        Ok(section.tag(Vulnerability::requirement_of(root.tree().node(record), *section, origin)?))
    });
    let failures: Vec<_> = report.all_resources().filter_map(|it| it.failure(time)).collect();
    let coverage = match failures.len() {
        0 if report.has_recognised_nothing() => Coverage::partial(
            "Trivy recognised no operating system and no packages, so it examined nothing.",
        ),
        0 => Coverage::Complete,
        count => Coverage::failed(format!("Trivy could not scan {}.", counted(count, "resource"))),
    };
    requirements.extend(failures);
    if coverage.is_complete() && report.results.is_empty() && report.cluster_name.is_none() {
        job.warn("Trivy lists nothing that it examined. That is usual only in a scan for secrets.");
    }
    if report.metadata.os.is_unsupported {
        job.warn("The operating system is past its end of life, so Trivy may miss findings.");
    }
    let component = report.component();
    let baseline = Baseline {
        title: present(report.artifact_name.or(report.cluster_name)),
        target: component.as_ref().map(|it| Target::new(it.r#type, it.name.clone())),
        further_targets: namespaces,
        coverage,
        deferred: deferred.map(|deferred| deferred.among(places)),
        ..Baseline::new("Trivy Scan", requirements)
    };
    Ok(Results::new(Tool::new("Trivy", report.trivy.version), component, [baseline])
        .dated(timestamp))
}

impl<'a> Report<'a> {
    fn all_resources(&self) -> impl Iterator<Item = &Resource<'a>> {
        self.resources.iter().chain(&self.vulnerable_resources).chain(&self.misconfigured_resources)
    }

    /// A folder is not judged so, because a clean scan of one for secrets has no results either.
    fn has_recognised_nothing(&self) -> bool {
        let holds_packages =
            matches!(self.artifact_type, "container_image" | "vm" | "cyclonedx" | "spdx");
        let has_system = self.metadata.os.family.is_some_and(|name| !matches!(name, "" | "none"));
        holds_packages && !has_system && self.results.is_empty()
    }

    fn component(&self) -> Option<Component<'a>> {
        if let Some(cluster) = present(self.cluster_name) {
            return Some(Component::new(ComponentType::ContainerPlatform, cluster));
        }
        let name = present(self.artifact_name)?;
        if self.artifact_type != "container_image" {
            return Some(Component::new(ComponentType::Artifact, name));
        }
        let Metadata { image_id, repo_tags, repo_digests, .. } = &self.metadata;
        let digest = repo_digests.first().and_then(|name| name.split_once('@'));
        Some(
            Component::new(ComponentType::ContainerImage, name)
                .with("imageId", *image_id)
                .with("digest", digest.map(|(_, digest)| digest))
                .with("tag", repo_tags.first().and_then(|name| name.rsplit(':').next())),
        )
    }
}

impl<'a> Resource<'a> {
    /// A resource without a namespace belongs to the cluster itself.
    fn origin(&self, cluster: Option<&str>, time: Time) -> Origin<'a> {
        let namespace = non_blank(self.namespace).map(|name| joined([cluster, Some(name)], "/"));
        Origin {
            time,
            namespace: namespace.map(|name| Target::new(ComponentType::ContainerPlatform, name)),
            resource: Some(format!("{}/{}", self.kind, self.name)),
        }
    }

    fn failure(&self, time: Time) -> Option<Requirement<'a>> {
        let reason = format!("{}/{}: {}", self.kind, self.name, non_blank(self.error)?);
        Some(Requirement::not_scanned("trivy-scan-failed", Status::Error, reason, time))
    }
}
