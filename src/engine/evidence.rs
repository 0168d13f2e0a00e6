//! What is known of a vulnerability's danger: from the knowledge index, else from the document.
//!
//! Filters, gates and triage all ask here. A feed is consulted only once something needs it.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use hashbrown::{HashMap, HashSet};
use jiff::civil::Date;

use super::scope::{JudgedRequirement, RequirementKey, Scope, ScopedBaseline};
use super::unrated::IndexedRating;
use crate::base::time::{self, Timestamp};
use crate::model::advisories::{AdvisoryAliases, KnownCves, advisories_of};
use crate::model::identifiers::{cwe_numbers, weaknesses};
use crate::model::{AdvisoryId, Requirement};

/// The knowledge index, as far as judging findings needs it.
pub trait Feeds: Sync {
    /// Whether each is in CISA's catalogue of known exploited vulnerabilities.
    fn exploited(&self, _cves: &[&str]) -> Lookup<bool> {
        Ok(None)
    }

    /// The day by which the catalogue wants each fixed.
    fn due_dates(&self, _cves: &[&str]) -> Lookup<Date> {
        Ok(None)
    }

    fn epss(&self, _cves: &[&str]) -> Lookup<f64> {
        Ok(None)
    }

    fn ratings(&self, _cves: &[&str]) -> Lookup<Rating> {
        Ok(None)
    }
}

/// No index at all.
impl Feeds for () {}

/// `None` if the index lacks the feed. The error says why it cannot be read.
pub type Lookup<T> = Result<Option<Table<T>>, String>;

/// What one feed says of the CVEs that it knows.
pub struct Table<T> {
    pub by_cve: HashMap<String, T>,
    /// The feed's own date.
    pub date: Option<Timestamp>,
}

/// What a CVE's own record says.
pub struct Rating {
    pub cvss: Option<f64>,
    pub cwes: Vec<String>,
}

#[derive(Debug, Clone, Copy)]
pub enum Source {
    Index,
    Document,
}

#[derive(Debug, Clone, Copy)]
pub struct Fact<T> {
    pub value: T,
    pub source: Source,
    pub date: Option<Timestamp>,
}

/// A scope with what is known of its findings from outside it. It reads as the [`Scope`] that it holds.
pub struct InformedScope<'a> {
    scope: Scope<'a>,
    /// When each document's scan ran, as far as that is known.
    scan_times: Vec<Option<Timestamp>>,
    cache: EvidenceCache<'a>,
}

impl<'a> InformedScope<'a> {
    pub fn new(scope: Scope<'a>, feeds: &'a dyn Feeds, scan_times: Vec<Option<Timestamp>>) -> Self {
        Self::with_aliases(scope, feeds, scan_times, None)
    }

    /// For part of a set, which is told what all of the set knows of advisories.
    pub fn with_aliases(
        scope: Scope<'a>,
        feeds: &'a dyn Feeds,
        scan_times: Vec<Option<Timestamp>>,
        aliases: Option<Arc<AdvisoryAliases>>,
    ) -> Self {
        let advisories = aliases.map(OnceLock::from).unwrap_or_default();
        let cache = EvidenceCache { advisories, ..EvidenceCache::new(feeds) };
        let mut informed = Self { scope, scan_times, cache };
        match informed.rate_the_unrated() {
            Ok(ratings) => informed.scope.rate(ratings),
            Err(error) => informed.cache.ratings = OnceLock::from(Err(error)),
        }
        informed
    }

    /// The index is not opened unless a requirement lacks a severity and has a CVE.
    fn rate_the_unrated(&self) -> Result<HashMap<RequirementKey, IndexedRating>, String> {
        let unrated: Vec<_> = (self.of_unknown_severity())
            .map(|judged| (judged.key(), self.evidence().advisories(judged.requirement)))
            .collect();
        let ids = unrated.iter().flat_map(|(_, ids)| ids).map(|id| &**id);
        let cves: HashSet<_> = ids.filter(|id| id.starts_with("CVE-")).collect();
        let table =
            if cves.is_empty() { None } else { self.cache.feeds.ratings(&Vec::from_iter(cves))? };
        let score = |id: &Cow<'_, str>| table.as_ref()?.by_cve.get(&**id)?.cvss;
        let ratings = unrated.iter().filter_map(|(key, ids)| {
            Some((*key, IndexedRating::of(&ids.iter().map(score).collect::<Vec<_>>())?))
        });
        Ok(ratings.collect())
    }

    /// The documents of both as one set.
    pub fn joined_with<'s>(&'s self, other: &'s Self) -> InformedScope<'s> {
        let (mut members, mut scan_times) = (Vec::new(), Vec::new());
        for scope in [self, other] {
            for same_document in scope.baselines().chunk_by(|a, b| a.document == b.document) {
                let first = &same_document[0];
                members
                    .push((scope.documents()[first.document], first.source().unwrap_or_default()));
                scan_times.push(scope.scan_time(first.document));
            }
        }
        InformedScope::new(Scope::set(members, self.now), self.cache.feeds, scan_times)
    }

    pub fn evidence(&self) -> Evidence<'_> {
        Evidence { scope: self }
    }

    fn scan_time(&self, document: usize) -> Option<Timestamp> {
        *self.scan_times.get(document)?
    }
}

impl<'a> std::ops::Deref for InformedScope<'a> {
    type Target = Scope<'a>;

    fn deref(&self) -> &Scope<'a> {
        &self.scope
    }
}

/// The feeds, and the answers that they have given so far.
struct EvidenceCache<'a> {
    feeds: &'a dyn Feeds,
    exploited: OnceLock<Lookup<bool>>,
    due_dates: OnceLock<Lookup<Date>>,
    epss: OnceLock<Lookup<f64>>,
    ratings: OnceLock<Lookup<Rating>>,
    advisories: OnceLock<Arc<AdvisoryAliases>>,
    /// For each baseline, whether its scanner marks what is exploited, and only that.
    marks_exploited: OnceLock<Vec<bool>>,
}

impl<'a> EvidenceCache<'a> {
    fn new(feeds: &'a dyn Feeds) -> Self {
        Self {
            feeds,
            exploited: OnceLock::new(),
            due_dates: OnceLock::new(),
            epss: OnceLock::new(),
            ratings: OnceLock::new(),
            advisories: OnceLock::new(),
            marks_exploited: OnceLock::new(),
        }
    }
}

/// The evidence on a scope's findings. Each method that takes `ids` gives one answer for each of a
/// finding's advisories, or one in all if it has none. `None` is unknown.
#[derive(Clone, Copy)]
pub struct Evidence<'s> {
    scope: &'s InformedScope<'s>,
}

impl<'s> Evidence<'s> {
    /// The finding's CVEs, if any scan of the scope knows them; else its other advisory, if it is one.
    pub fn advisories<'r>(self, requirement: Requirement<'r>) -> Vec<Cow<'r, str>>
    where
        's: 'r,
    {
        let among_all = || Arc::new(AdvisoryAliases::among(self.requirements()));
        advisories_of(requirement, || &**self.scope.cache.advisories.get_or_init(among_all))
    }

    /// What the scope knows of advisories' other names, and what of that its answers so far rest on.
    pub fn aliases_and_their_use(self) -> (AdvisoryAliases, Vec<KnownCves>) {
        let Some(aliases) = self.scope.cache.advisories.get() else {
            return (AdvisoryAliases::among(self.requirements()), Vec::new());
        };
        let used = self.requirements().flat_map(|requirement| aliases.used_for(requirement));
        (AdvisoryAliases::clone(aliases), used.collect())
    }

    /// Whoever says that it is exploited is believed, since the other may be older.
    pub fn kev(
        self,
        finding: &JudgedRequirement<'_>,
        ids: &[Cow<'_, str>],
    ) -> Vec<Option<Fact<bool>>> {
        let indexed = facts(self.exploited_table(), ids, |&listed| Some(listed));
        let was_checked =
            || self.marks_exploited(finding.baseline) && finding.requirement.cites_cve();
        let stated = finding.requirement.in_kev().or_else(|| was_checked().then_some(false));
        let stated = stated.map(|value| self.stated(finding, value, None));
        let is_listed = |fact: &Option<Fact<bool>>| fact.is_some_and(|fact| fact.value);
        let is_news = is_listed(&stated) && !indexed.iter().any(is_listed);
        indexed.into_iter().map(|fact| if is_news { stated } else { fact.or(stated) }).collect()
    }

    /// The earliest day by which the catalogue wants one of the requirement's CVEs fixed.
    pub fn kev_due(self, judged: &JudgedRequirement<'_>) -> Option<Date> {
        let indexed = self.indexed_due_dates(&self.advisories(judged.requirement));
        indexed.into_iter().flatten().min().or_else(|| stated_due_date(judged.requirement))
    }

    /// The document has one date for all of a requirement's CVEs, whichever of them is exploited.
    pub fn due_dates(
        self,
        requirement: Requirement<'_>,
        ids: &[Cow<'_, str>],
    ) -> Vec<Option<Date>> {
        let stated = stated_due_date(requirement);
        self.indexed_due_dates(ids).into_iter().map(|due| due.or(stated)).collect()
    }

    fn indexed_due_dates(self, ids: &[Cow<'_, str>]) -> Vec<Option<Date>> {
        let table = self.table(&self.scope.cache.due_dates, Feeds::due_dates);
        facts(table, ids, |&due| Some(due)).into_iter().map(|fact| Some(fact?.value)).collect()
    }

    pub fn epss(
        self,
        finding: &JudgedRequirement<'_>,
        ids: &[Cow<'_, str>],
    ) -> Vec<Option<Fact<f64>>> {
        let requirement = finding.requirement;
        let stated =
            requirement.epss().map(|score| self.stated(finding, score, requirement.epss_date()));
        let indexed = facts(self.epss_table(), ids, |&score| Some(score));
        indexed.into_iter().map(|fact| fact.or(stated)).collect()
    }

    pub fn cvss(
        self,
        finding: &JudgedRequirement<'_>,
        ids: &[Cow<'_, str>],
    ) -> Vec<Option<Fact<f64>>> {
        let stated = stated_cvss(finding.requirement, ids).into_iter();
        let stated = stated.map(|score| Some(self.stated(finding, score?, None)));
        let indexed = facts(self.ratings_table(), ids, |rating| rating.cvss);
        indexed.into_iter().zip(stated).map(|(indexed, stated)| indexed.or(stated)).collect()
    }

    /// For a filter, the score of each of a finding's advisories. The document comes first, since its
    /// score may be adjusted to the product or the site.
    pub fn cvss_for_filter(self, requirement: Requirement<'_>) -> Vec<Option<f64>> {
        let ids = self.advisories(requirement);
        let mut scores = stated_cvss(requirement, &ids);
        for (score, id) in scores.iter_mut().zip(&ids) {
            *score = score.or_else(|| self.rating(id)?.cvss);
        }
        scores
    }

    pub fn highest_cvss(self, requirement: Requirement<'_>) -> Option<f64> {
        let scores = self.cvss_for_filter(requirement).into_iter().flatten();
        scores.chain(requirement.cvss()).reduce(f64::max)
    }

    /// The numbers of the weaknesses that the finding names; failing that, those of its CVEs in the index.
    pub fn weaknesses<'r>(self, requirement: Requirement<'r>) -> Vec<&'r str>
    where
        's: 'r,
    {
        let own: Vec<_> = weaknesses(requirement).collect();
        if !own.is_empty() {
            return own;
        }
        let of_cve =
            |id: &Cow<'_, str>| self.indexed_weaknesses(id).map(|number| -> &'r str { number });
        self.advisories(requirement).iter().flat_map(of_cve).collect()
    }

    pub fn indexed_weaknesses(self, cve: &str) -> impl Iterator<Item = &'s str> + use<'s> {
        self.rating(cve).into_iter().flat_map(|it| &it.cwes).flat_map(|cwe| cwe_numbers(cwe))
    }

    /// Whether any of the finding's CVEs is known to be exploited.
    pub fn is_exploited(self, finding: &JudgedRequirement<'_>) -> bool {
        let facts = self.kev(finding, &self.advisories(finding.requirement));
        facts.iter().flatten().any(|fact| fact.value)
    }

    /// The highest score of the finding's CVEs.
    pub fn highest_epss(self, finding: &JudgedRequirement<'_>) -> Option<f64> {
        let scores = self.epss(finding, &self.advisories(finding.requirement));
        scores.iter().flatten().map(|fact| fact.value).reduce(f64::max)
    }

    pub fn index_has_kev(self) -> bool {
        self.exploited_table().is_some()
    }

    pub fn index_has_epss(self) -> bool {
        self.epss_table().is_some()
    }

    /// For the feeds that have been consulted, a sentence on how old each is.
    pub fn ages(self) -> Vec<String> {
        fn date<T>(cell: &OnceLock<Lookup<T>>) -> Option<Timestamp> {
            cell.get()?.as_ref().ok()?.as_ref()?.date
        }
        let EvidenceCache { exploited, epss, ratings, .. } = &self.scope.cache;
        let sentence = |(field, date): (&str, Option<Timestamp>)| {
            let (day, age) = (time::day(date?), time::days_between(date?, self.scope.now));
            let age = crate::base::text::counted(age, "day");
            Some(format!("{field} uses the knowledge index's feed of {day}, {age} old."))
        };
        let ratings = ("What a finding lacks of cvss or cwe", date(ratings));
        [("kev", date(exploited)), ("epss", date(epss)), ratings]
            .into_iter()
            .filter_map(sentence)
            .collect()
    }

    /// Why the index could not be consulted, if it was tried and could not.
    pub fn trouble(self) -> Option<String> {
        fn error<T>(cell: &OnceLock<Lookup<T>>) -> Option<&String> {
            cell.get()?.as_ref().err()
        }
        let EvidenceCache { exploited, due_dates, epss, ratings, .. } = &self.scope.cache;
        let error = error(exploited).or(error(due_dates)).or(error(epss)).or(error(ratings))?;
        Some(format!("Only the documents' own evidence is used, because {error}."))
    }

    /// A scanner that marks what is exploited has checked its other CVEs too. One that also marks what
    /// is not has no answer where it is silent.
    fn marks_exploited(self, baseline: &ScopedBaseline<'_>) -> bool {
        let marks_only_those = |scoped: &ScopedBaseline<'_>| {
            let marks = scoped.baseline.requirements().filter_map(Requirement::in_kev);
            marks.reduce(|all, mark| all && mark) == Some(true)
        };
        let each = || self.scope.baselines().iter().map(marks_only_those).collect();
        self.scope.cache.marks_exploited.get_or_init(each)[baseline.index]
    }

    fn rating(self, cve: &str) -> Option<&'s Rating> {
        self.ratings_table()?.by_cve.get(cve)
    }

    fn requirements(self) -> impl Iterator<Item = Requirement<'s>> {
        self.scope.documents().iter().flat_map(|document| document.requirements())
    }

    fn stated<T>(
        self,
        finding: &JudgedRequirement<'_>,
        value: T,
        date: Option<Timestamp>,
    ) -> Fact<T> {
        let date = date.or_else(|| self.scope.scan_time(finding.baseline.document));
        Fact { value, source: Source::Document, date }
    }

    fn exploited_table(self) -> Option<&'s Table<bool>> {
        self.table(&self.scope.cache.exploited, Feeds::exploited)
    }

    fn epss_table(self) -> Option<&'s Table<f64>> {
        self.table(&self.scope.cache.epss, Feeds::epss)
    }

    fn ratings_table(self) -> Option<&'s Table<Rating>> {
        self.table(&self.scope.cache.ratings, Feeds::ratings)
    }

    fn table<T>(
        self,
        cell: &'s OnceLock<Lookup<T>>,
        look_up: impl Fn(&(dyn Feeds + 's), &[&str]) -> Lookup<T>,
    ) -> Option<&'s Table<T>> {
        let consult = || {
            let cves: HashSet<_> = self.requirements().flat_map(Requirement::cves).collect();
            look_up(
                self.scope.cache.feeds,
                &cves.iter().map(AdvisoryId::as_str).collect::<Vec<_>>(),
            )
        };
        cell.get_or_init(consult).as_ref().ok()?.as_ref()
    }
}

fn stated_due_date(requirement: Requirement<'_>) -> Option<Date> {
    requirement.kev()?.due_date().map(time::day)
}

/// The document's score for each of a finding's advisories, or one in all if it has none: that of the
/// entries that name it, or else that of the finding as a whole.
fn stated_cvss(requirement: Requirement<'_>, ids: &[Cow<'_, str>]) -> Vec<Option<f64>> {
    if ids.len() <= 1 {
        return vec![requirement.cvss()];
    }
    let rates_all_cves = requirement.cvss_rates_all_cves();
    let (mut by_cve, mut whole) = (HashMap::<_, f64>::new(), None::<f64>);
    for entry in requirement.cvss_entries() {
        let Some(score) = entry.score else { continue };
        let mut named = AdvisoryId::cves_in(entry.source.unwrap_or_default()).peekable();
        if rates_all_cves || named.peek().is_none() {
            whole = Some(whole.map_or(score, |other| other.max(score)));
        }
        for cve in named {
            by_cve
                .entry(cve.into_text())
                .and_modify(|other| *other = other.max(score))
                .or_insert(score);
        }
    }
    ids.iter().map(|id| by_cve.get(&**id).copied().or(whole)).collect()
}

fn facts<T, V>(
    table: Option<&Table<T>>,
    ids: &[Cow<'_, str>],
    value: impl Fn(&T) -> Option<V>,
) -> Vec<Option<Fact<V>>> {
    let fact = |id: &Cow<'_, str>| {
        let table = table?;
        let value = value(table.by_cve.get(&**id)?)?;
        Some(Fact { value, source: Source::Index, date: table.date })
    };
    if ids.is_empty() { vec![None] } else { ids.iter().map(fact).collect() }
}
