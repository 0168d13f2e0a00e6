//! `hdf search`.

mod tables;

use serde::{Serialize, Serializer};
use serde_json::value::{RawValue, to_raw_value};

pub use self::tables::{Line, findings_table};
use super::amendments_flags::{AmendmentsFlags, ProductFlag};
use super::exit::{CliError, Exit};
use super::filters::{FilterFlags, SearchFlags};
use super::shell::{Shell, notice_text, print_json, print_line, report_notices, rows_wanted};
use crate::base::text::counted;
use crate::engine::search::{Group, GroupBy};
use crate::ops::fleet::Wanted;
use crate::ops::search::{
    Answer, Extra, InventoryRow, Listing, Members, Question, Row, RowMaker, Sources, Totals,
    common_members, own_members,
};
use crate::ops::sources::NamedSource;
use crate::ops::{self, Notice, choice};

/// List, count or group the findings of many scans; exit 1 if there are none
///
/// A finding has to pass every filter. A filter that is given several times takes any of its values.
/// Without --status, only open findings are listed; `--status any` lists all.
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Search {
    #[command(flatten)]
    scans: ScanFlags,

    #[command(flatten)]
    product: ProductFlag,

    #[command(flatten)]
    filters: FilterFlags<SearchFlags>,

    /// Count by target, file, rule, advisory, package, tool or source; date draws a trend
    #[arg(short, long, value_name = "WHAT")]
    group_by: Option<String>,
    /// The order of groups: severity or total
    #[arg(long, value_name = "ORDER")]
    sort: Option<String>,
    /// Further columns: title, description, fixText, message, cvss, epss, cwe, nist, advisories or tool
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    fields: Vec<String>,
    /// Print only the number of findings
    #[arg(short, long)]
    count: bool,
    /// Print at most this many; 0 for all
    #[arg(short, long, default_value_t = 0, value_name = "N")]
    limit: usize,
}

const AFTER_HELP: &str = "\
Examples:
  hdf search fleet/ --group-by target --limit 10
  hdf search today/ --base history/ --state new --min-severity high
  hdf search history/ --group-by date";

/// The scans of a question about findings.
#[derive(clap::Args)]
pub struct ScanFlags {
    /// Scans or HDF results, as files, folders or globs
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<String>,

    /// Earlier scans, by which findings are new or persisting and have an age; may be repeated
    #[arg(long, value_name = "PATH")]
    base: Vec<String>,

    #[command(flatten)]
    amendments: AmendmentsFlags,
}

impl ScanFlags {
    /// All that were given, the base and the amendments too.
    pub fn paths(&self) -> impl Iterator<Item = &String> {
        self.paths.iter().chain(&self.base).chain(&self.amendments.amendments)
    }

    pub fn sources(&self, shell: &Shell) -> Sources<'_> {
        let [current, base] = [&self.paths, &self.base]
            .map(|paths| paths.iter().map(|path| NamedSource::of_path(path)).collect());
        Sources { current, base, amendments: self.amendments.request(shell.now()) }
    }
}

#[derive(Serialize)]
struct Output<'a> {
    #[serde(flatten)]
    totals: Totals,
    #[serde(skip_serializing_if = "Option::is_none")]
    notice: Option<String>,
    #[serde(skip_serializing_if = "Members::is_empty")]
    common: &'a Members,
    #[serde(skip_serializing_if = "Option::is_none")]
    findings: Option<OwnMembers<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    groups: Option<&'a [Group]>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    inventories: &'a [InventoryRow],
}

/// Rows without what they all share. Each is taken apart only while it is printed.
struct OwnMembers<'a>(&'a [Box<RawValue>], &'a Members);

impl Serialize for OwnMembers<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use serde::ser::{Error, SerializeSeq};

        let mut list = serializer.serialize_seq(Some(self.0.len()))?;
        for row in self.0 {
            list.serialize_element(&own_members(row, self.1).map_err(S::Error::custom)?)?;
        }
        list.end()
    }
}

/// As much of an answer as is to be printed.
struct Shown<R> {
    totals: Totals,
    rows: Option<Vec<R>>,
    groups: Option<Vec<Group>>,
    inventories: Vec<InventoryRow>,
    notices: Vec<Notice>,
}

impl Search {
    pub fn run(self, shell: &Shell) -> Result<Exit, CliError> {
        let question = Question {
            filter: self.filters.filter().map_err(ops::Error::from)?.or_open(),
            group_by: self
                .group_by
                .as_deref()
                .map(|word| choice("--group-by", word))
                .transpose()?,
            order: self.sort.as_deref().map(|word| choice("--sort", word)).transpose()?,
        };
        let extras: Vec<Extra> =
            self.fields.iter().map(|word| choice("--fields", word)).collect::<Result<_, _>>()?;
        let is_trend = question.group_by == Some(GroupBy::Date);
        if shell.globals.json {
            let shown = self.ask(shell, &question, &extras, &|row| to_raw_value(&row))?;
            let common = &common_members(shown.rows.as_deref().unwrap_or_default())?;
            print_json(&Output {
                totals: shown.totals,
                notice: notice_text(&shown.notices),
                common,
                findings: shown.rows.as_deref().map(|rows| OwnMembers(rows, common)),
                groups: shown.groups.as_deref(),
                inventories: &shown.inventories,
            })?;
            return Ok(shown.conclude(is_trend));
        }

        let mut shown = self.ask(shell, &question, &extras, &|row| Line::of(&row, &extras))?;
        if self.count {
            print_line(shown.totals.total)?;
            return Ok(shown.conclude(is_trend));
        }
        let lines = shown.rows.take().filter(|lines| !lines.is_empty());
        let of_findings = lines.map(|lines| findings_table(lines, &extras));
        let groups = shown.groups.as_ref().filter(|groups| !groups.is_empty());
        let of_groups = groups.zip(question.group_by).map(|(it, by)| tables::groups_table(it, by));
        let of_inventories =
            (!shown.inventories.is_empty()).then(|| tables::inventories_table(&shown.inventories));
        for table in [of_findings, of_groups, of_inventories].into_iter().flatten() {
            shell.print_table(&table)?;
            if !shell.globals.no_headers {
                print_line("")?;
            }
        }
        if !shell.globals.no_headers {
            print_line(summary(shown.totals, is_trend))?;
        }
        Ok(shown.conclude(is_trend))
    }

    fn ask<R: Send>(
        &self,
        shell: &Shell,
        question: &Question,
        extras: &[Extra],
        make: &(dyn Fn(Row<'_>) -> serde_json::Result<R> + Sync),
    ) -> Result<Shown<R>, CliError> {
        let wanted = Wanted::rows(rows_wanted(self.count, self.limit));
        let sources = self.product.stated_in(self.scans.sources(shell));
        let Answer { totals, listing, inventories, notices, .. } = question.answer(
            &shell.files,
            shell.feeds()?,
            sources,
            &RowMaker { wanted, extras, make },
        )?;
        let mut shown = Shown { totals, rows: None, groups: None, inventories, notices };
        match listing {
            _ if self.count => {}
            Listing::Findings(rows) => {
                let count = self.shown(totals.total, "findings", &mut shown.notices);
                shown.rows = Some(rows.into_iter().take(count).collect::<Result<_, _>>()?);
            }
            Listing::Groups(mut groups) => {
                let count = self.shown(groups.len(), "groups", &mut shown.notices);
                if question.group_by == Some(GroupBy::Date) {
                    groups.drain(..groups.len() - count);
                }
                groups.truncate(count);
                shown.groups = Some(groups);
            }
        }
        Ok(shown)
    }

    fn shown(&self, total: usize, noun: &'static str, notices: &mut Vec<Notice>) -> usize {
        let shown = if self.limit == 0 { total } else { self.limit.min(total) };
        if shown < total {
            notices.push(Notice::Showing { shown, total, noun });
        }
        shown
    }
}

impl<R> Shown<R> {
    fn conclude(&self, is_trend: bool) -> Exit {
        report_notices(&self.notices);
        let has_trend = is_trend && self.groups.as_ref().is_some_and(|days| !days.is_empty());
        Exit::passing_if(self.totals.total > 0 || has_trend || !self.inventories.is_empty())
    }
}

fn summary(totals: Totals, is_trend: bool) -> String {
    let when = if is_trend { " on the last day" } else { "" };
    match totals.total {
        0 => format!("No findings{when}"),
        total => format!("{}{when}: {}", counted(total, "finding"), totals.by_severity),
    }
}
