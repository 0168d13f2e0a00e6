//! The grammar of advisory ids.

use std::borrow::Cow;
use std::fmt;

/// How the ids of advisory databases start.
const DATABASES: &[&str] = &[
    "CVE-", "GHSA-", "SNYK-", "RUSTSEC-", "GO-", "PYSEC-", "OSV-", "GMS-", "NSWG-", "MAL-",
    "XRAY-", "PRISMA-", "TEMP-", "DSA-", "DLA-", "USN-", "RHSA-", "ELSA-", "ALSA-", "RLSA-",
    "ALAS", "SUSE-SU-", "GLSA-", "CGA-", "BIT-",
];

/// The id of a published advisory, such as a CVE or a GHSA. Unlike the id of a scanner's rule, it
/// means the same flaw wherever it stands.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AdvisoryId<'a>(Cow<'a, str>);

impl<'a> AdvisoryId<'a> {
    /// Reads an id, which may stand behind a converter's prefix as in `Grype/CVE-2021-36159`.
    pub fn parse(id: &'a str) -> Option<Self> {
        let bare = id.rsplit('/').next().unwrap_or(id);
        let bare = without_package(bare);
        let is_known = DATABASES.iter().any(|database| bare.starts_with(database));
        // Other databases number by year, as in `Grype/ACME-2020-1`. Rules such as
        // `Trivy/AVD-DS-0001` do not.
        let is_year = |part: &str| matches!(part.parse(), Ok(1990..2100));
        let has_year = |name: &str| name.split('-').nth(1).is_some_and(is_year);
        if is_known || without_converter_prefix(id).is_some_and(has_year) {
            Some(Self(bare.into()))
        } else {
            None
        }
    }

    /// Each `CVE-2021-44228` in the text, in upper case however it is written.
    pub fn cves_in(text: &'a str) -> impl Iterator<Item = Self> {
        find_cves(text).map(|id| {
            if id.starts_with("CVE") { Self(id.into()) } else { Self(id.to_uppercase().into()) }
        })
    }

    /// Each CVE that the text writes in upper case, which passes over most that are part of a link.
    pub fn upper_case_cves_in(text: &'a str) -> impl Iterator<Item = Self> {
        find_cves(text).filter(|id| id.starts_with("CVE")).map(|id| Self(id.into()))
    }

    pub fn is_cve(&self) -> bool {
        find_cves(&self.0).next().is_some()
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn into_text(self) -> Cow<'a, str> {
        self.0
    }
}

impl fmt::Display for AdvisoryId<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Grype's SARIF puts the package behind the advisory, as in `GHSA-57j2-w4cx-62h2-jackson-databind`.
fn without_package(id: &str) -> &str {
    match id.split_at_checked("GHSA-57j2-w4cx-62h2".len()) {
        Some((ghsa, rest)) if ghsa.starts_with("GHSA-") && rest.starts_with('-') => ghsa,
        _ => id,
    }
}

/// A CVE has a year of four digits and a number of at least four.
fn find_cves(text: &str) -> impl Iterator<Item = &str> {
    let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
    memchr::memchr_iter(b'-', text.as_bytes()).filter_map(move |dash| {
        let start = dash.checked_sub("CVE".len())?;
        let rest = text.get(dash + 1..)?;
        if !text.get(start..dash)?.eq_ignore_ascii_case("CVE") || digits(rest) != 4 {
            return None;
        }
        let number_length = digits(rest.get(4..)?.strip_prefix('-')?);
        if number_length < 4 {
            return None;
        }
        text.get(start..start + "CVE-2021-".len() + number_length)
    })
}

/// The scanner's own id behind a converter's prefix: `CVE-2021-36159` for `Grype/CVE-2021-36159`.
/// A rule whose name merely has a slash, such as `java/sql-injection`, has no prefix.
pub fn without_converter_prefix(id: &str) -> Option<&str> {
    let (_, name) = id.rsplit_once('/')?;
    let (database, number) = name.split_once('-')?;
    let is_numbered = database.starts_with(|c: char| c.is_ascii_uppercase())
        && database.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit())
        && !number.is_empty();
    is_numbered.then_some(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cves_wherever_they_stand() {
        let text =
            "Grype/CVE-2021-44228-log4j, cve-2020-1234 é-CVE-21-1234 CVE-2021-123 CVE-é CVE-2021";
        let found: Vec<_> = AdvisoryId::cves_in(text).map(AdvisoryId::into_text).collect();
        assert_eq!(found, ["CVE-2021-44228", "CVE-2020-1234"]);
        let found: Vec<_> =
            AdvisoryId::upper_case_cves_in(text).map(AdvisoryId::into_text).collect();
        assert_eq!(found, ["CVE-2021-44228"]);
    }

    #[test]
    fn only_numbered_ids_lose_their_prefix() {
        let ids = ["Grype/GHSA-jfh8-c2jp-5v3q", "java/sql-injection", "CVE-2021-1"];
        assert_eq!(ids.map(without_converter_prefix), [Some("GHSA-jfh8-c2jp-5v3q"), None, None]);
    }

    #[test]
    fn a_rule_is_no_advisory() {
        let parsed = |id| AdvisoryId::parse(id).map(AdvisoryId::into_text);
        assert_eq!(parsed("Grype/ACME-2020-1").as_deref(), Some("ACME-2020-1"));
        assert_eq!(parsed("RUSTSEC-2020-0071").as_deref(), Some("RUSTSEC-2020-0071"));
        assert_eq!(["Trivy/AVD-DS-0001", "V-2020", "19506"].map(parsed), [None, None, None]);
    }
}
