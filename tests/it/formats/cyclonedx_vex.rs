use serde_json::{Value, json};

use super::assert_refused;
use super::product::product;
use super::vex::cleared;
use crate::support::*;

fn entry(state: &str, date: &str, versions: &Value) -> Value {
    json!({"id": "CVE-1-2", "analysis": {"state": state, "lastUpdated": date},
        "affects": [{"ref": "pkg:npm/a", "versions": versions}]})
}

fn document(entries: &[Value]) -> Value {
    json!({"bomFormat": "CycloneDX", "vulnerabilities": entries})
}

#[test]
fn a_claim_about_some_versions_clears_no_others() {
    let versions = json!([{"version": "1"}, {"version": "2", "status": "affected"}, {"range": "vers:npm/>=3"}]);
    let vex = document(&[entry("not_affected", "2026-01-01", &versions)]);
    assert_eq!(cleared(&vex), ["pkg:npm/a@1 pkg:npm/a@vers%3Anpm%2F%3E%3D3"]);
}

#[test]
fn a_later_analysis_cancels_an_earlier_one() {
    let claim = entry("not_affected", "2026-01-01", &json!([{"version": "1"}, {"version": "2"}]));
    let reopened =
        |versions| document(&[entry("exploitable", "2026-02-01", &versions), claim.clone()]);
    assert_eq!(cleared(&reopened(json!([{"version": "2"}]))), ["pkg:npm/a@1"]);
    assert_refused(reopened(json!([{"range": "vers:npm/<9"}])).to_string(), &["cancelled"]);
}

#[test]
#[ignore = "needs the corpus"]
fn real_analyses_keep_their_verdicts() {
    let vex = read_json(corpus().join("scans/cyclonedx-vex/cisa-case-3.json"));
    let expected = vex["vulnerabilities"].as_array().unwrap().iter().filter_map(|found| {
        let statuses = json!({"not_affected": "passed", "resolved": "failed"});
        let status = statuses.get(found["analysis"]["state"].as_str()?)?;
        Some(json!({"requirementId": found["id"], "status": status, "affectedPackages": [{"name": "GHI", "version": "17.4"}]}))
    });
    assert_includes(&product(None, vex.to_string())["overrides"], expected.collect());
}
