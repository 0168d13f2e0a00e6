//! The real feeds.
//!
//! The judged queries come from the feeds' own cross-references, and the ids among them from the Zagros
//! project's test queries. Ids, alternate terms and observed examples are indexed, so those kinds measure
//! look-up and not ranking.

use std::collections::BTreeMap;
use std::io::{Read, Write};
use std::path::PathBuf;

use serde_json::json;

use super::Index;
use super::mirror::{Answer, Mirror};
use crate::support::*;

/// How each catalogue's address ends, and its file.
const CATALOGUES: [(&str, &str); 4] = [
    ("cwec_latest.xml.zip", "cwe/cwec_latest.xml.zip"),
    ("capec_latest.xml", "capec/capec_latest.xml.gz"),
    ("enterprise-attack.json", "attack/enterprise-attack.json.gz"),
    ("_en.csv", "asvs/OWASP_Application_Security_Verification_Standard_5.0.0_en.csv"),
];

fn path(name: &str) -> PathBuf {
    corpus().join("feeds").join(name)
}

/// The mean reciprocal rank in the first ten hits, for each kind of one tool's judged queries.
fn ranking(server: &mut Server, tool: &str, id_field: &str) -> BTreeMap<String, f64> {
    let mut ranks: BTreeMap<String, Vec<f64>> = BTreeMap::new();
    for line in std::fs::read_to_string(path("queries-dev.tsv")).unwrap().lines() {
        let [asked, query, relevant, kind] = line.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        if asked == tool && kind != "zagros-none" {
            let found = server.call(tool, json!({"query": query}));
            assert!(found.get("nextPage").is_none(), "{query}");
            let first = (1..)
                .zip(column(&found["results"], id_field))
                .find(|(_, id)| relevant.split(',').any(|wanted| wanted == *id));
            ranks
                .entry(kind.to_owned())
                .or_default()
                .push(first.map_or(0.0, |(rank, _)| 1.0 / f64::from(rank)));
        }
    }
    let mean = |ranks: Vec<f64>| {
        ranks.iter().sum::<f64>() / f64::from(u32::try_from(ranks.len()).unwrap())
    };
    let means = ranks.into_iter().map(|(kind, ranks)| (kind, mean(ranks))).collect();
    std::io::stdout().write_all(format!("MRR@10 of {tool}: {means:.3?}\n").as_bytes()).unwrap();
    means
}

#[test]
#[ignore = "needs the corpus"]
fn the_catalogues_rank_well() {
    let index = Index::empty();
    index.import(CATALOGUES.map(|(_, name)| path(name)));
    let mut server = index.server();
    let means = ranking(&mut server, "search_knowledge", "id");
    for (kind, least) in
        [("cve-to-cwe", 0.42), ("cwe-term", 0.90), ("asvs-v4", 0.82), ("zagros-id", 1.0)]
    {
        assert!(means[kind] >= least, "{kind}: {means:?}");
    }
    assert_eq!(
        server.call("search_knowledge", json!({"query": "SQL injection"}))["results"][0]["id"],
        "CWE-89"
    );
    let techniques = server.gather("map_to_attack", &json!({"id": "CWE-798"}), "/techniques");
    assert_eq!(column(&techniques, "id"), ["ATT&CK-T1078.001", "ATT&CK-T1552.001"]);
    assert_eq!(server.call("map_to_attack", json!({"id": "CWE-20"}))["direct"], 0);
    for (id, requirement) in [
        ("CWE-89", "1.2.4"),
        ("CWE-79", "1.2.1"),
        ("CWE-22", "5.3.2"),
        ("CWE-611", "1.5.1"),
        ("CWE-1333", "1.3.12"),
    ] {
        let nearest = server.gather("explain_weakness", &json!({"id": id}), "/asvs");
        assert_eq!(nearest[0]["id"], format!("ASVS-v5.0.0-{requirement}"), "{id}");
    }
    for id in ["CWE-20", "CWE-79", "CWE-200", "CWE-284"] {
        assert_ne!(
            server.gather("explain_weakness", &json!({"id": id}), "/mitigations"),
            json!([]),
            "{id}"
        );
    }
}

#[test]
#[ignore = "needs the corpus"]
fn importing_everything_gives_the_known_counts() {
    let index = Index::empty();
    let others = [
        "cve/cves.zip",
        "kev/known_exploited_vulnerabilities.json",
        "epss/epss_scores-current.csv.gz",
    ];
    let report = index.import(CATALOGUES.map(|(_, name)| name).into_iter().chain(others).map(path));
    let loaded = json!({"cve": 19_896, "cwe": 963, "capec": 556, "attack": 691, "asvs": 345, "kev": 1404, "epss": 360_142});
    assert_includes(&report, json!({"loaded": loaded, "rejected": 104, "skipped": 0}));
    let mut server = index.server();
    assert_includes(
        &server.call("index_status", json!({})),
        json!({"records": 19_896, "newest_update": "2025-08-08T19:14:38.595Z", "overall_health": "healthy"}),
    );
    for (id, facts) in [
        ("CVE-2024-3094", json!({"cvss": 10.0, "cwe": ["CWE-506"], "kev": false})),
        ("CVE-2023-4911", json!({"cvss": 7.8, "kev": true})),
        ("CVE-2021-44228", json!({"cvss": 10.0, "kev": true})),
        ("CVE-2024-20433", json!({"truncated": true})),
    ] {
        assert_includes(&server.pages("get_cve", &json!({"cve_id": id}))[0], facts);
    }
    assert_eq!(
        server.call("search_cves", json!({"query": "Log4Shell"}))["results"][0]["cve_id"],
        "CVE-2021-44228"
    );
    assert_eq!(
        server.call("search_cves", json!({"query": "React2Shell"}))["alias_state"],
        "alias_not_indexed"
    );
    assert!(ranking(&mut server, "search_cves", "cve_id")["kev-name"] >= 0.6);

    let other_forms = [
        "capec/stix-capec.json.gz",
        "asvs/OWASP_Application_Security_Verification_Standard_5.0.0_en.json",
    ];
    assert_eq!(index.import(other_forms.map(path))["loaded"], json!({"capec": 556, "asvs": 345}));
}

#[test]
#[ignore = "needs the corpus"]
fn the_three_sync_tools_run_against_a_faulty_mirror_of_it() {
    let mirror = Mirror::start();
    let faulty =
        |body: Vec<u8>| [Answer::Status(429), Answer::Truncated(body.clone()), Answer::Body(body)];
    for (end, name) in CATALOGUES {
        mirror.answer(end, faulty(std::fs::read(path(name)).unwrap()));
    }
    let log = std::fs::read_to_string(path("cve/deltaLog.json")).unwrap();
    let mut archive =
        zip::ZipArchive::new(std::fs::File::open(path("cve/cves.zip")).unwrap()).unwrap();
    for position in 0..archive.len() {
        let mut member = archive.by_index(position).unwrap();
        let (name, mut body) =
            (String::from_utf8_lossy(member.name_raw()).into_owned(), Vec::new());
        if log.contains(name.rsplit('/').next().unwrap()) {
            member.read_to_end(&mut body).unwrap();
            mirror.serve(&name, body);
        }
    }
    mirror.answer("/deltaLog.json", [Answer::Stalled, Answer::Body(log.into())]);

    let index = Index::mirroring(&mirror.base);
    let mut server = index.server();
    assert_includes(
        &server.call("backfill_cves", json!({})),
        json!({"fetched": 97, "total_records": 97}),
    );
    assert_includes(
        &server.call("sync_cves", json!({"limit": 1000})),
        json!({"changed_records": 97, "total_records": 97}),
    );
    let all = server.call("sync_knowledge_source", json!({"source": "all"}));
    assert_eq!(
        (&all["total_records"], column(&all["per_source"], "source")),
        (&json!(2555), vec!["cwe", "asvs", "capec", "attack"])
    );
}
