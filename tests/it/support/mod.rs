//! A client for the real binary, a folder to serve, and small documents to put in it.

mod documents;
mod folder;
mod server;

use std::path::{Path, PathBuf};

pub use documents::*;
pub use folder::Folder;
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;
pub use server::{Server, capped_hdf, hdf};

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

pub fn fixtures() -> PathBuf {
    repository().join("fixtures")
}

/// The third-party files, which are kept beside the repository unless `HDF_CORPUS` says otherwise.
pub fn corpus() -> PathBuf {
    let corpus = std::env::var_os("HDF_CORPUS")
        .map_or_else(|| repository().join("../shared/corpus"), PathBuf::from);
    assert!(corpus.is_dir(), "no corpus at {}", corpus.display());
    corpus
}

pub fn read_json(path: impl AsRef<Path>) -> Value {
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

/// Settings for a property test that tries the same cases on every run.
pub fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 50,
        ..Config::default()
    }
}

/// An object may have more members than expected; a list has to match item by item.
#[track_caller]
#[expect(clippy::needless_pass_by_value, reason = "callers write the expectation in place")]
pub fn assert_includes(actual: &Value, expected: Value) {
    fn includes(actual: &Value, expected: &Value) -> bool {
        match (actual, expected) {
            (Value::Object(_), Value::Object(members)) => {
                members.iter().all(|(key, value)| includes(&actual[key], value))
            }
            (Value::Array(found), Value::Array(items)) => {
                found.len() == items.len()
                    && found.iter().zip(items).all(|(found, item)| includes(found, item))
            }
            (Value::Number(found), Value::Number(number)) => found.as_f64() == number.as_f64(),
            _ => actual == expected,
        }
    }
    assert!(includes(actual, &expected), "expected at least\n{expected}\nbut got\n{actual}");
}

#[track_caller]
pub fn assert_mentions(text: &Value, fragments: &[&str]) {
    for fragment in fragments {
        assert!(
            text.as_str().is_some_and(|text| text.contains(fragment)),
            "{text} lacks {fragment:?}"
        );
    }
}

/// One string member of each item of a list.
pub fn column<'a>(list: &'a Value, key: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|item| item[key].as_str().unwrap()).collect()
}

/// `base` with the members of `extra` set on it.
pub fn merged(mut base: Value, extra: Value) -> Value {
    let Value::Object(extra) = extra else { panic!("not an object") };
    base.as_object_mut().unwrap().extend(extra);
    base
}
