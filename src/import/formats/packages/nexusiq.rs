//! The result file of Sonatype's Nexus IQ CLI: one requirement for each policy alert.
//!
//! ```json
//! {"applicationId": "shop", "scanId": "5e1f", "policyEvaluationResult": {"alerts": [{"trigger": {"threatLevel": 9}}]}}
//! ```
//!
//! Every alert is a failure, whatever action its policy takes.

use serde::Deserialize;

use super::github_ids;
use crate::base::text::counted;
use crate::import::build::{
    Baseline, Fallback, Finding, Package, Region, Requirement, Results, Text, Time, Tool, entries,
    first_of, joined, partial_list, present, requirement_for_each, scaled_impact,
};
use crate::import::converter::{Reader, Score, expect_member, read};
use crate::import::{ConvertError, Converter, Job};
use crate::input::json::{Node, NodeId, Record};
use crate::model::{ComponentType, DocType, Status};

pub static CONVERTER: Converter = Converter {
    name: "nexusiq",
    aliases: &["sonatype", "lifecycle"],
    label: "Sonatype Nexus IQ",
    output: DocType::Results,
    unit: "Nexus IQ policy alerts",
    reader: Reader::Json { fingerprint, count, convert },
    hands_over_to: &[],
};

const EVALUATION: &str = "policyEvaluationResult";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Report<'a> {
    application_id: Option<&'a str>,
    stage: Option<&'a str>,
    report_html_url: Option<&'a str>,
    policy_evaluation_result: Evaluation<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Evaluation<'a> {
    critical_policy_violation_count: Option<u32>,
    severe_policy_violation_count: Option<u32>,
    moderate_policy_violation_count: Option<u32>,
    alerts: Vec<Record<Alert<'a>>>,
    sast_alerts: Vec<NodeId>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Alert<'a> {
    trigger: Trigger<'a>,
    actions: Vec<Action<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Action<'a> {
    action_type_id: Option<&'a str>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Trigger<'a> {
    policy_id: Option<&'a str>,
    policy_name: Option<&'a str>,
    policy_violation_id: Option<&'a str>,
    threat_level: Option<f64>,
    component_facts: Vec<Violator<'a>>,
}

/// A component that violates the policy.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Violator<'a> {
    hash: Option<&'a str>,
    pathnames: Vec<&'a str>,
    display_name: Coordinates<'a>,
    component_identifier: Identifier<'a>,
    constraint_facts: Vec<Constraint<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Identifier<'a> {
    format: &'a str,
    coordinates: Coordinates<'a>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Coordinates<'a> {
    name: Option<&'a str>,
    package_id: Option<&'a str>,
    group_id: Option<&'a str>,
    artifact_id: Option<&'a str>,
    version: Option<&'a str>,
    extension: Option<&'a str>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Constraint<'a> {
    constraint_name: Option<&'a str>,
    condition_facts: Vec<Condition<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Condition<'a> {
    condition_type_id: Option<&'a str>,
    summary: Option<&'a str>,
    reason: Option<&'a str>,
    reference: Reference<'a>,
}

#[derive(Default, Deserialize)]
struct Reference<'a> {
    r#type: Option<&'a str>,
    value: Option<&'a str>,
}

fn fingerprint(root: Node<'_>) -> Score {
    let names_scan = root.str("applicationId").is_some() && root.str("scanId").is_some();
    let has_alerts = root.get(EVALUATION).is_some_and(|it| it.has_list("alerts"));
    Score::first([
        (has_alerts || (names_scan && root.has_object(EVALUATION)), 100),
        (names_scan && root.get("policyAction").is_some(), 85),
    ])
}

fn count(root: Node<'_>) -> usize {
    root.get(EVALUATION).map_or(0, |evaluation| entries(evaluation, "alerts").count())
}

fn convert<'a>(root: Node<'a>, job: &mut Job) -> Result<Results<'a>, ConvertError> {
    if fingerprint(root) == Score::NONE {
        expect_member(root, "Nexus IQ", &[EVALUATION])?;
    }
    let report: Report<'a> = read(root)?;
    let evaluation = &report.policy_evaluation_result;
    let alerts = evaluation.alerts.iter().enumerate();
    let requirements = requirement_for_each(alerts, &job.allowance, |(position, alert)| {
        let requirement = alert.value.requirement(position).links(report.report_html_url);
        Ok(requirement.record(root.tree().node(alert.node)))
    })?;
    let stage = present(report.stage).map(|stage| format!(" ({stage} stage)")).unwrap_or_default();
    let title =
        report.application_id.map(|id| format!("Nexus IQ policy evaluation of {id}{stage}"));
    let baseline = Baseline::new("Nexus IQ Policy Evaluation", requirements)
        .title(title)
        .target(ComponentType::Application, report.application_id)
        .shortfall(evaluation.shortfall());
    Ok(Results::new(Tool::named("Nexus IQ Server"), [], [baseline]))
}

impl Evaluation<'_> {
    fn shortfall(&self) -> Option<String> {
        if !self.sast_alerts.is_empty() {
            let alerts = counted(self.sast_alerts.len(), "alert");
            return Some(format!(
                "The report also has {alerts} about source code, a kind that is not read."
            ));
        }
        let counts = [
            self.critical_policy_violation_count,
            self.severe_policy_violation_count,
            self.moderate_policy_violation_count,
        ];
        if self.alerts.is_empty() && counts.contains(&None) {
            return Some("The report has no alerts, and does not count its violations.".to_owned());
        }
        let listed = self.alerts.iter().map(|it| it.value.trigger.component_facts.len().max(1));
        let total = counts.into_iter().flatten().map(u64::from).sum();
        partial_list(listed.sum(), Some(total), "policy violations")
    }
}

impl<'a> Alert<'a> {
    fn requirement(&self, position: usize) -> Requirement<'a> {
        let trigger = &self.trigger;
        let components = &trigger.component_facts;
        let constraints = || components.iter().flat_map(|it| &it.constraint_facts);
        let conditions = || constraints().flat_map(|it| &it.condition_facts);
        let references = conditions().map(|condition| &condition.reference);
        let advisories = references.filter(|it| it.r#type == Some("SECURITY_VULNERABILITY_REFID"));
        let mut advisories: Vec<_> = advisories.filter_map(|it| it.value).collect();
        advisories.sort_unstable();
        advisories.dedup();

        let id = present(trigger.policy_violation_id);
        let id = id.unwrap_or_else(|| format!("nexusiq-alert-{position}").into());
        let subject = components.first().map(Violator::label);
        let title = joined([subject.as_deref(), trigger.policy_name], " — ");
        let reasons = joined(conditions().map(|condition| condition.reason), "\n");
        let paths = || components.iter().flat_map(|it| it.pathnames.iter().copied());
        // A violation's id is that of one server's record, and changes with the component's version.
        let policy = first_of([trigger.policy_name, trigger.policy_id, Some("Policy")]);
        let rule = joined([policy].into_iter().chain(advisories.iter().copied().map(Some)), " ");
        let description = first_of([Some(&reasons), Some(&title), Some(&id)]).unwrap_or_default();
        let finding = Finding::new(Status::Failed, description.to_owned(), Time::UNSET)
            .message(Some(joined(paths().map(Some), "\n")))
            .packages(components.iter().filter_map(Violator::package))
            .in_file(paths().next(), Region::default())
            .on_resource(subject.filter(|_| components.iter().all(|it| it.package().is_none())))
            .stable_rule(rule);

        let names = constraints().map(|constraint| constraint.constraint_name);
        let check = joined(names.chain(conditions().map(|condition| condition.summary)), "\n");
        let score = conditions().filter_map(Condition::score).reduce(f64::max);
        let controls =
            if advisories.is_empty() { &["CM-8"] } else { Fallback::Remediation.controls() };
        rated(Requirement::automated(id), trigger.threat_level)
            .title(Some(title))
            .describe("check", Some(check))
            .nist(controls)
            .cci_from_nist()
            .cves(advisories.iter().copied())
            .tag_list("ghsaid", github_ids(advisories))
            .tag("policyId", trigger.policy_id)
            .tag("policyName", trigger.policy_name)
            .tag("cvssScore", score.map(|score| score.to_string()))
            .tag("componentHash", components.first().and_then(|first| first.hash))
            .tag_list("constraints", constraints().filter_map(|it| it.constraint_name))
            .tag_list("conditionTypes", conditions().filter_map(|it| it.condition_type_id))
            .tag_list("actions", self.actions.iter().filter_map(|action| action.action_type_id))
            .finding(finding)
    }
}

/// The level is a share of 10, but never less than the category that Nexus IQ shows for it.
fn rated(requirement: Requirement<'_>, level: Option<f64>) -> Requirement<'_> {
    let Some(level) = level.filter(|level| *level >= 0.0) else { return requirement.rated(None) };
    let (category, severity) = match level {
        8.0.. => ("critical", "critical"),
        4.0.. => ("severe", "high"),
        2.0.. => ("moderate", "medium"),
        1.0.. => ("low", "low"),
        _ => ("none", "none"),
    };
    let requirement = requirement.rated(Some(severity));
    let impact = scaled_impact(level, 10.0).max(requirement.impact.0);
    (requirement.impact(impact))
        .tag("threatLevel", Some(level.to_string()))
        .tag("threatCategory", Some(category))
}

impl Condition<'_> {
    /// A reason ends like `with severity >= 7 (severity = 8.1)`.
    fn score(&self) -> Option<f64> {
        self.reason?.split_once("(severity = ")?.1.split_once(')')?.0.parse().ok()
    }
}

impl<'a> Violator<'a> {
    fn name(&self) -> Option<Text<'a>> {
        let Identifier { format, coordinates: it } = &self.component_identifier;
        match (*format, it.group_id, it.artifact_id) {
            ("", ..) => None,
            ("maven", Some(group), Some(artifact)) => Some(format!("{group}:{artifact}").into()),
            _ => {
                present(first_of([it.name, it.package_id, it.artifact_id, self.display_name.name]))
            }
        }
    }

    fn package(&self) -> Option<Package<'a>> {
        let identifier = &self.component_identifier;
        Package::from_parts(identifier.format, self.name(), identifier.coordinates.version)
    }

    fn label(&self) -> String {
        let Coordinates { version, extension, .. } = self.component_identifier.coordinates;
        let extension = present(extension).map(|extension| format!("({extension})"));
        match self.name() {
            Some(name) => joined([Some(&*name), version, extension.as_deref()], " "),
            None => joined([Some("Unknown component"), self.pathnames.first().copied()], " "),
        }
    }
}
