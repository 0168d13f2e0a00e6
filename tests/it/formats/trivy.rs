use serde_json::{Value, json};

use super::product::product;
use super::{assert_refused, everything};
use crate::support::*;

fn fixture() -> Value {
    read_json(fixtures().join("trivy.json"))
}

#[test]
fn four_kinds_of_finding_and_one_advisory_in_two_places() {
    let lodash = |path| {
        json!({"id": "Trivy/CVE-2020-8203", "status": "failed", "severity": "high", "cwe": ["CWE-1321"],
            "cvss": [{"version": "3.1", "baseScore": 7.4, "source": "nvd"}], "tags": {"cve": ["CVE-2020-8203"]},
            "affectedPackages": [{"purl": "pkg:npm/lodash@4.17.15", "fixedInVersion": "4.17.19"}],
            "sourceLocation": {"ref": path}})
    };
    let rows = json!([
        lodash("app/package.json"),
        lodash("admin/package.json"),
        {"id": "Trivy/DS002", "status": "failed", "severity": "medium", "sourceLocation": {"line": 2}},
        {"id": "Trivy/AVD-DS-0001", "status": "passed", "severity": "low"},
        {"id": "Trivy/secret/github-pat@Dockerfile:4", "status": "failed", "severity": "critical"},
        {"id": "Trivy/license/busybox/GPL-2.0", "status": "failed", "tags": {"severity_rating": "unrated"}},
    ]);
    assert_includes(&everything(fixture().to_string())["requirements"], rows);
}

#[test]
fn no_unmasked_line_reaches_the_product() {
    assert!(fixture().to_string().contains("unmasked-example"));
    let product = product(None, fixture().to_string()).to_string();
    assert!(product.contains("ENV TOKEN=********") && !product.contains("unmasked-example"));
}

#[test]
fn clean_early_and_cluster_reports() {
    let target = json!({"Target": "t", "Vulnerabilities": [{"VulnerabilityID": "CVE-1-2"}]});
    let found = json!({"id": "Trivy/CVE-1-2", "status": "failed"});
    let resources =
        json!([{"Kind": "Pod", "Results": [target]}, {"Kind": "Pod", "Error": "no image"}]);
    for (report, rows) in [
        (json!({"SchemaVersion": 2, "ArtifactName": "."}), json!([{"id": "trivy-no-findings"}])),
        (json!([target]), json!([found])),
        (json!({"ClusterName": "c", "Resources": resources}), json!([found, {"status": "error"}])),
    ] {
        assert_includes(&everything(report.to_string())["requirements"], rows);
    }
    let nameless = json!([{"Target": "t", "Vulnerabilities": [{}]}]);
    assert_refused(nameless.to_string(), &["VulnerabilityID"]);
}

#[test]
fn interchange_formats_are_handed_over_and_others_refused() {
    let mut server = Server::on_fixtures();
    for (from, format) in
        [("trivy", "sarif"), ("trivy", "cyclonedx"), ("trivy", "asff"), ("snyk", "sarif")]
    {
        let arguments = json!({"source": format!("{format}.json"), "from": from});
        assert_eq!(server.call("hdf_convert", arguments)["convertedFrom"], format);
    }
    for from in ["trivy", "snyk"] {
        let error = server.error("hdf_convert", json!({"source": "grype.json", "from": from}));
        assert_mentions(&error["message"], &["report has"]);
    }
}

#[test]
#[ignore = "needs the corpus"]
fn a_real_image_keeps_every_vulnerability() {
    let scan = read_json(corpus().join("scans/trivy/juice-shop-v12.json"));
    let targets = scan["Results"].as_array().unwrap().iter();
    let found = targets.filter_map(|target| target["Vulnerabilities"].as_array()).flatten();
    let expected: Vec<_> = found
        .map(|found| {
            let impacts = json!({"CRITICAL": 0.9, "HIGH": 0.7, "MEDIUM": 0.5, "LOW": 0.3, "UNKNOWN": 0.5});
            json!({"id": format!("Trivy/{}", found["VulnerabilityID"].as_str().unwrap()),
                "impact": impacts[found["Severity"].as_str().unwrap()], "cwe": found["CweIDs"],
                "affectedPackages": [{"purl": found["PkgIdentifier"]["PURL"]}], "results": [{"status": "failed"}]})
        })
        .collect();
    let product = product(None, scan.to_string());
    let all = product["baselines"][0]["requirements"].as_array().unwrap().iter();
    let vulnerabilities = all.filter(|found| found["tags"]["class"] != "secret");
    assert_includes(&vulnerabilities.cloned().collect(), json!(expected));
}
