//! Why a requirement has its status: who decided on it, what it is, and what failed.

use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};

use super::heading::{Heading, MAX_NAME_BYTES};
use crate::base::text::Decimal;
use crate::base::time::Timestamp;
use crate::engine::scope::JudgedRequirement;
use crate::engine::scoped_finding::ScopedFinding;
use crate::model::{Requirement, Status};
use crate::ops::finding::{self, FindingRow, Override};
use crate::server::budget::{
    self, List, Packer, Page, Paging, Row, fitted, joined, pieces, split_within,
};

/// The most that one row takes of each of its texts.
const ROW_TEXT_BYTES: usize = 1_200;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Answer<'a> {
    #[serde(flatten)]
    heading: &'a Heading,
    title: String,
    impact: Decimal,
    baseline: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    kev_due: Option<String>,
    /// All of them, the passing ones too.
    result_count: usize,
    #[serde(flatten)]
    paging: Paging,
    overrides: Vec<Row>,
    #[serde(skip_serializing_if = "Option::is_none")]
    description: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fix: Option<String>,
    results: Vec<Row>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    packages: Vec<Row>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    findings: Vec<Row>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum OverrideRow<'a> {
    First(Override<'a>),
    /// The reason goes on from the row before.
    Continued {
        continued: bool,
        reason: &'a str,
    },
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Outcome<'a> {
    status: Status,
    /// The texts go on from the row before.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    continued: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    code_desc: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    exception: Option<&'a str>,
}

pub(super) fn page(
    heading: &Heading,
    found: &finding::Answer<'_>,
    now: Timestamp,
    packer: &Packer<'_>,
) -> serde_json::Result<Box<RawValue>> {
    let JudgedRequirement { requirement, baseline, effective } = found.found;
    let texts = finding::texts(requirement);
    let [description, fix] =
        [texts.description, texts.fix].map(|text| pieces(text.unwrap_or_default()));
    let (overrides, results) = (overrides(requirement, now), outcomes(found));
    let packages = finding::packages(requirement);
    let findings =
        budget::rows(found.findings.len(), |index| finding_row(found, &found.findings[index]));
    let lists =
        [&overrides as &dyn budget::Rows, &description, &fix, &results, &packages, &findings];
    let answer = packer.pack(lists.map(List::Paged), |Page { lists, paging }| {
        let [overrides, description, fix, results, packages, findings] = lists;
        Answer {
            heading,
            title: fitted(requirement.title(), MAX_NAME_BYTES),
            impact: Decimal(effective.impact),
            baseline: fitted(&baseline.name, MAX_NAME_BYTES),
            kev_due: found.kev_due.map(|day| day.to_string()),
            result_count: requirement.results().total(),
            paging,
            overrides,
            description: joined(&description),
            fix: joined(&fix),
            results,
            packages,
            findings,
        }
    })?;
    to_raw_value(&answer)
}

fn overrides(requirement: Requirement<'_>, now: Timestamp) -> Vec<OverrideRow<'_>> {
    let mut rows = Vec::new();
    for mut entry in finding::overrides(requirement, now) {
        let mut reason = split_within(entry.reason.unwrap_or_default(), ROW_TEXT_BYTES);
        entry.reason = reason.next();
        rows.push(OverrideRow::First(entry));
        rows.extend(reason.map(|reason| OverrideRow::Continued { continued: true, reason }));
    }
    rows
}

/// A finding whose texts are short enough for a page to hold it.
fn finding_row(found: &finding::Answer<'_>, finding: &ScopedFinding<'_>) -> FindingRow {
    let mut row = found.row(finding);
    let reason = row.suppression.as_mut().map(|suppression| &mut suppression.reason);
    for text in [row.target.as_mut(), row.package.as_mut(), row.place.as_mut(), reason]
        .into_iter()
        .flatten()
    {
        *text = fitted(text, MAX_NAME_BYTES);
    }
    row
}

fn outcomes<'a>(found: &finding::Answer<'a>) -> Vec<Outcome<'a>> {
    let mut rows = Vec::new();
    for finding::Outcome { status, code_desc, message, exception } in found.outcomes() {
        let mut texts =
            [code_desc, message, exception].map(|text| split_within(text, ROW_TEXT_BYTES));
        for part in 0.. {
            let [code_desc, message, exception] = texts.each_mut().map(Iterator::next);
            if part > 0 && code_desc.or(message).or(exception).is_none() {
                break;
            }
            rows.push(Outcome { status, continued: part > 0, code_desc, message, exception });
        }
    }
    rows
}
