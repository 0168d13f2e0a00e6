//! `hdf mcp config`.

use std::process::Command;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::support::*;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    r#type: Option<String>,
    command: String,
    args: Vec<String>,
    env: std::collections::BTreeMap<String, String>,
}

impl Entry {
    /// Starts the server as a client would: elsewhere, and with no variables but the entry's.
    fn launch(&self) -> Server {
        let mut command = Command::new(&self.command);
        Server::spawn(command.args(&self.args).current_dir("/").env_clear().envs(&self.env))
    }
}

fn config(folder: &Folder, arguments: &[&str]) -> Command {
    let mut command = hdf();
    command.current_dir(folder.path()).args(["mcp", "config"]).args(arguments);
    command
}

/// The entry under `key`, and what was said on stderr.
fn printed(command: &mut Command, key: &str) -> (Entry, String) {
    let output = command.output().unwrap();
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(output.status.success(), "{stderr}");
    let file: Value = match key {
        "mcp_servers" => toml::from_str(&stdout).unwrap(),
        _ => serde_json::from_str(&stdout).unwrap(),
    };
    (Entry::deserialize(&file[key]["hdf"]).unwrap(), stderr)
}

#[test]
fn each_entry_starts_a_server_on_the_root_whatever_its_name() {
    // Windows allows neither quotes nor tabs in a name.
    let root =
        if cfg!(windows) { "it's my scans é😀" } else { "it's \"my\" \\scans\t\u{7f} é😀" };
    let folder = Folder::new();
    folder.write_json(&format!("{root}/doc.json"), &results([failed("here", json!({}))]));
    for (client, key, transport, file) in [
        ("claude-code", "mcpServers", Some("stdio"), ".mcp.json"),
        ("claude-desktop", "mcpServers", None, "claude_desktop_config.json"),
        ("codex", "mcp_servers", None, ".codex/config.toml"),
        ("cursor", "mcpServers", Some("stdio"), ".cursor/mcp.json"),
        ("vscode", "servers", Some("stdio"), ".vscode/mcp.json"),
        ("gemini-cli", "mcpServers", None, ".gemini/settings.json"),
    ] {
        let (entry, note) = printed(&mut config(&folder, &[client, "--root", root]), key);
        assert_eq!(entry.r#type.as_deref(), transport, "{client}");
        assert!(note.contains(file), "{note}");
        assert_eq!(entry.launch().ids("doc.json", json!({})), ["here"], "{client}");
    }
}

#[test]
fn flags_reach_the_server() {
    let folder = Folder::with_fixtures(&["grype.json"]);
    let flags = ["cursor", "--tools", "hdf_convert", "--content", "text", "--enable-writes"];
    let mut server = printed(&mut config(&folder, &flags), "mcpServers").0.launch();
    let tools = server.request("tools/list", json!({}));
    assert_eq!(column(&tools["result"]["tools"], "name"), ["hdf_convert"]);
    let result =
        server.result("hdf_convert", json!({"source": "grype.json", "output": "out.json"}));
    assert!(result.get("structuredContent").is_none() && folder.path().join("out.json").exists());
}

#[test]
fn the_folders_come_from_the_environment_but_permission_to_write_does_not() {
    let folder = Folder::new();
    folder.write("scans/a.json", "{}");
    let variables =
        [("HDF_MCP_ROOT", "scans"), ("HDF_KB_DIR", "kb"), ("HDF_MCP_ENABLE_WRITES", "1")];
    let (entry, _) = printed(config(&folder, &["gemini"]).envs(variables), "mcpServers");
    let here = dunce::canonicalize(folder.path()).unwrap();
    assert_eq!(
        json!(entry.env),
        json!({"HDF_KB_DIR": here.join("kb"), "HDF_MCP_ROOT": here.join("scans")})
    );
}

#[test]
fn an_entry_that_would_not_work_is_not_printed() {
    let folder = Folder::new();
    for (arguments, remedy) in [
        (&["emacs"][..], "claude-desktop"),
        (&["codex", "--root", "missing"], "--root"),
        (&["codex", "--tools", "hdf_qeury"], "hdf_query"),
        (&["codex", "--content", "json"], "structured"),
    ] {
        let output = config(&folder, arguments).output().unwrap();
        assert_eq!((output.status.code(), &output.stdout[..]), (Some(2), &b""[..]));
        assert!(String::from_utf8_lossy(&output.stderr).contains(remedy), "{arguments:?}");
    }
}
