use serde_json::json;

use super::product::*;
use crate::support::*;

#[test]
fn an_issue_without_an_id_goes_by_its_summary() {
    let converted = product("xray", fixture_text("jfrog-xray.json"));
    assert_eq!(
        verdicts(&converted),
        ["5a5eeb346c6ba3f62e05c979d74d39ad 0.7 failed", "XRAY-1001 0.3 failed"]
    );
    assert_includes(
        &converted["baselines"][0]["requirements"],
        json!([
            {"cvss": [{"baseScore": 7.4, "source": "CVE-2020-8203"}], "affectedPackages": [{"fixedInVersion": "4.17.19"}, {"fixedInVersion": "3.10.2"}]},
            {"affectedPackages": [{"purl": "pkg:deb/debian/zlib1g@1%3A1.2.13-1"}]},
        ]),
    );
}

#[test]
fn an_empty_page_is_clean_only_if_nothing_is_counted() {
    assert_eq!(
        verdicts_on(&json!({"total_count": 0, "data": []})),
        ["jfrog-xray-no-findings 0 notApplicable"]
    );
    assert_eq!(
        verdicts_on(&json!({"total_count": 4, "data": []})),
        ["jfrog-xray-scan-errors 0.5 error"]
    );
}

#[test]
#[ignore = "needs the corpus"]
fn a_real_export_keeps_each_entry_and_says_that_it_is_partial() {
    let (scan, converted) = corpus_product("jfrog-xray/sample.json");
    assert_eq!(results_with(&converted, "failed"), items(&scan["data"]).count());
    assert_mentions(&converted["baselines"][0]["statusMessage"], &["27 of its 30"]);
    for entry in items(&scan["data"]) {
        let found = requirements(&converted).into_iter().find(|it| it["title"] == entry["summary"]);
        assert_eq!(found.unwrap()["impact"], impact_of(&entry["severity"]));
    }
}
