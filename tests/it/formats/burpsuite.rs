use serde_json::json;

use super::product::*;
use super::{assert_refused, everything};
use crate::support::*;

#[test]
fn a_type_takes_its_worst_issue_and_leaves_the_traffic_out() {
    let rows = json!([
        {"id": "1049088", "title": "SQL injection", "status": "failed", "severity": "high", "cwe": ["CWE-89"],
         "sourceLocation": {"ref": "https://shop.example.com/orders"}, "tags": {"confidence": "Certain"}},
        {"id": "6292992", "status": "failed", "severity": "low"},
    ]);
    let scan = fixture_text("burpsuite.xml");
    assert_includes(
        &everything(&scan),
        json!({"convertedFrom": "burpsuite", "requirements": rows}),
    );
    assert!(!product("burpsuite", scan).to_string().contains("swordfish"));
}

#[test]
fn an_export_without_issues_is_clean_and_a_broken_one_is_refused() {
    let answer = everything("<issues burpVersion='2024.5'/>");
    assert_eq!(column(&answer["requirements"], "id"), ["burpsuite-no-findings"]);
    assert_refused("<issues burpVersion='2024.5'>\n<issue/></issues>", &["line 2", "`type`"]);
}

#[test]
#[ignore = "needs the corpus"]
fn a_real_export_keeps_every_issue() {
    let scan = corpus_scan("burpsuite/zero.webappsecurity.xml");
    let converted = product("burpsuite", &scan);
    assert_eq!(converted["timestamp"], "2020-02-27T14:28:17Z");
    assert_eq!(results_with(&converted, "failed"), scan.matches("<issue>").count());
    assert_eq!(requirement_of(&converted, "2098688")["cwe"], json!(["CWE-942"]));
    for issue in scan.split("<type>").skip(1) {
        let impact = if issue.contains("<severity>Medium<") { 0.5 } else { 0.3 };
        assert_eq!(requirement_of(&converted, issue.split('<').next().unwrap())["impact"], impact);
    }
}
