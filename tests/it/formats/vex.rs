//! What holds for every VEX format.

use serde_json::{Value, json};

use super::product::product;
use crate::support::*;

/// The purls of each override that says "not affected".
pub fn cleared(vex: &Value) -> Vec<String> {
    let product = product(None, vex.to_string());
    let overrides = product["overrides"].as_array().unwrap().iter();
    overrides
        .filter(|entry| entry["status"] == "passed")
        .map(|entry| column(&entry["affectedPackages"], "purl").join(" "))
        .collect()
}

#[test]
fn three_formats_say_the_same() {
    let overrides = json!([
        {"requirementId": "CVE-2020-8203", "type": "falsePositive", "status": "passed",
         "justification": "vulnerable_code_not_in_execute_path", "reason": "zipObjectDeep is never called.",
         "appliedAt": "2026-03-05T00:00:00Z", "appliedBy": {"identifier": "Shop Security"},
         "affectedPackages": [{"purl": "pkg:npm/lodash@4.17.15"}]},
        {"requirementId": "CVE-2021-23337", "type": "poam", "status": "failed",
         "affectedPackages": [{"purl": "pkg:generic/shop@1.4.0"}]},
    ]);
    for name in ["csaf-vex.json", "cyclonedx-vex.json", "spdx-vex.json"] {
        let product = product(None, read_json(fixtures().join(name)).to_string());
        assert_includes(&product["overrides"], overrides.clone());
    }
}

#[test]
fn an_openvex_product_without_a_purl_does_not_clear_every_product() {
    for product in [
        json!("shop"),
        json!({"@id": "https://shop.example/app"}),
        json!({"hashes": {"sha-256": "00"}}),
        json!({"@id": "pkg:npm/a", "subcomponents": [{"@id": "lib"}]}),
    ] {
        let statement = json!({"vulnerability": "CVE-2020-8203", "status": "not_affected", "products": [product]});
        let purls =
            cleared(&json!({"@context": "https://openvex.dev/ns", "statements": [statement]}));
        assert!(purls[0].starts_with("pkg:generic/"), "{product}: {purls:?}");
    }
}

#[test]
fn hdf_author_takes_each_format_and_a_bom_with_components() {
    for (name, count) in [
        ("openvex.json", 2),
        ("csaf-vex.json", 2),
        ("cyclonedx-vex.json", 2),
        ("spdx-vex.json", 2),
        ("cyclonedx.json", 1),
    ] {
        let folder = Folder::with_fixtures(&[name]);
        let expiry = "2999-01-01T00:00:00Z";
        let arguments = json!({"docType": "amendments", "name": "n", "source": name, "expiresAt": expiry, "output": "out.json"});
        folder.serve_writing().call("hdf_author", arguments);
        let each = json!({"appliedBy": {"type": "system"}, "expiresAt": expiry});
        assert_includes(&folder.read_json("out.json")["overrides"], json!(vec![each; count]));
    }
}

#[test]
#[ignore = "needs the corpus"]
fn real_inventories_are_named_as_such() {
    let mut server = Server::start(&corpus().join("scans"), &[]);
    for file in ["cyclonedx/syft-alpine-inventory.json", "spdx-vex/spdx-2.2-inventory.spdx.json"] {
        let error = server.error("hdf_convert", json!({"source": file}));
        assert_mentions(&error["message"], &["is an inventory", "scan it first"]);
    }
}
