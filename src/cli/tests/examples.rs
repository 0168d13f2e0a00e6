//! The examples in the help are there, and are right.

use super::commands;
use crate::cli::{WHERE_TO_START, parser};

/// Parses a shell's line, and gives the words of the command that it runs, such as `hdf kb sync`.
#[track_caller]
fn command_of(line: &str) -> String {
    let words = shlex::split(line).unwrap().into_iter();
    let words = words.skip_while(|word| word.contains('=')).take_while(|word| word != ">");
    let words: Vec<_> = words.collect();
    let matches =
        parser().try_get_matches_from(&words).unwrap_or_else(|why| panic!("{line}: {why}"));
    let inner = std::iter::successors(matches.subcommand(), |(_, outer)| outer.subcommand());
    inner.fold(words[0].clone(), |path, (name, _)| format!("{path} {name}"))
}

#[test]
fn the_help_of_every_command_ends_with_examples_of_it_that_parse() {
    for (name, _) in commands() {
        for flag in ["-h", "--help"] {
            let help = parser().try_get_matches_from(name.split(' ').chain([flag])).unwrap_err();
            let help = help.to_string().replace("\\\n", "");
            let mut ending = help.trim_end().rsplit("\n\n").next().unwrap().lines();
            assert!(matches!(ending.next(), Some("Example:" | "Examples:")), "{name} {flag}");
            let shown: Vec<_> = ending.map(command_of).collect();
            let are_its_own = shown.iter().all(|command| command.starts_with(&name));
            assert!(!shown.is_empty() && are_its_own, "{name} shows {shown:?}");
        }
    }
}

#[test]
fn the_commands_to_start_with_parse() {
    let lines = WHERE_TO_START.lines().filter(|line| line.starts_with("  "));
    assert!(lines.map(command_of).collect::<Vec<_>>().contains(&"hdf doctor".to_owned()));
}
