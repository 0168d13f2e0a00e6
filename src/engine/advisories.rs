//! Which advisories a finding reports, under the names that all scanners share.

use std::borrow::Cow;

use hashbrown::HashMap;

use super::identifiers::cves_in;
use crate::document::Requirement;

/// How the ids of advisory databases start.
const DATABASES: &[&str] = &[
    "CVE-", "GHSA-", "SNYK-", "RUSTSEC-", "GO-", "PYSEC-", "OSV-", "GMS-", "NSWG-", "MAL-",
    "XRAY-", "PRISMA-", "TEMP-", "DSA-", "DLA-", "USN-", "RHSA-", "ELSA-", "ALSA-", "RLSA-",
    "ALAS", "SUSE-SU-", "GLSA-", "CGA-", "BIT-",
];

/// The CVE in a requirement's id; failing that, those in its tags and scores. Sorted.
pub fn cves(requirement: Requirement<'_>) -> Vec<Cow<'_, str>> {
    let mut cves: Vec<_> = cves_in(requirement.id()).collect();
    if cves.is_empty() {
        let scored = requirement.node().list("cvss").filter_map(|score| score.str("source"));
        let tagged = requirement.tag("cve").chain(requirement.tag("cveid"));
        cves.extend(tagged.chain(scored).flat_map(cves_in));
    }
    cves.sort_unstable();
    cves.dedup();
    cves
}

/// Whether it reports a flaw in published software, and not a setting or the user's own code.
pub fn is_vulnerability(requirement: Requirement<'_>) -> bool {
    own_advisory(requirement).is_some() || !cves(requirement).is_empty()
}

/// The id without a converter's prefix, if it is that of an advisory.
fn own_advisory(requirement: Requirement<'_>) -> Option<&str> {
    let id = requirement.id();
    let bare = id.rsplit('/').next().unwrap_or(id);
    if DATABASES.iter().any(|database| bare.starts_with(database)) {
        return Some(bare);
    }
    requirement.node().list("affectedPackages").next().map(|_| id)
}

/// What some findings tell of each other's advisories: one scanner may give a GHSA's CVE, and
/// another only the GHSA.
pub struct Advisories<'a> {
    /// Every advisory that some finding has as its id, or knows the CVEs of.
    cves_by_id: HashMap<&'a str, Vec<Cow<'a, str>>>,
}

impl<'a> Advisories<'a> {
    pub fn among(requirements: impl Iterator<Item = Requirement<'a>>) -> Self {
        let mut cves_by_id: HashMap<_, Vec<_>> = HashMap::new();
        for requirement in requirements {
            let Some(own) = own_advisory(requirement) else { continue };
            let cves = cves(requirement);
            // With more, nothing says which GHSA is which CVE.
            let synonyms = requirement.tag("ghsaid").filter(|_| cves.len() == 1);
            for id in synonyms.chain([own]) {
                let known = cves_by_id.entry(id).or_default();
                if known.is_empty() {
                    known.clone_from(&cves);
                }
            }
        }
        Self { cves_by_id }
    }

    /// Its CVEs, or else the one other advisory that it is. Empty for any other finding.
    pub fn of(&self, requirement: Requirement<'a>) -> Vec<Cow<'a, str>> {
        let cves = cves(requirement);
        let Some(own) = own_advisory(requirement).filter(|_| cves.is_empty()) else { return cves };
        let shared = requirement.tag("ghsaid").find(|id| self.cves_by_id.contains_key(id));
        let id = shared.unwrap_or(own);
        let known = self.cves_by_id.get(id).filter(|cves| !cves.is_empty());
        known.cloned().unwrap_or_else(|| vec![id.into()])
    }
}
