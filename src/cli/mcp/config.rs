//! `hdf mcp config`: the entry that makes a client start this server.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Serialize;

use super::offer::{Offer, environment};
use super::variables::{Variables, absolute};
use crate::base::text::quoted;
use crate::base::time::Clock;
use crate::cli::paint::Tone;
use crate::cli::shell::{print_json, print_line, report};
use crate::cli::{CliError, Exit};
use crate::server::settings::Settings;
use crate::tools::assemble;

/// Print the entry that adds this server to a client
///
/// It has this shell's limits, index folder and network settings, but no secret.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hdf mcp config cursor --root ~/scans --tools read")]
pub struct Config {
    #[arg(ignore_case = true)]
    client: Client,

    /// The folder that every path has to stay in [default: as for `hdf mcp`]
    #[arg(long, value_name = "FOLDER")]
    root: Option<PathBuf>,

    /// Let tools write files and download feeds
    #[arg(long)]
    enable_writes: bool,

    #[command(flatten)]
    offer: Offer,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Client {
    ClaudeCode,
    ClaudeDesktop,
    Cline,
    Codex,
    Cursor,
    #[value(alias = "vs-code")]
    Vscode,
    #[value(alias = "gemini")]
    GeminiCli,
}

/// How to start the server. Clients promise no working directory and often a short `PATH`, so
/// every path is absolute.
#[derive(Serialize)]
struct Entry {
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    transport: Option<&'static str>,
    command: String,
    args: Vec<String>,
    env: BTreeMap<&'static str, String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
enum JsonFile {
    McpServers { hdf: Entry },
    Servers { hdf: Entry },
}

impl Config {
    pub fn run(self) -> Result<Exit, CliError> {
        let Variables { env, secrets } = self.variables()?;
        let entry = self.entry(env)?;
        // `uvx` runs a program from this folder of its cache.
        let is_in_cache = entry.command.split(std::path::is_separator).any(|it| it == "archive-v0");
        let typed = |entry| Entry { transport: Some("stdio"), ..entry };
        match self.client {
            Client::ClaudeCode | Client::Cursor => {
                print_json(&JsonFile::McpServers { hdf: typed(entry) })
            }
            Client::ClaudeDesktop | Client::Cline | Client::GeminiCli => {
                print_json(&JsonFile::McpServers { hdf: entry })
            }
            Client::Vscode => print_json(&JsonFile::Servers { hdf: typed(entry) }),
            Client::Codex => entry.toml_lines().iter().try_for_each(print_line),
        }?;
        report(Tone::Warning, "note: ", format_args!("merge this into {}", self.client.file()));
        if is_in_cache {
            let advice = "run `uv tool install` on the wheel, and print the entry again";
            report(
                Tone::Warning,
                "note: ",
                format_args!("this hdf is in uv's cache, which may be cleaned; {advice}"),
            );
        }
        if !secrets.is_empty() {
            let names = secrets.join(", ");
            let advice = "if the server needs one, add it to `env` in a file that you do not share";
            report(Tone::Warning, "note: ", format_args!("left out as secret: {names}; {advice}"));
        }
        Ok(Exit::SUCCESS)
    }

    fn variables(&self) -> Result<Variables, CliError> {
        // A client hides why a server would not start, so a wrong flag is reported here.
        let settings = Settings::read(self.offer.flags(), environment)?;
        assemble(&settings, Clock::system(), environment)?;
        if self.root.is_none() && !settings.has_root {
            let problem = "the top of a file system is no root for the server";
            return Err(CliError::Usage(format!("{problem}: give the scans' folder with --root")));
        }
        let root = self.root.as_ref().unwrap_or(&settings.root);
        if !root.is_dir() {
            let root = quoted(&root.to_string_lossy());
            return Err(CliError::Usage(format!("{root} is not a folder: give one with --root")));
        }

        Variables::for_client(root, settings.limits, self.enable_writes)
    }

    fn entry(&self, env: BTreeMap<&'static str, String>) -> Result<Entry, CliError> {
        let mut args = vec!["mcp".to_owned()];
        for (flag, value) in [("--tools", &self.offer.tools), ("--content", &self.offer.content)] {
            args.extend(value.iter().flat_map(|value| [flag.to_owned(), value.clone()]));
        }
        Ok(Entry { transport: None, command: absolute(&std::env::current_exe()?)?, args, env })
    }
}

impl Client {
    fn file(self) -> &'static str {
        match self {
            Self::ClaudeCode => ".mcp.json in your project",
            Self::ClaudeDesktop => "claude_desktop_config.json (Settings, Developer, Edit Config)",
            Self::Cline => {
                "cline_mcp_settings.json (MCP Servers, Configure, Configure MCP Servers)"
            }
            Self::Codex => "~/.codex/config.toml",
            Self::Cursor => ".cursor/mcp.json in your project, or ~/.cursor/mcp.json",
            Self::Vscode => ".vscode/mcp.json in your project",
            Self::GeminiCli => ".gemini/settings.json in your project, or ~/.gemini/settings.json",
        }
    }
}

impl Entry {
    fn toml_lines(&self) -> [String; 4] {
        let args: Vec<_> = self.args.iter().map(|argument| toml_string(argument)).collect();
        let env: Vec<_> = self
            .env
            .iter()
            .map(|(name, value)| format!("{name} = {}", toml_string(value)))
            .collect();
        [
            "[mcp_servers.hdf]".to_owned(),
            format!("command = {}", toml_string(&self.command)),
            format!("args = [{}]", args.join(", ")),
            format!("env = {{ {} }}", env.join(", ")),
        ]
    }
}

/// Everything but printable ASCII is escaped, so that a terminal shows it as it is.
fn toml_string(text: &str) -> String {
    let escaped = text.chars().map(|character| match character {
        '"' | '\\' => format!("\\{character}"),
        ' '..='~' => character.to_string(),
        _ => format!("\\U{:08X}", u32::from(character)),
    });
    format!("\"{}\"", escaped.collect::<String>())
}
