//! The doctor's check of the knowledge index.

use super::check::{Check, Facts, FeedFacts};
use crate::base::text::{capitalised, counted};
use crate::base::time::{self, Timestamp};
use crate::base::vocabulary::Vocabulary;
use crate::knowledge::Knowledge;
use crate::knowledge::health::Source;
use crate::knowledge::records::Feed;

/// CVEs, KEV and EPSS change within days. An older edition was imported long after it was made.
const OLDEST_EDITION_DAYS: usize = 30;

pub fn index(knowledge: &Knowledge, now: Timestamp) -> Check {
    let Knowledge { store, settings, .. } = knowledge;
    let Some(folder) = &settings.folder else {
        return Check::new("index", "None")
            .warning("This user has no home folder to keep it in. Set HDF_KB_DIR.");
    };
    let path = folder.display().to_string();
    let sources = match store.verify().and_then(|()| store.sources()) {
        Ok(sources) => sources,
        Err(error) => {
            return Check::new("index", path).failing(capitalised(&format!("{error}.")));
        }
    };
    let (filled, empty): (Vec<_>, Vec<_>) = sources.iter().partition(|feed| feed.records > 0);
    let stale: Vec<_> = filled.iter().copied().filter(|feed| is_out_of_date(feed, now)).collect();
    let feeds = sources.iter().map(|feed| FeedFacts {
        source: feed.source.name(),
        records: feed.records,
        age_days: age_days(feed, now),
    });
    let mut check = Check::new("index", format!("{path}: {}", contents(&filled, now)))
        .with(Facts::Index { path, feeds: feeds.collect() });

    let remedy = if settings.helix_url.is_some() {
        "Run `hdf kb pull` for what HelixDB has, or `hdf kb sync`."
    } else {
        "Run `hdf kb sync`, or `hdf kb import` without a network."
    };
    if filled.is_empty() {
        return check.warning(format!(
            "Scans can be read without it, but KEV and EPSS then come only from them. {remedy}"
        ));
    }
    if !empty.is_empty() {
        check = check.warning(format!("It lacks {}. {remedy}", names(&empty)));
    }
    if !stale.is_empty() {
        check = check.warning(format!("Out of date: {}. {remedy}", names(&stale)));
    }
    check
}

/// Such as "1400 kev (2 days old), 969 cwe (40 days old)".
fn contents(filled: &[&Source], now: Timestamp) -> String {
    if filled.is_empty() {
        return "empty".to_owned();
    }
    let described = |feed: &&Source| {
        let age = age_days(feed, now).map(|days| format!(" ({} old)", counted(days, "day")));
        format!("{} {}{}", feed.records, feed.source.name(), age.unwrap_or_default())
    };
    filled.iter().map(described).collect::<Vec<_>>().join(", ")
}

fn age_days(feed: &Source, now: Timestamp) -> Option<usize> {
    feed.dated.or(feed.retrieved_at).map(|date| time::days_between(date, now))
}

fn is_out_of_date(feed: &Source, now: Timestamp) -> bool {
    let changes_daily = !Feed::CATALOGUES.contains(&feed.source);
    feed.is_stale(now) || (changes_daily && age_days(feed, now) > Some(OLDEST_EDITION_DAYS))
}

fn names(feeds: &[&Source]) -> String {
    feeds.iter().map(|feed| feed.source.name()).collect::<Vec<_>>().join(", ")
}
