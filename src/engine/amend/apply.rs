//! Adding overrides to the requirements and findings that they reach.
//!
//! The effective values are stored as of the results' `timestamp`. Every requirement gets an
//! `effectiveChecksum`, and the root a `preAmendmentChecksum` of the input's bytes. All else is kept:
//! unknown members, their order and the spelling of numbers. HDF has no place in a requirement for an
//! override's `milestones` and `affectedPackages`, so those stay in the amendments. A `poam` never changes
//! what the scanner found in order.

use std::collections::BTreeMap;

use hashbrown::{HashMap, HashSet};

use super::cached::Cached;
use super::matching::{Match, Matcher, TooManyComparisons};
use super::summary::{DecidedFinding, summary};
use crate::base::digest::Digest;
use crate::base::time::Timestamp;
use crate::engine::findings::{JudgedFinding, decided_status, is_closed};
use crate::engine::status;
use crate::model::amended::{AmendedResults, BaselineChanges, NewOverrides, RequirementChanges};
use crate::model::{
    Decision, DecisionKind, Document, Finding, Override, OverrideType, Requirement,
};

#[derive(Default)]
pub struct Amended<'a> {
    /// The new document, unless nothing was added to the old one.
    pub results: Option<AmendedResults<'a>>,
    /// The positions of the overrides that were added anywhere.
    pub added: HashSet<usize>,
    /// In the order of the document.
    pub closed: Vec<ClosedFinding<'a>>,
    /// The ids of the requirements in which an attestation closed what a test found to fail.
    pub attested_failures: Vec<&'a str>,
}

pub struct ClosedFinding<'a> {
    /// The position of the override that closed it.
    pub entry: usize,
    pub finding: Finding<'a>,
}

/// An override that a requirement or a finding does not have yet, by its position.
type Addition = (usize, Decision);

/// The results have to be valid. `results_digest` is that of the bytes that they were read from.
pub fn apply<'a, 'o: 'a>(
    matcher: &mut Matcher<'o>,
    results: &'a Document,
    results_digest: Digest,
    now: Timestamp,
) -> Result<Amended<'a>, TooManyComparisons> {
    let hits = matcher.matches_in(results, now)?;
    if hits.is_empty() {
        return Ok(Amended::default());
    }
    let mut amending = Amending {
        matcher: &*matcher,
        now,
        scan_time: results.timestamp().unwrap_or(now),
        amended: Amended::default(),
        finding_overrides: BTreeMap::new(),
    };
    let mut by_requirement = hits.chunk_by(|a, b| a.place == b.place).peekable();
    let mut baselines = Vec::new();
    for (baseline_position, baseline) in results.baselines().enumerate() {
        let mut changes = BaselineChanges::default();
        for (position, requirement) in baseline.requirements().enumerate() {
            let own = by_requirement.next_if(|same| same[0].place == (baseline_position, position));
            changes.requirements.push(amending.amend(requirement, own.unwrap_or_default()));
        }
        for (entry, findings) in std::mem::take(&mut amending.finding_overrides) {
            changes.finding_overrides.push((matcher.entry(entry), findings));
        }
        baselines.push(changes);
    }
    let mut amended = amending.amended;
    if !amended.added.is_empty() {
        let previous_checksum = results_digest.into();
        amended.results = Some(AmendedResults { results, previous_checksum, baselines });
    }
    Ok(amended)
}

struct Amending<'m, 'o, 'a> {
    matcher: &'m Matcher<'o>,
    now: Timestamp,
    /// When expiry is judged for the stored effective values.
    scan_time: Timestamp,
    amended: Amended<'a>,
    /// The findings of the current baseline that each override is added to, by its position.
    finding_overrides: BTreeMap<usize, Vec<Finding<'a>>>,
}

/// What is new to one requirement.
#[derive(Default)]
struct Additions {
    to_requirement: Vec<Addition>,
    /// By the position of the finding.
    to_findings: HashMap<usize, Vec<Addition>>,
}

impl<'a, 'o: 'a> Amending<'_, 'o, 'a> {
    fn amend(
        &mut self,
        requirement: Requirement<'a>,
        matches: &[Match<'a>],
    ) -> RequirementChanges<'a> {
        let additions = self.additions(requirement, matches);
        let old = requirement.decisions();
        if additions.to_requirement.is_empty() && additions.to_findings.is_empty() {
            return self.changes(requirement, old, None);
        }
        // The order is that of the new document: the summary, old overrides, new ones, and POA&Ms.
        let (mut decisions, poams): (Vec<_>, Vec<_>) = (old.iter().filter(|it| !it.is_summary))
            .cloned()
            .partition(|decision| matches!(decision.kind, DecisionKind::Override(_)));
        let first_new = decisions.len();
        decisions.extend(additions.to_requirement.iter().map(|(_, decision)| decision.clone()));
        decisions.extend(poams);

        let summary = self.judge_findings(requirement, &decisions, first_new, &additions);
        let had_summary = old.iter().any(|decision| decision.is_summary);
        if additions.to_requirement.is_empty() && summary.is_none() && !had_summary {
            return self.changes(requirement, old, None);
        }
        let decisions: Vec<_> = summary.into_iter().chain(decisions).collect();
        let added = additions.to_requirement.iter().map(|&(entry, _)| self.matcher.entry(entry));
        self.changes(requirement, &decisions, Some(added.collect()))
    }

    fn additions(&mut self, requirement: Requirement<'a>, matches: &[Match<'a>]) -> Additions {
        let mut additions = Additions::default();
        for found in matches {
            let entry = self.matcher.entry(found.entry);
            let Some(decision) = entry.decision() else { continue };
            if found.is_whole {
                if !requirement.has_override(entry) {
                    additions.to_requirement.push((found.entry, decision));
                    self.amended.added.insert(found.entry);
                }
                continue;
            }
            for &finding in found.findings.iter().filter(|it| !it.has_own_override(entry)) {
                let of_finding = additions.to_findings.entry(finding.position()).or_default();
                of_finding.push((found.entry, decision.clone()));
                self.finding_overrides.entry(found.entry).or_default().push(finding);
                self.amended.added.insert(found.entry);
            }
        }
        additions
    }

    /// Notes the findings that the additions close, and gives the summary that the requirement needs.
    /// `decisions` are the requirement's, with the added ones from `first_new` on.
    fn judge_findings(
        &mut self,
        requirement: Requirement<'a>,
        decisions: &[Decision],
        first_new: usize,
        additions: &Additions,
    ) -> Option<Decision> {
        let mut decided = Vec::new();
        let mut is_attested_failure = false;
        for finding in requirement.findings() {
            let new = additions.to_findings.get(&finding.position()).map_or(&[][..], Vec::as_slice);
            let own = finding.own_decisions().chain(new.iter().map(|(_, decision)| decision));
            let (status, governing) = decided_status(finding, own.clone(), decisions, self.now);
            let governs =
                |decision: &Decision| governing.is_some_and(|it| std::ptr::eq(it, decision));
            decided.push(DecidedFinding {
                finding,
                status,
                own_override: own.clone().find(|it| governs(it)),
            });

            let of_requirement = additions.to_requirement.iter().zip(&decisions[first_new..]);
            let mut added = (new.iter().map(|(entry, decision)| (*entry, decision)))
                .chain(of_requirement.map(|((entry, _), decision)| (*entry, decision)));
            if is_closed(status)
                && let Some((entry, decision)) = added.find(|(_, decision)| governs(decision))
                && !is_closed(JudgedFinding::new(finding, self.now).status)
            {
                self.amended.closed.push(ClosedFinding { entry, finding });
                is_attested_failure |= finding.reported_status().is_failing()
                    && decision.kind == DecisionKind::Override(OverrideType::Attestation);
            }
        }
        if is_attested_failure {
            self.amended.attested_failures.push(requirement.id());
        }
        let (results, impact) = (requirement.results(), requirement.impact());
        summary(status::status(results, impact, decisions, self.now), &decided)
    }

    /// `added` is `None` if the requirement's list of overrides stays as it is.
    fn changes(
        &self,
        requirement: Requirement<'a>,
        decisions: &[Decision],
        added: Option<Vec<Override<'a>>>,
    ) -> RequirementChanges<'a> {
        let (time, stored) = (self.scan_time, requirement.stored_effective());
        let mut cached = Cached::at(time, requirement.results(), requirement.impact(), decisions);
        let overrides = added.map(|added| {
            let live = || decisions.iter().filter(|decision| status::is_live(decision, time));
            // Re-scoring says nothing about the status, but a stored one must not be left stale.
            let states_status = live().next().is_none()
                || live().any(|decision| decision.status.is_some())
                || stored.has_status;
            NewOverrides {
                summary: decisions.first().filter(|decision| decision.is_summary).cloned(),
                added,
                status: Some(cached.status).filter(|_| states_status),
                impact: status::overridden_impact(decisions, time),
                disposition: cached.disposition,
            }
        });
        // The checksum's format takes a stored value where there is nothing to work it out from.
        if overrides.is_none() {
            if !decisions.iter().any(|it| matches!(it.kind, DecisionKind::Override(_))) {
                cached.impact = stored.impact.unwrap_or(cached.impact);
            }
            if decisions.is_empty() {
                cached.disposition = stored.disposition;
            }
        }
        RequirementChanges { overrides, effective_checksum: cached.checksum() }
    }
}
