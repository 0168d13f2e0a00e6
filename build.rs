//! Compresses the schemas and the identifier tables for `src/base/embedded.rs`, which shrinks them to
//! a seventh, and tells `src/commit.rs` where to find the commit.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?);
    for folder in ["mappings", "schemas"] {
        println!("cargo::rerun-if-changed={folder}");
        compress_all(Path::new(folder), &out)?;
    }
    enlarge_the_stack_on_windows();
    println!("cargo::rustc-env=HDF_HEAD_LOG={}", head_log(&out)?.display());
    Ok(())
}

/// A file in the format of git's log of `HEAD`, whose last line has the commit as its second word.
///
/// Cargo compiles the whole library again whenever this script runs, so the script must not run at
/// each commit. It names git's own log if it can, and the compiler then watches that for the binary alone.
fn head_log(out: &Path) -> io::Result<PathBuf> {
    let mut commit = packaged_commit();
    // Without this check, sources that were unpacked in another repository would take its commit.
    if commit.is_none() && Path::new(".git").exists() {
        // The script has to run again if the checkout is copied elsewhere without its repository.
        let anchor = if Path::new(".git").is_dir() { ".git/config" } else { ".git" };
        println!("cargo::rerun-if-changed={anchor}");
        commit = git(&["rev-parse", "--verify", "HEAD"]);
        if let Some(log) = commit.as_deref().and_then(log_ending_in) {
            // A path from `src/` stays right when two checkouts share a target folder.
            return Ok(Path::new("..").join(log));
        }
        // This repository keeps no such log, so it pays for a whole build at each commit.
        for path in ["HEAD", "refs/heads", "reftable"].into_iter().filter_map(git_path) {
            println!("cargo::rerun-if-changed={}", path.display());
        }
    }
    let log = out.join("head.log");
    fs::write(&log, commit.map(|commit| format!("0 {commit}\n")).unwrap_or_default())?;
    Ok(log)
}

/// The commit that `cargo package` noted, as in `{"git": {"sha1": "…"}}`.
fn packaged_commit() -> Option<String> {
    let note = fs::read_to_string(".cargo_vcs_info.json").ok()?;
    note.split('"').skip_while(|&word| word != "sha1").nth(2).map(str::to_owned)
}

/// Git's log of `HEAD`, if it is up to date. Each worktree has its own.
fn log_ending_in(commit: &str) -> Option<PathBuf> {
    let log = git_path("logs/HEAD")?;
    let bytes = fs::read(&log).ok()?;
    let is_current = String::from_utf8_lossy(&bytes).lines().last()?.split(' ').nth(1)? == commit;
    is_current.then_some(log)
}

/// One of git's own files, if it exists.
fn git_path(name: &str) -> Option<PathBuf> {
    let path = PathBuf::from(git(&["rev-parse", "--git-path", name])?);
    path.exists().then_some(path)
}

fn git(arguments: &[&str]) -> Option<String> {
    let output = Command::new("git").args(arguments).output().ok()?;
    let text = String::from_utf8(output.stdout).ok()?;
    output.status.success().then(|| text.trim().to_owned())
}

/// Windows gives the main thread 1 MB. Our limits on nesting are made for the 8 MB of other systems.
fn enlarge_the_stack_on_windows() {
    const BYTES: usize = 8 << 20;

    let target = env::var("TARGET").unwrap_or_default();
    if target.ends_with("windows-msvc") {
        println!("cargo::rustc-link-arg-bins=/STACK:{BYTES}");
    } else if target.contains("windows") {
        println!("cargo::rustc-link-arg-bins=-Wl,--stack,{BYTES}");
    }
}

fn compress_all(folder: &Path, out: &Path) -> io::Result<()> {
    const BEST: u8 = 10;

    fs::create_dir_all(out.join(folder))?;
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            compress_all(&path, out)?;
        } else if path.extension().is_some_and(|kind| kind == "json" || kind == "tsv") {
            let text = fs::read_to_string(&path)?;
            fs::write(
                out.join(path),
                miniz_oxide::deflate::compress_to_vec(text.as_bytes(), BEST),
            )?;
        }
    }
    Ok(())
}
