//! `hdf mcp --record` and `hdf replay`.

use std::path::Path;

use serde_json::json;

use crate::support::*;

const OWN_BINARY: [&str; 3] = ["--", env!("CARGO_BIN_EXE_hdf"), "mcp"];

/// Scans in one folder, and their transcript in another.
struct Recording {
    scans: Folder,
    transcripts: Folder,
}

impl Recording {
    fn new() -> Self {
        Self {
            scans: Folder::with_fixtures(&["grype.json", "results.json"]),
            transcripts: Folder::new(),
        }
    }

    fn record(&self, environment: &[(&str, &str)]) -> Server {
        let mut command = hdf();
        command.args(["mcp", "--record"]).arg(self.transcripts.path().join("t.jsonl"));
        Server::spawn(
            command.env("HDF_MCP_ROOT", self.scans.path()).envs(environment.iter().copied()),
        )
    }

    fn text(&self) -> String {
        std::fs::read_to_string(self.transcripts.path().join("t.jsonl")).unwrap()
    }

    #[track_caller]
    fn edit(&self, old: &str, new: &str) {
        assert!(self.text().contains(old), "{}", self.text());
        self.transcripts.write("t.jsonl", self.text().replace(old, new));
    }

    #[track_caller]
    fn assert_replays(&self, arguments: &[&str], passes: bool, fragments: &[&str]) {
        let output = replay(self.transcripts.path(), arguments);
        assert_eq!(output.0, passes, "{}", output.1);
        assert_mentions(&output.1.into(), fragments);
    }
}

fn replay(path: &Path, arguments: &[&str]) -> (bool, String) {
    let output = hdf().arg("replay").arg(path).args(arguments).output().unwrap();
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[test]
#[cfg(feature = "knowledge")]
fn the_project_s_transcripts_hold_and_cover_every_tool_code_and_revision() {
    let folder = repository().join("conformance/transcripts");
    let (passes, report) = replay(&folder, &[]);
    assert!(passes && !report.contains("skipped"), "{report}");

    let files = glob::glob(&format!("{}/**/*.jsonl", folder.display())).unwrap();
    let text: String = files.map(|file| std::fs::read_to_string(file.unwrap()).unwrap()).collect();
    let lines: Vec<serde_json::Value> = text.lines().map(|line| line.parse().unwrap()).collect();
    let succeeded: Vec<_> = (lines.windows(2))
        .filter(|pair| {
            pair[1]["expect"]["result"].is_object()
                && pair[1]["expect"]["result"]["isError"] != true
        })
        .filter_map(|pair| pair[0]["send"]["params"]["name"].as_str())
        .collect();
    let listing = Server::on_fixtures().request("tools/list", json!({}));
    for tool in column(&listing["result"]["tools"], "name") {
        assert!(succeeded.contains(&tool), "no transcript calls {tool}");
    }
    let source = std::fs::read_to_string(repository().join("src/server/error.rs")).unwrap();
    let codes: Vec<_> =
        source.split(" = \"").skip(1).filter_map(|rest| rest.split('"').next()).collect();
    let codes: Vec<_> = codes
        .into_iter()
        .filter(|word| word.contains('_') && word.to_uppercase() == *word)
        .collect();
    assert!(codes.len() >= 14, "{codes:?}");
    // It takes many calls at once, and a transcript has one at a time.
    for code in codes.into_iter().filter(|code| *code != "SERVER_BUSY") {
        assert!(text.contains(&format!(r#"\"code\":\"{code}\""#)), "no transcript has {code}");
    }
    for code in [-32700, -32600, -32601, -32602, -32603, -32002, -32022] {
        assert!(lines.iter().any(|line| line["expect"]["error"]["code"] == code), "{code}");
    }
    for revision in ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"] {
        assert!(text.contains(&format!(r#"protocolVersion":"{revision}""#)), "{revision}");
    }
}

#[test]
fn a_changed_answer_fails_with_its_path_until_it_is_updated() {
    let recording = Recording::new();
    recording.record(&[]).call("hdf_query", json!({"source": "grype.json", "limit": 1}));
    recording
        .record(&[("HDF_MCP_CONTENT", "text")])
        .result("hdf_compliance", json!({"source": "grype.json"}));
    recording.assert_replays(&[], true, &["2 matched"]);
    recording.assert_replays(&OWN_BINARY, true, &["2 matched"]);

    let mut scan = recording.scans.read_json("grype.json");
    scan["matches"].as_array_mut().unwrap().pop();
    recording.scans.write_json("grype.json", &scan);
    let report = [
        "line 2, hdf_query\n",
        "/result/structuredContent/total\n      expected 5\n      found    4\n",
        "/result/content/0/text/counts/failed/total\n",
    ];
    recording.assert_replays(&[], false, &report);
    recording.assert_replays(&OWN_BINARY, false, &report);
    recording.assert_replays(&["--update"], true, &["2 of 2 updated"]);
    let updated = recording.text();
    recording.assert_replays(&["--update"], true, &["2 matched"]);
    assert_eq!(recording.text(), updated);
}

#[test]
fn gists_that_the_default_once_gave_are_still_compared() {
    let recording = Recording::new();
    let mut server = recording.record(&[("HDF_MCP_CONTENT", "structured")]);
    server.call("hdf_compliance", json!({"source": "results.json"}));
    drop(server);
    recording.edit(r#","content":"structured""#, "");
    recording.assert_replays(&[], true, &["1 matched"]);
    recording.assert_replays(&OWN_BINARY, true, &["1 matched"]);
    recording.edit("60.00% compliant", "61.00% compliant");
    recording.assert_replays(&[], false, &["/result/content/0/text"]);
}

#[test]
fn a_subset_allows_more_members_and_a_mask_any_value() {
    let recording = Recording::new();
    recording
        .record(&[("HDF_MCP_CONTENT", "structured")])
        .call("hdf_query", json!({"source": "grype.json", "limit": 1}));
    recording.edit(r#""distinctIds":4,"#, "");
    recording.assert_replays(&[], false, &["distinctIds\n      expected nothing"]);
    recording.assert_replays(&["--subset"], true, &[]);
    recording.edit(r#""severity":"critical""#, r#""severity":"low""#);
    recording.assert_replays(
        &["--subset", "--mask", "/severity"],
        false,
        &["requirements/0/severity"],
    );
    for mask in ["severity", "/result/*/requirements/*/severity"] {
        recording.assert_replays(&["--subset", "--mask", mask], true, &[]);
    }
    recording.edit(r#""hdfTranscript":1"#, r#""hdfTranscript":1,"subset":true"#);
    recording.assert_replays(&["--update"], true, &["updated"]);
    assert!(recording.text().contains("critical") && !recording.text().contains("distinctIds"));
}

#[test]
fn the_clock_is_the_transcript_s() {
    let recording = Recording::new();
    let lapsed = waiver(json!({"status": "passed", "expiresAt": "2002-01-01T00:00:00Z"}));
    recording
        .scans
        .write_json("doc.json", &results([failed("a", json!({"statusOverrides": [lapsed]}))]));
    let then = [("HDF_MCP_NOW", "2001-06-01T00:00:00Z")];
    assert_eq!(
        recording.record(&then).call("hdf_compliance", json!({"source": "doc.json"}))["compliance"],
        100
    );
    recording.assert_replays(&[], true, &[]);
    recording.assert_replays(&OWN_BINARY, true, &[]);
    recording.edit("2001-06-01", "2002-06-01");
    recording.assert_replays(&[], false, &["/compliance\n"]);
}

#[test]
fn writes_are_replayed_outside_the_root_with_the_handles_that_they_give_now() {
    let recording = Recording::new();
    let absolute = recording.scans.path().join("absolute.json");
    let mut server = recording.record(&[("HDF_MCP_ENABLE_WRITES", "1")]);
    server.call("hdf_list", json!({}));
    let converted = server.call("hdf_convert", json!({"source": "grype.json", "output": absolute}));
    server.call("hdf_query", json!({"source": {"handle": converted["handle"]}, "limit": 1}));
    server.call("hdf_convert", json!({"sources": ["grype.json"], "outputDir": "out"}));
    drop(server);
    for keeps_outputs in [true, false] {
        if !keeps_outputs {
            std::fs::remove_file(&absolute).unwrap();
            std::fs::remove_dir_all(recording.scans.path().join("out")).unwrap();
        }
        let before = recording.scans.snapshot();
        recording.assert_replays(&[], true, &["4 matched"]);
        recording.assert_replays(&OWN_BINARY, true, &["4 matched"]);
        assert!(recording.scans.snapshot() == before);
    }
}

#[test]
#[cfg(feature = "knowledge")]
fn a_call_that_would_download_is_skipped() {
    let recording = Recording::new();
    recording.record(&[]).call("sync_knowledge_source", json!({"source": "kev"}));
    recording.edit(r#""writes":false"#, r#""writes":true"#);
    recording.assert_replays(&[], false, &["no reply was checked", "1 call skipped"]);
    recording.record(&[]).request("ping", json!({}));
    recording.assert_replays(&[], true, &["1 matched, 1 skipped"]);
}

#[test]
fn only_the_reply_s_own_volatile_texts_are_masked() {
    let recording = Recording::new();
    let write_scan = |word: &str| {
        let record = json!({"handle": word, "sha256": word, "modified": word, "serverInfo": {"version": word}});
        recording
            .scans
            .write_json("doc.json", &results([failed("a", json!({"code": record.to_string()}))]));
    };
    write_scan("old");
    for content in ["structured", "text"] {
        recording
            .record(&[("HDF_MCP_CONTENT", content)])
            .result("hdf_finding", json!({"source": "doc.json", "id": "a", "part": "code"}));
    }
    write_scan("new");
    let (passes, report) = replay(recording.transcripts.path(), &[]);
    let paths: Vec<_> =
        report.lines().map(str::trim).filter(|line| line.starts_with('/')).collect();
    assert!(
        !passes && paths.len() == 8 && paths.iter().all(|it| it.contains("/code/")),
        "{report}"
    );

    write_scan("old");
    recording.edit(r#""handle":"ey"#, r#""handle":7,"was":"ey"#);
    recording.assert_replays(&[], false, &["structuredContent/handle\n      expected 7"]);
}

#[test]
#[cfg(unix)]
fn another_server_that_writes_where_it_runs_does_not_reach_the_root() {
    let recording = Recording::new();
    recording.record(&[]).request("ping", json!({}));
    let script = r#"read l; touch written ../written; test "$HDF_KB_DIR" = "$KNOWN" && echo '{"jsonrpc":"2.0","id":1,"result":{}}'"#;
    recording.scans.write("tools/server.sh", script);
    let before = recording.scans.snapshot();
    let mut command = hdf();
    command
        .current_dir(recording.scans.path().join("tools"))
        .arg("replay")
        .arg(recording.transcripts.path());
    let index = recording.scans.path().canonicalize().unwrap().join("tools/index");
    command.env("HDF_KB_DIR", "index").env("KNOWN", index);
    let output = command.args(["--", "/bin/sh", "server.sh"]).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    assert_eq!(recording.scans.snapshot(), before);
}

#[test]
fn any_line_can_be_recorded() {
    let recording = Recording::new();
    let mut server = recording.record(&[("HDF_MCP_MAX_SIZE", "1KB")]);
    for line in [&b"null"[..], b"{\"cut\": ", b"\"\xFF\x1b\"", b"[]", &vec![b'1'; 5 << 20]] {
        assert!(server.exchange(line)["error"].is_object());
    }
    drop(server);
    assert!(recording.text().len() < 2_000);
    recording.assert_replays(&[], true, &["5 matched"]);
    recording.assert_replays(&OWN_BINARY, true, &["5 matched"]);
}

#[test]
#[cfg(unix)]
fn a_server_that_ends_stalls_or_babbles_fails() {
    let recording = Recording::new();
    recording.record(&[]).request("ping", json!({}));
    let twice = r#"read l; r='{"jsonrpc":"2.0","id":1,"result":{}}'; echo "$r"; echo "$r""#;
    for (script, report) in [
        ("exit 0", "ended without a reply"),
        ("read a; read b", "no reply came in 1 s"),
        (r"printf '\033[2Jhello\n'", r"\u001b[2Jhello"),
        (twice, "after the last message"),
    ] {
        recording.assert_replays(
            &["--timeout", "1", "--", "/bin/sh", "-c", script],
            false,
            &[report],
        );
    }
    let recorded = recording.text();
    for script in [
        "echo hello",
        "echo {}",
        "echo []",
        r#"echo '{"jsonrpc":"2.0","id":1}'"#,
        r#"echo '{"jsonrpc":"2.0","id":99,"result":{}}'"#,
        twice,
    ] {
        let arguments = ["--update", "--", "/bin/sh", "-c", script];
        recording.assert_replays(&arguments, false, &["nothing was updated"]);
        assert_eq!(recording.text(), recorded);
    }
    recording.assert_replays(&["--", "/no/such/server"], false, &["cannot be run"]);
}

#[test]
fn what_is_no_transcript_neither_passes_nor_is_recorded_over() {
    let recording = Recording::new();
    recording.assert_replays(&[], false, &["no *.jsonl"]);
    let header = r#"{"hdfTranscript":1}"#;
    for (text, cause) in [
        (String::new(), "no messages"),
        (header.to_owned(), "no messages"),
        (r#"{"hdfTranscript":2,"new":1}"#.to_owned(), "upgrade hdf"),
        (r#"{"hdfTranscript":1,"settings":{"LD_PRELOAD":"x"}}"#.to_owned(), "unknown field"),
        (format!("{header}\n{{\"expect\":{{}}}}"), "line 2: no message waits"),
        (format!("{header}\n{{\"send\":{{"), "line 2"),
        ("my notes".to_owned(), "no transcript's header"),
    ] {
        recording.transcripts.write("t.jsonl", text);
        recording.assert_replays(&["--update"], false, &[cause]);
    }
    let mut command = hdf();
    let output = command
        .args(["mcp", "--record"])
        .arg(recording.transcripts.path().join("t.jsonl"))
        .output();
    assert!(!output.unwrap().status.success());
    assert_eq!(recording.text(), "my notes");
}
