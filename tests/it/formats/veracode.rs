use serde_json::json;

use super::product::*;
use super::{assert_refused, between};
use crate::support::*;

#[test]
fn flaws_of_every_analysis_come_before_advisories() {
    let converted = product(None, fixture_text("veracode.xml"));
    assert_eq!(
        verdicts(&converted),
        ["19 0.7 failed", "8 0.3 failed", "CVE-2022-38752 0.5 failed"]
    );
    assert_includes(
        &converted["baselines"][0]["requirements"],
        json!([
            {"cwe": ["CWE-89"], "sourceLocation": {"ref": "shop/Orders.java", "line": 20}},
            {"sourceLocation": {"ref": "https://shop.example.com/error"}},
            {"cvss": [{"baseScore": 6.5}], "affectedPackages": [{"purl": "pkg:maven/org.yaml/snakeyaml@1.26"}]},
        ]),
    );
}

#[test]
fn a_report_that_counts_flaws_and_lists_none_is_not_clean() {
    let on =
        |open| verdicts(&product(None, format!("<detailedreport flaws_not_mitigated='{open}'/>")));
    assert_eq!(on(0), ["veracode-no-findings 0 notApplicable"]);
    assert_eq!(on(3), ["veracode-scan-errors 0.5 error"]);
    assert_eq!(verdicts(&product(None, "<detailedreport/>")), on(3));
    assert_refused("<summaryreport/>", &["detailedreport"]);
}

#[test]
#[ignore = "needs the corpus"]
fn a_real_report_keeps_each_flaw_and_advisory() {
    let scan = corpus_scan("veracode/detailed-report.xml");
    let converted = product(None, &scan);
    let listed = scan.matches("<flaw ").count() + scan.matches("<vulnerability ").count();
    assert_eq!(results_with(&converted, "failed"), listed);
    let found = verdicts(&converted);
    for category in
        between(&scan, "<severity level=\"4\"", "</severity>").split("<category ").skip(1)
    {
        assert!(
            found.contains(&format!("{} 0.7 failed", between(category, "categoryid=\"", "\"")))
        );
    }
}
