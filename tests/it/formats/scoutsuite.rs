use serde_json::json;

use super::product::*;

#[test]
fn a_rule_passes_only_if_it_checked_something() {
    let script = fixture_text("scoutsuite.js");
    for saved in [script.replace("=\n", "= "), script.replace("scoutsuite_results =", ""), script] {
        assert_eq!(
            verdicts(&product(None, saved)),
            [
                "iam-group-with-no-users 0.5 notReviewed",
                "iam-root-account-no-mfa 0.7 passed",
                "s3-bucket-no-logging 0.5 failed"
            ]
        );
    }
    assert_eq!(
        verdicts_on(&json!({"last_run": {}, "services": {}})),
        ["scoutsuite-scan-errors 0.5 error"]
    );
}

#[test]
#[ignore = "needs the corpus"]
fn a_real_report_keeps_each_rule() {
    let scan = corpus_scan("scoutsuite/results.js.txt");
    let (found, report) =
        (verdicts(&product(None, &scan)), &values(scan.split_once('=').unwrap().1)[0]);
    for (id, rule) in report["services"]["cloudtrail"]["findings"].as_object().unwrap() {
        let status = if rule["checked_items"] == 0 { "notReviewed" } else { "failed" };
        let impact = if rule["level"] == "danger" { 0.7 } else { 0.5 };
        assert!(found.contains(&verdict(&json!(id), impact, status)), "{id}");
    }
}
