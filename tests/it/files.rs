//! Confinement, limits, handles and freshness.

use std::fs;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use crate::support::*;

fn with_status(status: &str) -> Value {
    results([requirement("x", 0.5, &[status])])
}

fn code(server: &mut Server, path: impl AsRef<std::path::Path>) -> Value {
    server.error("hdf_open", json!({"source": {"path": path.as_ref()}}))["code"].take()
}

#[test]
fn a_path_may_wander_as_long_as_it_ends_inside() {
    let outer = Folder::new();
    outer
        .write_json("root/a/doc.json", &with_status("failed"))
        .write_json("root-2/secret.json", &with_status("failed"));
    let root = outer.path().join("root");
    let mut server = Server::start(&root, &[]);
    for path in [
        "a/doc.json",
        "./a//doc.json",
        "nowhere/../a/doc.json",
        root.join("a/doc.json").to_str().unwrap(),
    ] {
        assert_eq!(server.call("hdf_open", json!({"source": path}))["valid"], true, "{path}");
    }
    for path in ["../root-2/secret.json", "a/../../root-2/secret.json", "../missing.json"] {
        assert_eq!(code(&mut server, path), "PATH_DENIED", "{path}");
    }
    assert_eq!(code(&mut server, "a/doc.json/x"), "PATH_DENIED");
    let for_an_invalid_name = if cfg!(windows) { "DOCUMENT_NOT_FOUND" } else { "PATH_DENIED" };
    assert_eq!(code(&mut server, "a\0b"), for_an_invalid_name);
    assert_eq!(code(&mut server, outer.path().join("root-2/secret.json")), "PATH_DENIED");
    for path in ["missing.json", "a/b/c.json", "a", "."] {
        assert_eq!(code(&mut server, path), "DOCUMENT_NOT_FOUND", "{path}");
    }
    let error =
        server.error("hdf_compliance", json!({"source": "a/doc.json", "threshold": "../gate.yml"}));
    assert_includes(
        &error,
        json!({"isError": true, "code": "PATH_DENIED", "details": {"path": "../gate.yml"}}),
    );
    assert!(!error.to_string().contains(outer.path().to_str().unwrap()), "{error}");
}

#[cfg(unix)]
#[test]
fn links_are_followed_only_while_they_stay_inside() {
    use std::os::unix::fs::symlink;
    let outer = Folder::new();
    outer
        .write_json("root/doc.json", &with_status("failed"))
        .write_json("secret.json", &with_status("failed"));
    let root = outer.path().join("root");
    let links = [
        ("relative", "doc.json".into(), None),
        ("absolute", root.join("doc.json"), None),
        ("out", "../secret.json".into(), Some("PATH_DENIED")),
        ("absolute-out", outer.path().join("secret.json"), Some("PATH_DENIED")),
        ("dangling-out", "../missing.json".into(), Some("PATH_DENIED")),
        ("loop", "loop".into(), Some("PATH_DENIED")),
        ("dangling", "missing.json".into(), Some("DOCUMENT_NOT_FOUND")),
    ];
    symlink(&root, outer.path().join("link-to-root")).unwrap();
    symlink(outer.path(), root.join("up")).unwrap();
    let mut server = Server::start(&outer.path().join("link-to-root"), &[]);
    for (name, target, refusal) in links {
        symlink(target, root.join(name)).unwrap();
        match refusal {
            None => assert_eq!(
                server.call("hdf_open", json!({"source": name}))["valid"],
                true,
                "{name}"
            ),
            Some(refusal) => assert_eq!(code(&mut server, name), refusal, "{name}"),
        }
    }
    for path in ["up/secret.json", "up/missing.json"] {
        assert_eq!(code(&mut server, path), "PATH_DENIED", "{path}");
    }
}

#[cfg(unix)]
#[test]
fn a_link_swapped_back_and_forth_never_shows_the_outside() {
    use std::sync::atomic::{AtomicBool, Ordering};
    let outer = Folder::new();
    outer
        .write_json("root/inside/doc.json", &with_status("failed"))
        .write_json("outside/doc.json", &with_status("passed"));
    let root = outer.path().join("root");
    let mut server = Server::start(&root, &[]);
    let done = AtomicBool::new(false);
    let replies: Vec<_> = std::thread::scope(|scope| {
        scope.spawn(|| {
            for target in [root.join("inside"), outer.path().join("outside")]
                .iter()
                .cycle()
                .take_while(|_| !done.load(Ordering::Relaxed))
                .take(1_000_000)
            {
                std::os::unix::fs::symlink(target, root.join("next")).unwrap();
                fs::rename(root.join("next"), root.join("link")).unwrap();
            }
        });
        let replies = (0..500)
            .map(|_| server.result("hdf_query", json!({"source": "link/doc.json"})))
            .collect();
        done.store(true, Ordering::Relaxed);
        replies
    });
    assert!(replies.iter().all(|reply| reply["isError"] == true
        || reply["structuredContent"]["requirements"][0]["status"] == "failed"));
}

#[cfg(unix)]
#[test]
fn a_fifo_is_refused_without_waiting_for_a_writer() {
    let folder = Folder::new();
    assert!(
        std::process::Command::new("mkfifo")
            .arg(folder.path().join("pipe"))
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(code(&mut folder.serve(), "pipe"), "DOCUMENT_NOT_FOUND");
}

#[test]
fn exactly_the_size_limit_passes() {
    let folder = Folder::new();
    folder
        .write("at", format!("{:1024}", r#"{"baselines":[]}"#))
        .write("over", format!("{:1025}", r#"{"baselines":[]}"#));
    fs::File::create(folder.path().join("vast")).unwrap().set_len(1 << 36).unwrap();
    let mut server = Server::start(folder.path(), &[("HDF_MCP_MAX_SIZE", "1KB")]);
    assert_eq!(server.call("hdf_open", json!({"source": "at"}))["valid"], true);
    assert_mentions(
        &server.error("hdf_open", json!({"source": "over"}))["message"],
        &["1025", "1024"],
    );
    assert_eq!(code(&mut server, "vast"), "TOO_LARGE");
}

#[test]
fn a_root_that_is_missing_refuses_paths_until_it_appears() {
    let outer = Folder::new();
    let mut server = Server::start(&outer.path().join("later"), &[]);
    assert_eq!(code(&mut server, "doc.json"), "PATH_DENIED");
    outer.write_json("later/doc.json", &with_status("failed"));
    assert_eq!(server.ids("doc.json", json!({})), ["x"]);
}

#[test]
fn a_handle_has_the_published_form_and_outlives_the_server() {
    let folder = Folder::new();
    folder.write("doc.json", r#"{"baselines":[]}"#);
    let handle = folder.serve().call("hdf_open", json!({"source": "./doc.json"}))["handle"].take();
    let decoded =
        String::from_utf8(BASE64_STANDARD.decode(handle.as_str().unwrap()).unwrap()).unwrap();
    let sha256 = "c98599a645082f53c548c3617dc47f82e9a8f1de7ae5f1c51bc97cf6c4968f5b";
    let expected = format!(
        r#"{{"path":"./doc.json","size":16,"contentSha256":"{sha256}","docType":"results","engineSchemaVersion":"3.8.0"}}"#
    );
    assert_eq!(decoded, expected);

    let mut server = folder.serve();
    let by_handle = |text: String| json!({"source": {"handle": BASE64_STANDARD.encode(text)}});
    let pathless = by_handle(expected.replace("./doc.json", ""));
    assert_includes(
        &server.error("hdf_open", pathless.clone()),
        json!({"code": "CACHE_MISS", "details": {"contentSha256": sha256}}),
    );
    let older = by_handle(expected.replace("3.8.0", "3.6.0"));
    assert_eq!(server.call("hdf_query", older.clone())["handle"], older["source"]["handle"]);
    assert_eq!(server.call("hdf_open", pathless)["valid"], true);
    assert_eq!(
        server.error("hdf_open", by_handle(expected.replace("./", "../")))["code"],
        "PATH_DENIED"
    );
    fs::remove_file(folder.path().join("doc.json")).unwrap();
    assert_eq!(server.error("hdf_open", older)["code"], "DOCUMENT_NOT_FOUND");
}

#[test]
fn a_file_rewritten_at_the_same_size_and_time_is_never_answered_from_the_old_copy() {
    let (folder, mut server) = Folder::serving(&with_status("failed"));
    let path = folder.path().join("doc.json");
    let modified = fs::metadata(&path).unwrap().modified().unwrap();
    for (round, status) in ["passed", "failed"].into_iter().cycle().take(40).enumerate() {
        // Most rounds rewrite within one tick of the file's clock. Two wait until its stamp is trusted.
        if round < 2 {
            std::thread::sleep(std::time::Duration::from_millis(250));
        }
        let old = server.call("hdf_open", json!({"source": "doc.json"}))["handle"].take();
        folder.write_json("doc.json", &with_status(status));
        fs::File::options().write(true).open(&path).unwrap().set_modified(modified).unwrap();
        assert_eq!(
            server.error("hdf_query", json!({"source": {"handle": old}}))["code"],
            "HANDLE_STALE"
        );
        assert_eq!(
            server.call("hdf_query", json!({"source": "doc.json"}))["requirements"][0]["status"],
            status
        );
    }
}

#[test]
fn a_document_larger_than_the_cache_is_still_answered() {
    let mut server = Server::start(&fixtures(), &[("HDF_MCP_CACHE_BYTES", "1")]);
    let handle = server.call("hdf_open", json!({"source": "results.json"}))["handle"].take();
    assert_eq!(server.call("hdf_query", json!({"source": {"handle": handle}}))["total"], 6);
}
