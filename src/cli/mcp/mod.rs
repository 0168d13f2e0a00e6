//! `hdf mcp`: serves MCP on stdin and stdout, or over HTTP.

mod config;
mod http;
pub(super) mod offer;
mod record;
mod variables;

use std::io;
use std::path::{Path, PathBuf};

use hdf_mcp_protocol::{Connection, Observer, serve_observed_lines};

use self::offer::{Offer, environment};
use self::record::Recorder;
use super::logging::start_logging;
use super::{CliError, Exit};
use crate::base::setting::SettingError;
use crate::base::text::quoted;
use crate::base::time::{Clock, ManualClock};
use crate::server::Server;
use crate::server::settings::Settings;
use crate::tools::assemble;

/// Serve MCP on stdin and stdout until stdin closes, or over HTTP
#[derive(Default, clap::Args)]
#[command(after_help = ENVIRONMENT, args_conflicts_with_subcommands = true)]
pub struct Mcp {
    #[command(subcommand)]
    command: Option<Command>,

    #[command(flatten)]
    offer: Offer,

    /// Add this connection to a transcript, for `hdf replay`
    #[arg(long, value_name = "FILE", conflicts_with = "http")]
    record: Option<PathBuf>,

    /// Serve POST /mcp and GET /health at MCP_BIND_ADDR, until SIGTERM or SIGINT
    #[arg(long)]
    #[expect(clippy::doc_markdown, reason = "this is help text")]
    http: bool,

    /// Serve an address that is not loopback without a token
    #[arg(long, requires = "http")]
    no_auth: bool,
}

#[derive(clap::Subcommand)]
enum Command {
    Config(config::Config),
}

const ENVIRONMENT: &str = "\
Environment:
  HDF_MCP_ROOT           The folder that every path has to stay in [default: the working directory, unless it is /]
  HDF_MCP_ENABLE_WRITES  1, true, yes or on lets tools write files and download feeds [default: off]
  HDF_MCP_MAX_SIZE       The largest input [default: 50MB]
  HDF_MCP_CACHE_BYTES    The memory for cached documents [default: 256MB]
  HDF_MCP_LOG_LEVEL      error, warn, info or debug; logs go to stderr [default: info]
  HDF_MCP_TOOLS          As --tools
  HDF_MCP_CONTENT        As --content
  HDF_MCP_NOW            A time for the clock to stand at, for replay [default: the real time]

With --http:
  HDF_MCP_WORK_BYTES     Memory for all calls under way [default: 32 times the largest file, at least 1GB]
  MCP_BIND_ADDR          Where to listen [default: 127.0.0.1:8789]
  MCP_ALLOWED_HOSTS      The names that Host and Origin may have [default: localhost,127.0.0.1,[::1]]
  MCP_AUTH_TOKEN         The bearer token that /mcp demands [default: none]

`hdf kb --help` has the variables of the knowledge index.

Example:
  HDF_MCP_ROOT=scans hdf mcp --tools read,insight";

impl Mcp {
    pub fn run(self) -> Result<Exit, CliError> {
        if let Some(Command::Config(command)) = self.command {
            return command.run();
        }
        let settings = Settings::read(self.offer.flags(), environment)?;
        let clock = settings.now.map_or_else(Clock::system, |now| ManualClock::new(now).clock());
        if let Some(path) = &self.record {
            self.record(path, &settings, clock)?;
        } else if self.http {
            let settings = settings.for_many_clients();
            http::serve(start(&settings, clock)?, &settings, self.no_auth)?;
        } else {
            serve_stdio(&start(&settings, clock)?, &settings, &mut ())?;
        }
        Ok(Exit::SUCCESS)
    }

    fn record(&self, path: &Path, settings: &Settings, clock: Clock) -> Result<(), CliError> {
        let manual_clock = ManualClock::new(clock.now());
        let server = start(settings, manual_clock.clock())?;
        let header = record::header(path, settings, self.offer.flags());
        let mut recorder =
            Recorder::start(path, &header, (clock, manual_clock), &server.context.workspace)?;
        serve_stdio(&server, settings, &mut recorder)?;
        recorder.finish()
    }
}

fn start(settings: &Settings, clock: Clock) -> Result<Server, SettingError> {
    let server = assemble(settings, clock, environment)?;
    start_logging(settings.log_level);
    log_start(settings, &server);
    Ok(server)
}

fn serve_stdio(
    server: &Server,
    settings: &Settings,
    observer: &mut impl Observer,
) -> io::Result<()> {
    let mut connection = Connection::new(server.session(), settings.content);
    let (input, output) = (io::stdin().lock(), io::stdout().lock());
    serve_observed_lines(&mut connection, input, output, settings.max_message_bytes(), observer)
}

fn log_start(settings: &Settings, server: &Server) {
    let root = quoted(&settings.root.to_string_lossy());
    log::info!(
        "event=start version={} root={root} tools={} writes={}",
        env!("CARGO_PKG_VERSION"),
        server.tools.len(),
        server.context.writes_enabled
    );
    if let Some(now) = settings.now {
        log::warn!("event=fixed_clock now={now} msg=\"HDF_MCP_NOW is set, so no override lapses\"");
    }
    if !settings.has_root {
        log::warn!(
            "event=no_root msg=\"HDF_MCP_ROOT is not set and the working directory is the top of a file system, so every path is refused\""
        );
    } else if !settings.root.is_dir() {
        log::warn!(
            "event=no_root root={root} msg=\"HDF_MCP_ROOT is not a folder, so every path is refused until it is one\""
        );
    }
}

impl From<SettingError> for CliError {
    fn from(error: SettingError) -> Self {
        Self::Usage(error.to_string())
    }
}
