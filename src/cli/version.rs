//! `hdf version`, and the text of `hdf --version`.

use std::fmt;

use serde::Serialize;

use super::shell::{Shell, print_json, print_line};
use super::{CliError, Exit};

/// Print the version, and the commit that it was built from
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hdf version --json")]
pub struct Version;

#[derive(Serialize)]
pub struct Build<'a> {
    version: &'static str,
    /// `None` for a build from sources that say nothing of their commit.
    commit: Option<&'a str>,
}

impl<'a> Build<'a> {
    pub fn of(commit: Option<&'a str>) -> Self {
        Self { version: env!("CARGO_PKG_VERSION"), commit }
    }

    pub fn print(&self, shell: &Shell) -> Result<Exit, CliError> {
        if shell.globals.json {
            print_json(self)?;
        } else {
            print_line(format_args!("hdf {self}"))?;
        }
        Ok(Exit::SUCCESS)
    }
}

/// Scripts take the second word of `hdf --version`, so the commit follows it on the same line.
impl fmt::Display for Build<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.commit {
            Some(commit) => write!(out, "{} ({commit})", self.version),
            None => out.write_str(self.version),
        }
    }
}
