//! `hdf doctor`: what a server that was started from this shell would see, and what to do about each problem.

mod check;
mod files;
#[cfg(feature = "knowledge")]
mod index;

use std::path::PathBuf;

use indicatif::HumanBytes;
use serde::Serialize;

use self::check::{Check, Facts, Status};
use super::mcp::offer::{Offer, environment};
use super::paint::Tone;
use super::shell::{Shell, print_json, print_line, print_marked};
use super::{CliError, Exit};
use crate::base::setting::SettingError;
use crate::base::text::{counted, non_blank, quoted};
use crate::server::Server;
use crate::server::settings::Settings;
use crate::tools::assemble;

/// Show what the MCP server would see, and what to do about each problem; exit 1 if it could not work
///
/// It reads the same variables as `hdf mcp`. It changes nothing, and uses no network.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hdf doctor --root ~/scans")]
pub struct Doctor {
    /// The folder that every path has to stay in [default: as for `hdf mcp`]
    #[arg(long, value_name = "FOLDER")]
    root: Option<PathBuf>,

    #[command(flatten)]
    offer: Offer,
}

#[derive(Serialize)]
struct Output<'a> {
    ok: bool,
    checks: &'a [Check],
}

impl Doctor {
    pub fn run(self, shell: &Shell) -> Result<Exit, CliError> {
        let (checks, failure) = match self.checks(shell) {
            Ok(checks) => (checks, Exit::FAILURE),
            Err(error) => {
                let check = Check::new("settings", "The server would not start");
                (vec![check.failing(error.to_string())], Exit::USAGE)
            }
        };
        let ok = checks.iter().all(|check| check.status != Status::Error);
        if shell.globals.json {
            print_json(&Output { ok, checks: &checks })?;
        } else {
            checks.iter().try_for_each(print)?;
        }
        Ok(if ok { Exit::SUCCESS } else { failure })
    }

    fn checks(&self, shell: &Shell) -> Result<Vec<Check>, SettingError> {
        let variable = |name: &str| match &self.root {
            Some(root) if name == "HDF_MCP_ROOT" => Some(root.into()),
            _ => environment(name),
        };
        let settings = Settings::read(self.offer.flags(), variable)?;
        let server = assemble(&settings, shell.files.clock.clone(), variable)?;

        let mut checks = vec![files::root(&settings)];
        if checks[0].status != Status::Error {
            checks.push(files::scans(&server.context.workspace));
        }
        checks.extend([limits(&settings), tools(&server), writes(&settings, &server)]);
        #[cfg(feature = "knowledge")]
        checks.push(index::index(&server.context.knowledge, shell.now()));
        #[cfg(not(feature = "knowledge"))]
        checks
            .push(Check::new("index", "None in this build, so KEV and EPSS come only from scans"));
        checks.extend(settings.now.map(|now| {
            Check::new("clock", format!("Stands at {now}"))
                .warning("No override lapses while HDF_MCP_NOW is set. Unset it.")
        }));
        Ok(checks)
    }
}

fn limits(settings: &Settings) -> Check {
    let (max_size, cache_bytes) = (settings.limits.max_size, settings.limits.cache_bytes);
    let [file, cache] = [max_size, cache_bytes].map(|bytes| HumanBytes(bytes as u64));
    Check::new(
        "limits",
        format!(
            "Files of up to {file}, and a cache of {cache}, unless a client's entry sets others"
        ),
    )
    .with(Facts::Limits { max_size, cache_bytes })
}

fn tools(server: &Server) -> Check {
    let tools: Vec<_> = server.tools.iter().map(|tool| tool.name).collect();
    Check::new("tools", counted(tools.len(), "tool")).with(Facts::Tools { tools })
}

fn writes(settings: &Settings, server: &Server) -> Check {
    let enabled = server.context.writes_enabled;
    let summary = if enabled {
        "On: tools may write under the root, and download feeds"
    } else {
        "Off: tools only preview what they would write (HDF_MCP_ENABLE_WRITES=1 turns it on)"
    };
    let check = Check::new("writes", summary).with(Facts::Writes { enabled });
    if enabled {
        // The file has no name, or loses it when it is closed.
        let is_refused = settings.has_root
            && settings.root.is_dir()
            && tempfile::tempfile_in(&settings.root).is_err();
        if is_refused {
            return check.warning("No file can be made in the root. Give this user write access.");
        }
        return check;
    }
    if settings.writes_enabled {
        return check.warning(
            "HDF_MCP_ENABLE_WRITES is set, but no write tool is offered. Add `hdf` or `export` to --tools or HDF_MCP_TOOLS.",
        );
    }
    let word = environment("HDF_MCP_ENABLE_WRITES").unwrap_or_default();
    let word = word.to_string_lossy().to_lowercase();
    match non_blank(&word) {
        None | Some("0" | "false" | "no" | "off") => check,
        Some(word) => check.warning(format!(
            "HDF_MCP_ENABLE_WRITES is {}, which counts as off. Set it to 1 or 0.",
            quoted(word)
        )),
    }
}

fn print(check: &Check) -> Result<(), CliError> {
    let (tone, mark) = match check.status {
        Status::Ok => (Tone::Good, "✓ "),
        Status::Warning => (Tone::Warning, "! "),
        Status::Error => (Tone::Bad, "✗ "),
    };
    print_marked(tone, mark, format_args!("{:<9}{}", check.name, check.summary))?;
    check.problems.iter().try_for_each(|problem| print_line(format_args!("{:11}{problem}", "")))
}
