//! The variables of a client's entry. Clients pass on few of their own, so the entry has to carry
//! what makes the server behave as it would in this shell.

use std::collections::BTreeMap;
use std::path::{self, Path};

use super::offer::environment;
use crate::base::paths::real_path;
use crate::base::text::{non_blank, quoted};
use crate::cli::CliError;
use crate::server::settings::{DEFAULT_CACHE_BYTES, MEGABYTE, cache_bytes_for, megabytes};
use crate::workspace::Limits;

/// The server's own default suits a shared host. A workstation has the memory for a real fleet's scan.
const WORKSTATION_MAX_SIZE: usize = 512 * MEGABYTE;

#[derive(Default)]
pub struct Variables {
    pub env: BTreeMap<&'static str, String>,
    /// The names of those that are set, but stay out of a file that may be committed.
    pub secrets: Vec<&'static str>,
}

impl Variables {
    pub fn for_client(root: &Path, limits: Limits, enable_writes: bool) -> Result<Self, CliError> {
        let mut variables = Self::default();
        variables.env.insert("HDF_MCP_ROOT", absolute(root)?);
        if enable_writes {
            variables.env.insert("HDF_MCP_ENABLE_WRITES", "1".to_owned());
        }
        variables.add_limits(limits);
        #[cfg(feature = "knowledge")]
        variables.add_index()?;
        Ok(variables)
    }

    fn add_limits(&mut self, limits: Limits) {
        let own_max_size = users_own("HDF_MCP_MAX_SIZE");
        let max_size = if own_max_size.is_some() { limits.max_size } else { WORKSTATION_MAX_SIZE };
        let cache_bytes = cache_bytes_for(max_size).max(DEFAULT_CACHE_BYTES);
        let own_cache_bytes = users_own("HDF_MCP_CACHE_BYTES");
        self.env.extend([
            ("HDF_MCP_MAX_SIZE", own_max_size.unwrap_or_else(|| megabytes(max_size))),
            ("HDF_MCP_CACHE_BYTES", own_cache_bytes.unwrap_or_else(|| megabytes(cache_bytes))),
        ]);
        self.env.extend(users_own("HDF_MCP_WORK_BYTES").map(|size| ("HDF_MCP_WORK_BYTES", size)));
    }

    #[cfg(feature = "knowledge")]
    fn add_index(&mut self) -> Result<(), CliError> {
        let settings = crate::ops::knowledge::open_index(environment)?.settings;
        // The default folder depends on variables that a client may not pass on, so it is written too.
        let places = [("HDF_KB_DIR", &settings.folder), ("HDF_KB_CA_FILE", &settings.authorities)];
        for (name, place) in places {
            if let Some(place) = place {
                self.env.insert(name, absolute(place)?);
            }
        }

        let proxies = settings.proxies.iter().map(|(&name, proxy)| (name, proxy.reveal()));
        let mirror = settings.mirror.as_deref().map(|base| ("HDF_KB_MIRROR", base));
        let helix = settings.helix_url.as_ref().map(|address| ("HELIX_URL", address.reveal()));
        for (name, address) in proxies.chain(mirror).chain(helix) {
            // A password or a token stands before an `@`, or in a query.
            if address.contains(['@', '?']) {
                self.secrets.push(name);
            } else {
                self.env.insert(name, address.to_owned());
            }
        }
        self.env.extend(non_blank(&settings.no_proxy).map(|hosts| ("NO_PROXY", hosts.to_owned())));
        for name in ["HDF_KB_TIMEOUT", "HDF_KB_PULL_INTERVAL"] {
            self.env.extend(users_own(name).map(|seconds| (name, seconds)));
        }
        self.secrets.extend(settings.helix_key.map(|_| "HELIX_API_KEY"));
        self.secrets.extend(settings.github_token.map(|_| "GITHUB_TOKEN"));
        Ok(())
    }
}

fn users_own(name: &str) -> Option<String> {
    non_blank(&environment(name)?.to_string_lossy()).map(str::to_owned)
}

pub fn absolute(path: &Path) -> Result<String, CliError> {
    // With `..` in it, the path would last only as long as the folder that the user is in.
    let goes_up = path.components().any(|part| part == path::Component::ParentDir);
    let resolved = goes_up.then(|| real_path(path).ok()).flatten();
    path::absolute(resolved.as_deref().unwrap_or(path))?.into_os_string().into_string().map_err(
        |path| {
            let path = quoted(&path.to_string_lossy());
            CliError::Failed(format!(
                "{path} is not Unicode, so no client's file can hold it: rename it"
            ))
        },
    )
}
