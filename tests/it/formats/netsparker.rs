use serde_json::json;

use super::between;
use super::product::*;
use crate::support::*;

#[test]
fn a_vulnerability_comes_without_its_traffic() {
    let converted = product("invicti", fixture_text("netsparker.xml"));
    assert_eq!(verdicts(&converted), ["5b7d-01 0.9 failed", "5b7d-02 0 notApplicable"]);
    assert_eq!(converted["timestamp"], "2026-03-01T14:15:00Z");
    assert_includes(
        requirements(&converted)[0],
        json!({"cwe": ["CWE-89"], "cvss": [{"baseScore": 10}],
        "refs": [{"url": "https://example.com/sqli"}], "results": [{"startTime": "2026-02-28T23:00:00Z"}]}),
    );
    assert!(!converted.to_string().contains("swordfish"));
}

#[test]
fn only_an_empty_list_is_clean() {
    let on = |inside| {
        verdicts(&product(None, format!("<netsparker-enterprise>{inside}</netsparker-enterprise>")))
    };
    assert_eq!(on("<vulnerabilities/>"), ["netsparker-no-findings 0 notApplicable"]);
    assert_eq!(on("<target/>"), ["netsparker-scan-errors 0.5 error"]);
}

#[test]
#[ignore = "needs the corpus"]
fn a_real_report_keeps_each_vulnerability() {
    let scan = corpus_scan("netsparker/invicti.xml");
    let expected = scan.split("<vulnerability>").skip(1).map(|found| {
        let id = json!(between(found, "<LookupId>", "<"));
        verdict(&id, impact_of(&json!(between(found, "<severity>", "<"))), "failed")
    });
    assert_eq!(verdicts(&product(None, &scan)), expected.collect::<Vec<_>>());
}
