//! Ids in any usual spelling, to the one spelling that the index has.

use std::sync::LazyLock;

use regex::Regex;

use super::records::Feed;

/// What may stand between the parts of an id: also the dashes that word processors put in.
const GAP: &str = "[-_ :\u{2010}-\u{2015}]?";

/// For each feed: how an id looks inside text, and how it may look when it stands alone.
static SPELLINGS: LazyLock<Vec<(Feed, Regex, Regex)>> = LazyLock::new(|| {
    let cve = format!("([0-9]{{4}})(?:{})([0-9]{{4,19}})", GAP.trim_end_matches('?'));
    let requirement = "v?([0-9]{1,2})\\.([0-9]{1,2})\\.([0-9]{1,2})";
    let spellings = [
        (Feed::Cve, format!("cve{GAP}"), cve, true),
        (Feed::Cwe, format!("cwe{GAP}"), "0*([0-9]{1,6})".to_owned(), false),
        (Feed::Capec, format!("capec{GAP}"), "0*([0-9]{1,6})".to_owned(), false),
        (
            Feed::Attack,
            format!("(?:att[&a]ck{GAP})?"),
            "t([0-9]{4})(?:[./]([0-9]{3}))?".to_owned(),
            true,
        ),
        (
            Feed::Asvs,
            format!("(?:asvs{GAP}(?:v?5\\.0(?:\\.0)?[- ])?|v5\\.0\\.0-)"),
            requirement.to_owned(),
            true,
        ),
    ];
    let compile = |(feed, prefix, number, needs_no_prefix): (Feed, String, String, bool)| {
        let within = Regex::new(&format!("(?i)(?-u:\\b){prefix}{number}(?-u:\\b)")).ok()?;
        let alone = Regex::new(&format!(
            "(?i)^(?:{prefix}){}{number}$",
            if needs_no_prefix { "?" } else { "" }
        ))
        .ok()?;
        Some((feed, within, alone))
    };
    spellings.into_iter().filter_map(compile).collect()
});

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Id {
    pub feed: Feed,
    pub text: String,
}

impl Id {
    /// Reads text that is one id and nothing else.
    pub fn parse(text: &str) -> Option<Self> {
        SPELLINGS
            .iter()
            .find_map(|(feed, _, alone)| Some(Self::of(*feed, &alone.captures(text.trim())?)))
    }

    /// [`Self::parse`] for an id that has to be of this feed, so that a bare number will do.
    pub fn parse_as(feed: Feed, text: &str) -> Option<String> {
        Self::parse(text)
            .or_else(|| Self::parse(&format!("{feed}-{}", text.trim())))
            .filter(|id| id.feed == feed)
            .map(|id| id.text)
    }

    /// The ids of these feeds in a query, and the query without them.
    pub fn extract(query: &str, feeds: &[Feed]) -> (Vec<Self>, String) {
        if let Some(id) = Self::parse(query).filter(|id| feeds.contains(&id.feed)) {
            return (vec![id], String::new());
        }
        let (mut ids, mut rest) = (Vec::new(), query.to_owned());
        for (feed, within, _) in SPELLINGS.iter().filter(|(feed, ..)| feeds.contains(feed)) {
            ids.extend(within.captures_iter(&rest).map(|parts| Self::of(*feed, &parts)));
            rest = within.replace_all(&rest, " ").into_owned();
        }
        (ids, rest)
    }

    fn of(feed: Feed, parts: &regex::Captures<'_>) -> Self {
        let parts: Vec<_> = parts.iter().skip(1).flatten().map(|part| part.as_str()).collect();
        let text = match feed {
            Feed::Attack => format!("ATT&CK-T{}", parts.join(".")),
            Feed::Asvs => format!("ASVS-v5.0.0-{}", parts.join(".")),
            _ => format!("{}-{}", feed.to_string().to_uppercase(), parts.join("-")),
        };
        Self { feed, text }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_usual_spelling_gives_the_same_id() {
        for (id, spellings) in [
            (
                "CVE-2021-44228",
                &[
                    " cve-2021-44228 ",
                    "CVE_2021_44228",
                    "CVE 2021 44228",
                    "CVE–2021‑44228",
                    "2021-44228",
                ][..],
            ),
            ("CWE-89", &["cwe89", "CWE 089", "CWE:89"]),
            ("CAPEC-66", &["capec_66"]),
            (
                "ATT&CK-T1059.001",
                &["t1059.001", "T1059/001", "ATTACK-T1059.001", "att&ck t1059.001"],
            ),
            (
                "ASVS-v5.0.0-1.2.5",
                &["ASVS-v5.0.0-V1.2.5", "v5.0.0-1.2.5", "asvs 1.2.5", "V1.2.5", "1.2.5"],
            ),
        ] {
            for spelling in spellings.iter().chain([&id]) {
                assert_eq!(
                    Id::parse(spelling).map(|id| id.text).as_deref(),
                    Some(id),
                    "{spelling}"
                );
            }
        }
        assert_eq!(
            ["CVE-26-1", "../../secret", "89", "CWE-", "ASVS-v4.0.3-1.2.5"].map(Id::parse),
            [None, None, None, None, None]
        );
    }

    #[test]
    fn a_version_number_in_a_sentence_is_no_id() {
        let (ids, rest) = Id::extract("like cwe-79 in v1.2.5", &Feed::CATALOGUES);
        assert_eq!(
            (ids, rest.as_str()),
            (vec![Id { feed: Feed::Cwe, text: "CWE-79".into() }], "like   in v1.2.5")
        );
    }
}
