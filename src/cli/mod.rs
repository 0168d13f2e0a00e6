//! The command line: one module a command, which reads its flags, calls an operation and prints.

mod amend;
mod amendments_flags;
mod completions;
mod compliance;
mod convert;
mod diff;
mod doctor;
mod evidence_package;
mod exit;
mod expiry;
mod export;
mod filters;
mod from;
mod gate;
#[cfg(feature = "knowledge")]
mod kb;
mod list;
mod logging;
mod mcp;
mod paint;
mod query;
mod replay;
mod search;
mod shell;
mod show;
mod table;
#[cfg(test)]
mod tests;
mod threshold;
mod triage;
mod validate;
mod version;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
pub(crate) use exit::{CliError, Exit};
use log::LevelFilter;
use logging::start_logging;
use paint::Tone;
use shell::{Globals, Shell};
use version::Build;

use crate::base::time::Clock;

/// Read, query, gate, compare, convert and amend security scan results (Heimdall Data Format).
#[derive(Parser)]
#[command(name = "hdf", version, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,

    #[command(flatten)]
    globals: Globals,
}

const AFTER_HELP: &str = "\
A file may be `-` for standard input. Commands that read results also take raw scans.

Exit codes:
  0  Success
  1  Failure: an error, an invalid document, a failed gate, no match, or a difference
  2  The command line or a setting is wrong
  3  Some files of several could not be converted or exported
  4  There was nothing to do

Examples:
  hdf search scans/ --min-severity high
  hdf mcp config claude-code --root scans/";

/// What `hdf` alone says.
const WHERE_TO_START: &str = "\
hdf reads the files that security scanners write, and answers questions about them.

Start in a folder that holds some:
  hdf list                               # Which scans are here?
  hdf search                             # What did they find?
  hdf triage . --by package              # What should be upgraded first?
  hdf gate --fail-on high                # Fail a pipeline on serious findings
  hdf export --to html -o report.html    # Write a report

To let an AI agent ask the questions:
  hdf mcp config claude-code             # Print the entry for your MCP client
  hdf doctor                             # Check what its server would see

`hdf --help` lists every command, and `hdf <command> --help` ends with an example.";

#[derive(Subcommand)]
enum Command {
    Mcp(mcp::Mcp),
    Doctor(doctor::Doctor),
    Convert(convert::Convert),
    Export(Box<export::Export>),
    Validate(validate::Validate),
    Search(Box<search::Search>),
    List(list::List),
    Show(show::Show),
    Gate(Box<gate::Gate>),
    Query(Box<query::Query>),
    Compliance(compliance::Compliance),
    Triage(triage::Triage),
    Diff(diff::Diff),
    #[command(subcommand)]
    Amend(Box<amend::Amend>),
    #[command(subcommand)]
    Evidence(Box<evidence_package::Evidence>),
    #[cfg(feature = "knowledge")]
    #[command(subcommand)]
    Kb(kb::Kb),
    Replay(replay::Replay),
    Completions(completions::Completions),
    Version(version::Version),
}

/// Runs the `hdf` command with this process's arguments and environment.
#[must_use]
pub fn run() -> ExitCode {
    run_built_from(None)
}

/// As [`run`], for a program that knows which commit it was built from.
#[must_use]
pub fn run_built_from(commit: Option<&str>) -> ExitCode {
    crate::base::interruption::survive_file_size_limit();
    // This is how clients start the server, and setting up the parser is a good part of starting.
    if std::env::args_os().skip(1).eq(["mcp"]) {
        return exit_code(mcp::Mcp::default().run());
    }
    if std::env::args_os().len() <= 1 {
        // A script that lost its arguments must not take this for a success.
        for line in WHERE_TO_START.lines() {
            shell::report(Tone::Plain, "", line);
        }
        return ExitCode::from(Exit::USAGE.0);
    }
    let build = Build::of(commit);
    let matches = parser().long_version(&*build.to_string().leak()).get_matches();
    let Cli { command, globals } =
        Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let shell = Shell::new(globals, from::named_format(&matches), Clock::system());
    if shell.globals.debug {
        start_logging(LevelFilter::Debug);
    }
    let outcome = match command {
        Command::Mcp(command) => command.run(),
        Command::Doctor(command) => command.run(&shell),
        Command::Search(command) => command.run(&shell),
        Command::List(command) => command.run(&shell),
        Command::Show(command) => command.run(&shell),
        Command::Gate(command) => command.run(&shell),
        Command::Query(command) => command.run(&shell),
        Command::Compliance(command) => command.run(&shell),
        Command::Triage(command) => command.run(&shell),
        Command::Diff(command) => command.run(&shell),
        Command::Convert(command) => command.run(&shell),
        Command::Export(command) => command.run(&shell),
        Command::Validate(command) => command.run(&shell),
        Command::Amend(command) => command.run(&shell),
        Command::Evidence(command) => command.run(&shell),
        #[cfg(feature = "knowledge")]
        Command::Kb(command) => command.run(&shell),
        Command::Replay(command) => command.run(&shell),
        Command::Completions(command) => command.run(parser()),
        Command::Version(_) => build.print(&shell),
    };
    exit_code(outcome)
}

fn parser() -> clap::Command {
    from::add_flag(Cli::command())
}

fn exit_code(outcome: Result<Exit, CliError>) -> ExitCode {
    let Exit(code) = outcome.unwrap_or_else(|error| {
        shell::report(Tone::Bad, "error: ", &error);
        if matches!(error, CliError::Usage(_)) { Exit::USAGE } else { Exit::FAILURE }
    });
    ExitCode::from(code)
}
