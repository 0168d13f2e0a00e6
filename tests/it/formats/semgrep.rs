use serde_json::json;

use super::product::*;
use super::{assert_refused, everything};
use crate::support::*;

#[test]
fn rules_then_errors_then_coverage() {
    let rows = json!([
        {"id": "go.sql.string-built_query", "title": "String Built Query", "status": "failed", "severity": "high",
         "cwe": ["CWE-89"], "sourceLocation": {"ref": "db.go", "line": 12}},
        {"id": "go.login.fixed-value", "status": "failed", "severity": "medium", "cwe": ["CWE-798"]},
        {"id": "go.crypto.md5", "status": "failed", "severity": "low"},
        {"id": "semgrep-scan-errors", "status": "notReviewed"},
        {"id": "semgrep-scan-coverage", "status": "notApplicable", "tags": {"filesScanned": "2"}},
    ]);
    assert_includes(
        &everything(fixture_text("semgrep.json")),
        json!({"convertedFrom": "semgrep", "requirements": rows}),
    );
}

#[test]
fn only_a_file_with_a_secret_goes_unquoted() {
    let text = product("semgrep", fixture_text("semgrep.json")).to_string();
    assert!(text.contains("db.Query(q + name)") && text.contains("[redacted] is in the source."));
    assert!(!text.contains("swordfish"));
}

#[test]
fn a_scan_that_failed_or_read_nothing_is_not_clean() {
    for (errors, scanned, id, status) in [
        (json!([]), json!(["a.go"]), "semgrep-no-findings", "notApplicable"),
        (json!([]), json!([]), "semgrep-scan-incomplete", "error"),
        (json!([{"level": "error"}]), json!(["a.go"]), "semgrep-scan-incomplete", "error"),
    ] {
        let report = json!({"results": [], "errors": errors, "paths": {"scanned": scanned}});
        assert_includes(
            &everything(report.to_string())["requirements"][0],
            json!({"id": id, "status": status}),
        );
    }
    assert_refused(r#"{"results":[{"check_id":"a","extra":{}},{}]}"#, &["check_id"]);
}

#[test]
fn sarif_is_handed_over() {
    assert_eq!(product("semgrep", fixture_text("sarif.json"))["tool"]["format"], "SARIF");
}

#[test]
#[ignore = "needs the corpus"]
fn real_reports_keep_every_match_and_no_secret_line() {
    for file in ["semgrep/sast-report.json", "semgrep/v1.30.json"] {
        let scan = corpus_scan(file);
        let (converted, report) = (product("semgrep", &scan), &values(&scan)[0]);
        assert_eq!(results_with(&converted, "failed"), items(&report["results"]).count());
        for found in items(&report["results"]) {
            let (id, extra) = (found["check_id"].as_str().unwrap(), &found["extra"]);
            let requirement = requirement_of(&converted, id);
            let impacts = json!({"ERROR": 0.7, "WARNING": 0.5, "INFO": 0.3});
            assert_eq!(requirement["impact"], impacts[extra["severity"].as_str().unwrap()]);
            let cwe = format!("{}:", requirement["cwe"][0].as_str().unwrap());
            assert!(extra["metadata"]["cwe"].to_string().contains(&cwe), "{id}");
            let is_quoted =
                items(&requirement["results"]).any(|it| it["message"] == extra["lines"]);
            assert!(!(id.contains("secret") && is_quoted), "{id}");
        }
    }
}
