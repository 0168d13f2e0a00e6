//! `hdf amend add`.

use serde::Serialize;

use super::apply::report_closed;
use crate::base::text::{counted, non_blank, quoted};
use crate::cli::expiry::Expiry;
use crate::cli::paint::Tone;
use crate::cli::shell::{STANDARD_STREAM, Shell, notice_text, print_json, report, report_notices};
use crate::cli::{CliError, Exit};
use crate::model::Detail;
use crate::model::finding::Fingerprint;
use crate::ops::choice;
use crate::ops::waivers::add::{About, Added, Request, add};

/// Add or renew an override in an amendments file, or start one; refuses one that matches nothing
#[derive(clap::Args)]
#[command(
    group = clap::ArgGroup::new("about").required(true),
    after_help = "Example:\n  hdf amend add waivers.yaml --results codeql.sarif --finding f1-3fa9c2d1e0b7 \\\n    \
        --type waiver --reason 'Only admins reach this query' --by dana@example.com --expires 90d"
)]
pub struct Add {
    /// The amendments; a new file is YAML if it ends in .yaml or .yml, and else JSON
    #[arg(value_name = "FILE")]
    file: String,

    /// Results, a raw scan, a folder or a glob; may be repeated
    #[arg(long, required = true, value_name = "PATH")]
    results: Vec<String>,

    /// One finding, by the fingerprint that `hdf search` and `hdf gate` show
    #[arg(long, group = "about", value_name = "FINGERPRINT", value_parser = fingerprint)]
    finding: Option<Fingerprint>,

    /// Accept one more of the findings that share this fingerprint, in place of renewing
    #[arg(long, conflicts_with = "id")]
    twin: bool,

    /// Every finding of a requirement or an advisory, future ones too
    #[arg(long, group = "about", value_parser = text)]
    id: Option<String>,

    /// Only on this host, image, repository or site; an image without a tag means all its tags
    #[arg(long, value_name = "NAME", value_parser = text)]
    target: Option<String>,

    /// waiver, falsePositive, attestation, poam, inherited, riskAdjustment or operationalRequirement
    #[arg(long = "type", value_name = "TYPE")]
    kind: String,

    /// [default: notApplicable for a waiver, failed for a poam, passed for a falsePositive or an attestation]
    #[arg(long)]
    status: Option<String>,

    /// The new impact, from 0 to 1; a riskAdjustment needs it
    #[arg(long, value_parser = impact)]
    impact: Option<f64>,

    /// Why, in words that an auditor can follow
    #[arg(long, value_name = "TEXT", value_parser = text)]
    reason: String,

    /// Who decided it: a name or an e-mail address
    #[arg(long, value_name = "WHO", value_parser = text)]
    by: String,

    /// When it lapses: a date, or a period such as 90d, 6w, 3m or 1y
    #[arg(long, value_name = "WHEN")]
    expires: Expiry,
}

fn fingerprint(text: &str) -> Result<Fingerprint, &'static str> {
    text.parse().map_err(|()| "a fingerprint looks like f1-3fa9c2d1e0b7")
}

fn text(text: &str) -> Result<String, &'static str> {
    non_blank(text).map(str::to_owned).ok_or("it cannot be blank")
}

fn impact(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|value| (0.0..=1.0).contains(value)).ok_or("give a number from 0 to 1")
}

#[derive(Serialize)]
struct Output<'a> {
    file: &'a str,
    #[serde(flatten)]
    added: &'a Added,
    #[serde(skip_serializing_if = "Option::is_none")]
    notice: Option<String>,
}

impl Add {
    pub fn run(self, shell: &Shell) -> Result<Exit, CliError> {
        if self.file == STANDARD_STREAM {
            return Err(CliError::Usage(
                "the amendments have to be a file, since they are written".to_owned(),
            ));
        }
        let kind = choice("--type", &self.kind)?;
        let status = self.status.as_deref().map(|word| choice("--status", word)).transpose()?;
        let scans = shell.subject(&self.results, Detail::Whole)?;
        let request = Request {
            path: &self.file,
            scans: &scans,
            about: match self.finding {
                Some(fingerprint) => About::Finding(fingerprint),
                None => About::Requirement(self.id.as_deref().unwrap_or_default()),
            },
            target: self.target.as_deref(),
            is_for_twin: self.twin,
            kind,
            status,
            impact: self.impact,
            reason: &self.reason,
            author: &self.by,
            expires_at: self.expires.time(shell.now()),
        };
        let mut added = add(&shell.files, &request)?;
        let text = std::mem::take(&mut added.text).into_bytes();
        shell.write(&text, Some(&self.file), &shell.inputs(&self.results))?;

        let summary = format!(
            "{}: override {} for {}, until {}, matches {} and closes {}",
            self.file,
            added.r#override,
            quoted(&added.requirement_id),
            added.expires_at,
            counted(added.matched_finding_count, "finding"),
            added.closed.len()
        );
        report(Tone::Good, "✓ ", summary);
        report_closed(&added.closed);
        report_notices(&added.notices);
        if shell.globals.json {
            print_json(&Output {
                file: &self.file,
                added: &added,
                notice: notice_text(&added.notices),
            })?;
        }
        Ok(Exit::SUCCESS)
    }
}
