//! The index as evidence on the findings of a scan.

use hashbrown::HashMap;
use jiff::civil::Date;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::error::KnowledgeError;
use super::records::{Cve, Epss, Exploited, Feed};
use super::store::{Store, View};
use crate::base::time::{self, Timestamp};
use crate::engine::evidence::{Feeds, Lookup, Rating, Table};

impl Feeds for Store {
    fn exploited(&self, cves: &[&str]) -> Lookup<bool> {
        let look_up = || {
            let (catalogue, records) = (self.view(Feed::Kev)?, self.view(Feed::Cve)?);
            let date = date_of(&catalogue, Feed::Kev);
            let by_cve = each(cves, |id| {
                let listing = catalogue.get::<Exploited>(id)?;
                Ok(is_exploited(&catalogue, id, listing.as_ref(), records.get(id)?.as_ref()))
            })?;
            let has_any = catalogue.has(Feed::Kev) || !by_cve.is_empty();
            Ok(has_any.then(|| Table { by_cve, date: date.or(date_of(&records, Feed::Cve)) }))
        };
        look_up().map_err(|error: KnowledgeError| error.to_string())
    }

    fn due_dates(&self, cves: &[&str]) -> Lookup<Date> {
        self.table(Feed::Kev, cves, |listing: Exploited| time::parse_date(&listing.due?))
    }

    fn epss(&self, cves: &[&str]) -> Lookup<f64> {
        self.table(Feed::Epss, cves, |epss: Epss| Some(epss.score))
    }

    fn ratings(&self, cves: &[&str]) -> Lookup<Rating> {
        self.table(Feed::Cve, cves, |cve: Cve| {
            (!cve.rejected)
                .then(|| Rating { cvss: cve.cvss.map(|cvss| cvss.score), cwes: cve.cwes })
        })
    }
}

impl Store {
    /// A hash of the latest commits of the shelves that evidence comes from.
    pub fn evidence_edition(&self) -> Result<u64, KnowledgeError> {
        [Feed::Cve, Feed::Kev, Feed::Epss]
            .into_iter()
            .try_fold(0, |hash, feed| Ok(xxh3_64_with_seed(self.view(feed)?.commit_bytes(), hash)))
    }

    fn table<R: serde::de::DeserializeOwned, T>(
        &self,
        feed: Feed,
        cves: &[&str],
        value: impl Fn(R) -> Option<T>,
    ) -> Lookup<T> {
        let look_up = || {
            let view = self.view(feed)?;
            let by_cve = each(cves, |id| Ok(view.get(id)?.and_then(&value)))?;
            Ok(view.has(feed).then(|| Table { by_cve, date: date_of(&view, feed) }))
        };
        look_up().map_err(|error: KnowledgeError| error.to_string())
    }
}

/// `None` when nothing says either way. A catalogue cannot speak for a CVE of a later year.
pub(super) fn is_exploited(
    catalogue: &View,
    id: &str,
    listing: Option<&Exploited>,
    record: Option<&Cve>,
) -> Option<bool> {
    if listing.is_some() || record.is_some_and(|cve| cve.kev_added.is_some()) {
        return Some(true);
    }
    let year = date_of(catalogue, Feed::Kev).map(|date| time::day(date).year().to_string());
    let is_later = year.is_some_and(|year| id.split('-').nth(1) > Some(&year));
    (catalogue.has(Feed::Kev) && !is_later).then_some(false)
}

fn date_of(view: &View, feed: Feed) -> Option<Timestamp> {
    view.editions.get(&feed)?.dated
}

fn each<T>(
    cves: &[&str],
    value: impl Fn(&str) -> Result<Option<T>, KnowledgeError>,
) -> Result<HashMap<String, T>, KnowledgeError> {
    let entry = |&id: &&str| value(id).map(|value| Some((id.to_owned(), value?))).transpose();
    cves.iter().filter_map(entry).collect()
}
