//! A report item as a requirement: what plugin findings and compliance checks have in common.
//!
//! Nessus gives no EPSS percentile and no date on which CISA listed a flaw. The schema demands both, so they
//! are 0 and `0001-01-01`.

use super::{compliance, plugin};
use crate::base::time;
use crate::import::ConvertError;
use crate::import::build::{Cvss, Epss, Kev, Requirement, Text, Time};
use crate::input::xml::{Element, Section};
use crate::model::Detail;

pub fn requirement(
    section: Section<'_>,
    time: Time,
    detail: Detail,
) -> Result<Requirement<'_>, ConvertError> {
    of_element(&section.load(), time, detail).ok_or_else(|| {
        ConvertError::Refused(format!("line {}: a report item has no `pluginID`", section.line()))
    })
}

/// `None` if the item has no id.
pub fn of_element<'a>(item: &Element<'a>, time: Time, detail: Detail) -> Option<Requirement<'a>> {
    let is_check = compliance::is_check(item);
    // All that a plugin saw is in its output, so its record can give away no further secret.
    let needs_record = is_check || detail == Detail::Whole;
    let requirement = if is_check {
        compliance::requirement(item, time)
    } else {
        plugin::requirement(item, time)
    }?;

    let see_also = item.child_texts("see_also").chain(item.child_texts("compliance-see-also"));
    let see_also: Vec<_> = see_also.collect();
    let likelihood = |score| Epss::new(score, None, Some(&time::format(time.0)));
    let requirement = Requirement {
        cvss: cvss(item).into_iter().collect(),
        epss: number(item, "epss_score").and_then(likelihood),
        kev: known_exploited(item),
        code: (needs_record && !plugin::has_login(item)).then(|| item.to_pretty().into()),
        ..requirement
    }
    .weaknesses(cross_references(item, "cwe"))
    .tag_list("cve", cross_references(item, "cve"))
    .links(see_also.iter().flat_map(|links| links.split_whitespace()).map(str::to_owned));
    Some(
        ["risk_factor", "plugin_type", "cvss_base_score", "cvss3_base_score"]
            .into_iter()
            .fold(requirement, |requirement, name| requirement.tag(name, item.child_text(name))),
    )
}

/// Nessus writes `<cwe>79</cwe>`, or `<xref>CWE:79</xref>`, or both.
fn cross_references<'a>(item: &Element<'a>, kind: &str) -> impl Iterator<Item = Text<'a>> {
    let listed = item.child_texts("xref").filter_map(move |reference| {
        let (found, value) = reference.split_once(':')?;
        found.eq_ignore_ascii_case(kind).then(|| value.to_owned().into())
    });
    item.child_texts(kind).chain(listed)
}

/// The rating of the CVE that the item is scored by, or else Tenable's own.
fn cvss<'a>(item: &Element<'a>) -> Option<Cvss<'a>> {
    let source = item.child_text("cvss_score_source").filter(|id| id.starts_with("CVE-"));
    let rating = |(vector_name, score_name, usual_version)| {
        let vector = item.child_text(vector_name);
        let vector = vector.as_deref().map(|vector| vector.trim_start_matches("CVSS2#"));
        let version = vector.and_then(|vector| vector.strip_prefix("CVSS:"));
        Cvss::new(
            version.or(Some(usual_version)),
            number(item, score_name),
            vector.map(str::to_owned),
        )
    };
    let ratings = [
        ("cvss3_vector", "cvss3_base_score", "3.0"),
        ("cvss4_vector", "cvss4_base_score", "4.0"),
        ("cvss_vector", "cvss_base_score", "2.0"),
    ];
    let best = ratings.into_iter().find_map(rating);
    Some(best?.source(source))
}

/// Each entry is the date by which CISA wants one of the item's CVEs fixed, as `2021/12/24`.
fn known_exploited<'a>(item: &Element<'a>) -> Option<Kev<'a>> {
    let earliest = cross_references(item, "cisa-known-exploited").min()?;
    Some(Kev::listed(None, Some(&earliest.replace('/', "-")), None))
}

fn number(item: &Element<'_>, name: &str) -> Option<f64> {
    item.child_text(name)?.parse().ok()
}
