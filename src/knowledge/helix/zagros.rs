//! Reading the nodes that Zagros wrote, which have a record's text and none of its details.
//!
//! A record without provenance has the trust tier `legacy_unknown`. Zagros leaves no mark when it changes a
//! record, so each check lists all CVEs until we have pushed.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::layout::Node;
use crate::base::digest::Digest;
use crate::base::text::clip;
use crate::base::time::{self, Timestamp, Zone};
use crate::knowledge::feeds::clean;
use crate::knowledge::records::{Cve, Edition, Entry, Retrieval};

/// In place of an address, it marks an edition that was put together from such nodes.
pub const ORIGIN: &str = "helixdb:zagros";

/// Old nodes have none.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Provenance {
    source_version: Option<String>,
    retrieval_url: Option<String>,
    retrieved_at: Option<String>,
    content_sha256: Option<String>,
}

impl Provenance {
    fn of(node: &Node) -> Self {
        serde_json::from_str(&node.provenance_json).unwrap_or_default()
    }

    fn time(&self) -> Timestamp {
        self.retrieved_at.as_deref().and_then(date).unwrap_or(Retrieval::NEVER)
    }

    fn version(&self) -> String {
        clip(&clean(self.source_version.as_deref().unwrap_or("unknown")), 40).into_owned()
    }
}

pub fn date(text: &str) -> Option<Timestamp> {
    time::parse_date_time(text, Zone::Optional)
}

/// What the index `held` of it stays, since newer text is no reason to forget a score or a rejection.
pub fn cve(id: &str, node: &Node, held: Option<Cve>) -> Cve {
    let (provenance, description) = (Provenance::of(node), clean(&node.description));
    let stated_digest = provenance.content_sha256.clone().and_then(|hex| hex.try_into().ok());
    let summary = Cve {
        id: id.to_owned(),
        rejected: false,
        is_summary: true,
        // Zagros copies the description into the title.
        title: Some(clean(&node.name)).filter(|title| !title.is_empty() && *title != description),
        published: date(&node.published_at),
        updated: date(&node.updated_at),
        cvss: None,
        cwes: Vec::new(),
        capecs: Vec::new(),
        kev_added: None,
        affected: Vec::new(),
        references: Vec::new(),
        data_version: provenance.version(),
        retrieval: Retrieval {
            url: clean(provenance.retrieval_url.as_deref().unwrap_or(ORIGIN)),
            at: provenance.time(),
        },
        sha256: stated_digest.unwrap_or_else(|| Digest::of(description.as_bytes())),
        description,
    };
    let Some(Cve { rejected, cvss, cwes, capecs, kev_added, affected, references, .. }) = held
    else {
        return summary;
    };
    Cve { rejected, cvss, cwes, capecs, kev_added, affected, references, ..summary }
}

pub fn entry(id: &str, node: &Node) -> Entry {
    Entry {
        id: id.to_owned(),
        name: clean(&node.name),
        description: clean(&node.description),
        url: clean(&node.url),
        tags: Vec::from_iter(Some(clean(&node.tags)).filter(|tags| !tags.is_empty())),
        ..Entry::default()
    }
}

/// Zagros leaves withdrawn entries behind, so its latest node tells the edition.
pub fn edition<'a>(nodes: impl IntoIterator<Item = &'a Node>) -> Edition {
    let latest = nodes.into_iter().map(Provenance::of).max_by_key(Provenance::time);
    let latest = latest.unwrap_or_default();
    Edition {
        version: latest.version(),
        retrieval: Retrieval { url: ORIGIN.to_owned(), at: latest.time() },
        dated: None,
        replaced: BTreeMap::new(),
    }
}
