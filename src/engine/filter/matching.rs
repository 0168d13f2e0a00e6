//! The filters' tests that are too long to stand in [the table](super::table).

use std::borrow::Cow;

use super::condition::{Candidate, Condition, Expected, shorter_text};
use super::key::{Key, NameKind};
use super::pattern::Pattern;
use super::phrase::Phrase;
use crate::engine::status::{disposition, is_live, latest_decision};
use crate::input::json::{Node, Pointer};
use crate::model::identifiers::{cwe_numbers, nist_covers};
use crate::model::purl::Purl;
use crate::model::{ControlId, DecisionKind, OverrideType, Package};

pub fn id(value: &str) -> Result<Condition, Expected> {
    if Pattern::has_wildcard(value) {
        let key = Pattern::glob(value).and_then(|glob| Key::of_glob(NameKind::Id, &glob));
        let condition = Condition::with_glob(value, |it, glob| {
            let requirement = it.requirement();
            requirement.names().any(|name| glob.matches(&name))
                || it.scope.evidence().advisories(requirement).iter().any(|cve| glob.matches(cve))
        });
        return Ok(condition?.with_key(key));
    }
    let id = value.to_owned();
    // Finding a requirement's CVEs is slow, so it is done only when a CVE is wanted.
    let is_cve = id.get(..4).is_some_and(|start| start.eq_ignore_ascii_case("CVE-"));
    let key = Key::whole(NameKind::Id, ControlId::parse(value).map_or(value, ControlId::as_str));
    let condition = Condition::new(move |it| {
        let requirement = it.requirement();
        let cves = || it.scope.evidence().advisories(requirement);
        requirement.answers_to(&id)
            || (is_cve && cves().iter().any(|cve| cve.eq_ignore_ascii_case(&id)))
    });
    Ok(condition.with_key(Some(key)))
}

pub fn nist(value: &str) -> Result<Condition, Expected> {
    if Pattern::has_wildcard(value) {
        return Condition::with_glob(value, |it, glob| has_tag(it, "nist", glob));
    }
    let wanted = value.to_owned();
    Ok(Condition::new(move |it| {
        it.requirement().nist_tags().any(|control| nist_covers(&wanted, control))
    }))
}

pub fn has_tag(candidate: &Candidate<'_>, key: &str, glob: &Pattern) -> bool {
    candidate.requirement().tag(key).any(|value| glob.matches(value))
}

pub fn cwe(value: &str) -> Result<Condition, Expected> {
    let number = match value.trim().parse::<u32>() {
        Ok(bare) => bare.to_string(),
        Err(_) => cwe_numbers(value).next().ok_or("an id such as CWE-79")?.to_owned(),
    };
    Ok(Condition::new(move |it| {
        it.scope.evidence().weaknesses(it.requirement()).contains(&number.as_str())
    }))
}

pub fn package(value: &str) -> Result<Condition, Expected> {
    let glob = Pattern::glob(value).ok_or_else(shorter_text)?;
    let (pattern_bytes, key) = (glob.bytes, Key::of_glob(NameKind::Package, &glob));
    let goes_by = move |it: &Package<'_>| names_of_package(it).any(|name| glob.matches(&name));
    Ok(Condition::on_package(goes_by).with_pattern_bytes(pattern_bytes).with_key(key))
}

/// A package goes by its name, with or without its namespace, by `name@version`, and by its purl.
pub fn names_of_package<'p>(package: &'p Package<'_>) -> impl Iterator<Item = Cow<'p, str>> {
    let (name, purl) = (package.full_name(), package.purl.as_deref());
    let bare_name = name.rsplit_once(['/', ':']).map(|(_, bare)| bare.to_owned().into());
    let with_version = package.version().map(|version| format!("{name}@{version}").into());
    let purls = [purl, purl.map(Purl::without_qualifiers)].map(|purl| purl.map(Cow::from));
    [Some(name), bare_name, with_version].into_iter().chain(purls).flatten()
}

pub fn search(value: &str) -> Result<Condition, Expected> {
    let phrase = Phrase::new(value).ok_or_else(shorter_text)?;
    let pattern_bytes = match &phrase {
        Phrase::Ascii(_) => 0,
        Phrase::Other(pattern) => pattern.bytes,
    };
    let condition = Condition::new(move |it| {
        let requirement = it.requirement();
        phrase.may_be_in(requirement.around_prose())
            && (phrase.is_in(requirement.id())
                || phrase.is_in(requirement.title())
                || requirement.descriptions().any(|text| phrase.is_in(text)))
    });
    Ok(condition.with_pattern_bytes(pattern_bytes))
}

pub fn code_has(value: &str) -> Result<Condition, Expected> {
    if value.len() > Pattern::MAX_BYTES {
        return Err(shorter_text());
    }
    let (pointer, wanted) = match value.split_once('=') {
        Some((pointer, wanted)) => (Pointer::parse(pointer), Some(wanted.to_owned())),
        None => (Pointer::parse(value), None),
    };
    Ok(Condition::new(move |it| {
        let Some(record) = it.requirement().record() else { return false };
        let Ok(found) = pointer.follow(record.root()) else { return false };
        wanted.as_ref().is_none_or(|wanted| reads_as(found, wanted))
    }))
}

/// Whether a value is this text, or is what the text spells in JSON.
fn reads_as(value: Node<'_>, text: &str) -> bool {
    value.as_str() == Some(text)
        || value.as_f64().is_some_and(|number| text.parse() == Ok(number))
        || value.to_compact() == text
}

pub fn latest_live_decision(candidate: &Candidate<'_>) -> Option<DecisionKind> {
    latest_decision(candidate.requirement().decisions(), candidate.scope.now)
}

pub fn has_live_poam(candidate: &Candidate<'_>) -> bool {
    candidate.requirement().decisions().iter().any(|decision| {
        disposition(decision.kind) == OverrideType::Poam && is_live(decision, candidate.scope.now)
    })
}
