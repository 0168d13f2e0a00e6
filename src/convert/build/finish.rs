//! The last step of every conversion: what no format has to state for itself.

use super::controls::control_type;
use super::model::{
    Baseline, Checksum, Description, Generator, Requirement, Results, TestResult, Time,
};
use crate::convert::{ConvertError, Job};
use crate::document::{self, Decision, DecisionKind, Status};
use crate::engine::status;
use crate::input::json::PADDING;
use crate::time::Timestamp;

/// An HDF document as a converter wrote it.
#[derive(Debug)]
pub struct Product {
    pub json: Vec<u8>,
    /// How many requirements it has.
    pub item_count: usize,
    /// Its `timestamp` is the time of the conversion, not of the scan.
    pub undated: bool,
}

impl Product {
    pub(in crate::convert) fn of_results(
        mut results: Results<'_>,
        format: &str,
        job: &Job,
    ) -> Result<Self, ConvertError> {
        results.generator = Some(Generator {
            name: format!("{format}-to-hdf"),
            version: env!("CARGO_PKG_VERSION"),
        });
        if results.undated {
            results.timestamp = Some(Time(job.now));
        }
        let (now, mut item_count) = (job.now, 0);
        for baseline in &mut results.baselines {
            if let Some(deferred) = &mut baseline.deferred {
                deferred.then(move |requirement| complete(requirement, now));
                item_count += deferred.count;
            } else if baseline.requirements.is_empty() {
                let time = results.timestamp.unwrap_or(Time::UNSET);
                baseline.requirements.push(placeholder(format, &results.tool.name, baseline, time));
            } else {
                baseline.requirements.iter_mut().for_each(|requirement| complete(requirement, now));
            }
            item_count += baseline.requirements.len();
            // A baseline that came with its own digest was HDF already.
            if baseline.integrity.is_none() {
                baseline.results_checksum =
                    Some(Checksum { algorithm: "sha256", value: job.input_sha256.clone() });
            }
        }
        let mut json = serde_json::to_vec_pretty(&results)
            .map_err(|error| ConvertError::Refused(error.to_string()))?;
        json.shrink_to(json.len() + PADDING);
        Ok(Self { json, item_count, undated: results.undated })
    }
}

/// A baseline may not be empty, so a clean scan gets one requirement that says so and scores nothing.
fn placeholder<'a>(
    format: &str,
    tool: &str,
    baseline: &Baseline<'_>,
    time: Time,
) -> Requirement<'a> {
    let scanner = baseline.scanner.as_deref();
    let (format, tool) = (scanner.unwrap_or(format), scanner.unwrap_or(tool));
    let sentence = format!(
        "{tool} reported zero findings for {}.",
        baseline.title.as_ref().unwrap_or(&baseline.name)
    );
    Requirement::new(format!("{format}{}", document::Requirement::PLACEHOLDER_SUFFIX))
        .title(Some("No findings reported"))
        .impact(0.0)
        .describe("default", Some(sentence.clone()))
        .result(TestResult::new(Status::Passed, sentence, time))
}

fn complete(requirement: &mut Requirement<'_>, now: Timestamp) {
    let descriptions = &mut requirement.descriptions;
    if let Some(position) =
        descriptions.iter().position(|description| description.label == "default")
    {
        descriptions[..=position].rotate_right(1);
    } else {
        let data = requirement.title.clone().unwrap_or_else(|| requirement.id.clone());
        descriptions.insert(0, Description { label: "default".into(), data });
    }
    requirement.control_type = control_type(&requirement.tags.texts("nist"));

    // We never read these two back, but other programs do.
    let decisions: Vec<_> = (requirement.status_overrides.iter())
        .map(|entry| Decision {
            kind: DecisionKind::Override(entry.r#type),
            status: Some(entry.status),
            impact: None,
            applied_at: entry.applied_at.0,
            expires_at: entry.expires_at.0,
            by_agent: false,
        })
        .collect();
    let results = requirement.results.iter().map(|result| result.status).collect();
    requirement.effective_status =
        Some(status::status(&results, requirement.impact.0, &decisions, now));
    requirement.disposition = status::latest_decision(&decisions, now).map(status::disposition);
}
