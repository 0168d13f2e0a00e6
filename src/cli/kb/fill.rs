//! `hdf kb import`, `sync`, `backfill` and `refresh`.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::Path;
use std::time::Duration;

use serde::Serialize;

use super::bar::showing;
use super::share::print_counts;
use crate::base::text::counted;
use crate::base::vocabulary::Vocabulary;
use crate::cli::paint::Tone;
use crate::cli::shell::{Shell, print_json, print_marked, report};
use crate::cli::{CliError, Exit};
use crate::knowledge::records::{Feed, Retrieval};
use crate::knowledge::sync::{Fetched, Sync};
use crate::knowledge::{Knowledge, import};
use crate::ops::choice;
use crate::workspace::AccessError;

/// Load feeds from files, each told by its content; plain, zipped or gzipped
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  hdf kb import known_exploited_vulnerabilities.json epss_scores-current.csv.gz"
)]
pub struct Import {
    /// CVE records, CWE, CAPEC, ATT&CK, ASVS, KEV or EPSS
    #[arg(required = true, value_name = "FILE")]
    files: Vec<String>,
    /// Take an edition even if it is older or far smaller than the index's
    #[arg(long)]
    force: bool,
}

/// Download feeds; for CVEs, the whole list at first and then what changed
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hdf kb sync kev")]
pub struct SyncFeeds {
    /// cve, cwe, asvs, capec, attack, kev, epss or all
    #[arg(default_value = "all")]
    feed: String,
    /// Start again from the whole CVE list, a download of some hundred megabytes
    #[arg(long)]
    baseline: bool,
    /// Fetch at most this many changed CVE records, and no archive without --baseline
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..))]
    limit: Option<u32>,
    /// Take an edition even if it is older or far smaller than the index's
    #[arg(long)]
    force: bool,
}

/// Download the CVE records that changed last
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hdf kb backfill --limit 2000")]
pub struct Backfill {
    /// How many
    #[arg(long, default_value_t = 500, value_parser = clap::value_parser!(u32).range(1..))]
    limit: u32,
    /// Name each record that is skipped
    #[arg(short, long)]
    verbose: bool,
}

/// The daily job: sync every feed, and note how it went for `status`
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hdf kb refresh --every 24h")]
pub struct Refresh {
    /// Repeat for ever at this interval, such as 24h or 90m
    #[arg(long, value_name = "INTERVAL", value_parser = interval)]
    every: Option<Duration>,
}

/// What a command did.
#[derive(Default, Serialize)]
struct Report {
    loaded: BTreeMap<Feed, usize>,
    /// CVE records that their publisher has withdrawn.
    rejected: usize,
    skipped: usize,
    /// What HelixDB took.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pushed: BTreeMap<Feed, usize>,
    notices: Vec<String>,
    errors: Vec<String>,
}

impl Import {
    pub fn run(self, shell: &Shell, knowledge: &Knowledge) -> Result<Exit, CliError> {
        let paths = shell.expand(&self.files)?;
        let (mut writer, mut errors) = (knowledge.store.writer()?, Vec::new());
        writer.is_forced = self.force;
        let tally = showing(|observer| {
            let mut import = import::Import::new(&writer, None, observer);
            for path in &paths {
                errors.extend(read(&mut import, path, shell).err().map(|error| error.to_string()));
                if shell.globals.fail_fast && !errors.is_empty() {
                    break;
                }
            }
            import.finish()
        })?;
        let import::Tally { loaded, rejected, skipped } = tally;
        let notices = Vec::from_iter((skipped > 0).then(|| {
            format!("{} could not be read; --debug names them.", counted(skipped, "CVE record"))
        }));
        Report { loaded, rejected, skipped, notices, errors, ..Report::default() }
            .shared(knowledge, self.force)
            .print(shell)
    }
}

fn read(import: &mut import::Import<'_>, path: &str, shell: &Shell) -> Result<(), CliError> {
    let file = File::open(path).map_err(|error| AccessError::unreadable(path, &error))?;
    Ok(import.read(file, &Retrieval::of_file(Path::new(path), shell.now()))?)
}

impl SyncFeeds {
    pub fn run(self, shell: &Shell, knowledge: &Knowledge) -> Result<Exit, CliError> {
        let only: Option<Feed> = (!self.feed.eq_ignore_ascii_case("all"))
            .then(|| choice("the feed", &self.feed))
            .transpose()?;
        let mut sync = Sync::begin(knowledge, shell.now(), None)?;
        sync.force(self.force);
        let limit = self.limit.map(|limit| limit as usize);
        Report::of_sync(
            &sync,
            if only.is_some() { only.as_slice() } else { Feed::ALL },
            self.baseline,
            limit,
        )
        .shared(knowledge, self.force)
        .print(shell)
    }
}

impl Backfill {
    pub fn run(self, shell: &Shell, knowledge: &Knowledge) -> Result<Exit, CliError> {
        let sync = Sync::begin(knowledge, shell.now(), None)?;
        let fetched = showing(|observer| sync.backfill(self.limit as usize, observer))?;
        let mut outcome = Report::default();
        outcome.add_last(&fetched);
        outcome.notices.extend(fetched.skipped.into_iter().filter(|_| self.verbose));
        outcome.shared(knowledge, false).print(shell)
    }
}

impl Refresh {
    pub fn run(self, shell: &Shell, knowledge: &Knowledge) -> Result<Exit, CliError> {
        let once = || {
            let sync = Sync::begin(knowledge, shell.now(), None)?;
            let outcome = Report::of_sync(&sync, Feed::ALL, false, None).shared(knowledge, false);
            sync.record_refresh(outcome.errors.is_empty())?;
            outcome.print(shell)
        };
        let Some(interval) = self.every else { return once() };
        loop {
            if let Err(error) = once() {
                report(Tone::Bad, "error: ", error);
            }
            std::thread::sleep(interval);
        }
    }
}

fn interval(text: &str) -> Result<Duration, &'static str> {
    let span = text
        .parse::<jiff::Span>()
        .and_then(|span| span.to_duration(jiff::SpanRelativeTo::days_are_24_hours()));
    span.ok()
        .and_then(|span| Duration::try_from(span).ok())
        .filter(|span| span.as_secs() > 0)
        .ok_or("use an interval such as 24h or 90m")
}

impl Report {
    /// Goes on past a feed that fails.
    fn of_sync(sync: &Sync<'_>, feeds: &[Feed], baseline: bool, cve_limit: Option<usize>) -> Self {
        let mut outcome = Self::default();
        for &feed in feeds {
            let synced = showing(|observer| {
                if feed != Feed::Cve {
                    outcome.loaded.insert(feed, sync.feed(feed, observer)?);
                    return Ok(());
                }
                if baseline || cve_limit.is_none() {
                    let fetched = sync.cve_archives(baseline, observer);
                    outcome.add(&fetched);
                    if fetched.stopped.is_some() {
                        return Ok(());
                    }
                }
                let fetched = sync.changed_cves(cve_limit.unwrap_or(usize::MAX), observer)?;
                outcome.add_last(&fetched);
                Ok::<_, CliError>(())
            });
            outcome.errors.extend(synced.err().map(|error| format!("{feed}: {error}")));
        }
        outcome
    }

    /// Pushes the index, if there is a database. `--force` reaches only the editions just loaded.
    fn shared(mut self, knowledge: &Knowledge, is_forced: bool) -> Self {
        let editions = self.loaded.keys().copied().filter(|&feed| is_forced && feed != Feed::Cve);
        let forced: Vec<_> = editions.collect();
        let transfer = showing(|observer| knowledge.share(&forced, None, observer));
        self.pushed = transfer.records;
        self.pushed.retain(|feed, count| *count > 0 || self.loaded.contains_key(feed));
        self.notices.extend(transfer.notices);
        let unshared =
            |error| format!("{error}. The index has what was loaded; `hdf kb push` shares it");
        self.errors.extend(transfer.errors.into_iter().map(unshared));
        self
    }

    /// A sync that found nothing new still says so, unless it failed.
    fn add_last(&mut self, fetched: &Fetched) {
        if fetched.stopped.is_none() {
            self.loaded.entry(Feed::Cve).or_default();
        }
        self.add(fetched);
    }

    fn add(&mut self, fetched: &Fetched) {
        if fetched.stored + fetched.rejected > 0 {
            *self.loaded.entry(Feed::Cve).or_default() += fetched.stored;
        }
        self.errors.extend(fetched.stopped.iter().map(|error| format!("{}: {error}", Feed::Cve)));
        self.rejected += fetched.rejected;
        self.skipped += fetched.skipped.len();
        self.notices.extend(fetched.caveats());
    }

    fn print(&self, shell: &Shell) -> Result<Exit, CliError> {
        if shell.globals.json {
            print_json(self)?;
        } else {
            for (feed, &count) in &self.loaded {
                let rejected = (*feed == Feed::Cve && self.rejected > 0)
                    .then(|| format!(", and {} rejected", self.rejected));
                print_marked(
                    Tone::Good,
                    "✓ ",
                    format_args!(
                        "{feed}: {} loaded{}",
                        counted(count, "record"),
                        rejected.unwrap_or_default()
                    ),
                )?;
            }
            print_counts(&self.pushed, "pushed")?;
            for notice in &self.notices {
                report(Tone::Warning, "note: ", notice);
            }
        }
        for error in &self.errors {
            report(Tone::Bad, "error: ", error);
        }
        Ok(Exit::passing_if(self.errors.is_empty()))
    }
}
