//! `hdf replay`: plays recorded connections again, and shows where the replies differ.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::paint::Tone;
use super::shell::{Shell, print_line, print_marked};
use super::{CliError, Exit};
use crate::base::paths::with_slashes;
use crate::base::text::{counted, quoted};
use crate::input;
use crate::ops::output::Inputs;
use crate::replay::{Difference, Mismatch, Replayed, Report, Request};
use crate::workspace::AccessError;

/// Play transcripts from `hdf mcp --record` again; exit 1 if a reply differs
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  hdf replay transcripts/\n  hdf replay session.jsonl --subset -- other-server --stdio"
)]
pub struct Replay {
    /// Transcripts, or folders that hold them as *.jsonl at any depth
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<String>,

    /// The folder of the scans, in place of `HDF_MCP_ROOT` or else the one that was recorded
    #[arg(long, value_name = "FOLDER")]
    root: Option<PathBuf>,
    /// Let a reply have members that the recorded one lacks
    #[arg(long)]
    subset: bool,
    /// Ignore the value of this member, or at this JSON pointer; either may be a glob
    #[arg(long, value_name = "NAME")]
    mask: Vec<String>,
    /// Write the new replies into the transcripts that differ
    #[arg(long)]
    update: bool,
    /// How long the command may take over a reply
    #[arg(long, value_name = "SECONDS", default_value_t = 30, value_parser = clap::value_parser!(u16).range(1..))]
    timeout: u16,

    /// Another server to play against, and its arguments
    #[arg(last = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

/// How many differences of one reply are shown.
const MAX_SHOWN: usize = 10;

impl Replay {
    pub fn run(self, shell: &Shell) -> Result<Exit, CliError> {
        if shell.globals.json {
            return Err(CliError::Usage("replay has no JSON output; go by its exit code".into()));
        }
        let mut files = Vec::new();
        for path in shell.expand(&self.paths)? {
            collect(Path::new(&path), &mut files)?;
        }
        let (mut played, mut failed) = (0, 0);
        for file in &files {
            let name = with_slashes(file);
            let has_passed = match self.replay(shell, file) {
                Ok(report) => self.print(&name, &report)?,
                Err(why) => {
                    print_marked(Tone::Bad, "✗ ", format_args!("{name}: {why}")).map(|()| false)?
                }
            };
            (played, failed) = (played + 1, failed + usize::from(!has_passed));
            if failed > 0 && shell.globals.fail_fast {
                break;
            }
        }
        print_line(format_args!("{} replayed, {failed} failed", counted(played, "transcript")))?;
        Ok(Exit::passing_if(failed == 0))
    }

    fn replay(&self, shell: &Shell, file: &Path) -> Result<Report, String> {
        let name = file.to_string_lossy();
        let bytes = shell.load(&name).map_err(|error| error.to_string())?.bytes;
        let (text, _) = input::decode(bytes).map_err(|error| error.to_string())?;
        let request = Request {
            root: self.root.as_deref(),
            subset: self.subset,
            masks: &self.mask,
            update: self.update,
            command: &self.command,
            timeout: Duration::from_secs(self.timeout.into()),
            shows_command_log: shell.globals.debug,
            now: shell.now(),
        };
        let Replayed { report, updated } =
            request.replay(&text, file.parent().unwrap_or(Path::new("")))?;
        if let Some(text) = updated {
            let written = shell.write(&text.into_bytes(), Some(&name), &Inputs::default());
            written.map_err(|error| error.to_string())?;
        }
        Ok(report)
    }

    /// Says whether the transcript stands, or has been made to.
    fn print(&self, name: &str, report: &Report) -> Result<bool, CliError> {
        let Report { replies, skipped, mismatches, .. } = report;
        let (tone, mark, verdict) = match mismatches.len() {
            0 => (Tone::Good, "✓ ", format!("{replies} matched")),
            count if self.update => (Tone::Warning, "↻ ", format!("{count} of {replies} updated")),
            count => (Tone::Bad, "✗ ", format!("{count} of {replies} differed")),
        };
        let skipped = (*skipped > 0).then(|| format!(", {skipped} skipped that would download"));
        print_marked(tone, mark, format_args!("{name}: {verdict}{}", skipped.unwrap_or_default()))?;
        for Mismatch { line, label, differences } in mismatches {
            print_line(format_args!("  line {line}, {label}"))?;
            for Difference { path, expected, found } in differences.iter().take(MAX_SHOWN) {
                print_line(format_args!("    {path}"))?;
                print_marked(Tone::Bad, "      expected ", expected)?;
                print_marked(Tone::Good, "      found    ", found)?;
            }
            if differences.len() > MAX_SHOWN {
                print_line(format_args!("    and {} more", differences.len() - MAX_SHOWN))?;
            }
        }
        Ok(self.update || mismatches.is_empty())
    }
}

/// A file, or a folder's transcripts in the order of their paths. A folder without any is an error.
fn collect(path: &Path, files: &mut Vec<PathBuf>) -> Result<(), CliError> {
    if !path.is_dir() {
        files.push(path.to_owned());
        return Ok(());
    }
    let name = path.to_string_lossy();
    let (first, mut folders) = (files.len(), vec![path.to_owned()]);
    while let Some(folder) = folders.pop() {
        for entry in folder.read_dir().map_err(|error| AccessError::unreadable(&name, &error))? {
            let entry = entry?;
            if entry.file_type()?.is_dir() {
                folders.push(entry.path());
            } else if entry.path().extension().is_some_and(|extension| extension == "jsonl") {
                files.push(entry.path());
            }
        }
    }
    files[first..].sort();
    if files.len() == first {
        return Err(CliError::Failed(format!("{} holds no *.jsonl transcripts", quoted(&name))));
    }
    Ok(())
}
