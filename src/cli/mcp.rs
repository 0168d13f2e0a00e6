//! `hdf mcp`: assembles the server and serves it on stdin and stdout.

use std::io;
use std::sync::Arc;

use hdf_mcp_protocol::{Connection, serve_lines};

use super::{CliError, Exit, start_logging};
use crate::server::Session;
use crate::server::reports::Reports;
use crate::server::settings::{Flags, SettingError, Settings};
use crate::server::tool::{self, Context};
use crate::text::quoted;
use crate::time::Clock;
use crate::tools;
use crate::workspace::Workspace;

/// Serve MCP on stdin and stdout, until stdin closes
#[derive(clap::Args)]
#[command(after_help = ENVIRONMENT)]
pub struct Mcp {
    /// The tools to offer: tool and profile names, separated by commas [default: all]
    #[arg(long, value_name = "LIST")]
    tools: Option<String>,

    /// Where a reply's data goes: auto, structured, both or text [default: auto]
    #[arg(long, value_name = "MODE")]
    content: Option<String>,
}

const ENVIRONMENT: &str = "\
Environment:
  HDF_MCP_ROOT           The folder that every path has to stay in [default: the working directory]
  HDF_MCP_ENABLE_WRITES  1, true, yes or on lets tools write files and download feeds [default: off]
  HDF_MCP_MAX_SIZE       The largest input [default: 50MB]
  HDF_MCP_CACHE_BYTES    The memory for cached documents [default: 256MB]
  HDF_MCP_LOG_LEVEL      error, warn, info or debug; logs go to stderr [default: info]
  HDF_MCP_TOOLS          As --tools
  HDF_MCP_CONTENT        As --content

`hdf kb --help` has the variables of the knowledge index.";

/// What a request line may hold besides a document of the largest size.
const LINE_ALLOWANCE: usize = 4 << 20;

impl Mcp {
    pub fn run(self) -> Result<Exit, CliError> {
        let settings =
            Settings::read(Flags { tools: self.tools, content: self.content }, |name| {
                std::env::var_os(name)
            })?;
        let tools = tool::select(tools::ALL, &settings.tools)?;
        let writes_enabled =
            settings.writes_enabled && tools.iter().any(|tool| !tool.annotations.read_only);
        start_logging(settings.log_level);
        let root = quoted(&settings.root.to_string_lossy());
        log::info!(
            "event=start version={} root={root} tools={} writes={}",
            env!("CARGO_PKG_VERSION"),
            tools.len(),
            writes_enabled
        );
        if !settings.root.is_dir() {
            log::warn!(
                "event=no_root root={root} msg=\"HDF_MCP_ROOT is not a folder, so every path is refused until it is one\""
            );
        }

        let context = Context {
            workspace: Workspace::new(settings.root, settings.limits, Clock::system()),
            writes_enabled,
            reports: Reports::default(),
            #[cfg(feature = "knowledge")]
            knowledge: super::kb::from_environment()?,
        };
        let mut connection =
            Connection::new(Session::new(Arc::new(context), tools), settings.content);
        let max_line_bytes = settings.limits.max_size.saturating_add(LINE_ALLOWANCE);
        serve_lines(&mut connection, io::stdin().lock(), io::stdout().lock(), max_line_bytes)?;
        Ok(Exit::SUCCESS)
    }
}

impl From<SettingError> for CliError {
    fn from(error: SettingError) -> Self {
        Self::Usage(error.to_string())
    }
}
