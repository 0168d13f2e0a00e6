//! The parts of a Trivy report, and the findings in them.

use serde::{Deserialize, Serialize};

use super::origin::{Origin, Section, rule};
use super::vulnerability::Vulnerability;
use crate::base::text::{non_blank, quoted};
use crate::import::ConvertError;
use crate::import::build::{
    Allowance, Region, Requirement, Suppression, SuppressionKind, first_of, labelled,
    requirement_for_each,
};
use crate::import::converter::read;
use crate::input::json::{Node, NodeId, Patched, Record, Tree};
use crate::model::Status;

/// A file, or a set of packages, with what was found in it. Trivy calls this a target.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase", bound(deserialize = "'de: 'a"))]
pub(super) struct Part<'a> {
    #[serde(rename = "Target")]
    name: &'a str,
    class: Option<&'a str>,
    r#type: Option<&'a str>,
    /// There may be a million, so each is read only when its requirement is written.
    pub vulnerabilities: Vec<NodeId>,
    misconfigurations: Vec<Record<Misconfiguration<'a>>>,
    secrets: Vec<Secret<'a>>,
    licenses: Vec<Record<License<'a>>>,
    misconf_summary: CheckCounts,
    experimental_modified_findings: Vec<ModifiedFinding<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct CheckCounts {
    successes: u64,
}

/// A finding that `.trivyignore`, a policy or VEX took off its list. `--show-suppressed` writes these.
#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct ModifiedFinding<'a> {
    r#type: &'a str,
    status: Option<&'a str>,
    statement: Option<&'a str>,
    source: Option<&'a str>,
    finding: NodeId,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase", bound(deserialize = "'de: 'a"))]
struct Misconfiguration<'a> {
    #[serde(rename = "ID")]
    id: &'a str,
    #[serde(rename = "AVDID")]
    avd_id: &'a str,
    title: Option<&'a str>,
    description: Option<&'a str>,
    message: &'a str,
    resolution: Option<&'a str>,
    severity: Option<&'a str>,
    status: &'a str,
    #[serde(rename = "PrimaryURL")]
    primary_url: Option<&'a str>,
    references: Vec<&'a str>,
    cause_metadata: Cause<'a>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Cause<'a> {
    resource: Option<&'a str>,
    start_line: Option<u64>,
    end_line: Option<u64>,
}

/// All that is kept of a secret. The lines around it (`Code`) and the command that made its layer
/// can hold secrets that Trivy did not mask.
#[derive(Default, Clone, Copy, Deserialize, Serialize)]
#[serde(default, rename_all = "PascalCase")]
struct Secret<'a> {
    #[serde(rename = "RuleID")]
    rule_id: &'a str,
    category: &'a str,
    severity: &'a str,
    title: &'a str,
    start_line: u64,
    end_line: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    r#match: Option<&'a str>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct License<'a> {
    name: &'a str,
    category: &'a str,
    severity: Option<&'a str>,
    pkg_name: &'a str,
    file_path: &'a str,
    link: Option<&'a str>,
}

impl<'a> Part<'a> {
    /// Of all but its [`Self::vulnerabilities`].
    pub(super) fn requirements(
        &self,
        tree: &'a Tree,
        origin: &Origin<'a>,
        allowance: &Allowance,
    ) -> Result<Vec<Requirement<'a>>, ConvertError> {
        let misconfigurations = self
            .misconfigurations
            .iter()
            .map(|Record { node, value }| value.requirement(tree.node(*node), self, origin));
        let secrets = self.secrets.iter().map(|secret| secret.requirement(self, origin));
        let licenses = self.licenses.iter().map(|Record { node, value }| {
            Ok(value.requirement(self, origin).record(tree.node(*node)))
        });
        let modified =
            self.experimental_modified_findings.iter().map(|it| it.requirement(self, tree, origin));
        let listed = misconfigurations.chain(secrets).chain(licenses);
        let all = listed.chain(modified).chain(self.unlisted_passes(origin).map(Ok));
        requirement_for_each(all, allowance, |requirement| Ok(self.section().tag(requirement?)))
    }

    pub(super) fn section(&self) -> Section<'a> {
        Section { name: self.name, class: self.class, r#type: self.r#type }
    }

    /// Without `--include-non-failures`, Trivy counts the checks that passed and does not name them.
    /// One requirement stands for them all, so that no number in a report decides how much is built.
    fn unlisted_passes(&self, origin: &Origin<'a>) -> Option<Requirement<'a>> {
        let count = self.misconf_summary.successes;
        if count == 0 || self.misconfigurations.iter().any(|it| it.value.status == "PASS") {
            return None;
        }
        let title = format!("Checks that passed in {}: {count}", self.name);
        let finding = origin
            .finding(Status::Passed, title.clone())
            .in_file(Some(self.name), Region::default());
        let requirement = Requirement::automated("Trivy/passed-checks")
            .title(Some(title))
            .tag("passed_checks", Some(count.to_string()))
            .finding(finding);
        Some(requirement)
    }
}

impl<'a> ModifiedFinding<'a> {
    fn requirement(
        &self,
        part: &Part<'a>,
        tree: &'a Tree,
        origin: &Origin<'a>,
    ) -> Result<Requirement<'a>, ConvertError> {
        let record = tree.node(self.finding);
        let mut requirement = match self.r#type {
            "vulnerability" => Vulnerability::requirement_of(record, part.section(), origin)?,
            "misconfiguration" => {
                read::<Misconfiguration>(record)?.requirement(record, part, origin)?
            }
            "secret" => read::<Secret>(record)?.requirement(part, origin)?,
            "license" => read::<License>(record)?.requirement(part, origin).record(record),
            other => {
                return Err(ConvertError::Refused(format!(
                    "line {}: a suppressed finding is of the unknown type {}; scan without --show-suppressed",
                    record.line(),
                    quoted(other)
                )));
            }
        };
        let findings = std::mem::take(&mut requirement.findings).into_iter();
        Ok(requirement.findings(findings.map(|finding| finding.suppressed(self.suppression()))))
    }

    fn suppression(&self) -> Option<Suppression<'a>> {
        let kind = match self.status? {
            "ignored" => SuppressionKind::Accepted,
            "not_affected" => SuppressionKind::NotAffected,
            "fixed" => SuppressionKind::Fixed,
            _ => return None,
        };
        Some(Suppression::new(kind, first_of([self.statement, self.source])))
    }
}

impl<'a> Misconfiguration<'a> {
    fn requirement(
        &self,
        record: Node<'_>,
        part: &Part<'a>,
        origin: &Origin<'a>,
    ) -> Result<Requirement<'a>, ConvertError> {
        let status = if self.status == "PASS" { Status::Passed } else { Status::Failed };
        let Cause { resource, start_line, end_line } = self.cause_metadata;
        let is_excepted = self.status == "EXCEPTION";
        let exception = Suppression::new(SuppressionKind::Accepted, non_blank(self.message));
        let finding = origin
            .finding(status, non_blank(self.message).unwrap_or(part.name))
            .in_file(Some(part.name), Region::new(start_line, end_line, None))
            .keyed_by([first_of([resource])])
            .quoting_message(Some(self.message))
            .suppressed(is_excepted.then_some(exception));
        let requirement = rule(format!("Trivy/{}", non_blank(self.id).unwrap_or(self.avd_id)))
            .title(self.title)
            .rated(self.severity)
            .describe("default", self.description)
            .describe("fix", self.resolution)
            .links(self.primary_url.iter().chain(&self.references).copied())
            .located(Some(part.name), start_line)
            .finding(finding);
        Ok(Requirement { code: Some(without_source_lines(record)?.into()), ..requirement })
    }
}

/// A misconfiguration quotes its file unmasked, and that may be the file with the secret in it.
fn without_source_lines(record: Node<'_>) -> serde_json::Result<String> {
    let cause = record.get("CauseMetadata").map(|object| Patched::<()> {
        object,
        changes: vec![("Code", None), ("RenderedCause", None)],
    });
    serde_json::to_string_pretty(&Patched {
        object: record,
        changes: vec![("CauseMetadata", cause)],
    })
}

impl<'a> Secret<'a> {
    fn requirement(
        &self,
        part: &Part<'a>,
        origin: &Origin<'a>,
    ) -> Result<Requirement<'a>, ConvertError> {
        let Self { rule_id, start_line, end_line, .. } = *self;
        let masked = self.r#match.filter(|line| line.contains("***"));
        let code = serde_json::to_string_pretty(&Self { r#match: masked, ..*self })?;
        let finding = origin
            .finding(Status::Failed, masked.unwrap_or(part.name))
            .in_file(Some(part.name), Region::new(Some(start_line), Some(end_line), None))
            .stable_rule(format!("Trivy/secret/{rule_id}"))
            .secret(true);
        let requirement = rule(format!("Trivy/secret/{rule_id}@{}:{start_line}", part.name))
            .title(Some(self.title))
            .rated(Some(self.severity))
            .located(Some(part.name), Some(start_line))
            .finding(finding);
        Ok(Requirement { code: Some(code.into()), ..requirement })
    }
}

impl<'a> License<'a> {
    fn requirement(&self, part: &Part<'a>, origin: &Origin<'a>) -> Requirement<'a> {
        let Self { name, category, pkg_name, .. } = *self;
        let location = non_blank(self.file_path).unwrap_or(part.name);
        let summary = labelled(
            &[("License", Some(name)), ("Package", Some(pkg_name)), ("Location", Some(location))],
            " | ",
        );
        let finding = origin
            .finding(Status::Failed, summary)
            .in_file(Some(self.file_path), Region::default())
            .on_resource(Some(pkg_name));
        rule(format!("Trivy/license/{pkg_name}/{name}"))
            .title(Some(format!("{name} ({category})")))
            .rated(self.severity)
            .links(self.link)
            .located(Some(location), None)
            .finding(finding)
    }
}
