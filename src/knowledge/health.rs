//! How full and how fresh the index is.

use serde::{Deserialize, Serialize};

use super::error::KnowledgeError;
use super::records::{Credit, Feed, Retrieval};
use super::store::{Note, Store};
use crate::base::time::Timestamp;
use crate::base::vocabulary::Vocabulary;

/// Deliberately low: they are there to catch a feed that broke.
const MINIMUMS: [(Feed, usize); 5] = [
    (Feed::Cve, 400),
    (Feed::Cwe, 900),
    (Feed::Asvs, 300),
    (Feed::Capec, 500),
    (Feed::Attack, 600),
];

/// One daily refresh may be missed.
const FRESH_HOURS: i64 = 48;

#[derive(Debug, Serialize)]
pub struct Status {
    pub records: usize,
    pub newest_update: Option<Timestamp>,
    pub knowledge_total: usize,
    pub knowledge_by_source: Vec<(Feed, usize)>,
    pub refresh_status: Option<String>,
    pub last_refresh_attempt: Option<Timestamp>,
    pub last_refresh_success: Option<Timestamp>,
    pub source_health: Vec<Health>,
    pub overall_health: &'static str,
}

#[derive(Debug, Serialize)]
pub struct Health {
    pub source: Feed,
    pub records: usize,
    pub expected_minimum: usize,
    pub integrity: &'static str,
    pub latest_retrieved_at: Option<Timestamp>,
    pub age_hours: Option<i64>,
    pub freshness: &'static str,
}

/// What the daily job leaves behind.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct RefreshStatus {
    pub status: Option<String>,
    pub last_attempt: Option<Timestamp>,
    pub last_success: Option<Timestamp>,
}

#[derive(Debug, Serialize)]
pub struct Source {
    pub source: Feed,
    pub records: usize,
    pub version: Option<String>,
    /// The feed's own date.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dated: Option<Timestamp>,
    pub retrieved_at: Option<Timestamp>,
    #[serde(flatten)]
    pub credit: Credit,
}

impl Store {
    pub fn source(&self, feed: Feed) -> Result<Source, KnowledgeError> {
        let view = self.view(feed)?;
        let edition = view.editions.get(&feed);
        Ok(Source {
            source: feed,
            records: view.count(feed)?,
            version: edition.map(|edition| edition.version.clone()),
            dated: edition.and_then(|edition| edition.dated),
            retrieved_at: edition
                .map(|edition| edition.retrieval.at)
                .filter(|&at| at != Retrieval::NEVER),
            credit: feed.credit(),
        })
    }

    pub fn sources(&self) -> Result<Vec<Source>, KnowledgeError> {
        Feed::ALL.iter().map(|&feed| self.source(feed)).collect()
    }

    /// How many entries the four catalogues have together.
    pub fn catalogue_total(&self) -> Result<usize, KnowledgeError> {
        Feed::CATALOGUES.iter().map(|&feed| self.view(feed)?.count(feed)).sum()
    }

    /// An error if any byte of the index is damaged.
    pub fn status(&self, now: Timestamp) -> Result<Status, KnowledgeError> {
        self.verify()?;
        let source_health: Vec<_> = MINIMUMS
            .iter()
            .map(|&(feed, least)| Ok(Health::of(&self.source(feed)?, least, now)))
            .collect::<Result<_, KnowledgeError>>()?;
        let catalogues =
            source_health.iter().filter(|health| health.source != Feed::Cve && health.records > 0);
        let mut knowledge_by_source: Vec<_> =
            catalogues.map(|health| (health.source, health.records)).collect();
        knowledge_by_source.sort_by_key(|(feed, _)| feed.name());
        let is_well = source_health
            .iter()
            .all(|health| (health.integrity, health.freshness) == ("healthy", "fresh"));
        let (cves, refresh) =
            (self.source(Feed::Cve)?, self.note::<RefreshStatus>(Note::RefreshStatus));
        Ok(Status {
            records: cves.records,
            newest_update: cves.dated,
            knowledge_total: self.catalogue_total()?,
            knowledge_by_source,
            refresh_status: refresh.status,
            last_refresh_attempt: refresh.last_attempt,
            last_refresh_success: refresh.last_success,
            source_health,
            overall_health: if is_well { "healthy" } else { "degraded" },
        })
    }
}

impl Source {
    /// Whether it was not retrieved lately. The feed's own date may be older still.
    pub fn is_stale(&self, now: Timestamp) -> bool {
        self.age_hours(now).is_some_and(|hours| hours > FRESH_HOURS)
    }

    fn age_hours(&self, now: Timestamp) -> Option<i64> {
        self.retrieved_at.map(|then| now.duration_since(then).as_hours().max(0))
    }
}

impl Health {
    fn of(source: &Source, expected_minimum: usize, now: Timestamp) -> Self {
        let integrity = match source.records {
            0 => "empty",
            records if records < expected_minimum => "degraded",
            _ => "healthy",
        };
        let age_hours = source.age_hours(now);
        let freshness = match age_hours {
            None => "unknown",
            Some(_) if source.is_stale(now) => "stale",
            Some(_) => "fresh",
        };
        Self {
            source: source.source,
            records: source.records,
            expected_minimum,
            integrity,
            latest_retrieved_at: source.retrieved_at,
            age_hours,
            freshness,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_source_is_fresh_through_its_forty_eighth_hour() {
        let retrieved_at = Some(Timestamp::UNIX_EPOCH);
        let source = Source {
            source: Feed::Cve,
            records: 399,
            version: None,
            dated: None,
            retrieved_at,
            credit: Feed::Cve.credit(),
        };
        let at =
            |minutes: i64| Health::of(&source, 400, Timestamp::from_second(minutes * 60).unwrap());
        let seen = [-90, 49 * 60 - 1, 49 * 60]
            .map(|minutes| (at(minutes).age_hours, at(minutes).freshness));
        assert_eq!(seen, [(Some(0), "fresh"), (Some(48), "fresh"), (Some(49), "stale")]);
        assert_eq!(at(0).integrity, "degraded");
    }
}
