//! The CSV exports of Nessus, Tenable Vulnerability Management and Tenable Security Center. Rows are
//! restated as the items of a `.nessus` file, so that both give the same findings.
//!
//! ```csv
//! Plugin ID,CVE,CVSS,Risk,Host,Protocol,Port,Name,Synopsis,Description,Solution,See Also,Plugin Output
//! ```
//!
//! Only the informational rows show a failed login, so an export without rows cannot count as clean. Security
//! Center's `Accept Risk Comment` closes no finding. Nessus's own export has no date, and no plugin family
//! from which to take `tags.nist`.

use indexmap::IndexMap;

use super::coverage::HostOutcome;
use super::{fail_unfinished, item};
use crate::base::vocabulary::vocabulary;
use crate::import::build::{
    Host, Requirement, Results, Suppression, SuppressionKind, Text, Time, count_distinct, group_by,
    scanner_time,
};
use crate::import::converter::Reader;
use crate::import::formats::network::cells::{Cells, Columns, level, score};
use crate::import::formats::network::hosts::{Hosts, nothing_scanned};
use crate::import::{ConvertError, Converter, Job};
use crate::input::csv::Table;
use crate::input::xml::Element;
use crate::model::{AdvisoryId, Detail, DocType};

pub static CONVERTER: Converter = Converter {
    name: "nessus-csv",
    aliases: &[],
    label: "Nessus and Tenable CSV",
    output: DocType::Results,
    unit: "Nessus CSV rows without repeats for each CVE",
    reader: Reader::Several {
        family: "csv",
        readers: &[
            layout(&["Plugin ID", "Risk", "Host", "Port", "Name"]),
            layout(&["Plugin", "Plugin Name", "Severity", "IP Address"]),
            layout(&["definition.id", "definition.name", "severity", "asset.name"]),
        ],
    },
    hands_over_to: &[],
};

const TOOL: &str = "Nessus";
/// By their numbers in a `.nessus` file.
const SEVERITIES: [(&str, &str); 7] = [
    ("none", "0"),
    ("info", "0"),
    ("informational", "0"),
    ("low", "1"),
    ("medium", "2"),
    ("high", "3"),
    ("critical", "4"),
];
const OUTCOMES: [&str; 5] = ["PASSED", "FAILED", "WARNING", "ERROR", "SKIPPED"];

vocabulary! {
    enum Heading {
        Plugin = "Plugin ID" | "Plugin" | "definition.id",
        Name = "Plugin Name" | "definition.name" | "Name",
        Family = "Plugin Family" | "Family" | "definition.family",
        Risk = "Risk" | "Severity",
        RiskFactor = "Risk Factor",
        Host = "Host" | "asset.name" | "IP Address" | "asset.display_ipv4_address" | "DNS Name",
        Address = "IP Address" | "asset.display_ipv4_address",
        Fqdn = "FQDN" | "DNS Name" | "asset.display_fqdn",
        Hostname = "asset.host_name" | "NetBios" | "NetBIOS Name",
        MacAddress = "MAC Address" | "asset.display_mac_address",
        System = "OS" | "asset.operating_system",
        Port = "Port",
        Protocol = "Protocol",
        Synopsis = "Synopsis" | "definition.synopsis",
        Description = "Description" | "definition.description",
        Solution = "Solution" | "Steps to Remediate" | "definition.solution",
        SeeAlso = "See Also" | "definition.see_also",
        Output = "Plugin Output" | "Plugin Text" | "output",
        Type = "Plugin Type" | "Check Type" | "definition.type",
        Cve = "CVE" | "definition.cve",
        Cwe = "definition.cwe",
        References = "XREF" | "Cross References",
        Score2 = "CVSS v2.0 Base Score" | "CVSS V2 Base Score" | "CVSS Base Score" | "CVSS"
            | "definition.cvss2.base_score",
        Vector2 = "CVSS Vector" | "CVSS V2 Vector" | "definition.cvss2.base_vector",
        Score3 = "CVSS v3.0 Base Score" | "CVSS V3 Base Score" | "CVSS3 Base Score" | "CVSSv3"
            | "definition.cvss3.base_score",
        Vector3 = "CVSS3 Vector" | "CVSS V3 Vector" | "definition.cvss3.base_vector",
        Score4 = "CVSS v4.0 Base Score",
        Epss = "EPSS Score",
        State = "Vulnerability State" | "state",
        Modification = "Modification" | "risk_modified",
        Reason = "recast_reason",
        Start = "Host Start",
        LastSeen = "Last Found" | "Last Observed" | "last_seen",
    }
}

/// The children of an item that are cells as they stand.
const TEXTS: [(&str, Heading); 7] = [
    ("description", Heading::Description),
    ("synopsis", Heading::Synopsis),
    ("solution", Heading::Solution),
    ("risk_factor", Heading::RiskFactor),
    ("plugin_type", Heading::Type),
    ("cvss_vector", Heading::Vector2),
    ("cvss3_vector", Heading::Vector3),
];
const SCORES: [(&str, Heading); 4] = [
    ("cvss_base_score", Heading::Score2),
    ("cvss3_base_score", Heading::Score3),
    ("cvss4_base_score", Heading::Score4),
    ("epss_score", Heading::Epss),
];

type Row<'c, 'a> = Cells<'c, 'a, Heading>;
type Child<'a> = (&'a str, Text<'a>);

const fn layout(columns: &'static [&'static str]) -> Reader {
    Reader::Csv { columns, remarks: &[], count, convert }
}

/// What the rows for each CVE of one finding have in common, and those of two findings do not.
fn identity<'a>(row: &Row<'_, 'a>) -> impl std::hash::Hash + Eq + use<'a> {
    use Heading::{Address, Host, Modification, Output, Plugin, Port, Risk, State};
    let cells = [Host, Address, Plugin, Port, Output, Risk, State, Modification];
    // One plugin runs all compliance checks, and only their descriptions tell them apart.
    let check = row.outcome().and(row.get(Heading::Description));
    (cells.map(|heading| row.get(heading)), row.protocol(), check)
}

fn count(table: &Table) -> usize {
    count_distinct(Columns::of(table).rows(table).map(|row| identity(&row)))
}

fn convert<'a>(table: &'a Table, job: &mut Job) -> Result<Results<'a>, ConvertError> {
    let columns = Columns::of(table);
    let scores = [Heading::Score2, Heading::Score3, Heading::Score4];
    columns.warn_of_unreadable_scores(table, &scores, job);

    let mut hosts = Hosts::default();
    let mut outcomes: IndexMap<&str, HostOutcome> = IndexMap::new();
    for rows in group_by(columns.rows(table), identity) {
        let row = rows.first;
        let plugin =
            row.whole_number(Heading::Plugin)?.ok_or_else(|| row.lacks(Heading::Plugin))?;
        let name = row.get(Heading::Host).ok_or_else(|| row.lacks(Heading::Host))?;
        let is_scored = row.severity() != Some("0") && row.outcome() != Some("PASSED");
        outcomes.entry(name).or_default().add_row(&plugin, row.output(), is_scored);

        let cves = rows.iter().filter_map(|row| row.get(Heading::Cve));
        let host = hosts.named(Some(name.into()));
        host.facts = row.host();
        host.add(row.requirement(plugin, cves)?, job)?;
    }
    for (&name, outcome) in &outcomes {
        let host = hosts.named(Some(name.into()));
        host.shortfall = outcome.shortfall(name);
        host.is_past_end_of_life = outcome.is_past_end_of_life();
    }

    let mut results = hosts.into_results(TOOL, None, job);
    if !outcomes.values().any(HostOutcome::has_scored_item) {
        fail_unfinished(&mut results.baselines);
    }
    if outcomes.is_empty() {
        results.baselines.push(nothing_scanned(TOOL, None));
    }
    let times = |heading| columns.rows(table).filter_map(move |row| row.time(heading));
    Ok(results.dated(times(Heading::Start).min().or_else(|| times(Heading::LastSeen).max())))
}

impl<'a> Row<'_, 'a> {
    fn host(self) -> Host<'a> {
        Host {
            hostname: self.text(Heading::Hostname),
            fqdn: self.text(Heading::Fqdn),
            ip_address: self.text(Heading::Address).or_else(|| self.text(Heading::Host)),
            mac_addresses: self.text(Heading::MacAddress),
            os_name: self.text(Heading::System),
        }
    }

    fn protocol(self) -> Option<String> {
        self.get(Heading::Protocol).map(str::to_ascii_lowercase)
    }

    fn time(self, heading: Heading) -> Option<Time> {
        scanner_time(self.get(heading)?)
    }

    fn is(self, heading: Heading, word: &str) -> bool {
        self.get(heading).is_some_and(|cell| cell.eq_ignore_ascii_case(word))
    }

    fn severity(self) -> Option<&'static str> {
        let number = self.get(Heading::Risk).and_then(level);
        let is_it = |&(word, digit): &(&str, &str)| {
            self.is(Heading::Risk, word) || number.is_some() && number == level(digit)
        };
        SEVERITIES.into_iter().find(is_it).map(|(_, digit)| digit)
    }

    /// Security Center repeats the heading in the cell.
    fn output(self) -> Option<&'a str> {
        self.get(Heading::Output).map(|it| it.strip_prefix("Plugin Output:").unwrap_or(it))
    }

    /// The name and outcome of a compliance check, whose description starts `"name" : [FAILED]`.
    fn headline(self) -> Option<(&'a str, &'static str)> {
        let line = self.get(Heading::Description)?.lines().next()?;
        OUTCOMES.into_iter().find_map(|outcome| {
            let (name, _) = line.split_once(&format!("[{outcome}]"))?;
            let name = name.trim_end().strip_suffix(':')?.trim_end();
            Some((name.strip_prefix('"')?.strip_suffix('"')?, outcome))
        })
    }

    fn outcome(self) -> Option<&'static str> {
        let of_risk = OUTCOMES.into_iter().find(|outcome| self.is(Heading::Risk, outcome));
        of_risk.or_else(|| Some(self.headline()?.1))
    }

    /// The parts of a compliance check, which the export joins into its description.
    fn check(self) -> impl Iterator<Item = Child<'a>> {
        let description = self.outcome().and(self.get(Heading::Description)).unwrap_or_default();
        let mut lines = description.lines().map(str::trim).filter(|line| !line.is_empty());
        let is_label = |line: &str| line.starts_with("Reference") && line.ends_with(':');
        let parts = [
            ("compliance-result", self.outcome()),
            ("compliance-check-name", self.headline().map(|(name, _)| name)),
            ("compliance-reference", lines.any(is_label).then(|| lines.next()).flatten()),
            ("compliance-actual-value", description.split_once("Actual Value:").map(|it| it.1)),
        ];
        parts.into_iter().filter_map(|(name, text)| Some((name, text?.into())))
    }

    /// Nessus writes `CWE:16;CWE:200`, and Security Center `CWE #16,CWE #200`.
    fn references(self) -> impl Iterator<Item = Child<'a>> {
        let list = |heading| self.get(heading).unwrap_or_default().split([';', ',', '\n']);
        let crossed = list(Heading::References).map(|it| ("xref", it.replace(" #", ":").into()));
        let links = self.get(Heading::SeeAlso).map(|it| ("see_also", it.replace(", ", " ").into()));
        crossed.chain(list(Heading::Cwe).map(|number| ("cwe", number.into()))).chain(links)
    }

    fn suppression(self) -> Option<Suppression<'a>> {
        if self.is(Heading::State, "fixed") {
            return Some(Suppression::new(SuppressionKind::Fixed, Some("Fixed, says Tenable")));
        }
        let reason = self.get(Heading::Reason).unwrap_or("Accepted in Tenable");
        let accepted = Suppression::new(SuppressionKind::Accepted, Some(reason));
        self.is(Heading::Modification, "accepted").then_some(accepted)
    }

    fn requirement(
        self,
        plugin: Text<'a>,
        cves: impl Iterator<Item = &'a str>,
    ) -> Result<Requirement<'a>, ConvertError> {
        let attributes = [
            ("pluginID", Some(plugin)),
            ("pluginName", self.text(Heading::Name)),
            ("pluginFamily", self.text(Heading::Family)),
            ("severity", self.severity().map(Text::from)),
            ("port", self.whole_number(Heading::Port)?),
            ("protocol", self.protocol().map(Text::from)),
        ];
        let texts = TEXTS.map(|(name, heading)| (name, self.text(heading)));
        let scores = SCORES.map(|(name, heading)| {
            (name, self.get(heading).and_then(score).map(|score| format!("{score:?}").into()))
        });
        let output = ("plugin_output", self.output().map(Text::from));
        let cves = cves.flat_map(AdvisoryId::upper_case_cves_in);
        let given = |(name, text): (&'a str, Option<Text<'a>>)| Some((name, text?));
        let children = (texts.into_iter().chain(scores).chain([output]).filter_map(given))
            .chain(cves.map(|cve| ("cve", cve.to_string().into())))
            .chain(self.references())
            .chain(self.check());
        let item = Element::of("ReportItem", attributes.into_iter().filter_map(given), children);

        let time = self.time(Heading::Start).or_else(|| self.time(Heading::LastSeen));
        let mut requirement = item::of_element(&item, time.unwrap_or(Time::UNSET), Detail::Whole)
            .ok_or_else(|| self.lacks(Heading::Plugin))?;
        let findings = std::mem::take(&mut requirement.findings).into_iter();
        let findings = findings.map(|finding| finding.suppressed(self.suppression()));
        let requirement = requirement.findings(findings);
        // An item whose record was withheld keeps its row out too.
        Ok(if requirement.code.is_some() { requirement.record_of(&self.row) } else { requirement })
    }
}
