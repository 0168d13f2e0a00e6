//! TruffleHog's JSON: one requirement for each detector and decoder, one result for each finding.
//!
//! ```json
//! {"DetectorName": "AWS", "DecoderName": "PLAIN", "Raw": "…", "SourceMetadata": {"Data": {"Git": {"file": ".env"}}}}
//! ```
//!
//! A clean scan prints nothing, and so may one that crashed. An empty file is therefore clean only when the
//! format is named, and only the log can show that a scan reached its end.

use indexmap::{IndexMap, IndexSet};
use serde::Deserialize;

use crate::base::text::{non_blank, quoted};
use crate::import::build::{
    Baseline, Component, Finding, Region, Requirement, Results, Secrets, Text, Time, Tool,
    one_or_many, present, requirements_by_rule, scanner_time, severity_impact,
};
use crate::import::converter::{Reader, Score, read};
use crate::import::{ConvertError, Converter, Job};
use crate::input::json::{Node, NodeId};
use crate::model::{ComponentType, Coverage, DocType, Status, Target, schema};

pub static CONVERTER: Converter = Converter {
    name: "trufflehog",
    aliases: &[],
    label: "TruffleHog",
    output: DocType::Results,
    unit: "TruffleHog findings",
    reader: Reader::JsonStream { fingerprint, count, convert },
    hands_over_to: &[],
};

const SECRET_MEMBERS: &[&str] = &["Raw", "RawV2", "SecretParts"];
const VERIFICATION_MEMBERS: [&str; 4] = ["Verified", "Redacted", "VerificationError", "ExtraData"];

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Detection<'a> {
    detector_name: &'a str,
    decoder_name: Option<&'a str>,
    detector_description: Option<&'a str>,
    source_name: Option<&'a str>,
    source_metadata: Option<SourceMetadata<'a>>,
    #[serde(default)]
    verified: bool,
    raw: Option<&'a str>,
    raw_v2: Option<&'a str>,
    secret_parts: Option<NodeId>,
}

#[derive(Deserialize)]
struct SourceMetadata<'a> {
    /// One entry, named for the kind of source.
    #[serde(rename = "Data", default, borrow)]
    data: IndexMap<&'a str, Place<'a>>,
}

#[derive(Deserialize)]
struct Place<'a> {
    file: Option<&'a str>,
    link: Option<&'a str>,
    line: Option<i64>,
    repository: Option<&'a str>,
    timestamp: Option<&'a str>,
}

/// A finding with the record it was read from.
type Found<'a> = (Detection<'a>, Node<'a>);

/// `2>&1` mixes the log into the findings.
fn is_log(line: Node<'_>) -> bool {
    line.get("DetectorName").is_none() && line.get("level").is_some() && line.get("msg").is_some()
}

fn findings(root: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    one_or_many(root).filter(|&line| !is_log(line))
}

fn fingerprint(root: Node<'_>) -> Score {
    let is_finding =
        |node: Node<'_>| node.str("DetectorName").is_some() && node.get("SourceMetadata").is_some();
    let is_own_log = |line: Node<'_>| line.str("logger") == Some("trufflehog");
    let is_own = match findings(root).next() {
        Some(first) => is_finding(first),
        None => one_or_many(root).any(is_own_log),
    };
    if is_own { Score::CERTAIN } else { Score::NONE }
}

fn count(root: Node<'_>) -> usize {
    findings(root).count()
}

fn convert<'a>(root: Node<'a>, job: &mut Job) -> Result<Results<'a>, ConvertError> {
    let found = findings(root).map(|node| Ok((read(node)?, node)));
    let found: Vec<Found> = found.collect::<Result<_, ConvertError>>()?;
    // One finding's secret can turn up in another's fields, so all are masked everywhere.
    let secrets = Secrets::new(found.iter().flat_map(secrets_of))?;
    let requirements = requirements_by_rule(
        &found,
        &job.allowance,
        |(detection, _)| (detection.detector_name, detection.decoder_name),
        |found| Ok(finding(found, &secrets)),
        |pair| Ok(requirement(pair.worst, &secrets)),
    )?;
    let coverage = match trouble(root, found.is_empty(), &secrets) {
        Some(reason) if found.is_empty() => Coverage::failed(reason),
        Some(reason) => Coverage::partial(reason),
        None => Coverage::Complete,
    };
    let repositories: IndexSet<_> =
        found.iter().filter_map(|(finding, _)| non_blank(finding.place()?.repository?)).collect();
    let source = found.first().and_then(|(finding, _)| present(finding.source_name));
    Ok(Results {
        tool: Tool::new("TruffleHog", None::<Text>),
        components: repositories.iter().map(|url| repository(secrets.mask(url))).collect(),
        baselines: vec![Baseline {
            title: source.map(|name| format!("TruffleHog Scan ({})", secrets.mask(&name)).into()),
            ..Baseline::new("TruffleHog Scan", requirements).coverage(coverage)
        }],
        ..Results::default()
    })
}

fn repository<'a>(url: String) -> Component<'a> {
    Component::new(ComponentType::Repository, url.clone())
        .with("url", schema::is_uri(&url).then_some(url))
}

/// What the log, if the file has one, says against taking the findings for all there are.
fn trouble(root: Node<'_>, found_nothing: bool, secrets: &Secrets) -> Option<String> {
    let log = || one_or_many(root).filter(|&line| is_log(line));
    if let Some(error) = log().find(|line| line.str("level") == Some("error")) {
        let message = secrets.mask(error.str("msg").unwrap_or_default());
        return Some(format!("TruffleHog logged an error: {}.", quoted(&message)));
    }
    let last = log().last()?;
    if !found_nothing {
        let has_ended = log().any(|line| line.str("msg") == Some("finished scanning"));
        return (!has_ended).then(|| "TruffleHog's log stops before the scan's end.".to_owned());
    }
    let is_positive = |name| last.get(name).and_then(Node::as_f64).is_some_and(|n| n > 0.0);
    let is_clean = is_positive("chunks")
        && !is_positive("verified_secrets")
        && !is_positive("unverified_secrets");
    (!is_clean).then(|| {
        "TruffleHog's log does not end in a scan that read data and found nothing.".to_owned()
    })
}

/// The secret as reported, and the parts of it that are secret by themselves.
fn secrets_of<'a>((finding, node): &Found<'a>) -> impl Iterator<Item = &'a str> {
    let whole = [finding.raw, finding.raw_v2].into_iter().flatten();
    // `RawV2` is often an id and its key joined, of which `Raw` is one.
    let other_half = finding.raw.zip(finding.raw_v2).and_then(|(raw, both)| {
        let rest = both.strip_prefix(raw).or_else(|| both.strip_suffix(raw))?;
        url_password(raw).is_none().then(|| rest.trim_matches([':', ';']))
    });
    let named =
        finding.secret_parts.into_iter().flat_map(|parts| node.tree().node(parts).members());
    let parts = (whole.clone().filter_map(url_password))
        .chain(other_half)
        .chain(named.filter_map(|(_, part)| part.as_str()));
    whole.chain(parts.filter(|part| part.len() >= Secrets::SHORTEST_PART))
}

fn url_password(url: &str) -> Option<&str> {
    let (credentials, _) = url.split_once("://")?.1.rsplit_once('@')?;
    Some(credentials.split_once(':')?.1)
}

fn requirement<'a>((worst, record): &Found<'a>, secrets: &Secrets) -> Requirement<'a> {
    let detector = worst.detector_name;
    let (id, title) = match worst.decoder_name {
        Some(decoder) => (
            format!("{detector} {decoder}"),
            format!("Found {detector} secret using {decoder} decoder"),
        ),
        None => (detector.to_owned(), format!("Found {detector} secret")),
    };
    let code = format!("{:#}", secrets.mask_record(*record, SECRET_MEMBERS));
    Requirement { code: Some(code.into()), ..Requirement::automated(id) }
        .title(Some(title))
        .rated(Some(worst.severity()))
        .describe("default", worst.detector_description.map(|text| secrets.mask(text)))
        .nist(&["IA-5 (7)"])
        .tag_list("cci", ["CCI-004069", "CCI-000202", "CCI-000203", "CCI-002367"])
}

fn finding<'a>((detection, record): &Found<'a>, secrets: &Secrets) -> Finding<'a> {
    let masked = |name| {
        let member = record.get(name).filter(|member| !member.is_null())?;
        Some(secrets.mask_record(member, SECRET_MEMBERS))
    };
    let verification: serde_json::Value =
        VERIFICATION_MEMBERS.into_iter().filter_map(|name| Some((name, masked(name)?))).collect();
    let source = masked("SourceMetadata")
        .map_or("No source location".to_owned(), |source| source.to_string());
    let place = detection.place();
    let committed = place.and_then(|place| scanner_time(place.timestamp?));
    let line = place.and_then(|place| place.line?.try_into().ok());
    let repository = place.and_then(|place| non_blank(place.repository?));
    Finding::new(Status::Failed, source, committed.unwrap_or(Time::UNSET))
        .message(Some(verification.to_string()))
        .impact(severity_impact(Some(detection.severity())))
        .target(repository.map(|url| Target::new(ComponentType::Repository, secrets.mask(url))))
        .in_file(place.and_then(|it| it.file).map(|it| secrets.mask(it)), Region::at_line(line))
        .at_url(place.and_then(|it| it.link).map(|it| secrets.mask(it)))
        .secret(true)
}

impl<'a> Detection<'a> {
    fn severity(&self) -> &'static str {
        if self.verified { "high" } else { "medium" }
    }

    fn place(&self) -> Option<&Place<'a>> {
        self.source_metadata.as_ref()?.data.values().next()
    }
}
