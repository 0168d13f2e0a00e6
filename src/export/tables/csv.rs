//! The two CSV files: a row for each requirement, and a row for each finding.
//!
//! Both are UTF-8 without a byte order mark. A cell that a spreadsheet could take for a formula starts with
//! an apostrophe, and none is longer than Excel's 32,767 characters.

use std::io::{self, Write};

use hashbrown::HashMap;

use super::cell::{Cell, CellLimit};
use super::{findings, requirements};
use crate::export::format::{ExportError, Format, Selects, Split, Syntax, Writer, Written};
use crate::export::input::Results;
use crate::export::text::for_csv_cell;
use crate::model::{Finding, Target};

pub static REQUIREMENTS: Format = Format {
    name: "csv",
    aliases: &[],
    label: "CSV of requirements",
    extension: "csv",
    holds: "A row for each requirement, in the 34 columns of MITRE's hdf",
    loses: "Places, packages and all but the latest override",
    syntax: Syntax::Text,
    writer: Writer::Results {
        selects: Selects::All,
        split: Split::OneFile,
        write: of_requirements,
    },
};

pub static FINDINGS: Format = Format {
    name: "findings-csv",
    aliases: &[],
    label: "CSV of findings",
    extension: "findings.csv",
    holds: "A row for each finding, with its place, fix, scores, state and fingerprint",
    loses: "Checks, references and which scans did not complete",
    syntax: Syntax::Text,
    writer: Writer::Results { selects: Selects::Open, split: Split::OneFile, write: of_findings },
};

fn of_requirements(results: &Results<'_>, out: &mut dyn Write) -> Result<Written, ExportError> {
    let mut table = Table::start(out, requirements::HEADINGS)?;
    for of_document in results.baselines.chunk_by(|a, b| a.scoped.document == b.scoped.document) {
        let addresses: HashMap<_, _> = of_document[0].document.network_addresses().collect();
        let with_address = |target: &'_ Target<'_>| addresses.get(&*target.name).copied();
        for selected in of_document {
            let of_baseline = selected.scoped.baseline.targets();
            for judged in &selected.requirements {
                let mut own: Vec<_> =
                    judged.requirement.findings().filter_map(Finding::target).collect();
                own.dedup();
                if own.is_empty() {
                    own.extend(of_baseline);
                }
                let targets: Vec<_> =
                    own.into_iter().map(|it| (it, with_address(it).unwrap_or_default())).collect();
                table.add(&requirements::row(judged, &targets, &results.scopes.current))?;
            }
        }
    }
    table.finish("requirement")
}

fn of_findings(results: &Results<'_>, out: &mut dyn Write) -> Result<Written, ExportError> {
    let mut table = Table::start(out, findings::HEADINGS.map(|(heading, _)| heading))?;
    for merged in &results.findings {
        table.add(&findings::row(merged, results.scopes))?;
    }
    table.finish("finding")
}

struct Table<'a> {
    writer: csv::Writer<&'a mut dyn Write>,
    limit: CellLimit,
    rows: usize,
}

impl<'a> Table<'a> {
    fn start(
        out: &'a mut dyn Write,
        headings: impl IntoIterator<Item = &'static str>,
    ) -> io::Result<Self> {
        let mut writer = csv::Writer::from_writer(out);
        writer.write_record(headings).map_err(io_error)?;
        Ok(Self { writer, limit: CellLimit::default(), rows: 0 })
    }

    fn add(&mut self, row: &[Cell<'_>]) -> io::Result<()> {
        for cell in row {
            let written = match cell {
                Cell::Empty => self.writer.write_field(""),
                Cell::Text(text) => {
                    self.writer.write_field(&*self.limit.apply(&for_csv_cell(text)))
                }
                Cell::Whole(number) => self.writer.write_field(number.to_string()),
                Cell::Decimal(number, places) => {
                    self.writer.write_field(format!("{number:.places$}"))
                }
                Cell::Day(day) => self.writer.write_field(day.to_string()),
            };
            written.map_err(io_error)?;
        }
        self.rows += 1;
        self.writer.write_record(None::<&[u8]>).map_err(io_error)
    }

    fn finish(mut self, unit: &'static str) -> Result<Written, ExportError> {
        self.writer.flush()?;
        Ok(Written { count: self.rows, unit, notices: self.limit.notice().into_iter().collect() })
    }
}

/// The library's own conversion drops the error's kind, by which a closed pipe or a full disk is known.
fn io_error(error: csv::Error) -> io::Error {
    match error.kind() {
        csv::ErrorKind::Io(inner) => inner.kind().into(),
        _ => error.into(),
    }
}
