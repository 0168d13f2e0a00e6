//! One check, known by its QID, that fired on one host. Every Qualys syntax is read into this.

use super::report::Report;
use crate::import::build::{
    Cvss, Fallback, Finding, Requirement, Suppression, SuppressionKind, Text, Time, joined,
    labelled, links_in, strip_markup,
};
use crate::import::formats::network::cells::{level, score};
use crate::import::formats::network::hosts::Evidence;
use crate::import::{ConvertError, Job};
use crate::model::Status;

pub struct Detection<'a> {
    pub qid: Text<'a>,
    pub check: Check<'a>,
    /// Whether it is confirmed, potential or only information, in any of Qualys's words.
    pub kind: Option<Text<'a>>,
    pub port: Option<Text<'a>>,
    pub protocol: Option<Text<'a>>,
    /// The virtual host that answered.
    pub fqdn: Option<Text<'a>>,
    /// Which of several databases or servers on the host it is in.
    pub instance: Option<Text<'a>>,
    pub status: Option<Text<'a>>,
    pub ticket_state: Option<Text<'a>>,
    pub is_ignored: bool,
    pub is_false_positive: bool,
    pub time: Option<Time>,
    pub evidence: Evidence<'a>,
}

/// What Qualys's knowledge base says of a QID.
#[derive(Clone, Default)]
pub struct Check<'a> {
    pub title: Option<Text<'a>>,
    pub severity: Option<Text<'a>>,
    pub category: Option<Text<'a>>,
    pub threat: Option<Text<'a>>,
    pub impact: Option<Text<'a>>,
    pub solution: Option<Text<'a>>,
    /// Texts that name CVEs.
    pub cves: Vec<Text<'a>>,
    pub links: Vec<Text<'a>>,
    /// Each is a score, and perhaps its vector in brackets, by the version of CVSS.
    pub scores: Vec<(&'static str, Text<'a>)>,
}

impl<'a> Report<'a> {
    pub(super) fn add(
        &mut self,
        name: Option<Text<'a>>,
        detection: Detection<'a>,
        job: &Job,
    ) -> Result<(), ConvertError> {
        self.last_detection = self.last_detection.max(detection.time);
        let trouble = detection.trouble().filter(|_| !detection.is_fixed());
        let shortfall = trouble.map(|it| format!("{it} {}.", name.as_deref().unwrap_or("a host")));
        let host = self.hosts.named(name);
        host.shortfall = host.shortfall.take().or(shortfall);
        host.is_past_end_of_life |= detection.is_end_of_life() && !detection.is_fixed();
        host.add(detection.into_requirement(self.started), job)
    }
}

fn is_any(text: Option<&str>, words: &[&str]) -> bool {
    text.is_some_and(|text| words.iter().any(|word| text.eq_ignore_ascii_case(word)))
}

impl<'a> Detection<'a> {
    /// The start of a sentence that ends with the host, if this says that its scan fell short.
    fn trouble(&self) -> Option<&'static str> {
        match &*self.qid {
            "105015" | "105053" => Some("Qualys could not log in to"),
            "86476" => Some("Qualys gave up on a web server that stopped responding on"),
            _ => None,
        }
    }

    fn is_end_of_life(&self) -> bool {
        self.check.title.as_ref().is_some_and(|it| it.starts_with("EOL/Obsolete Operating System"))
    }

    fn is_fixed(&self) -> bool {
        is_any(self.status.as_deref(), &["Fixed"])
    }

    fn severity(&self) -> Option<&str> {
        // Information has levels too, which say how much it reveals and not that it is a flaw.
        if is_any(self.kind.as_deref(), &["Ig", "Info", "Service"]) {
            return Some("none");
        }
        let stated = self.check.severity.as_deref()?;
        match level(stated) {
            Some(5) => Some("critical"),
            Some(4) => Some("high"),
            Some(3) => Some("medium"),
            Some(1 | 2) => Some("low"),
            _ => Some(stated),
        }
    }

    fn suppression(&self) -> Option<Suppression<'a>> {
        let (kind, reason) = if self.is_fixed() {
            (SuppressionKind::Fixed, "Fixed, says Qualys")
        } else if self.is_false_positive {
            (SuppressionKind::FalsePositive, "Approved as a false positive in Qualys")
        } else if self.is_ignored || is_any(self.ticket_state.as_deref(), &["Closed/Ignored"]) {
            (SuppressionKind::Accepted, "Ignored in Qualys")
        } else {
            return None;
        };
        Some(Suppression::new(kind, Some(reason)))
    }

    fn into_requirement(self, scan_time: Option<Time>) -> Requirement<'a> {
        let requirement = Requirement::automated(self.qid.clone()).rated(self.severity());
        let (suppression, check) = (self.suppression(), self.check);
        let (fqdn, instance) = (self.fqdn.as_deref(), self.instance.as_deref());
        let title = check.title.unwrap_or_else(|| format!("QID {}", self.qid).into());
        let place = labelled(&[("FQDN", fqdn), ("Instance", instance)], " | ");
        let description = joined([Some(&*title), Some(&place)], " | ");
        let time = self.time.or(scan_time).unwrap_or(Time::UNSET);
        let finding = Finding::new(Status::Failed, description, time)
            .message(self.evidence.output)
            .at_port(self.port.as_deref(), self.protocol.map(|it| it.to_ascii_lowercase()))
            .keyed_by([fqdn, instance])
            .suppressed(suppression);

        let prose = |text: Option<&str>| text.filter(|&it| it != "N/A").map(strip_markup);
        let fixes = links_in(check.solution.as_deref().unwrap_or_default()).map(Text::from);
        Requirement { code: self.evidence.record.map(Into::into), ..requirement }
            .title(Some(title))
            .describe("default", prose(check.threat.as_deref()))
            .describe("rationale", prose(check.impact.as_deref()))
            .describe("fix", prose(check.solution.as_deref()))
            .nist(Fallback::Remediation.controls())
            .cci_from_nist()
            .cves_named_in(check.cves)
            .scores(None::<&str>, check.scores.iter().map(|(version, it)| rating(version, it)))
            .tag("type", self.kind)
            .tag("qualys_severity", check.severity)
            .tag("category", check.category)
            .links(check.links.into_iter().chain(fixes))
            .finding(finding)
    }
}

fn rating<'a>(version: &str, text: &str) -> Option<Cvss<'a>> {
    let vector = text.split_once('(').map(|(_, rest)| rest.trim_end_matches(')').to_owned());
    Cvss::new(Some(version), score(text), vector)
}
