//! Our records as nodes. `Cve` and `Knowledge` are as Zagros reads them; it ignores our other labels,
//! and the properties that begin with `hdf_`.
//!
//! Every property is a string. `Cve` and `HdfRejectedCve` have `cve_id`, `title`, `description`,
//! `published_at`, `updated_at`, `provenance_json` and `hdf_retrieved_at`. `Knowledge` is an entry of a
//! catalogue, with `doc_id`, `name`, `description`, `source`, `url`, `tags` and `provenance_json`.
//! `HdfPage` and `HdfFeed` have a `source`. Each also has our whole record in `hdf_record`, and an
//! `hdf_digest`.

use serde::Deserialize;

use crate::base::digest::Digest;
use crate::base::time::Timestamp;
use crate::knowledge::provenance::Provenance;
use crate::knowledge::records::{Cve, Edition, Entry, Feed};

pub const CVE: &str = "Cve";
/// Under `Cve`, Zagros would show a rejected record as a valid one.
pub const REJECTED_CVE: &str = "HdfRejectedCve";
pub const KNOWLEDGE: &str = "Knowledge";
/// Many KEV or EPSS records in one node, since all 360,000 scores change every day.
pub const PAGE: &str = "HdfPage";
pub const MANIFEST: &str = "HdfFeed";

/// A node of any label as it is read. A property that it lacks, or that was not asked for, is empty.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Node {
    #[serde(rename = "$id")]
    pub number: u64,
    #[serde(rename = "cve_id", alias = "doc_id")]
    pub key: String,
    #[serde(alias = "title")]
    pub name: String,
    pub description: String,
    pub published_at: String,
    pub updated_at: String,
    pub source: String,
    pub url: String,
    pub tags: String,
    pub provenance_json: String,
    pub hdf_record: String,
    /// Of a CVE's file as it was published, and otherwise of `hdf_record`.
    pub hdf_digest: String,
    pub hdf_retrieved_at: String,
}

pub struct NewNode {
    pub label: &'static str,
    pub properties: Vec<(&'static str, String)>,
}

impl NewNode {
    /// With our own record, and its digest, by which a pull knows that it has the right one whole.
    pub fn holding(
        record: String,
        label: &'static str,
        mut properties: Vec<(&'static str, String)>,
    ) -> (Digest, Self) {
        let digest = Digest::of(record.as_bytes());
        properties.extend([("hdf_digest", digest.to_string()), ("hdf_record", record)]);
        (digest, Self { label, properties })
    }

    pub fn of_cve(cve: &Cve) -> serde_json::Result<Self> {
        let date = |time: Option<Timestamp>| time.map(|it| it.to_string()).unwrap_or_default();
        let mut properties = vec![
            ("cve_id", cve.id.clone()),
            ("title", cve.title.as_ref().unwrap_or(&cve.description).clone()),
            ("description", cve.description.clone()),
            ("published_at", date(cve.published)),
            ("updated_at", date(cve.updated)),
            ("hdf_record", serde_json::to_string(cve)?),
        ];
        properties.extend(provenance_property(&cve.provenance())?);
        if !cve.is_summary {
            properties.push(("hdf_digest", cve.sha256.to_string()));
            properties.push(("hdf_retrieved_at", cve.retrieval.at.to_string()));
        }
        Ok(Self { label: if cve.rejected { REJECTED_CVE } else { CVE }, properties })
    }

    pub fn of_entry(
        feed: Feed,
        entry: &Entry,
        edition: &Edition,
    ) -> serde_json::Result<(Digest, Self)> {
        let tags = entry.tags.join(" ");
        // This is the digest that Zagros takes of an entry.
        let content = [&entry.id, &entry.name, &entry.description, &tags].map(|it| it.trim());
        let provenance = Provenance {
            upstream_updated_at: None,
            ..edition.provenance(feed, &entry.url, Digest::of(content.join("\n").as_bytes()))
        };
        let mut properties = vec![
            ("doc_id", entry.id.clone()),
            ("name", entry.name.clone()),
            ("description", entry.description.clone()),
            ("source", feed.to_string()),
            ("url", entry.url.clone()),
            ("tags", tags),
        ];
        properties.extend(provenance_property(&provenance)?);
        Ok(Self::holding(serde_json::to_string(entry)?, KNOWLEDGE, properties))
    }
}

/// A record that came without provenance goes on without.
fn provenance_property(of: &Provenance) -> serde_json::Result<Option<(&'static str, String)>> {
    of.retrieved_at.map(|_| Ok(("provenance_json", serde_json::to_string(of)?))).transpose()
}
