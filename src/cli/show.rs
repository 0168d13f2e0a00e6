//! `hdf show`.

use serde::Serialize;

use super::paint::Tone;
use super::shell::{Shell, notice_text, print_json, print_line, print_marked, report_notices};
use super::table::{Cell, Table};
use super::{CliError, Exit};
use crate::base::text::{Decimal, non_blank};
use crate::input::json::Node;
use crate::model::Detail;
use crate::model::{Severity, Status};
use crate::ops::finding::{
    AffectedPackage, Answer, FindingRow, Outcome, Override, Texts, find, narrow, overrides,
    packages, texts,
};

/// Explain one requirement or finding: what it is, where it is, how to fix it and who waived it
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hdf show grype.json CVE-2021-44228")]
pub struct Show {
    /// Results, a baseline, a raw scan, a folder or a glob
    #[arg(value_name = "FILE")]
    file: String,

    /// A requirement's, STIG or CVE id, or a finding's fingerprint
    id: String,

    /// Which requirement, counted from 0, if several have the id
    #[arg(long, default_value_t = 0, value_name = "N")]
    index: u32,

    /// Print the scanner's own record instead
    #[arg(long)]
    code: bool,

    /// Print only this part of the scanner's record, such as /artifact/name
    #[arg(long, value_name = "POINTER")]
    pointer: Option<String>,
}

/// The members of `hdf_finding`'s reply, unpaged.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Output<'a> {
    id: &'a str,
    index: u32,
    matches: usize,
    status: Status,
    severity: Severity,
    title: &'a str,
    impact: Decimal,
    baseline: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    kev_due: Option<String>,
    result_count: usize,
    overrides: Vec<Override<'a>>,
    #[serde(flatten)]
    texts: Texts<'a>,
    results: Vec<Outcome<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    packages: Vec<AffectedPackage>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    findings: Vec<FindingRow>,
    #[serde(skip_serializing_if = "Option::is_none")]
    notice: Option<String>,
}

impl Show {
    pub fn run(self, shell: &Shell) -> Result<Exit, CliError> {
        let subject = shell.subject(std::slice::from_ref(&self.file), Detail::Whole)?;
        let scope = subject.scope(shell.now(), shell.feeds()?);
        let answer = find(&scope, &self.id, self.index.into())?;
        let notices = [answer.notices.clone(), subject.notices(&scope)].concat();
        if self.code || self.pointer.is_some() {
            self.print_record(shell, &answer)?;
        } else {
            let (requirement, effective) = (answer.found.requirement, answer.found.effective);
            let output = Output {
                id: requirement.id(),
                index: self.index,
                matches: answer.matches,
                status: effective.status,
                severity: effective.severity,
                title: requirement.title(),
                impact: Decimal(effective.impact),
                baseline: &answer.found.baseline.name,
                kev_due: answer.kev_due.map(|day| day.to_string()),
                result_count: requirement.results().total(),
                overrides: overrides(requirement, scope.now),
                texts: texts(requirement),
                results: answer.outcomes(),
                packages: packages(requirement),
                findings: answer.findings.iter().map(|it| answer.row(it)).collect(),
                notice: notice_text(&notices),
            };
            if shell.globals.json { print_json(&output) } else { output.print(shell) }?;
        }
        report_notices(&notices);
        Ok(Exit::SUCCESS)
    }

    fn print_record(&self, shell: &Shell, answer: &Answer<'_>) -> Result<(), CliError> {
        let requirement = answer.found.requirement;
        let record = requirement.record();
        let part = narrow(record.as_ref().map(|record| record.root()), self.pointer.as_deref())?;
        let text = part.map_or(requirement.code(), Node::as_str);
        match (text, part) {
            (Some(text), _) if shell.globals.json => print_json(&text),
            (Some(text), _) => text.lines().try_for_each(print_line),
            (None, Some(part)) => print_json(&part),
            (None, None) => Err(CliError::Failed("this requirement has no code".to_owned())),
        }
    }
}

impl Output<'_> {
    fn print(&self, shell: &Shell) -> Result<(), CliError> {
        let title = self.title.split_whitespace().collect::<Vec<_>>().join(" ");
        print_marked(Tone::Heading, "Requirement  ", self.id)?;
        let facts = [
            ("Title        ", non_blank(&title).map(str::to_owned)),
            ("Status       ", Some(self.status.to_string())),
            ("Severity     ", Some(self.severity.to_string())),
            ("Baseline     ", Some(self.baseline.to_owned())),
            ("KEV due      ", self.kev_due.clone()),
        ];
        for (label, value) in facts {
            value.map_or(Ok(()), |value| print_marked(Tone::Heading, label, value))?;
        }

        print_section("Overrides", self.overrides.iter().map(describe_override))?;
        print_section("Description", self.texts.description)?;
        print_section("Fix", self.texts.fix)?;
        print_section("Packages", self.packages.iter().map(describe_package))?;
        if !self.findings.is_empty() {
            print_heading("Findings")?;
            shell.print_table(&table(&self.findings))?;
        }
        print_section("Results", self.results.iter().map(describe_outcome))
    }
}

fn print_heading(heading: &str) -> Result<(), CliError> {
    print_line("")?;
    print_marked(Tone::Heading, heading, "")
}

/// Each line of scan text stands behind a bar, so that none can pass for a line of ours.
fn print_section(
    heading: &str,
    texts: impl IntoIterator<Item = impl AsRef<str>>,
) -> Result<(), CliError> {
    for (position, text) in texts.into_iter().enumerate() {
        if position == 0 {
            print_heading(heading)?;
        }
        for line in text.as_ref().trim().lines() {
            print_marked(Tone::Faint, "│ ", line.replace('\t', "    "))?;
        }
    }
    Ok(())
}

fn describe_override(entry: &Override<'_>) -> String {
    let kind = entry.r#type.and_then(Node::as_str).unwrap_or("override");
    let poam = if entry.poam { " (POA&M)" } else { "" };
    let author = entry.author.map(|author| format!(" by {author}")).unwrap_or_default();
    let end = entry.expires_at.and_then(Node::as_str).map(|time| format!(" until {time}"));
    let expired = if entry.expired { ", no longer in force" } else { "" };
    let reason = entry.reason.unwrap_or_default();
    let part = entry.only_for.map(|id| format!(" of some findings ({id})")).unwrap_or_default();
    format!("{kind}{poam}{part}{author}{}{expired}: {reason}", end.unwrap_or_default())
}

fn describe_package(AffectedPackage { package, fix }: &AffectedPackage) -> String {
    fix.as_ref().map_or_else(|| package.clone(), |fix| format!("{package}, fixed in {fix}"))
}

fn describe_outcome(outcome: &Outcome<'_>) -> String {
    let details = [outcome.message, outcome.exception].into_iter().flat_map(|it| it.trim().lines());
    let start = format!("{}: {}", outcome.status, outcome.code_desc.trim());
    details.fold(start, |text, line| text + "\n    " + line)
}

fn table(findings: &[FindingRow]) -> Table {
    let mut table = Table::new(["STATUS", "FINGERPRINT", "TARGET", "PLACE", "SUPPRESSION"]);
    for finding in findings {
        let place = [&finding.package, &finding.place].into_iter().flatten().cloned();
        let place = place.reduce(|package, place| format!("{package} in {place}"));
        let suppression = finding.suppression.as_ref().map(ToString::to_string);
        let texts = [finding.target.clone(), place, suppression];
        let start = [Cell::toned(finding.status, finding.status), Cell::text(finding.fingerprint)];
        table
            .add(start.into_iter().chain(texts.map(|it| Cell::text(it.as_deref().unwrap_or("-")))));
    }
    table
}
