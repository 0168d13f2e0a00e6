use serde_json::{Value, json};

use crate::support::*;

/// The verdict on a document for a threshold file with this text.
fn verdict(document: &Value, threshold: &str) -> Value {
    let (folder, mut server) = Folder::serving(document);
    folder.write("gate.yml", threshold);
    let verdict =
        server.call(
            "hdf_compliance",
            json!({"source": "doc.json", "threshold": {"path": "gate.yml"}}),
        )["thresholdVerdict"]
            .take();
    assert_eq!(verdict["pass"], verdict["failures"] == json!([]));
    verdict
}

fn fixture(name: &str) -> Value {
    read_json(fixtures().join(name))
}

#[test]
fn failures_come_in_a_fixed_order_with_exact_words() {
    let threshold = "
no_impact: {none: {max: 5}, informational: {max: 0}}
failed:
  total: {max: 0, controls: [SSH-01]}
  critical: {controls: [SSH-02, 1.10]}
passed: {high: {min: 3}}
compliance: {min: 80.5, max: 50}
rules: [{where: {status: [failed, error], poams: none-valid}, max: 0}]";
    let expected = [
        "no_impact: none and informational are one severity; keep only informational",
        "compliance 60.00% is below minimum 80.50%",
        "compliance 60.00% exceeds maximum 50.00%",
        "passed.high: 2 is below minimum 3",
        "failed.critical: control SSH-02 expected failed/critical but found passed/medium",
        "failed.critical: expected control 1.10 not found in results",
        "failed.total: 1 exceeds maximum 0",
        "no_impact.informational: 1 exceeds maximum 0",
        "rule {poams: none-valid, status: failed|error}: 1 matched, maximum 0",
    ];
    assert_eq!(verdict(&fixture("results.json"), threshold)["failures"], json!(expected));
}

#[test]
fn a_failure_names_the_controls_behind_it_and_the_gist_has_the_verdict() {
    let result = Server::on_fixtures()
        .with_gists()
        .result("hdf_compliance", json!({"source": "results.json", "threshold": "threshold.yml"}));
    let offenders = json!([{"failure": 0, "count": 2, "controls": ["SSH-01", "WEB-02"]}, {"failure": 1, "count": 1, "controls": ["SSH-01"]}]);
    assert_eq!(result["structuredContent"]["thresholdVerdict"]["offenders"], offenders);
    assert_mentions(&result["content"][0]["text"], &["Threshold FAILED"]);
}

#[test]
fn every_way_of_writing_a_bound_means_the_same() {
    let document = fixture("results.json");
    for threshold in [
        "failed:\n  total:\n    max: 0\n",
        "\u{FEFF}failed:\r\n  total: {max: 0}\r\n",
        "{\n\t\"failed\": {\"total\": {\"max\": 0}}\n}",
        "failed.total.max: 0",
        "failed.total.max: '0'",
        "failed: {total: \"0\"}",
        "[INFO] writing: a gate\n{\"failed\": {\"total\": 0}}",
        "failed: {total.max: 0}\npassed:\n",
        "failed: {total: 0}",
        "error: &none {total: {max: 0}}\nfailed:\n  <<: *none",
        "---\n# nothing here\n---\nfailed: {total: {max: 0}}\n---\n",
    ] {
        assert_eq!(
            verdict(&document, threshold)["failures"],
            json!(["failed.total: 1 exceeds maximum 0"]),
            "{threshold}"
        );
    }
    let mut server = Server::on_fixtures();
    for inline in [
        json!({"failed.total.max": 0}),
        json!("{\"failed\": {\"total\": 0}}"),
        json!("failed: {total: 0}"),
    ] {
        let answer = server.call(
            "hdf_compliance",
            json!({"source": "results.json", "threshold": {"inline": inline}}),
        );
        assert_eq!(
            answer["thresholdVerdict"]["failures"],
            json!(["failed.total: 1 exceeds maximum 0"])
        );
    }
}

#[test]
fn bounds_are_inclusive_and_every_policy_has_to_hold() {
    let document = fixture("results.json");
    let holds = "compliance: {min: 60, max: 60}\npassed: {total: 3}\nno_impact: {none: {min: 1, controls: [GUI-01]}}";
    assert_eq!(verdict(&document, holds), json!({"pass": true, "failures": []}));
    let failures =
        verdict(&document, &format!("{holds}\n---\npassed: {{total: 4}}"))["failures"].take();
    assert_eq!(failures, json!(["[gate.yml#2] passed.total: 3 is below minimum 4"]));
}

#[test]
fn every_entry_of_a_repeated_id_has_to_comply() {
    let document =
        results([requirement("x", 0.5, &["failed"]), requirement("x", 0.5, &["passed"])]);
    let failures = verdict(&document, "passed: {medium: {controls: [x]}}")["failures"].take();
    assert_eq!(
        failures,
        json!([
            "passed.medium: control x expected passed/medium but found failed/medium (entry 1 of 2)"
        ])
    );
}

#[test]
fn a_threshold_that_could_pass_by_mistake_is_refused() {
    let (folder, mut server) = Folder::serving(&fixture("results.json"));
    for (threshold, fragments) in [
        ("passed: {total: 3}\nfaild: {}", &["\"faild\"", "line 2"][..]),
        ("failed:\n  total:\n    min: 0\n    mx: 0", &["\"mx\"", "line 4"]),
        ("failed.totl.max: 0", &["\"totl\""]),
        ("failed.total.max.x: 0", &["\"x\""]),
        ("failed: {total: {max: 9}}\nfailed.total.max: 0", &["twice"]),
        ("failed: {total: {max: 0}}\nfailed: {total: {max: 9}}", &["duplicate"]),
        ("failed: {total: {min: 0, max: }}", &["line 1"]),
        ("failed: {total: {max: 0.5}}", &["line 1"]),
        ("failed: {total: -1}", &["line 1"]),
        ("compliance.min: 1\nfailed:\n  critical:\n", &["nothing", "line 3"]),
        ("failed.total.max: 0\n{\"compliance.min\": 1}", &["line"]),
        ("failed: 0", &["line 1"]),
        ("compliance: 80", &["min, max"]),
        ("compliance: {min: .nan}", &["line 1"]),
        ("failed: [", &["line 1"]),
        ("", &["asserts nothing"]),
        ("# later\n", &["asserts nothing"]),
        ("failed: {high: {controls: []}}", &["asserts nothing"]),
        ("failed: {total: 0}\n---\nfailed: {}", &["policy 2 asserts nothing"]),
        ("rules: [{where: {status: failed}}]", &["asserts nothing"]),
        ("rules: [{where: {status: faild}, max: 0}]", &["\"faild\"", "notApplicable"]),
        ("rules: [{where: {stauts: failed}, max: 0}]", &["\"stauts\""]),
        ("rules: [{wher: {status: failed}, max: 0}]", &["wher"]),
        ("rules: [{where: {status: []}, max: 0}]", &["empty"]),
        ("rules: [{where: {id: 1.10}, max: 0}]", &["quotes"]),
        ("rules: [{where: {status: {not: {not: failed}}}, max: 0}]", &["`not`"]),
        ("rules: [{where: {cvss: high}, max: 0}]", &["cvss cannot be"]),
    ] {
        folder.write("gate.yml", threshold);
        let error =
            server.error("hdf_compliance", json!({"source": "doc.json", "threshold": "gate.yml"}));
        assert_eq!(error["code"], "SCHEMA_INVALID", "{threshold}");
        assert_mentions(&error["details"]["error"], fragments);
    }
}

#[test]
fn an_empty_threshold_gives_no_verdict_and_says_so() {
    let answer = Server::on_fixtures()
        .call("hdf_compliance", json!({"source": "results.json", "threshold": {"inline": {}}}));
    assert_eq!(answer.get("thresholdVerdict"), None);
    assert_mentions(&answer["notice"], &["no verdict"]);
}

#[test]
fn rules_take_every_filter() {
    let poam = |kind, expiry| {
        merged(waiver(json!({"type": kind, "expiresAt": expiry, "explanation": "plan"})), json!({}))
    };
    let mut document = results([
        failed("planned", json!({"poams": [poam("mitigation", FUTURE)], "cwe": ["CWE-79"]})),
        failed("lapsed", json!({"poams": [poam("mitigation", PAST)]})),
        failed(
            "adjusted",
            json!({"statusOverrides": [waiver(json!({"type": "riskAdjustment", "impact": {"value": 0.1}}))]}),
        ),
    ]);
    document["baselines"][0]["labels"] = json!({"env": "prod"});
    for (clause, expected) in [
        ("poams: valid", &["planned"][..]),
        ("poamType: mitigation", &["planned"]),
        ("disposition: [poam, risk_adjustment]", &["planned", "adjusted"]),
        ("disposition: {not: poam}", &["lapsed", "adjusted"]),
        ("impact: '<0.5', rawImpact: 0.5", &["adjusted"]),
        ("cwe: cwe 79", &["planned"]),
        ("baselineLabel: 'env:p*', id: {not: [planned, lapsed]}", &["adjusted"]),
    ] {
        let verdict =
            verdict(&document, &format!("rules: [{{name: r, where: {{{clause}}}, max: 0}}]"));
        assert_eq!(verdict["offenders"][0]["controls"], json!(expected), "{clause}");
    }
    let grype = fixture("grype.json");
    for (clause, count) in
        [("kev: true", 1), ("kev: false", 4), ("epss: '>0.5'", 3), ("cvss: '>=7'", 3)]
    {
        assert_eq!(
            verdict(
                &grype,
                &format!("rules: [{{where: {{{clause}}}, min: {count}, max: {count}}}]")
            )["pass"],
            true,
            "{clause}"
        );
    }
}

#[test]
fn what_one_finding_has_does_not_vouch_for_a_vulnerability_that_lacks_it() {
    let listed = json!({"inKev": true, "dateAdded": "2020-01-01", "dueDate": "2020-02-01"});
    let known = |kev: &Value| {
        failed(
            "CVE-2020-0001",
            json!({
                "kev": kev, "cwe": ["CWE-22"], "cvss": [{"version": "3.1", "baseScore": 1}],
                "epss": {"score": 0.1, "percentile": 0.1, "date": "2020-01-01"},
                "affectedPackages": [{"purl": "pkg:npm/a@1"}],
                "statusOverrides": [waiver(json!({"status": "passed"}))],
            }),
        )
    };
    let passes = |document: &Value, clause: &str| {
        let rule = format!("rules: [{{where: {{status: failed, {clause}}}, max: 0}}]");
        verdict(document, &rule)["pass"] == true
    };
    let beside = |kev, id| results([known(kev), failed(id, json!({}))]);
    for clause in ["kev: true", "epss: '>0.5'", "cvss: '>7'", "cwe: 79", "package: b"] {
        for id in ["GHSA-jfh8-c2jp-5v3q", "Grype/ACME-2020-1"] {
            assert!(!passes(&beside(&listed, id), clause), "{id} {clause}");
        }
        for id in ["G304", "Trivy/AVD-DS-0001"] {
            assert!(passes(&beside(&listed, id), clause), "{id} {clause}");
        }
    }
    // A scanner that marks only what is exploited has checked its own other CVEs, and no one else's.
    assert!(passes(&beside(&listed, "CVE-2020-0002"), "kev: true"));
    assert!(!passes(&beside(&json!({"inKev": false}), "CVE-2020-0002"), "kev: true"));
    let mut two_scans = results([known(&listed)]);
    let other = results([failed("CVE-2020-0002", json!({}))])["baselines"][0].take();
    two_scans["baselines"].as_array_mut().unwrap().push(other);
    assert!(!passes(&two_scans, "kev: true"));
}

#[test]
fn missing_data_never_passes_a_gate() {
    let scored = failed(
        "CVE-2020-1",
        json!({"epss": {"score": 0.1, "percentile": 0.1, "date": "2020-01-01"}}),
    );
    let unscored = failed("CVE-2020-2", json!({}));
    for (document, clause, expected) in [
        (
            results([unscored.clone()]),
            "kev: true",
            "r: cannot be judged, no kev data for 1 requirement",
        ),
        (
            results([scored, unscored]),
            "epss: '>0.5'",
            "r: cannot be judged, no epss data for 1 requirement",
        ),
        (
            json!({"baselines": []}),
            "status: failed",
            "nothing to judge: no requirements in 1 document",
        ),
    ] {
        assert_eq!(
            verdict(&document, &format!("rules: [{{name: r, where: {{{clause}}}, max: 0}}]"))["failures"],
            json!([expected])
        );
    }
    let clean = merged(fixture("grype.json"), json!({"matches": []}));
    assert_eq!(
        verdict(&clean, "rules: [{where: {kev: true}, max: 0}]")["pass"],
        true,
        "a clean scan lacks nothing"
    );

    let (_folder, mut server) = Folder::serving(&results([failed("x", json!({"impact": "high"}))]));
    let error = server.error(
        "hdf_compliance",
        json!({"source": "doc.json", "threshold": {"inline": {"failed.total.max": 0}}}),
    );
    assert_eq!(error["code"], "SCHEMA_INVALID");
}

#[test]
fn a_scan_that_failed_passes_no_gate() {
    let folder = Folder::new();
    folder.write("nessus", "<NessusClientData_v2><Report/></NessusClientData_v2>");
    folder.write("junit", "<testsuites/>");
    folder.write("gosec", r#"{"GosecVersion": "2", "Issues": [], "Stats": {"files": 0}}"#);
    let mut server = folder.serve();
    for scan in ["nessus", "junit", "gosec"] {
        let threshold = json!({"inline": {"failed.critical.max": 0}});
        let answer = server.call("hdf_compliance", json!({"source": scan, "threshold": threshold}));
        assert_mentions(&answer["thresholdVerdict"]["failures"][0], &["did not complete"]);
    }
}
