use serde_json::{Value, json};

use crate::support::*;

fn groups(server: &mut Server, arguments: Value) -> Vec<(String, u64)> {
    let total = |group: &Value| {
        group["counts"]
            .as_object()
            .unwrap()
            .values()
            .map(|bucket| bucket["total"].as_u64().unwrap())
            .sum()
    };
    let groups = server.call("hdf_compliance", arguments)["groups"].take();
    groups
        .as_array()
        .unwrap()
        .iter()
        .map(|group| (group["group"].as_str().unwrap().to_owned(), total(group)))
        .collect()
}

#[test]
fn counts_use_the_saf_names_and_leave_out_zero_severities() {
    let result = Server::on_fixtures()
        .with_gists()
        .result("hdf_compliance", json!({"source": "results.json"}));
    let answer = &result["structuredContent"];
    assert_eq!(answer["compliance"].to_string(), "60");
    assert_eq!(answer["agentOverrides"], json!({"count": 0, "complianceDelta": 0}));
    let counts = json!({
        "passed": {"high": 2, "medium": 1, "total": 3}, "failed": {"critical": 1, "total": 1}, "skipped": {"low": 1, "total": 1},
        "error": {"total": 0}, "no_impact": {"informational": 1, "total": 1},
    });
    assert_eq!(answer["counts"], counts);
    assert_mentions(
        &result["content"][0]["text"],
        &["hdf_compliance: 60.00% compliant (results)."],
    );
}

#[test]
fn all_five_groupings() {
    let mut server = Server::on_fixtures();
    let set = json!(["zap.json", "gosec.json"]);
    for (sources, by, expected) in [
        (json!("results.json"), "baseline", &[("linux-hardening", 4), ("nginx-hardening", 2)][..]),
        (
            json!("grype.json"),
            "severity",
            &[("critical", 1), ("high", 2), ("low", 1), ("medium", 1)],
        ),
        (json!("inspec.json"), "nistFamily", &[("AC", 3)]),
        (json!("grype.json"), "nistFamily", &[("RA", 5), ("SA", 5)]),
        (json!("grype.json"), "tool", &[("unlabeled", 5)]),
        (set.clone(), "tool", &[("gosec", 3), ("owasp zap", 3)]),
        (set, "cwe", &[("22", 1), ("693", 1), ("703", 1), ("89", 2), ("unmapped", 1)]),
    ] {
        let expected: Vec<_> =
            expected.iter().map(|&(name, total)| (name.to_owned(), total)).collect();
        assert_eq!(
            groups(&mut server, json!({"sources": sources, "groupBy": by})),
            expected,
            "{by}"
        );
    }
}

#[test]
fn a_requirement_counts_once_in_a_family_it_names_twice() {
    let (_folder, mut server) = Folder::serving(&results([failed(
        "x",
        json!({"tags": {"nist": ["AC-2", "ac-3 (1)", "SC-7"]}}),
    )]));
    let found = groups(&mut server, json!({"source": "doc.json", "groupBy": "nistFamily"}));
    assert_eq!(found, [("AC".to_owned(), 1), ("SC".to_owned(), 1)]);
}

#[test]
fn baselines_of_one_name_stay_apart() {
    let baseline =
        |status| json!({"name": "same", "requirements": [requirement("x", 0.5, &[status])]});
    let (_folder, mut server) =
        Folder::serving(&json!({"baselines": [baseline("failed"), baseline("passed")]}));
    let answer =
        server.call("hdf_compliance", json!({"source": "doc.json", "groupBy": "baseline"}));
    assert_includes(
        &answer["groups"],
        json!([{"baselineIndex": 0, "compliance": 0}, {"baselineIndex": 1, "compliance": 100}]),
    );
}

#[test]
fn the_agent_s_share_is_what_would_change_without_it() {
    let by_agent = |members| {
        waiver(merged(
            json!({"appliedBy": {"type": "agent", "identifier": "a"}, "appliedAt": "2002-01-01T00:00:00Z"}),
            members,
        ))
    };
    let overridden = |overrides: Value| failed("x", json!({"statusOverrides": overrides}));
    let (_folder, mut server) = Folder::serving(&results([
        overridden(json!([by_agent(json!({"status": "passed"}))])),
        overridden(json!([
            by_agent(json!({"status": "passed"})),
            waiver(json!({"status": "passed"}))
        ])),
        overridden(json!([by_agent(json!({"status": "passed", "expiresAt": PAST}))])),
    ]));
    let agent = json!({"count": 3, "expired": 1, "complianceDelta": 33.34});
    assert_includes(
        &server.call("hdf_compliance", json!({"source": "doc.json"})),
        json!({"compliance": 66.67, "agentOverrides": agent}),
    );
}

#[test]
fn nothing_to_score_is_said_in_the_payload_and_the_gist() {
    let (_folder, server) = Folder::serving(&results([requirement("x", 0.0, &["passed"])]));
    let result = server.with_gists().result("hdf_compliance", json!({"source": "doc.json"}));
    assert_mentions(&result["structuredContent"]["notice"], &["Nothing is scored"]);
    assert_mentions(&result["content"][0]["text"], &["Nothing to score"]);
}

#[test]
fn the_percentage_comes_with_the_figures_behind_it() {
    let decided = |members| json!({"statusOverrides": [waiver(members)], "cwe": ["CWE-79"]});
    let (_folder, mut server) = Folder::serving(&results([
        requirement("mixed", 0.5, &["passed", "passed", "failed"]),
        requirement("unscored", 0.0, &["notReviewed"]),
        failed("waived", decided(json!({"status": "passed"}))),
        failed("lapsed", decided(json!({"status": "passed", "expiresAt": PAST}))),
        failed("rerated", decided(json!({"impact": {"value": 0.1}}))),
    ]));
    let answer = server.call("hdf_compliance", json!({"source": "doc.json", "groupBy": "cwe"}));
    let results =
        json!({"passed": 2, "failed": 4, "notApplicable": 0, "notReviewed": 1, "error": 0});
    let expected = json!({"scored": {"passed": 1, "of": 4}, "results": results, "overridden": 1, "groupCount": 1});
    assert_includes(&answer, expected);
    let answer = server.call("hdf_compliance", json!({"source": "doc.json", "groupBy": "tool"}));
    assert_includes(&answer, json!({"groupCount": 0, "groups": [{"group": "unlabeled"}]}));
}
