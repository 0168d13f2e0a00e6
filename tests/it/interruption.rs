//! A command that is stopped while it writes leaves the folder as it was.

use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use crate::support::*;

fn with_a_large_scan() -> Folder {
    let folder = Folder::new();
    let requirements = (0..20_000).map(|number| failed(&format!("rule-{number}"), json!({})));
    folder.write_json("scan.json", &results(requirements)).write("out.csv", "earlier");
    folder
}

const EXPORT: [&str; 6] = ["export", "scan.json", "--to", "csv", "-o", "out.csv"];

#[test]
fn a_signal_leaves_no_temporary_file() {
    let folder = with_a_large_scan();
    let file_count = || folder.path().read_dir().unwrap().count();
    for signal in [Signal::INT, Signal::TERM] {
        // The write may be over before the signal comes, and then there is nothing to learn from it.
        let was_caught_writing = (0..20).any(|_| {
            let mut command = hdf();
            command.args(EXPORT).current_dir(folder.path()).stderr(Stdio::null());
            let mut child = command.stdout(Stdio::null()).spawn().unwrap();
            while file_count() == 2 && child.try_wait().unwrap().is_none() {}
            if child.try_wait().unwrap().is_none() {
                kill_process(Pid::from_child(&child), signal).unwrap();
            }
            let status = child.wait().unwrap();
            assert_eq!(file_count(), 2);
            status.signal() == Some(signal.as_raw())
        });
        assert!(was_caught_writing);
    }
}

#[test]
fn a_limit_on_the_size_of_files_is_an_error() {
    let folder = with_a_large_scan();
    let before = folder.snapshot();
    let script = r#"ulimit -f 8 && exec "$0" "$@""#;
    let mut command = Command::new("/bin/sh");
    command.env_clear().args(["-c", script, env!("CARGO_BIN_EXE_hdf")]).args(EXPORT);
    let output = command.current_dir(folder.path()).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert_mentions(&json!(String::from_utf8_lossy(&output.stderr)), &["out.csv", "ulimit -f"]);
    assert_eq!(folder.snapshot(), before);
}
