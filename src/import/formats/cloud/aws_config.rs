//! AWS Config's rules, each joined with its evaluations: one requirement for each rule.
//!
//! ```json
//! {"ConfigRules": [{"ConfigRuleId": "config-rule-a1", "ConfigRuleName": "mfa", "EvaluationResults": [{"ComplianceType": "COMPLIANT"}]}]}
//! ```
//!
//! No one reply of AWS has this shape. The user adds to each rule of `describe-config-rules` the results of
//! `get-compliance-details-by-config-rule`, so a rule without evaluations may be one that they forgot.

use indexmap::IndexSet;
use serde::Deserialize;

use super::api::{Listing, api_time, bounded_name};
use crate::base::text::{Decimal, counted, non_blank};
use crate::import::build::{
    Baseline, Component, Finding, Requirement, Results, TestResult, Time, Tool, entries, first_of,
    joined, labelled, nist_of_aws_config_rule, nist_of_aws_managed_rule, requirement_for_each,
};
use crate::import::converter::{Reader, Score, read};
use crate::import::{ConvertError, Converter, Job};
use crate::input::json::{Node, Record};
use crate::model::{ComponentType, Coverage, DocType, Status, Target};

pub static CONVERTER: Converter = Converter {
    name: "aws-config",
    aliases: &[],
    label: "AWS Config",
    output: DocType::Results,
    unit: "AWS Config evaluations, and rules that have none",
    reader: Reader::Json { fingerprint, count, convert },
    hands_over_to: &[],
};

const RULES: Listing = Listing { list: "ConfigRules", next: &["NextToken"] };

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase", bound(deserialize = "'de: 'a"))]
struct Rule<'a> {
    #[serde(rename = "ConfigRuleName")]
    name: &'a str,
    #[serde(rename = "ConfigRuleId")]
    id: Option<&'a str>,
    #[serde(rename = "ConfigRuleArn")]
    arn: Option<&'a str>,
    description: Option<&'a str>,
    #[serde(default)]
    source: Source<'a>,
    #[serde(default)]
    remediation: Remediation<'a>,
    #[serde(default)]
    evaluation_results: Vec<Evaluation<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Source<'a> {
    source_identifier: Option<&'a str>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Remediation<'a> {
    target_type: Option<&'a str>,
    target_id: Option<&'a str>,
    target_version: Option<&'a str>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase", bound(deserialize = "'de: 'a"))]
struct Evaluation<'a> {
    compliance_type: &'a str,
    annotation: Option<&'a str>,
    config_rule_invoked_time: Option<&'a str>,
    result_recorded_time: Option<&'a str>,
    #[serde(rename = "EvaluationResultIdentifier")]
    identifier: Identifier<'a>,
}

#[derive(Default, Deserialize)]
struct Identifier<'a> {
    #[serde(default, borrow, rename = "EvaluationResultQualifier")]
    qualifier: Qualifier<'a>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Qualifier<'a> {
    resource_type: Option<&'a str>,
    resource_id: Option<&'a str>,
}

fn fingerprint(root: Node<'_>) -> Score {
    let is_rule = |it: Node<'_>| it.str("ConfigRuleName").and(it.str("ConfigRuleArn")).is_some();
    let has_rule = RULES.records(root).next().is_some_and(is_rule);
    Score::first([(root.has_list(RULES.list) || has_rule, 95)])
}

fn count(root: Node<'_>) -> usize {
    RULES.records(root).map(|rule| entries(rule, "EvaluationResults").count().max(1)).sum()
}

fn convert<'a>(root: Node<'a>, job: &mut Job) -> Result<Results<'a>, ConvertError> {
    let rules: Vec<Record<Rule>> = RULES.records(root).map(read).collect::<Result<_, _>>()?;
    let requirements = requirement_for_each(&rules, &job.allowance, |Record { node, value }| {
        Ok(value.requirement().record_without(root.tree().node(*node), &["EvaluationResults"]))
    })?;
    let rules = || rules.iter().map(|rule| &rule.value);
    let coverage = match rules().filter(|rule| rule.evaluation_results.is_empty()).count() {
        _ if requirements.is_empty() => Coverage::partial("The file lists no rules."),
        0 => Coverage::Complete,
        count => Coverage::partial(format!(
            "The file has no evaluations for {}; add each rule's `EvaluationResults`.",
            counted(count, "rule")
        )),
    };
    let accounts: IndexSet<_> = rules().filter_map(Rule::account).collect();
    let components = accounts.into_iter().map(|account| {
        Component::new(ComponentType::CloudAccount, account_name(account))
            .with("accountId", Some(account))
            .with("provider", Some("aws"))
    });
    let baseline = Baseline::new(CONVERTER.label, requirements)
        .title(Some("AWS Config Compliance Results"))
        .coverage(RULES.coverage(root, CONVERTER.label).or_worse(coverage));
    let newest = rules().flat_map(|it| &it.evaluation_results).filter_map(Evaluation::end).max();
    Ok(Results::new(Tool::named(CONVERTER.label), components, [baseline]).dated(newest))
}

fn account_name(account: &str) -> String {
    format!("AWS Account {account}")
}

impl<'a> Rule<'a> {
    /// An ARN is like `arn:aws:config:<region>:<account>:config-rule/<id>`.
    fn region(&self) -> Option<&'a str> {
        non_blank(self.arn?.split(':').nth(3)?)
    }

    fn account(&self) -> Option<&'a str> {
        non_blank(self.arn?.split(':').nth(4)?)
    }

    fn requirement(&self) -> Requirement<'a> {
        let identifier = self.source.source_identifier;
        let mut controls = identifier.map(nist_of_aws_managed_rule).unwrap_or_default();
        if controls.is_empty() {
            controls = nist_of_aws_config_rule(self.name);
        }
        let Remediation { target_type, target_id, target_version } = self.remediation;
        let fix = [("Type", target_type), ("Target", target_id), ("Version", target_version)];
        let check = [("ARN", self.arn), ("Source Identifier", identifier)];
        Requirement::automated(first_of([self.id]).unwrap_or(self.name))
            .title(Some(joined([self.account(), Some(self.name)], " - ")))
            .rated(None)
            .describe("default", self.description)
            .describe("check", Some(labelled(&check, "\n")))
            .describe("fix", Some(labelled(&fix, "\n")))
            .nist_or(&controls, &["CM-6"])
            .tag("region", self.region())
            .findings(self.findings())
    }

    fn findings(&self) -> Vec<Finding<'a>> {
        // AWS draws a new id whenever a rule is deployed, and the name stays.
        let name = bounded_name(self.name);
        let account = self.account().map(|it| account_name(&bounded_name(it)));
        let target = account.map(|name| Target::new(ComponentType::CloudAccount, name));
        let placed = |finding: Finding<'a>, kind| {
            finding.target(target.clone()).stable_rule(name.clone()).keyed_by([self.region(), kind])
        };
        if self.evaluation_results.is_empty() {
            let reason = "The file has no evaluation of this rule.";
            return vec![placed(Finding::new(Status::NotReviewed, reason, Time::UNSET), None)];
        }
        let evaluations = self.evaluation_results.iter();
        evaluations
            .map(|it| placed(it.finding(&name), it.identifier.qualifier.resource_type))
            .collect()
    }
}

impl<'a> Evaluation<'a> {
    fn end(&self) -> Option<Time> {
        api_time(self.result_recorded_time.or(self.config_rule_invoked_time)?)
    }

    fn finding(&self, rule: &str) -> Finding<'a> {
        let status = match self.compliance_type {
            "COMPLIANT" => Status::Passed,
            "NON_COMPLIANT" => Status::Failed,
            "NOT_APPLICABLE" => Status::NotApplicable,
            _ => Status::NotReviewed,
        };
        let Qualifier { resource_type, resource_id } = self.identifier.qualifier;
        let parts = [
            ("config_rule_name", Some(rule)),
            ("resource_type", resource_type),
            ("resource_id", resource_id),
        ];
        let start = self.config_rule_invoked_time.and_then(api_time);
        let seconds = start.zip(self.end()).map(|(start, end)| end.0.duration_since(start.0));
        let result = TestResult {
            run_time: seconds.map(|it| Decimal(it.as_secs_f64().max(0.0))),
            ..TestResult::new(status, labelled(&parts, ", "), start.unwrap_or(Time::UNSET))
        };
        Finding::from(result).message(self.annotation).on_resource(resource_id)
    }
}
