//! The console's CSV export of vulnerabilities and compliance findings: one baseline for each host,
//! one requirement for each row.
//!
//! ```csv
//! Hostname,Distro,CVE ID,Compliance ID,Type,Severity,Packages,Description
//! ```

use super::{FIXED_IN, package_name, standard_severity};
use crate::convert::build::{
    AffectedPackage, Baseline, Component, Cvss, Fallback, Requirement, Results, TestResult, Time,
    Tool, group_by, joined, versions_after,
};
use crate::convert::converter::Reader;
use crate::convert::{ConvertError, Converter, Job};
use crate::document::{ComponentType, DocType, Status};
use crate::input::csv::{Row, Table};
use crate::text::quoted;

pub static CONVERTER: Converter = Converter {
    name: "prisma",
    aliases: &[],
    label: "Prisma Cloud",
    output: DocType::Results,
    unit: "Prisma Cloud CSV rows",
    reader: Reader::Csv {
        columns: &["Hostname", "Compliance ID", "Severity", "Type", "Description"],
        count,
        convert,
    },
    hands_over_to: &[],
};

const SCAN: &str = "Prisma Cloud Scan";

struct Finding<'a> {
    row: Row<'a>,
    host: Option<&'a str>,
    distro: Option<&'a str>,
    advisory: Option<&'a str>,
    /// The number of a compliance check or, beside an advisory, of a kind of package.
    check: Option<&'a str>,
    r#type: Option<&'a str>,
    severity: Option<&'a str>,
    packages: Option<&'a str>,
    source_package: Option<&'a str>,
    version: Option<&'a str>,
    score: Option<&'a str>,
    fix_status: Option<&'a str>,
    description: Option<&'a str>,
    cause: Option<&'a str>,
    link: Option<&'a str>,
}

fn count(table: &Table) -> usize {
    table.rows().len().max(1)
}

fn convert<'a>(table: &'a Table, job: &mut Job) -> Result<Results<'a>, ConvertError> {
    let (mut components, mut baselines) = (Vec::new(), Vec::new());
    for findings in group_by(findings(table)?, |finding| finding.host) {
        let host = findings.first.host;
        let requirements = findings.iter().map(|finding| finding.requirement(Time(job.now)));
        components.extend(host.map(|name| Component::new(ComponentType::Host, name)));
        baselines.push(
            Baseline::new(SCAN, requirements.collect())
                .title(host.map(|host| format!("{SCAN} ({host})"))),
        );
    }
    if baselines.is_empty() {
        baselines.push(Baseline::new(SCAN, Vec::new()));
    }
    Ok(Results::new(Tool::named("Prisma Cloud"), components, baselines).or_now())
}

fn findings(table: &Table) -> Result<Vec<Finding<'_>>, ConvertError> {
    let columns = [
        "Hostname",
        "Distro",
        "CVE ID",
        "Compliance ID",
        "Type",
        "Severity",
        "Packages",
        "Source Package",
        "Package Version",
        "CVSS",
        "Fix Status",
        "Description",
        "Cause",
        "Vulnerability Link",
    ]
    .map(|name| table.column(name));
    let finding = |row| {
        let [
            host,
            distro,
            advisory,
            check,
            r#type,
            severity,
            packages,
            source_package,
            version,
            score,
            fix_status,
            description,
            cause,
            link,
        ] = columns.map(|column| Row::get(row, column));
        if advisory.or(check).is_none() {
            return Err(ConvertError::Refused(format!(
                "the row that starts {} has no `CVE ID` and no `Compliance ID`; remove any row that is no finding",
                quoted(host.unwrap_or_default())
            )));
        }
        Ok(Finding {
            row,
            host,
            distro,
            advisory,
            check,
            r#type,
            severity,
            packages,
            source_package,
            version,
            score,
            fix_status,
            description,
            cause,
            link,
        })
    };
    table.rows().map(finding).collect()
}

impl<'a> Finding<'a> {
    fn requirement(&self, time: Time) -> Requirement<'a> {
        let (id, fallback) = match self.advisory {
            Some(_) => (joined([self.check, self.advisory], "-"), Fallback::Remediation),
            None => {
                (joined([self.check, self.distro, self.severity], "-"), Fallback::StaticAnalysis)
            }
        };
        // A score is at most 10, so a comma in it can only be a decimal one.
        let score = self.score.and_then(|score| score.replace(',', ".").parse().ok());
        let cause = self.cause.map(|cause| format!("Cause: {cause}"));
        let message = match self.fix_status {
            Some(status) => joined([Some(&*format!("Fix Status: {status}")), self.cause], "\n\n"),
            None => cause.unwrap_or_else(|| "Unknown".to_owned()),
        };
        Requirement::automated(id)
            .title(Some(joined([self.host, self.distro, self.r#type], "-")))
            .rated(standard_severity(self.severity))
            .describe("default", self.description)
            .nist(fallback.controls())
            .cci_from_nist()
            .cves(self.advisory)
            .scores(
                self.advisory,
                [Cvss::new(None, score.filter(|&score| score > 0.0), None::<&str>)],
            )
            .packages(self.advisory.and_then(|_| self.package()))
            .links(self.link)
            .record_of(&self.row)
            .result(TestResult::new(Status::Failed, self.summary(), time).message(Some(message)))
    }

    fn package(&self) -> Option<AffectedPackage<'a>> {
        let origin = match self.check {
            Some("47") => "jar",
            Some("48") => "gem",
            Some("49") => "npm",
            Some("410") => "pypi",
            Some("411" | "412") => "generic",
            Some("415") => "nuget",
            Some("416") => "go",
            _ => self.distro.unwrap_or_default(),
        };
        let name = package_name(origin, self.source_package.or(self.packages)?);
        let package = AffectedPackage::from_parts(origin, Some(name), Some(self.version?))?;
        Some(package.fixed_in(versions_after(self.fix_status, FIXED_IN)))
    }

    fn summary(&self) -> String {
        let subject = match self.r#type {
            Some("image") => [Some("Version check of package:"), self.packages, None],
            Some("linux") => [Some("Configuration check for"), self.distro, None],
            other => [other, Some("check for"), self.host],
        };
        joined([Some(&*joined(subject, " ")), self.description], "\n\n")
    }
}
