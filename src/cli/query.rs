//! `hdf query`.

use serde::Serialize;

use super::filters::{FilterFlags, QueryFlags};
use super::shell::{Shell, notice_text, print_json, print_line, report_notices, rows_wanted};
use super::table::{Cell, Table};
use super::{CliError, Exit};
use crate::base::text::Decimal;
use crate::engine::scope::JudgedRequirement;
use crate::model::{Severity, Status};
use crate::ops::fleet::Wanted;
use crate::ops::query::{self, Answer, Totals};
use crate::ops::sources::NamedSource;
use crate::ops::subject::Named;
use crate::ops::{self, Notice, choice};

/// List the requirements that match a filter; exit 1 if none does
///
/// A requirement has to pass every filter. A filter that is given several times takes any of its values.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hdf query grype.json --status failed --severity critical,high")]
pub struct Query {
    /// Results, a baseline, a raw scan, a folder or a glob; several are read as one
    #[arg(required = true, value_name = "FILE")]
    files: Vec<String>,

    #[command(flatten)]
    filters: FilterFlags<QueryFlags>,

    /// severity puts the worst first
    #[arg(long, value_name = "ORDER")]
    sort: Option<String>,
    /// Print only the number of matches
    #[arg(short, long)]
    count: bool,
    /// Print at most this many; 0 for all
    #[arg(short, long, default_value_t = 0, value_name = "N")]
    limit: usize,
}

#[derive(Serialize)]
struct Output<'a> {
    #[serde(flatten)]
    totals: Totals,
    #[serde(skip_serializing_if = "Option::is_none")]
    requirements: Option<&'a [Line]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    notice: Option<String>,
}

/// A match, with the members that `hdf_query` gives it.
#[derive(Serialize)]
struct Line {
    id: String,
    title: String,
    status: Status,
    severity: Severity,
    impact: Decimal,
    baseline: String,
    #[serde(skip)]
    target: String,
}

impl Query {
    pub fn run(self, shell: &Shell) -> Result<Exit, CliError> {
        let filter = &self.filters.filter().map_err(ops::Error::from)?;
        let order = self.sort.as_ref().map(|word| choice("--sort", word)).transpose()?;
        let wanted = Wanted::rows(rows_wanted(self.count, self.limit));
        let sources: Vec<_> = self.files.iter().map(|path| NamedSource::of_path(path)).collect();
        let named = Named::find(&shell.files, &sources)?;
        let Answer { mut rows, totals, mut notices, description, baseline_count, .. } =
            query::Query { filter, order, wanted, make_row: &Line::of }.answer(
                &shell.files,
                shell.feeds()?,
                &named,
            )?;
        rows.truncate(rows_wanted(self.count, self.limit));
        let (shown, total) = (rows.len(), totals.total);
        if shown < total && !self.count {
            notices.push(Notice::Showing { shown, total, noun: "matches" });
        }
        notices.extend(description.notices);

        if shell.globals.json {
            let requirements = (!self.count).then_some(&rows[..]);
            print_json(&Output { totals, requirements, notice: notice_text(&notices) })?;
        } else if self.count {
            print_line(total)?;
        } else if total > 0 {
            shell.print_table(&table(rows, baseline_count > 1))?;
        } else {
            notices.push(Notice::NoMatch);
        }
        report_notices(&notices);
        Ok(Exit::passing_if(total > 0))
    }
}

impl Line {
    fn of(JudgedRequirement { requirement, baseline, effective }: JudgedRequirement<'_>) -> Self {
        Self {
            id: requirement.id().to_owned(),
            title: requirement.title().to_owned(),
            status: effective.status,
            severity: effective.severity,
            impact: Decimal(effective.impact),
            baseline: baseline.name.to_string(),
            target: match baseline.baseline.targets() {
                [only] => only.name.to_string(),
                _ => "-".to_owned(),
            },
        }
    }
}

fn table(lines: Vec<Line>, with_baseline: bool) -> Table {
    let with_target = lines.iter().any(|line| line.target != lines[0].target);
    let mut table = Table::new(
        ["ID", "STATUS", "SEVERITY"]
            .into_iter()
            .chain(with_target.then_some("TARGET"))
            .chain(with_baseline.then_some("BASELINE"))
            .chain(["TITLE"]),
    );
    for Line { id, title, status, severity, baseline, target, .. } in lines {
        let title = title.split_whitespace().collect::<Vec<_>>().join(" ");
        table.add(
            [Cell::text(id), Cell::toned(status, status), Cell::toned(severity, severity)]
                .into_iter()
                .chain(with_target.then(|| Cell::text(target)))
                .chain(with_baseline.then(|| Cell::text(baseline)))
                .chain([Cell::text(title)]),
        );
    }
    table
}
