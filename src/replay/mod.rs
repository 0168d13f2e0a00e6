//! Transcripts: playing recorded connections again, and finding where the replies differ.

mod compare;
mod play;
mod server;
mod stage;
pub mod transcript;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

pub use self::compare::Difference;
use self::compare::Rules;
use self::play::Player;
pub use self::play::{Mismatch, Report};
use self::server::{Foreign, Own, Server, settings_on};
use self::stage::{Plan, Stage};
use self::transcript::{Connection, Header, Transcript};
use crate::base::paths::real_path;
use crate::base::text::{counted, quoted};
use crate::base::time::Timestamp;

pub struct Request<'a> {
    /// The folder of the scans, in place of `HDF_MCP_ROOT` or the one that was recorded.
    pub root: Option<&'a Path>,
    /// A reply may have members that the recorded one lacks.
    pub subset: bool,
    pub masks: &'a [String],
    /// The new replies are wanted in place of those that differ.
    pub update: bool,
    /// Another server and its arguments. Without one, this server runs in process.
    pub command: &'a [OsString],
    pub timeout: Duration,
    pub shows_command_log: bool,
    /// The time for a connection that recorded none.
    pub now: Timestamp,
}

pub struct Replayed {
    pub report: Report,
    /// The transcript with the new replies, if an update was asked for and any differ.
    pub updated: Option<String>,
}

impl Request<'_> {
    /// Paths in the transcript start from `folder`.
    pub fn replay(&self, text: &str, folder: &Path) -> Result<Replayed, String> {
        let mut transcript = Transcript::parse(text)?;
        let mut report = Report::default();
        for first in 0..transcript.connections.len() {
            let steps = transcript.connections[first..].iter().flat_map(|it| &it.steps);
            let created: Vec<_> = steps.flat_map(|step| &step.created).map(PathBuf::from).collect();
            self.play(&mut transcript.connections[first], folder, &created, &mut report)?;
        }
        if report.replies == 0 && (self.update || report.mismatches.is_empty()) {
            let skipped = counted(report.skipped, "call");
            return Err(format!(
                "no reply was checked ({skipped} skipped that would download); record a request that has one"
            ));
        }
        if self.update && !report.mismatches.is_empty() {
            if let Some(line) = report.unfit {
                return Err(format!(
                    "line {line}: the server did not send one JSON-RPC reply to it, so nothing was updated; replay without --update to see what it sent"
                ));
            }
            let text = transcript.to_text().map_err(|error| error.to_string())?;
            return Ok(Replayed { report, updated: Some(text) });
        }
        Ok(Replayed { report, updated: None })
    }

    fn play(
        &self,
        connection: &mut Connection,
        folder: &Path,
        created: &[PathBuf],
        report: &mut Report,
    ) -> Result<(), String> {
        let header = connection.effective_header();
        let root = self.root_of(&header, folder)?;
        let start = connection.steps.iter().find_map(|step| step.at).unwrap_or(self.now);
        let needs_copy = header.settings.writes || !self.command.is_empty();
        let stage = Stage::set_up(&Plan {
            header: &header,
            folder,
            root: &root,
            needs_copy,
            created,
            start,
        })?;
        let settings = settings_on(&stage)?;
        let mut server: Box<dyn Server> = if let [program, arguments @ ..] = self.command {
            let mut command = stage
                .command(program)
                .map_err(|error| format!("the working directory cannot be used: {error}"))?;
            let log = if self.shows_command_log { Stdio::inherit() } else { Stdio::null() };
            command.args(arguments).stderr(log);
            Box::new(Foreign::start(command, &stage, start, self.timeout)?)
        } else {
            Box::new(Own::start(&stage, &settings, start)?)
        };
        let recorded = header.root.as_deref().map(Path::new).filter(|root| root.has_root());
        // The header has slashes, and on Windows the messages have backslashes.
        let recorded = recorded.map(|root| root.components().collect::<PathBuf>());
        let masks = header.mask.iter().chain(self.masks).map(String::as_str);
        let mut player = Player {
            server: &mut *server,
            rules: Rules::new(self.subset || header.subset, masks)?,
            now: start,
            max_line_bytes: settings.max_message_bytes(),
            roots: [recorded.as_deref().unwrap_or(&root), &stage.root],
        };
        player.play(connection, report)
    }

    fn root_of(&self, header: &Header, folder: &Path) -> Result<PathBuf, String> {
        let set = std::env::var_os("HDF_MCP_ROOT").filter(|root| !root.is_empty());
        let recorded = header.root.as_ref().map(|root| folder.join(root));
        let root = self
            .root
            .map(PathBuf::from)
            .or(set.map(PathBuf::from))
            .or(recorded)
            .unwrap_or(".".into());
        real_path(&root).ok().filter(|root| root.is_dir()).ok_or_else(|| {
            let root = quoted(&root.to_string_lossy());
            format!("its root {root} is no folder; name the scans' folder with --root")
        })
    }
}
