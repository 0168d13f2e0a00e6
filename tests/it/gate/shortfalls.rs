//! Reports that list nothing open, and say in their own way whether that can be trusted.

use serde_json::json;

use super::{Run, gate};
use crate::support::*;

fn gated(scan: &impl ToString) -> Run {
    gate(Folder::new().write("scan", scan.to_string()), "scan")
}

#[track_caller]
fn assert_passes(scan: &impl ToString) {
    let run = gated(scan);
    assert_eq!(run.code, 0, "{}{}", run.stdout, run.stderr);
}

#[track_caller]
fn assert_fails(scan: &impl ToString, why: &str) {
    let run = gated(scan);
    assert!(run.code == 1 && run.stdout.contains(why), "{}{}", run.stdout, run.stderr);
}

#[test]
fn nessus_that_could_not_reach_a_service() {
    let scan = |plugin| {
        format!(
            "<NessusClientData_v2><Report><ReportHost name='h'>\
             <HostProperties><tag name='Credentialed_Scan'>true</tag></HostProperties>\
             <ReportItem pluginID='{plugin}' severity='0'/></ReportHost></Report></NessusClientData_v2>"
        )
    };
    assert_fails(&scan(91_822), "could not log in");
    assert_fails(&scan(122_503), "could not log in");
    assert_fails(&scan(35_705), "lacked the access");
    assert_fails(&scan(10_919), "stopped answering");
    assert_passes(&scan(22_964));
}

#[test]
fn totals_above_what_is_listed() {
    let gosec =
        |found| json!({"GosecVersion": "2", "Issues": [], "Stats": {"files": 3, "found": found}});
    assert_fails(&gosec(2), "lists 0 of its 2 issues");
    assert_passes(&gosec(0));

    let subtests = "<testsuite tests='5'><testcase name='a'/></testsuite>";
    assert_fails(
        &format!("<testsuites>{subtests}<testsuite tests='2'/></testsuites>"),
        "0 of its 2",
    );
    let Run { code, stdout, stderr } = gated(&subtests);
    assert_eq!(code, 0);
    assert_mentions(&(stdout + &stderr).into(), &["counts more tests than it lists"]);
}

#[test]
fn twistlock_that_erred_or_recognised_nothing() {
    let image = |members| json!({"results": [merged(json!({"vulnerabilityDistribution": {"total": 0}}), members)]});
    assert_fails(&image(json!({"distro": "Alpine", "err": "no layers"})), "no layers");
    assert_fails(&image(json!({"distro": "", "packages": []})), "recognised no system");
    assert_passes(&image(json!({"err": "", "packages": [{"name": "left-pad"}]})));
}

#[test]
fn snyk_code_that_could_not_parse() {
    let scan = |kind| {
        let run = json!({"tool": {"driver": {"name": "SnykCode"}}, "results": [],
            "properties": {"coverage": [{"files": 12, "lang": "Java", "type": kind}]}});
        json!({"version": "2.1.0", "runs": [run]})
    };
    assert_fails(&scan("FAILED_PARSING"), "could not parse 12 files");
    assert_passes(&scan("SUPPORTED"));
}

#[test]
fn cyclonedx_closes_only_the_very_version_that_is_unaffected() {
    let bom = |version, state| {
        let affects =
            json!([{"ref": "a", "versions": [{"version": version, "status": "unaffected"}]}]);
        json!({"bomFormat": "CycloneDX", "components": [{"bom-ref": "a", "name": "a", "version": "1.0"}],
            "vulnerabilities": [{"id": "CVE-2020-8203", "affects": affects, "analysis": {"state": state}}]})
    };
    assert_passes(&bom("1.0", ""));
    assert_fails(&bom("1.1", ""), "CVE-2020-8203");
    assert_fails(&bom("1.0", "exploitable"), "CVE-2020-8203");
}

#[test]
fn a_refusal_or_a_wrapped_report_beside_a_clean_scan_fails_the_gate() {
    let report = read_json(fixtures().join("trivy-operator.json"));
    for beside in [
        json!({"message": "Bad credentials", "documentation_url": "https://docs.github.com/rest"}),
        json!({"data": {"repository": null}, "errors": [{"type": "NOT_FOUND", "message": "No."}]}),
        json!({"results": [], "errors": [], "generated_at": "2026-01-01T00:00:00Z", "metrics": {}}),
        json!({"verb": "update", "operatorObject": report.get("items").map_or(&report, |it| &it[0])}),
    ] {
        let folder = Folder::new();
        folder.write_json("scans/clean.json", &results([requirement("A", 0.5, &["passed"])]));
        assert_eq!(gate(&folder, "scans").code, 0);
        folder.write_json("scans/beside.json", &beside);
        assert_eq!(gate(&folder, "scans").code, 1, "{beside}");
    }
}

#[test]
fn a_pass_says_what_nobody_has_reviewed() {
    let checks = [requirement("a", 0.7, &["passed"]), requirement("b", 0.7, &["notReviewed"])];
    let run = gated(&results(checks));
    assert!(run.code == 0 && run.stderr.contains("Nobody has reviewed 1 check"), "{}", run.stderr);
}

#[test]
fn a_scanner_that_rates_nothing_fails_at_any_severity() {
    for name in ["nikto.json", "hipcheck.json"] {
        let run = gate(&Folder::with_fixtures(&[name]), &format!("{name} --fail-on critical"));
        assert_eq!(run.code, 1, "{}{}", run.stdout, run.stderr);
    }
}
