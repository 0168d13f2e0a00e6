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
        ("cline", "mcpServers", None, "cline_mcp_settings.json"),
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
#[cfg(feature = "knowledge")]
fn the_folders_come_from_the_environment_but_permission_to_write_does_not() {
    let folder = Folder::new();
    folder.write("scans/a.json", "{}");
    let variables =
        [("HDF_MCP_ROOT", "scans"), ("HDF_KB_DIR", "kb"), ("HDF_MCP_ENABLE_WRITES", "1")];
    let (entry, _) = printed(config(&folder, &["gemini"]).envs(variables), "mcpServers");
    let here = dunce::canonicalize(folder.path()).unwrap();
    assert_eq!(
        json!(entry.env),
        json!({
            "HDF_KB_DIR": here.join("kb"), "HDF_MCP_ROOT": here.join("scans"),
            "HDF_MCP_MAX_SIZE": "512MB", "HDF_MCP_CACHE_BYTES": "1024MB",
        })
    );
}

#[test]
fn a_root_that_goes_up_is_written_without_the_folder_that_it_leaves() {
    let folder = Folder::new();
    folder.write("here/notes.txt", "").write("scans/notes.txt", "");
    let mut command = config(&folder, &["cline", "--root", "here/../scans"]);
    let (entry, _) = printed(&mut command, "mcpServers");
    let scans = dunce::canonicalize(folder.path().join("scans")).unwrap();
    assert_eq!(json!(entry.env["HDF_MCP_ROOT"]), json!(scans));
}

#[test]
fn the_cache_matches_the_size_limit_unless_the_user_has_chosen() {
    let folder = Folder::new();
    for (max_size, cache_bytes, expected) in [
        (" ", "", ["512MB", "1024MB"]),
        ("2GB", "", ["2GB", "4096MB"]),
        ("1000", "", ["1000", "256MB"]),
        ("", "64MB", ["512MB", "64MB"]),
    ] {
        let variables = [("HDF_MCP_MAX_SIZE", max_size), ("HDF_MCP_CACHE_BYTES", cache_bytes)];
        let (entry, _) = printed(config(&folder, &["cline"]).envs(variables), "mcpServers");
        assert_eq!(variables.map(|(name, _)| &entry.env[name]), expected);
    }
    let mut capped = config(&folder, &["cline"]);
    let (entry, _) = printed(capped.env("HDF_MCP_WORK_BYTES", "1GB"), "mcpServers");
    assert_eq!(entry.env["HDF_MCP_WORK_BYTES"], "1GB");
}

#[test]
#[cfg(feature = "knowledge")]
fn a_client_that_passes_on_no_variables_finds_the_default_index() {
    let folder = Folder::new();
    let home = [("HOME", folder.path())];
    let mut import = hdf();
    import.envs(home).args(["kb", "import"]).arg(fixtures().join("feeds/cve.json"));
    assert!(import.output().unwrap().status.success());
    let (entry, _) = printed(config(&folder, &["cursor"]).envs(home), "mcpServers");
    assert_eq!(entry.launch().call("index_status", json!({}))["records"], 1);
}

#[test]
#[cfg(feature = "knowledge")]
fn network_settings_are_passed_on_and_secrets_are_only_named() {
    let folder = Folder::new();
    let plain = [
        ("https_proxy", "http://proxy.example:3128"),
        ("NO_PROXY", "localhost,.example"),
        ("HDF_KB_MIRROR", "https://mirror.example/feeds"),
        ("HELIX_URL", "http://helix.example:47474"),
        ("HDF_KB_PULL_INTERVAL", "60"),
    ];
    let mut command = config(&folder, &["codex"]);
    let (entry, note) = printed(command.envs(plain).env("SSL_CERT_FILE", "ca.pem"), "mcp_servers");
    for (name, value) in plain {
        assert_eq!(entry.env[&name.to_uppercase()], value);
    }
    assert!(std::path::Path::new(&entry.env["HDF_KB_CA_FILE"]).is_absolute());
    assert!(!note.contains("secret"), "{note}");

    let secret = [
        ("HTTPS_PROXY", "http://dana:hunter2@proxy.example:3128"),
        ("ALL_PROXY", "hunter2@proxy.example:3128"),
        ("HDF_KB_MIRROR", "https://mirror.example/feeds?key=hunter2"),
        ("HELIX_URL", "https://dana:hunter2@helix.example"),
        ("HELIX_API_KEY", "hunter2"),
        ("GITHUB_TOKEN", "hunter2"),
    ];
    let (entry, note) = printed(config(&folder, &["codex"]).envs(secret), "mcp_servers");
    assert!(!format!("{:?} {note}", entry.env).contains("hunter2"), "{note}");
    assert_mentions(&note.into(), &secret.map(|(name, _)| name));
}

#[test]
fn an_entry_that_would_not_work_is_not_printed() {
    let folder = Folder::new();
    let (here, top) = (folder.path(), folder.path().ancestors().last().unwrap());
    for (start, arguments, remedy) in [
        (here, &["emacs"][..], "claude-desktop"),
        (here, &["codex", "--root", "missing"], "--root"),
        (top, &["codex"], "--root"),
        (here, &["codex", "--tools", "hdf_qeury"], "hdf_query"),
        (here, &["codex", "--content", "json"], "structured"),
    ] {
        let output = config(&folder, arguments).current_dir(start).output().unwrap();
        assert_eq!((output.status.code(), &output.stdout[..]), (Some(2), &b""[..]));
        assert!(String::from_utf8_lossy(&output.stderr).contains(remedy), "{arguments:?}");
    }
}
