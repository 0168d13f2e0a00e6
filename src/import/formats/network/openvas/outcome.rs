//! One result of `OpenVAS`, from either syntax to a requirement.
//!
//! The scanner's word comes before its score, so a 10 that it calls `High` is high. A score without a vector,
//! as in every CSV, is given as CVSS 3.1.

use crate::import::build::{
    Cvss, Epss, Fallback, Finding, Requirement, Suppression, SuppressionKind, Text, Time, joined,
    labelled, standard_impact,
};
use crate::import::formats::network::cells::score;
use crate::import::formats::network::hosts::{Evidence, Hosts};
use crate::import::{ConvertError, Job};
use crate::model::Status;

pub(super) const TOOL: &str = "OpenVAS";
const END_OF_LIFE: &str = "1.3.6.1.4.1.25623.1.0.103674";
/// The name of a test of each protocol ends in this.
const LOGIN_FAILED: &str = "Login Failed For Authenticated Checks";

/// What one test found at one port of one host, in either syntax.
pub(super) struct Outcome<'a> {
    /// The test's OID, or the CVE in a scan that only looks up the products that it knows of.
    pub oid: Text<'a>,
    pub address: Option<Text<'a>>,
    pub hostname: Option<Text<'a>>,
    pub port: Option<Text<'a>>,
    pub protocol: Option<Text<'a>>,
    pub name: Option<Text<'a>>,
    pub rating: Rating<'a>,
    /// What it was before a user marked it as a false positive.
    pub original_rating: Rating<'a>,
    pub override_reason: Option<Text<'a>>,
    pub cvss: Option<Cvss<'a>>,
    pub epss: Option<Epss>,
    /// How sure the test is, in percent.
    pub quality: Option<Text<'a>>,
    pub summary: Option<Text<'a>>,
    pub insight: Option<Text<'a>>,
    pub impact: Option<Text<'a>>,
    pub solution: Option<Text<'a>>,
    pub solution_type: Option<Text<'a>>,
    /// Texts that name CVEs.
    pub cves: Vec<Text<'a>>,
    pub links: Vec<Text<'a>>,
    pub time: Option<Time>,
    pub evidence: Evidence<'a>,
}

#[derive(Default)]
pub(super) struct Rating<'a> {
    pub word: Option<Text<'a>>,
    /// A CVSS score, or -1 for a false positive and -3 for an error.
    pub number: Option<Text<'a>>,
}

impl Rating<'_> {
    fn is(&self, word: &str, number: f64) -> bool {
        match &self.word {
            Some(stated) => stated.eq_ignore_ascii_case(word),
            None => self.number.as_ref().and_then(|it| it.parse().ok()) == Some(number),
        }
    }

    fn severity(&self) -> Option<&str> {
        if self.is("Log", 0.0) || self.is("Debug", -2.0) {
            return Some("none");
        }
        let of_score =
            || Cvss::new(None, score(self.number.as_ref()?), None::<&str>)?.base_severity;
        self.word.as_deref().filter(|word| standard_impact(word).is_some()).or_else(of_score)
    }
}

impl<'a> Outcome<'a> {
    pub fn add_to(self, hosts: &mut Hosts<'a>, job: &Job) -> Result<(), ConvertError> {
        let name = self.address.clone().or_else(|| self.hostname.clone());
        let host = hosts.named(name.clone());
        host.facts.ip_address.clone_from(&self.address);
        host.facts.hostname = host.facts.hostname.take().or_else(|| self.hostname.clone());
        host.is_past_end_of_life |= self.oid == END_OF_LIFE && !self.is_false_positive();
        let name = name.unwrap_or("a host".into());
        if self.name.as_ref().is_some_and(|test| test.ends_with(LOGIN_FAILED)) {
            host.shortfall = Some(format!("OpenVAS could not log in to {name}."));
        } else if self.has_crashed() {
            host.shortfall.get_or_insert_with(|| unfinished_tests(&name));
        }
        host.add(self.into_requirement(), job)
    }

    fn is_false_positive(&self) -> bool {
        self.rating.is("False Positive", -1.0)
    }

    fn has_crashed(&self) -> bool {
        self.rating.is("Error", -3.0)
    }

    fn into_requirement(self) -> Requirement<'a> {
        let is_false_positive = self.is_false_positive();
        let status = if self.has_crashed() { Status::Error } else { Status::Failed };
        let rating = if is_false_positive { &self.original_rating } else { &self.rating };
        let requirement = Requirement::automated(self.oid.clone()).rated(rating.severity());

        // The XML may wrap a long name.
        let title = self.name.map(|name| joined(name.split_whitespace().map(Some), " "));
        let reason = self.override_reason.unwrap_or("Marked as a false positive in OpenVAS".into());
        let suppression = Suppression::new(SuppressionKind::FalsePositive, Some(reason));
        let virtual_host = labelled(&[("Hostname", self.hostname.as_deref())], "");
        let description =
            joined([title.as_deref().or(Some(&self.oid)), Some(&virtual_host)], " | ");
        let finding = Finding::new(status, description, self.time.unwrap_or(Time::UNSET))
            .message(self.evidence.output)
            .at_port(self.port.as_deref(), self.protocol.map(|it| it.to_ascii_lowercase()))
            .suppressed(is_false_positive.then_some(suppression));
        Requirement { code: self.evidence.record.map(Into::into), epss: self.epss, ..requirement }
            .title(title)
            .describe("default", Some(joined([self.summary, self.insight], "\n\n")))
            .describe("rationale", self.impact)
            .describe("fix", self.solution)
            .nist(Fallback::Remediation.controls())
            .cci_from_nist()
            .cves_named_in(self.cves.iter().chain([&self.oid]))
            .scores(None::<&str>, [self.cvss])
            .tag("qod", self.quality)
            .tag("solution_type", self.solution_type)
            .links(self.links)
            .finding(finding)
    }
}

pub(super) fn unfinished_tests(host: &str) -> String {
    format!("Some of OpenVAS's tests of {host} ended with an error.")
}

/// A test that only logs has the score 0, which is no rating.
pub(super) fn cvss<'a>(number: Option<&str>, vector: Option<Text<'a>>) -> Option<Cvss<'a>> {
    Cvss::new(None, Some(score(number?).filter(|&score| score > 0.0)?), vector)
}

/// The addresses in a list such as `URL:https://a.example, URL:https://b.example`.
pub(super) fn links_among<'a>(list: &str) -> impl Iterator<Item = Text<'a>> {
    let entries = list.split(',').map(|entry| entry.trim().trim_start_matches("URL:"));
    entries.filter(|entry| entry.contains("://")).map(|link| link.to_owned().into())
}
