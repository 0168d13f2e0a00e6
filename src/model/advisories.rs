//! Which advisories a requirement reports, under the names that all scanners share.

use std::borrow::Cow;
use std::collections::BTreeSet;

use hashbrown::HashMap;

use super::{AdvisoryId, Requirement};

/// The tag for an advisory's other ids, in any database.
pub const ALIASES: &str = "aliases";

impl<'a> Requirement<'a> {
    /// Every advisory id that the requirement answers to, each once: its own, its CVEs, and the
    /// aliases that its scanner gives.
    pub fn advisories(self) -> Vec<AdvisoryId<'a>> {
        let aliases = self.ghsa_ids().chain(self.tag(ALIASES)).chain(self.cvss_sources());
        let aliases = aliases.filter_map(AdvisoryId::parse);
        let mut all: Vec<_> = AdvisoryId::parse(self.id()).into_iter().chain(aliases).collect();
        all.extend(self.cves());
        all.sort_unstable();
        all.dedup();
        all
    }

    /// The one id that other scanners are likeliest to share: the CVE in its own id, else its only
    /// CVE, else its own id. `None` for what is no published advisory.
    pub fn main_advisory(self) -> Option<AdvisoryId<'a>> {
        if let Some(own) = AdvisoryId::cves_in(self.id()).next() {
            return Some(own);
        }
        let mut cves = self.cves();
        if cves.len() == 1 { cves.pop() } else { AdvisoryId::parse(self.id()) }
    }

    /// The CVEs in the requirement's id, tags and scores, sorted.
    pub fn cves(self) -> Vec<AdvisoryId<'a>> {
        let tagged = self.tag("cve").chain(self.tag("cveid"));
        let texts = [self.id()].into_iter().chain(tagged).chain(self.cvss_sources());
        let mut cves: Vec<_> = texts.flat_map(AdvisoryId::cves_in).collect();
        cves.sort_unstable();
        cves.dedup();
        cves
    }

    /// Whether the scanner itself knew a CVE for it.
    pub fn cites_cve(self) -> bool {
        !self.cves().is_empty()
    }

    /// Whether it reports a flaw in published software, and not a setting or the user's own code.
    pub fn is_vulnerability(self) -> bool {
        self.own_advisory().is_some() || self.cites_cve()
    }

    /// The id, if it is that of an advisory or the requirement is about a package.
    fn own_advisory(self) -> Option<Cow<'a, str>> {
        match AdvisoryId::parse(self.id()) {
            Some(published) => Some(published.into_text()),
            None if self.has_packages() => Some(self.id().into()),
            None => None,
        }
    }

    fn ghsa_ids(self) -> impl Iterator<Item = &'a str> {
        self.tag("ghsaid")
    }

    fn cvss_sources(self) -> impl Iterator<Item = &'a str> {
        self.cvss_entries().filter_map(|entry| entry.source)
    }
}

/// What some requirements tell of each other's advisories: one scanner may give a GHSA's CVE, and
/// another only the GHSA.
#[derive(Default, Clone)]
pub struct AdvisoryAliases {
    /// Every advisory other than a CVE that some requirement has as its id, or knows the CVEs of.
    cves_by_id: HashMap<String, BTreeSet<String>>,
}

/// An advisory, and its CVEs as some aliases have them, if they have the advisory at all.
pub type KnownCves = (String, Option<BTreeSet<String>>);

impl AdvisoryAliases {
    pub fn among<'a>(requirements: impl Iterator<Item = Requirement<'a>>) -> Self {
        let mut cves_by_id: HashMap<String, BTreeSet<String>> = HashMap::new();
        for requirement in requirements {
            // Most are a CVE and no more, which tells nothing and is quick to see.
            let is_cve = || AdvisoryId::parse(requirement.id()).is_some_and(|own| own.is_cve());
            if (requirement.ghsa_ids().next().is_none() && is_cve())
                || requirement.own_advisory().is_none()
            {
                continue;
            }
            let cves = requirement.cves();
            let own = AdvisoryId::parse(requirement.id());
            let mut ids: Vec<_> = own.iter().map(AdvisoryId::as_str).collect();
            // With several CVEs, nothing says which GHSA is which of them.
            if cves.len() == 1 {
                ids.extend(requirement.ghsa_ids());
            }
            ids.retain(|id| AdvisoryId::cves_in(id).next().is_none());
            for id in ids {
                cves_by_id.entry_ref(id).or_default().extend(cves.iter().map(ToString::to_string));
            }
        }
        Self { cves_by_id }
    }

    pub fn absorb(&mut self, other: Self) {
        for (id, cves) in other.cves_by_id {
            self.cves_by_id.entry(id).or_default().extend(cves);
        }
    }

    /// All that [`advisories_of`] takes from here for this requirement.
    pub fn used_for(&self, requirement: Requirement<'_>) -> Vec<KnownCves> {
        let own = (!requirement.cites_cve()).then(|| requirement.own_advisory()).flatten();
        let ids =
            own.into_iter().flat_map(|own| requirement.ghsa_ids().map(Cow::from).chain([own]));
        ids.map(|id| (id.to_string(), self.cves_by_id.get(&*id).cloned())).collect()
    }

    pub fn confirms(&self, (id, cves): &KnownCves) -> bool {
        self.cves_by_id.get(id) == cves.as_ref()
    }
}

/// The distinct vulnerabilities that a requirement stands for: its CVEs, or else the one other
/// advisory that it is. Most requirements name their CVEs, so the `aliases` are asked for only at need.
pub fn advisories_of<'a>(
    requirement: Requirement<'a>,
    aliases: impl FnOnce() -> &'a AdvisoryAliases,
) -> Vec<Cow<'a, str>> {
    let cves = requirement.cves();
    if !cves.is_empty() {
        return cves.into_iter().map(AdvisoryId::into_text).collect();
    }
    let Some(own) = requirement.own_advisory() else { return Vec::new() };
    let known = &aliases().cves_by_id;
    let shared = requirement.ghsa_ids().filter(|id| known.contains_key(*id));
    let mut names: Vec<_> = shared.map(Cow::from).chain([own]).collect();
    let cves: BTreeSet<_> = names.iter().filter_map(|id| known.get(&**id)).flatten().collect();
    if cves.is_empty() {
        names.truncate(1);
        return names;
    }
    cves.into_iter().map(Cow::from).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::input::json::Tree;
    use crate::model::{DocType, Document};

    #[test]
    fn the_main_advisory_is_a_cve_where_one_stands_out() {
        let (one, two) = (["CVE-2020-0001"], ["CVE-2020-0001", "CVE-2020-0002"]);
        for (id, cves, expected) in [
            ("Grype/CVE-2020-0002", &two[..], Some("CVE-2020-0002")),
            ("Grype/GHSA-p6mc-m468-83gw", &one, Some("CVE-2020-0001")),
            ("Grype/GHSA-p6mc-m468-83gw", &two, Some("GHSA-p6mc-m468-83gw")),
            ("SNYK-JS-LODASH-567746", &[], Some("SNYK-JS-LODASH-567746")),
            ("19506", &two, None),
            ("py/sql-injection", &[], None),
        ] {
            let requirement = json!({"id": id, "impact": 1, "tags": {"cve": cves}, "results": []});
            let scan = json!({"baselines": [{"name": "scan", "requirements": [requirement]}]});
            let tree = Tree::parse(scan.to_string().into_bytes()).unwrap();
            let document = Document::new(tree, DocType::Results);
            let main = document.requirements().next().unwrap().main_advisory();
            assert_eq!(main.map(|id| id.to_string()).as_deref(), expected, "{id}");
        }
    }
}
