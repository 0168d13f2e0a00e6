//! The manual's tables of commands, flags and export formats are what the code declares.

use clap::{Arg, Command};

use super::commands;
use crate::cli::export::made_from;
use crate::engine::filter::FIELDS;
use crate::export::{self, Format};
use crate::testing::{assert_tables, table_row};

#[test]
fn the_manual_lists_every_command_and_flag() {
    let commands = commands();
    let mut overview = "| Command | Does |\n|---|---|\n".to_owned();
    let mut details = String::new();
    for (name, command) in &commands[1..] {
        let has_arguments = command.get_arguments().next().is_some();
        let link = format!("[`{name}`](#{})", name.replace(' ', "-"));
        let cell = if has_arguments { link } else { format!("`{name}`") };
        overview += &table_row(&[&cell, &prose(&command.get_about().unwrap().to_string())]);
        if has_arguments {
            details.extend(["\n### `", name, "`\n\n", &arguments(command)]);
        }
    }
    assert_tables("docs/cli.md", &[overview, arguments(&commands[0].1), details + "\n"]);
}

#[test]
fn the_manual_lists_every_export_format() {
    let mut table = "| `--to` | File | From | Holds | Loses |\n|---|---|---|---|---|\n".to_owned();
    for format in export::ALL {
        let Format { name, label, extension, holds, loses, .. } = format;
        let (name, file) = (format!("`{name}`"), format!("{label} (.{extension})"));
        table += &table_row(&[&name, &file, made_from(format), holds, loses]);
    }
    assert_tables("docs/exports.md", &[table]);
}

fn arguments(command: &Command) -> String {
    // Clap settles how many values each argument takes only when it builds the command.
    let mut command = command.clone().disable_help_flag(true).disable_version_flag(true);
    command.build();
    let (filters, own): (Vec<_>, Vec<_>) = command.get_arguments().partition(|it| is_filter(it));
    let mut table = "| Argument | Meaning |\n|---|---|\n".to_owned();
    for argument in own {
        let short = argument.get_short().map(|letter| format!("`-{letter}`, "));
        let name = format!("{}`{argument}`", short.unwrap_or_default());
        table += &table_row(&[&name, &meaning(argument)]);
    }
    if !filters.is_empty() {
        let flags: Vec<_> =
            filters.iter().map(|it| format!("`--{}`", it.get_long().unwrap())).collect();
        table += &table_row(&["[The filters](filters.md)", &flags.join(", ")]);
    }
    table
}

fn is_filter(argument: &Arg) -> bool {
    let help = argument.get_help().map(ToString::to_string).unwrap_or_default();
    FIELDS
        .iter()
        .any(|field| Some(field.flag.long) == argument.get_long() && field.flag.help == help)
}

fn meaning(argument: &Arg) -> String {
    let mut parts = Vec::from_iter(argument.get_help().map(|help| prose(&help.to_string())));
    if argument.get_action().takes_values() {
        let values = argument.get_possible_values();
        let values: Vec<_> = values.iter().map(|it| format!("`{}`", it.get_name())).collect();
        if !values.is_empty() {
            parts.push(format!("One of {}", values.join(", ")));
        }
        let default = argument.get_default_values().first();
        parts.extend(default.map(|value| format!("Default: `{}`", value.display())));
    }
    if argument.is_required_set() && !argument.is_positional() {
        parts.push("Required".to_owned());
    }
    parts.join(". ")
}

/// Help text as Markdown, which would take `<name>` for a tag and `*` for emphasis.
fn prose(help: &str) -> String {
    let spans = help.split('`').enumerate().map(|(index, span)| {
        let is_code = index % 2 == 1;
        if is_code { span.to_owned() } else { span.replace('<', "\\<").replace('*', "\\*") }
    });
    spans.collect::<Vec<_>>().join("`")
}
