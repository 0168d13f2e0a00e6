use super::*;

fn add(folder: &Folder, file: &str, words: &str, code: i32) -> Run {
    run(folder, &format!("amend add {file} --results fleet {words} {DECISION} --json"), code)
}

#[test]
fn extending_keeps_the_chain_and_shows_only_what_is_newly_closed() {
    let folder = fleet();
    let first = add(&folder, "w.json", "--id CVE-2023-0286 --target shop --type waiver", 0).json();
    assert_eq!(column(&first["closed"], "target"), ["shop:1.4"; 2]);
    let second = add(&folder, "w.json", "--id CVE-2023-0286 --type falsePositive", 0).json();
    assert_includes(&second, json!({"override": 2, "matchedFindingCount": 4}));
    assert_eq!(column(&second["closed"], "target"), ["billing:2.0"; 2]);
    run(&folder, "validate --strict w.json", 0);
    run(&folder, "amend verify w.json", 0).says("the chain holds");

    let tampered = text_of(&folder, "w.json").replacen("Unreachable", "Whatever", 1);
    folder.write("w.json", &tampered);
    run(&folder, "amend verify w.json", 1).says("the chain is broken");
    add(&folder, "w.json", "--id CVE-2021-44228 --type waiver", 1).says("the chain is broken");
    assert_eq!(text_of(&folder, "w.json"), tampered);
}

#[test]
fn an_image_without_a_tag_is_every_release_and_with_one_only_that() {
    let folder = fleet();
    add(&folder, "all.json", "--id CVE-2021-44228 --target shop --type waiver", 0);
    add(&folder, "one.json", "--id CVE-2021-44228 --target shop:1.4 --type waiver", 0);
    folder.write("next.json", text_of(&folder, "fleet/shop.json").replace("shop:1.4", "shop:1.5"));
    for (file, open) in [("all.json", 4), ("one.json", 5)] {
        let found = run(&folder, &format!("search next.json --amendments {file} --json"), 0);
        assert_eq!(found.json()["total"], open, "{file}");
    }
}

#[test]
fn each_type_has_its_usual_status() {
    let folder = fleet();
    for words in [
        "waiver",
        "falsePositive",
        "attestation",
        "poam",
        "inherited --status notApplicable",
        "riskAdjustment --impact 0.2",
        "operationalRequirement",
    ] {
        add(&folder, "w.yml", &format!("--id CVE-2021-44228 --type {words}"), 0);
    }
    let listed = run(&folder, "amend list w.yml --json", 0).json();
    let statuses: Value =
        listed["overrides"].as_array().unwrap().iter().map(|it| it["status"].clone()).collect();
    assert_eq!(
        statuses,
        json!(["notApplicable", "passed", "passed", "failed", "notApplicable", null, null])
    );
    run(&folder, "validate --strict w.yml", 0);
    run(&folder, "amend verify w.yml", 0).says("7 overrides, none expired, the chain holds");
}

#[test]
fn what_cannot_be_added_is_refused_with_its_reason_and_nothing_is_written() {
    let folder = fleet();
    folder.write("vex.json", std::fs::read(fixtures().join("openvex.json")).unwrap());
    let entry = accepting(json!({"requirementId": "CVE-2021-44228"}));
    folder.write("brackets.yaml", format!("name: ours # kept\noverrides: [{entry}]\n"));
    let before = folder.snapshot();
    for (file, words, code, why) in [
        ("w.json", "--id CVE-1999-0001 --type waiver", 1, "no requirement has this id"),
        ("w.json", "--finding f1-000000000000 --type waiver", 1, "has the fingerprint"),
        ("w.json", "--finding f1-6d5f23bec43c --target billing --type waiver", 1, "other targets"),
        ("w.json", "--id CVE-2021-44228 --target shop:9 --type waiver", 1, "\"shop:1.4\""),
        ("w.json", "--id CVE-2021-44228 --type inherited", 2, "--status"),
        ("w.json", "--id CVE-2021-44228 --type riskAdjustment", 2, "--impact"),
        ("w.json", "--type waiver", 2, "--finding"),
        ("vex.json", "--id CVE-2021-44228 --type waiver", 1, "openvex"),
        ("results.json", "--id CVE-2021-44228 --type waiver", 1, "not amendments"),
        ("brackets.yaml", "--id CVE-2021-44228 --type waiver", 1, "layout would be lost"),
    ] {
        add(&folder, file, words, code).says(why);
    }
    let until = "amend add w.json --results fleet --id CVE-2021-44228 --type waiver --reason r --by me --expires";
    run(&folder, &format!("{until} 2001-01-01"), 2).says("has passed");
    run(&folder, &format!("{until} soon"), 2).says("90d");
    assert!(folder.snapshot() == before);
    run(&folder, &format!("{until} 2999-01-01"), 0)
        .says("2999-01-01T23:59:59Z")
        .says("more than a year");
}

#[test]
fn extending_yaml_keeps_every_byte_of_it() {
    let head = "# Reviewed monthly.\nname: Ours\noverrides:\n# See the ticket.\n- type: waiver # for now\n  \
        requirementId: CVE-2023-42366\n  status: passed\n  reason: |\n    No shell\n    # is shipped.\n  \
        appliedBy: {type: simple, identifier: no}\n  appliedAt: 2020-01-01T00:00:00Z\n  expiresAt: 2999-01-01T00:00:00Z\n";
    let tail = "\n# Who owns this file.\nlabels:\n  team: shop\n";
    for newline in ["\n", "\r\n"] {
        let (folder, head, tail) =
            (fleet(), head.replace('\n', newline), tail.replace('\n', newline));
        folder.write("w.yaml", format!("{head}{tail}"));
        let reason = "1.10:\n-\"x\"\t#\u{85}é\\";
        let words = "amend add w.yaml --results fleet --id CVE-2021-44228 --type waiver --by me --expires 1y";
        let added = run(&folder, &format!("{words} --reason {reason}"), 0);
        assert!(!added.stderr.contains("more than a year"));

        let text = text_of(&folder, "w.yaml");
        assert!(text.starts_with(&head) && text.ends_with(&tail), "{text}");
        assert_eq!(text.matches('\n').count(), text.matches(newline).count());
        let listed = run(&folder, "amend list w.yaml --json", 0).json();
        assert_includes(&listed["overrides"], json!([{"appliedBy": "no"}, {"reason": reason}]));
        run(&folder, "amend verify w.yaml", 0).says("the chain holds");
    }
}

#[test]
fn a_file_without_a_chain_stays_usable() {
    let folder = fleet();
    let entries =
        ["CVE-2023-42366", "CVE-2023-38546"].map(|id| accepting(json!({"requirementId": id})));
    folder.write_json("w.json", &amendments(entries));
    add(&folder, "w.json", "--id CVE-2021-44228 --type waiver", 0).says("no chain");
    run(&folder, "amend verify w.json", 0).says("3 overrides, none expired, no chain");
}

#[test]
fn a_waiver_for_all_hosts_says_that_it_takes_passes_away() {
    let folder = Folder::new();
    for (host, status) in [("web", "passed"), ("db", "failed")] {
        folder.write_json(
            &format!("scans/{host}.json"),
            &results([requirement("a", 0.5, &[status])]),
        );
    }
    let words = format!("amend add w.yaml --results scans --id a --type waiver {DECISION}");
    run(&folder, &words, 0).says("takes the pass from 1 finding");
    run(&folder, "show scans a --index 1", 0).says("passed");
}
