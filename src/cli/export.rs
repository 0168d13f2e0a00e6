//! `hdf export`, which `hdf convert --to` also leads to.

use std::fmt::Write as _;
use std::io::{self, IsTerminal};

use serde::Serialize;

use super::exit::{CliError, Exit};
use super::filters::{FilterFlags, SearchFlags};
use super::paint::Tone;
use super::search::ScanFlags;
use super::shell::{
    STANDARD_STREAM, Shell, notice_text, print_bytes, print_json, report, report_notices,
};
use crate::base::text::{counted, quoted};
use crate::export::{self, Format, Selects, Split, Syntax, Writer};
use crate::ops;
use crate::ops::export::{Plan, Request, format_named, is_folder, options};
use crate::workspace::Files;

/// Write scans or amendments as a report, a checklist, SARIF, a spreadsheet, OSCAL or VEX
///
/// The filters are those of `hdf search`. Without --status, a format has either the open findings or all.
#[derive(clap::Args)]
#[command(
    after_help = after_help(false),
    after_long_help = after_help(true),
)]
pub struct Export {
    #[command(flatten)]
    scans: ScanFlags,

    /// The format to write; they are listed below
    #[arg(long, value_name = "FORMAT")]
    to: String,

    /// The file to write; or a folder, which exists or ends in '/' [default: stdout]
    #[arg(short, long, value_name = "PATH")]
    output: Option<String>,

    #[command(flatten)]
    options: OptionFlags,

    #[command(flatten)]
    filters: FilterFlags<SearchFlags>,
}

#[derive(clap::Args)]
pub struct OptionFlags {
    /// For SARIF: the file of the repository at which to show findings that have no file
    #[arg(long, value_name = "FILE")]
    anchor: Option<String>,

    /// For HTML: executive, manager or administrator [default: administrator]
    #[arg(long, value_name = "LEVEL")]
    report_type: Option<String>,

    /// For VEX: the purl or CPE of the product, for overrides that name none or only its target
    #[arg(long, value_name = "PURL")]
    product: Option<String>,
}

impl OptionFlags {
    pub fn options(&self) -> Result<export::Options, ops::Error> {
        options(self.anchor.clone(), self.report_type.as_deref(), self.product.clone())
    }
}

const EXAMPLES: &str = "\
Examples:
  hdf export scans/ --to html -o report.html
  hdf export trivy.json --to sarif --anchor Dockerfile -o trivy.sarif
  hdf export fleet/ --to ckl -o checklists/";

fn after_help(is_long: bool) -> String {
    let mut help = "Formats:\n".to_owned();
    for format in export::ALL {
        let Format { name, label, extension, holds, loses, .. } = format;
        // Writing to a string cannot fail.
        let _ = writeln!(help, "  {name:<15}{label} (.{extension})");
        if is_long {
            for (heading, text) in [("From", made_from(format)), ("Holds", holds), ("Loses", loses)]
            {
                let _ = writeln!(help, "      {heading}: {text}");
            }
        }
    }
    format!("{help}\n{EXAMPLES}")
}

pub(super) fn made_from(format: &Format) -> &'static str {
    match format.writer {
        Writer::Results { split: Split::ByHost, .. } => "Scans, a file for each host",
        Writer::Results { selects: Selects::Open, .. } => "Open findings",
        Writer::Results { selects: Selects::All | Selects::AllFindings, .. } => "Scans",
        Writer::Amendments(_) => "Amendments",
    }
}

/// What `--json` says, when the export itself goes to files.
#[derive(Serialize)]
struct Outcome<'a> {
    format: &'a str,
    count: usize,
    unit: &'a str,
    files: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    notice: Option<String>,
}

impl Export {
    pub fn run(self, shell: &Shell) -> Result<Exit, CliError> {
        let request = Request {
            format: format_named(&self.to)?,
            sources: self.scans.sources(shell),
            filter: self.filters.filter().map_err(ops::Error::from)?,
            options: self.options.options()?,
        };
        carry_out(shell, &shell.files, request, self.output.as_deref())
    }
}

/// `files` reads the sources.
pub fn carry_out(
    shell: &Shell,
    files: &dyn Files,
    request: Request<'_>,
    output: Option<&str>,
) -> Result<Exit, CliError> {
    let format = request.format;
    let output = output.filter(|&output| output != STANDARD_STREAM);
    if output.is_none() && format.syntax == Syntax::Binary && io::stdout().is_terminal() {
        let Format { name, extension, .. } = format;
        return Err(CliError::Usage(format!("{name} is not text: add -o <file>.{extension}")));
    }

    let mut paths = Vec::new();
    let answer = ops::export::export(files, shell.feeds()?, request, |plan| match output {
        Some(output) => write_files(shell, plan, output).map(|written| paths = written),
        None if format.syntax == Syntax::Json || io::stdout().is_terminal() => {
            shell.write(plan.only_file()?, None, &plan.inputs)
        }
        None => print_bytes(plan.only_file()?),
    })?;

    let (count, unit) = (answer.count, answer.unit);
    if shell.globals.json && output.is_some() {
        let notice = notice_text(&answer.notices);
        print_json(&Outcome { format: format.name, count, unit, files: &paths, notice })?;
    }
    let place = match (&paths[..], output) {
        ([path], _) => format!(", written to {path}"),
        (_, Some(folder)) => format!(", written to {} in {folder}", counted(paths.len(), "file")),
        (_, None) => String::new(),
    };
    report(Tone::Good, "✓ ", format_args!("{} as {}{place}", counted(count, unit), format.label));
    report_notices(&answer.notices);
    Ok(if answer.has_every_scan { Exit::SUCCESS } else { Exit::PARTIAL })
}

/// Gives the paths that were written.
fn write_files(shell: &Shell, plan: &Plan<'_>, output: &str) -> Result<Vec<String>, CliError> {
    if !is_folder(&shell.files, output) {
        shell.write(plan.only_file()?, Some(output), &plan.inputs)?;
        return Ok(vec![output.to_owned()]);
    }
    std::fs::create_dir_all(output)
        .map_err(|error| CliError::Failed(format!("{} cannot be made: {error}", quoted(output))))?;
    let paths = plan.paths_in(output);
    for (file, path) in plan.files.iter().zip(&paths) {
        shell.write(file, Some(path), &plan.inputs)?;
    }
    Ok(paths)
}
