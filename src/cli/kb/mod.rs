//! `hdf kb`: filling and reading the knowledge index.

mod bar;
mod fill;
mod read;
mod share;

use super::shell::Shell;
use super::{CliError, Exit};
use crate::knowledge::error::KnowledgeError;
use crate::ops::knowledge::open_index;

/// Fill and search the local index of CVEs and weaknesses
#[derive(clap::Subcommand)]
#[command(after_help = ENVIRONMENT)]
pub enum Kb {
    Import(fill::Import),
    Sync(fill::SyncFeeds),
    Backfill(fill::Backfill),
    Refresh(fill::Refresh),
    /// Upload to HelixDB what the index has and the database lacks
    #[command(after_help = "Example:\n  HELIX_URL=http://localhost:47474 hdf kb push")]
    Push(share::Share),
    /// Download from HelixDB what the database has and the index lacks
    #[command(after_help = "Example:\n  HELIX_URL=http://localhost:47474 hdf kb pull")]
    Pull(share::Share),
    /// Show how full and how fresh the index is
    #[command(after_help = "Example:\n  hdf kb status --json")]
    Status,
    Search(read::Search),
    Know(read::Know),
    /// Delete the index
    #[command(after_help = "Example:\n  hdf kb reset")]
    Reset,
}

const ENVIRONMENT: &str = "\
Environment:
  HDF_KB_DIR      The index's folder [default: hdf-mcp/kb in the user's data directory]
  HDF_KB_MIRROR   Fetch <this>/<host>/<path> in place of https://<host>/<path>
  HDF_KB_CA_FILE  PEM certificates to trust in place of the system's and built-in ones [default: SSL_CERT_FILE]
  HDF_KB_TIMEOUT  The seconds that a server may send nothing [default: 12]
  GITHUB_TOKEN    Sent to GitHub's API alone, for a higher rate limit
  HELIX_URL       A HelixDB to share the index through; every sync and import also writes there
  HELIX_API_KEY   Its key, if it needs one
  HTTPS_PROXY, HTTP_PROXY, ALL_PROXY and NO_PROXY are honoured.

Examples:
  hdf kb sync
  hdf kb search log4shell";

impl Kb {
    pub fn run(self, shell: &Shell) -> Result<Exit, CliError> {
        let knowledge = &open_index(|name| std::env::var_os(name))?;
        match self {
            Self::Import(command) => command.run(shell, knowledge),
            Self::Sync(command) => command.run(shell, knowledge),
            Self::Backfill(command) => command.run(shell, knowledge),
            Self::Refresh(command) => command.run(shell, knowledge),
            Self::Push(command) => command.push(shell, knowledge),
            Self::Pull(command) => command.pull(shell, knowledge),
            Self::Status => read::status(shell, &knowledge.store),
            Self::Search(command) => command.run(shell, &knowledge.store),
            Self::Know(command) => command.run(shell, &knowledge.store),
            Self::Reset => Ok(knowledge.store.reset().map(|()| Exit::SUCCESS)?),
        }
    }
}

impl From<KnowledgeError> for CliError {
    fn from(error: KnowledgeError) -> Self {
        Self::Failed(error.to_string())
    }
}
