//! What every command shares: the global flags, reading files, and printing.
//!
//! A person at a shell is not an agent, so the server's root and write gate do not apply here.

use std::cell::OnceCell;
use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;

use serde::Serialize;

use super::CliError;
use super::paint::{JsonForLogs, Tone, harmless, painted};
use super::table::Table;
use crate::base::time::{Clock, Timestamp};
use crate::engine::evidence::Feeds;
use crate::import::Converter;
use crate::input::json::write_indented;
use crate::model::Detail;
use crate::ops::output::{Inputs, permitted_target};
use crate::ops::sources::NamedSource;
use crate::ops::subject::{Named, Subject};
use crate::ops::{self, Mistake, Notice};
pub use crate::workspace::STANDARD_STREAM;
use crate::workspace::{
    AccessError, Contents, Files, Loaded, LocalFiles, Manner, Opened, Source, matching_files,
    stands_for_many,
};

const USUAL_MAX_MEGABYTES: u16 = 2048;

#[derive(clap::Args)]
#[command(next_help_heading = "Global options")]
#[expect(clippy::struct_excessive_bools, reason = "each is a flag")]
pub struct Globals {
    /// Print JSON for programs
    #[arg(long, global = true)]
    pub json: bool,

    /// Stop at the first file that fails
    #[arg(short = 'F', long, global = true)]
    pub fail_fast: bool,

    /// Leave the header row out of tables
    #[arg(long, global = true)]
    pub no_headers: bool,

    /// Refuse an input that is a symbolic link
    #[arg(long, global = true)]
    no_follow_symlinks: bool,

    /// The largest input, in megabytes
    #[arg(long, global = true, value_name = "MB", default_value_t = USUAL_MAX_MEGABYTES, value_parser = clap::value_parser!(u16).range(1..))]
    max_size: u16,

    /// Log details to stderr
    #[arg(short, long, global = true)]
    pub debug: bool,
}

pub struct Shell {
    pub globals: Globals,
    pub files: LocalFiles,
    feeds: OnceCell<Box<dyn Feeds>>,
}

impl Shell {
    pub fn new(globals: Globals, format: Option<&'static Converter>, clock: Clock) -> Self {
        let files = LocalFiles {
            max_size: usize::from(globals.max_size) << 20,
            follows_symlinks: !globals.no_follow_symlinks,
            clock,
            format,
        };
        Self { globals, files, feeds: OnceCell::new() }
    }

    pub fn now(&self) -> Timestamp {
        self.files.now()
    }

    /// The knowledge index, in a build that has one.
    #[cfg_attr(
        not(feature = "knowledge"),
        expect(clippy::unnecessary_wraps, reason = "there are no settings to read")
    )]
    pub fn feeds(&self) -> Result<&dyn Feeds, CliError> {
        #[cfg(feature = "knowledge")]
        let feeds = ops::knowledge::open_index(|name| std::env::var_os(name))?.store;
        #[cfg(not(feature = "knowledge"))]
        let feeds = ();
        Ok(&**self.feeds.get_or_init(|| Box::new(feeds)))
    }

    /// A file's bytes. It may be a pipe, or `-`.
    pub fn load(&self, path: &str) -> Result<Loaded<'static>, CliError> {
        Ok(self.files.read(path)?)
    }

    /// A file as the read tools see it: HDF, a converted scan, or neither.
    pub fn open(&self, path: &str) -> Result<Opened, CliError> {
        Ok(self.files.open_as(Source::Path(path), Manner::default())?)
    }

    /// One results or baseline document, or several results as a set. A path may be a folder or a glob.
    pub fn subject(&self, paths: &[String], detail: Detail) -> Result<Subject, CliError> {
        let sources: Vec<_> = paths.iter().map(|path| NamedSource::of_path(path)).collect();
        Ok(Named::find(&self.files, &sources)?.open(&self.files, detail)?)
    }

    /// Expands the patterns that a shell did not: they were quoted, or this is Windows, whose shells
    /// leave that to the program. One that matches nothing is kept, for its reader to complain of.
    pub fn expand(&self, arguments: &[String]) -> Result<Vec<String>, CliError> {
        let mut paths = Vec::new();
        for argument in arguments {
            let count_before = paths.len();
            if self.is_pattern(argument) {
                paths.extend(matching_files(&self.files, argument)?);
            }
            if paths.len() == count_before {
                paths.push(argument.clone());
            }
        }
        Ok(paths)
    }

    pub fn is_pattern(&self, argument: &str) -> bool {
        stands_for_many(&self.files, argument) && !Path::new(argument).is_dir()
    }

    /// These files, as inputs that no output may replace.
    pub fn inputs(&self, paths: impl IntoIterator<Item = impl AsRef<str>>) -> Inputs {
        Inputs::of(&self.files, paths)
    }

    /// Writes a document to a file, whole or not at all, or else to standard output.
    pub fn write(
        &self,
        json: &dyn Contents,
        output: Option<&str>,
        inputs: &Inputs,
    ) -> Result<(), CliError> {
        self.require_readable(json)?;
        match output.filter(|&output| output != STANDARD_STREAM) {
            Some(output) => self.write_file(json, output, inputs),
            None => print_json_text(json),
        }
    }

    /// Like [`Self::write`], for text that is already harmless. A file gets no colour.
    pub fn write_text(
        &self,
        text: &str,
        output: Option<&str>,
        inputs: &Inputs,
    ) -> Result<(), CliError> {
        match output.filter(|&output| output != STANDARD_STREAM) {
            Some(output) => self.write_file(
                &anstream::adapter::strip_str(text).to_string().into_bytes(),
                output,
                inputs,
            ),
            None => print_styled(text),
        }
    }

    /// A document that the next command would refuse is of no use, and the person had better learn now.
    fn require_readable(&self, contents: &dyn Contents) -> Result<(), CliError> {
        let limit = self.files.max_size.max(usize::from(USUAL_MAX_MEGABYTES) << 20);
        let remedy = match contents.document_bytes() {
            Some(bytes) if u32::try_from(bytes).is_err() => "split the input".to_owned(),
            Some(bytes) if bytes > limit => {
                format!("pass --max-size {} here and to whatever reads it", (bytes >> 20) + 1)
            }
            _ => return Ok(()),
        };
        Err(CliError::Failed(format!("the document would be too large to read back; {remedy}")))
    }

    fn write_file(
        &self,
        contents: &dyn Contents,
        output: &str,
        inputs: &Inputs,
    ) -> Result<(), CliError> {
        let (folder, name) = self.files.locate_output(output)?;
        Ok(permitted_target(&folder, &name, inputs)?.write(contents, true)?)
    }

    pub fn print_table(&self, table: &Table) -> Result<(), CliError> {
        print_styled(table.render(!self.globals.no_headers))
    }
}

/// How many rows `--count` and `--limit` leave to be printed.
pub fn rows_wanted(is_count: bool, limit: usize) -> usize {
    match (is_count, limit) {
        (true, _) => 0,
        (false, 0) => usize::MAX,
        (false, limit) => limit,
    }
}

/// Prints a line of text that may come from a document.
pub fn print_line(text: impl Display) -> Result<(), CliError> {
    print_marked(Tone::Plain, "", text)
}

/// Prints a line behind a coloured mark, such as `✓ `.
pub fn print_marked(tone: Tone, mark: &str, text: impl Display) -> Result<(), CliError> {
    print_styled(format_args!("{}{}\n", painted(tone, mark), harmless(&text.to_string())))
}

pub fn print_json(value: &impl Serialize) -> Result<(), CliError> {
    /// A list of a million rows is never in memory as text.
    struct Streamed<'v, T>(&'v T);

    impl<T: Serialize> Contents for Streamed<'_, T> {
        fn write_to(&self, out: &mut dyn Write) -> io::Result<()> {
            write_indented(self.0, out).and_then(|()| out.write_all(b"\n"))
        }
    }
    print_json_text(&Streamed(value))
}

/// JSON leaves some control characters as they are, so for a terminal those are escaped too.
fn print_json_text(json: &dyn Contents) -> Result<(), CliError> {
    let mut stdout = io::stdout().lock();
    let written = if io::IsTerminal::is_terminal(&stdout) {
        let mut text = Vec::new();
        json.write_to(&mut text)?;
        String::from_utf8_lossy(&text)
            .lines()
            .try_for_each(|line| writeln!(stdout, "{}", harmless(line)))
    } else {
        json.write_to(&mut JsonForLogs::new(&mut stdout)).and_then(|()| stdout.flush())
    };
    unless_reader_left(written)
}

/// Prints a file as it is, for the program that reads the pipe.
pub fn print_bytes(contents: &dyn Contents) -> Result<(), CliError> {
    unless_reader_left(contents.write_to(&mut io::stdout().lock()))
}

fn print_styled(text: impl Display) -> Result<(), CliError> {
    unless_reader_left(anstream::stdout().lock().write_all(text.to_string().as_bytes()))
}

/// `hdf … | head` is no error, and must not change a gate's exit code.
fn unless_reader_left(written: io::Result<()>) -> Result<(), CliError> {
    written.or_else(|error| {
        if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error.into()) }
    })
}

/// Tells the person something beside the output, on stderr.
pub fn report(tone: Tone, label: &str, text: impl Display) {
    // With stderr gone there is nobody left to tell.
    let _ = writeln!(anstream::stderr(), "{}{}", painted(tone, label), harmless(&text.to_string()));
}

/// All the notices as one text. People have no token budget, so none is left out or shortened.
pub fn notice_text(notices: &[Notice]) -> Option<String> {
    let sentences: Vec<_> = notices.iter().map(ToString::to_string).collect();
    if sentences.is_empty() { None } else { Some(sentences.join(" ")) }
}

pub fn report_notices(notices: &[Notice]) {
    if let Some(text) = notice_text(notices) {
        report(Tone::Warning, "note: ", text);
    }
}

impl From<AccessError> for CliError {
    fn from(error: AccessError) -> Self {
        let advice =
            if matches!(error, AccessError::TooLarge { .. } | AccessError::TooLargeUnpacked { .. })
            {
                "; raise --max-size"
            } else {
                ""
            };
        Self::Failed(format!("{error}{advice}"))
    }
}

impl From<ops::Error> for CliError {
    fn from(error: ops::Error) -> Self {
        match error {
            ops::Error::Mistake(Mistake { problem, remedy }) => {
                Self::Usage(format!("{problem}. {remedy}"))
            }
            ops::Error::NotExportable { problem, remedy } => {
                Self::Failed(format!("{problem}. {remedy}"))
            }
            ops::Error::Access { error, .. } => error.into(),
            // A source's name is its path, which an error of access gives already.
            ops::Error::InSource { error, .. } if matches!(*error, ops::Error::Access { .. }) => {
                (*error).into()
            }
            ops::Error::UnknownFormat { .. } | ops::Error::UndetectedFormat { .. } => {
                Self::Failed(format!("{error}; name the format with --from (see --help)"))
            }
            _ => Self::Failed(error.to_string()),
        }
    }
}

impl From<serde_json::Error> for CliError {
    fn from(error: serde_json::Error) -> Self {
        Self::Failed(error.to_string())
    }
}
