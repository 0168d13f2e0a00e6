//! `hdf triage`.

use serde::Serialize;

use super::amendments_flags::{AmendmentsFlags, ProductFlag};
use super::paint::Tone;
use super::shell::{Shell, notice_text, print_json, print_line, report_notices};
use super::table::{Cell, Table};
use super::{CliError, Exit};
use crate::base::text::{Decimal, counted};
use crate::engine::triage::{By, Item, Provenance};
use crate::model::Detail;
use crate::ops::triage::{Answer, Overview, Request, rank};
use crate::ops::{Notice, choice};

/// Rank the open findings: known exploitation first, then leaked secrets, EPSS, CVSS and severity
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hdf triage grype.json snyk.json --by package --limit 10")]
pub struct Triage {
    /// Results, raw scans, folders or globs
    #[arg(required = true, value_name = "FILE")]
    files: Vec<String>,

    #[command(flatten)]
    amendments: AmendmentsFlags,

    #[command(flatten)]
    product: ProductFlag,

    /// One item for each vulnerability, package, weakness or file [default: vulnerability]
    #[arg(long, value_name = "KEY")]
    by: Option<String>,
    /// danger (the default), or clears for the upgrades that fix the most findings
    #[arg(long, value_name = "ORDER")]
    sort: Option<String>,
    /// Leave out findings below critical, high, medium or low
    #[arg(long, value_name = "SEVERITY")]
    min_severity: Option<String>,
    /// An SBOM whose packages are counted as affected or not
    #[arg(long, value_name = "FILE")]
    inventory: Option<String>,
    /// Print at most this many; 0 for all
    #[arg(short, long, default_value_t = 0, value_name = "N")]
    limit: usize,
}

#[derive(Serialize)]
struct Output<'a> {
    #[serde(flatten)]
    overview: &'a Overview,
    items: &'a [Item<'a>],
    #[serde(skip_serializing_if = "Option::is_none")]
    notice: Option<String>,
}

impl Triage {
    pub fn run(self, shell: &Shell) -> Result<Exit, CliError> {
        let by = self.by.map(|word| choice("--by", &word)).transpose()?;
        let order = self.sort.map(|word| choice("--sort", &word)).transpose()?;
        let least = self.min_severity.map(|word| choice("--min-severity", &word)).transpose()?;
        let mut subject = shell.subject(&self.files, Detail::Findings)?;
        let amendment_notices = self.amendments.apply_to(&mut subject, &self.product, shell)?;
        let scope = subject.scope(shell.now(), shell.feeds()?);
        let request =
            Request { by, order, min_severity: least, inventory: self.inventory.as_deref() };
        let Answer { triage, overview, mut notices } = rank(&shell.files, &scope, &request)?;
        let shown = if self.limit == 0 { overview.total } else { self.limit.min(overview.total) };
        let items: Vec<_> = (0..shown).filter_map(|rank| triage.item(rank)).collect();
        if shown < overview.total {
            notices.push(Notice::Showing { shown, total: overview.total, noun: "items" });
        }
        notices.extend(amendment_notices);
        notices.extend(subject.notices(&scope));

        if shell.globals.json {
            print_json(&Output {
                overview: &overview,
                items: &items,
                notice: notice_text(&notices),
            })?;
        } else {
            if !items.is_empty() {
                shell.print_table(&table(overview.by, &items))?;
                print_line("")?;
            }
            print_overview(&overview)?;
        }
        report_notices(&notices);
        Ok(Exit::SUCCESS)
    }
}

fn table(by: By, items: &[Item<'_>]) -> Table {
    const UNKNOWN: &str = "?";

    let last = if by == By::Vulnerability { "IN" } else { "WORST" };
    let headers = ["ID", "FINDINGS", "SEVERITY", "KEV", "EPSS", "CVSS", "FIX", last, "TARGETS"];
    let mut table = Table::new(headers);
    for item in items {
        let score = |score: Option<Decimal>, digits| {
            Cell::number(score.map_or(UNKNOWN.to_owned(), |score| format!("{:.digits$}", score.0)))
        };
        let fix = match (&item.fix, item.clears) {
            (Some(fix), Some(clears)) if by == By::Package => {
                format!("{} → {fix} (clears {clears})", item.versions.join(", "))
            }
            (Some(fix), Some(clears)) => format!("{fix} (clears {clears})"),
            (Some(fix), None) => fix.clone(),
            (None, Some(clears @ 1..)) => format!("clears {clears}"),
            (None, _) => "-".to_owned(),
        };
        let about = item.worst.or(item.title.as_deref());
        table.add([
            Cell::text(&item.id),
            Cell::number(item.findings),
            item.rating.map_or_else(|| Cell::toned(item.severity, item.severity), Cell::text),
            match (item.kev, &item.kev_due) {
                (Some(true), Some(due)) => Cell::toned(Tone::Bad, format!("yes (due {due})")),
                (Some(true), None) => Cell::toned(Tone::Bad, "yes"),
                (Some(false), _) => Cell::text("no"),
                (None, _) => Cell::text(UNKNOWN),
            },
            score(item.epss, 3),
            score(item.cvss, 1),
            Cell::text(fix),
            Cell::text(about.map_or_else(|| item.packages.join(", "), str::to_owned)),
            Cell::text(item.targets.join(", ")),
        ]);
    }
    table
}

fn print_overview(overview: &Overview) -> Result<(), CliError> {
    print_line(format_args!("{} from {}", counted(overview.total, "item"), overview.tally))?;
    if let Some(exposure) = overview.inventory {
        let packages = counted(exposure.packages, "package");
        let (affected, unaffected) = (exposure.affected, exposure.unaffected);
        print_line(format_args!("Inventory: {packages}, {affected} affected, {unaffected} not"))?;
    }
    let evidence = overview.evidence.iter().map(|(kind, Provenance { from, age_days, .. })| {
        let age = age_days.map(|days| format!(" ({} old)", counted(days, "day")));
        format!("{} {from}{}", kind.to_uppercase(), age.unwrap_or_default())
    });
    print_line(format_args!("Evidence: {}", evidence.collect::<Vec<_>>().join(", ")))
}
