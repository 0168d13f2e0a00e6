//! One HTML page that works offline: a summary that the template renders, and below it a table of
//! findings that the script draws from compact data.
//!
//! The summary reads without JavaScript, as in a mail client's preview. The Content-Security-Policy allows
//! the page's own style and script by their hashes, and no request.

mod charts;
mod compliance;
mod findings;
mod overrides;
mod priorities;
mod scan_names;
mod scans;
mod table;
mod verdict;
mod wording;

use std::io::Write;

use askama::Template;
use base64::prelude::{BASE64_STANDARD, Engine};
use sha2::{Digest, Sha256};

use self::charts::Trend;
use self::compliance::Compliance;
use self::findings::Findings;
use self::overrides::OverrideList;
use self::priorities::{FixFirst, WorstPlaces};
use self::scans::Scans;
use self::table::Table;
use self::verdict::{Changes, Verdict};
use super::format::{ExportError, Format, Selects, Split, Syntax, Writer, Written};
use super::input::{ReportType, Results};

pub static FORMAT: Format = Format {
    name: "html",
    aliases: &[],
    label: "HTML report",
    extension: "html",
    holds: "A summary, what to fix first, overrides, and a table of findings to search",
    loses: "Most tags, and the ends of very long messages and code",
    syntax: Syntax::Text,
    writer: Writer::Results { selects: Selects::AllFindings, split: Split::OneFile, write },
};

const STYLE: &str = include_str!("page/style.css");
const TABLE_STYLE: &str = include_str!("page/table.css");
const SCRIPT: [&str; 3] = [
    include_str!("page/findings.js"),
    include_str!("page/rows.js"),
    include_str!("page/controls.js"),
];

#[derive(Template)]
#[template(path = "report.html")]
struct Page {
    scans: Scans,
    verdict: Verdict,
    fix_first: FixFirst,
    worst: Option<WorstPlaces>,
    changes: Option<Changes>,
    trend: Option<Trend>,
    compliance: Option<Compliance>,
    overrides: OverrideList,
    /// An executive report has none, and so no script.
    table: Option<Table>,
    style: Inline,
    script: Inline,
}

/// A style or script, and the hash by which the page's policy allows it and nothing else.
struct Inline {
    source: String,
    hash: String,
}

impl Inline {
    fn new(parts: &[&str]) -> Self {
        // A browser drops the carriage returns of a Windows checkout before it takes the hash.
        let source = parts.join("\n").replace('\r', "");
        Self { hash: BASE64_STANDARD.encode(Sha256::digest(&source)), source }
    }
}

fn write(results: &Results<'_>, out: &mut dyn Write) -> Result<Written, ExportError> {
    let level = results.options.report_type;
    let has_table = level != ReportType::Executive;
    let findings = Findings::of(results);
    let scans = Scans::of(results, &findings.scan_names);
    let overrides = OverrideList::of(&findings, has_table);
    let page = Page {
        verdict: Verdict::of(&findings, &scans),
        fix_first: FixFirst::of(&findings),
        worst: WorstPlaces::of(&findings),
        changes: results.history.map(|_| Changes::of(&findings)),
        trend: Trend::of(results),
        compliance: Compliance::of(results, &findings.scan_names),
        table: has_table.then(|| Table::of(&findings, level)),
        style: Inline::new(&[STYLE, if has_table { TABLE_STYLE } else { "" }]),
        script: Inline::new(&SCRIPT),
        scans,
        overrides,
    };
    page.write_into(out)?;

    let mut written = Written::new(findings.open.len() + findings.others.len(), "finding");
    written.notices.extend(page.table.as_ref().and_then(Table::notice));
    Ok(written)
}
