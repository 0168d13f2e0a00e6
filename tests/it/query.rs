use serde_json::{Value, json};

use crate::support::*;

#[test]
fn a_concise_row_has_exactly_five_members() {
    let answer = Server::on_fixtures()
        .call("hdf_query", json!({"source": {"path": "results.json"}, "status": ["failed"]}));
    assert_includes(
        &answer,
        json!({"docType": "results", "engineSchemaVersion": "3.8.0", "total": 1, "returned": 1, "truncated": null}),
    );
    let row = json!({"id": "SSH-01", "title": "Root cannot log in over SSH", "status": "failed", "severity": "critical", "impact": 0.9});
    assert_eq!(answer["requirements"], json!([row]));
}

#[test]
fn each_filter_picks_its_requirements() {
    let mut server = Server::on_fixtures();
    for (filters, expected) in [
        (json!({"status": ["PASSED"]}), &["SSH-02", "PWD-01", "WEB-01"][..]),
        (json!({"status": ["skipped", "no_impact"]}), &["GUI-01", "WEB-02"]),
        (json!({"status": ["not_reviewed"]}), &["WEB-02"]),
        (json!({"severity": ["high", "none"]}), &["PWD-01", "GUI-01", "WEB-01"]),
        (json!({"impact": ">= 0.7", "status": ["passed"]}), &["PWD-01", "WEB-01"]),
        (json!({"cci": ["cci-002361"]}), &["SSH-02"]),
        (json!({"nist": ["AC-6"]}), &["SSH-01"]),
        (json!({"nist": ["AC-1"]}), &[]),
        (json!({"nist": ["ac-1*", "SC-?"]}), &["SSH-02", "GUI-01", "WEB-01"]),
        (json!({"id": "WEB-01"}), &["WEB-01"]),
        (json!({"id": "web-01"}), &[]),
        (json!({"id": "lnx-000010"}), &["SSH-01"]),
        (json!({"id": "ssh-*"}), &["SSH-01", "SSH-02"]),
        (json!({"tag": ["stig_id:LNX-*"]}), &["SSH-01"]),
        (json!({"search": "FALL TO guessing"}), &["PWD-01"]),
        (json!({"search": "PermitRootLogin"}), &[]),
        (json!({"baseline": "NGINX*"}), &["WEB-01", "WEB-02"]),
    ] {
        assert_eq!(server.ids("results.json", filters.clone()), expected, "{filters}");
    }
    assert_eq!(
        server.ids("grype.json", json!({"id": "cve-2023-0286"})),
        ["Grype/CVE-2023-0286"; 2]
    );
}

#[test]
fn effective_status_follows_results_impact_and_overrides() {
    let overridden = |overrides: &[Value]| {
        failed(
            "x",
            json!({"statusOverrides": overrides.iter().cloned().map(waiver).collect::<Value>()}),
        )
    };
    let later = "2002-01-01T00:00:00Z";
    let cases = [
        (requirement("x", 0.5, &["passed", "failed"]), "failed", 0.5),
        (requirement("x", 0.7, &["notReviewed", "passed", "notApplicable"]), "passed", 0.7),
        (requirement("x", 0.7, &["notReviewed", "notApplicable"]), "notApplicable", 0.7),
        (requirement("x", 0.0, &["passed", "error"]), "error", 0.0),
        (requirement("x", 0.0, &["failed"]), "notApplicable", 0.0),
        (failed("x", json!({"effectiveStatus": "passed", "effectiveImpact": 0})), "failed", 0.5),
        (overridden(&[json!({"status": "passed"})]), "passed", 0.5),
        (overridden(&[json!({"status": "passed", "expiresAt": later})]), "failed", 0.5),
        (
            overridden(&[json!({"status": "passed", "expiresAt": "0001-01-01T00:00:00Z"})]),
            "passed",
            0.5,
        ),
        (overridden(&[json!({"impact": {"value": 0}})]), "failed", 0.0),
        (overridden(&[json!({"status": "error"}), json!({"status": "passed"})]), "error", 0.5),
        (
            overridden(&[
                json!({"status": "error", "impact": {"value": 0.9}}),
                json!({"status": "passed", "appliedAt": later}),
            ]),
            "passed",
            0.9,
        ),
    ];
    let (_folder, mut server) =
        Folder::serving(&results(cases.iter().map(|(requirement, ..)| requirement.clone())));
    let expected: Value = cases
        .iter()
        .map(|(_, status, impact)| json!({"status": status, "impact": impact}))
        .collect();
    assert_includes(
        &server.call("hdf_query", json!({"source": "doc.json"})),
        json!({"valid": null, "requirements": expected}),
    );
}

#[test]
fn severity_comes_from_impact_unless_it_is_stated() {
    let by_impact = [0.0, 0.01, 0.39, 0.4, 0.69, 0.7, 0.89, 0.9]
        .map(|impact| requirement("x", impact, &["failed"]));
    let stated = [
        failed("x", json!({"severity": "low"})),
        failed("x", json!({"tags": {"severity": "low"}})),
    ];
    let (_folder, mut server) = Folder::serving(&results(by_impact.into_iter().chain(stated)));
    let expected = [
        "informational",
        "low",
        "low",
        "medium",
        "medium",
        "high",
        "high",
        "critical",
        "low",
        "medium",
    ];
    assert_eq!(
        column(
            &server.call("hdf_query", json!({"source": "doc.json"}))["requirements"],
            "severity"
        ),
        expected
    );
}

#[test]
fn the_last_of_two_duplicate_members_wins_for_validity_and_status_alike() {
    let text = results([requirement("x", 0.5, &["failed"])]).to_string();
    let folder = Folder::new();
    folder.write(
        "doc.json",
        text.replace(r#""status""#, r#""status":"passed","status""#)
            .replace(r#""impact""#, r#""impact":"none","impact""#),
    );
    let answer = folder.serve().call("hdf_query", json!({"source": "doc.json"}));
    assert_includes(
        &answer,
        json!({"valid": null, "requirements": [{"status": "failed", "impact": 0.5}]}),
    );
}

#[test]
fn full_rows_and_correlation_fields_never_bring_code() {
    let fields = ["cwe", "cvss", "affectedPackages", "sourceLocation"];
    let answer = Server::on_fixtures()
        .call("hdf_query", json!({"source": "grype.json", "verbosity": "full", "fields": fields}));
    let keys = |row: usize| {
        answer["requirements"][row].as_object().unwrap().keys().skip(5).cloned().collect::<Vec<_>>()
    };
    assert_eq!(keys(0), ["baseline", "tags", "descriptions", "cwe", "cvss", "affectedPackages"]);
    assert_eq!(keys(1), ["baseline", "tags", "descriptions", "cvss", "affectedPackages"]);
}

#[test]
fn limit_caps_the_rows_but_not_the_total() {
    let mut server = Server::on_fixtures();
    let answer = server.call("hdf_query", json!({"source": "results.json", "limit": 2}));
    assert_includes(
        &answer,
        json!({"total": 6, "returned": 2, "truncated": true, "nextPage": null}),
    );
    assert_mentions(&answer["notice"], &["limit", "2 of 6"]);
    for limit in [0, -1, 6, 7] {
        assert_includes(
            &server.call("hdf_query", json!({"source": "results.json", "limit": limit})),
            json!({"returned": 6, "truncated": null}),
        );
    }
}

#[test]
fn a_page_out_of_range_is_empty_and_says_how_many_there_are() {
    let mut server = Server::on_fixtures();
    for page in [1, -1, i64::MAX] {
        let answer = server.call("hdf_query", json!({"source": "results.json", "page": page}));
        assert_includes(
            &answer,
            json!({"total": 6, "returned": 0, "truncated": true, "requirements": []}),
        );
        assert_mentions(&answer["notice"], &["1 page", "from 0"]);
    }
}

#[test]
fn a_set_is_read_as_one_document_with_each_scanner_in_the_names() {
    let sources = ["gosec.json", "zap.json", "grype.json"];
    let answer = Server::on_fixtures().call(
        "hdf_query",
        json!({"sources": sources, "baseline": "owasp zap/*", "verbosity": "full"}),
    );
    let echo: Value = (0..)
        .zip(sources)
        .map(|(index, source)| json!({"index": index, "source": source}))
        .collect();
    assert_includes(
        &answer,
        json!({"handle": null, "sources": echo, "docType": "results", "total": 3, "notice": null}),
    );
    assert_eq!(column(&answer["requirements"], "baseline"), ["owasp zap/OWASP ZAP Scan"; 3]);
}

#[test]
fn a_file_listed_twice_counts_twice_with_a_warning() {
    let mut document = merged(
        results([failed("x", json!({}))]),
        json!({"generator": {"name": " Maker ", "version": "1"}}),
    );
    document["baselines"][0]["labels"] = json!({"tool": "old"});
    let (_folder, mut server) = Folder::serving(&document);
    let answer = server.call("hdf_query", json!({"sources": ["doc.json", "doc.json"]}));
    assert_eq!(answer["total"], 2);
    assert_mentions(
        &answer["notice"],
        &["label-overwritten: tool", "duplicate-baseline-name: \"maker/base\" at [0, 1]"],
    );
}

#[test]
fn one_bad_member_fails_a_set_and_is_named() {
    let folder = Folder::new();
    folder
        .write_json("good.json", &results([failed("x", json!({}))]))
        .write_json("invalid.json", &results([json!({"id": 7})]));
    let mut server = folder.write_json("system.json", &json!({"components": []})).serve();
    for (member, code) in [
        ("missing.json", "DOCUMENT_NOT_FOUND"),
        ("../out.json", "PATH_DENIED"),
        ("system.json", "WRONG_DOC_TYPE"),
        ("invalid.json", "SCHEMA_INVALID"),
    ] {
        let error = server.error("hdf_query", json!({"sources": ["good.json", member]}));
        assert_includes(&error, json!({"code": code, "details": {"slot": "sources[1]"}}));
        assert_mentions(&error["message"], &["sources[1]"]);
    }
}

#[test]
fn a_baseline_document_is_unreviewed_and_keeps_its_severities() {
    let unassessed = |impact, members| merged(requirement("x", impact, &["passed"]), members);
    let requirements = [unassessed(0.5, json!({"severity": "high"})), unassessed(0.0, json!({}))];
    let (_folder, mut server) =
        Folder::serving(&json!({"name": "base", "requirements": requirements}));
    let rows = json!([{"status": "notReviewed", "severity": "high"}, {"status": "notApplicable"}]);
    assert_includes(
        &server.call("hdf_query", json!({"sources": ["doc.json"]})),
        json!({"docType": "baseline", "requirements": rows}),
    );
}

#[test]
fn an_invalid_document_answers_from_what_can_be_read() {
    let (_folder, mut server) = Folder::serving(&results([
        failed("no-descriptions", json!({"descriptions": []})),
        failed(
            "waiver-without-expiry",
            json!({"statusOverrides": [waiver(json!({"status": "passed", "expiresAt": "never"}))]}),
        ),
        failed("word-for-impact", json!({"impact": "high"})),
        requirement("unknown-status", 0.5, &["passed", "FAIL"]),
        json!("not an object"),
    ]));
    let answer = server.call("hdf_query", json!({"source": "doc.json", "status": "failed"}));
    assert_includes(
        &answer,
        json!({"valid": false, "requirements": [{"id": "no-descriptions"}, {"id": "waiver-without-expiry"}]}),
    );
    assert_mentions(&answer["notice"], &["3 left out"]);
    assert_includes(
        &server.call("hdf_compliance", json!({"source": "doc.json"})),
        json!({"valid": false, "counts": {"failed": {"total": 2}}}),
    );
}

fn vulnerabilities() -> (Folder, Server) {
    let package = |purl| json!([{"purl": purl}]);
    let first = json!({
        "cwe": ["CWE-79"], "tags": {"cve": ["CVE-2020-8203"]}, "impact": 0.3,
        "cvss": [{"version": "3.1", "baseScore": 9.1}],
        "affectedPackages": package("pkg:npm/%40scope/ui@1.0.0?arch=x"),
        "code": r#"{"fix": {"state": "a=b", "versions": [2.0], "known": true, "none": null}}"#,
    });
    let second = json!({
        "epss": {"score": 0.5, "percentile": 0.9, "date": "2020-01-01"}, "impact": 0.9,
        "kev": {"inKev": true, "dateAdded": "2020-01-01", "dueDate": "2020-02-01"},
        "affectedPackages": package("pkg:maven/org.acme/core@2.0"),
        "statusOverrides": [waiver(json!({"status": "passed"}))],
        "code": "describe file('/etc') do end",
    });
    let repeat = requirement("b", 0.7, &["failed", "passed"]);
    Folder::serving(&results([failed("a", first), failed("b", second), repeat]))
}

#[test]
fn vulnerability_filters_pick_by_evidence_package_and_record() {
    let (_folder, mut server) = vulnerabilities();
    let cases = json!([
        [{"minSeverity": "high"}, "bb"], [{"minSeverity": "low"}, "abb"], [{"cwe": 79}, "a"],
        [{"cvss": ">=9"}, "a"], [{"epss": ">0.1"}, "b"], [{"kev": true}, "b"], [{"kev": "false"}, "ab"],
        [{"disposition": "waiver"}, "b"], [{"id": "cve-2020-8203"}, "a"],
        [{"package": "@scope/ui"}, "a"], [{"package": "core"}, "b"], [{"package": "cor"}, ""],
        [{"package": "org.acme:core@2.*"}, "b"], [{"package": "pkg:npm/*@1.0.0"}, "a"],
        [{"codeHas": "/fix/versions/0"}, "a"], [{"codeHas": "/fix/versions/1"}, ""],
        [{"codeHas": "/fix/state=a=b"}, "a"], [{"codeHas": "/fix/state=a"}, ""],
        [{"codeHas": "fix/versions/0=2"}, "a"], [{"codeHas": "/fix/known=true"}, "a"],
        [{"codeHas": "/fix/none"}, "a"], [{"sort": "severity"}, "bba"],
    ]);
    for case in cases.as_array().unwrap() {
        assert_eq!(server.ids("doc.json", case[0].clone()).concat(), case[1], "{case}");
    }
}

#[test]
fn totals_cover_all_matches_in_a_document_or_a_set() {
    let (_folder, mut server) = vulnerabilities();
    let answer =
        server.call("hdf_query", json!({"source": "doc.json", "limit": 1, "sort": "severity"}));
    let first = json!([{"severity": "critical"}]);
    assert_includes(
        &answer,
        json!({"total": 3, "resultCount": 4, "distinctIds": 2, "requirements": first}),
    );
    let answer = server
        .call("hdf_query", json!({"sources": ["doc.json", "doc.json"], "minSeverity": "high"}));
    assert_includes(&answer, json!({"total": 4, "resultCount": 6, "distinctIds": 1}));
}

#[test]
fn a_filter_on_data_that_the_document_lacks_says_so_and_fails_a_gate() {
    let (_folder, mut server) = Folder::serving(&results([failed("a", json!({}))]));
    let filters = json!({"kev": true, "epss": ">0", "cvss": ">0", "cwe": "79", "package": "*", "codeHas": "/a"});
    for (name, value) in filters.as_object().unwrap() {
        let lack = format!("no {name} data for 1 requirement");
        let answer = server.call("hdf_query", json!({"source": "doc.json", name: value}));
        assert_mentions(&answer["notice"], &[&lack]);
        let threshold = json!({"inline": {"rules": [{"where": {name: value}, "max": 0}]}});
        let answer =
            server.call("hdf_compliance", json!({"source": "doc.json", "threshold": threshold}));
        assert_mentions(&answer["thresholdVerdict"]["failures"][0], &[&lack]);
    }
}
