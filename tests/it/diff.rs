//! `hdf_diff` and `hdf diff`.

use std::fs;
use std::path::{Path, PathBuf};

use proptest::prelude::*;
use proptest::test_runner::TestRunner;
use serde_json::{Value, json};

use crate::support::*;

const WRITES_ON: &[(&str, &str)] = &[("HDF_MCP_ENABLE_WRITES", "1")];

fn folder_of(old: &Value, new: &Value) -> Folder {
    let folder = Folder::new();
    folder.write_json("old.json", old).write_json("new.json", new);
    folder
}

fn arguments(extra: Value) -> Value {
    merged(json!({"from": {"path": "old.json"}, "to": {"path": "new.json"}}), extra)
}

fn diff(old: &Value, new: &Value, extra: Value) -> Value {
    folder_of(old, new).serve().call("hdf_diff", arguments(extra))
}

/// The answer about two lists of requirements.
fn diff_of<const M: usize, const N: usize>(old: [Value; M], new: [Value; N]) -> Value {
    diff(&results(old), &results(new), json!({}))
}

fn passed(id: &str, members: Value) -> Value {
    merged(requirement(id, 0.5, &["passed"]), members)
}

fn baselines<const N: usize>(baselines: [(&str, Vec<Value>); N]) -> Value {
    json!({"baselines": baselines.map(|(name, all)| json!({"name": name, "requirements": all})).to_vec()})
}

fn dated(document: Value, timestamp: &str) -> Value {
    merged(document, json!({"timestamp": timestamp}))
}

/// A finding of one advisory in a package.
fn advisory(package: &str, version: &str, code: &str) -> Value {
    let package = json!({"name": package, "version": version, "ecosystem": "npm"});
    failed("CVE-1", json!({"affectedPackages": [package], "code": code}))
}

fn system() -> Value {
    read_json(fixtures().join("documents/system.json"))
}

fn system_with(change: impl FnOnce(&mut Value)) -> Value {
    let mut system = system();
    change(&mut system);
    system
}

struct Run {
    code: i32,
    stdout: String,
    stderr: String,
}

/// `hdf diff` in this folder, with `old.json` on standard input.
fn command(folder: &Folder, arguments: &str) -> Run {
    let mut hdf = hdf();
    hdf.current_dir(folder.path()).stdin(fs::File::open(folder.path().join("old.json")).unwrap());
    let output = hdf.arg("diff").args(arguments.split_whitespace()).output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    Run { code: output.status.code().unwrap(), stdout, stderr }
}

/// The comparison of two documents, which has to pass the published schema in strict mode.
fn written(old: &Value, new: &Value) -> Value {
    let folder = folder_of(old, new);
    let run = command(&folder, "old.json new.json --json -o out.json");
    assert!(folder.path().join("out.json").exists(), "{}", run.stderr);
    let comparison = read_json(folder.path().join("out.json"));
    let schema =
        folder.serve().request("resources/read", json!({"uri": "hdf://schema/hdf-comparison"}));
    let schema = serde_json::from_str(schema["result"]["contents"][0]["text"].as_str().unwrap());
    jsonschema::validate(&schema.unwrap(), &comparison).unwrap();
    comparison
}

#[test]
fn every_move_between_statuses_has_its_state() {
    let statuses = ["passed", "failed", "error", "notReviewed", "notApplicable"];
    let states = [
        ["", "regressed", "regressed", "regressed", "updated"],
        ["fixed", "", "updated", "updated", "updated"],
        ["fixed", "updated", "", "updated", "updated"],
        ["fixed", "updated", "updated", "", "updated"],
        ["updated", "updated", "updated", "updated", ""],
    ];
    let (mut old, mut new, mut expected) = (Vec::new(), Vec::new(), Vec::new());
    for (from, to) in (0..5).flat_map(|from| (0..5).map(move |to| (from, to))) {
        let id = format!("{from}{to}");
        old.push(requirement(&id, 0.5, &[statuses[from]]));
        new.push(requirement(&id, 0.5, &[statuses[to]]));
        if from != to {
            expected.push(
                json!({"id": id, "state": states[from][to], "changeReasons": ["resultChanged"],
                "oldStatus": statuses[from], "newStatus": statuses[to]}),
            );
        }
    }
    old.insert(0, failed("a", json!({})));
    new.insert(0, failed("A", json!({})));
    expected.push(json!({"id": "A", "state": "new", "changeReasons": [], "newStatus": "failed"}));
    expected
        .push(json!({"id": "a", "state": "absent", "changeReasons": [], "oldStatus": "failed"}));

    let answer = diff(&results(old), &results(new), json!({}));
    assert_eq!(answer["changes"], json!(expected));
    assert_eq!(
        answer["summary"],
        json!({"fixed": 3, "regressed": 3, "new": 1, "absent": 1, "unchanged": 5, "updated": 14,
            "total": 27, "matchedCount": 25, "unmatchedOldCount": 1, "unmatchedNewCount": 1})
    );
    assert_includes(
        &answer,
        json!({"mode": "temporal", "total": 22, "returned": 22, "notice": null, "handle": null, "sha256": null}),
    );
}

#[test]
fn each_difference_has_its_reason() {
    let because = |reason| waiver(json!({"status": "failed", "reason": reason}));
    let overrides = |reasons: &[&'static str]| json!({"statusOverrides": reasons.iter().copied().map(because).collect::<Value>()});
    let package = |name| json!({"affectedPackages": [{"purl": name}]});
    let twice = json!({"results": requirement("", 0.5, &["failed", "failed"])["results"]});
    let cases = [
        (json!({}), twice, vec!["resultChanged"]),
        (json!({}), overrides(&["a"]), vec!["overrideAdded"]),
        (overrides(&["a", "b"]), overrides(&["b"]), vec!["overrideRemoved"]),
        (overrides(&["a"]), overrides(&["b"]), vec!["overrideModified"]),
        (overrides(&["a"]), overrides(&["b", "c"]), vec!["overrideAdded", "overrideModified"]),
        (overrides(&["a", "b"]), overrides(&["b", "a"]), vec![]),
        (json!({}), json!({"impact": 0.9}), vec!["impactChanged"]),
        (json!({"impact": 1}), json!({"impact": 1.0}), vec![]),
        (json!({}), json!({"disposition": "waiver"}), vec!["dispositionChanged"]),
        (json!({"effectiveImpact": 0.1}), json!({}), vec!["effectiveImpactChanged"]),
        (json!({}), json!({"title": "t"}), vec!["metadataChanged"]),
        (json!({}), json!({"tags": {"a": 1}}), vec!["metadataChanged"]),
        (
            json!({}),
            json!({"descriptions": [{"label": "default", "data": "x"}]}),
            vec!["metadataChanged"],
        ),
        (json!({"tags": {"a": 1, "b": 2}}), json!({"tags": {"b": 2, "a": 1}}), vec![]),
        (package("pkg:npm/a@1"), package("pkg:npm/b@1"), vec!["targetChanged"]),
        (package("pkg:npm/@s/a@1"), package("pkg:npm/@s/a@2?x=y"), vec![]),
        (json!({}), json!({"effectiveStatus": "passed"}), vec![]),
    ];
    let numbered = |index: usize, members: &Value| failed(&format!("{index:02}"), members.clone());
    let old = results(cases.iter().enumerate().map(|(index, case)| numbered(index, &case.0)));
    let new = results(cases.iter().enumerate().map(|(index, case)| numbered(index, &case.1)));
    let comparison = written(&old, &new);
    let expected = cases.iter().map(|case| json!({"state": "unchanged", "changeReasons": case.2}));
    assert_includes(&comparison["requirementDiffs"], expected.clone().collect());
    assert_includes(
        &comparison["drift"],
        expected.filter(|entry| entry["changeReasons"] != json!([])).collect(),
    );
}

#[test]
fn an_override_is_judged_at_its_own_document_s_time() {
    let lapsing = waiver(json!({"status": "passed", "expiresAt": "2010-01-01T00:00:00Z"}));
    let scan = results([failed("A", json!({"statusOverrides": [lapsing]}))]);
    let in_year = |year| dated(scan.clone(), &format!("{year}-01-01T00:00:00Z"));
    let changes = |old: &Value, new: &Value| diff(old, new, json!({}))["changes"].take();

    assert_eq!(changes(&in_year(2005), &in_year(2009)), json!([]));
    assert_eq!(changes(&in_year(2010), &in_year(2011)), json!([]));
    assert_includes(
        &changes(&in_year(2005), &in_year(2010)),
        json!([{"state": "regressed", "changeReasons": ["overrideExpired"]}]),
    );
    assert_includes(
        &changes(&in_year(2005), &scan),
        json!([{"state": "regressed", "changeReasons": []}]),
    );
    assert_mentions(&diff(&in_year(2011), &in_year(2005), json!({}))["notice"], &["dated after"]);
}

#[test]
fn full_rows_add_the_title_impacts_and_field_changes() {
    let old = results([failed("A", json!({"title": "Old", "severity": "low"}))]);
    let new = results([failed("A", json!({"impact": 0, "tags": {"x": "y"}}))]);
    assert_eq!(
        diff(&old, &new, json!({"verbosity": "full"}))["changes"],
        json!([{"id": "A", "state": "updated", "changeReasons": ["impactChanged", "metadataChanged"],
        "oldStatus": "failed", "newStatus": "notApplicable", "title": "Old", "baseline": "base",
        "oldImpact": 0.5, "newImpact": 0, "fieldChanges": [
            {"op": "replace", "path": "impact", "oldValue": 0.5, "newValue": 0},
            {"op": "remove", "path": "severity", "oldValue": "low"},
            {"op": "replace", "path": "tags", "oldValue": {}, "newValue": {"x": "y"}},
        ]}])
    );
}

#[test]
fn drift_at_equal_status_is_reported() {
    let answer = diff_of(
        ["A", "B", "C"].map(|id| failed(id, json!({}))),
        [
            failed("A", json!({"impact": 0.9})),
            failed("B", json!({"severity": "critical"})),
            failed("C", json!({})),
        ],
    );
    assert_includes(&answer, json!({"total": 0, "changes": [], "summary": {"unchanged": 3}}));
    assert_mentions(
        &answer["notice"],
        &["2 requirements", "1 impactChanged", "1 severity only", r#""A", "B"."#],
    );
}

#[test]
fn requirements_pair_within_baselines_of_one_name() {
    let (fails, passes) = (|id| failed(id, json!({})), |id| passed(id, json!({})));
    let old = baselines([
        ("one", vec![fails("same"), fails("moves")]),
        ("two", vec![passes("same")]),
        ("two", vec![fails("split")]),
        ("before", vec![fails("renamed")]),
    ]);
    let new = baselines([
        ("after", vec![passes("renamed")]),
        ("two", vec![fails("same"), fails("moves"), fails("split")]),
        ("one", vec![fails("same")]),
    ]);
    assert_includes(
        &diff(&old, &new, json!({}))["changes"],
        json!([
            {"id": "moves", "state": "absent", "baseline": "one"},
            {"id": "moves", "state": "new", "baseline": "two"},
            {"id": "renamed", "state": "fixed", "baseline": "after"},
            {"id": "same", "state": "regressed", "baseline": "two"},
        ]),
    );
}

#[test]
fn an_advisory_pairs_with_itself_in_the_same_package() {
    let answer = diff_of(
        [
            advisory("gone", "1", "monday"),
            advisory("twice", "1", "monday"),
            advisory("twice", "2", "monday"),
            advisory("upgraded", "1", "monday"),
        ],
        [
            advisory("came", "1", "monday"),
            advisory("upgraded", "2", "tuesday"),
            advisory("twice", "2", "tuesday"),
        ],
    );
    assert_includes(
        &answer,
        json!({"summary": {"unchanged": 2}, "notice": null, "changes": [
            {"state": "absent", "packages": ["gone@1"]},
            {"state": "absent", "packages": ["twice@1"]},
            {"state": "new", "packages": ["came@1"]},
        ]}),
    );
}

#[test]
fn other_repeats_pair_on_code_or_title_and_then_in_order() {
    for (same, other) in [("code", "title"), ("title", "code")] {
        let text = |kept, changed| json!({same: kept, other: changed});
        let answer = diff_of(
            [failed("R", text("a", "1")), passed("R", text("b", "2"))],
            [passed("R", text("b", "3")), failed("R", text("a", "4"))],
        );
        assert_includes(&answer, json!({"total": 0, "summary": {"unchanged": 2}}));
    }
    let code = |code| json!({"code": code});
    let answer = diff_of(
        [failed("R", code("a")), passed("R", code("b"))],
        [passed("R", code("c")), failed("R", code("d")), failed("R", code("e"))],
    );
    assert_eq!(column(&answer["changes"], "state"), ["fixed", "regressed", "new"]);
}

#[test]
fn ten_thousand_repeats_pair_in_any_order() {
    let finding = |code: &'static str| move |index: u32| advisory(&index.to_string(), "1", code);
    let old = results((0..10_000).map(finding("monday")));
    let new = results((1..10_000).rev().map(finding("tuesday")));
    assert_includes(
        &diff(&old, &new, json!({})),
        json!({"summary": {"unchanged": 9_999}, "changes": [{"state": "absent", "packages": ["0@1"]}]}),
    );
}

#[test]
fn a_clean_raw_scan_is_explained() {
    let scan = read_json(fixtures().join("grype.json"));
    let clean = merged(scan.clone(), json!({"matches": [], "ignoredMatches": []}));
    let answer = diff(&scan, &clean, json!({}));
    assert_includes(
        &answer,
        json!({"convertedFrom": {"from": "grype", "to": "grype"}, "summary": {"new": 1, "matchedCount": 0}}),
    );
    assert_mentions(&answer["notice"], &["to: No findings", "-no-findings", "not a finding"]);
}

#[test]
fn every_change_is_on_exactly_one_page() {
    let ids: Vec<_> = (0..400).map(|index| format!("V-{index:03}")).collect();
    let folder = folder_of(
        &results(ids.iter().map(|id| failed(id, json!({})))),
        &results(ids.iter().rev().map(|id| passed(id, json!({})))),
    );
    let mut server = folder.serve();
    for verbosity in ["concise", "full"] {
        let arguments = arguments(json!({"verbosity": verbosity}));
        assert_eq!(column(&server.gather("hdf_diff", &arguments, "/changes"), "id"), ids);
        for page in server.pages("hdf_diff", &arguments) {
            assert_includes(
                &page,
                json!({"truncated": true, "total": 400, "summary": {"fixed": 400}}),
            );
        }
    }
    for page in [-1, 99] {
        let answer = server.call("hdf_diff", arguments(json!({"page": page})));
        assert_includes(&answer, json!({"changes": [], "returned": 0, "truncated": true}));
    }
}

#[test]
fn what_cannot_be_compared_is_refused() {
    let folder = folder_of(&results([failed("A", json!({}))]), &system());
    folder.write_json("invalid.json", &results([json!({"id": "A"})])).write("text.txt", "hello");
    let mut server = folder.serve();
    let mut error = |extra| server.error("hdf_diff", arguments(extra));

    let unknown_mode = error(json!({"mode": "fleet", "from": "missing.json"}));
    assert_includes(&unknown_mode, json!({"code": null}));
    assert_mentions(&unknown_mode["nextCall"], &["temporal", "system-drift"]);
    assert_mentions(&error(json!({"to": {}}))["error"], &["to"]);
    for (from, to, code, slot) in [
        ("invalid.json", "missing.json", "DOCUMENT_NOT_FOUND", "to"),
        ("invalid.json", "new.json", "SCHEMA_INVALID", "from"),
        ("old.json", "text.txt", "SCHEMA_INVALID", "to"),
        ("../old.json", "old.json", "PATH_DENIED", "from"),
    ] {
        let expected = json!({"code": code, "details": {"slot": slot}});
        assert_includes(&error(json!({"from": from, "to": to})), expected);
    }
    for (mode, found, other) in
        [("temporal", "system", "system-drift"), ("system-drift", "results", "temporal")]
    {
        let error = error(json!({"mode": mode}));
        let details = json!({"docType": found, "mode": mode});
        assert_includes(&error, json!({"code": "WRONG_DOC_TYPE", "details": details}));
        assert_mentions(&error["nextCall"], &[other]);
    }
}

#[test]
fn components_pair_by_id_and_then_by_name() {
    let component = |name: &str, id: u8, description: &str| {
        json!({"type": "host", "name": name, "description": description,
            "componentId": format!("00000000-0000-4000-8000-00000000000{id}")})
    };
    let of = |components: Value| json!({"name": "Shop", "components": components});
    let old =
        of(json!([component("web", 1, "a"), component("db", 2, "b"), component("gone", 3, "c")]));
    let new =
        of(json!([component("web", 4, "c"), component("front", 1, "a"), component("db", 5, "d")]));
    let answer = diff(&old, &new, json!({"mode": "system-drift", "verbosity": "full"}));
    assert_eq!(
        answer["changes"],
        json!([
            {"name": "db", "state": "updated", "fieldChanges":
                [{"op": "replace", "path": "description", "oldValue": "b", "newValue": "d"}]},
            {"name": "gone", "state": "absent"},
            {"name": "web", "state": "new"},
        ])
    );
    assert_includes(
        &answer,
        json!({"summary": {"unchanged": 1, "matchedCount": 2}, "notice": null}),
    );
    let concise = diff(&old, &new, json!({"mode": "system-drift"}));
    assert_eq!(concise["changes"][0], json!({"name": "db", "state": "updated"}));
}

#[test]
fn changed_root_fields_and_data_flows_are_reported() {
    let new = system_with(|system| {
        system["authorizationStatus"] = json!("revoked");
        let internal = system["dataFlows"][0].clone();
        let outside = json!({"to": {"external": true, "description": "Mail"}});
        system["dataFlows"] =
            json!([merged(internal.clone(), outside), merged(internal, json!({"port": 1}))]);
    });
    let answer = diff(&system(), &new, json!({"mode": "system-drift"}));
    assert_eq!(answer["total"], 0);
    assert_mentions(
        &answer["notice"],
        &[
            r#"authorizationStatus changed from "authorized" to "revoked""#,
            "1 added, 1 removed, 1 updated",
        ],
    );
    assert_includes(
        &written(&system(), &new),
        json!({"comparisonMode": "systemDrift", "matching": null, "requirementDiffs": [],
        "sources": [{"label": "Online shop (old)"}, {"label": "Online shop (new)"}],
        "componentDiffs": [{"name": "orders", "after": new["components"][1]}, {"name": "web-01"}],
        "extensions": {"passthrough": {
            "systemFieldChanges": [{"path": "authorizationStatus", "newValue": "revoked"}],
            "dataFlowChanges": [
                {"state": "updated", "flow": {"port": 1}},
                {"state": "added", "flow": {"to": {"description": "Mail"}}},
                {"state": "removed", "flow": {"port": 443}},
            ],
        }}}),
    );
}

#[test]
fn the_comparison_lists_every_baseline_and_requirement() {
    let (fails, passes) = (|id| failed(id, json!({})), |id| passed(id, json!({})));
    let mut old =
        baselines([("z", vec![fails("A")]), ("y", vec![fails("B")]), ("x", vec![fails("C")])]);
    let mut new =
        baselines([("w", vec![fails("D")]), ("y", vec![fails("B")]), ("z", vec![passes("A")])]);
    old["baselines"][0]["version"] = json!("1");
    new["baselines"][2]["version"] = json!("2");
    assert_includes(
        &written(&old, &new),
        json!({"formatVersion": "1.0.0", "comparisonMode": "temporal", "timestamp": null, "drift": null,
        "matching": {"primaryStrategy": "exactId"}, "summary": {"total": 4},
        "baselineDiffs": [
            {"name": "z", "oldVersion": "1", "newVersion": "2", "state": "updated"},
            {"name": "y", "state": "unchanged"},
            {"name": "x", "state": "absent"},
            {"name": "w", "state": "new"},
        ],
        "requirementDiffs": [
            {"id": "A", "state": "fixed", "baseline": "z", "before": fails("A"), "after": passes("A"),
                "oldEffectiveStatus": "failed", "newEffectiveStatus": "passed", "matchConfidence": 1},
            {"id": "B", "state": "unchanged", "matchStrategy": "exactId", "fieldChanges": []},
            {"id": "C", "state": "absent", "after": null, "matchStrategy": null},
            {"id": "D", "state": "new", "before": null, "newImpact": 0.5},
        ]}),
    );
}

#[test]
fn the_comparison_keeps_unknown_fields_their_order_and_number_spellings() {
    let scan = results([failed("A", json!({"zebra": 111, "aardvark": 222}))]);
    let text = scan.to_string().replace("111", "1.50").replace("222", "1e3");
    let folder = Folder::new();
    folder.write("old.json", &text).write("new.json", &text);
    let written = command(&folder, "old.json new.json -f json").stdout;
    let compact: String = written.split_whitespace().collect();
    assert_eq!(compact.matches(r#""zebra":1.50,"aardvark":1e3"#).count(), 2);
}

#[test]
fn the_comparison_goes_through_the_write_gate() {
    let folder = folder_of(&results([failed("A", json!({}))]), &results([passed("A", json!({}))]));
    let output = folder.path().join("out.json");
    let to_file = arguments(json!({"output": "out.json"}));

    let mut shut = folder.serve();
    let preview = shut.call("hdf_diff", to_file.clone());
    assert_includes(&preview, json!({"writesDisabled": true, "valid": true, "outputPath": null}));
    assert_mentions(&preview["notice"], &["WRITES_DISABLED"]);
    let in_memory = shut.call("hdf_diff", arguments(json!({"dryRun": true})));
    assert_includes(
        &shut.call("hdf_open", json!({"source": {"handle": in_memory["handle"]}})),
        json!({"docType": "comparison", "valid": true}),
    );
    let read_only = [WRITES_ON[0], ("HDF_MCP_TOOLS", "read")];
    let answer = Server::start(folder.path(), &read_only).call("hdf_diff", to_file);
    assert!(answer["writesDisabled"] == true && !output.exists());
    for input in ["old.json", "new.json"] {
        let error = shut.error("hdf_diff", arguments(json!({"output": input, "overwrite": true})));
        assert_eq!(error["code"], "PATH_DENIED");
    }
}

/// One requirement in each state.
fn every_state() -> Folder {
    let (fails, passes) = (|id| failed(id, json!({})), |id| passed(id, json!({})));
    let hostile = json!({"title": "a|<b>\u{1b}[2J"});
    folder_of(
        &results([fails("F"), passes("R"), fails("A"), fails("S"), fails("U")]),
        &results([
            passed("F", hostile),
            fails("R"),
            fails("N"),
            fails("S"),
            requirement("U", 0.5, &["error"]),
        ]),
    )
}

#[test]
fn the_command_prints_a_table_or_markdown_with_harmless_text() {
    let folder = every_state();
    let summary = "1 fixed, 1 regressed, 1 new, 1 absent, 1 updated, 1 unchanged";
    let lines = |flags: &str| -> Vec<_> {
        command(&folder, &format!("- new.json {flags}")).stdout.lines().map(str::to_owned).collect()
    };
    assert_eq!(
        lines("--fixed --new"),
        [
            "STATE  ID  OLD     NEW     REASONS                         TITLE",
            r"fixed  F   failed  passed  resultChanged, metadataChanged  a|<b>\u001b[2J",
            "new    N   -       failed",
            "",
            summary,
        ]
    );
    assert_eq!(
        lines("--fixed -f markdown"),
        [
            "| STATE | ID | OLD | NEW | REASONS | TITLE |",
            "| --- | --- | --- | --- | --- | --- |",
            r"| fixed | F | failed | passed | resultChanged, metadataChanged | a\|\<b\>\\u001b\[2J |",
            "",
            &format!("**{summary}**"),
        ]
    );
    assert_eq!(lines("--stat"), [summary]);
    assert_eq!(lines("--name-only"), ["A", "F", "N", "R", "U"]);
    assert_eq!(lines("--name-only --all"), ["A", "F", "N", "R", "S", "U"]);
    assert_eq!(lines("--name-only --regressed --absent --json"), [r#"["A","R"]"#]);
    assert_eq!(lines("-q"), [""; 0]);
    let json = |flags| serde_json::from_str::<Value>(&lines(flags).concat()).unwrap();
    assert_includes(&json("--stat --json"), json!({"fixed": 1, "total": 6}));
    assert_includes(
        &json("--json --regressed"),
        json!({"summary": {"total": 6}, "requirementDiffs": [{"id": "R"}]}),
    );
}

#[test]
fn the_command_writes_what_it_would_print_but_never_over_an_input() {
    let folder = every_state();
    let read = |name| fs::read_to_string(folder.path().join(name)).unwrap();
    for format in ["table", "json", "markdown"] {
        let compare = format!("old.json new.json -f {format}");
        let run = command(&folder, &format!("{compare} -q -o out"));
        assert_eq!((run.code, &*run.stdout, &*run.stderr), (1, "", ""));
        assert_eq!(read("out"), command(&folder, &compare).stdout);

        let before = read("new.json");
        assert!(command(&folder, &format!("{compare} -o new.json")).stderr.contains("input"));
        assert_eq!(read("new.json"), before);
    }
}

#[test]
fn the_exit_code_tells_the_kind_of_difference() {
    let scan = |statuses: &[&str]| {
        let numbered = statuses.iter().enumerate();
        results(numbered.map(|(id, status)| requirement(&id.to_string(), 0.5, &[status])))
    };
    let old = scan(&["passed", "failed"]);
    let revoked = system_with(|system| system["authorizationStatus"] = json!("revoked"));
    for (old, new, detailed) in [
        (&old, old.clone(), 0),
        (&old, scan(&["failed", "passed"]), 12),
        (&old, scan(&["failed"]), 11),
        (&old, scan(&["passed", "passed", "failed"]), 10),
        (&old, scan(&["passed", "error", "failed"]), 13),
        (&old, scan(&["passed"]), 13),
        (&old, scan(&["passed", "error"]), 14),
        (&system(), system(), 0),
        (&system(), revoked, 14),
    ] {
        let folder = folder_of(old, &new);
        let codes = ["", "--exit-code", "--detailed-exitcode --fixed"]
            .map(|flags| command(&folder, &format!("old.json new.json {flags}")).code);
        assert_eq!(codes, [detailed.min(1), detailed.min(1), detailed], "{new}");
    }
}

#[test]
fn the_command_reports_drift_components_and_refusals() {
    let folder = folder_of(
        &results([failed("A", json!({}))]),
        &results([failed("A", json!({"impact": 1}))]),
    );
    let described = system_with(|system| system["components"][0]["description"] = json!("new"));
    folder.write_json("system.json", &system()).write_json("described.json", &described);

    let drift = command(&folder, "old.json new.json -f markdown");
    assert!(
        drift.code == 0
            && drift.stderr.contains("1 impactChanged")
            && drift.stdout.contains("> Drift")
    );
    let systems = command(&folder, "system.json described.json --no-headers");
    assert_eq!(systems.stdout.lines().next(), Some("updated  web-01  description"));
    for (arguments, code, message) in [
        ("old.json system.json", 1, "type is system"),
        ("old.json new.json --system", 1, "type is results"),
        ("old.json missing.json", 1, "missing.json"),
        ("- -", 2, "standard input"),
    ] {
        let run = command(&folder, arguments);
        assert!(
            run.code == code && run.stdout.is_empty() && run.stderr.contains(message),
            "{}",
            run.stderr
        );
    }
}

/// Few ids, packages and codes, so that most requirements are repeats and many are near twins.
fn any_requirements() -> impl Strategy<Value = Vec<Value>> {
    let status = prop::sample::select(&["passed", "failed", "error", "notReviewed"][..]);
    let one = ("[AB]", status, "[xy]", prop::option::of("[pq]"), 0..2).prop_map(
        |(id, status, code, package, tag)| {
            let mut members = json!({"code": code, "tags": {"tag": tag}});
            if let Some(package) = package {
                members["affectedPackages"] = json!([{"purl": format!("pkg:npm/{package}@1")}]);
            }
            merged(requirement(&id, 0.5, &[status]), members)
        },
    );
    prop::collection::vec(one, 1..20)
}

#[test]
fn order_is_no_change_and_the_summary_adds_up() {
    let folder = Folder::new();
    let server = std::cell::RefCell::new(folder.serve());
    let diff = |old: &[Value], new: &[Value]| {
        folder.write_json("old.json", &results(old.to_vec()));
        folder.write_json("new.json", &results(new.to_vec()));
        server.borrow_mut().call("hdf_diff", arguments(json!({})))
    };
    let shuffled =
        any_requirements().prop_flat_map(|all| (Just(all.clone()), Just(all).prop_shuffle()));
    let check = |((old, reordered), new): ((Vec<_>, Vec<_>), Vec<_>)| {
        let nothing = json!({"total": 0, "notice": null, "summary": {"unchanged": old.len()}});
        assert_includes(&diff(&old, &reordered), nothing);

        let answer = diff(&old, &new);
        let count =
            |name: &str| usize::try_from(answer["summary"][name].as_u64().unwrap()).unwrap();
        let states = column(&answer["changes"], "state");
        for state in ["fixed", "regressed", "new", "absent", "updated"] {
            assert_eq!(count(state), states.iter().filter(|&&each| each == state).count());
        }
        assert_eq!(count("total"), states.len() + count("unchanged"));
        assert_eq!(count("matchedCount") + count("absent"), old.len());
        assert_eq!(count("matchedCount") + count("new"), new.len());
        Ok(())
    };
    TestRunner::new(seeded(100)).run(&(shuffled, any_requirements()), check).unwrap();
}

#[test]
#[ignore = "needs the corpus"]
fn the_reference_server_s_diff_cases() {
    let root = corpus().join("upstream-write");
    let mut server = Server::start(&root, &[]);
    let cases = fs::read_to_string(root.join("cases.jsonl")).unwrap();
    let cases = cases.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let cases: Vec<_> = cases.filter(|case| case["tool"] == "hdf_diff").collect();
    assert_eq!(cases.len(), 3);
    for mut case in cases {
        assert_includes(&server.call("hdf_diff", case["arguments"].take()), case["expect"].take());
    }
    let error =
        server.error("hdf_diff", json!({"from": "diff-system-from.json", "to": "diff-to.json"}));
    assert_eq!(error["code"], "WRONG_DOC_TYPE");
    assert_mentions(&error["nextCall"], &["system-drift"]);
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

#[test]
#[ignore = "needs the corpus"]
fn nothing_in_the_corpus_differs_from_itself() {
    let root = corpus().canonicalize().unwrap();
    let mut server = Server::start(&root, &[]);
    let mut modes = Vec::new();
    let folders = ["hdf", "scans", "upstream-read", "upstream-write"];
    for path in folders.iter().flat_map(|folder| files_under(&root.join(folder))) {
        let opened = server.call("hdf_open", json!({"source": path}));
        let mode = match opened["docType"].as_str().filter(|_| opened["valid"] == true) {
            Some("results") => "temporal",
            Some("system") => "system-drift",
            _ => continue,
        };
        let arguments = json!({"from": path, "to": path, "mode": mode, "dryRun": true});
        let answer = server.call("hdf_diff", arguments);
        assert_includes(&answer, json!({"total": 0, "valid": true}));
        let notice = answer["notice"].as_str().unwrap_or_default();
        assert!(!notice.contains("Drift") && !notice.contains("changed"), "{answer}");
        modes.push(mode);
    }
    assert!(modes.len() > 20 && modes.contains(&"system-drift"), "{modes:?}");
}

#[test]
fn the_comparison_is_written_when_the_gate_is_open() {
    let folder = folder_of(&results([failed("A", json!({}))]), &results([passed("A", json!({}))]));
    let mut server = Server::start(folder.path(), WRITES_ON);
    let to_file = arguments(json!({"output": "out.json"}));
    let preview = server.call("hdf_diff", merged(to_file.clone(), json!({"dryRun": true})));
    let answer = server.call("hdf_diff", to_file.clone());
    assert_includes(&answer, json!({"outputPath": "out.json", "sha256": preview["sha256"]}));
    assert_eq!(read_json(folder.path().join("out.json"))["summary"], answer["summary"]);
    let opened = server.call("hdf_open", json!({"source": {"handle": answer["handle"]}}));
    assert_eq!(opened["docType"], "comparison");
    assert_eq!(server.error("hdf_diff", to_file)["code"], "OUTPUT_EXISTS");
}
