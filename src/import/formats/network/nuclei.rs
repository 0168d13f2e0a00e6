//! Nuclei's results, as JSON lines or a list: one requirement for each template, one finding for each
//! record.
//!
//! ```json
//! {"template-id": "git-config", "info": {"severity": "medium"}, "matched-at": "https://shop.example/.git/config"}
//! ```
//!
//! Nuclei lists only matches unless it is run with `-matcher-status`. Without that flag, a site that was down
//! cannot be told from a clean one.

use serde::Deserialize;

use super::origin_of;
use crate::base::text::counted;
use crate::import::build::{
    Baseline, Cvss, Epss, Fallback, Finding, MASK, Region, Requirement, Results, Time, Tool,
    first_of, is_secret_weakness, joined, labelled, names_secret, one_or_many,
    requirements_by_rule, scanner_time, severity_impact,
};
use crate::import::converter::{Reader, Score, read};
use crate::import::formats::code::sarif;
use crate::import::{ConvertError, Converter, Job};
use crate::input::json::{Node, NodeId};
use crate::model::{ComponentType, Coverage, DocType, Status, Target};

pub static CONVERTER: Converter = Converter {
    name: "nuclei",
    aliases: &[],
    label: "Nuclei",
    output: DocType::Results,
    unit: "Nuclei results",
    reader: Reader::JsonStream { fingerprint, count, convert },
    hands_over_to: &[&sarif::CONVERTER],
};

/// Traffic, payloads and what was taken from responses, any of which may hold a secret.
const UNSAFE_MEMBERS: [&str; 8] = [
    "request",
    "response",
    "curl-command",
    "interaction",
    "meta",
    "template-encoded",
    "extracted-results",
    "extracted_results",
];
/// The tags of templates that read a file or a page which was meant to be private.
const EXPOSING_TAGS: [&str; 3] = ["exposure", "keys", "default-login"];

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Event<'a> {
    #[serde(rename = "type")]
    protocol: Option<&'a str>,
    host: Option<&'a str>,
    port: Option<&'a str>,
    #[serde(alias = "matched")]
    matched_at: Option<&'a str>,
    #[serde(alias = "matcher_name")]
    matcher_name: Option<&'a str>,
    #[serde(alias = "extractor_name")]
    extractor_name: Option<&'a str>,
    #[serde(default, alias = "extracted_results")]
    extracted_results: Vec<&'a str>,
    #[serde(rename = "fuzzing_parameter")]
    parameter: Option<&'a str>,
    #[serde(default)]
    matched_line: Vec<u64>,
    /// False only where Nuclei was told to list what did not match too.
    matcher_status: Option<bool>,
    error: Option<&'a str>,
    timestamp: Option<&'a str>,
}

/// What a template says of itself. Its lists are single texts in early versions.
#[derive(Deserialize)]
struct Info<'a> {
    name: Option<&'a str>,
    severity: Option<&'a str>,
    description: Option<&'a str>,
    impact: Option<&'a str>,
    remediation: Option<&'a str>,
    tags: Option<NodeId>,
    reference: Option<NodeId>,
    #[serde(default, borrow)]
    classification: Classification<'a>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Classification<'a> {
    cve_id: Option<NodeId>,
    cwe_id: Option<NodeId>,
    cvss_metrics: Option<&'a str>,
    cvss_score: Option<f64>,
    epss_score: Option<f64>,
    epss_percentile: Option<f64>,
}

struct Entry<'a> {
    node: Node<'a>,
    template: &'a str,
    event: Event<'a>,
    info: Info<'a>,
}

/// In the first versions `template` is the id, and later it is the file.
fn template_of(record: Node<'_>) -> Option<&str> {
    let earliest = record.get("matched").and(record.str("template"));
    first_of([record.str("template-id"), record.str("templateID"), earliest])
}

fn fingerprint(root: Node<'_>) -> Score {
    let is_result = |record: Node<'_>| {
        let has = |name| record.get(name).is_some();
        template_of(record).is_some()
            && (record.has_object("info") || has("severity") && has("matched"))
    };
    Score::first([(one_or_many(root).next().is_some_and(is_result), 95)])
}

fn count(root: Node<'_>) -> usize {
    one_or_many(root).count()
}

fn convert<'a>(root: Node<'a>, job: &mut Job) -> Result<Results<'a>, ConvertError> {
    let entries: Vec<_> = one_or_many(root).map(Entry::read).collect::<Result<_, _>>()?;
    let requirements = requirements_by_rule(
        &entries,
        &job.allowance,
        |entry| entry.template,
        |entry| Ok(entry.finding()),
        |entries| Ok(entries.worst.requirement()),
    )?;
    let errors = entries.iter().filter(|entry| entry.status() == Status::Error).count();
    let reason = format!("Nuclei could not run {}.", counted(errors, "check"));
    let coverage = match errors {
        0 => Coverage::Complete,
        _ if errors == entries.len() => Coverage::failed(reason),
        _ => Coverage::partial(reason),
    };
    let baseline = Baseline::new("Nuclei Scan", requirements).coverage(coverage);
    let start = entries.iter().filter_map(Entry::time).min();
    Ok(Results::new(Tool::named("Nuclei"), [], [baseline]).dated(start))
}

impl<'a> Entry<'a> {
    fn read(node: Node<'a>) -> Result<Self, ConvertError> {
        let template = template_of(node)
            .ok_or_else(|| ConvertError::lacks(node.line(), "Nuclei result", "template-id"))?;
        let info = node.get("info").filter(|info| info.is_object()).unwrap_or(node);
        Ok(Self { node, template, event: read(node)?, info: read(info)? })
    }

    /// The entries of a list, or of one text with these separators.
    fn words(&self, list: Option<NodeId>, separators: &[char]) -> Vec<&'a str> {
        let list = list.into_iter().flat_map(|id| one_or_many(self.node.tree().node(id)));
        let words = list.filter_map(Node::as_str).flat_map(|text| text.split(separators));
        words.map(str::trim).filter(|word| !word.is_empty()).collect()
    }

    fn tags(&self) -> Vec<&'a str> {
        self.words(self.info.tags, &[','])
    }

    fn weaknesses(&self) -> Vec<&'a str> {
        self.words(self.info.classification.cwe_id, &[','])
    }

    fn time(&self) -> Option<Time> {
        scanner_time(self.event.timestamp?)
    }

    fn status(&self) -> Status {
        match (self.event.matcher_status, first_of([self.event.error])) {
            (Some(false), Some(_)) => Status::Error,
            (Some(false), None) => Status::Passed,
            _ => Status::Failed,
        }
    }

    fn finds_secrets(&self) -> bool {
        self.tags().into_iter().chain([self.template]).chain(self.info.name).any(names_secret)
            || self.weaknesses().into_iter().any(is_secret_weakness)
    }

    fn finding(&self) -> Finding<'a> {
        let Event { matcher_name, extractor_name, parameter, error, .. } = self.event;
        let place = first_of([self.event.matched_at, self.event.host]);
        let parts = [
            ("Matched", place),
            ("Matcher", matcher_name),
            ("Extractor", extractor_name),
            ("Param", parameter),
        ];
        let (values, is_secret) = (&self.event.extracted_results, self.finds_secrets());
        // A serious flaw is often proved by reading what it should have protected.
        let is_serious = matches!(self.info.severity, Some("medium" | "high" | "critical"));
        let is_private =
            is_secret || is_serious || self.tags().iter().any(|tag| EXPOSING_TAGS.contains(tag));
        let extracted =
            joined(values.iter().map(|&it| Some(if is_private { MASK } else { it })), ", ");
        let finding = Finding::new(
            self.status(),
            labelled(&parts, " | "),
            self.time().unwrap_or(Time::UNSET),
        )
        .impact(severity_impact(self.info.severity))
        .message(Some(labelled(&[("Extracted", Some(&extracted)), ("Error", error)], " | ")))
        .keyed_by([matcher_name, extractor_name, parameter])
        .secret(is_secret);
        let secrets = values.iter().filter(|_| is_secret);
        self.placed(secrets.fold(finding, |it, &value| it.showing(None, Some(value))), place)
    }

    fn placed(&self, finding: Finding<'a>, place: Option<&'a str>) -> Finding<'a> {
        let Some(place) = place else { return finding };
        if self.event.protocol == Some("file") {
            let line = self.event.matched_line.first().copied();
            return finding.in_file(Some(place), Region::new(line, None, None));
        }
        if place.contains("://") {
            let site = Target::new(ComponentType::Application, origin_of(place));
            return finding.target(Some(site)).at_url(Some(place));
        }
        // An IPv6 address has colons of its own, and is in brackets if a port follows.
        let with_port =
            place.rsplit_once(':').filter(|it| it.0.ends_with(']') || !it.0.contains(':'));
        let (host, port) =
            with_port.map_or((place, self.event.port), |(host, it)| (host, Some(it)));
        finding.target(Some(Target::new(ComponentType::Host, host))).at_port(port, None::<&str>)
    }

    fn requirement(&self) -> Requirement<'a> {
        let Info { name, severity, description, impact, remediation, .. } = self.info;
        let class = &self.info.classification;
        let advisories = self.words(class.cve_id, &[',']).into_iter().chain([self.template]);
        let links = self.words(self.info.reference, &[' ', '\n']);
        let likelihood = |score| Epss::new(score, class.epss_percentile, self.event.timestamp);
        let score = class.cvss_score.filter(|&score| score > 0.0);
        let epss = class.epss_score.and_then(likelihood);
        Requirement { epss, ..Requirement::automated(self.template) }
            .title(name)
            // Nuclei writes this for a template whose author gave no severity.
            .rated(severity.filter(|&word| word != "unknown"))
            .describe("default", description.map(str::trim))
            .describe("rationale", impact.map(str::trim))
            .describe("fix", remediation.map(str::trim))
            .weaknesses(self.weaknesses().into_iter().map(str::to_ascii_uppercase))
            .nist_from_weaknesses(Fallback::StaticAnalysis)
            .cci_from_nist()
            .cves_named_in(advisories.map(str::to_ascii_uppercase))
            .scores(None::<&str>, [Cvss::new(None, score, class.cvss_metrics)])
            .tag_list("labels", self.tags())
            .links(links.into_iter().filter(|link| link.contains("://")))
            .record_without(self.node, &UNSAFE_MEMBERS)
    }
}
