//! What is checked or generated for every command.

mod examples;
// The manual describes the build that has every command.
#[cfg(feature = "knowledge")]
mod man_page;
#[cfg(feature = "knowledge")]
mod manual;

use clap::Command;

/// `hdf` and all its commands at any depth, each with the words that call it. They are as declared,
/// without the global flags and `help`, which clap adds later.
fn commands() -> Vec<(String, Command)> {
    fn add(name: &str, command: &Command, all: &mut Vec<(String, Command)>) {
        all.push((name.to_owned(), command.clone()));
        for inner in command.get_subcommands() {
            add(&format!("{name} {}", inner.get_name()), inner, all);
        }
    }
    let mut all = Vec::new();
    add("hdf", &super::parser(), &mut all);
    all
}
