//! `hdf kb status`, `search` and `know`.

use serde::Serialize;

use crate::base::text::clip;
use crate::cli::paint::Tone;
use crate::cli::shell::{Shell, print_json, print_line, report, report_notices};
use crate::cli::table::{Cell, Table};
use crate::cli::{CliError, Exit};
use crate::knowledge::store::Store;
use crate::ops::knowledge;
use crate::ops::knowledge::search::{Query, Results, cve_filter, search_catalogues, search_cves};

/// Search the CVEs; exit 1 if none matches
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hdf kb search openssl --kev --min-cvss 7")]
pub struct Search {
    #[command(flatten)]
    words: Words,
    /// Known to be exploited; --kev=false for the others
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    kev: Option<bool>,
    /// The least CVSS score
    #[arg(long, value_name = "SCORE")]
    min_cvss: Option<f64>,
    /// A weakness, such as CWE-79
    #[arg(long)]
    cwe: Option<String>,
}

/// Search CWE, ASVS, CAPEC and ATT&CK; exit 1 if nothing matches
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hdf kb know 'sql injection' --source cwe")]
pub struct Know {
    #[command(flatten)]
    words: Words,
    /// Only cwe, asvs, capec or attack
    #[arg(long)]
    source: Option<String>,
}

#[derive(clap::Args)]
struct Words {
    /// Words, an id or a name
    #[arg(required = true)]
    query: Vec<String>,
    /// How many hits, up to 50 [default: 10]
    #[arg(short = 'k', long, value_name = "N")]
    top_k: Option<i64>,
}

const MAX_CELL_BYTES: usize = 100;

impl Words {
    fn query(&self) -> Result<Query, CliError> {
        Ok(Query::new(&self.query.join(" "), self.top_k)?)
    }
}

impl Search {
    pub fn run(self, shell: &Shell, store: &Store) -> Result<Exit, CliError> {
        let filter = cve_filter(self.kev, self.min_cvss, self.cwe.as_deref())?;
        let found = search_cves(store, self.words.query()?, &filter)?;
        let mut table = Table::new(["ID", "CVSS", "EPSS", "KEV", "TITLE"]);
        for hit in &found.results {
            let kev = hit.kev.map(|is_listed| if is_listed { "yes" } else { "no" });
            let title = if hit.title == hit.cve_id { &hit.description } else { &hit.title };
            table.add([
                Cell::text(&hit.cve_id),
                known(hit.cvss),
                known(hit.epss),
                known(kev),
                Cell::text(clip(title, MAX_CELL_BYTES)),
            ]);
        }
        print(shell, &found, &table)
    }
}

impl Know {
    pub fn run(self, shell: &Shell, store: &Store) -> Result<Exit, CliError> {
        let found = search_catalogues(store, self.words.query()?, self.source.as_deref())?;
        let mut table = Table::new(["ID", "SCORE", "NAME"]);
        for hit in &found.results {
            table.add([
                Cell::text(&hit.id),
                Cell::number(format_args!("{:.1}", hit.score)),
                Cell::text(clip(&hit.name, MAX_CELL_BYTES)),
            ]);
        }
        print(shell, &found, &table)
    }
}

fn print(shell: &Shell, found: &Results<impl Serialize>, table: &Table) -> Result<Exit, CliError> {
    report_notices(&found.notices);
    match (shell.globals.json, found.count) {
        (true, _) => print_json(found),
        (false, 0) => print_line("Nothing matches."),
        (false, _) => shell.print_table(table),
    }?;
    Ok(Exit::passing_if(found.count > 0))
}

pub fn status(shell: &Shell, store: &Store) -> Result<Exit, CliError> {
    let answer = knowledge::status(store, shell.now())?;
    if shell.globals.json {
        return print_json(&answer).map(|()| Exit::SUCCESS);
    }
    let mut table = Table::new(["FEED", "RECORDS", "VERSION", "RETRIEVED", "HEALTH"]);
    for source in store.sources()? {
        let health =
            answer.status.source_health.iter().find(|health| health.source == source.source);
        table.add([
            Cell::text(source.source),
            Cell::number(source.records),
            Cell::text(source.version.unwrap_or_default()),
            Cell::text(source.retrieved_at.map(crate::base::time::format).unwrap_or_default()),
            Cell::text(
                health
                    .map(|health| format!("{}, {}", health.integrity, health.freshness))
                    .unwrap_or_default(),
            ),
        ]);
    }
    shell.print_table(&table)?;
    let refresh = answer.status.refresh_status.as_deref().unwrap_or("never run");
    print_line(format_args!(
        "Overall: {}. Daily refresh: {refresh}.",
        answer.status.overall_health
    ))?;
    if let Some(notice) = answer.notice {
        report(Tone::Warning, "note: ", notice);
    }
    Ok(Exit::SUCCESS)
}

fn known(value: Option<impl std::fmt::Display>) -> Cell {
    value.map_or_else(|| Cell::number("-"), Cell::number)
}
