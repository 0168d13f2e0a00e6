use serde_json::json;

use super::product::*;
use crate::support::*;

const COVERAGE: &str = "kics-scan-coverage 0 notApplicable";

#[test]
fn queries_that_fired_come_without_the_secrets_they_found() {
    let converted = product(None, fixture_text("kics.json"));
    assert_eq!(verdicts(&converted), ["38c5ee0d 0.9 failed", "487f4be7 0.7 failed", COVERAGE]);
    assert_includes(
        requirement_of(&converted, "38c5ee0d"),
        json!({"cwe": ["CWE-732"], "sourceLocation": {"ref": "main.tf", "line": 12}}),
    );
    assert!(!converted.to_string().contains("swordfish"));
}

#[test]
fn only_a_whole_scan_is_clean() {
    let clean = json!({"queries": null, "severity_counters": {}, "files_scanned": 2});
    assert_eq!(verdicts_on(&clean), ["kics-no-findings 0 notApplicable", COVERAGE]);
    for gap in [
        json!({"files_scanned": 0}),
        json!({"files_failed_to_scan": 1}),
        json!({"total_counter": 3}),
    ] {
        assert_eq!(
            verdicts_on(&merged(clean.clone(), gap)),
            ["kics-scan-errors 0.5 error", COVERAGE]
        );
    }
}

#[test]
#[ignore = "needs the corpus"]
fn a_real_report_without_a_version_keeps_each_place() {
    let (scan, converted) = corpus_product("kics/many-findings.json");
    assert_eq!(results_with(&converted, "failed"), scan["total_counter"]);
    let fired = items(&scan["queries"])
        .map(|it| verdict(&it["query_id"], impact_of(&it["severity"]), "failed"));
    assert_eq!(verdicts(&converted), fired.chain([COVERAGE.to_owned()]).collect::<Vec<_>>());
}
