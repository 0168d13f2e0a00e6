//! A new or renewed override in an amendments file, provided that it reaches something.

use std::collections::BTreeSet;

use hashbrown::HashSet;
use serde::Serialize;
use serde_json::json;

use super::file::{Edited, with_entry};
pub use super::naming::About;
use super::naming::{component_id, requirement_id, title_to_keep};
use super::renewal::Reach;
use super::{refusal, too_large, valid_results};
use crate::base::text::quoted;
use crate::base::time::{self, Timestamp};
use crate::engine::amend::{self, Matcher, has_lapsed};
use crate::engine::findings::is_closed;
use crate::model::finding::Fingerprint;
use crate::model::override_scope::{OWN_SOURCE, TARGET_RELATION, TITLE_RELATION};
use crate::model::{DocType, Document, Finding, Override, OverrideType, Status};
use crate::ops::amending::override_notices;
use crate::ops::apply::Closed;
use crate::ops::author::distant_expiry_notice;
use crate::ops::sources::require_type;
use crate::ops::subject::Subject;
use crate::ops::{Error, Notice};
use crate::workspace::{Files, Opened};

pub struct Request<'a> {
    /// The amendments file, which need not exist.
    pub path: &'a str,
    pub scans: &'a Subject,
    pub about: About<'a>,
    /// The name of the one target that it holds for.
    pub target: Option<&'a str>,
    /// Whether it is for one more of the findings that share a fingerprint, and so renews nothing.
    pub is_for_twin: bool,
    pub kind: OverrideType,
    /// Without it, the usual status of its kind.
    pub status: Option<Status>,
    pub impact: Option<f64>,
    pub reason: &'a str,
    pub author: &'a str,
    pub expires_at: Timestamp,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Added {
    /// All that the file is to hold.
    #[serde(skip)]
    pub text: String,
    /// Its number in the file, from 1.
    pub r#override: usize,
    pub requirement_id: String,
    pub expires_at: String,
    pub matched_finding_count: usize,
    pub closed: Vec<Closed>,
    #[serde(skip)]
    pub notices: Vec<Notice>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct NewOverride<'a> {
    r#type: OverrideType,
    requirement_id: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    component_ref: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<Status>,
    #[serde(skip_serializing_if = "Option::is_none")]
    impact: Option<Impact>,
    reason: &'a str,
    applied_by: Author<'a>,
    applied_at: String,
    expires_at: &'a str,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    external_references: Vec<OwnReference<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct OwnReference<'a> {
    source_name: &'static str,
    rel: &'static str,
    external_id: &'a str,
}

#[derive(Serialize)]
struct Impact {
    value: f64,
}

#[derive(Serialize)]
struct Author<'a> {
    r#type: &'static str,
    identifier: &'a str,
}

pub fn add(files: &dyn Files, request: &Request<'_>) -> Result<Added, Error> {
    let now = files.now();
    let expires_at = time::format(request.expires_at);
    if request.expires_at <= now {
        return Err(Error::mistake(
            format!("the expiry {expires_at} has passed"),
            "Give one in the future.",
        ));
    }
    let status = status_of(request)?;
    let scans = valid_results(request.scans)?;
    let requirement_id = requirement_id(&scans, request.about)?;
    let component = request.target.map(|name| component_id(&scans, name)).transpose()?;
    let reach = Reach {
        requirement_id: &requirement_id,
        component: component.as_deref(),
        title: title_to_keep(&scans, &requirement_id, request.target)?,
        kind: request.kind,
        closes: status.is_some_and(is_closed),
    };
    let entry = NewOverride {
        r#type: request.kind,
        requirement_id: &requirement_id,
        component_ref: reach.component,
        status,
        impact: request.impact.map(|value| Impact { value }),
        reason: request.reason,
        applied_by: Author {
            r#type: if request.author.contains('@') { "email" } else { "simple" },
            identifier: request.author,
        },
        applied_at: time::format(now),
        expires_at: &expires_at,
        external_references: [(TITLE_RELATION, reach.title), (TARGET_RELATION, request.target)]
            .into_iter()
            .filter_map(|(rel, id)| {
                Some(OwnReference { source_name: OWN_SOURCE, rel, external_id: id? })
            })
            .collect(),
    };
    let mut notices = Vec::from_iter(distant_expiry_notice([request.expires_at], now));
    let renewing = Some(&reach).filter(|_| !request.is_for_twin);
    let Edited { text, product, position } =
        with_entry(files, request.path, &json!(entry), renewing, &mut notices)
            .map_err(|error| error.in_source(&quoted(request.path)))?;

    let mut overrides = require_type(&product.content, &[DocType::Amendments])?.overrides();
    let number = position + 1;
    overrides[position..].rotate_left(1);
    let (lapsed, live): (Vec<_>, Vec<_>) =
        overrides.into_iter().partition(|&it| has_lapsed(it, now));
    let matched = matched_by_last(&scans, &live, now)?;
    let passes = matched.iter().filter(|it| it.reported_status() == Status::Passed);
    // An override of a requirement that also has failures leaves its passes alone.
    let passes = passes.filter(|it| it.requirement().results().failing() == 0).count();
    if passes > 0 && status.is_some_and(|status| status != Status::Passed) {
        notices.push(Notice::PassesOverridden(passes));
    }
    let (mut closed, closes_a_twin) = closed_by_last(&scans, &live, now, &mut notices)?;
    if request.is_for_twin && reach.closes && closed.is_empty() {
        return Err(refusal("no twin of that finding is open; leave out --twin to renew"));
    }
    if closes_a_twin && !request.is_for_twin && matches!(request.about, About::Finding(_)) {
        return Err(refusal(
            "another override closes that finding, so this one would close its twin; give --twin if you mean that",
        ));
    }
    for finding in &mut closed {
        finding.r#override = number;
    }
    if !lapsed.is_empty() {
        let ids = lapsed.iter().map(|entry| entry.requirement_id().to_owned());
        notices.push(Notice::OverridesLapsed(ids.collect()));
    }
    notices.extend(override_notices(&live, now));
    notices.extend(request.scans.gaps());
    Ok(Added {
        text,
        r#override: number,
        requirement_id,
        expires_at,
        matched_finding_count: matched.len(),
        closed,
        notices,
    })
}

fn status_of(request: &Request<'_>) -> Result<Option<Status>, Error> {
    let kind = request.kind;
    let mistake =
        |problem: &str, remedy| Err(Error::mistake(format!("the type {kind} {problem}"), remedy));
    match (kind, request.status, request.impact) {
        (OverrideType::OperationalRequirement | OverrideType::RiskAdjustment, Some(_), _) => {
            mistake("leaves the status as it is", "Drop --status.")
        }
        (OverrideType::OperationalRequirement, _, Some(_)) => {
            mistake("leaves the impact as it is", "Drop --impact.")
        }
        (OverrideType::RiskAdjustment, _, None) => {
            mistake("needs an impact", "Give --impact, from 0 to 1.")
        }
        (OverrideType::OperationalRequirement | OverrideType::RiskAdjustment, None, _) => Ok(None),
        (_, Some(status), _) => Ok(Some(status)),
        (OverrideType::Waiver, None, _) => Ok(Some(Status::NotApplicable)),
        (OverrideType::Attestation | OverrideType::FalsePositive, None, _) => {
            Ok(Some(Status::Passed))
        }
        (OverrideType::Poam, None, _) => Ok(Some(Status::Failed)),
        (OverrideType::Inherited, None, _) => {
            mistake("has no usual status", "Give --status: the one that the provider has.")
        }
    }
}

/// The findings that the last of the overrides reaches. It is an error if it matches nothing.
fn matched_by_last<'d>(
    scans: &[(&Opened, &'d Document)],
    overrides: &[Override<'_>],
    now: Timestamp,
) -> Result<Vec<Finding<'d>>, Error> {
    let mut matcher = Matcher::new(&[overrides.to_vec()], None, now);
    let is_last = |position: usize| position + 1 == overrides.len();
    let mut findings = Vec::new();
    for (_, results) in scans {
        let found = matcher.matches_in(results, now).map_err(too_large)?;
        findings
            .extend(found.into_iter().filter(|it| is_last(it.entry)).flat_map(|it| it.findings));
    }
    match matcher.unmatched().find(|&(position, _)| is_last(position)) {
        Some((position, miss)) => {
            let id = quoted(matcher.entry(position).requirement_id());
            Err(refusal(&format!("{id} matches nothing: {}", miss.why())))
        }
        None => Ok(findings),
    }
}

/// The findings that are closed with the last of the overrides, and open with only the others,
/// and whether one of them is the twin of a finding that the others close by its fingerprint.
fn closed_by_last(
    scans: &[(&Opened, &Document)],
    overrides: &[Override<'_>],
    now: Timestamp,
    notices: &mut Vec<Notice>,
) -> Result<(Vec<Closed>, bool), Error> {
    let earlier = overrides.split_last().map_or(&[][..], |(_, earlier)| earlier);
    let mut matcher_before = Matcher::new(&[earlier.to_vec()], None, now);
    let mut matcher_after = Matcher::new(&[overrides.to_vec()], None, now);
    let (mut closed, mut attested) = (Vec::new(), BTreeSet::new());
    let mut closes_a_twin = false;
    for (opened, results) in scans {
        let digest = opened.content.digest;
        let before = amend::apply(&mut matcher_before, results, digest, now).map_err(too_large)?;
        let after = amend::apply(&mut matcher_after, results, digest, now).map_err(too_large)?;
        let closed_before: HashSet<_> =
            before.closed.iter().map(|it| it.finding.position()).collect();
        let newly_closed =
            after.closed.iter().filter(|it| !closed_before.contains(&it.finding.position()));
        let by_fingerprint =
            before.closed.iter().filter(|it| earlier[it.entry].id_and_fingerprint().1.is_some());
        let accepted: HashSet<_> = by_fingerprint.map(|it| twin_key(it.finding)).collect();
        closes_a_twin |= newly_closed.clone().any(|it| accepted.contains(&twin_key(it.finding)));
        closed.extend(newly_closed.map(Closed::new));
        let newly_attested =
            after.attested_failures.iter().filter(|id| !before.attested_failures.contains(id));
        attested.extend(newly_attested.map(|&id| id.to_owned()));
    }
    if !attested.is_empty() {
        notices.push(Notice::AttestedFailures(attested.into_iter().collect()));
    }
    Ok((closed, closes_a_twin))
}

/// What twins have in common.
fn twin_key(finding: Finding<'_>) -> (Fingerprint, Option<String>) {
    (finding.fingerprint(), finding.target().map(ToString::to_string))
}
