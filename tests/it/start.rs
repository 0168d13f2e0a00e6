//! What a newcomer meets first: `hdf` alone, its version, and a server that a client started anywhere.

use serde_json::{Value, json};

use crate::support::*;

fn printed(arguments: &[&str]) -> String {
    String::from_utf8(hdf().args(arguments).output().unwrap().stdout).unwrap()
}

#[test]
fn hdf_alone_shows_where_to_start_and_is_still_a_usage_error() {
    let output = hdf().output().unwrap();
    assert_eq!((output.status.code(), &output.stdout[..]), (Some(2), &b""[..]));
    let text = String::from_utf8(output.stderr).unwrap();
    assert_mentions(&text.into(), &["\n  hdf search ", "\n  hdf mcp config ", "hdf --help"]);
}

#[test]
fn the_version_is_followed_by_the_commit() {
    let version = env!("CARGO_PKG_VERSION");
    assert_eq!(printed(&["-V"]), format!("hdf {version}\n"));
    let build: Value = printed(&["version", "--json"]).parse().unwrap();
    let commit = build["commit"].as_str().map(|commit| format!(" ({commit})"));
    let line = format!("hdf {version}{}\n", commit.unwrap_or_default());
    assert_eq!([printed(&["--version"]), printed(&["version"])], [line.clone(), line]);

    if repository().join(".git").exists() && option_env!("HDF_COMMIT").is_none() {
        let mut git = std::process::Command::new("git");
        let head = git.current_dir(repository()).args(["rev-parse", "HEAD"]).output().unwrap();
        assert_eq!(build["commit"].as_str(), str::from_utf8(&head.stdout).unwrap().get(..12));
    }
}

#[test]
fn the_top_of_a_file_system_is_the_root_only_if_it_is_named() {
    let folder = Folder::with_fixtures(&["grype.json"]);
    let top = folder.path().ancestors().last().unwrap();
    let (scan, output) = (folder.path().join("grype.json"), folder.path().join("out.json"));
    let start = |root: &std::path::Path| {
        let variables = [("HDF_MCP_ROOT", root), ("HDF_MCP_ENABLE_WRITES", "1".as_ref())];
        Server::spawn(hdf().arg("mcp").current_dir(top).envs(variables))
    };

    let mut server = start("".as_ref());
    let content = read_json(&scan).to_string();
    for (tool, arguments) in [
        ("hdf_open", json!({"source": scan})),
        ("hdf_list", json!({})),
        ("hdf_search", json!({})),
        ("hdf_triage", json!({"sources": [folder.path()]})),
        ("hdf_convert", json!({"content": content, "output": output})),
    ] {
        let error = server.error(tool, arguments);
        assert_eq!(error["code"], "PATH_DENIED", "{tool}: {error}");
        assert_mentions(&error["nextCall"], &["set HDF_MCP_ROOT", "hdf mcp config"]);
    }
    assert!(!output.exists());
    let handle = server.call("hdf_convert", json!({"content": content}))["handle"].take();
    assert_eq!(server.call("hdf_query", json!({"source": {"handle": handle}}))["total"], 5);
    #[cfg(feature = "knowledge")]
    assert_eq!(server.call("index_status", json!({}))["records"], 0);

    assert_eq!(start(top).call("hdf_open", json!({"source": scan}))["valid"], true);
}
