//! `hdf compliance`.

use serde::Serialize;

use super::amendments_flags::{AmendmentsFlags, ProductFlag};
use super::shell::{Shell, notice_text, print_json, print_line, report_notices};
use super::table::{Cell, Table};
use super::threshold::{ThresholdFlags, print_threshold_verdict};
use super::{CliError, Exit};
use crate::base::text::quoted;
use crate::base::vocabulary::Vocabulary;
use crate::engine::counts::{Counts, Percent};
use crate::engine::figures::{AgentOverrides, Breakdown};
use crate::engine::groups::{Group, GroupBy, named_count};
use crate::model::{ScannerScore, Severity, Status};
use crate::ops::compliance::{Answer, Request};
use crate::ops::sources::NamedSource;
use crate::ops::subject::Named;
use crate::ops::threshold::Verdict;
use crate::ops::{Notice, choice};

/// Count and score requirements; with a threshold, exit 1 if it fails
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  hdf compliance results.json --group-by nistFamily -T threshold.yml"
)]
pub struct Compliance {
    /// Results, a baseline, a raw scan, a folder or a glob; several are read as one
    #[arg(required = true, value_name = "FILE")]
    files: Vec<String>,

    #[command(flatten)]
    amendments: AmendmentsFlags,

    #[command(flatten)]
    product: ProductFlag,

    /// Also score each baseline, severity, nistFamily, tool or cwe
    #[arg(short, long, value_name = "KEY")]
    group_by: Option<String>,

    #[command(flatten)]
    thresholds: ThresholdFlags,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Output<'a> {
    compliance: Percent,
    counts: Counts,
    #[serde(flatten)]
    breakdown: Breakdown,
    agent_overrides: AgentOverrides,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    scanner_scores: Vec<ScannerScore>,
    #[serde(skip_serializing_if = "Option::is_none")]
    group_count: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    groups: Option<&'a [Group]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    threshold_verdict: Option<&'a Verdict<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    notice: Option<String>,
}

impl Compliance {
    pub fn run(self, shell: &Shell) -> Result<Exit, CliError> {
        let group_by: Option<GroupBy> =
            self.group_by.map(|word| choice("--group-by", &word)).transpose()?;
        let thresholds = self.thresholds.read(shell)?;
        let sources: Vec<_> = self.files.iter().map(|path| NamedSource::of_path(path)).collect();
        let request = Request {
            named: &Named::find(&shell.files, &sources)?,
            amendments: &self.amendments.about(&self.product, shell.now()),
            group_by,
            thresholds: thresholds.as_ref(),
        };
        let answer = request.assess(&shell.files, shell.feeds()?)?;
        let Answer { figures, scanner_scores, groups, verdict, mut notices, .. } = answer;
        let (counts, agent_overrides) = (figures.counts, figures.agent_overrides());
        // The table shows such a group as n/a, and not as 0.
        notices.retain(|notice| *notice != Notice::UnscoredGroup);
        notices.extend(answer.amendment_notices);
        notices.extend(answer.description.notices);

        if shell.globals.json {
            let (groups, threshold_verdict, notice) =
                (groups.as_deref(), verdict.as_ref(), notice_text(&notices));
            print_json(&Output {
                compliance: counts.compliance(),
                counts,
                breakdown: figures.breakdown(),
                agent_overrides,
                scanner_scores,
                group_count: groups.map(named_count),
                groups,
                threshold_verdict,
                notice,
            })?;
        } else {
            shell.print_table(
                &groups.map_or_else(|| by_status(&counts), |groups| by_group(&groups)),
            )?;
            print_line("")?;
            print_line(format_args!(
                "Compliance: {} ({} of {} passed)",
                score(&counts),
                counts.with_status(Status::Passed),
                counts.scored()
            ))?;
            for ScannerScore { target, score: own, maximum, .. } in scanner_scores {
                let (target, own, maximum) = (quoted(&target), own.0, maximum.0);
                print_line(format_args!("Scanner's own score for {target}: {own} of {maximum}"))?;
            }
            print_agent_overrides(agent_overrides.count)?;
            if let Some(verdict) = &verdict {
                print_threshold_verdict(verdict, &self.files.join(", "))?;
            }
        }
        report_notices(&notices);
        Ok(Exit::passing_if(verdict.is_none_or(|verdict| verdict.pass)))
    }
}

/// The line by which every command that judges results owns up to an agent's part in them.
pub fn print_agent_overrides(count: usize) -> Result<(), CliError> {
    print_line(format_args!("Agent-attributed overrides: {count}"))
}

fn score(counts: &Counts) -> String {
    if counts.scored() == 0 { "n/a".to_owned() } else { counts.compliance().to_string() }
}

fn by_status(counts: &Counts) -> Table {
    let severities = Severity::names().into_iter().map(str::to_uppercase);
    let mut table =
        Table::new(["STATUS".to_owned()].into_iter().chain(severities).chain(["TOTAL".to_owned()]));
    for &status in Status::ALL {
        let numbers = Severity::ALL
            .iter()
            .map(|&severity| counts.with(status, severity))
            .chain([counts.with_status(status)]);
        table.add([Cell::toned(status, status)].into_iter().chain(numbers.map(Cell::number)));
    }
    table
}

fn by_group(groups: &[Group]) -> Table {
    let mut table = Table::new([
        "GROUP",
        "COMPLIANCE",
        "PASSED",
        "FAILED",
        "NOT APPLICABLE",
        "NOT REVIEWED",
        "ERROR",
    ]);
    for Group { name, counts, .. } in groups {
        let numbers = Status::ALL.iter().map(|&status| Cell::number(counts.with_status(status)));
        table.add([Cell::text(name), Cell::number(score(counts))].into_iter().chain(numbers));
    }
    table
}
