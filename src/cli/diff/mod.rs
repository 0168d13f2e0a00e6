//! `hdf diff`.

mod listing;

use clap::ValueEnum;
use serde::Serialize;

use self::listing::Listing;
use super::paint::{Tone, harmless};
use super::shell::{Shell, report};
use super::{CliError, Exit};
use crate::base::markdown::escaped;
use crate::base::vocabulary::Vocabulary;
use crate::engine::diff::{Comparison, DiffMode, FindingCounts, State, Summary};
use crate::ops::Notice;
use crate::ops::diff::{Request, Side};
use crate::ops::sources::NamedSource;
use crate::workspace::STANDARD_STREAM;

/// Compare two scans, or two system documents; exit 1 if they differ
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
#[expect(clippy::struct_excessive_bools, reason = "each is a flag")]
pub struct Diff {
    /// The earlier results, raw scan or system document
    old: String,
    /// The later one
    new: String,

    /// json is an hdf-comparison document
    #[arg(short, long, value_enum, default_value_t = Format::Table)]
    format: Format,
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<String>,
    /// Print only the summary
    #[arg(long, conflicts_with = "name_only")]
    stat: bool,
    /// Print only the ids or names
    #[arg(long)]
    name_only: bool,
    /// Print nothing; --output is still written
    #[arg(short, long)]
    quiet: bool,

    /// List the unchanged ones too
    #[arg(long, conflicts_with_all = ["fixed", "regressed", "only_new", "absent"])]
    all: bool,
    /// List only those that pass now, and fixed findings
    #[arg(long)]
    fixed: bool,
    /// List only those that passed before, and new findings
    #[arg(long)]
    regressed: bool,
    /// List only those that the old document lacks
    #[arg(long = "new")]
    only_new: bool,
    /// List only those that the new document lacks, and unscanned findings
    #[arg(long)]
    absent: bool,

    /// Insist on two system documents
    #[arg(long)]
    system: bool,
    /// Exit 1 on a difference, which is the default
    #[arg(long)]
    exit_code: bool,
    /// Tell the kind of difference by the exit code
    #[arg(long)]
    detailed_exitcode: bool,
}

const AFTER_HELP: &str = "\
The filters add up. They change neither the summary nor the exit code.

With --detailed-exitcode, the first of these that fits:
  12  Fixes and regressions
  11  Regressions, which include new findings
  10  Fixes
  13  New, absent or unscanned ones
  14  Any other difference

Example:
  hdf diff last-week.json today.json --regressed --new";

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Table,
    Json,
    Markdown,
}

#[derive(Serialize)]
struct Statistics {
    #[serde(flatten)]
    summary: Summary,
    #[serde(skip_serializing_if = "Option::is_none")]
    findings: Option<FindingCounts>,
}

impl Diff {
    pub fn run(self, shell: &Shell) -> Result<Exit, CliError> {
        if self.old == STANDARD_STREAM && self.new == STANDARD_STREAM {
            return Err(CliError::Usage("only one of the two can be standard input".to_owned()));
        }
        let request = Request {
            old: Side { source: NamedSource::of_path(&self.old), label: "old" },
            new: Side { source: NamedSource::of_path(&self.new), label: "new" },
            mode: self.system.then_some(DiffMode::SystemDrift),
        };
        let pair = request.open(&shell.files)?;
        let mut answer = pair.compare()?;
        let exit = self.exit(&answer.comparison);
        let output = self.output.as_deref().filter(|&output| output != STANDARD_STREAM);
        if self.quiet && output.is_none() {
            return Ok(exit);
        }

        let format = if shell.globals.json { Format::Json } else { self.format };
        let is_document = format == Format::Json && !self.stat && !self.name_only;
        let listed = self.listed_states(self.all || is_document);
        answer.comparison.retain(&listed);
        let inputs = shell.inputs([&self.old, &self.new]);
        if is_document {
            shell.write(&answer.streamed()?, output, &inputs)?;
        } else {
            let text = self.render(
                &answer.comparison,
                format,
                &answer.notices,
                !shell.globals.no_headers,
            )?;
            shell.write_text(&text, output, &inputs)?;
        }
        if !self.quiet {
            for note in &answer.notices {
                report(Tone::Warning, "note: ", note);
            }
        }
        Ok(exit)
    }

    fn listed_states(&self, with_unchanged: bool) -> Vec<State> {
        let filters = [
            (self.fixed, State::Fixed),
            (self.regressed, State::Regressed),
            (self.only_new, State::New),
            (self.absent, State::Absent),
        ];
        let chosen: Vec<_> =
            filters.iter().filter_map(|&(on, state)| on.then_some(state)).collect();
        if !chosen.is_empty() {
            return chosen;
        }
        State::ALL.iter().copied().filter(|&it| with_unchanged || it != State::Unchanged).collect()
    }

    fn exit(&self, comparison: &Comparison<'_>) -> Exit {
        if !self.detailed_exitcode || !comparison.differs() {
            return Exit::passing_if(!comparison.differs());
        }
        let (summary, findings) = (comparison.summary(), comparison.findings().unwrap_or_default());
        let has_fixes = summary.fixed + findings.fixed > 0;
        let has_regressions = summary.regressed + findings.new > 0;
        Exit(match (has_fixes, has_regressions) {
            (true, true) => 12,
            (false, true) => 11,
            (true, false) => 10,
            (false, false) if summary.new + summary.absent + findings.unscanned > 0 => 13,
            (false, false) => 14,
        })
    }

    fn render(
        &self,
        comparison: &Comparison<'_>,
        format: Format,
        notes: &[Notice],
        with_header: bool,
    ) -> Result<String, CliError> {
        let summary = comparison.summary();
        let findings = comparison.findings();
        let findings_line = findings.map(|counts| format!("{counts}\n")).unwrap_or_default();
        let listings = || Listing::all_of(comparison);
        Ok(match format {
            Format::Json if self.stat => {
                serde_json::to_string(&Statistics { summary, findings })? + "\n"
            }
            Format::Json => format!("{}\n", harmless(&serde_json::to_string(&comparison.names())?)),
            _ if self.stat => format!("{summary}\n{findings_line}"),
            _ if self.name_only => {
                comparison.names().iter().map(|name| harmless(name).into_owned() + "\n").collect()
            }
            Format::Table => {
                let advisories = comparison.vulnerabilities().map(|counts| format!("{counts}\n"));
                let tables: String = listings().map(|it| it.table(with_header)).collect();
                format!("{tables}{summary}\n{findings_line}{}", advisories.unwrap_or_default())
            }
            // It is read elsewhere, where stderr is not.
            Format::Markdown => {
                let notes: String = notes
                    .iter()
                    .flat_map(|note| ["\n> ".into(), escaped(&note.to_string()), "\n".into()])
                    .collect();
                let tables: String = listings().map(|it| it.markdown()).collect();
                let findings = findings.map(|it| format!("\n**{it}**\n")).unwrap_or_default();
                format!("{tables}**{summary}**\n{findings}{notes}")
            }
        })
    }
}
