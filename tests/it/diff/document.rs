//! The comparison document.

use super::*;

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
