use serde_json::{Value, json};

use super::everything;
use super::product::*;
use crate::support::*;

#[test]
fn each_project_has_its_rules_on_either_scale() {
    let converted = product(None, fixture_text("sonarqube.json"));
    assert_eq!(column(&converted["baselines"], "name"), ["admin", "shop"]);
    assert_eq!(
        verdicts(&converted),
        ["java:S2076 1 failed", "java:S1481 0.3 passed", "java:S2076 0.7 failed"]
    );
    assert_includes(
        requirements(&converted)[2],
        json!({"cwe": ["CWE-78"], "tags": {"owasp": ["A1"]}, "sourceLocation": {"ref": "src/Pay.java", "line": 41}}),
    );
}

#[test]
fn one_page_of_several_is_never_clean() {
    let page = |total, issues: &[&Value]| json!({"paging": {"total": total}, "issues": issues});
    let report = fixture_json("sonarqube.json");
    let (open, closed) = (&report["issues"][0], &report["issues"][1]);
    let error = "sonarqube-scan-errors 0.5 error";
    assert_eq!(verdicts_on(&page(0, &[])), ["sonarqube-no-findings 0 notApplicable"]);
    assert_eq!(verdicts_on(&page(9, &[])), [error]);
    assert_eq!(verdicts_on(&page(9, &[closed])), ["java:S1481 0.3 passed", error]);
    assert_eq!(verdicts_on(&page(9, &[open])), ["java:S2076 0.7 failed"]);
    assert_mentions(&everything(page(9, &[open]).to_string())["notice"], &["1 of its 9 issues"]);
}

#[test]
#[ignore = "needs the corpus"]
fn a_real_response_keeps_each_issue() {
    let (scan, converted) = corpus_product("sonarqube/issues-api.json");
    assert_eq!(results_with(&converted, "failed"), items(&scan["issues"]).count());
    let of = |position: usize, impact| verdict(&scan["issues"][position]["rule"], impact, "failed");
    assert_eq!(verdicts(&converted), [of(4, 0.7), of(1, 0.3), of(2, 0.3)]);
}
