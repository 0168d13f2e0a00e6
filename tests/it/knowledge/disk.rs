//! An index that is another user's, or read-only, or on a disk that is full.

#![cfg(target_os = "linux")]

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;

use super::*;
use crate::support::*;

const BINARY: &str = env!("CARGO_BIN_EXE_hdf");

fn chmod(mode: &str, path: &Path) {
    assert!(Command::new("chmod").args(["-R", mode]).arg(path).status().unwrap().success());
}

/// `hdf kb` as a user whom permissions bind, which root is not.
fn unprivileged(index: &Index, arguments: &[&str]) -> Output {
    const NOBODY: u32 = 65534;
    let scratch = index.scratch.path();
    if fs::metadata(scratch).unwrap().uid() != 0 {
        return index.kb(arguments);
    }
    fs::set_permissions(scratch, Permissions::from_mode(0o755)).unwrap();
    // The build's folder may be closed to others.
    let binary = scratch.join("hdf");
    if !binary.exists() && fs::hard_link(BINARY, &binary).is_err() {
        assert!(Command::new("cp").arg(BINARY).arg(&binary).status().unwrap().success());
    }
    let mut command = Command::new(binary);
    command.env_clear().env("HDF_KB_DIR", index.folder()).uid(NOBODY).gid(NOBODY);
    command.arg("kb").args(arguments).output().unwrap()
}

#[test]
fn a_user_who_may_only_read_gets_answers_and_no_talk_of_damage() {
    let index = Index::of_fixtures();
    let kev = index.file("kev.json", feed("kev.json"));
    let mode = |path: &Path| fs::metadata(path).unwrap().mode();
    for file in index.files() {
        assert_eq!(mode(&file), mode(kev.as_ref()), "{} follows the umask", file.display());
    }
    chmod("a=rX", &index.folder());
    let outputs = [&["search", "logging", "--kev"][..], &["status"], &["import", &kev]]
        .map(|arguments| unprivileged(&index, arguments));
    chmod("a=", &index.folder().join("kev/meta.json"));
    let closed = unprivileged(&index, &["status"]);
    chmod("u+w", &index.folder());

    let [search, status, import] = outputs;
    assert!(search.status.success() && status.status.success(), "{search:?} {status:?}");
    assert_mentions(&stderr(&import), &["cannot be written (permission denied)"]);
    assert_mentions(&stderr(&closed), &["cannot be read", "Permission denied", "chmod"]);
}

/// Imports onto a small file system of the test's own. Where a process may not mount one, a limit on
/// the size of files makes the same writes fail.
#[test]
fn a_full_disk_is_named_and_the_partial_files_go() {
    const STEPS: &str = r#"
        "$0" kb import "$1"/* >/dev/null && before=$(find "$HDF_KB_DIR" | sort) || exit
        "$0" kb import "$2" && exit 9
        test "$before" = "$(find "$HDF_KB_DIR" | sort)" && "$0" kb status --json"#;
    let mount = |size| format!(r#"mount -t tmpfs -o size={size}k none "$HDF_KB_DIR""#);
    let index = Index::empty();
    fs::create_dir(index.folder()).unwrap();
    let run = |prefix: &[&str], script: String, feed: &str| {
        let mut command = Command::new("env");
        command.args(prefix).args(["sh", "-c", &script, BINARY]);
        command.arg(fixtures().join("feeds")).arg(feed).env("HDF_KB_DIR", index.folder());
        command.output().unwrap()
    };
    let own_mounts = ["unshare", "--map-root-user", "--mount"];
    let can_mount = run(&own_mounts, mount(4), "").status.success();

    let epss = index.file("epss.csv", epss_of("2026-02-01", 30_000));
    let noisy = |id: String| {
        let mut record = record(&id);
        let words = (0..20).map(|word| blake3::hash(format!("{id}{word}").as_bytes()).to_hex());
        let words: Vec<_> = words.map(|word| word[..30].to_owned()).collect();
        record["containers"]["cna"]["descriptions"][0]["value"] = words.join(" ").into();
        (format!("{id}.json"), record.to_string().into_bytes())
    };
    let cves = zipped(ids(500).map(noisy));
    let nested = index.file("nested.zip", zipped([("cves.zip".to_owned(), cves.clone())]));
    let cves = index.file("cves.zip", cves);
    for (feed, kilobytes) in
        [(&epss, 260), (&epss, 500), (&cves, 260), (&cves, 640), (&nested, 260)]
    {
        let (output, cause) = if can_mount {
            (run(&own_mounts, format!("{} || exit{STEPS}", mount(kilobytes)), feed), "is full")
        } else {
            assert!(index.kb(&["reset"]).status.success());
            (run(&[], format!("trap '' XFSZ; ulimit -f 100{STEPS}"), feed), "too large")
        };
        assert!(output.status.success(), "{feed} {kilobytes}: {output:?}");
        let printed = stderr(&output);
        assert_mentions(&printed, &[cause]);
        assert!(!printed.to_string().contains("damaged"), "{printed}");
        assert!(!printed.to_string().contains("panicked"), "{printed}");
        assert_eq!(serde_json::from_slice::<Value>(&output.stdout).unwrap()["records"], 1);
    }
}
