//! `hdf gate`.

mod comment;
mod json;
mod report;
mod text;

use clap::ValueEnum;

use self::report::Report;
use super::amendments_flags::ProductFlag;
use super::exit::{CliError, Exit};
use super::filters::{FilterFlags, SearchFlags};
use super::paint::Tone;
use super::search::ScanFlags;
use super::shell::{self, STANDARD_STREAM, Shell, report_notices};
use super::threshold::ThresholdFlags;
use crate::model::Severity;
use crate::ops::search::Question;
use crate::ops::threshold::Thresholds;
use crate::ops::{self, gate};

/// Fail a pipeline on open findings, or with --base only on new ones
///
/// Filters narrow which findings count. With --state or --older-than, those that they pick count
/// instead of the new ones. Scans that are incomplete, unreadable or missing fail the gate too.
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Gate {
    #[command(flatten)]
    scans: ScanFlags,

    #[command(flatten)]
    product: ProductFlag,

    /// The lowest severity that fails the gate
    #[arg(long, value_enum, ignore_case = true, default_value_t = FailOn::Low, value_name = "SEVERITY")]
    fail_on: FailOn,
    /// Only report scans that are incomplete, unreadable or missing; thresholds still fail on them
    #[arg(long)]
    allow_incomplete: bool,
    /// markdown is a pull-request comment
    #[arg(short, long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<String>,

    #[command(flatten)]
    thresholds: ThresholdFlags,

    #[command(flatten)]
    filters: FilterFlags<SearchFlags>,
}

const AFTER_HELP: &str = "\
The exit code is 0 for a pass, 2 for a wrong command line, and 1 for anything else.

Examples:
  hdf gate reports/ --base main-reports/ --fail-on high --amendments waivers.json
  hdf gate reports/ --base main-reports/ --format markdown -o comment.md
  hdf gate reports/ --fail-on none -T threshold.yml";

/// Elsewhere `none` is an older name of `informational`, so this is no [`Severity`].
#[derive(Clone, Copy, ValueEnum)]
enum FailOn {
    Critical,
    High,
    Medium,
    Low,
    Informational,
    /// No finding fails the gate, which leaves the thresholds
    None,
}

impl FailOn {
    fn severity(self) -> Option<Severity> {
        match self {
            Self::Critical => Some(Severity::Critical),
            Self::High => Some(Severity::High),
            Self::Medium => Some(Severity::Medium),
            Self::Low => Some(Severity::Low),
            Self::Informational => Some(Severity::Informational),
            Self::None => None,
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
    Markdown,
}

impl Gate {
    pub fn run(self, shell: &Shell) -> Result<Exit, CliError> {
        let filter = self.filters.filter().map_err(ops::Error::from)?.or_open();
        let gate = gate::Gate {
            question: Question { filter, group_by: None, order: None },
            fail_on: self.fail_on.severity(),
            thresholds: self.thresholds.read(shell)?,
            allows_incomplete: self.allow_incomplete,
        };
        let sources = self.product.stated_in(self.scans.sources(shell));
        let detail = Thresholds::detail(gate.thresholds.as_ref());
        let inputs = gate.question.open(&shell.files, sources, detail)?;
        let scopes = inputs.scopes(shell.now(), shell.feeds()?);
        let outcome = gate.judge(&inputs, &scopes)?;

        let report = Report::new(&outcome, &scopes, gate.fail_on);
        let text = match if shell.globals.json { Format::Json } else { self.format } {
            Format::Text => text::render(&report, !shell.globals.no_headers)?,
            Format::Json => json::render(&report)?,
            Format::Markdown => comment::render(&report),
        };
        let read = inputs.paths().chain(self.scans.paths()).chain(self.thresholds.files());
        shell.write_text(&text, self.output.as_deref(), &shell.inputs(read))?;
        report_notices(&outcome.notices);
        // Otherwise a step would fail with nothing in its log.
        if !outcome.passes() && self.output.as_deref().is_some_and(|it| it != STANDARD_STREAM) {
            shell::report(Tone::Bad, "✗ ", report.summary());
        }
        Ok(Exit::passing_if(outcome.passes()))
    }
}
