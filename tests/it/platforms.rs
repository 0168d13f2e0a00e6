//! What differs on Windows and macOS. Most of these pass on Linux as a matter of course, and are here
//! for `conformance/windows/run` and the release workflow.

use serde_json::json;

use crate::folders::{json_of, run};
use crate::support::*;

/// Two scans that differ only in their folder, of which the second has a failure.
fn two_hosts() -> Folder {
    let folder = Folder::new();
    folder
        .write_json("scans/db/scan.json", &results([requirement("a", 0.7, &["passed"])]))
        .write_json("scans/web/scan.json", &results([requirement("b", 0.7, &["failed"])]));
    folder
}

#[test]
fn files_with_one_name_in_two_folders_are_two_files() {
    let folder = two_hosts();
    assert_includes(&json_of(&folder, "gate scans"), json!({"pass": false, "scans": 2}));
    let (code, _, stderr) =
        run(&folder, "export scans/db/scan.json --to csv -o scans/web/scan.json");
    assert_eq!(code, 0, "{stderr}");
}

#[test]
fn paths_that_are_found_have_slashes() {
    let folder = two_hosts();
    let mut server = folder.serve();
    for path in ["scans", "scans/*/*.json", "**/scan.json"] {
        let listed = server.call("hdf_list", json!({"path": path}));
        assert_eq!(
            column(&listed["documents"], "path"),
            ["scans/db/scan.json", "scans/web/scan.json"]
        );
    }
    let (_, listing, _) = run(&folder, &format!("list scans{}web", std::path::MAIN_SEPARATOR));
    assert!(listing.contains("scans/web/scan.json"), "{listing}");
}

#[test]
fn commands_expand_the_wildcards_that_a_shell_left() {
    let folder = Folder::with_fixtures(&["waivers.json", "results.json"]);
    assert_eq!(
        json_of(&folder, "amend list waiv*.json"),
        json_of(&folder, "amend list waivers.json")
    );
    assert_eq!(json_of(&folder, "evidence build --results res*.json -o p.json")["itemCount"], 1);
    let (code, stdout, _) = run(&folder, "amend verify none*.json");
    assert!(code == 1 && stdout.contains("does not exist"), "{stdout}");
}

#[cfg(feature = "knowledge")]
#[test]
fn feeds_are_imported_by_a_wildcard() {
    let folder = Folder::with_fixtures(&["feeds/cwe.xml", "feeds/kev.json"]);
    let mut command = hdf();
    command.args(["kb", "import", "feeds/*", "--json"]).env("HDF_KB_DIR", "index");
    let output = command.current_dir(folder.path()).output().unwrap();
    let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(report["loaded"].as_object().unwrap().keys().collect::<Vec<_>>(), ["cwe", "kev"]);
}

#[test]
fn the_files_that_macos_keeps_attributes_in_are_no_scans() {
    let folder = two_hosts();
    folder.write("scans/db/._scan.sarif", b"\x00\x05\x16\x07\x00\x02\x00\x00Mac OS X        ");
    assert_includes(&json_of(&folder, "gate scans/db"), json!({"pass": true, "scans": 1}));
}

/// On macOS, a server that is started in `/tmp/scans` finds itself in `/private/tmp/scans`.
#[cfg(unix)]
#[test]
fn a_path_may_reach_the_root_through_a_link() {
    let outer = Folder::new();
    let scan = results([requirement("a", 0.7, &["failed"])]);
    for name in ["private/scans/a.json", "private/secret.json", "other/scans/a.json"] {
        outer.write_json(name, &scan);
    }
    let path = |rest: &str| outer.path().join(rest);
    std::os::unix::fs::symlink(path("private"), path("tmp")).unwrap();
    for root in ["private/scans", "tmp/scans"] {
        let mut server = Server::start(&path(root), &[]);
        for inside in ["private/scans/a.json", "tmp/scans/a.json"] {
            assert_eq!(server.call("hdf_open", json!({"source": path(inside)}))["valid"], true);
        }
        for outside in ["tmp/secret.json", "tmp/scans/../secret.json", "other/scans/a.json"] {
            let error = server.error("hdf_open", json!({"source": path(outside)}));
            assert_eq!(error["code"], "PATH_DENIED", "{outside}");
        }
    }
}

#[cfg(windows)]
#[test]
fn every_spelling_of_a_windows_path_leads_to_the_same_file() {
    let folder = two_hosts();
    let plain = folder.path().join(r"scans\web\scan.json").to_str().unwrap().to_owned();
    let spellings =
        [plain.to_uppercase(), plain.replace('\\', "/"), format!(r"\\?\{plain}"), plain];
    for root in [folder.path().to_owned(), folder.path().canonicalize().unwrap()] {
        let mut server = Server::start(&root, &[("HDF_MCP_ENABLE_WRITES", "1")]);
        for path in &spellings {
            assert_eq!(server.call("hdf_open", json!({"source": path}))["valid"], true, "{path}");
            let onto_itself = json!({"sources": ["scans/web/scan.json"], "to": "csv", "output": path, "overwrite": true});
            assert_mentions(&server.error("hdf_export", onto_itself)["message"], &["input"]);
        }
        let listed = server.call("hdf_list", json!({"path": r"scans\web\*.JSON"}));
        assert_eq!(column(&listed["documents"], "path"), ["scans/web/scan.json"]);
        for outside in [r"..\a.json", r"\a.json", "C:a.json", r"C:\a.json"] {
            let error = server.error("hdf_open", json!({"source": outside}));
            assert_eq!(error["code"], "PATH_DENIED", "{outside}");
        }
    }
    let verbatim = folder.path().canonicalize().unwrap().join(r"scans\*\*.json");
    let output = hdf().args(["gate", "--json"]).arg(verbatim).output().unwrap();
    assert_includes(&serde_json::from_slice(&output.stdout).unwrap(), json!({"scans": 2}));
}
