//! `hdf amend list` and `hdf amend verify`.

use serde::Serialize;

use crate::base::text::{clip, counted, one_line, quoted};
use crate::cli::expiry::Expiry;
use crate::cli::paint::Tone;
use crate::cli::shell::{Shell, notice_text, print_json, print_marked, report, report_notices};
use crate::cli::table::{Cell, Table};
use crate::cli::{CliError, Exit};
use crate::model::Detail;
use crate::ops::waivers::review::{Request, Review, ReviewedFile, ReviewedOverride, review};

/// List overrides with the days that they have left
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hdf amend list waivers.yaml --results reports/ --expiring 30d")]
pub struct List {
    /// Amendments, attestations or VEX
    #[arg(required = true, value_name = "FILE")]
    files: Vec<String>,

    /// Also show what each matches in these scans, or why nothing; may be repeated
    #[arg(long, value_name = "PATH")]
    results: Vec<String>,

    /// Only those that have lapsed, or will by this date or within a period such as 30d
    #[arg(long, value_name = "WHEN")]
    expiring: Option<Expiry>,
}

/// Check the schema, the chain and every expiry; exit 1 if any fails
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hdf amend verify waivers.yaml --expiring 14d")]
pub struct Verify {
    /// Amendments, attestations or VEX
    #[arg(required = true, value_name = "FILE")]
    files: Vec<String>,

    /// Also fail if an override matches nothing in these scans; may be repeated
    #[arg(long, value_name = "PATH")]
    results: Vec<String>,

    /// Also fail if an override lapses by this date, or within a period such as 30d
    #[arg(long, value_name = "WHEN")]
    expiring: Option<Expiry>,
}

#[derive(Serialize)]
struct Listing<'a> {
    /// Before `--expiring` narrows them.
    total: usize,
    overrides: &'a [&'a ReviewedOverride<'a>],
    #[serde(skip_serializing_if = "Vec::is_empty")]
    errors: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    notice: Option<String>,
}

#[derive(Serialize)]
struct Verdicts<'a> {
    valid: bool,
    files: &'a [Verdict<'a>],
    #[serde(skip_serializing_if = "Option::is_none")]
    notice: Option<String>,
}

#[derive(Serialize)]
struct Verdict<'a> {
    file: &'a str,
    valid: bool,
    total: usize,
    chained: bool,
    errors: Vec<String>,
}

fn reviewed<'a>(
    shell: &Shell,
    paths: &'a [String],
    results: &[String],
    expiring: Option<Expiry>,
) -> Result<Review<'a>, CliError> {
    let scans =
        if results.is_empty() { None } else { Some(shell.subject(results, Detail::Whole)?) };
    let horizon = expiring.map(|expiry| expiry.time(shell.now()));
    Ok(review(&shell.files, paths, &Request { scans: scans.as_ref(), horizon })?)
}

impl List {
    pub fn run(mut self, shell: &Shell) -> Result<Exit, CliError> {
        self.files = shell.expand(&self.files)?;
        let Review { files, notices } = reviewed(shell, &self.files, &self.results, self.expiring)?;
        let mut overrides: Vec<_> = files.iter().flat_map(|file| &file.overrides).collect();
        let total = overrides.len();
        overrides.retain(|entry| self.expiring.is_none() || entry.ends_within_horizon);
        let fault_of =
            |file: &ReviewedFile<'_>| Some(format!("{}: {}", file.path, file.fault.as_ref()?));
        let errors: Vec<_> = files.iter().filter_map(fault_of).collect();
        let exit = Exit::passing_if(errors.is_empty());
        for error in &errors {
            report(Tone::Bad, "error: ", error);
        }

        if shell.globals.json {
            print_json(&Listing {
                total,
                overrides: &overrides,
                errors,
                notice: notice_text(&notices),
            })?;
        } else if !overrides.is_empty() {
            shell.print_table(&self.table(&overrides))?;
            for entry in &overrides {
                if let Some(why) = entry.unmatched {
                    report(
                        Tone::Warning,
                        "unmatched: ",
                        format_args!("{}: {why}", quoted(&entry.requirement_id)),
                    );
                }
            }
        } else if total > 0 {
            report(
                Tone::Good,
                "✓ ",
                format_args!("none of {} lapses by then", counted(total, "override")),
            );
        }
        report_notices(&notices);
        Ok(exit)
    }

    fn table(&self, overrides: &[&ReviewedOverride<'_>]) -> Table {
        let has_scans = !self.results.is_empty();
        let mut headers = vec!["OVERRIDE", "ID", "TYPE", "DAYS LEFT", "BY"];
        if has_scans {
            headers.push("FINDINGS");
        }
        headers.push("REASON");
        let mut table = Table::new(headers);
        for entry in overrides {
            let file =
                if self.files.len() > 1 { format!("{}:", entry.file) } else { String::new() };
            let agent = if entry.by_agent { " (agent)" } else { "" };
            let mut row = vec![
                Cell::text(format_args!("{file}{}", entry.r#override)),
                Cell::text(&entry.requirement_id),
                Cell::text(entry.r#type.map_or("-".to_owned(), |kind| kind.to_string())),
                match entry.days_left {
                    _ if entry.expired => Cell::toned(Tone::Bad, "lapsed"),
                    Some(days) => Cell::text(days),
                    None => Cell::text("-"),
                },
                Cell::text(format_args!("{}{agent}", entry.applied_by)),
            ];
            row.extend(entry.matched_finding_count.map(Cell::number));
            row.push(Cell::text(clip(&one_line(&entry.reason), 80)));
            table.add(row);
        }
        table
    }
}

impl Verify {
    pub fn run(mut self, shell: &Shell) -> Result<Exit, CliError> {
        self.files = shell.expand(&self.files)?;
        let Review { files, notices } = reviewed(shell, &self.files, &self.results, self.expiring)?;
        let verdicts: Vec<_> = files.iter().map(Verdict::of).collect();
        let valid = verdicts.iter().all(|verdict| verdict.valid);
        if shell.globals.json {
            print_json(&Verdicts { valid, files: &verdicts, notice: notice_text(&notices) })?;
        } else {
            verdicts.iter().try_for_each(Verdict::print)?;
        }
        report_notices(&notices);
        Ok(Exit::passing_if(valid))
    }
}

impl<'a> Verdict<'a> {
    fn of(file: &ReviewedFile<'a>) -> Self {
        let mut errors = Vec::from_iter(file.fault.clone());
        for entry in &file.overrides {
            let name = format!("override {} {}", entry.r#override, quoted(&entry.requirement_id));
            let expiry = entry.expires_at.as_deref().unwrap_or_default();
            if entry.expired {
                errors.push(format!("{name} expired at {expiry}"));
            } else if entry.ends_within_horizon {
                errors.push(format!("{name} expires at {expiry}"));
            }
            errors.extend(entry.unmatched.map(|why| format!("{name} matches nothing: {why}")));
        }
        let total = file.overrides.len();
        Self { file: file.path, valid: errors.is_empty(), total, chained: file.is_chained, errors }
    }

    fn print(&self) -> Result<(), CliError> {
        for error in &self.errors {
            print_marked(Tone::Bad, "✗ ", format_args!("{}: {error}", self.file))?;
        }
        if !self.valid {
            return Ok(());
        }
        let chain = if self.chained { "the chain holds" } else { "no chain" };
        let overrides = counted(self.total, "override");
        print_marked(
            Tone::Good,
            "✓ ",
            format_args!("{}: {overrides}, none expired, {chain}", self.file),
        )
    }
}
