//! Scans that show less than there is.

use super::*;

/// The gate fails for these reasons, and with `--allow-incomplete` passes and still tells them.
#[track_caller]
fn assert_incomplete(folder: &Folder, words: &str, reasons: &[&str], told: &str) {
    let failing = verdict(folder, words, reasons);
    assert_mentions(&failing["reasons"][0]["message"], &[told]);
    let allowing = verdict(folder, &format!("{words} --allow-incomplete"), &[]);
    assert_eq!(allowing["allowed"], failing["reasons"]);
}

fn crashed() -> Value {
    let mut scan = sarif("Lint", &[]);
    scan["runs"][0]["invocations"] = json!([{"executionSuccessful": false}]);
    scan
}

#[test]
fn a_failed_or_partial_scan_fails_unless_it_is_waived() {
    let folder = Folder::with_fixtures(&["semgrep.json"]);
    folder.write_json("crashed.sarif", &crashed());
    let waived = |id| json!({"requirementId": id, "status": "passed"});
    folder.write_json(
        "waivers.json",
        &amendments(["semgrep-scan-errors", "Lint-scan-errors"].map(waived)),
    );
    for (scan, told) in
        [("semgrep.json", "did not complete"), ("crashed.sarif", "waive \"Lint-scan-errors\"")]
    {
        assert_incomplete(&folder, &format!("{scan} --fail-on none"), &["incompleteScan"], told);
        verdict(&folder, &format!("{scan} --fail-on none --amendments waivers.json"), &[]);
    }
}

#[test]
fn a_scan_that_cannot_be_read_fails_on_either_side() {
    let folder = change(&[SQL], &[SQL]);
    folder.write("pr/notes.txt", "This is no scan.");
    verdict(&folder, "pr --base main", &[]);
    folder.write("pr/cut.sarif", &sarif("Other", &[EVAL]).to_string()[..150]);
    assert_incomplete(&folder, "pr --base main", &["unreadable"], "pr/cut.sarif cannot be read");
    assert_incomplete(
        &folder,
        "main --base pr",
        &["incompleteBase"],
        "pr/cut.sarif cannot be read",
    );
}

#[test]
fn a_report_that_holds_only_a_scanner_s_complaint_fails_without_a_base() {
    for name in ["trivy.json", "zap.xml"] {
        let folder = change(&[], &[]);
        folder.write("pr/tsconfig.json", "// Settings\n{\"compilerOptions\": {}}");
        verdict(&folder, "pr", &[]);
        folder.write(&format!("pr/{name}"), "FATAL the database could not be downloaded\n");
        assert_incomplete(&folder, "pr", &["unreadable"], name);
    }
}

#[test]
fn a_walk_that_stops_at_its_limit_fails() {
    let folder = change(&[], &[]);
    folder.write("pr/logs/0.txt", "");
    for number in 1..=50_000 {
        let path = |number| folder.path().join(format!("pr/logs/{number}.txt"));
        std::fs::hard_link(path(0), path(number)).unwrap();
    }
    assert_incomplete(&folder, "pr", &["unreadable"], "stopped at its limit");
}

#[test]
fn nothing_scanned_is_no_pass_but_a_clean_scan_is() {
    let folder = change(&[], &[]);
    folder.write("empty/notes.txt", "This is no scan.");
    folder.write_json("blank.json", &results([requirement("V-1", 0.7, &["notReviewed"])]));
    verdict(&folder, "pr", &[]);
    assert_incomplete(&folder, "empty", &["nothingScanned"], "no scan in \"empty\"");
    assert_incomplete(&folder, "pr empty", &["nothingScanned"], "no scan in \"empty\"");
    assert_incomplete(&folder, "blank.json", &["nothingScanned"], "no check in blank.json");
    assert_incomplete(&folder, "pr --base empty", &["incompleteBase"], "no scan in \"empty\"");
}

#[test]
fn a_tool_or_a_target_of_the_base_may_not_go_missing() {
    let folder = change(&[], &[]);
    folder.write_json("main/other.sarif", &sarif("Other", &[]));
    assert_incomplete(&folder, "pr --base main", &["missingScan"], "Other");

    let folder = Folder::new();
    folder.write_json("main/shop.json", &grype("shop:1", "2020-01-01", &[]));
    folder.write_json("main/cart.json", &grype("cart:1", "2020-01-01", &["CVE-2021-23337"]));
    folder.write_json("pr/shop.json", &grype("shop:2", "2020-02-01", &[]));
    assert_incomplete(&folder, "pr --base main", &["missingScan", "unscanned"], "cart:1");
}

#[test]
fn a_crash_fixes_nothing_and_passes_no_threshold() {
    let folder = change(&[SQL], &[]);
    folder.write_json("pr/code.sarif", &crashed()).write("empty/notes.txt", "");
    folder.write("none.yml", "failed: {total: {max: 0}}");
    assert_includes(
        &verdict(&folder, "pr --base main", &["incompleteScan", "unscanned"]),
        json!({"states": {"fixed": 0, "unscanned": 1}, "unscanned": [{"id": "sql"}]}),
    );
    verdict(&folder, "pr -T none.yml --allow-incomplete", &["threshold"]);
    verdict(&folder, "empty -T none.yml --allow-incomplete", &["threshold", "nothingScanned"]);
}

#[test]
fn a_named_format_leaves_the_other_reports_of_a_folder_as_they_are() {
    let folder = change(&[SQL], &[SQL]);
    // A clean run of TruffleHog prints nothing.
    folder.write("main/secrets.json", "").write("pr/secrets.json", "");
    let passing = verdict(&folder, "pr --base main --from trufflehog", &[]);
    assert_includes(&passing, json!({"scans": 2, "states": {"persisting": 1}}));
}
