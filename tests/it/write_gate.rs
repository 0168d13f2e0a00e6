//! The decision table of the write gate, for every tool that can write.

use std::fs;

use serde_json::{Value, json};

use crate::support::*;

/// One call of each writing tool, without its destination, and one file that the call reads.
fn calls() -> [(&'static str, Value, &'static str); 4] {
    [
        ("hdf_convert", json!({"source": "grype.json"}), "grype.json"),
        (
            "hdf_author",
            json!({"docType": "amendments", "name": "n", "source": "openvex.json", "expiresAt": FUTURE}),
            "openvex.json",
        ),
        (
            "hdf_apply_amendment",
            json!({"results": "results.json", "amendments": "waivers.json"}),
            "waivers.json",
        ),
        ("hdf_diff", json!({"from": "results.json", "to": "grype.json"}), "results.json"),
    ]
}

fn folder() -> Folder {
    let folder = Folder::with_fixtures(&["grype.json", "openvex.json", "results.json"]);
    folder
        .write_json(
            "waivers.json",
            &amendments([json!({"requirementId": "SSH-01", "status": "passed"})]),
        )
        .write("old.json", "old");
    folder
}

#[test]
fn a_preview_touches_nothing_and_predicts_the_real_outcome() {
    let folder = folder();
    let before = folder.snapshot();
    for (mut server, dry_run, notice) in [
        (folder.serve(), false, "WRITES_DISABLED"),
        (folder.serve(), true, "This was a dry run"),
        (folder.serve_writing(), true, "This was a dry run"),
    ] {
        for (tool, arguments, _) in calls() {
            for (output, would_fail) in [
                ("new.json", json!(null)),
                ("old.json", json!("OUTPUT_EXISTS")),
                ("nowhere/new.json", json!("WRITE_FAILED")),
            ] {
                let answer = server.call(
                    tool,
                    merged(arguments.clone(), json!({"output": output, "dryRun": dry_run})),
                );
                assert_includes(
                    &answer,
                    json!({"outputPath": null, "writesDisabled": (!dry_run).then_some(true), "wouldFail": would_fail}),
                );
                assert!(answer["notice"].as_str().unwrap().starts_with(notice), "{answer}");
                assert_eq!(
                    server.call("hdf_open", json!({"source": {"handle": answer["handle"]}}))["valid"],
                    true
                );
            }
        }
    }
    assert_eq!(folder.snapshot(), before);
}

#[test]
fn with_the_gate_open_the_file_is_what_the_reply_says() {
    let folder = folder();
    let mut server = folder.serve_writing();
    for (tool, arguments, _) in calls() {
        let to = |output: &str, overwrite| {
            merged(arguments.clone(), json!({"output": output, "overwrite": overwrite}))
        };
        let name = format!("./{tool}.json");
        let preview = server.call(tool, arguments_with_dry_run(to(&name, false)));
        let written = server.call(tool, to(&name, false));
        assert_includes(
            &written,
            json!({"outputPath": name, "sha256": preview["sha256"], "writesDisabled": null}),
        );
        assert_eq!(
            folder.serve().call("hdf_open", json!({"source": name}))["handle"],
            written["handle"]
        );

        assert_eq!(server.error(tool, to("old.json", false))["code"], "OUTPUT_EXISTS");
        assert_eq!(fs::read(folder.path().join("old.json")).unwrap(), b"old");
        for output in ["nowhere/new.json", "."] {
            assert_eq!(server.error(tool, to(output, true))["code"], "WRITE_FAILED");
        }
        server.call(tool, to("old.json", true));
        assert_eq!(
            fs::read(folder.path().join("old.json")).unwrap(),
            fs::read(folder.path().join(&name)).unwrap()
        );
        folder.write("old.json", "old");
    }
    assert_eq!(folder.snapshot().len(), 5 + calls().len(), "no draft is left behind");
}

fn arguments_with_dry_run(arguments: Value) -> Value {
    merged(arguments, json!({"dryRun": "true"}))
}

#[cfg(unix)]
#[test]
fn an_input_or_a_place_outside_is_refused_whatever_the_gate_says() {
    let (folder, outside) = (folder(), Folder::new());
    std::os::unix::fs::symlink(outside.path(), folder.path().join("out")).unwrap();
    std::os::unix::fs::symlink(outside.path().join("new.json"), folder.path().join("dangling"))
        .unwrap();
    for (tool, arguments, input) in calls() {
        let (hard, soft) = (format!("{tool}.hard"), format!("{tool}.soft"));
        fs::hard_link(folder.path().join(input), folder.path().join(&hard)).unwrap();
        std::os::unix::fs::symlink(input, folder.path().join(&soft)).unwrap();
        for mut server in [folder.serve(), folder.serve_writing()] {
            for output in [
                input,
                &format!("x/../{input}"),
                &hard,
                &soft,
                "../new.json",
                "out/new.json",
                "dangling",
            ] {
                let error = server.error(
                    tool,
                    merged(arguments.clone(), json!({"output": output, "overwrite": true})),
                );
                assert_eq!(error["code"], "PATH_DENIED", "{tool} {output}");
            }
        }
    }
    assert!(outside.snapshot().is_empty());
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_midway_leaves_the_old_file_whole() {
    let folder = folder();
    let call = json!({"name": "hdf_convert", "arguments": {"source": "grype.json", "output": "old.json", "overwrite": true}});
    folder.write(
        "request",
        json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}).to_string(),
    );
    let before = folder.snapshot();
    let output = std::process::Command::new("sh")
        .args(["-c", "ulimit -f 1; exec \"$0\" mcp < request", env!("CARGO_BIN_EXE_hdf")])
        .env("HDF_MCP_ENABLE_WRITES", "1")
        .current_dir(folder.path())
        .output()
        .unwrap();
    assert!(output.status.success());
    assert!(String::from_utf8_lossy(&output.stdout).contains("WRITE_FAILED"));
    assert_eq!(folder.snapshot(), before);
}

#[test]
fn a_product_too_large_for_the_cache_gets_advice_in_place_of_a_dead_handle() {
    let folder = folder();
    let mut server = Server::start(
        folder.path(),
        &[("HDF_MCP_CACHE_BYTES", "100"), ("HDF_MCP_ENABLE_WRITES", "on")],
    );
    for (tool, arguments, _) in &calls()[..3] {
        let answer = server.call(tool, arguments.clone());
        assert_eq!(answer["handle"], "");
        assert_mentions(&answer["notice"], &["HDF_MCP_CACHE_BYTES", "output"]);
        let written = server.call(tool, merged(arguments.clone(), json!({"output": tool})));
        assert_eq!(
            server.call("hdf_open", json!({"source": {"handle": written["handle"]}}))["valid"],
            true
        );
    }
}

#[test]
fn with_the_gate_shut_the_whole_chain_works_by_handles() {
    let folder = folder();
    let (before, mut server) = (folder.snapshot(), folder.serve());
    let by_handle = |answer: Value| json!({"handle": answer["handle"]});
    let results =
        by_handle(server.call("hdf_convert", json!({"source": "grype.json", "output": "a.json"})));
    let waiver = json!({"type": "waiver", "requirementId": "Grype/CVE-2023-0286", "status": "passed", "reason": "why", "expiresAt": FUTURE});
    let amendments = by_handle(server.call(
        "hdf_author",
        json!({"docType": "amendments", "name": "n", "content": [waiver], "output": "b.json"}),
    ));
    let amended = by_handle(server.call(
        "hdf_apply_amendment",
        json!({"results": results, "amendments": amendments, "output": "c.json"}),
    ));
    let expected = json!({"compliance": 40, "agentOverrides": {"count": 2, "complianceDelta": 40}});
    assert_includes(&server.call("hdf_compliance", json!({"source": amended})), expected);
    assert_eq!(folder.snapshot(), before);
}

#[test]
fn pages_end_at_the_same_rows_whether_they_write_or_not() {
    let ids: Vec<_> = (1000..1400).map(|number| format!("R-{number}")).collect();
    let folder = Folder::new();
    folder.write_json("old.json", &results([failed("R-1000", json!({"impact": 0}))]));
    folder.write_json("new.json", &results(ids.iter().map(|id| failed(id, json!({})))));
    let waivers = ids
        .iter()
        .map(|id| waiver(json!({"requirementId": format!("no {id}"), "status": "passed"})));
    folder.write_json("waivers.json", &amendments(waivers));
    for (tool, arguments, list) in [
        ("hdf_diff", json!({"from": "old.json", "to": "new.json"}), "/changes"),
        (
            "hdf_apply_amendment",
            json!({"results": "new.json", "amendments": "waivers.json"}),
            "/unmatched",
        ),
    ] {
        let rows = |page: &Value| page.pointer(list).unwrap().clone();
        let plain = folder.serve().pages(tool, &arguments);
        assert!(plain.len() > 2, "{tool}");
        let all = folder.serve().gather(tool, &arguments, list);
        let with = |output: String| merged(arguments.clone(), json!({"output": output}));
        // The second finds that the file exists, and says so in a preview.
        for mut server in [folder.serve_writing(), folder.serve()] {
            let pages = server.pages(tool, &with(format!("{tool}.json")));
            assert!(pages.iter().map(rows).eq(plain.iter().map(rows)), "{tool}");
        }
        let long = format!("{}{tool}-long.json", "./".repeat(400));
        assert_eq!(folder.serve_writing().gather(tool, &with(long), list), all);
    }
}
