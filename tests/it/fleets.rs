//! Scans that are too many to hold are read a batch at a time, and the answer is kept for its pages.
//! A server with a cache of one byte treats any five files so, each as a batch of its own.

use std::io::Write;
use std::process::Stdio;
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::*;

const SEVERITIES: [&str; 4] = ["LOW", "CRITICAL", "MEDIUM", "HIGH"];
const GHSA: &str = "GHSA-p6mc-m468-83gw";

fn trivy(image: &str, ids: impl IntoIterator<Item = String>) -> Value {
    let vulnerability = |(number, id): (usize, String)| {
        json!({"VulnerabilityID": id, "PkgName": "zlib", "InstalledVersion": "1.2", "FixedVersion": "1.3",
            "Severity": SEVERITIES[number % 4], "Description": "A flaw."})
    };
    let vulnerabilities: Vec<_> = ids.into_iter().enumerate().map(vulnerability).collect();
    json!({"SchemaVersion": 2, "CreatedAt": "2026-01-05T00:00:00Z", "ArtifactName": image,
        "ArtifactType": "container_image",
        "Results": [{"Target": "app", "Type": "npm", "Vulnerabilities": vulnerabilities}]})
}

fn grype(image: &str, id: &str, related: &str) -> Value {
    json!({"source": {"type": "image", "target": {"userInput": image}}, "descriptor": {"name": "grype"},
        "matches": [{"vulnerability": {"id": id, "severity": "Critical"}, "relatedVulnerabilities": [{"id": related}],
            "artifact": {"name": "zlib", "version": "1.2", "type": "npm"}}]})
}

fn cves(count: usize) -> impl Iterator<Item = String> {
    (1000..).take(count).map(|number| format!("CVE-2025-{number}"))
}

fn images(count: usize, findings_each: usize) -> Folder {
    let folder = Folder::new();
    for number in 0..count {
        let scan = trivy(&format!("image-{number}:1"), cves(findings_each + number % 3));
        folder.write_json(&format!("scans/{number:02}.json"), &scan);
    }
    folder
}

fn holding_and_folding(folder: &Folder) -> [Server; 2] {
    [folder.serve(), Server::start(folder.path(), &[("HDF_MCP_CACHE_BYTES", "1")])]
}

/// A file's stamp is trusted only once it has rested.
fn rest() {
    std::thread::sleep(Duration::from_millis(150));
}

#[test]
fn a_fleet_in_batches_gives_every_page_that_it_gives_whole() {
    let folder = images(6, 9);
    for name in [
        "sarif.json",
        "semgrep.json",
        "nessus.xml",
        "inspec.json",
        "gitleaks.json",
        "cyclonedx.json",
    ] {
        folder.write(&format!("scans/{name}"), std::fs::read(fixtures().join(name)).unwrap());
    }
    let mut later = trivy("image-1:1", cves(2));
    later["CreatedAt"] = json!("2026-02-01T00:00:00Z");
    folder
        .write_json("scans/later.json", &later)
        .write_json("scans/clean.json", &trivy("clean:1", []))
        .write("scans/cut.json", r#"{"SchemaVersion": 2, "ArtifactName": "cut", "Results": ["#)
        .write("scans/notes.json", "{}")
        .write_json(
            "waivers.json",
            &amendments([
                json!({"requirementId": "CVE-2025-1001", "status": "passed"}),
                json!({"requirementId": "nothing", "status": "passed"}),
            ]),
        );
    let listed: Vec<_> =
        (0..6).chain([0]).map(|number| format!("scans/{number:02}.json")).collect();

    let groups = ["target", "file", "rule", "advisory", "package", "tool", "source"];
    let searches = [
        json!({}),
        json!({"status": "any", "fields": ["description", "tool"]}),
        json!({"kev": true}),
        json!({"package": "*l*", "limit": 3}),
        json!({"codeHas": "/PkgName=zlib"}),
        json!({"amendments": ["waivers.json"]}),
        json!({"page": 9}),
    ];
    let searches = searches.into_iter().chain(groups.map(|by| json!({"groupBy": by})));
    let queries = [
        json!({}),
        json!({"sort": "severity", "verbosity": "full"}),
        json!({"cvss": ">5", "status": "failed"}),
        json!({"sources": listed}),
    ];
    let scores = ["baseline", "severity", "nistFamily", "tool", "cwe"]
        .map(|by| json!({"groupBy": by, "amendments": ["waivers.json"]}));
    let questions = (searches.map(|it| ("hdf_search", it)))
        .chain(queries.map(|it| ("hdf_query", it)))
        .chain(scores.map(|it| ("hdf_compliance", it)))
        .chain([("hdf_aggregate", json!({}))]);

    let [mut holding, mut folding] = holding_and_folding(&folder);
    for (tool, question) in questions {
        let question = merged(json!({"sources": ["scans"]}), question);
        assert_eq!(
            folding.pages(tool, &question),
            holding.pages(tool, &question),
            "{tool} {question}"
        );
    }
}

#[test]
fn two_scanners_in_different_batches_still_report_one_finding() {
    let folder = images(6, 2);
    folder.write_json("scans/z.json", &grype("image-0:1", "CVE-2025-1000", "CVE-2025-1000"));
    for mut server in holding_and_folding(&folder) {
        let found =
            server.call("hdf_search", json!({"target": "image-0:1", "id": "CVE-2025-1000"}));
        assert_eq!(found["total"], 1, "{found}");
        assert_includes(
            &found["findings"][0],
            json!({"severity": "critical", "tools": ["Grype", "Trivy"]}),
        );
    }
}

#[test]
fn a_cve_that_only_a_later_batch_knows_finds_an_earlier_advisory() {
    let folder = images(5, 1);
    folder.write_json("scans/00.json", &trivy("first:1", [GHSA.to_owned()]));
    folder.write_json("scans/z.json", &grype("last:1", GHSA, "CVE-2020-8203"));
    for mut server in holding_and_folding(&folder) {
        for tool in ["hdf_search", "hdf_query"] {
            let found = server.call(tool, json!({"sources": ["scans"], "id": "CVE-2020-8203"}));
            assert_eq!(found["total"], 2, "{found}");
        }
    }
}

#[test]
fn paging_past_the_rows_that_were_kept_loses_and_repeats_none() {
    let folder = images(6, 400);
    rest();
    let [_, mut folding] = holding_and_folding(&folder);
    let pages = folding.pages("hdf_search", &json!({}));
    assert!(pages.len() > 33, "only {} pages", pages.len());
    let rows = pages.iter().flat_map(|page| column(&page["findings"], "fingerprint"));
    let rows: Vec<_> = rows.collect();
    assert_eq!(pages[0]["total"], rows.len());
    assert_eq!(std::collections::HashSet::<_>::from_iter(&rows).len(), rows.len());
    assert_mentions(&folding.call("hdf_search", json!({"page": -1}))["notice"], &["no page -1"]);
}

#[test]
fn the_next_page_reads_no_scan() {
    let folder = images(5, 40);
    rest();
    let mut command = hdf();
    command.arg("mcp").env("HDF_MCP_ROOT", folder.path()).env("HDF_MCP_LOG_LEVEL", "debug");
    let piped = command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped());
    let mut server = piped.spawn().unwrap();
    for tool in ["hdf_search", "hdf_query", "hdf_aggregate"] {
        for page in [0, 1] {
            let params = json!({"name": tool, "arguments": {"sources": ["scans"], "page": page}});
            let call =
                json!({"jsonrpc": "2.0", "id": page, "method": "tools/call", "params": params});
            writeln!(server.stdin.as_mut().unwrap(), "{call}").unwrap();
        }
    }
    let log = String::from_utf8(server.wait_with_output().unwrap().stderr).unwrap();
    // Where a file has no change time, nothing is kept.
    assert_eq!(log.matches("event=kept_answer").count(), if cfg!(unix) { 3 } else { 0 }, "{log}");
}

#[test]
fn a_kept_answer_goes_when_a_file_changes_comes_or_leaves() {
    let folder = images(5, 1);
    folder.write_json(
        "waivers.json",
        &amendments([json!({"requirementId": "x", "status": "passed"})]),
    );
    let mut server = folder.serve();
    let mut total = || {
        rest();
        let question =
            json!({"sources": ["scans"], "amendments": ["waivers.json"], "id": "CVE-2025-1000"});
        server.call("hdf_search", question)["total"].clone()
    };
    assert_eq!(total(), 5);
    let of_same_size = trivy("image-0:1", ["CVE-2025-9999".to_owned()]);
    folder.write_json("scans/00.json", &of_same_size);
    assert_eq!(total(), 4);
    folder.write_json("scans/deeper/new.json", &trivy("new:1", cves(1)));
    assert_eq!(total(), 5);
    std::fs::remove_file(folder.path().join("scans/01.json")).unwrap();
    assert_eq!(total(), 4);
    let waiver = json!({"requirementId": "CVE-2025-1000", "status": "passed"});
    folder.write_json("waivers.json", &amendments([waiver]));
    assert_eq!(total(), 0);
}

#[test]
fn a_kept_answer_goes_when_a_waiver_lapses() {
    let folder = Folder::new();
    let waiver = waiver(json!({"status": "passed", "expiresAt": "2030-01-01T12:01:00Z"}));
    folder
        .write_json("scans/a.json", &results([failed("a", json!({"statusOverrides": [waiver]}))]));
    let mut lines =
        vec![json!({"hdfTranscript": 1, "root": "scans", "settings": {"writes": false}})];
    for at in ["2030-01-01T12:00:00Z", "2030-01-01T12:02:00Z"] {
        for tool in ["hdf_search", "hdf_query", "hdf_aggregate"] {
            let params = json!({"name": tool, "arguments": {"sources": ["."], "status": "failed"}});
            lines.push(json!({"at": at, "send": {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}}));
            lines.push(json!({"expect": {}}));
        }
    }
    folder.write("t.jsonl", lines.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n"));
    rest();
    hdf().current_dir(folder.path()).args(["replay", "t.jsonl", "--update"]).output().unwrap();

    let played = std::fs::read_to_string(folder.path().join("t.jsonl")).unwrap();
    let totals = played.lines().filter_map(|line| {
        let line: Value = serde_json::from_str(line).unwrap();
        let answer = line.pointer("/expect/result/structuredContent")?;
        answer.get("aggregate").unwrap_or(answer)["total"].as_u64()
    });
    assert_eq!(totals.collect::<Vec<_>>(), [0, 0, 0, 1, 1, 1]);
}

#[cfg(feature = "knowledge")]
#[test]
fn a_kept_answer_goes_when_the_index_changes() {
    let folder = Folder::new();
    folder.write_json("scans/a.json", &trivy("a:1", ["CVE-2021-44228".to_owned()]));
    let index = folder.path().join("index");
    let mut server = Server::start(folder.path(), &[("HDF_KB_DIR", index.to_str().unwrap())]);
    let mut exploited =
        || server.call("hdf_search", json!({"sources": ["scans"], "kev": true}))["total"].clone();
    rest();
    assert_eq!(exploited(), 0);
    let mut import = hdf();
    import.args(["kb", "import"]).arg(fixtures().join("feeds/kev.json")).env("HDF_KB_DIR", &index);
    assert!(import.output().unwrap().status.success());
    assert_eq!(exploited(), 1);
}

#[test]
fn a_scan_that_was_read_for_its_findings_still_has_its_records() {
    let mut server = Server::on_fixtures();
    let handle = server.call("hdf_open", json!({"source": "grype.json"}))["handle"].clone();
    let by_record = json!({"source": {"handle": handle}, "codeHas": "/artifact/name"});
    assert_eq!(server.call("hdf_query", by_record)["total"], 5);
}

#[test]
fn a_call_that_cannot_fit_the_memory_budget_is_refused_and_not_answered_in_part() {
    let folder = images(3, 200);
    let mut server = Server::start(folder.path(), &[("HDF_MCP_WORK_BYTES", "64KB")]);
    for tool in ["hdf_search", "hdf_aggregate", "hdf_compliance"] {
        let error = server.error(tool, json!({"sources": ["scans"]}));
        assert_eq!(error["code"], "TOO_LARGE");
        assert_mentions(&error["nextCall"], &["HDF_MCP_WORK_BYTES"]);
    }
    folder.write_json("small.json", &results([failed("a", json!({}))]));
    assert_eq!(server.call("hdf_query", json!({"source": "small.json"}))["total"], 1);
}

#[test]
fn ten_thousand_reports_in_one_folder_are_all_listed_and_counted() {
    let (folder, report) = (Folder::new(), trivy("shop:1", cves(1)).to_string());
    for number in 0..10_000 {
        folder.write(&format!("{number}.json"), &report);
    }
    let [_, mut server] = holding_and_folding(&folder);
    assert_eq!(server.call("hdf_list", json!({}))["total"], 10_000);
    assert_eq!(server.call("hdf_search", json!({"limit": 1}))["total"], 10_000);
}
