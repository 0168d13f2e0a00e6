//! Folding a requirement's findings into the members that HDF has, and into rows for the rest.

use std::fmt::Write;

use hashbrown::{DefaultHashBuilder, HashSet};
use indexmap::IndexSet;

use super::finding::Finding;
use super::model::{Requirement, Text, Time};
use super::rules::worst_position;
use super::suppression::closing_override;
use crate::base::text::Decimal;
use crate::engine::status::severity_of;
use crate::model::finding::{Location, Row, SEPARATOR};
use crate::model::secrets::may_quote_secret;
use crate::model::{Package, Target};

/// What the requirements of one baseline are folded with.
pub(super) struct Folding<'b, 'a> {
    pub format: &'b str,
    pub scan_time: Time,
    pub targets: IndexSet<Target<'a>>,
    /// The position of the target of the findings that name none.
    pub usual_target: usize,
    /// Any rule can quote the line on which another found a secret.
    pub secret_lines: HashSet<(String, u64)>,
}

impl<'a> Folding<'_, 'a> {
    /// Leaves the requirement without findings, and gives their rows, each behind a [`SEPARATOR`].
    pub fn fold(&self, mut requirement: Requirement<'a>) -> (Requirement<'a>, String) {
        let findings = std::mem::take(&mut requirement.findings);
        if findings.is_empty() {
            return (requirement, String::new());
        }
        take_worst(&mut requirement, &findings[worst_position(&findings)]);
        // A requirement without impact is not applicable, and an override would make a pass of it.
        if requirement.status_overrides.is_empty() && requirement.impact.0 > 0.0 {
            let closing = closing_override(&findings, self.format, self.scan_time);
            requirement.status_overrides.extend(closing);
        }

        let is_about_secrets = requirement.may_quote_secret();
        let mut packages: IndexSet<Package<'a>, DefaultHashBuilder> = IndexSet::default();
        requirement.results.reserve_exact(findings.len());
        let mut rows = String::new();
        for mut finding in findings {
            let own_packages = std::mem::take(&mut finding.packages);
            let place = finding.location.as_ref().and_then(file_or_url);
            if place.is_some() && own_packages.is_empty() && finding.result.resource_id.is_none() {
                finding.result = finding.result.located(place.cloned());
            }
            let mut row = self.row_of(&finding, &requirement, is_about_secrets);
            let mut positions = own_packages.into_iter().map(|it| packages.insert_full(it).0);
            row.package = positions.next();
            // Writing to a string cannot fail.
            let _ = write!(rows, "{SEPARATOR}{row}");
            for position in positions {
                (row.results, row.package) = (0, Some(position));
                let _ = write!(rows, "{SEPARATOR}{row}");
            }
            for resource in finding.other_resources {
                (row.results, row.location) = (0, Some(Location::Resource(resource)));
                let _ = write!(rows, "{SEPARATOR}{row}");
            }
            requirement.results.push(finding.result);
            requirement.results.extend(finding.related);
        }
        (requirement.with_packages(packages), rows)
    }

    fn row_of(
        &self,
        finding: &Finding<'a>,
        requirement: &Requirement<'a>,
        is_about_secrets: bool,
    ) -> Row<'a> {
        let is_secret = finding.is_secret || self.shares_line_with_secret(finding);
        let quotation = finding.quotation.filter(|_| !is_secret && !is_about_secrets);
        // The reader sees from the rule itself that it must not use this, but cannot see the other reasons.
        let scanner_fingerprint =
            finding.scanner_fingerprint.clone().filter(|_| is_about_secrets || !is_secret);
        let has_own_fingerprint = scanner_fingerprint.is_some() && !is_about_secrets;
        let usual = requirement.severity.unwrap_or(severity_of(requirement.impact.0));
        let target = finding.target.as_ref().and_then(|it| self.targets.get_index_of(it));
        Row {
            results: 1 + finding.related.len(),
            location: finding.location.clone().map(|it| abridged(it, finding, requirement)),
            package: None,
            target: target.unwrap_or(self.usual_target),
            severity: finding.impact.map(severity_of).filter(|&severity| severity != usual),
            rule: finding.stable_rule.clone().filter(|rule| *rule != requirement.id),
            hash: finding.key.or(quotation).filter(|_| !has_own_fingerprint),
            scanner_fingerprint,
            suppression: finding.suppression.clone(),
        }
    }

    fn shares_line_with_secret(&self, finding: &Finding<'_>) -> bool {
        !self.secret_lines.is_empty() && lines_of(finding).any(|it| self.secret_lines.contains(&it))
    }
}

/// The lines on which these requirements' findings matched secrets.
pub(super) fn secret_lines(requirements: &[Requirement<'_>]) -> HashSet<(String, u64)> {
    let mut lines = HashSet::new();
    for requirement in requirements {
        let is_about_secrets = requirement.may_quote_secret();
        let secrets = requirement.findings.iter().filter(|it| is_about_secrets || it.is_secret);
        lines.extend(secrets.flat_map(lines_of));
    }
    lines
}

fn lines_of(finding: &Finding<'_>) -> impl Iterator<Item = (String, u64)> {
    /// A region may be a whole file. The lines past these are too much unknown text to guess around.
    const MAX_LINES: usize = 20;

    let place = match &finding.location {
        Some(Location::File { path, region }) => {
            region.line.map(|line| (path, line, region.end_line))
        }
        _ => None,
    };
    place.into_iter().flat_map(|(path, first, last)| {
        (first..=last.unwrap_or(first)).take(MAX_LINES).map(move |line| (path.to_string(), line))
    })
}

/// A requirement is as bad as its worst finding, and points to that one.
fn take_worst<'a>(requirement: &mut Requirement<'a>, worst: &Finding<'a>) {
    if let Some(impact) = worst.impact.filter(|&impact| impact > requirement.impact.0) {
        requirement.impact = Decimal(impact);
        requirement.severity = requirement.severity.map(|it| it.min(severity_of(impact)));
    }
    let location = worst.location.as_ref().filter(|_| worst.packages.is_empty());
    if let Some(location) = location.filter(|_| requirement.source_location.is_none()) {
        let place = file_or_url(location).cloned();
        *requirement = std::mem::take(requirement).located(place, location.line());
    }
}

fn file_or_url<'l, 'a>(location: &'l Location<'a>) -> Option<&'l Text<'a>> {
    match location {
        Location::File { path: place, .. } | Location::Url(place) => Some(place),
        Location::Port { .. } | Location::Resource(_) => None,
    }
}

/// The location without the text that its result or its requirement holds already.
fn abridged<'a>(
    mut location: Location<'a>,
    finding: &Finding<'a>,
    requirement: &Requirement<'a>,
) -> Location<'a> {
    let of_requirement = requirement.source_location.as_ref().map(|source| &source.r#ref);
    let stated = finding.result.resource_id.as_ref().or(of_requirement);
    if let Location::File { path: text, .. } | Location::Url(text) | Location::Resource(text) =
        &mut location
        && stated == Some(text)
    {
        *text = Text::Borrowed("");
    }
    location
}

impl Requirement<'_> {
    pub(super) fn may_quote_secret(&self) -> bool {
        may_quote_secret(&self.id, self.cwe.iter().map(String::as_str))
    }
}
