//! What a scan's rules about secrets matched, gathered from the source that its findings quote.
//!
//! A rule is about secrets if its id, name or tags have a word such as `password`, if it names a CWE such
//! as 798, or if its scanner finds nothing else. A matched value of fewer than four bytes is masked only
//! with its line, and one of fewer than twelve stays where it is part of a longer name.

use std::ops::RangeInclusive;

use hashbrown::HashSet;

use super::keys::is_last_word;
use super::settings::is_literal;
use super::texts::Masking;
use crate::import::build::finding::{Excerpt, Finding};
use crate::import::build::model::Baseline;
use crate::import::build::secrets::Secrets;
use crate::import::error::ConvertError;
use crate::model::finding::Location;

/// A match of more lines than this is a block, most of which is no secret.
const MOST_LINES: u64 = 3;

/// The masking for a scan with these baselines.
pub fn matched_secrets(baselines: &[Baseline<'_>]) -> Result<Masking, ConvertError> {
    let requirements = || baselines.iter().flat_map(|baseline| &baseline.requirements);
    let (mut texts, mut secret_lines) = (Vec::new(), HashSet::new());
    for requirement in requirements() {
        let is_about_secrets = requirement.may_quote_secret();
        for finding in requirement.findings.iter().filter(|it| is_about_secrets || it.is_secret) {
            texts.extend(named_in_message(finding));
            texts.extend(matched_by(finding));
            if let (path, Some(lines)) = place_of(finding)
                && lines.end() - lines.start() < MOST_LINES
            {
                secret_lines.extend(lines.map(|number| (path, number)));
            }
        }
    }
    // Any rule can quote the line on which another found a secret.
    for finding in requirements().flat_map(|requirement| &requirement.findings) {
        let (path, _) = place_of(finding);
        let lines = numbered_lines(finding).filter(|it| secret_lines.contains(&(path, it.0)));
        texts.extend(lines.flat_map(|(_, line)| parts_of(line)));
    }
    texts.retain(|text| {
        text.len() >= Secrets::SHORTEST_PART && is_literal(text) && !is_last_word(text)
    });
    let matched = if texts.is_empty() { None } else { Some(Secrets::new(texts)?) };
    Ok(Masking { matched })
}

/// The finding's file and lines, as far as it has them.
fn place_of<'f>(finding: &'f Finding<'_>) -> (&'f str, Option<RangeInclusive<u64>>) {
    let Some(Location::File { path, region }) = &finding.location else { return ("", None) };
    (path, region.line.map(|first| first..=region.end_line.unwrap_or(first).max(first)))
}

/// Each line that a finding quotes, with its number in the file.
fn numbered_lines<'f>(finding: &'f Finding<'_>) -> impl Iterator<Item = (u64, &'f str)> {
    let own_line = finding.location.as_ref().and_then(Location::line);
    finding.excerpts.iter().flat_map(move |excerpt| {
        let first = excerpt.first_line.or(own_line).unwrap_or_default();
        (first..=u64::MAX).zip(excerpt.text.lines())
    })
}

/// The texts to mask for a finding that matched a secret.
fn matched_by<'f>(finding: &'f Finding<'_>) -> Vec<&'f str> {
    let (_, own_lines) = place_of(finding);
    let mut texts = Vec::new();
    for Excerpt { first_line, text } in &finding.excerpts {
        if first_line.is_some() && own_lines.is_some() {
            continue;
        }
        let parts = text.lines().flat_map(parts_of);
        if text.trim().lines().count() as u64 <= MOST_LINES {
            texts.extend(parts);
        } else {
            texts.extend(parts.filter(|part| looks_generated(part)).chain([text.trim()]));
        }
    }
    let own = numbered_lines(finding)
        .filter(|(number, _)| own_lines.as_ref().is_some_and(|lines| lines.contains(number)));
    texts.extend(own.flat_map(|(_, line)| parts_of(line)).filter(|part| looks_generated(part)));
    texts
}

/// Whether a text is like a token or a line of a private key, and unlike a name.
fn looks_generated(text: &str) -> bool {
    let has = |test: fn(&u8) -> bool| text.bytes().any(|byte| test(&byte));
    let is_mixed =
        has(u8::is_ascii_digit) || text.bytes().skip(1).any(|it| it.is_ascii_uppercase());
    text.len() >= 12 && is_mixed && !has(u8::is_ascii_whitespace)
}

/// A line, and each part of it that another text could repeat by itself.
fn parts_of(line: &str) -> impl Iterator<Item = &str> {
    let line = line.trim();
    let assigned = line.split_once(['=', ':']).map(|(_, value)| value.trim());
    let bare = assigned.filter(|value| !value.contains([' ', '"', '\'', '(']));
    literals_in(line).chain(bare).chain([line])
}

/// A message such as "Possible hardcoded password: 'root'" repeats the secret, even without a snippet.
fn named_in_message<'f>(finding: &'f Finding<'_>) -> impl Iterator<Item = &'f str> {
    let names_value = |message: &&str| {
        let message = message.to_ascii_lowercase().replace(['-', ' '], "");
        message.contains("hardcodedpassword:") || message.contains("hardcodedvalue")
    };
    finding.result.message.as_deref().filter(names_value).into_iter().flat_map(literals_in)
}

/// The texts in quotes, but for those that are keys, as in `"user":` and `config["user"]`.
fn literals_in(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        loop {
            let (before, opened) = rest.split_at(rest.find(['"', '\'', '`'])?);
            let (quote, inside) = opened.split_at(1);
            let literal;
            (literal, rest) = inside.split_once(quote)?;
            let is_index =
                before.strip_suffix('[').is_some_and(|it| it.ends_with(char::is_alphanumeric));
            if !is_index && !rest.trim_start().starts_with([':', '=']) {
                return Some(literal);
            }
        }
    })
}
