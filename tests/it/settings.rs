use std::fs::File;

use serde_json::{Value, json};

use crate::support::*;

fn listed(arguments: &[&str], variable: &str) -> Vec<String> {
    let mut server = Server::spawn(hdf().arg("mcp").args(arguments).env("HDF_MCP_TOOLS", variable));
    column(&server.request("tools/list", json!({}))["result"]["tools"], "name")
        .into_iter()
        .map(str::to_owned)
        .collect()
}

#[test]
fn tools_are_chosen_by_name_and_profile_and_the_flag_wins() {
    assert_eq!(listed(&[], " hdf_query,,hdf_open , hdf_query"), ["hdf_open", "hdf_query"]);
    assert_eq!(listed(&["--tools", "hdf_inspect"], "hdf_open"), ["hdf_inspect"]);
    assert_eq!(listed(&["--tools", ""], "hdf_open"), listed(&[], "all"));
    let read = ["aggregate", "compliance", "diff", "inspect", "open", "query", "validate"]
        .map(|name| format!("hdf_{name}"));
    assert_eq!(listed(&[], "read"), read);
    assert_eq!(listed(&[], "hdf"), listed(&[], "read,hdf_convert,hdf_author,hdf_apply_amendment"));

    let mut server = Server::start(&fixtures(), &[("HDF_MCP_TOOLS", "hdf_open")]);
    assert_eq!(server.request("tools/call", json!({"name": "hdf_query"}))["error"]["code"], -32602);
}

#[test]
fn a_setting_that_cannot_be_read_stops_start_up_with_the_remedy() {
    for (name, value, remedy) in [
        ("HDF_MCP_TOOLS", "read,hdf_qeury", "hdf_query"),
        ("HDF_MCP_TOOLS", ",", "profiles"),
        ("HDF_MCP_MAX_SIZE", "big", "300MB"),
        ("HDF_MCP_CACHE_BYTES", "-1", "300MB"),
        ("HDF_MCP_LOG_LEVEL", "loud", "debug"),
        ("HDF_MCP_CONTENT", "json", "structured"),
    ] {
        let output = hdf().arg("mcp").env(name, value).output().unwrap();
        assert_eq!((output.status.code(), &output.stdout[..]), (Some(2), &b""[..]), "{name}");
        assert_mentions(&String::from_utf8(output.stderr).unwrap().into(), &[name, remedy]);
    }
}

#[test]
fn the_content_mode_decides_where_the_payload_goes() {
    for (flag, client, in_text, structured) in [
        ("auto", "claude-code", false, true),
        ("auto", "claude-ai", true, true),
        ("auto", "a-new-client", true, true),
        ("structured", "claude-ai", false, true),
        ("both", "claude-code", true, true),
        ("text", "claude-code", true, false),
    ] {
        let mut server = Server::spawn(
            hdf()
                .args(["mcp", "--content", flag])
                .env("HDF_MCP_CONTENT", "text")
                .current_dir(fixtures()),
        );
        let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": client, "version": "1"}});
        assert_eq!(server.request("initialize", hello)["result"]["serverInfo"]["name"], "hdf-mcp");
        let result = server.result("hdf_open", json!({"source": "results.json"}));
        let text = result["content"][0]["text"].as_str().unwrap();
        assert_eq!(
            (text.contains("\"handle\""), result.get("structuredContent").is_some()),
            (in_text, structured),
            "{flag} {client}"
        );
    }
}

#[test]
fn the_readme_s_exchange_puts_only_replies_on_stdout_at_any_log_level() {
    let run = |level| {
        let requests = File::open(fixtures().join("exchange.jsonl")).unwrap();
        hdf()
            .arg("mcp")
            .env("HDF_MCP_LOG_LEVEL", level)
            .current_dir(repository())
            .stdin(requests)
            .output()
            .unwrap()
    };
    let (quiet, loud) = (run("error"), run(" DEBUG "));
    assert!(quiet.status.success() && quiet.stderr.is_empty() && quiet.stdout == loud.stdout);
    assert_mentions(
        &String::from_utf8(loud.stderr).unwrap().into(),
        &["level=debug event=call tool=hdf_query outcome=ok"],
    );
    let replies: Value = quiet
        .stdout
        .split_inclusive(|&byte| byte == b'\n')
        .map(|line| serde_json::from_slice::<Value>(line).unwrap())
        .collect();
    let payload = |members| json!({"result": {"structuredContent": members}});
    assert_includes(
        &replies,
        json!([{"id": 1}, payload(json!({"total": 1})), payload(json!({"thresholdVerdict": {"pass": false}}))]),
    );
}
