use serde_json::json;

use super::product::*;
use super::{assert_refused, everything};
use crate::support::*;

#[test]
fn cases_at_every_depth() {
    let rows = json!([
        {"id": "Login.locks", "status": "failed", "severity": "medium", "baseline": "Shop", "sourceLocation": {"ref": "login_test.py", "line": 8}},
        {"id": "Token.expires", "status": "passed"},
        {"id": "Token.rotates", "status": "error"},
        {"id": "audit", "status": "notReviewed"},
    ]);
    assert_includes(
        &everything(fixture_text("junit.xml")),
        json!({"convertedFrom": "junit", "requirements": rows}),
    );
}

#[test]
fn what_did_not_run_or_failed_elsewhere_is_no_pass() {
    for (report, statuses) in [
        ("<testsuites/>", &["notReviewed"][..]),
        ("<testsuite errors='1'/>", &["error"]),
        ("<testsuite><testcase name='a'/><error/></testsuite>", &["passed", "error"]),
        ("<testsuite><testcase name='a' status='notrun'/></testsuite>", &["notReviewed"]),
        ("<testsuite><testcase name='a'><skipped/><failure/></testcase></testsuite>", &["failed"]),
    ] {
        assert_eq!(column(&everything(report)["requirements"], "status"), statuses, "{report}");
    }
    assert_refused("<testsuite><testcase name='a'/>", &["truncated"]);
}

#[test]
#[ignore = "needs the corpus"]
fn real_reports_keep_every_outcome() {
    for file in ["junit/phpunit-nested.xml", "junit/pulsar.xml", "junit/pytest.xml"] {
        let scan = corpus_scan(file);
        let converted = product("junit", &scan);
        let [cases, failed, skipped] =
            ["<testcase", "<failure", "<skipped"].map(|tag| scan.matches(tag).count());
        let found =
            ["passed", "failed", "notReviewed"].map(|status| results_with(&converted, status));
        assert_eq!(found, [cases - failed - skipped, failed, skipped], "{file}");
    }
    assert_includes(
        requirement_of(
            &product("junit", corpus_scan("junit/phpunit-nested.xml")),
            "CommentsTest.testGoodDoc",
        ),
        json!({"impact": 0.5, "sourceLocation": {"line": 12}, "results": [{"runTime": 0.005_093}]}),
    );
}
