use serde_json::{Value, json};

use super::everything;
use super::product::product;
use crate::support::*;

fn fixture() -> Value {
    read_json(fixtures().join("snyk.json"))
}

#[test]
fn an_advisory_has_a_result_for_each_path_and_every_version_it_is_in() {
    let expected = json!([{"id": "SNYK-JS-LODASH-567746", "impact": 0.7, "cwe": ["CWE-1321"],
        "cvss": [{"baseScore": 7.4}], "epss": {"score": 0.0102, "percentile": 0.83},
        "tags": {"cve": ["CVE-2020-8203"]}, "results": [{"status": "failed"}, {"status": "failed"}],
        "affectedPackages": [{"purl": "pkg:npm/lodash@4.17.15", "fixedInVersion": "4.17.19"},
                             {"purl": "pkg:npm/lodash@3.10.1", "fixedInVersion": "3.10.2"}]}]);
    assert_includes(
        &product(None, fixture().to_string())["baselines"][0]["requirements"],
        expected,
    );
}

#[test]
fn a_package_of_the_operating_system_has_the_purl_of_its_binary() {
    let found = json!({"id": "SNYK-DEBIAN12-OPENSSL-1", "packageManager": "debian:12", "packageName": "openssl", "name": "openssl/libssl3", "version": "3.0.9-1"});
    let image = json!({"packageManager": "deb", "vulnerabilities": [found]});
    let package =
        json!({"name": "libssl3", "ecosystem": "deb", "purl": "pkg:deb/debian/libssl3@3.0.9-1"});
    assert_includes(
        &everything(image.to_string())["requirements"][0]["affectedPackages"],
        json!([package]),
    );
}

#[test]
fn a_project_that_was_not_tested_is_never_clean() {
    let error = json!({"ok": false, "error": "Missing node_modules", "path": "/src"});
    let clean = json!({"ok": true, "packageManager": "apk", "vulnerabilities": []});
    let failed = json!({"id": "snyk-scan-failed", "status": "error"});
    let (none, found) = (json!({"id": "snyk-no-findings"}), json!({"status": "failed"}));
    for (report, rows) in [
        (json!([error, clean, fixture()]), json!([failed, none, found])),
        (error, json!([failed])),
        (merged(clean.clone(), json!({"ok": false})), json!([failed])),
        (merged(clean, json!({"applications": [fixture()]})), json!([none, found])),
    ] {
        assert_includes(&everything(report.to_string())["requirements"], rows);
    }
}

#[test]
#[ignore = "needs the corpus"]
fn a_real_project_keeps_every_path() {
    let scan = read_json(corpus().join("scans/snyk/nodejs-goof-remote.json"));
    let product = product(None, scan.to_string());
    let requirements = product["baselines"][0]["requirements"].as_array().unwrap();
    let results = requirements.iter().map(|found| found["results"].as_array().unwrap().len());
    assert_eq!(results.sum::<usize>(), scan["vulnerabilities"].as_array().unwrap().len());
    assert_includes(
        &requirements[1],
        json!({"id": "SNYK-JS-ANSIREGEX-1583908", "impact": 0.7, "effectiveStatus": "failed",
            "cwe": ["CWE-400"], "cvss": [{"baseScore": 7.5}], "tags": {"cve": ["CVE-2021-3807"]}}),
    );
}
