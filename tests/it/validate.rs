use serde_json::{Value, json};

use crate::support::*;

/// The fixture package with the files it lists, in a folder beneath the root.
fn package_folder() -> Folder {
    let folder = Folder::new();
    for entry in std::fs::read_dir(fixtures().join("documents")).unwrap().map(Result::unwrap) {
        folder.write(
            &format!("audit/{}", entry.file_name().display()),
            std::fs::read(entry.path()).unwrap(),
        );
    }
    folder
}

fn check(folder: &Folder, mode: &str, members: Value) -> Value {
    folder.write_json(
        "audit/package.json",
        &merged(folder.read_json("audit/evidence-package.json"), members),
    );
    folder.serve().call("hdf_validate", json!({"source": "audit/package.json", "mode": mode}))
}

#[test]
fn strict_refuses_what_lenient_lets_pass() {
    let (_folder, mut server) = Folder::serving(&json!({"baselines": [], "platform": {}}));
    assert_includes(
        &server.call("hdf_validate", json!({"source": "doc.json", "mode": "schema"})),
        json!({"valid": true, "docType": "results", "errors": []}),
    );
    let strict = server
        .call("hdf_validate", json!({"source": "doc.json", "mode": "schema", "strict": true}));
    assert_includes(
        &strict,
        json!({"valid": false, "total": 1, "errors": [{"path": "platform", "line": 3}]}),
    );
}

#[test]
fn every_error_can_be_fetched() {
    let (_folder, mut server) =
        Folder::serving(&results(vec![failed("x", json!({"impact": 2})); 300]));
    let arguments = json!({"source": "doc.json", "mode": "schema"});
    assert_includes(
        &server.call("hdf_validate", arguments.clone()),
        json!({"valid": false, "total": 300, "truncated": true}),
    );
    let paths: Vec<_> = (0..300).map(|n| format!("baselines.0.requirements.{n}.impact")).collect();
    assert_eq!(column(&server.gather("hdf_validate", &arguments, "/errors"), "path"), paths);
}

#[test]
fn what_is_not_a_valid_document_is_a_verdict_and_not_an_error() {
    let mut server = Server::on_fixtures();
    for (arguments, doc_type, message) in [
        (json!({"content": "{nope"}), json!(null), "not valid JSON"),
        (json!({"content": "{}"}), json!(null), "evidence-package, comparison"),
        (
            json!({"content": "{\"name\": \"p\"}", "docType": "hdf-plan"}),
            json!("plan"),
            "assessments is required",
        ),
        (
            json!({"source": "grype.json", "docType": "results"}),
            json!("results"),
            "baselines is required",
        ),
        (json!({"source": "grype.json"}), json!(null), "convert it first"),
        (
            json!({"source": "results.json", "docType": "evidence"}),
            json!(null),
            "unknown document type",
        ),
        (
            json!({"source": "results.json", "mode": "checksums"}),
            json!("results"),
            "hdf-evidence-package, and this is hdf-results",
        ),
        (
            json!({"content": {"name": "p", "contents": 1}, "mode": "completeness"}),
            json!("evidence-package"),
            "cannot parse evidence package",
        ),
    ] {
        let verdict = server.call("hdf_validate", merged(json!({"mode": "schema"}), arguments));
        assert_includes(&verdict, json!({"valid": false, "docType": doc_type, "total": 1}));
        assert_mentions(&verdict["errors"][0]["message"], &[message]);
    }
    assert_eq!(
        server.error("hdf_validate", json!({"mode": "schema"}))["code"],
        "DOCUMENT_NOT_FOUND"
    );
    assert_mentions(
        &server.error("hdf_validate", json!({"mode": "all", "source": "results.json"}))["nextCall"],
        &["completeness"],
    );
}

#[test]
fn checksums_in_every_algorithm_and_only_inside_the_package_s_folder() {
    let folder = package_folder();
    assert_includes(&check(&folder, "checksums", json!({})), json!({"valid": true, "checked": 5}));
    folder.write("audit/empty file", "").write("outside", "");
    let entry = |uri, algorithm, value: &str| json!({"type": "bom", "uri": uri, "checksum": {"algorithm": algorithm, "value": value}});
    let sha256 = "E3B0C44298FC1C149AFBF4C8996FB92427AE41E4649B934CA495991B7852B855";
    let contents = json!([
        entry("empty%20file", "sha256", sha256),
        entry("empty file", "sha384", "38b060a751ac96384cd9327eb1b1e36a21fdb71114be07434c0cc7bf63f6e1da274edebfe76f65fbd51ad2f14898b95b"),
        entry("empty file", "blake3", "af1349b9f5f9a1a6a0404dea36dcc9499bcb25c9adc112b7cc9a93cae41f3262"),
        {"type": "bom", "uri": "never looked for"},
        entry("empty file", "sha512", sha256),
        entry("../outside", "sha256", sha256),
        entry("%2E%2E/outside", "sha256", sha256),
        entry("https://files.example/a", "sha256", sha256),
    ]);
    let verdict = check(&folder, "checksums", json!({"contents": contents}));
    assert_eq!(
        column(&verdict["errors"], "path"),
        ["empty file", "../outside", "%2E%2E/outside", "https://files.example/a"]
    );
    assert_mentions(
        &verdict["errors"][0]["message"],
        &["checksum mismatch", sha256, "cf83e1357eef"],
    );
    assert_mentions(&verdict["errors"][1]["message"], &["cannot verify checksum", "out of"]);
    assert_mentions(&verdict["notice"], &["1 of 8 entries have no checksum"]);
}

#[test]
fn completeness_needs_valid_results_for_every_planned_baseline() {
    let folder = package_folder();
    let assessments = ["z", "base", "a", "z"].map(|name| json!({"baselineRef": name}));
    let by_agent =
        waiver(json!({"status": "passed", "appliedBy": {"type": "agent", "identifier": "a"}}));
    folder.write_json("audit/p.json", &json!({"name": "p", "assessments": assessments}));
    folder
        .write_json("audit/r.json", &results([failed("x", json!({"statusOverrides": [by_agent]}))]))
        .write_json("audit/stub.json", &json!({"baselines": [{"name": "a"}]}));
    let contents =
        ["r.json", "stub.json", "gone.json"].map(|uri| json!({"type": "hdf-results", "uri": uri}));
    let verdict =
        check(&folder, "completeness", json!({"planRef": "p.json", "contents": contents}));
    assert_eq!(
        column(&verdict["errors"], "message"),
        ["missing results for baseline \"a\"", "missing results for baseline \"z\""]
    );
    assert_includes(&verdict, json!({"valid": false, "agentOverrideCount": 1}));
    for (plan, message) in
        [("", "no planRef"), ("gone.json", "cannot read plan"), ("r.json", "cannot parse plan")]
    {
        assert_mentions(
            &check(&folder, "completeness", json!({"planRef": plan}))["errors"][0]["message"],
            &[message],
        );
    }
}
