//! `hdf validate` and `hdf validate threshold`.

use serde::Serialize;

use super::compliance::print_agent_overrides;
use super::paint::Tone;
use super::shell::{
    STANDARD_STREAM, Shell, print_json, print_line, print_marked, report, report_notices,
};
use super::threshold::{ThresholdFlags, print_threshold_verdict};
use super::{CliError, Exit};
use crate::base::text::counted;
use crate::base::vocabulary::Vocabulary;
use crate::engine::counts::{Counts, Percent};
use crate::import;
use crate::model::DocType;
use crate::model::schema::Mode;
use crate::ops::expansion::{LeftOut, expand_paths};
use crate::ops::scans::paths_of_scans;
use crate::ops::threshold::{self, Thresholds};
use crate::ops::validate::{Fault, Verdict, doc_type_named};
use crate::workspace::{Files, Identity, Role};

/// Check documents against their schema; exit 1 if any is invalid
#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
#[command(after_help = "Example:\n  hdf validate results.json waivers.json --strict")]
pub struct Validate {
    #[command(subcommand)]
    command: Option<Subcommand>,

    /// HDF documents, or folders or globs of them
    #[arg(required = true, value_name = "FILE")]
    files: Vec<String>,

    /// The schema to use, such as results or plan [default: detected]
    #[arg(short = 't', long = "type", value_name = "TYPE", value_parser = doc_type_named)]
    doc_type: Option<DocType>,

    /// Also refuse unknown fields and the shapes of older releases
    #[arg(long)]
    strict: bool,

    /// 3 for HDF; 2 for InSpec's JSON, which passes if it converts
    #[arg(long, value_name = "VERSION", default_value_t = 3, value_parser = clap::value_parser!(u8).range(2..=3))]
    schema_ver: u8,

    /// Print only what is invalid
    #[arg(short, long)]
    quiet: bool,

    /// What to call standard input
    #[arg(long, value_name = "NAME", default_value = "stdin")]
    source_name: String,
}

#[derive(clap::Subcommand)]
enum Subcommand {
    /// Hold each file against thresholds; exit 1 on any violation
    #[command(
        after_help = "Example:\n  hdf validate threshold grype.json -I 'failed.critical.max: 0'"
    )]
    Threshold {
        /// Results, raw scans, folders or globs; each scan is judged on its own
        #[arg(required = true, value_name = "FILE")]
        files: Vec<String>,

        #[command(flatten)]
        thresholds: ThresholdFlags,
    },
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Validated<'a> {
    file: &'a str,
    valid: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    doc_type: Option<DocType>,
    #[serde(skip_serializing_if = "Option::is_none")]
    agent_overrides: Option<usize>,
    errors: &'a [Fault],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ThresholdOutcome<'a> {
    file: &'a str,
    #[serde(flatten)]
    verdict: threshold::Verdict<'a>,
    compliance: Percent,
    agent_overrides: usize,
}

/// Whether a file passed, and what `--json` says of it.
type Judged = (bool, serde_json::Value);

impl Validate {
    pub fn run(self, shell: &Shell) -> Result<Exit, CliError> {
        match &self.command {
            None => {
                let found =
                    expand_paths(&shell.files, &self.files, |identity| self.is_wanted(identity))?;
                judge_each(shell, &self.files, found, self.quiet, |file| self.validate(shell, file))
            }
            Some(Subcommand::Threshold { files, thresholds }) => {
                let thresholds = thresholds.read(shell)?.ok_or_else(|| {
                    CliError::Usage("give a threshold with -T <file> or -I <text>".to_owned())
                })?;
                let found = paths_of_scans(&shell.files, files)?;
                judge_each(shell, files, found, false, |file| {
                    hold_against(&thresholds, shell, file)
                })
            }
        }
    }

    /// Of a folder, the HDF documents are validated, and the files too damaged to tell what they are.
    fn is_wanted(&self, identity: Identity) -> bool {
        match identity.kind {
            None => identity.role == Role::Scan,
            Some(kind) if self.schema_ver == 2 => {
                import::named("legacyhdf").is_some_and(|it| it.name == kind)
            }
            Some(kind) => DocType::from_name(kind).is_some(),
        }
    }

    fn validate(&self, shell: &Shell, file: &str) -> Result<Judged, CliError> {
        let mode = if self.strict { Mode::Strict } else { Mode::Lenient };
        let verdict = if self.schema_ver == 2 {
            Verdict::of_legacy(shell.load(file)?, shell.now())?
        } else if let Some(doc_type) = self.doc_type {
            Verdict::of_raw(shell.load(file)?, doc_type, mode)?
        } else {
            Verdict::of_schema(&shell.open(file)?.content, None, mode)
        };

        let file = if file == STANDARD_STREAM { &self.source_name } else { file };
        let (valid, doc_type) = (verdict.total == 0, verdict.doc_type);
        let agent_overrides =
            (doc_type == Some(DocType::Results)).then_some(verdict.agent_overrides);
        if !(shell.globals.json || self.quiet && valid) {
            print_verdict(file, &verdict)?;
            agent_overrides.filter(|_| !self.quiet).map_or(Ok(()), print_agent_overrides)?;
        }
        report_notices(&verdict.notices);
        Ok((
            valid,
            serde_json::json!(Validated {
                file,
                valid,
                doc_type,
                agent_overrides,
                errors: &verdict.errors
            }),
        ))
    }
}

pub fn print_verdict(file: &str, verdict: &Verdict) -> Result<(), CliError> {
    /// A person reads the first few; `--json` has more.
    const MAX_PRINTED: usize = 50;

    let kind = verdict.doc_type.map(|doc_type| format!(" HDF {doc_type}")).unwrap_or_default();
    if verdict.total == 0 {
        return print_marked(Tone::Good, "✓ ", format_args!("{file} is valid{kind}"));
    }
    print_marked(
        Tone::Bad,
        "✗ ",
        format_args!("{file} is not valid{kind}: {}", counted(verdict.total, "error")),
    )?;
    for Fault { message, path, line } in verdict.errors.iter().take(MAX_PRINTED) {
        let line = line.map(|line| format!("line {line}: ")).unwrap_or_default();
        print_line(format_args!(
            "  {line}{}{message}",
            path.as_ref().map(|path| format!("{path}: ")).unwrap_or_default()
        ))?;
    }
    if verdict.total > MAX_PRINTED {
        print_line(format_args!("  and {} more", verdict.total - MAX_PRINTED))
    } else {
        Ok(())
    }
}

fn hold_against(thresholds: &Thresholds, shell: &Shell, file: &str) -> Result<Judged, CliError> {
    let subject = shell.subject(&[file.to_owned()], Thresholds::detail(Some(thresholds)))?;
    let scope = subject.scope(shell.now(), shell.feeds()?);
    let verdict = thresholds.judge(&scope)?;
    for note in scope.evidence().ages() {
        report(Tone::Warning, "note: ", note);
    }
    let agent_overrides =
        scope.documents().iter().map(|document| document.agent_override_count()).sum();
    if !shell.globals.json {
        print_threshold_verdict(&verdict, file)?;
        print_agent_overrides(agent_overrides)?;
    }
    report_notices(&subject.notices(&scope));
    let compliance = scope.requirements().collect::<Counts>().compliance();
    Ok((
        verdict.pass,
        serde_json::json!(ThresholdOutcome { file, verdict, compliance, agent_overrides }),
    ))
}

/// A file that cannot be judged fails, and the others go on. `--json` gives one file as an object, several as a list.
fn judge_each(
    shell: &Shell,
    arguments: &[String],
    (files, left_out): (Vec<String>, LeftOut),
    is_quiet: bool,
    judge: impl Fn(&str) -> Result<Judged, CliError>,
) -> Result<Exit, CliError> {
    let gaps = left_out.gaps();
    let mut reports = gaps.iter().map(|gap| serde_json::json!({"error": gap})).collect::<Vec<_>>();
    let mut all_passed = gaps.is_empty();
    // Otherwise each file's own line shows how far the work has come.
    let silent_files = if is_quiet || shell.globals.json { files.len() } else { 0 };
    let progress = shell.files.progress("Checking", silent_files);
    for file in &files {
        progress.advance();
        let (passed, report) = judge(file).unwrap_or_else(|error| {
            report(Tone::Bad, "error: ", format_args!("{file}: {error}"));
            (false, serde_json::json!({"file": file, "error": error.to_string()}))
        });
        all_passed &= passed;
        reports.push(report);
        if !passed && shell.globals.fail_fast {
            break;
        }
    }
    drop(progress);
    report_notices(&left_out.notices());
    if shell.globals.json {
        if files.len() == 1 && files == arguments {
            print_json(&reports[0])
        } else {
            print_json(&reports)
        }?;
    }
    Ok(Exit::passing_if(all_passed))
}
