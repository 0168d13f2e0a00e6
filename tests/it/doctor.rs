//! `hdf doctor`.

use serde_json::{Value, json};

use crate::support::*;

/// The exit code, and the checks by their names.
fn doctor(folder: &Folder, environment: &[(&str, &str)]) -> (i32, Value) {
    let mut command = hdf();
    command.current_dir(folder.path()).args(["doctor", "--json"]).envs(environment.iter().copied());
    let output = command.output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(report["ok"], output.status.success());
    let checks = report["checks"].as_array().unwrap().iter();
    let checks = checks.map(|check| (check["name"].as_str().unwrap(), check.clone()));
    (output.status.code().unwrap(), checks.collect())
}

#[test]
fn it_says_what_the_server_would_see_and_changes_nothing() {
    let folder = Folder::with_fixtures(&["grype.json", "results.json"]);
    let before = folder.snapshot();
    let environment =
        [("HDF_MCP_ENABLE_WRITES", "1"), ("HDF_MCP_TOOLS", "export"), ("HDF_KB_DIR", "kb")];
    let (code, checks) = doctor(&folder, &environment);
    assert_eq!(code, 0);
    assert_includes(
        &checks,
        json!({
            "root": {"status": "ok"},
            "scans": {"status": "ok", "total": 2, "kinds": {"grype": 1, "results": 1}},
            "limits": {"maxSize": 50 << 20, "cacheBytes": 256 << 20},
            "tools": {"tools": ["hdf_export"]},
            "writes": {"status": "ok", "enabled": true},
        }),
    );
    assert_eq!(folder.snapshot(), before);

    let text = hdf().args(["doctor", "--root"]).arg(folder.path()).output().unwrap().stdout;
    assert_mentions(
        &String::from_utf8(text).unwrap().into(),
        &[folder.path().to_str().unwrap(), "✓ scans    2 files: 1 grype, 1 results", "index"],
    );
}

#[test]
fn each_problem_comes_with_its_remedy() {
    let folder = Folder::with_fixtures(&["grype.json"]);
    folder.write("empty/notes.txt", "").write("cut/scan.json", r#"{"matches": ["#);
    let without_write_tools = [("HDF_MCP_ENABLE_WRITES", "1"), ("HDF_MCP_TOOLS", "read")];
    for (environment, exit, name, remedy) in [
        (&[("HDF_MCP_ROOT", "missing")][..], 1, "root", "Set HDF_MCP_ROOT"),
        (&[("HDF_MCP_ROOT", "empty")], 0, "scans", "Set HDF_MCP_ROOT"),
        (&[("HDF_MCP_ROOT", "cut")], 0, "scans", "hdf validate"),
        (&[("HDF_MCP_MAX_SIZE", "1KB")], 0, "scans", "HDF_MCP_MAX_SIZE=1MB"),
        (&[("HDF_MCP_CACHE_BYTES", "1KB")], 0, "scans", "HDF_MCP_CACHE_BYTES=1MB"),
        (&[("HDF_MCP_ENABLE_WRITES", "enabled")], 0, "writes", "Set it to 1"),
        (&without_write_tools, 0, "writes", "HDF_MCP_TOOLS"),
        (&[("HDF_MCP_NOW", PAST)], 0, "clock", "Unset it"),
        (&[("HDF_MCP_MAX_SIZE", "big")], 2, "settings", "300MB"),
    ] {
        let (code, checks) = doctor(&folder, environment);
        let status = if exit == 0 { "warning" } else { "error" };
        assert_eq!((code, &checks[name]["status"]), (exit, &json!(status)), "{checks}");
        assert_mentions(&checks[name]["problems"][0], &[remedy]);
    }
}

#[test]
fn it_does_not_search_a_whole_file_system() {
    let output = hdf().current_dir("/").arg("doctor").output().unwrap();
    let report = String::from_utf8(output.stdout).unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(report.contains("Set HDF_MCP_ROOT") && !report.contains(" scans  "), "{report}");
}

#[test]
#[cfg(feature = "knowledge")]
fn it_tells_an_empty_an_old_and_a_broken_index_apart() {
    let folder = Folder::new();
    let environment = [("HDF_KB_DIR", "kb")];
    let (code, checks) = doctor(&folder, &environment);
    assert_eq!((code, &checks["index"]["status"]), (0, &json!("warning")));
    assert_mentions(&checks["index"]["problems"][0], &["hdf kb sync"]);

    let mut catalogue = read_json(fixtures().join("feeds/kev.json"));
    catalogue["dateReleased"] = "2022-01-01T00:00:00Z".into();
    folder.write_json("kev.json", &catalogue);
    let mut import = hdf();
    import.current_dir(folder.path()).envs(environment).args(["kb", "import", "kev.json"]);
    assert!(import.output().unwrap().status.success());
    let index = doctor(&folder, &environment).1["index"].take();
    let kev = index["feeds"].as_array().unwrap().iter().find(|feed| feed["source"] == "kev");
    assert!(kev.unwrap()["ageDays"].as_u64() > Some(365), "{index}");
    assert_mentions(&index["problems"][0], &["lacks cve, cwe"]);
    assert_mentions(&index["problems"][1], &["Out of date: kev."]);

    folder.write("kb/format", "999");
    let (code, checks) = doctor(&folder, &environment);
    assert_eq!(code, 1);
    assert_mentions(&checks["index"]["problems"][0], &["upgrade hdf"]);
}
