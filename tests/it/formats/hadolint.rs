use serde_json::json;

use super::product::*;

#[test]
fn a_rule_takes_its_worst_finding() {
    let converted = product(None, fixture_text("hadolint.json"));
    assert_eq!(verdicts(&converted), ["DL3008 0.7 failed", "SC2086 0.3 failed"]);
    assert_eq!(
        requirement_of(&converted, "DL3008")["sourceLocation"],
        json!({"ref": "ci/Dockerfile", "line": 2})
    );
    assert_eq!(verdicts(&product("hadolint", "[]")), ["hadolint-no-findings 0 notApplicable"]);
}

#[test]
#[ignore = "needs the corpus"]
fn a_real_report_keeps_each_finding() {
    let (scan, converted) = corpus_product("hadolint/many-dockerfiles.json");
    assert_eq!(results_with(&converted, "failed"), items(&scan).count());
    for found in items(&scan) {
        let levels = json!({"error": 0.7, "warning": 0.5, "info": 0.3, "style": 0.1});
        assert_eq!(
            requirement_of(&converted, text(&found["code"]))["impact"],
            levels[text(&found["level"])]
        );
    }
}
