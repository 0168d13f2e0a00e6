//! Building a requirement step by step. A step given nothing, or blank text, does nothing.

use hashbrown::HashSet;

use super::allowance::owned_bytes;
use super::controls::{self, Fallback};
use super::finding::Finding;
use super::grouping::distinct;
use super::model::{
    Code, Description, Reference, Requirement, SourceLocation, Tag, TestResult, Text, Time, present,
};
use super::{Cvss, Package};
use crate::base::text::Decimal;
use crate::base::text::without_zero_fraction;
use crate::engine::status::severity_of;
use crate::input::json::Node;
use crate::model::AdvisoryId;
use crate::model::identifiers::cwe_numbers;
use crate::model::package::LATER_FIXES;
use crate::model::{Status, UNRATED_IMPACT, UNRATED_TAG, schema};

/// The impact that a severity word stands for on the scale that most scanners share.
pub fn standard_impact(severity: &str) -> Option<f64> {
    match severity.trim().to_ascii_lowercase().as_str() {
        "critical" => Some(0.9),
        "high" => Some(0.7),
        "medium" | "moderate" => Some(0.5),
        "low" => Some(0.3),
        "info" | "information" | "informational" | "none" => Some(0.0),
        _ => None,
    }
}

/// As [`standard_impact`], for a word that may be absent or unknown.
pub fn severity_impact(severity: Option<&str>) -> f64 {
    severity.and_then(standard_impact).unwrap_or(UNRATED_IMPACT)
}

/// A score as a share of the highest there is, to two decimals. Only no score at all rounds to 0.
pub fn scaled_impact(score: f64, highest: f64) -> f64 {
    if score > 0.0 { (score / highest * 100.0).round().clamp(1.0, 100.0) / 100.0 } else { 0.0 }
}

impl<'a> Requirement<'a> {
    /// A finding that a scanner's own check produced.
    pub fn automated(id: impl Into<Text<'a>>) -> Self {
        Self { verification_method: Some("automated"), ..Self::new(id) }
    }

    pub fn new(id: impl Into<Text<'a>>) -> Self {
        Self { id: id.into(), impact: Decimal(UNRATED_IMPACT), ..Self::default() }
    }

    /// Stands in for a scan that failed or was skipped, so that it cannot be taken for a clean one.
    /// Readers know it by its id, which has to be one that [`Role`](crate::model::Role) lists.
    pub fn not_scanned(
        id: impl Into<Text<'a>>,
        status: Status,
        reason: String,
        time: Time,
    ) -> Self {
        Self { is_stand_in: true, ..Self::new(id) }
            .title(Some("The scan did not complete"))
            .describe("default", Some(reason.clone()))
            .result(TestResult::new(status, reason, time))
    }

    #[must_use]
    pub fn title(self, title: Option<impl Into<Text<'a>>>) -> Self {
        Self { title: present(title), ..self }
    }

    #[must_use]
    pub fn impact(self, impact: f64) -> Self {
        Self { impact: Decimal(impact), ..self }
    }

    /// Sets the impact from a severity word on the standard scale. Without a word the requirement is
    /// unrated, and its readers take the severity from the knowledge index or call it unknown.
    #[must_use]
    pub fn rated(self, severity: Option<&str>) -> Self {
        let word = severity.unwrap_or_default().trim().to_ascii_lowercase();
        let is_unrated = matches!(word.as_str(), "" | "unknown" | "unassigned" | "unspecified");
        let (key, value) = UNRATED_TAG;
        self.impact(severity_impact(severity))
            .tag("severity_rating", is_unrated.then_some("unrated"))
            .tag(key, word.is_empty().then_some(value))
    }

    /// As [`rated`](Self::rated), and states the severity too, so that it outlasts an impact of 0.
    #[must_use]
    pub fn graded(self, severity: Option<&str>) -> Self {
        let stated = severity.and_then(standard_impact).map(severity_of);
        Self { severity: stated, ..self.rated(severity) }
    }

    /// Adds a description, in place of any with that label.
    #[must_use]
    pub fn describe(
        mut self,
        label: impl Into<Text<'a>>,
        data: Option<impl Into<Text<'a>>>,
    ) -> Self {
        if let Some(data) = present(data) {
            let label = label.into();
            match self.descriptions.iter_mut().find(|description| description.label == label) {
                Some(description) => description.data = data,
                None => self.descriptions.push(Description { label, data }),
            }
        }
        self
    }

    #[must_use]
    pub fn tag(mut self, key: &'static str, text: Option<impl Into<Text<'a>>>) -> Self {
        self.tags.set_text(key, text);
        self
    }

    /// Copies members of the scanner's record as they stand. Each pair is a tag and its member.
    #[must_use]
    pub fn tags_from(mut self, record: Node<'a>, pairs: &[(&'static str, &str)]) -> Self {
        for &(key, member) in pairs {
            let value = record.get(member);
            if let Some(value) = value.filter(|it| !it.is_null() && it.as_str() != Some("")) {
                self.tags.set(key, Tag::Verbatim(value));
            }
        }
        self
    }

    /// Sets a list, each text once, unless it is empty.
    #[must_use]
    pub fn tag_list(
        mut self,
        key: impl Into<Text<'a>>,
        texts: impl IntoIterator<Item = impl Into<Text<'a>>>,
    ) -> Self {
        let texts = distinct(texts.into_iter().map(Into::into).collect());
        if !texts.is_empty() {
            self.tags.set(key, Tag::List(texts));
        }
        self
    }

    /// Adds every CWE that the texts name, in any spelling.
    #[must_use]
    pub fn weaknesses(mut self, texts: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut known = std::mem::take(&mut self.cwe);
        for text in texts {
            let bare = text.as_ref().trim().parse::<u32>().ok().filter(|&number| number > 0);
            known.extend(bare.map(|number| format!("CWE-{number}")));
            known.extend(cwe_numbers(text.as_ref()).map(|number| format!("CWE-{number}")));
        }
        self.cwe = distinct(known);
        self
    }

    /// Sets `tags.cve` to those of the advisory ids that are CVEs.
    #[must_use]
    pub fn cves(self, ids: impl IntoIterator<Item = &'a str>) -> Self {
        self.tag_list("cve", ids.into_iter().filter(|id| id.starts_with("CVE-")))
    }

    /// Sets `tags.cve` to the CVEs that the texts name anywhere in them.
    #[must_use]
    pub fn cves_named_in(self, texts: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let owned = |text: &str| {
            AdvisoryId::upper_case_cves_in(text).map(|cve| cve.to_string()).collect::<Vec<_>>()
        };
        self.tag_list("cve", texts.into_iter().flat_map(|text| owned(text.as_ref())))
    }

    /// Sets `tags.nist` from the weaknesses added so far, or else to the fallback.
    #[must_use]
    pub fn nist_from_weaknesses(self, fallback: Fallback) -> Self {
        let mapped = controls::nist_of_weaknesses(&self.cwe);
        self.nist_or(&mapped, fallback.controls())
    }

    /// Sets `tags.nist` from the weaknesses and `tags.owasp` together.
    #[must_use]
    pub fn nist_from_weaknesses_and_owasp(self, otherwise: &[&'a str]) -> Self {
        let mut mapped = controls::nist_of_weaknesses(&self.cwe);
        mapped.extend(controls::nist_of_owasp(&self.tags.texts("owasp")));
        mapped.sort_unstable();
        mapped.dedup();
        self.nist_or(&mapped, otherwise)
    }

    #[must_use]
    pub fn nist_or(self, controls: &[&'a str], otherwise: &[&'a str]) -> Self {
        self.nist(if controls.is_empty() { otherwise } else { controls })
    }

    #[must_use]
    pub fn nist(mut self, controls: &[&'a str]) -> Self {
        self.tags.set("nist", Tag::List(controls.iter().copied().map(Text::from).collect()));
        self
    }

    /// Sets `tags.nist` from `tags.cci`.
    #[must_use]
    pub fn nist_from_ccis(self) -> Self {
        let mapped = controls::nist_of_ccis(&self.tags.texts("cci"));
        self.nist(&mapped)
    }

    /// Sets `tags.cci` from `tags.nist`.
    #[must_use]
    pub fn cci_from_nist(mut self) -> Self {
        let ccis = controls::ccis_of_nist(&self.tags.texts("nist"));
        self.tags.set("cci", Tag::List(ccis.into_iter().map(Text::from).collect()));
        self
    }

    /// Adds links, each once. One that is no valid URI is kept as plain text.
    #[must_use]
    pub fn links(mut self, links: impl IntoIterator<Item = impl Into<Text<'a>>>) -> Self {
        let links = links.into_iter().filter_map(|link| present(Some(link)));
        self.refs.extend(links.map(Reference::Unchecked));
        self
    }

    /// What [`Self::links`] promises. It is left until the document is known to have them.
    pub(super) fn check_links(&mut self) {
        let mut seen = HashSet::with_capacity(self.refs.len());
        let is_first = |reference: &Reference<'a>| match reference {
            Reference::Unchecked(link) => seen.insert(link.clone()),
            _ => true,
        };
        let checked = self.refs.drain(..).filter(is_first).map(|reference| match reference {
            Reference::Unchecked(link) if schema::is_uri(&link) => Reference::Url(link),
            Reference::Unchecked(text) => Reference::Ref(text),
            other => other,
        });
        self.refs = checked.collect();
    }

    /// Sets the file or address that the finding is in. Line 0 means that it is not known.
    #[must_use]
    pub fn located(self, place: Option<impl Into<Text<'a>>>, line: Option<u64>) -> Self {
        let line = line.filter(|&line| line > 0);
        Self { source_location: present(place).map(|r#ref| SourceLocation { r#ref, line }), ..self }
    }

    /// As [`located`](Self::located), for a line as the scanner spells it.
    #[must_use]
    pub fn located_at(self, place: Option<impl Into<Text<'a>>>, line: Option<&str>) -> Self {
        self.located(place, line.and_then(|line| without_zero_fraction(line.trim()).parse().ok()))
    }

    /// Adds packages, each once.
    #[must_use]
    pub fn packages(mut self, packages: impl IntoIterator<Item = Package<'a>>) -> Self {
        self.affected_packages.extend(packages);
        let all = distinct(std::mem::take(&mut self.affected_packages));
        let later = all.iter().flat_map(|package| {
            let label = package.label();
            package.later_fixes.iter().map(move |fix| format!("{label}@{fix}"))
        });
        let later: Vec<_> = later.collect();
        self.affected_packages = all;
        self.tag_list(LATER_FIXES, later)
    }

    /// Adds ratings of the advisory with this id.
    #[must_use]
    pub fn scores(
        mut self,
        advisory: Option<impl Into<Text<'a>>>,
        ratings: impl IntoIterator<Item = Option<Cvss<'a>>>,
    ) -> Self {
        let advisory = present(advisory);
        self.cvss.extend(ratings.into_iter().flatten().map(|cvss| cvss.source(advisory.clone())));
        self
    }

    /// Keeps a record that is not JSON in the input, or not all of it, as JSON.
    #[must_use]
    pub fn record_of(self, record: &impl serde::Serialize) -> Self {
        Self { code: serde_json::to_string_pretty(record).ok().map(Code::from), ..self }
    }

    /// Keeps the record without the members of these names, at any depth.
    #[must_use]
    pub fn record_without(self, record: Node<'_>, omitted: &[&str]) -> Self {
        Self { code: Some(record.to_pretty_without(omitted).into()), ..self }
    }

    /// Keeps the scanner's own record of the finding.
    #[must_use]
    pub fn record(self, record: Node<'a>) -> Self {
        Self { code: Some(Code::Unprinted(record)), ..self }
    }

    #[must_use]
    pub fn finding(self, finding: Finding<'a>) -> Self {
        self.findings([finding])
    }

    #[must_use]
    pub fn findings(mut self, findings: impl IntoIterator<Item = Finding<'a>>) -> Self {
        let findings = findings.into_iter();
        // Most have one, and a list would begin with room for four.
        if self.findings.is_empty() {
            self.findings.reserve_exact(findings.size_hint().0);
        }
        self.findings.extend(findings);
        self
    }

    pub(super) fn with_packages(mut self, packages: impl IntoIterator<Item = Package<'a>>) -> Self {
        // Rows refer to packages by position, so the findings' come first.
        let own = std::mem::take(&mut self.affected_packages);
        self.packages(packages.into_iter().chain(own))
    }

    pub(super) fn owned_bytes(&self) -> usize {
        let prose = self.descriptions.iter().map(|description| &description.data);
        let texts = self.title.iter().chain([&self.id]).chain(prose);
        let of_findings: usize = self.findings.iter().map(Finding::owned_bytes).sum();
        let of_code = self.code.as_ref().map_or(0, Code::owned_bytes);
        owned_bytes(texts) + of_code + self.tags.owned_bytes() + of_findings
    }

    #[must_use]
    pub fn result(self, result: TestResult<'a>) -> Self {
        self.results([result])
    }

    #[must_use]
    pub fn results(mut self, results: impl IntoIterator<Item = TestResult<'a>>) -> Self {
        self.results.extend(results);
        self
    }
}
