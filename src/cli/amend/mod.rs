//! `hdf amend`.

mod add;
mod apply;
mod review;

use super::shell::Shell;
use super::{CliError, Exit};

/// Work with amendments: waivers, attestations and other overrides
#[derive(clap::Subcommand)]
#[command(after_help = "Example:\n  hdf amend list waivers.yaml --results reports/")]
pub enum Amend {
    Add(add::Add),
    List(review::List),
    Verify(review::Verify),
    Apply(apply::Apply),
}

impl Amend {
    pub fn run(self, shell: &Shell) -> Result<Exit, CliError> {
        match self {
            Self::Add(command) => command.run(shell),
            Self::List(command) => command.run(shell),
            Self::Verify(command) => command.run(shell),
            Self::Apply(command) => command.run(shell),
        }
    }
}
