use serde_json::json;

use super::product::product;
use super::vex::cleared;
use crate::support::*;

#[test]
fn a_package_is_cleared_only_in_versions_that_nothing_contradicts() {
    let entry =
        |id, purl| json!({"product_id": id, "product_identification_helper": {"purl": purl}});
    let range = json!({"category": "product_version_range", "name": "<2", "product": entry("OLD", "pkg:npm/b")});
    let products = [entry("ANY", "pkg:npm/a"), entry("ONE", "pkg:npm/a@1")];
    for bucket in ["known_affected", "last_affected", "under_investigation", "fixed"] {
        let vex = json!({"document": {"category": "csaf_vex", "csaf_version": "2.0"},
            "product_tree": {"branches": [range], "full_product_names": products},
            "vulnerabilities": [{"cve": "CVE-1-2", "product_status": {"known_not_affected": ["ANY", "OLD"], bucket: ["ONE"]}}]});
        assert_eq!(cleared(&vex), ["pkg:npm/b@%3C2"], "{bucket}");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn a_real_advisory_keeps_its_flags_and_its_range() {
    let vex = read_json(corpus().join("scans/csaf-vex/secvisogram.json"));
    let expected = vex["vulnerabilities"].as_array().unwrap().iter().map(|found| {
        json!({"requirementId": found["cve"], "status": "passed", "justification": found["flags"][0]["label"],
            "affectedPackages": [{"name": "Secvisogram", "version": "<=1.14.0"}]})
    });
    assert_includes(&product(None, vex.to_string())["overrides"], expected.collect());
}
