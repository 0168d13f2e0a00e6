//! The command line: one module a command.

mod mcp;

use std::io::Write;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Read, query and gate security scan results (Heimdall Data Format), for AI agents and for people.
#[derive(Parser)]
#[command(name = "hdf", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Mcp(mcp::Mcp),
}

/// Why a command did not do its work.
#[derive(Debug, thiserror::Error)]
enum CliError {
    #[error(transparent)]
    Setting(#[from] crate::server::settings::SettingError),
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

/// Runs the `hdf` command with this process's arguments and environment.
#[must_use]
pub fn run() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Mcp(mcp) => mcp.run(),
    };
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    // With stderr gone there is nobody left to tell.
    let _ = writeln!(std::io::stderr(), "error: {error}");
    ExitCode::from(if matches!(error, CliError::Setting(_)) { 2 } else { 1 })
}
