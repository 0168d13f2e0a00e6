use serde_json::{Value, json};

use crate::support::*;

fn kinds(server: &mut Server, arguments: &Value) -> Vec<(String, String)> {
    let documents = server.gather("hdf_list", arguments, "/documents");
    let [paths, kinds] = ["path", "kind"].map(|key| column(&documents, key));
    paths.into_iter().map(str::to_owned).zip(kinds.into_iter().map(str::to_owned)).collect()
}

/// The listing has to agree with what opening each file finds.
fn assert_kinds_are_those_of_opening(server: &mut Server, listed: &[(String, String)]) {
    for (path, kind) in listed.iter().filter(|(_, kind)| kind != "sbom") {
        let opened = server.call("hdf_open", json!({"source": path}));
        let found = opened.get("convertedFrom").unwrap_or(&opened["docType"]);
        assert!(found == kind || opened["valid"] == false, "{path} is {found}, not {kind}");
    }
}

#[test]
fn documents_and_scans_are_found_and_look_alikes_are_not() {
    let folder = Folder::with_fixtures(&["grype.json", "documents/plan.json", "threshold.yml"]);
    let scan = std::fs::read(fixtures().join("nessus.xml")).unwrap();
    folder
        .write("a/b/no extension", &scan)
        .write(".git/x.xml", &scan)
        .write("node_modules/x.xml", &scan);
    folder.write("package.json", r#"{"overrides": {"a": "1"}}"#).write("empty.json", "");
    folder
        .write("lint.json", r#"{"overrides": [{"files": "*"}]}"#)
        .write("x.bin", [0, 159, 146, 150]);
    let mut server = folder.serve();
    let answer = server.call("hdf_list", json!({}));
    let expected = json!([
        {"path": "a/b/no extension", "kind": "nessus", "bytes": scan.len()},
        {"path": "documents/plan.json", "kind": "plan"},
        {"path": "grype.json", "kind": "grype"},
    ]);
    assert_includes(&answer, json!({"total": 3, "documents": expected}));
    assert!(
        answer["documents"][0]["modified"].as_str().unwrap().parse::<jiff::Timestamp>().is_ok()
    );

    let absolute = folder.path().join("a").to_str().unwrap().to_owned();
    for path in ["a", "./a/b/", "a/b/no extension", &absolute] {
        assert_eq!(
            kinds(&mut server, &json!({"path": path})),
            [("a/b/no extension".into(), "nessus".into())]
        );
    }
    assert_eq!(server.call("hdf_list", json!({"path": ".git"}))["total"], 1);
    assert_eq!(server.error("hdf_list", json!({"path": "missing"}))["code"], "DOCUMENT_NOT_FOUND");
    assert_eq!(server.error("hdf_list", json!({"path": ".."}))["code"], "PATH_DENIED");
}

#[test]
fn a_scan_that_was_cut_short_or_damaged_is_not_left_out_silently() {
    let scan = std::fs::read_to_string(fixtures().join("grype.json")).unwrap();
    for broken in [scan[..scan.len() / 2].to_owned(), scan.replacen(',', ",,", 1)] {
        let answer = Folder::new().write("scan.json", broken).serve().call("hdf_list", json!({}));
        assert_mentions(&answer["notice"], &["1 file of broken JSON", "\"scan.json\""]);
    }
}

#[test]
#[cfg(unix)]
fn links_lead_neither_out_of_the_root_nor_in_circles() {
    let folder = Folder::with_fixtures(&["grype.json"]);
    let link = |target: &std::path::Path, name| {
        std::os::unix::fs::symlink(target, folder.path().join(name)).unwrap();
    };
    link(&fixtures(), "folder");
    link(&fixtures().join("zap.json"), "file.json");
    link(".".as_ref(), "loop");
    link("grype.json".as_ref(), "latest.json");
    let answer = folder.serve().call("hdf_list", json!({}));
    assert_eq!(column(&answer["documents"], "path"), ["grype.json", "latest.json"]);
}

#[test]
fn a_large_file_is_known_by_its_ends_however_it_was_saved() {
    let mut scan = read_json(fixtures().join("grype.json"));
    scan["matches"] = vec![scan["matches"][0].clone(); 400].into();
    let text = format!("{scan:#}");
    let wide: Vec<_> =
        "\u{FEFF}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let padding = "<!-- a comment -->\n".repeat(10_000);
    let xccdf = std::fs::read_to_string(fixtures().join("xccdf-results.xml")).unwrap();
    let folder = Folder::new();
    folder
        .write("a", scan.to_string())
        .write("b", format!("[INFO] scanning\n{text}"))
        .write("c", wide);
    folder.write_json("d", &results((0..2_000).map(|id| failed(&id.to_string(), json!({})))));
    folder.write("e", xccdf.replacen("<TestResult", &format!("{padding}<TestResult"), 1));
    let mut server = Server::start(folder.path(), &[("HDF_MCP_MAX_SIZE", "128KB")]);
    let expected = ["grype", "grype", "grype", "results", "xccdf-results"]
        .map(|kind| json!({"kind": kind, "tooLarge": true}));
    assert_includes(&server.call("hdf_list", json!({}))["documents"], json!(expected));
}

#[test]
fn every_fixture_is_listed_as_what_it_opens_as() {
    let mut server = Server::on_fixtures();
    let listed = kinds(&mut server, &json!({}));
    assert!(listed.len() > 30 && listed.is_sorted(), "{listed:?}");
    assert_kinds_are_those_of_opening(&mut server, &listed);
}

#[test]
#[ignore = "needs the corpus"]
fn every_real_scan_is_listed_as_what_it_opens_as() {
    let root = corpus().join("scans");
    let mut server = Server::start(&root, &[]);
    let listed = kinds(&mut server, &json!({}));
    assert_kinds_are_those_of_opening(&mut server, &listed);
    for row in std::fs::read_to_string(root.join("expected.tsv")).unwrap().lines().skip(1) {
        let file = row.split('\t').next().unwrap();
        let converts = server.call("hdf_open", json!({"source": file}))["valid"] == true;
        assert!(!converts || listed.iter().any(|(path, _)| path == file), "{file} is not listed");
    }
}
