//! The last step of every conversion: what no format has to state for itself.

use indexmap::IndexSet;

use super::controls::control_type;
use super::deferred::Deferred;
use super::filling::{Contents, fill};
use super::folding::{Folding, secret_lines};
use super::masking::{Masking, matched_secrets};
use super::model::{
    Baseline, BaselineDocument, BaselineExtensions, BaselinePassthrough, Component, Description,
    Integrity, Requirement, Results, Time,
};
use super::product::Product;
use super::stand_in::add_stand_ins;
use super::targets::{add_components, label_components, stored_targets, targets_of};
use crate::base::time::Timestamp;
use crate::engine::amend::cached::Cached;
use crate::import::{Attribution, ConvertError, Job};
use crate::model::finding::{StoredFindings, may_be_control};
use crate::model::{Coverage, Decision, DecisionKind, Detail, Target};

impl Product {
    pub(in crate::import) fn of_results(
        mut results: Results<'_>,
        format: &str,
        job: &mut Job,
    ) -> Result<Self, ConvertError> {
        results.generator.get_or_insert_with(|| job.generator(format));
        let scan_time = results.timestamp.unwrap_or(Time::UNSET);
        if job.was_stopped {
            results.baselines.iter_mut().for_each(mark_stopped);
        }
        let masking = matched_secrets(&results.baselines)?;
        mask_remarks(&masking, &mut results.baselines, job);
        add_stand_ins(&mut results, format, scan_time);
        let targets: Vec<_> = results.baselines.iter().map(targets_of).collect();
        add_components(&mut results.components, &results.baselines, &targets);
        label_components(&mut results.components, job);

        let (mut foldings, mut contents) = (Vec::new(), Vec::new());
        let mut warnings = job.warnings.clone();
        for (baseline, targets) in results.baselines.iter_mut().zip(targets) {
            let warnings = std::mem::take(&mut warnings);
            complete_baseline(baseline, &targets, &results.components, warnings, job);
            foldings.push(Folding {
                format,
                scan_time,
                // One past the last target is none.
                usual_target: if baseline.target.is_some() { 0 } else { targets.len() },
                targets,
                secret_lines: secret_lines(&baseline.requirements),
            });
            contents.push(Contents {
                deferred: baseline.deferred.replace(Deferred::empty()),
                requirements: std::mem::take(&mut baseline.requirements),
            });
        }

        let judged_at = results.timestamp.map_or(job.now, |time| time.0);
        let finishing = Finishing { now: job.now, judged_at, attribution: job.options.attribution };
        let outline = Masking::credentials_in(Self::new(&results, 0, job)?.tree)?;
        let filled = fill(&outline, contents, job, |baseline, mut requirement| {
            masking.requirement(&mut requirement)?;
            let (mut requirement, rows) = foldings[baseline].fold(requirement);
            finishing.complete(&mut requirement);
            match job.detail() {
                Detail::Findings => leave_out_record(&mut requirement),
                Detail::Whole => finishing.add_for_other_programs(&mut requirement),
            }
            Ok((requirement, rows))
        })?;
        Ok(Self {
            tree: filled.tree,
            item_count: filled.requirement_count,
            finding_count: Some(filled.finding_count),
        })
    }

    pub(in crate::import) fn of_baseline(
        mut document: BaselineDocument<'_>,
        job: &mut Job,
    ) -> Result<Self, ConvertError> {
        // It has no components, and a caller who gave labels for them is told so.
        label_components(&mut [], job);
        let baseline = &mut document.baseline;
        for requirement in &mut baseline.requirements {
            put_default_description_first(requirement);
            complete_statement(requirement);
        }
        baseline.integrity = Some(Integrity::of_input(job.input_digest));
        Self::new(&document, document.baseline.requirements.len(), job)
    }
}

/// A stop leaves every file in doubt, so it takes the place of a shortfall that names only some.
fn mark_stopped(baseline: &mut Baseline<'_>) {
    let stopped =
        Coverage::partial("The log saved with the report says that the scan was stopped.");
    baseline.coverage = stopped.or_worse(std::mem::take(&mut baseline.coverage));
}

/// What is said about the scan may quote the scanner's errors, and is repeated in several places.
fn mask_remarks(masking: &Masking, baselines: &mut [Baseline<'_>], job: &mut Job) {
    for warning in &mut job.warnings {
        masking.sentence(warning);
    }
    for baseline in baselines {
        if let Coverage::Partial { reason, .. } | Coverage::Failed { reason } =
            &mut baseline.coverage
        {
            masking.sentence(reason);
        }
    }
}

fn complete_baseline<'a>(
    baseline: &mut Baseline<'a>,
    targets: &IndexSet<Target<'a>>,
    components: &[Component<'a>],
    warnings: Vec<String>,
    job: &mut Job,
) {
    if let Some(reason) = baseline.coverage.reason() {
        job.note(reason);
    }
    if let Coverage::Partial { reason, .. } = &baseline.coverage {
        baseline.status_message = Some(reason.clone().into());
    }
    // A baseline that came with its own digest was HDF already.
    if baseline.integrity.is_none() {
        baseline.results_checksum = Some(job.input_digest.into());
    }

    let targets = stored_targets(baseline, targets, components);
    let has_findings = baseline.deferred.is_some()
        || baseline.requirements.iter().any(|it| !it.findings.is_empty());
    if has_findings || targets.is_some() || !baseline.coverage.is_complete() || !warnings.is_empty()
    {
        let findings = StoredFindings::new(targets, baseline.coverage.clone(), []);
        baseline.extensions =
            Some(BaselineExtensions { passthrough: BaselinePassthrough { findings, warnings } });
    }
}

fn put_default_description_first(requirement: &mut Requirement<'_>) {
    let descriptions = &mut requirement.descriptions;
    if let Some(position) =
        descriptions.iter().position(|description| description.label == "default")
    {
        descriptions[..=position].rotate_right(1);
    } else {
        let data = requirement.title.clone().unwrap_or_else(|| requirement.id.clone());
        descriptions.insert(0, Description { label: "default".into(), data });
    }
}

/// What a written requirement needs whether or not it was tested.
fn complete_statement(requirement: &mut Requirement<'_>) {
    requirement.control_type = control_type(&requirement.tags.texts("nist"));
    requirement.check_links();
}

/// This comes after masking, since a record may give away a secret that a message repeats.
fn leave_out_record(requirement: &mut Requirement<'_>) {
    requirement.refs.clear();
    if !requirement.source_location.as_ref().is_some_and(|place| may_be_control(&place.r#ref)) {
        requirement.code = None;
    }
}

/// What every requirement is completed with.
#[derive(Clone, Copy)]
struct Finishing {
    now: Timestamp,
    /// The time that the effective checksum's format prescribes: the scan's, or else now.
    judged_at: Timestamp,
    attribution: Attribution,
}

impl Finishing {
    fn complete(self, requirement: &mut Requirement<'_>) {
        put_default_description_first(requirement);
        requirement.status_overrides = requirement
            .status_overrides
            .drain(..)
            .map(|entry| self.attribution.stamp(entry, self.now))
            .collect();
    }

    fn add_for_other_programs(self, requirement: &mut Requirement<'_>) {
        complete_statement(requirement);
        let decisions: Vec<_> = (requirement.status_overrides.iter())
            .map(|entry| Decision {
                kind: DecisionKind::Override(entry.r#type),
                status: Some(entry.status),
                impact: None,
                applied_at: entry.applied_at.0,
                expires_at: entry.expires_at.0,
                by_agent: false,
                is_summary: false,
            })
            .collect();
        let results = requirement.results.iter().map(|result| result.status).collect();
        let cached = |time| Cached::at(time, &results, requirement.impact.0, &decisions);
        // As of now, so that no other program takes a lapsed override for a pass.
        let current = cached(self.now);
        requirement.effective_checksum = Some(cached(self.judged_at).checksum());
        (requirement.effective_status, requirement.disposition) =
            (Some(current.status), current.disposition);
    }
}
