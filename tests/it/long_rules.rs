//! Long lists of names, and many rules, are looked up and not tried one by one. They judge as short ones do.

use serde_json::{Value, json};

use crate::support::*;

fn scan() -> Folder {
    let in_package = |id, name: &str| {
        let purl = format!("pkg:maven/org.example/{name}@1.0?type=jar");
        failed(
            id,
            json!({"affectedPackages": [{"name": name, "version": "1.0", "ecosystem": "maven", "purl": purl}]}),
        )
    };
    let folder = Folder::new();
    folder.write_json(
        "scan.json",
        &results([
            in_package("Grype/CVE-2025-1000", "Zlib"),
            in_package("Grype/CVE-2025-10001", "zlib-extra"),
            in_package("Grype/CVE-2025-2000", "curl"),
            failed(
                "xccdf_mil.disa.stig_rule_SV-100r7_rule",
                json!({"tags": {"stig_id": "RHEL-08-010000"}}),
            ),
        ]),
    );
    folder
}

fn failures(server: &mut Server, rules: &[Value]) -> Vec<String> {
    let question = json!({"source": "scan.json", "threshold": {"inline": {"rules": rules}}});
    let failures = server.gather("hdf_compliance", &question, "/thresholdVerdict/failures");
    serde_json::from_value(failures).unwrap()
}

fn fillers() -> impl Iterator<Item = String> {
    (0..990).map(|number| format!("pkg:maven/org.example.elsewhere/library-number-{number}@1.0.0"))
}

#[test]
fn a_name_among_a_thousand_matches_what_it_matches_alone() {
    let folder = scan();
    let mut server = folder.serve();
    for (field, name, count) in [
        ("id", "cve-2025-1000", 1),
        ("id", "CVE-2025-1*", 2),
        ("id", "*-2000", 1),
        ("id", "SV-100r9", 1),
        ("id", "rhel-08-01000?", 1),
        ("package", "zlib", 1),
        ("package", "org.example:ZLIB*", 2),
        ("package", "org.example:curl@1.0", 1),
        ("package", "pkg:maven/org.example/curl@1.0", 1),
        ("package", "*-extra", 1),
    ] {
        for unit in ["requirements", "findings"] {
            let rule = |names: Value| json!({"name": "r", "where": {field: names}, "count": unit, "max": 0});
            let alone = failures(&mut server, &[rule(json!(name))]);
            assert!(alone[0].starts_with(&format!("r: {count} ")), "{name}: {alone:?}");
            let names = || fillers().chain([name.to_owned()]);
            assert_eq!(failures(&mut server, &[rule(names().collect())]), alone, "{name}");
            let rules: Vec<_> = names().map(|name| rule(json!(name))).collect();
            assert_eq!(failures(&mut server, &rules), alone, "{name}");
        }
    }
}

#[test]
fn a_vulnerability_without_a_package_leaves_every_package_rule_undecided() {
    let folder = Folder::new();
    folder.write_json("scan.json", &results([failed("CVE-2025-1000", json!({}))]));
    let rule = |name| json!({"name": name, "where": {"package": name}, "max": 0});
    let failures = failures(&mut folder.serve(), &["a", "b"].map(rule));
    let undecided = |name| format!("{name}: cannot be judged, no package data for 1 requirement");
    assert_eq!(failures, ["a", "b"].map(undecided));
}
