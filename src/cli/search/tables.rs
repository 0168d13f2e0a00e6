//! Findings and their groups as aligned columns.

use std::fmt::Display;
use std::io::IsTerminal;

use crate::base::text::one_line;
use crate::base::vocabulary::Vocabulary;
use crate::cli::table::{Cell, Table};
use crate::engine::search::{Group, GroupBy};
use crate::model::Severity;
use crate::ops::search::{Extra, InventoryRow, Members, Row, members_of};

/// How many columns the longest bar of a trend takes.
const BAR_WIDTH: usize = 40;

/// A column's header, and its text for a row that has any.
type Column = (&'static str, fn(&Row<'_>) -> Option<String>);

const COLUMNS: [Column; 11] = [
    ("STATE", |row| text(row.state)),
    ("STATUS", |row| text(row.status)),
    ("ID", |row| text(row.id)),
    ("TARGET", |row| text(row.target)),
    ("PLACE", |row| text(row.place.as_ref()).filter(|place| !place.is_empty())),
    ("FIX", |row| row.fix.clone()),
    ("KEV DUE", |row| row.kev_due.clone()),
    ("FIRST SEEN", |row| row.first_seen.clone()),
    ("SOURCE", |row| text(row.source)),
    ("FINGERPRINT", |row| text(row.fingerprint)),
    ("TITLE", |row| row.title.as_deref().map(one_line)),
];

fn text(value: Option<impl Display>) -> Option<String> {
    value.map(|value| value.to_string())
}

/// A finding's texts for every column that a table may have.
pub struct Line {
    severity: Option<Cell>,
    /// In the order of [`COLUMNS`], and then one for each extra.
    texts: Box<[Option<Box<str>>]>,
}

impl Line {
    pub fn of(row: &Row<'_>, extras: &[Extra]) -> serde_json::Result<Self> {
        let members = if extras.is_empty() { Members::new() } else { members_of(row)? };
        let of_extras = in_own_columns(extras).map(|it| members.get(it.name()).map(plain));
        let texts = COLUMNS.iter().map(|(_, cell)| cell(row)).chain(of_extras);
        let severity = row.severity_word().zip(row.severity);
        Ok(Self {
            severity: severity.map(|(word, tone)| Cell::toned(tone, word)),
            texts: texts.map(|text| text.map(Box::from)).collect(),
        })
    }

    fn under(&self, header: &str) -> Option<&str> {
        self.texts[COLUMNS.iter().position(|&(known, _)| known == header)?].as_deref()
    }
}

fn in_own_columns(extras: &[Extra]) -> impl Iterator<Item = &Extra> {
    extras.iter().filter(|&&extra| extra != Extra::Title)
}

/// It has only the columns that some line has something for.
pub fn findings_table(lines: Vec<Line>, extras: &[Extra]) -> Table {
    // A finding without a target is told from others by its scan.
    let needs_source = lines.iter().any(|line| line.under("TARGET").is_none())
        && lines.iter().any(|line| line.under("SOURCE") != lines[0].under("SOURCE"));
    let own = COLUMNS.iter().map(|&(header, _)| {
        let is_needed = header != "SOURCE" || needs_source;
        (is_needed && lines.iter().any(|it| it.under(header).is_some())).then(|| header.to_owned())
    });
    let headers: Vec<_> =
        own.chain(in_own_columns(extras).map(|it| Some(it.name().to_uppercase()))).collect();
    let mut table =
        Table::new(["SEVERITY"].into_iter().chain(headers.iter().flatten().map(|it| &**it)));
    for Line { severity, texts } in lines {
        let cells = headers.iter().zip(texts).filter_map(|(header, text)| {
            let usual = if header.as_deref()? == "STATUS" { "failed" } else { "-" };
            Some(Cell::text(text.as_deref().unwrap_or(usual)))
        });
        table.add(severity.into_iter().chain(cells));
    }
    table
}

fn plain(value: &serde_json::Value) -> String {
    match value {
        serde_json::Value::String(text) => one_line(text),
        serde_json::Value::Array(items) => items.iter().map(plain).collect::<Vec<_>>().join(","),
        other => other.to_string(),
    }
}

pub fn groups_table(groups: &[Group], by: GroupBy) -> Table {
    let occurs = |severity: &Severity| groups.iter().any(|group| group.counts.of(*severity) > 0);
    let severities: Vec<_> = Severity::ALL.iter().copied().filter(occurs).collect();
    let has_compliance = groups.iter().any(|group| group.compliance.is_some());
    let has_bars = by == GroupBy::Date && std::io::stdout().is_terminal();
    let headers = [by.name(), "total"].into_iter().chain(severities.iter().map(|it| it.name()));
    let headers =
        headers.chain(has_compliance.then_some("compliance")).chain(has_bars.then_some(""));
    let mut table = Table::new(headers.map(str::to_uppercase));
    let most = groups.iter().map(|group| group.total).max().unwrap_or(0);
    for group in groups {
        let mut cells = vec![Cell::text(&group.name), Cell::number(group.total)];
        cells.extend(severities.iter().map(|&severity| Cell::number(group.counts.of(severity))));
        if has_compliance {
            cells.push(Cell::number(text(group.compliance).as_deref().unwrap_or("-")));
        }
        if has_bars {
            cells.push(bar(group, most));
        }
        table.add(cells);
    }
    table
}

/// As long as the group's share of `most`, and in the colour of its worst severity.
fn bar(group: &Group, most: usize) -> Cell {
    let width = (group.total * BAR_WIDTH).div_ceil(most.max(1));
    let worst =
        group.counts.present().next().map_or(Severity::Informational, |(severity, _)| severity);
    Cell::toned(worst, "█".repeat(width))
}

pub fn inventories_table(rows: &[InventoryRow]) -> Table {
    let mut table = Table::new(["PACKAGE", "SBOM"]);
    for InventoryRow { package, source } in rows {
        table.add([Cell::text(package), Cell::text(source)]);
    }
    table
}
