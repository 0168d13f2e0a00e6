//! A control, in all the layers that repeat it, to one requirement.

use super::overrides;
use super::report::{Control, Outcome};
use crate::base::text::Decimal;
use crate::base::vocabulary::Vocabulary;
use crate::engine::status::severity_of;
use crate::import::Job;
use crate::import::build::{
    Finding, Reference, Requirement, Tag, Tags, TestResult, Text, Time, present, scanner_time,
    standard_impact,
};
use crate::input::json::{Node, Tree};
use crate::model::{Severity, Status, schema};

/// The copies of one control with their depths in the tree, innermost first. There is at least one.
pub struct Merged<'r, 'a> {
    pub copies: Vec<(usize, &'r Control<'a>)>,
}

impl<'r, 'a> Merged<'r, 'a> {
    /// `not_run` says why some profile of the tree did not run, if one did not.
    pub fn requirement(
        &self,
        tree: &'a Tree,
        time: Time,
        not_run: Option<&str>,
        job: &mut Job,
    ) -> Requirement<'a> {
        let title = self.outermost(|control| present(control.title));
        let base_title = self.inner_first().find_map(|control| present(control.title));
        let mut requirement = Requirement::new(self.copies[0].1.id)
            .describe("base title", base_title.filter(|base| Some(base) != title.as_ref()))
            .title(title);
        for control in self.inner_first() {
            requirement.tags.extend(tags(control, tree));
            requirement = described(requirement, control, tree);
        }
        requirement = match self.outermost(|control| impact(tree.node(control.impact?))) {
            Some(impact) => requirement.impact(impact),
            None => requirement.rated(None),
        };
        let stated = stated_severity(&requirement.tags, requirement.impact.0);
        requirement.severity = Some(stated.unwrap_or_else(|| severity_of(requirement.impact.0)));
        requirement.code = self.outermost(|control| present(control.code)).map(Into::into);
        requirement.refs = self
            .outermost(|control| Some(references(control, tree)).filter(|refs| !refs.is_empty()))
            .unwrap_or_default();
        requirement.findings = self.findings(tree, time, requirement.impact.0, not_run);

        let waiver = self.outermost(|control| overrides::waiver(control, tree, time, job));
        let attestation = self.outermost(|control| overrides::attestation(control, time, job));
        requirement.status_overrides.extend(waiver.into_iter().chain(attestation));

        let cwes: Vec<String> = ["cwe", "cweid"]
            .iter()
            .flat_map(|key| requirement.tags.texts(key))
            .map(str::to_owned)
            .collect();
        let location = self
            .inner_first()
            .find_map(|control| control.source_location)
            .map(|location| tree.node(location));
        let line = location.and_then(|location| location.get("line")?.read().ok());
        requirement.weaknesses(cwes).located(
            location.and_then(|location| location.as_str().or_else(|| location.str("ref"))),
            line,
        )
    }

    fn inner_first(&self) -> impl DoubleEndedIterator<Item = &'r Control<'a>> {
        self.copies.iter().map(|&(_, control)| control)
    }

    fn outermost<T>(&self, field: impl FnMut(&'r Control<'a>) -> Option<T>) -> Option<T> {
        self.inner_first().rev().find_map(field)
    }

    /// Those of the outermost layer that has any. Two profiles side by side do not override each
    /// other, so if both use this id, the results of both count.
    fn findings(
        &self,
        tree: &'a Tree,
        time: Time,
        impact: f64,
        not_run: Option<&str>,
    ) -> Vec<Finding<'a>> {
        let with_results =
            self.copies.iter().filter(|(_, control)| control.scanned_results().next().is_some());
        let outermost = with_results.map(|&(depth, _)| depth).min();
        let copies = self.copies.iter().filter(|&&(depth, _)| Some(depth) == outermost);
        let outcomes = copies.flat_map(|(_, control)| control.scanned_results());
        let mut findings: Vec<_> = outcomes.map(|outcome| finding(outcome, tree, time)).collect();

        let has_hidden_error = self.inner_first().any(|control| control.status == Some("error"))
            && findings.iter().all(|finding| finding.status() != Status::Error);
        if has_hidden_error {
            findings.push(Finding::new(Status::Error, "The control ended in an error", time));
        } else if findings.is_empty() {
            let status = if impact == 0.0 { Status::NotApplicable } else { Status::NotReviewed };
            findings.push(
                Finding::new(status, "The control has no results", time)
                    .message(not_run.map(str::to_owned)),
            );
        }
        findings
    }
}

/// A reviewer's override, as Heimdall spells it, goes before the profile's own word.
fn stated_severity(tags: &Tags<'_>, impact: f64) -> Option<Severity> {
    let word = |key| tags.texts(key).first().copied();
    let overridden = word("severityoverride").and_then(standard_impact).map(severity_of);
    // An informational control that applies needs some impact, or it would be not applicable.
    let is_informational = word("severity") == Some("none") && impact <= 0.1;
    overridden
        .or_else(|| Severity::from_typed(word("severity")?))
        .or(is_informational.then_some(Severity::Informational))
}

fn impact(node: Node<'_>) -> Option<f64> {
    let number =
        node.read::<f64>().ok().filter(|&impact| impact >= 0.0).map(|impact| impact.min(1.0));
    number.or_else(|| standard_impact(node.as_str()?))
}

fn tags<'a>(control: &Control<'a>, tree: &'a Tree) -> Tags<'a> {
    let mut tags = Tags::default();
    let members = control.tags.into_iter().flat_map(|tags| tree.node(tags).members());
    members
        .filter(|(_, value)| !value.is_null())
        .for_each(|(key, value)| tags.set(key, Tag::Verbatim(value)));
    tags
}

fn described<'a>(
    requirement: Requirement<'a>,
    control: &Control<'a>,
    tree: &'a Tree,
) -> Requirement<'a> {
    let descriptions = control.descriptions.map(|descriptions| tree.node(descriptions));
    let listed = descriptions
        .into_iter()
        .flat_map(Node::elements)
        .filter_map(|entry| Some((entry.str("label")?, entry.str("data"))));
    let mapped = descriptions
        .into_iter()
        .flat_map(Node::members)
        .map(|(label, data)| (label, data.as_str()));
    let all = std::iter::once(("default", control.desc)).chain(listed).chain(mapped);
    all.fold(requirement, |requirement, (label, data)| requirement.describe(label, data))
}

fn references<'a>(control: &Control<'a>, tree: &'a Tree) -> Vec<Reference<'a>> {
    let reference = |key: &str, value: Node<'a>| match (key, value.as_str()) {
        ("url", Some(link)) if schema::is_uri(link) => Some(Reference::Url(link.into())),
        ("uri", Some(link)) if schema::is_uri(link) => Some(Reference::Uri(link.into())),
        _ if value.is_array() && value.has_children() && value.elements().all(Node::is_object) => {
            serde_json::to_value(value).ok().map(Reference::Objects)
        }
        _ => as_text(value).map(Reference::Ref),
    };
    let entries = control.refs.iter().map(|&entry| tree.node(entry));
    let parts =
        entries.flat_map(|entry| entry.members().chain(entry.as_str().map(|_| ("ref", entry))));
    parts.filter_map(|(key, value)| reference(key, value)).collect()
}

/// A string as it is, and any other value that holds something as its JSON.
fn as_text(node: Node<'_>) -> Option<Text<'_>> {
    match node.as_str().or_else(|| node.number_text()) {
        Some(text) => present(Some(text)),
        None => node.has_children().then(|| node.to_compact().into()),
    }
}

fn finding<'a>(outcome: &Outcome<'a>, tree: &'a Tree, scan_time: Time) -> Finding<'a> {
    let status = match outcome.status {
        // InSpec calls a check that raised an exception failed. An `exception` alone does not tell,
        // since several unmet expectations are reported as one too.
        _ if !outcome.backtrace.is_empty() => Status::Error,
        Some("passed") => Status::Passed,
        Some("failed") => Status::Failed,
        Some("error") => Status::Error,
        _ => Status::NotReviewed,
    };
    let start_time = outcome.start_time.and_then(scanner_time).unwrap_or(scan_time);
    let resource_id = outcome.resource_id.and_then(|id| as_text(tree.node(id)));
    // A test of a plain value has no class, and what it gives as an id is no place.
    let place = resource_id.clone().filter(|_| present(outcome.resource_class).is_some());
    let result = TestResult {
        run_time: outcome.run_time.filter(|&seconds| seconds >= 0.0).map(Decimal),
        resource: present(outcome.resource_class).or_else(|| as_text(tree.node(outcome.resource?))),
        resource_id,
        exception: present(outcome.exception),
        backtrace: outcome.backtrace.iter().copied().map(Text::from).collect(),
        ..TestResult::new(status, outcome.code_desc.unwrap_or_default(), start_time)
    };
    Finding::from(result)
        .message(present(outcome.message).or_else(|| present(outcome.skip_message)))
        .on_resource(place)
        .quoting_message(outcome.code_desc)
}
