use serde_json::json;

use super::product::*;
use crate::support::*;

#[test]
fn packages_take_their_kind_from_the_inventory() {
    let expected = ["CVE-2022-1271 0.9 failed", "CVE-2022-38752 0.5 failed"];
    let converted = product(None, fixture_text("twistlock.json"));
    assert_eq!(verdicts(&converted), expected);
    assert_includes(
        &converted["baselines"][0]["requirements"],
        json!([
            {"affectedPackages": [{"purl": "pkg:deb/debian/gzip@1.10-4", "fixedInVersion": "1.10-4+deb11u1"}]},
            {"affectedPackages": [{"purl": "pkg:maven/org.yaml/snakeyaml@1.26"}], "cvss": [{"baseScore": 6.5}]},
        ]),
    );
    assert_eq!(verdicts_on(&fixture_json("twistlock.json")["results"][0]), expected);
}

#[test]
fn an_image_is_clean_only_if_nothing_is_counted() {
    let image = |found, checks| json!({"vulnerabilityDistribution": {"total": found}, "complianceDistribution": {"total": checks}});
    let error = "twistlock-scan-errors 0.5 error";
    assert_eq!(
        verdicts_on(&json!({"results": [image(0, 0), image(2, 0), image(0, 1), {"name": "b"}]})),
        ["twistlock-no-findings 0 notApplicable", error, error, error]
    );
}

#[test]
#[ignore = "needs the corpus"]
fn a_real_scan_keeps_each_finding() {
    let (scan, converted) = corpus_product("twistlock/twistcli-image.json");
    let expected = items(&scan["results"][0]["vulnerabilities"])
        .map(|it| verdict(&it["id"], impact_of(&it["severity"]), "failed"));
    assert_eq!(verdicts(&converted), expected.collect::<Vec<_>>());
}
