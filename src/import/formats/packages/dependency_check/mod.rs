//! OWASP Dependency-Check: one requirement for each vulnerability, and one finding for each
//! dependency that has it.
//!
//! ```json
//! {"reportSchema": "1.1", "projectInfo": {"name": "shop"}, "dependencies": [{"filePath": "a.jar", "vulnerabilities": [{"name": "CVE-2021-44228"}]}]}
//! ```
//!
//! A dependency's `relatedDependencies` are not counted again. A CVE and a GHSA for one flaw stay two
//! findings, since the report does not link them.

mod vulnerability;
mod xml;

use serde::Deserialize;

use self::vulnerability::Vulnerability;
use crate::base::text::{clip, counted, one_line};
use crate::import::build::{
    Baseline, Component, Finding, Package, Region, Results, Suppression, SuppressionKind, Time,
    Tool, entries, first_of, labelled, requirements_by_rule, scanner_time, severity_impact,
};
use crate::import::converter::{Reader, Score, expect_member, read};
use crate::import::{ConvertError, Converter, Job};
use crate::input::json::{Node, NodeId};
use crate::model::{AdvisoryId, ComponentType, Coverage, DocType, Status};

pub static CONVERTER: Converter = Converter {
    name: "dependency-check",
    aliases: &[],
    label: "OWASP Dependency-Check",
    output: DocType::Results,
    unit: "Dependency-Check vulnerabilities, suppressed ones included",
    reader: Reader::Several {
        family: "json or xml",
        readers: &[
            Reader::Json { fingerprint, count, convert },
            Reader::XmlAsJson {
                fingerprint: xml::fingerprint,
                count: xml::count,
                restate: xml::restate,
                convert,
            },
        ],
    },
    hands_over_to: &[&crate::import::formats::code::sarif::CONVERTER],
};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Report<'a> {
    scan_info: ScanInfo<'a>,
    project_info: Project<'a>,
    dependencies: Vec<Dependency<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct ScanInfo<'a> {
    engine_version: Option<&'a str>,
    analysis_exceptions: Vec<Failure<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Failure<'a> {
    exception: Exception<'a>,
}

#[derive(Default, Deserialize)]
struct Exception<'a> {
    message: Option<&'a str>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Project<'a> {
    name: Option<&'a str>,
    version: Option<&'a str>,
    report_date: Option<&'a str>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Dependency<'a> {
    file_name: Option<&'a str>,
    file_path: Option<&'a str>,
    packages: Vec<Identifier<'a>>,
    /// The CPEs by which it was looked up.
    vulnerability_ids: Vec<Identifier<'a>>,
    /// What versions before 5 have in place of those two.
    identifiers: Vec<Identifier<'a>>,
    vulnerabilities: Vec<NodeId>,
    suppressed_vulnerabilities: Vec<NodeId>,
}

#[derive(Deserialize)]
struct Identifier<'a> {
    id: Option<&'a str>,
    r#type: Option<&'a str>,
    name: Option<&'a str>,
}

/// One vulnerability of one dependency.
struct Exposure<'r, 'a> {
    dependency: &'r Dependency<'a>,
    found: Vulnerability<'a>,
    is_suppressed: bool,
}

fn fingerprint(root: Node<'_>) -> Score {
    let signs = ["reportSchema", "scanInfo", "projectInfo"].into_iter();
    let signs = signs.filter(|name| root.get(name).is_some()).count();
    Score::first([
        (signs >= 2, 100),
        (root.get("reportSchema").is_some() && root.has_list("dependencies"), 90),
    ])
}

fn count(root: Node<'_>) -> usize {
    let of_one =
        |it| entries(it, "vulnerabilities").chain(entries(it, "suppressedVulnerabilities"));
    entries(root, "dependencies").flat_map(of_one).count()
}

fn convert<'a>(root: Node<'a>, job: &mut Job) -> Result<Results<'a>, ConvertError> {
    if fingerprint(root) == Score::NONE {
        expect_member(root, "Dependency-Check", &["projectInfo"])?;
    }
    let report: Report<'a> = read(root)?;
    let project = &report.project_info;
    let date = project.report_date.and_then(scanner_time);
    let mut exposures = Vec::new();
    for dependency in &report.dependencies {
        let open = dependency.vulnerabilities.iter().map(|&id| (id, false));
        let suppressed = dependency.suppressed_vulnerabilities.iter().map(|&id| (id, true));
        for (id, is_suppressed) in open.chain(suppressed) {
            let found = Vulnerability::read(root.tree().node(id))?;
            exposures.push(Exposure { dependency, found, is_suppressed });
        }
    }
    let requirements = requirements_by_rule(
        &exposures,
        &job.allowance,
        |exposure| {
            // OSS Index names a flaw that has no CVE after its weakness, as it does many others.
            let Vulnerability { name, description, .. } = exposure.found;
            (name, description.filter(|_| AdvisoryId::parse(name).is_none()))
        },
        |exposure| Ok(exposure.finding(date.unwrap_or(Time::UNSET))),
        |rule| Ok(rule.worst.found.requirement()),
    )?;
    let scanned = first_of([project.name]);
    let baseline = Baseline::new("Dependency-Check Scan", requirements)
        .target(ComponentType::Application, scanned)
        .coverage(report.coverage());
    let application = scanned.map(|name| {
        Component::new(ComponentType::Application, name).with("version", project.version)
    });
    let tool = Tool::new("Dependency-Check", report.scan_info.engine_version);
    Ok(Results::new(tool, application, [baseline]).dated(date))
}

impl Report<'_> {
    fn coverage(&self) -> Coverage {
        let failures = &self.scan_info.analysis_exceptions;
        let first = failures.iter().find_map(|failure| failure.exception.message);
        let first = one_line(first.unwrap_or("no reason is given"));
        let reason = format!(
            "Dependency-Check met {}: {}.",
            counted(failures.len(), "error"),
            clip(&first, 500).trim_end_matches('.')
        );
        match (failures.is_empty(), self.dependencies.is_empty()) {
            (true, false) => Coverage::Complete,
            (true, true) => Coverage::partial("Dependency-Check found no dependency to examine."),
            (false, false) => Coverage::partial(reason),
            (false, true) => Coverage::failed(reason),
        }
    }
}

impl<'a> Dependency<'a> {
    fn package(&self) -> Option<Package<'a>> {
        let identified =
            |ids: &[Identifier<'a>]| ids.iter().find_map(|it| Package::identified_by(it.id?));
        // These are written as `group:artifact:version` or `name:version`, at times in parentheses.
        let of_coordinates = |old: &Identifier<'a>| {
            let kind = old.r#type.filter(|&kind| kind != "cpe")?;
            let (name, version) = old.name?.trim_matches(['(', ')']).rsplit_once(':')?;
            Package::from_parts(kind, Some(name), Some(version))
        };
        identified(&self.packages)
            .or_else(|| self.identifiers.iter().find_map(of_coordinates))
            .or_else(|| identified(&self.vulnerability_ids))
    }
}

impl<'a> Exposure<'_, 'a> {
    fn finding(&self, time: Time) -> Finding<'a> {
        let (Dependency { file_name, file_path, .. }, found) = (self.dependency, &self.found);
        let package = self.dependency.package().map(|package| package.fixed_in(found.fixes()));
        // A package in a lock file has the path `package-lock.json?lodash`.
        let path = first_of([file_path.and_then(|path| path.split('?').next()), *file_name]);
        let description = [("Dependency", first_of([*file_name, path, Some("(not named)")]))];
        let suppression = Suppression::new(SuppressionKind::Accepted, found.notes);
        Finding::new(Status::Failed, labelled(&description, ""), time)
            .impact(severity_impact(found.severity()))
            .packages(package)
            .in_file(path, Region::default())
            .suppressed(self.is_suppressed.then_some(suppression))
    }
}
