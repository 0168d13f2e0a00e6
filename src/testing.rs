//! Helpers that the unit tests share.

use proptest::test_runner::{Config, RngSeed};

use crate::input::json::Tree;

pub fn tree(json: &str) -> Tree {
    Tree::parse(json.into()).unwrap()
}

/// Settings for a property test that tries the same cases on every run.
pub fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(0x48_44_46),
        failure_persistence: None,
        ..Config::default()
    }
}

/// The third-party files, which are kept beside the repository unless `HDF_CORPUS` says otherwise.
pub fn corpus() -> std::path::PathBuf {
    std::env::var_os("HDF_CORPUS")
        .map_or_else(|| concat!(env!("CARGO_MANIFEST_DIR"), "/../shared/corpus").into(), Into::into)
}
