//! STIG Viewer's two formats and XCCDF, written and then read again.

use super::*;

const FORMATS: [(&str, &str); 3] = [("ckl", "ckl"), ("cklb", "cklb"), ("xccdf", "xccdf.xml")];

/// Has `reviewed.cklb`, with a rule of every status, and severity overrides up and down.
pub(super) fn with_reviewed_checklist() -> Folder {
    let rule = |(number, (status, severity)): (usize, (&str, Option<&str>))| {
        let overrides = severity.map_or(
            json!({}),
            |it| json!({"severity": {"severity": it, "reason": format!("It is {it} <here>.")}}),
        );
        json!({"group_id": format!("V-{number}"), "rule_id_src": format!("SV-{number}r7_rule"),
            "rule_version": format!("SHOP-{number}"), "rule_title": "Lock it", "severity": "medium",
            "discussion": "Why", "check_content": "Look", "fix_text": "Mend", "ccis": ["CCI-000770"],
            "status": status, "overrides": overrides,
            "finding_details": format!("Saw <{number}> & more\r\n\tindented"),
            "comments": format!("Dana's \"note\" on {number}\n\nprüfen")})
    };
    let reviews = [
        ("open", Some("high")),
        ("open", Some("low")),
        ("not_a_finding", None),
        ("not_applicable", None),
        ("not_reviewed", Some("medium")),
    ];
    let stig = json!({"stig_id": "SHOP_STIG", "stig_name": "Shop STIG", "version": "2",
        "release_info": "Release: 5 Benchmark Date: 07 Jun 2023",
        "rules": reviews.into_iter().enumerate().map(rule).collect::<Value>()});
    let host = json!({"host_name": "web-1", "fqdn": "web-1.example.com", "ip_address": "192.0.2.7",
        "mac_address": "00:00:5E:00:53:01"});
    let folder = Folder::new();
    folder.write_json(
        "reviewed.cklb",
        &json!({"cklb_version": "1.0", "target_data": host, "stigs": [stig]}),
    );
    folder
}

/// The checklist that a scan gives after it has been written in this format and read again.
pub(super) fn by_way_of(format: &str, folder: &Folder, scan: &str) -> Value {
    folder.write("between", run(folder, &format!("export {scan} --to {format}")).text());
    run(folder, "export between --to cklb").json()
}

fn rules(checklist: &Value) -> &Value {
    &checklist["stigs"][0]["rules"]
}

#[test]
fn a_checklist_keeps_every_status_comment_and_severity_override() {
    let folder = with_reviewed_checklist();
    let original = folder.read_json("reviewed.cklb");
    for format in ["ckl", "cklb"] {
        let again = by_way_of(format, &folder, "reviewed.cklb");
        assert_includes(&again, original.clone());
        assert_eq!(rules(&again)[2]["overrides"], json!({}), "{format}");
    }
}

#[test]
fn xccdf_keeps_the_stig_the_host_and_each_review_s_status_and_text() {
    let folder = with_reviewed_checklist();
    let original = folder.read_json("reviewed.cklb");
    let again = by_way_of("xccdf", &folder, "reviewed.cklb");
    assert_includes(&again["target_data"], original["target_data"].clone());
    for key in ["stig_id", "stig_name", "version", "release_info"] {
        assert_eq!(column(&again["stigs"], key), column(&original["stigs"], key));
    }
    for key in ["group_id", "rule_id_src", "rule_version", "status"] {
        assert_eq!(column(rules(&again), key), column(rules(&original), key));
    }
    assert_eq!(column(rules(&again), "severity"), ["high", "low", "medium", "medium", "medium"]);
    assert_mentions(&rules(&again)[0]["finding_details"], &["Saw <0> & more", "Dana's \"note\""]);
}

#[test]
fn scap_results_name_the_stig_and_its_release_as_a_checklist_does() {
    let folder = Folder::new();
    folder.write(
        "scap.xml",
        r#"<Benchmark id="xccdf_mil.disa.stig_benchmark_SHOP_STIG"><title>Shop STIG</title>
        <plain-text id="release-info">Release: 3.5 Benchmark Date: 27 Oct 2021</plain-text>
        <version>003.005</version>
        <Group id="xccdf_mil.disa.stig_group_V-1"><Rule id="xccdf_mil.disa.stig_rule_SV-1r2_rule"/></Group>
        <TestResult><target>web-1</target>
        <rule-result idref="xccdf_mil.disa.stig_rule_SV-1r2_rule"><result>fail</result></rule-result>
        </TestResult></Benchmark>"#,
    );
    let ran = run(&folder, "export scap.xml --to cklb");
    let stig = json!({"stig_id": "SHOP_STIG", "version": "3",
        "release_info": "Release: 5 Benchmark Date: 27 Oct 2021",
        "rules": [{"group_id": "V-1", "rule_id_src": "SV-1r2_rule", "status": "open"}]});
    assert_includes(&ran.json(), json!({"stigs": [stig]}));
    assert!(!ran.stderr.contains("no STIG id"), "{}", ran.stderr);
}

#[test]
fn a_label_names_the_stig_of_an_inspec_scan() {
    let control = json!({"id": "V-1", "impact": 0.5, "tags": {"rid": "SV-1r2_rule"},
        "results": [{"status": "failed", "code_desc": "test"}]});
    let folder = Folder::new();
    folder.write_json(
        "inspec.json",
        &json!({"version": "5.22.3", "platform": {"name": "ubuntu", "target_id": "web-1"},
            "profiles": [{"name": "shop", "controls": [control]}]}),
    );
    let unlabelled = run(&folder, "export inspec.json --to cklb");
    assert!(unlabelled.stderr.contains("stigId="), "{}", unlabelled.stderr);

    run(&folder, "convert inspec.json --labels stigId=SHOP_STIG -o labelled.json").text();
    for (format, _) in FORMATS {
        let expected =
            json!({"target_data": {"host_name": "web-1"}, "stigs": [{"stig_id": "SHOP_STIG"}]});
        assert_includes(&by_way_of(format, &folder, "labelled.json"), expected);
    }
}

#[test]
fn statuses_are_those_after_overrides() {
    let folder = with_scans();
    for (format, _) in FORMATS {
        let checklist = by_way_of(format, &folder, "checks.json");
        let expected = ["open", "not_a_finding", "open", "not_reviewed", "not_a_finding"];
        assert_eq!(column(rules(&checklist), "status"), expected, "{format}");
    }
}

#[test]
fn a_live_override_becomes_a_comment_and_an_expired_one_nothing() {
    let overridden = |id, members| failed(id, json!({"statusOverrides": [waiver(members)]}));
    let scan = results([
        overridden("waived", json!({"status": "notApplicable"})),
        overridden("rerated", json!({"type": "riskAdjustment", "impact": {"value": 0.2}})),
        overridden("expired", json!({"status": "passed", "expiresAt": PAST})),
    ]);
    let folder = Folder::new();
    folder.write_json("scan.json", &scan);
    let checklist = by_way_of("ckl", &folder, "scan.json");
    let lowered = json!({"severity": {"severity": "low", "reason": "why"}});
    assert_includes(
        rules(&checklist),
        json!([{"status": "not_applicable"},
            {"status": "open", "severity": "medium", "overrides": lowered},
            {"status": "open", "comments": ""}]),
    );
    assert_mentions(
        &rules(&checklist)[0]["comments"],
        &["waiver", "isso@example.com", "until", "why"],
    );
}

#[test]
fn xccdf_tells_of_an_override_in_the_message() {
    let ran = run(&with_scans(), "export checks.json --to xccdf");
    let fragments =
        ["[passed, reported as failed]", "Override (waiver) to passed by isso@example.com"];
    assert_mentions(&ran.text().into(), &fragments);
}

#[test]
fn a_pass_never_hides_a_failure_of_the_same_rule() {
    let tagged = |id, status| {
        merged(requirement(id, 0.5, &[status]), json!({"tags": {"rid": "SV-1r2_rule"}}))
    };
    let folder = Folder::new();
    folder.write_json(
        "scan.json",
        &results([tagged("V-1", "passed"), tagged("V-1", "failed"), tagged("V-2", "passed")]),
    );
    let ran = run(&folder, "export scan.json --to cklb");
    assert_includes(rules(&ran.json()), json!([{"group_id": "V-1", "status": "open"}]));
    assert!(ran.stderr.contains("share an id"), "{}", ran.stderr);
}

#[test]
fn a_fleet_gives_each_host_a_file_with_its_own_results() {
    let folder = Folder::new();
    let long = "n".repeat(300);
    let hosts =
        [("web-1", "failed"), ("../../db", "passed"), (HOSTILE, "failed"), (&long, "passed")];
    for (number, (host, status)) in hosts.iter().enumerate() {
        let components = json!({"components": [{"type": "host", "name": host}]});
        let scan = merged(results([requirement("V-1", 0.5, &[status])]), components);
        folder.write_json(&format!("fleet/{number}.json"), &scan);
    }
    for (format, extension) in FORMATS.into_iter().chain([("hdf@2", "heimdall.json")]) {
        let outcome =
            run(&folder, &format!("export fleet --to {format} -o {format}/ --json")).json();
        let files: Vec<_> =
            outcome["files"].as_array().unwrap().iter().map(|it| it.as_str().unwrap()).collect();
        assert_eq!(std::fs::read_dir(folder.path().join(format)).unwrap().count(), hosts.len());
        assert_eq!(files[..2], ["web-1", "db"].map(|it| format!("{format}/{it}.{extension}")));

        let read =
            files.iter().map(|file| run(&folder, &format!("export {file} --to cklb")).json());
        let read: Value = read.collect();
        let expected = |host: &str, status| json!({"target_data": {"host_name": host}, "stigs": [{"rules": [{"status": status}]}]});
        assert_includes(&read[0], expected("web-1", "open"));
        assert_includes(&read[1], expected("../../db", "not_a_finding"));
        assert_includes(&read[3], expected(&format!("{}…", &long[..254]), "not_a_finding"));
        let hostile = read[2]["target_data"]["host_name"].as_str().unwrap();
        assert!(hostile.contains("<b>&]]>") && !hostile.contains(char::is_control), "{hostile:?}");
    }
}

#[test]
fn hostile_text_stays_text_without_the_characters_that_xml_forbids() {
    let folder = with_hostile_scan();
    let forbidden = ['\0', '\u{1b}', '\u{ffff}'];
    for format in ["ckl", "xccdf"] {
        let ran = run(&folder, &format!("export scan.json --to {format}"));
        assert!(!ran.text().contains(forbidden) && !ran.text().contains("<b>"), "{format}");
        let again = by_way_of(format, &folder, "scan.json");
        assert_eq!(column(rules(&again), "fix_text"), [HOSTILE.replace(forbidden, "\u{fffd}")]);
    }
    assert_eq!(column(rules(&by_way_of("cklb", &folder, "scan.json")), "fix_text"), [HOSTILE]);
}

#[test]
fn the_same_scan_gives_the_same_bytes() {
    let folder = with_scans();
    for format in ["ckl", "cklb", "xccdf", "hdf@2"] {
        for scan in ["shop.json", "checks.json"] {
            let export = || run(&folder, &format!("export {scan} --to {format}"));
            assert_eq!(export().text(), export().text());
        }
    }
}

#[test]
fn a_checklist_without_rules_is_refused() {
    let folder = with_scans();
    for (format, _) in FORMATS {
        let ran = run(&folder, &format!("export checks.json --to {format} --id absent"));
        assert!(ran.code != 0 && ran.stdout.is_empty(), "{format}");
        assert!(ran.stderr.contains("at least one rule"), "{}", ran.stderr);
    }
}

#[test]
fn a_failed_scan_says_so_in_the_file() {
    let folder = Folder::new();
    folder.write_json("lint.sarif", &failed_scan());
    for (format, _) in FORMATS {
        let ran = run(&folder, &format!("export lint.sarif --to {format}"));
        assert!(ran.text().contains("The scan did not complete."), "{format}");
    }
}

fn describe_asset(folder: &Folder, name: &str, instance: &str) -> Value {
    let asset = json!({"host_name": "web-1", "target_type": "Non-Computing", "role": "Member Server",
        "technology_area": "Database Review", "comments": "Marking: CUI\nIn rack 4",
        "is_web_database": true, "web_db_site": "shop", "web_db_instance": instance});
    let mut checklist = folder.read_json("reviewed.cklb");
    checklist["target_data"] = asset.clone();
    checklist["stigs"][0]["rules"][0]["classification"] = "CUI".into();
    folder.write_json(name, &checklist);
    asset
}

#[test]
fn a_checklist_keeps_its_marking_and_what_it_says_of_the_asset() {
    let folder = with_reviewed_checklist();
    let asset = describe_asset(&folder, "db.cklb", "orders");
    let xml = run(&folder, "export db.cklb --to ckl");
    for part in ["<MARKING>CUI<", "<TARGET_COMMENT>In rack 4<", "<SID_DATA>CUI<"] {
        assert!(xml.text().contains(part), "{part}");
    }
    let again = by_way_of("ckl", &folder, "db.cklb");
    assert_includes(&again["target_data"], asset);
    assert_eq!(rules(&again)[0]["classification"], "CUI");
    for format in ["xccdf", "hdf@2"] {
        assert!(run(&folder, &format!("export db.cklb --to {format}")).text().contains("CUI"));
    }
    assert!(run(&folder, "export db.cklb --to html").stderr.contains("is marked \"CUI\""));
}

#[test]
fn each_database_on_a_host_has_its_own_checklist() {
    let folder = with_reviewed_checklist();
    describe_asset(&folder, "a.cklb", "orders");
    describe_asset(&folder, "b.cklb", "users");
    run(&folder, "export a.cklb b.cklb --to cklb -o out/").text();
    for (file, instance) in [("out/web-1.cklb", "orders"), ("out/web-1-2.cklb", "users")] {
        assert_eq!(folder.read_json(file)["target_data"]["web_db_instance"], instance);
    }
}

#[test]
fn a_scan_of_a_folder_is_named_after_its_file() {
    let mut scan = results([failed("one", json!({}))]);
    scan["components"] = json!([{"type": "repository", "name": "."}]);
    let folder = Folder::new();
    folder.write_json("shop-code.json", &scan);
    let checklist = run(&folder, "export shop-code.json --to cklb").json();
    assert_eq!(checklist["target_data"]["host_name"], "shop-code");
}

#[test]
fn scans_that_name_only_their_platform_are_not_one_host() {
    let (folder, report) = (Folder::new(), std::fs::read(fixtures().join("inspec.json")).unwrap());
    folder.write("fleet/web-01.json", &report).write("fleet/web-02.json", &report);
    let mut server = folder.serve_writing();
    for tool in ["hdf_search", "hdf_compliance"] {
        let answer = server.call(tool, json!({"sources": ["fleet"]}));
        assert_mentions(&answer["notice"], &["2 scans call their host \"ubuntu\""]);
    }
    run(&folder, "export fleet --to cklb -o out/").text();
    for host in ["web-01", "web-02"] {
        assert_eq!(folder.read_json(&format!("out/{host}.cklb"))["target_data"]["host_name"], host);
    }
}
