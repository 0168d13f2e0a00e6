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

/// A file of the repository.
pub fn path_of(name: &str) -> std::path::PathBuf {
    std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join(name)
}

/// Checks that a generated file has this text. With `UPDATE_DOCS` set, it is written first.
#[track_caller]
pub fn assert_generated(name: &str, text: &str) {
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(path_of(name), text).unwrap();
    }
    let found = std::fs::read_to_string(path_of(name)).unwrap();
    assert!(found == text, "{name} is out of date: run UPDATE_DOCS=1 cargo test the_manual");
}

/// Checks that a page has these tables, in this order, each between the two comments that mark one.
#[track_caller]
pub fn assert_tables(page: &str, tables: &[String]) {
    const START: &str =
        "<!-- This table is generated from the registry: UPDATE_DOCS=1 cargo test the_manual -->\n";
    const END: &str = "<!-- End of the table -->";

    let text = std::fs::read_to_string(path_of(page)).unwrap();
    let parts: Vec<_> = text.split(START).collect();
    assert_eq!(parts.len() - 1, tables.len(), "{page} needs this line before each table: {START}");
    let mut current = parts[0].to_owned();
    for (part, table) in parts[1..].iter().zip(tables) {
        let (_, prose) = part.split_once(END).unwrap_or_else(|| panic!("{page} lacks {END}"));
        current.extend([START, table, END, prose]);
    }
    assert_generated(page, &current);
}

/// One line of a Markdown table.
#[cfg(feature = "knowledge")]
pub fn table_row(cells: &[&str]) -> String {
    format!(
        "| {} |\n",
        cells.iter().map(|cell| cell.replace('|', "\\|")).collect::<Vec<_>>().join(" | ")
    )
}
