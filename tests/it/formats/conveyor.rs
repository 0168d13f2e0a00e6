use serde_json::json;

use super::product::*;
use crate::support::*;

#[test]
fn a_file_s_score_is_its_impact() {
    let converted = product(None, fixture_text("conveyor.json"));
    assert_eq!(
        verdicts(&converted),
        [format!("{} 0 notApplicable", "a".repeat(64)), format!("{} 1 failed", "b".repeat(64))]
    );
    assert_eq!(requirements(&converted)[1]["title"], "invoice.exe");
}

#[test]
fn a_submission_with_gaps_is_never_clean() {
    let harmless = json!({"results": {"k": {"result": {"score": 0}}}});
    for gap in [json!({"errors": {"j": {}}}), json!({"state": "submitted"})] {
        let report = json!({"api_response": merged(harmless.clone(), gap)});
        assert_eq!(verdicts_on(&report), ["k 0 notApplicable", "conveyor-scan-errors 0.5 error"]);
    }
}

#[test]
#[ignore = "needs the corpus"]
fn a_real_submission_fails_each_file_that_scored() {
    let (scan, converted) = corpus_product("conveyor/sample-results.json");
    let found = verdicts(&converted);
    for result in scan["api_response"]["results"].as_object().unwrap().values() {
        let impact = result["result"]["score"].as_f64().unwrap() / 1000.0;
        let status = if impact > 0.0 { "failed" } else { "notApplicable" };
        assert!(found.contains(&verdict(&result["sha256"], impact, status)), "{result}");
    }
}
