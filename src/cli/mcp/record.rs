//! `--record`: writes a connection down as it goes, for `hdf replay`.

use std::fs::{File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use hdf_mcp_protocol::Observer;
use serde::Serialize;

use crate::base::paths::with_slashes;
use crate::base::text::{non_blank, quoted};
use crate::base::time::{Clock, ManualClock, Timestamp};
use crate::cli::CliError;
use crate::replay::transcript::{self, Header, Line};
use crate::server::settings::{Flags, Settings};
use crate::workspace::Workspace;

pub struct Recorder<'a> {
    /// The error that stopped the recording, once there is one. The client is served all the same.
    file: io::Result<File>,
    real_time: Clock,
    /// The server's time stands still during a call, so that a replay can have the very same.
    server_time: ManualClock,
    workspace: &'a Workspace,
}

impl<'a> Recorder<'a> {
    /// Adds a connection to the transcript at `path`, since a client starts its server many times.
    pub fn start(
        path: &Path,
        header: &Header,
        (real_time, server_time): (Clock, ManualClock),
        workspace: &'a Workspace,
    ) -> Result<Self, CliError> {
        let file = open(path).map_err(|error| {
            CliError::Failed(format!(
                "{} cannot be recorded to: {error}",
                quoted(&path.to_string_lossy())
            ))
        })?;
        workspace.keep_journal();
        let mut recorder = Self { file: Ok(file), real_time, server_time, workspace };
        recorder.write(header);
        Ok(recorder)
    }

    pub fn finish(self) -> Result<(), CliError> {
        let incomplete = |error| CliError::Failed(format!("the transcript is incomplete: {error}"));
        self.file.map(drop).map_err(incomplete)
    }

    fn write(&mut self, line: &impl Serialize) {
        let Ok(file) = &mut self.file else { return };
        let text = serde_json::to_string(line).map_err(io::Error::from);
        if let Err(error) = text.and_then(|text| file.write_all((text + "\n").as_bytes())) {
            log::error!("event=recording_stopped error={}", quoted(&error.to_string()));
            self.file = Err(error);
        }
    }
}

impl Observer for Recorder<'_> {
    fn received(&mut self, message: Option<&[u8]>) {
        let now = self.real_time.now();
        let now = Timestamp::from_millisecond(now.as_millisecond()).unwrap_or(now);
        self.server_time.set(now);
        self.write(&Line::sending(Some(now), message));
    }

    fn replying(&mut self, reply: &[u8]) {
        if let Ok(reply) = serde_json::from_slice(reply) {
            self.write(&Line::expecting(reply, self.workspace.take_journal()));
        }
    }
}

/// A root that was given as a relative path is kept as one, so that both can move together.
pub fn header(transcript: &Path, settings: &Settings, flags: Flags) -> Header {
    let relative = settings.root.is_relative().then(|| relative_root(transcript, &settings.root));
    let root = relative.flatten().unwrap_or_else(|| settings.root.components().collect());
    let given = |flag: Option<String>, name| {
        flag.or_else(|| std::env::var(name).ok()).filter(|value| non_blank(value).is_some())
    };
    let recorded = transcript::Settings {
        writes: settings.writes_enabled,
        tools: given(flags.tools, "HDF_MCP_TOOLS"),
        content: given(flags.content, "HDF_MCP_CONTENT"),
        max_size: given(None, "HDF_MCP_MAX_SIZE"),
        cache_bytes: given(None, "HDF_MCP_CACHE_BYTES"),
    };
    Header::new(with_slashes(&root), recorded)
}

fn relative_root(transcript: &Path, root: &Path) -> Option<PathBuf> {
    let folder = std::path::absolute(transcript).ok()?.parent()?.canonicalize().ok()?;
    let root = root.canonicalize().ok()?;
    let (up, down) = folder
        .ancestors()
        .enumerate()
        .find_map(|(up, it)| Some((up, root.strip_prefix(it).ok()?)))?;
    let path: PathBuf = std::iter::repeat_n(Path::new(".."), up).chain([down]).collect();
    Some(if path.as_os_str().is_empty() { ".".into() } else { path.components().collect() })
}

fn open(path: &Path) -> io::Result<File> {
    const MAX_HEADER_BYTES: u64 = 64 << 10;

    let mut options = OpenOptions::new();
    // It holds whatever the scans do.
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let mut file = options.read(true).append(true).create(true).open(path)?;
    file.try_lock()
        .map_err(|_| io::Error::other("another server is recording there; name another file"))?;
    if file.metadata()?.len() == 0 {
        return Ok(file);
    }
    let (mut start, mut last) = (Vec::new(), [0]);
    Read::by_ref(&mut file).take(MAX_HEADER_BYTES).read_to_end(&mut start)?;
    if String::from_utf8_lossy(&start).lines().next().and_then(Header::version_of).is_none() {
        return Err(io::Error::other("it exists, and is no transcript; name another file"));
    }
    file.seek(SeekFrom::End(-1))?;
    file.read_exact(&mut last)?;
    if last != *b"\n" {
        file.write_all(b"\n")?;
    }
    Ok(file)
}
