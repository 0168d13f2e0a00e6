//! The 17 questions of MITRE's study of its own server, each in one call. Every answer is worked
//! out here from the raw files.

use std::collections::BTreeSet;
use std::fmt::Write as _;

use serde_json::{Value, json};

use crate::support::*;

const ALL_THREE: [&str; 3] = ["gosec.json", "zap.json", "grype.json"];

/// The study's own gosec, ZAP and Grype scans, and stand-ins for its other files.
struct Scans(Folder);

impl Scans {
    fn new() -> Self {
        let scans = Self(Folder::new());
        for (name, file) in [
            ("gosec.json", "gosec/grype-source.json"),
            ("zap.json", "zap/webgoat.json"),
            ("grype.json", "grype/anchore_grype.json"),
            ("inspec.json", "legacyhdf/rhel7-results.json"),
        ] {
            scans.0.write(name, std::fs::read(corpus().join("scans").join(file)).unwrap());
        }

        // A later image: every package is upgraded, which cures only zlib and apk-tools.
        let mut later = scans.0.read_json("grype.json");
        let matches = later["matches"].as_array_mut().unwrap();
        matches.retain(|it| !["zlib", "apk-tools"].contains(&text(&it["artifact"]["name"])));
        let mut packages = BTreeSet::from(["zlib", "apk-tools", "scanelf"].map(str::to_owned));
        for found in matches {
            let name = text(&found["artifact"]["name"]).to_owned();
            found["artifact"] = json!({"name": name, "version": "9-r0", "purl": purl(&name)});
            packages.insert(name);
        }
        let package = |name: &String| {
            let reference = json!({"referenceType": "purl", "referenceLocator": purl(name)});
            json!({"name": name, "versionInfo": "9-r0", "externalRefs": [reference]})
        };
        let packages: Value = packages.iter().map(package).collect();
        let sbom = json!({"spdxVersion": "SPDX-2.3", "packages": packages});
        scans.0.write_json("later.json", &later).write_json("sbom.json", &sbom);
        scans
    }

    /// The values at a path, in which `*` stands for every element.
    fn at(&self, file: &str, path: &str) -> Vec<Value> {
        path.split('/').fold(vec![self.0.read_json(file)], |values, step| {
            let next = |value: Value| match step {
                "*" => value.as_array().cloned().unwrap_or_default(),
                name => Vec::from_iter(value.get(name).cloned()),
            };
            values.into_iter().flat_map(next).collect()
        })
    }

    fn count(&self, file: &str, path: &str) -> usize {
        self.at(file, path).len()
    }

    fn count_of(&self, file: &str, path: &str, wanted: &[&str]) -> usize {
        self.at(file, path).iter().filter(|value| wanted.contains(&text(value))).count()
    }

    fn distinct(&self, file: &str, path: &str) -> BTreeSet<String> {
        self.at(file, path).iter().map(|value| text(value).to_owned()).collect()
    }

    fn high_zap_alerts(&self) -> usize {
        self.count_of("zap.json", "site/*/alerts/*/riskcode", &["3"])
    }

    fn cwes(&self) -> Vec<Value> {
        let zap = self.at("zap.json", "site/*/alerts/*/cweid");
        [self.at("gosec.json", "Issues/*/cwe/id"), zap].concat()
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

fn purl(name: &str) -> String {
    format!("pkg:apk/alpine/{name}@9-r0")
}

struct Question {
    name: &'static str,
    /// The tokens of the reference server's best reply, where the study gives them.
    reference: Option<usize>,
    tool: &'static str,
    arguments: fn() -> Value,
    /// Where the reply has the answer, as a number or as a list of that many.
    pointer: &'static str,
    answer: fn(&Scans) -> usize,
    /// The study's answer, where the files are the study's.
    published: Option<usize>,
}

impl Question {
    fn ask(&self, scans: &Scans) -> Value {
        let reply = scans.0.serve().call(self.tool, (self.arguments)());
        let answer = (self.answer)(scans);
        let given = match reply.pointer(self.pointer) {
            Some(Value::Array(list)) => Some(json!(list.len())),
            number => number.cloned(),
        };
        assert_eq!(given, Some(json!(answer)), "{}: {reply}", self.name);
        assert!(self.published.is_none_or(|published| published == answer), "{}", self.name);
        reply
    }
}

/// A test for each question, and a list of them all.
macro_rules! questions {
    ($($name:ident: $reference:expr, $tool:literal $arguments:tt $pointer:literal == $published:expr, $answer:expr;)+) => {
        const QUESTIONS: &[Question] = &[$(Question {
            name: stringify!($name),
            reference: $reference,
            tool: $tool,
            arguments: || json!($arguments),
            pointer: $pointer,
            answer: $answer,
            published: $published,
        }),+];

        $(#[test]
        #[ignore = "needs the corpus"]
        fn $name() {
            QUESTIONS.iter().find(|it| it.name == stringify!($name)).unwrap().ask(&Scans::new());
        })+
    };
}

questions! {
    gosec_distinct_rules: Some(279),
        "hdf_search" {"sources": "gosec.json", "groupBy": "rule"} "/groups" == Some(3),
        |scans| scans.distinct("gosec.json", "Issues/*/rule_id").len();
    gosec_total_findings: None,
        "hdf_search" {"sources": "gosec.json", "groupBy": "tool"} "/total" == Some(7),
        |scans| scans.count("gosec.json", "Issues/*");
    grype_match_count: Some(295),
        "hdf_search" {"sources": "grype.json", "groupBy": "tool"} "/total" == Some(89),
        |scans| scans.count("grype.json", "matches/*");
    grype_cve_present: Some(232),
        "hdf_search" {"sources": "grype.json", "id": "CVE-2021-36159"} "/total" == Some(1),
        |scans| scans.count_of("grype.json", "matches/*/vulnerability/id", &["CVE-2021-36159"]);
    grype_compliance_rate: Some(237),
        "hdf_aggregate" {"sources": ["grype.json"]} "/aggregate/compliance" == Some(0),
        |_| 0;
    grype_has_critical: Some(295),
        "hdf_search" {"sources": "grype.json", "severity": "critical", "groupBy": "tool"} "/total" == Some(13),
        |scans| scans.count_of("grype.json", "matches/*/vulnerability/severity", &["Critical"]);
    grype_related_vulns: None,
        "hdf_query" {"source": "grype.json", "codeHas": "/relatedVulnerabilities/0", "limit": 1} "/total" == Some(45),
        |scans| scans.at("grype.json", "matches/*/relatedVulnerabilities").iter().filter(|it| it.get(0).is_some()).count();
    zap_alert_count: Some(274),
        "hdf_aggregate" {"sources": ["zap.json"]} "/aggregate/total" == Some(28),
        |scans| scans.count("zap.json", "site/*/alerts/*");
    inspec_control_count: Some(288),
        "hdf_aggregate" {"sources": ["inspec.json"]} "/aggregate/total" == None,
        |scans| scans.count("inspec.json", "profiles/*/controls/*");
    inspec_compliance_rate: Some(271),
        "hdf_compliance" {"source": "inspec.json"} "/results/passed" == None,
        |scans| scans.count_of("inspec.json", "profiles/*/controls/*/results/*/status", &["passed"]);
    zap_high_severity_count: Some(270),
        "hdf_aggregate" {"sources": ["zap.json"], "severity": ["high"]} "/aggregate/total" == Some(3),
        Scans::high_zap_alerts;
    cross_format_high_count: Some(754),
        "hdf_query" {"sources": ALL_THREE, "minSeverity": "high", "limit": 1} "/total" == Some(60),
        |scans| scans.high_zap_alerts()
            + scans.count_of("gosec.json", "Issues/*/severity", &["HIGH"])
            + scans.count_of("grype.json", "matches/*/vulnerability/severity", &["High", "Critical"]);
    grype_fixed_vulns: Some(2_717),
        "hdf_diff" {"from": "grype.json", "to": "later.json", "limit": 1} "/vulnerabilities/fixed" == None,
        |scans| {
            let ids = |file| scans.distinct(file, "matches/*/vulnerability/id");
            ids("grype.json").difference(&ids("later.json")).count()
        };
    sbom_vuln_free_packages: None,
        "hdf_triage" {"sources": "later.json", "inventory": "sbom.json", "limit": 1} "/inventory/unaffected" == None,
        |scans| {
            let touched = scans.distinct("later.json", "matches/*/artifact/name");
            scans.distinct("sbom.json", "packages/*/name").difference(&touched).count()
        };
    multi_distinct_cwe_count: None,
        "hdf_compliance" {"sources": ALL_THREE, "groupBy": "cwe"} "/groupCount" == Some(10),
        |scans| scans.cwes().iter().map(text).filter(|id| id.parse().is_ok_and(|id: i32| id > 0)).collect::<BTreeSet<_>>().len();
    multi_zap_high_count: None,
        "hdf_query" {"sources": ALL_THREE, "baseline": "*zap/*", "minSeverity": "high", "limit": 1} "/total" == Some(3),
        Scans::high_zap_alerts;
    multi_nist_sc_failed_count: None,
        "hdf_query" {"sources": ALL_THREE, "status": "failed", "nist": "SC-*", "limit": 1} "/total" == Some(16),
        |scans| {
            let table = std::fs::read_to_string(repository().join("mappings/cwe-nist.tsv")).unwrap();
            let is_sc = |cwe: &&Value| table.lines().any(|row| row.starts_with(&format!("CWE-{}\t", text(cwe))) && row.contains("SC-"));
            scans.cwes().iter().filter(is_sc).count()
        };
}

#[test]
#[ignore = "needs the corpus"]
fn the_share_of_tests_that_passed_has_its_denominator() {
    let scans = Scans::new();
    let reply = scans.0.serve().call("hdf_compliance", json!({"source": "inspec.json"}));
    let results = reply["results"].as_object().unwrap().values();
    let all = scans.count("inspec.json", "profiles/*/controls/*/results/*");
    assert_eq!(results.map(|count| count.as_u64().unwrap()).sum::<u64>(), all as u64);
}

/// With `--nocapture`, this prints the table whose totals `docs/budget.md` has.
#[test]
#[ignore = "needs the corpus"]
fn question_costs() {
    let (scans, tokenizer) = (Scans::new(), tiktoken_rs::o200k_base().unwrap());
    let mut table = "\n| Question | Call | Reference | Ours |\n|---|---|--:|--:|\n".to_owned();
    let (mut theirs, mut ours) = (0, 0);
    for question in QUESTIONS {
        let tokens = tokenizer.encode_ordinary(&question.ask(&scans).to_string()).len();
        let reference = question.reference.map_or("–".to_owned(), |tokens| tokens.to_string());
        let (name, tool) = (question.name.replace('_', "-"), question.tool);
        writeln!(table, "| {name} | `{tool}` | {reference} | {tokens} |").unwrap();
        if let Some(reference) = question.reference {
            (theirs, ours) = (theirs + reference, ours + tokens);
        }
    }
    writeln!(table, "| Those with a reference | | {theirs} | {ours} |").unwrap();
    std::io::Write::write_all(&mut std::io::stdout(), table.as_bytes()).unwrap();
    assert!(theirs == 5_912 && ours <= 2_000, "{table}");
}
