//! One shelf as of one commit.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use tantivy::collector::{Collector, Count, DocSetCollector};
use tantivy::query::{AllQuery, Query, TermQuery};
use tantivy::schema::{IndexRecordOption, Value};
use tantivy::{DocAddress, DocSet, ReloadPolicy, Searcher, TERMINATED, TantivyDocument, Term};

use super::commit::Commit;
use super::fault::{Fault, FirstFault};
use super::layout::{FIELDS, Fields};
use crate::base::vocabulary::Vocabulary;
use crate::knowledge::error::KnowledgeError;
use crate::knowledge::records::{Edition, Feed};

/// The default is a shelf that was never written.
#[derive(Default)]
pub struct View {
    commit: Option<Commit>,
    fault: FirstFault,
    searcher: Option<Searcher>,
    pub editions: BTreeMap<Feed, Edition>,
}

impl View {
    /// `known`, unless there has been a commit since it was opened, or it has met damage, which may
    /// have been mended.
    pub(super) fn current(
        folder: &Path,
        known: Option<Arc<Self>>,
    ) -> Result<Arc<Self>, KnowledgeError> {
        let known = known.filter(|known| known.fault.get().is_none());
        let current = Commit::with_latest(folder, |commit| match &known {
            Some(known) if known.commit.as_ref() == Some(commit) => Ok(Arc::clone(known)),
            _ => Self::open(commit).map(Arc::new),
        });
        Ok(current?.unwrap_or_default())
    }

    fn open(commit: &Commit) -> Result<Self, Fault> {
        let fault = FirstFault::default();
        let index = commit.open(&fault)?;
        let open = || {
            let reader: tantivy::IndexReader =
                index.reader_builder().reload_policy(ReloadPolicy::Manual).try_into()?;
            tantivy::Result::Ok((reader.searcher(), index.load_metas()?.payload))
        };
        let (searcher, payload) = open().map_err(|error| fault.behind(error))?;
        let editions: BTreeMap<Feed, Edition> =
            serde_json::from_str(payload.as_deref().unwrap_or("{}")).map_err(Fault::damage)?;
        if editions.is_empty() && searcher.num_docs() > 0 {
            return Err(Fault::damage("a shelf has records of no edition"));
        }
        Ok(Self { commit: Some(commit.clone()), fault, searcher: Some(searcher), editions })
    }

    /// The file that names its segments, which no other commit has the like of.
    pub fn commit_bytes(&self) -> &[u8] {
        self.commit.as_ref().map_or(&[], |commit| &commit.bytes)
    }

    pub fn has(&self, feed: Feed) -> bool {
        self.editions.contains_key(&feed)
    }

    pub fn count(&self, feed: Feed) -> Result<usize, KnowledgeError> {
        self.search(&of_feed(feed), &Count)
    }

    /// Every record of a feed in the order of storage, with the markers of rejected CVEs.
    pub fn records<T: DeserializeOwned>(
        &self,
        feed: Feed,
    ) -> Result<impl Iterator<Item = Result<T, KnowledgeError>>, KnowledgeError> {
        let query: &dyn Query = if feed == Feed::Cve { &AllQuery } else { &of_feed(feed) };
        let mut addresses = Vec::from_iter(self.search(query, &DocSetCollector)?);
        addresses.sort_unstable();
        Ok(addresses.into_iter().map(|address| self.record(address)))
    }

    /// The record with this id, which has to be spelt as the index does.
    pub fn get<T: DeserializeOwned>(&self, id: &str) -> Result<Option<T>, KnowledgeError> {
        self.address(id)?.map(|address| self.record(address)).transpose()
    }

    /// Every id of a shelf that is only ever replaced whole, and so has no deleted records.
    pub fn ids(&self) -> Result<Vec<String>, KnowledgeError> {
        let mut ids = Vec::new();
        for segment in self.searcher.iter().flat_map(Searcher::segment_readers) {
            let index =
                segment.inverted_index(FIELDS.id).map_err(|error| self.fault.behind(error))?;
            let mut terms = index.terms().stream().map_err(|error| self.fault.behind(error))?;
            while terms.advance() {
                ids.push(String::from_utf8_lossy(terms.key()).into_owned());
            }
        }
        Ok(ids)
    }

    pub fn search<C: Collector<Fruit: Default>>(
        &self,
        query: &dyn Query,
        collector: &C,
    ) -> Result<C::Fruit, KnowledgeError> {
        let Some(searcher) = &self.searcher else { return Ok(C::Fruit::default()) };
        let found = searcher.search(query, collector).map_err(|error| self.fault.behind(error))?;
        // A collector has no way to report a column that it could not read.
        self.fault.get().map_or(Ok(found), |fault| Err(fault.into()))
    }

    pub fn record<T: DeserializeOwned>(&self, address: DocAddress) -> Result<T, KnowledgeError> {
        let document: TantivyDocument = self
            .searcher
            .as_ref()
            .ok_or(KnowledgeError::Damaged)?
            .doc(address)
            .map_err(|error| self.fault.behind(error))?;
        Ok(serde_json::from_slice(
            document.get_first(FIELDS.record).and_then(|json| json.as_bytes()).unwrap_or_default(),
        )?)
    }

    /// When the CVE with this id was last updated, in milliseconds, if the shelf has it.
    pub(super) fn updated(&self, id: &str) -> Result<Option<i64>, KnowledgeError> {
        let (Some(searcher), Some(address)) = (&self.searcher, self.address(id)?) else {
            return Ok(None);
        };
        let column =
            searcher.segment_reader(address.segment_ord).fast_fields().i64(Fields::UPDATED);
        Ok(column.map_err(|error| self.fault.behind(error))?.first(address.doc_id))
    }

    fn address(&self, id: &str) -> Result<Option<DocAddress>, KnowledgeError> {
        let term = Term::from_field_text(FIELDS.id, id);
        for (ordinal, segment) in
            (0..).zip(self.searcher.iter().flat_map(Searcher::segment_readers))
        {
            let index =
                segment.inverted_index(FIELDS.id).map_err(|error| self.fault.behind(error))?;
            let Some(mut documents) = index
                .read_postings(&term, IndexRecordOption::Basic)
                .map_err(|error| self.fault.behind(error))?
            else {
                continue;
            };
            while documents.doc() != TERMINATED {
                if !segment.is_deleted(documents.doc()) {
                    return Ok(Some(DocAddress::new(ordinal, documents.doc())));
                }
                documents.advance();
            }
        }
        Ok(None)
    }
}

fn of_feed(feed: Feed) -> TermQuery {
    TermQuery::new(Term::from_field_text(FIELDS.feed, feed.name()), IndexRecordOption::Basic)
}
