//! What was written with release 9254eec keeps working. `tests/releases/README.md` describes the files.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::*;

/// The raw scans that the release converted.
const SCANS: [&str; 18] = [
    "asff.json",
    "checkov.json",
    "ckl.xml",
    "conveyor.json",
    "deptrack.json",
    "grype.json",
    "nessus.xml",
    "nikto.json",
    "sarif-clean.json",
    "sarif-failed.json",
    "sarif-partial.json",
    "sarif.json",
    "scoutsuite.js",
    "semgrep.json",
    "sonarqube.json",
    "trivy.json",
    "zap-two-sites.json",
    "zap.json",
];

fn release() -> PathBuf {
    repository().join("tests/releases/9254eec")
}

/// Its clock stands where the release's stood, so that no override has expired since.
fn server() -> Server {
    Server::start(&release(), &[("HDF_MCP_NOW", "2026-03-10T12:00:00Z")])
}

fn document(name: &str) -> String {
    format!("written/{name}.hdf.json")
}

/// Anything but an object has none.
fn members(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

#[test]
fn its_documents_open_whole_by_path_and_by_their_old_handles() {
    let mut server = server();
    let opened = read_json(release().join("opened.json"));
    for file in release().join("written").read_dir().unwrap() {
        let path = format!("written/{}", file.unwrap().file_name().display());
        assert!(opened.get(&path).is_some(), "{path} has no recorded reply");
    }
    for (path, reply) in members(&opened) {
        for source in [json!({"path": path}), json!({"handle": reply["handle"]})] {
            assert_includes(&server.call("hdf_open", json!({"source": source})), reply.clone());
        }
    }
}

#[test]
fn its_failed_and_partial_scans_still_fail_a_gate() {
    let mut server = server();
    for (name, passes) in [("sarif-clean", true), ("sarif-failed", false), ("sarif-partial", false)]
    {
        // The bound holds for all three, so only the scan's own failure can fail it.
        let threshold = json!({"failed": {"total": {"max": 100}}});
        let arguments = json!({"source": document(name), "threshold": {"inline": threshold}});
        let reply = server.call("hdf_compliance", arguments);
        assert_eq!(reply["thresholdVerdict"]["pass"], passes, "{name}: {reply}");
    }
}

#[test]
fn its_amendments_apply_to_its_documents_and_to_the_raw_scans() {
    let mut server = server();
    for (scan, amendments, before, after) in
        [("sarif", "authored", 33.33, 66.67), ("grype", "from-vex", 0.0, 20.0)]
    {
        for results in [document(scan), format!("fixtures/{scan}.json")] {
            let amendments = format!("written/{amendments}.json");
            let reply = server
                .call("hdf_apply_amendment", json!({"results": results, "amendments": amendments}));
            assert_includes(
                &reply,
                json!({
                    "projectedCompliance": {"before": before, "after": after},
                    "changedRequirementCount": 1,
                    "unmatched": [],
                }),
            );
        }
    }
}

#[test]
fn its_document_of_a_scan_has_the_findings_of_the_raw_scan() {
    let mut server = server();
    let mut persisting = 0;
    for scan in SCANS {
        let (name, _extension) = scan.split_once('.').unwrap();
        let (old, raw) = (document(name), format!("fixtures/{scan}"));
        for (from, to) in [(&old, &raw), (&raw, &old)] {
            let reply = server.call("hdf_diff", json!({"from": from, "to": to}));
            let findings = &reply["findings"];
            // The release left open the finding that Dependency-Track's user had marked as not affected.
            let corrected =
                (name == "deptrack").then_some(if *to == raw { "fixed" } else { "new" });
            for state in ["new", "fixed", "unscanned"] {
                let expected = u8::from(corrected == Some(state));
                assert_eq!(findings[state], expected, "{state} from {from} to {to}: {reply}");
            }
            // The other way round, a later scan that names no target is not known to cover any.
            let misses_target = reply.to_string().contains("Not scanned");
            assert!(*from == raw || !misses_target, "from {from} to {to}: {reply}");
            persisting += findings["persisting"].as_u64().unwrap();
        }
    }
    assert!(persisting >= 40, "only {persisting} findings were compared");
}

#[test]
fn a_finding_that_its_document_lacks_is_new_even_in_a_shared_result() {
    let folder = Folder::new();
    let scan = std::fs::read_to_string(release().join("fixtures/scoutsuite.js")).unwrap();
    let (start, rest) = scan.split_once("\"items\": [").unwrap();
    folder.write("later.js", format!("{start}\"items\": [\"s3.buckets.added\", {rest}"));
    folder.write("old.json", std::fs::read(release().join(document("scoutsuite"))).unwrap());
    let reply = folder.serve().call("hdf_diff", json!({"from": "old.json", "to": "later.js"}));
    assert!(reply["findings"]["new"].as_u64() >= Some(1), "{reply}");
}

#[test]
#[cfg(feature = "knowledge")]
fn its_index_answers() {
    let index = release().join("index");
    let mut server = Server::start(&release(), &[("HDF_KB_DIR", index.to_str().unwrap())]);
    assert_eq!(server.call("index_status", json!({}))["records"], 1);
    assert_includes(
        &server.call("get_cve", json!({"cve_id": "CVE-2021-44228"})),
        json!({"cvss": 10.0, "cwe": ["CWE-74"], "kev": true, "epss": 0.94}),
    );
    let found = server.call("search_cves", json!({"query": "logging"}));
    assert_eq!(column(&found["results"], "cve_id"), ["CVE-2021-44228"]);
}

#[test]
#[cfg(feature = "knowledge")]
fn its_tools_are_still_offered_and_accept_all_that_they_did() {
    let mut server = Server::start(&release(), &[("HDF_MCP_ENABLE_WRITES", "1")]);
    let listing = server.request("tools/list", json!({}));
    let tools = listing["result"]["tools"].as_array().unwrap();
    for old in read_json(release().join("tools.json")).as_array().unwrap() {
        let name = old["name"].as_str().unwrap();
        let new = tools.iter().find(|tool| tool["name"] == name).expect(name);
        let mut annotations = old["annotations"].clone();
        // The release did not own up to it that `overwrite` replaces a file.
        if old["inputSchema"]["properties"].get("overwrite").is_some() {
            annotations =
                merged(annotations, json!({"readOnlyHint": false, "destructiveHint": true}));
        }
        assert_eq!(new["annotations"], annotations, "{name}");
        assert_accepts_as_much(&new["inputSchema"], &old["inputSchema"], name);
        // A reply has to fit the schema that its reader was written for.
        let (old, new) = (&old["outputSchema"], &new["outputSchema"]);
        assert_includes(&new["properties"], old["properties"].clone());
        assert!(is_within(&old["required"], &new["required"]), "{name} promises less");
    }
}

#[cfg(feature = "knowledge")]
fn assert_accepts_as_much(new: &Value, old: &Value, place: &str) {
    assert!(new.is_object(), "{place} is gone");
    assert_eq!(new["type"], old["type"], "{place}");
    assert!(is_within(&new["required"], &old["required"]), "{place} requires more");
    if new.get("enum").is_some() {
        let is_as_wide = old.get("enum").is_some() && is_within(&old["enum"], &new["enum"]);
        assert!(is_as_wide, "{place} takes fewer words");
    }
    for (name, property) in members(&old["properties"]) {
        assert_accepts_as_much(&new["properties"][name], property, &format!("{place}.{name}"));
    }
    if let Some(items) = old.get("items") {
        assert_accepts_as_much(&new["items"], items, place);
    }
}

/// Whether every item of one list is in another. A missing list is empty.
#[cfg(feature = "knowledge")]
fn is_within(part: &Value, whole: &Value) -> bool {
    let whole = whole.as_array().map_or(&[][..], Vec::as_slice);
    part.as_array().into_iter().flatten().all(|item| whole.contains(item))
}

/// Where a reply differs from the release's because that was wrong: the transcript, its line, the
/// pointer into the reply, and the reason. Nothing else may differ.
#[cfg(feature = "knowledge")]
const CORRECTED: &[(&str, usize, &str, &str)] = &[
    ("insight.jsonl", 7, "/result/content/0/text", TWO_VERSIONS_ARE_TWO_FINDINGS),
    ("insight.jsonl", 7, "/result/structuredContent/open", TWO_VERSIONS_ARE_TWO_FINDINGS),
    ("insight.jsonl", 7, "/result/structuredContent/notice", TWO_VERSIONS_ARE_TWO_FINDINGS),
    (
        "insight.jsonl",
        17,
        "/result/structuredContent/notice",
        "Baselines of one name are told apart by their targets, so there is nothing to warn of.",
    ),
    (
        "read.jsonl",
        15,
        "/result/structuredContent/notice",
        "What one scanner reports and another does not is not known to be fixed.",
    ),
];

#[cfg(feature = "knowledge")]
const TWO_VERSIONS_ARE_TWO_FINDINGS: &str =
    "Snyk reports one flaw in two versions of lodash, which counted as one open finding.";

/// The listing gains tools and arguments, so the test above judges it by what it still accepts.
/// `hdf replay` itself overlooks handles and digests, since a product names the release that made it.
#[test]
#[cfg(feature = "knowledge")]
fn its_transcripts_pass_but_for_corrected_results() {
    let output = hdf()
        .current_dir(release().join("conformance/transcripts"))
        .args(["replay", ".", "--subset", "--mask", "/result/tools"])
        .output()
        .unwrap();
    let report = String::from_utf8(output.stdout).unwrap();
    assert!(report.contains("11 transcripts replayed") && !report.contains("skipped"), "{report}");
    let expected: Vec<_> =
        CORRECTED.iter().map(|&(file, line, pointer, _reason)| (file, line, pointer)).collect();
    assert_eq!(differences(&report), expected, "{report}");
}

/// The transcript, line and pointer of each difference in the output of `hdf replay`.
#[cfg(feature = "knowledge")]
fn differences(report: &str) -> Vec<(&str, usize, &str)> {
    let (mut differences, mut file, mut line) = (Vec::new(), "", 0);
    for text in report.lines() {
        if let Some(verdict) = text.strip_prefix("✗ ./") {
            assert!(verdict.ends_with("differed"), "{verdict}");
            file = verdict.split_once(':').unwrap().0;
        } else if let Some(label) = text.strip_prefix("  line ") {
            line = label.split_once(',').unwrap().0.parse().unwrap();
        } else if let Some(pointer) = text.strip_prefix("    ").filter(|it| !it.starts_with(' ')) {
            differences.push((file, line, pointer));
        }
    }
    differences
}
