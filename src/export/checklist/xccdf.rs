//! XCCDF 1.2 results: a benchmark with every rule, and one test result. The schema fixes the order of
//! the elements.
//!
//! Several baselines are joined into one benchmark, which STIG Manager does not know. The format has no
//! field for a marking, so the host's comment starts with it.

use std::io::{self, Write};

use hashbrown::HashSet;

use super::Checklist;
use super::rule::{Rule, category};
use super::xml::{Xml, document, leaf, parent};
use crate::base::text::non_blank;
use crate::base::time;
use crate::export::format::{ExportError, Format, Selects, Split, Syntax, Writer, Written};
use crate::export::input::Results;
use crate::model::{Severity, Status};

pub static FORMAT: Format = Format {
    name: "xccdf",
    aliases: &[],
    label: "XCCDF 1.2 results",
    extension: "xccdf.xml",
    holds: "A file for each host, with each rule, its result and the override that decided it",
    loses: "Scores, tags other than CCIs, and the expiry of overrides",
    syntax: Syntax::Text,
    writer: Writer::Results { selects: Selects::All, split: Split::ByHost, write },
};

/// STIG Manager recognises a benchmark or a rule only behind DISA's name.
const DISA: &str = "mil.disa.stig";
const OURS: &str = "hdf";

/// A rule with the ids that it has in this file.
struct Entry<'a> {
    rule: &'a Rule<'a>,
    id: String,
    group_id: String,
}

fn write(results: &Results<'_>, out: &mut dyn Write) -> Result<Written, ExportError> {
    let checklist = Checklist::of(results)?;
    let mut written = checklist.written();
    let mut ids = Ids::default();
    let entries: Vec<_> = checklist.rules().map(|rule| Entry::new(rule, &mut ids)).collect();
    let title = checklist.stigs.iter().map(|stig| stig.title).collect::<Vec<_>>().join("; ");
    let (id, version, release) = if let [stig] = &checklist.stigs[..] {
        let publisher = if stig.has_own_id && entries.iter().any(|it| is_disa_s(it.rule)) {
            DISA
        } else {
            OURS
        };
        (ids.unique(publisher, "benchmark", stig.id), &*stig.version, &*stig.release)
    } else {
        written.notices.push(
            "An XCCDF file has one benchmark, so a host's baselines are joined. A checklist keeps them apart."
                .to_owned(),
        );
        (ids.unique(OURS, "benchmark", "combined"), "", "")
    };

    let root = [("xmlns", "http://checklists.nist.gov/xccdf/1.2"), ("id", &id), ("resolved", "1")];
    document(out, |xml| {
        parent(xml, "Benchmark", &root, |xml| {
            leaf(xml, "status", &[], "accepted")?;
            leaf(xml, "title", &[], &title)?;
            optional(xml, "plain-text", &[("id", "release-info")], release)?;
            leaf(xml, "version", &[], version)?;
            entries.iter().try_for_each(|entry| entry.write_rule(xml))?;
            write_test_result(xml, &checklist, &entries, results)
        })
    })?;
    Ok(written)
}

fn write_test_result(
    xml: &mut Xml<'_>,
    checklist: &Checklist<'_>,
    entries: &[Entry<'_>],
    results: &Results<'_>,
) -> io::Result<()> {
    let time = time::format(results.time_or_epoch());
    let attributes = [
        ("id", "xccdf_hdf_testresult_1"),
        ("end-time", &time),
        // STIG Manager cannot read a file without this.
        ("test-system", concat!("hdf:", env!("CARGO_PKG_VERSION"))),
    ];
    let machine = checklist.asset.machine;
    let facts = [
        ("urn:xccdf:fact:asset:identifier:fqdn", machine.fqdn),
        ("urn:xccdf:fact:asset:identifier:mac", machine.mac_address),
    ];
    parent(xml, "TestResult", &attributes, |xml| {
        optional(xml, "remark", &[], &checklist.marked_remark())?;
        leaf(xml, "target", &[], &checklist.asset.name)?;
        optional(xml, "target-address", &[], machine.ip_address.unwrap_or_default())?;
        if facts.iter().any(|(_, value)| value.is_some()) {
            parent(xml, "target-facts", &[], |xml| {
                facts.iter().try_for_each(|&(name, value)| {
                    optional(
                        xml,
                        "fact",
                        &[("name", name), ("type", "string")],
                        value.unwrap_or_default(),
                    )
                })
            })?;
        }
        entries.iter().try_for_each(|it| it.write_result(xml))?;

        // In this system each rule counts once, and the maximum is the number of rules that count.
        let passed = entries.iter().filter(|it| it.rule.status == Status::Passed).count();
        let scored = passed + entries.iter().filter(|it| it.rule.status.is_failing()).count();
        let system =
            [("system", "urn:xccdf:scoring:flat-unweighted"), ("maximum", &scored.to_string())];
        leaf(xml, "score", &system, &passed.to_string())
    })
}

impl<'a> Entry<'a> {
    fn new(rule: &'a Rule<'a>, ids: &mut Ids) -> Self {
        let publisher = if is_disa_s(rule) { DISA } else { OURS };
        // A rule that came from XCCDF keeps its publisher, so that the two files compare.
        let original = rule.worst.stig_tags().rule_id.and_then(|id| id.strip_prefix("xccdf_"));
        let original =
            original.and_then(|id| id.split_once("_rule_")).map(|(publisher, _)| publisher);
        let is_valid =
            |name: &&str| !name.is_empty() && name.chars().all(|c| c != '_' && is_id_character(c));
        let publisher = original.filter(is_valid).unwrap_or(publisher);
        Self {
            rule,
            id: ids.unique(publisher, "rule", rule.id),
            group_id: ids.unique(publisher, "group", rule.group_id),
        }
    }

    fn write_rule(&self, xml: &mut Xml<'_>) -> io::Result<()> {
        let rule = self.rule;
        let attributes = [("id", &*self.id), ("severity", self.severity_word(rule.severity))];
        parent(xml, "Group", &[("id", &self.group_id)], |xml| {
            leaf(xml, "title", &[], rule.group_title)?;
            parent(xml, "Rule", &attributes, |xml| {
                leaf(xml, "version", &[], rule.version)?;
                leaf(xml, "title", &[], rule.title)?;
                optional(xml, "description", &[], rule.discussion)?;
                for id in &rule.legacy_ids {
                    leaf(xml, "ident", &[("system", "http://cyber.mil/legacy")], id)?;
                }
                for cci in &rule.ccis {
                    leaf(xml, "ident", &[("system", "http://cyber.mil/cci")], cci)?;
                }
                optional(xml, "fixtext", &[], rule.fix)
            })
        })
    }

    /// An override is told of in the message. `oscap xccdf validate` refuses a file in which only some
    /// results have an `override` element, since its Schematron then demands one of them all.
    fn write_result(&self, xml: &mut Xml<'_>) -> io::Result<()> {
        let rule = self.rule;
        let severity = self.severity_word(rule.severity_override.unwrap_or(rule.severity));
        parent(xml, "rule-result", &[("idref", &self.id), ("severity", severity)], |xml| {
            leaf(xml, "result", &[], result_word(rule.status))?;
            // STIG Manager reads the message only if there is just one.
            let message = format!("{}\n\n{}", rule.details, rule.comments);
            optional(xml, "message", &[("severity", "info")], message.trim())
        })
    }

    /// Readers take a rule of severity `info` for one that does not count, whatever its result is.
    fn severity_word(&self, severity: Severity) -> &'static str {
        let counts = self.rule.status != Status::NotApplicable;
        if severity == Severity::Informational && !counts { "info" } else { category(severity) }
    }
}

fn is_disa_s(rule: &Rule<'_>) -> bool {
    rule.id.starts_with("SV-")
}

fn optional(
    xml: &mut Xml<'_>,
    name: &str,
    attributes: &[(&str, &str)],
    text: &str,
) -> io::Result<()> {
    if text.is_empty() { Ok(()) } else { leaf(xml, name, attributes, text) }
}

fn result_word(status: Status) -> &'static str {
    match status {
        Status::Passed => "pass",
        Status::Failed => "fail",
        Status::Error => "error",
        Status::NotApplicable => "notapplicable",
        Status::NotReviewed => "notchecked",
    }
}

fn is_id_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '-')
}

/// Hands out ids of the form that the schema demands, each once.
#[derive(Default)]
struct Ids {
    taken: HashSet<String>,
}

impl Ids {
    fn unique(&mut self, publisher: &str, kind: &str, name: &str) -> String {
        let name = non_blank(name).unwrap_or("unnamed").replace(|c| !is_id_character(c), "_");
        let mut id = format!("xccdf_{publisher}_{kind}_{name}");
        while self.taken.contains(&id) {
            id = format!("{id}-{}", self.taken.len());
        }
        self.taken.insert(id.clone());
        id
    }
}
