//! `hdf mcp --http`.

use std::net::{SocketAddr, TcpListener};
use std::path::PathBuf;

use hdf_mcp_protocol::Service;
use hdf_mcp_protocol::http::{self, AllowedHosts, Application, Limits, Options};

use super::offer::environment;
use crate::base::interruption;
use crate::cli::CliError;
#[cfg(feature = "knowledge")]
use crate::knowledge::helix::Standing;
use crate::server::Server;
use crate::server::settings::{HttpSettings, Settings};
use crate::workspace::MOST_WAITING;

struct Replica {
    server: Server,
    root: PathBuf,
}

impl Application for Replica {
    fn service(&self) -> impl Service {
        self.server.session_for_one_request()
    }

    fn health(&self) -> Result<(), &'static str> {
        if !self.root.is_dir() {
            return Err("HDF_MCP_ROOT is not a folder");
        }
        #[cfg(feature = "knowledge")]
        if !self.server.can_read_its_index() {
            return Err("the knowledge index cannot be read; `hdf kb status` says why");
        }
        #[cfg(feature = "knowledge")]
        if self.server.has_knowledge_tools() {
            match self.server.context.knowledge.check_database() {
                Standing { has_copy: true, .. } | Standing { trouble: None, .. } => {}
                Standing { is_unavailable: true, .. } => return Err("helix unavailable"),
                Standing { .. } => return Err("the index has not been copied from helix yet"),
            }
        }
        Ok(())
    }

    /// A server with a copy still answers, so a load balancer must not take it out.
    #[cfg(feature = "knowledge")]
    fn condition(&self) -> &'static str {
        match self.server.context.knowledge.last_standing() {
            Standing { trouble: None, .. } => "ok",
            Standing { is_unavailable: true, .. } => "helix unavailable; using the local copy",
            Standing { .. } => "the local copy is behind helix",
        }
    }
}

/// Serves until a signal asks it to stop.
pub fn serve(server: Server, settings: &Settings, no_auth: bool) -> Result<(), CliError> {
    let HttpSettings { address, hosts, token } = HttpSettings::read(environment)?;
    check_exposure(address, token.is_some(), no_auth)?;
    let listener = TcpListener::bind(address).map_err(|error| {
        CliError::Failed(format!("cannot listen on {address}: {error}; change MCP_BIND_ADDR"))
    })?;
    if !is_loopback(address) && hosts == AllowedHosts::default() {
        log::warn!(
            "event=loopback_hosts_only msg=\"clients that use any other name than localhost are refused until it is in MCP_ALLOWED_HOSTS\""
        );
    }

    let auth = if token.is_some() { "bearer" } else { "none" };
    // The memory budget bounds heavy work. The turns are so many that a light call always finds one.
    let (body_bytes, calls) = (settings.max_message_bytes(), 2 * MOST_WAITING);
    let limits = Limits { body_bytes, calls, ..Limits::default() };
    let options = Options { content: settings.content, hosts, token, limits };
    let wait_for_signal = interruption::listen()?;
    let replica = Replica { server, root: settings.root.clone() };
    let running = http::Server::start(listener, replica, options)?;
    log::info!("event=listening url=http://{}/mcp auth={auth}", running.address());
    wait_for_signal();
    log::info!("event=stopping");
    running.stop();
    interruption::tidy_for_exit();
    Ok(())
}

fn check_exposure(address: SocketAddr, has_token: bool, no_auth: bool) -> Result<(), CliError> {
    match (has_token, no_auth) {
        (true, true) => Err(CliError::Usage(
            "--no-auth contradicts MCP_AUTH_TOKEN: leave one of them out".to_owned(),
        )),
        (false, false) if !is_loopback(address) => Err(CliError::Usage(format!(
            "anyone who can reach {address} could read the files under the root: set \
             MCP_AUTH_TOKEN, or pass --no-auth if something else controls access"
        ))),
        _ => Ok(()),
    }
}

fn is_loopback(address: SocketAddr) -> bool {
    address.ip().to_canonical().is_loopback()
}
