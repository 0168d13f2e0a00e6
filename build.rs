//! Compresses the schemas and the identifier tables for `src/embedded.rs`. They shrink to a seventh.

use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let out = env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?;
    for folder in ["mappings", "schemas"] {
        println!("cargo::rerun-if-changed={folder}");
        compress_all(Path::new(folder), Path::new(&out))?;
    }
    enlarge_the_stack_on_windows();
    Ok(())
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
