use serde_json::json;

use super::product::*;
use crate::support::*;

#[test]
fn a_dependency_has_its_purl_and_the_nearest_fix() {
    let converted = product("gitlab-sast", fixture_text("gitlab.json"));
    assert_eq!(verdicts(&converted), ["a1f0 0.7 failed", "77c1 0.5 failed"]);
    assert_includes(
        requirement_of(&converted, "a1f0"),
        json!({"cwe": ["CWE-1321"], "tags": {"cve": ["CVE-2020-8203"]},
        "affectedPackages": [{"purl": "pkg:npm/lodash@4.17.15", "fixedInVersion": "4.17.19"}]}),
    );
}

#[test]
fn each_scan_type_says_where_and_keeps_secrets_out() {
    let image = json!({"image": "shop:1.4", "operating_system": "debian:12", "dependency": {"package": {"name": "apt"}, "version": "2.6"}});
    for (kind, location, expected) in [
        (
            "secret_detection",
            json!({"file": ".env", "start_line": 3, "end_line": "3"}),
            "File: .env | Line: 3",
        ),
        (
            "sast",
            json!({"file": "a.py", "start_line": 3, "end_line": 5, "method": "run"}),
            "File: a.py | Line: 3-5 | Method: run",
        ),
        (
            "dast",
            json!({"hostname": "https://example.com", "path": "/a", "method": "GET", "param": ""}),
            "URL: https://example.com/a | Method: GET",
        ),
        ("container_scanning", image, "Image: shop:1.4 | Package: apt@2.6"),
        (
            "coverage_fuzzing",
            json!({"crash_type": "overflow"}),
            r#"Location: {"crash_type":"overflow"}"#,
        ),
    ] {
        let finding = json!({"id": 1, "location": location, "raw_source_code_extract": "swordfish", "evidence": {"request": {"body": "swordfish"}}});
        let converted = product(
            None,
            json!({"vulnerabilities": [finding], "scan": {"type": kind}}).to_string(),
        );
        assert_eq!(requirement_of(&converted, "1")["results"][0]["codeDesc"], expected);
        assert!(!converted.to_string().contains("swordfish"));
    }
}

#[test]
fn only_a_scan_that_succeeded_is_clean() {
    let scan = |status| json!({"vulnerabilities": [], "scan": {"type": "sast", "status": status}});
    assert_eq!(verdicts_on(&scan("failure")), ["gitlab-scan-errors 0.5 error"]);
    for clean in
        [scan("success"), json!({"version": "2.3", "vulnerabilities": [], "remediations": []})]
    {
        assert_eq!(verdicts_on(&clean), ["gitlab-no-findings 0 notApplicable"]);
    }
}

#[test]
#[ignore = "needs the corpus"]
fn a_real_report_keeps_each_finding() {
    let (scan, converted) = corpus_product("gitlab/dependency-scanning-v15.json");
    let expected = items(&scan["vulnerabilities"]).map(|found| {
        let impact =
            if found["severity"] == "Unknown" { 0.5 } else { impact_of(&found["severity"]) };
        verdict(&found["id"], impact, "failed")
    });
    assert_eq!(verdicts(&converted), expected.collect::<Vec<_>>());
}
