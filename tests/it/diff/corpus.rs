//! Real documents.

use super::*;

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
