//! OSV-Scanner's JSON report, versions 1 and 2: advisories, licence violations and detectors' findings.
//!
//! ```json
//! {"results": [{"source": {"path": "go.mod"}, "packages": [{"package": {}, "vulnerabilities": [], "groups": []}]}]}
//! ```
//!
//! Nothing in the report shows that a scan failed.

use std::collections::BTreeMap;

use hashbrown::HashMap;
use serde::Deserialize;

use super::advisory::{Installed, REACHABILITY, advisory, rated_by_worst, reachability};
use super::aliases::{group_aliases, names_in};
use super::entry::{Bearing, Entry};
use crate::import::build::{
    Baseline, Finding, Region, Requirement, Results, Text, Time, Tool, entries, first_of,
    requirement_for_each,
};
use crate::import::converter::{Reader, Score, expect_member, read};
use crate::import::{ConvertError, Converter, Job};
use crate::input::json::{Node, Record, Tree};
use crate::model::{DocType, Status};

pub static CONVERTER: Converter = Converter {
    name: "osv-scanner",
    aliases: &[],
    label: "OSV-Scanner",
    output: DocType::Results,
    unit: "OSV-Scanner advisories of each package, licence violations and generic findings",
    reader: Reader::Json { fingerprint, count, convert },
    hands_over_to: &[&crate::import::formats::code::sarif::CONVERTER],
};

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Report<'a> {
    results: Vec<Scanned<'a>>,
    experimental_generic_findings: Vec<GenericFinding<'a>>,
}

/// A lock file, an SBOM or a part of an image.
#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
struct Scanned<'a> {
    source: Source<'a>,
    #[serde(default)]
    packages: Vec<Listing<'a>>,
}

#[derive(Deserialize)]
struct Source<'a> {
    path: Option<&'a str>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Listing<'a> {
    package: PackageInfo<'a>,
    dependency_groups: Vec<&'a str>,
    vulnerabilities: Vec<Record<Entry<'a>>>,
    groups: Vec<Group<'a>>,
    license_violations: Vec<&'a str>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PackageInfo<'a> {
    name: Option<&'a str>,
    version: Option<&'a str>,
    ecosystem: &'a str,
    commit: Option<&'a str>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Group<'a> {
    ids: Vec<&'a str>,
    /// A CVSS score, or empty.
    max_severity: &'a str,
    #[serde(alias = "experimentalAnalysis")]
    experimental_analysis: BTreeMap<&'a str, Analysis>,
}

#[derive(Deserialize)]
struct Analysis {
    called: Option<bool>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
struct GenericFinding<'a> {
    #[serde(rename = "Adv")]
    advisory: GenericAdvisory<'a>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct GenericAdvisory<'a> {
    #[serde(rename = "ID")]
    id: GenericId<'a>,
    title: Option<&'a str>,
    description: Option<&'a str>,
    recommendation: Option<&'a str>,
    sev: Option<u64>,
}

#[derive(Deserialize)]
struct GenericId<'a> {
    #[serde(rename = "Reference")]
    reference: &'a str,
}

fn fingerprint(root: Node<'_>) -> Score {
    let is_own = match entries(root, "results").next() {
        Some(first) => first.at(&["source", "path"]).is_some() && first.get("packages").is_some(),
        None => root.get("results").is_some() && root.has_object("experimental_config"),
    };
    Score::first([(is_own, 100)])
}

fn count(root: Node<'_>) -> usize {
    let in_package = |package| {
        let records = entries(package, "vulnerabilities").collect();
        group_aliases(records, |&record| names_in(record)).len()
            + entries(package, "license_violations").count()
    };
    let packages = entries(root, "results").flat_map(|scanned| entries(scanned, "packages"));
    packages.map(in_package).sum::<usize>() + entries(root, "experimental_generic_findings").count()
}

fn convert<'a>(root: Node<'a>, job: &mut Job) -> Result<Results<'a>, ConvertError> {
    let results = expect_member(root, "OSV-Scanner", &["results"])?;
    // Many tools have `results`. An early clean report has nothing else, and a later one its settings.
    if !results.has_children() && root.member_count() > 1 {
        expect_member(root, "clean OSV-Scanner", &["experimental_config"])?;
    }
    let report: Report = read(root)?;
    let mut requirements = Vec::new();
    for Scanned { source, packages } in &report.results {
        for listing in packages {
            requirements.extend(listing.requirements(source.path, root.tree(), job)?);
        }
    }
    let generic = report.experimental_generic_findings.iter();
    requirements.extend(generic.map(|finding| finding.advisory.requirement()));
    let baseline = Baseline::new("OSV-Scanner Scan", requirements);
    Ok(Results::new(Tool::new("osv-scanner", None::<Text>), [], [baseline]))
}

impl<'a> Listing<'a> {
    fn requirements(
        &self,
        path: Option<&'a str>,
        tree: &'a Tree,
        job: &Job,
    ) -> Result<Vec<Requirement<'a>>, ConvertError> {
        let installed = self.package.installed();
        let finding =
            |fixes: &[&'a str]| installed.finding(fixes, None).in_file(path, Region::default());
        let group_of: HashMap<_, _> =
            self.groups.iter().flat_map(|it| it.ids.iter().map(move |&id| (id, it))).collect();

        let advisories = group_aliases(self.vulnerabilities.iter().collect(), |record| {
            record.value.aliases.iter().copied().chain([record.value.id]).collect::<Vec<_>>()
        });
        let mut requirements = requirement_for_each(advisories, &job.allowance, |mut records| {
            records.sort_by_key(|record| record.value.id);
            let groups = || records.iter().filter_map(|record| group_of.get(record.value.id));
            let score = groups().filter_map(|it| it.max_severity.parse().ok()).reduce(f64::max);
            let analyses = groups().flat_map(|group| group.experimental_analysis.values());
            let is_called = analyses.filter_map(|analysis| analysis.called).max();
            let bearing = Bearing {
                id: records[0].value.id,
                entries: records.iter().map(|record| &record.value).collect(),
                installed,
                ecosystem: self.package.ecosystem,
                tree,
            };
            let fixes = bearing.fixes();
            Ok(bearing
                .requirement(score)
                .describe("fix", installed.remedy(&fixes))
                .tag(REACHABILITY, Some(reachability(is_called)))
                .tag_list("dependency_groups", self.dependency_groups.iter().copied())
                .record_without(tree.node(records[0].node), &["versions"])
                .finding(finding(&fixes)))
        })?;
        requirements.extend(requirement_for_each(
            &self.license_violations,
            &job.allowance,
            |it| {
                Ok(Requirement::automated(format!("license/{it}"))
                    .title(Some(format!("The licence {it} is not among those allowed")))
                    .rated(None)
                    .finding(finding(&[])))
            },
        )?);
        Ok(requirements)
    }
}

impl<'a> PackageInfo<'a> {
    /// Source that is checked out with Git may have nothing but its commit.
    fn installed(&self) -> Installed<'a> {
        let origin = match self.ecosystem {
            "crates.io" => "cargo",
            "Packagist" => "composer",
            "ConanCenter" => "conan",
            "SwiftURL" => "swift",
            other => other,
        };
        let name = first_of([self.name, self.commit]).unwrap_or_default();
        Installed { origin, name, version: first_of([self.version, self.commit]) }
    }
}

impl<'a> GenericAdvisory<'a> {
    /// The finding's details are left out, since a detector of weak passwords may quote one there.
    fn requirement(&self) -> Requirement<'a> {
        let word = match self.sev {
            Some(1) => Some("negligible"),
            Some(2) => Some("low"),
            Some(3) => Some("medium"),
            Some(4) => Some("high"),
            Some(5) => Some("critical"),
            _ => None,
        };
        let id = self.id.reference;
        rated_by_worst(advisory(id, []), word)
            .title(self.title)
            .describe("default", self.description)
            .describe("fix", self.recommendation)
            .finding(Finding::new(Status::Failed, self.title.unwrap_or(id), Time::UNSET))
    }
}
