use std::fs;

use serde_json::{Value, json};

use super::{assert_refused, between, everything, sorted_rows};
use crate::support::*;

fn fixture(name: &str) -> String {
    fs::read_to_string(fixtures().join(name)).unwrap()
}

#[test]
fn both_kinds_of_checklist_give_the_same_requirements() {
    let rows = json!([
        {"id": "V-100", "title": "Root may not log in over SSH", "status": "failed",
         "baseline": "STIG Checklist Scan",
         "tags": {"cci": ["CCI-000770"], "nist": ["IA-2 (5)"], "stig_id": "SHOP-00-000100", "legacy_ids": ["V-10"]}},
        {"id": "V-101", "status": "notApplicable", "tags": {"comments": "It has no desktop."}},
        {"id": "V-102", "status": "passed", "severity": "low"},
        {"id": "V-103", "status": "notReviewed", "severity": "medium"},
    ]);
    for (file, format) in [("ckl.xml", "ckl"), ("cklb.json", "cklb")] {
        assert_includes(
            &everything(fixture(file)),
            json!({"convertedFrom": format, "requirements": rows}),
        );
    }
}

#[test]
fn a_severity_override_is_honoured_and_the_stig_s_own_is_kept() {
    for file in ["ckl.xml", "cklb.json"] {
        let tags =
            json!({"severity": "medium", "severity_justification": "The host faces the internet."});
        assert_includes(
            &everything(fixture(file))["requirements"][0],
            json!({"severity": "high", "impact": 0.7, "tags": tags}),
        );
    }
}

#[test]
fn a_control_that_does_not_apply_keeps_its_severity() {
    for file in ["ckl.xml", "cklb.json"] {
        assert_includes(
            &everything(fixture(file))["requirements"][1],
            json!({"status": "notApplicable", "severity": "high", "impact": 0.7}),
        );
    }
}

#[test]
fn unknown_words_neither_pass_a_rule_nor_change_its_severity() {
    let rule = json!({"group_id": "V-1", "severity": "high", "status": "done", "ccis": null,
        "overrides": {"severity": {"severity": "whatever"}}});
    assert_includes(
        &everything(json!({"stigs": [{"rules": [rule]}]}).to_string())["requirements"],
        json!([{"status": "notReviewed", "severity": "high"}]),
    );
}

#[test]
fn a_checklist_or_a_stig_without_rules_is_not_clean() {
    assert_refused("<CHECKLIST><STIGS><iSTIG/></STIGS></CHECKLIST>", &["no rules"]);
    assert_refused(r#"{"cklb_version": "1.0", "stigs": []}"#, &["no rules"]);
    assert_refused("<CHECKLIST><iSTIG>\n<VULN/></iSTIG></CHECKLIST>", &["line 2", "Vuln_Num"]);
    let answer = everything(fixture("ckl.xml").replace("<STIGS>", "<STIGS><iSTIG/>"));
    assert_includes(
        &answer["requirements"][0],
        json!({"id": "checklist-empty-stig", "status": "notReviewed"}),
    );
}

fn row(id: &str, status: &str, severity: &str) -> [String; 3] {
    let status = match status {
        "Open" | "open" => "failed",
        "NotAFinding" | "not_a_finding" => "passed",
        "Not_Applicable" | "not_applicable" => "notApplicable",
        _ => "notReviewed",
    };
    [id, status, severity].map(str::to_owned)
}

#[test]
#[ignore = "needs the corpus"]
fn real_checklists_keep_each_rule_s_id_status_and_severity() {
    let root = corpus().join("scans");
    for file in ["ckl/small-overrides.ckl", "ckl/three-stig.ckl"] {
        let text = fs::read_to_string(root.join(file)).unwrap();
        let rule = |vuln: &str| {
            let field =
                |name: &str| between(vuln.split_once(name).unwrap().1, "<ATTRIBUTE_DATA>", "<");
            let stated =
                Some(between(vuln, "<SEVERITY_OVERRIDE>", "<")).filter(|it| !it.is_empty());
            row(
                field(">Vuln_Num<"),
                between(vuln, "<STATUS>", "<"),
                stated.unwrap_or(field(">Severity<")),
            )
        };
        let mut expected: Vec<_> = text.split("<VULN>").skip(1).map(rule).collect();
        expected.sort();
        assert_eq!(sorted_rows(&root, file), expected, "{file}");
        let with_cci = text.split("<VULN>").filter(|vuln| vuln.contains(">CCI-000366<")).count();
        assert_eq!(
            Server::start(&root, &[]).ids(file, json!({"tag": "cci:CCI-000366"})).len(),
            with_cci
        );
    }
    for file in ["cklb/all-statuses.cklb", "cklb/multi-stig.cklb"] {
        let checklist = read_json(root.join(file));
        let stigs = checklist["stigs"].as_array().unwrap();
        let rule = |rule: &Value| {
            let field = |name: &str| rule[name].as_str().unwrap();
            row(field("group_id"), field("status"), field("severity"))
        };
        let mut expected: Vec<_> =
            stigs.iter().flat_map(|stig| stig["rules"].as_array().unwrap()).map(rule).collect();
        expected.sort();
        assert_eq!(sorted_rows(&root, file), expected, "{file}");
    }
}
