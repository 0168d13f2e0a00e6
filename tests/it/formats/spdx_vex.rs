use serde_json::json;

use super::assert_refused;
use super::product::product;
use super::vex::cleared;
use crate::support::*;

#[test]
fn a_withdrawn_or_reopened_assessment_clears_nothing() {
    let fixture = read_json(fixtures().join("spdx-vex.json"));
    let (mut withdrawn, mut reopened) = (fixture.clone(), fixture.clone());
    withdrawn["@graph"][6]["security_withdrawnTime"] = json!("2026-03-06T00:00:00Z");
    reopened["@graph"].as_array_mut().unwrap().push(json!({
        "type": "security_VexUnderInvestigationVulnAssessmentRelationship", "from": "urn:v1", "to": ["urn:shop"],
        "creationInfo": {"created": "2026-03-06T00:00:00Z"}}));
    assert_eq!([fixture, withdrawn, reopened].map(|vex| cleared(&vex).len()), [1, 0, 0]);
}

#[test]
fn an_inventory_of_either_version_is_refused() {
    for inventory in
        [json!({"spdxVersion": "SPDX-2.3"}), json!({"@graph": [{"type": "SpdxDocument"}]})]
    {
        assert_refused(inventory.to_string(), &["inventory", "scan it first"]);
    }
}

#[test]
#[ignore = "needs the corpus"]
fn a_real_graph_resolves_to_cves_and_cpes() {
    let vex = read_json(corpus().join("scans/spdx-vex/sbom-cve-check-abridged.spdx.json"));
    let overrides = json!([
        {"requirementId": "CVE-2024-30002", "status": "passed", "justification": "vulnerable_code_not_in_execute_path",
         "affectedPackages": [{"cpe": "cpe:2.3:a:examplevendor:example-lib:1.0.0:*:*:*:*:*:*:*"}]},
        {"requirementId": "CVE-2024-30003", "type": "poam", "appliedAt": "2026-08-10T16:39:41Z"},
    ]);
    assert_includes(&product(None, vex.to_string())["overrides"], overrides);
}
