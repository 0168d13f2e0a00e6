//! pip-audit's JSON report. Early versions write the list of dependencies alone.
//!
//! ```json
//! {"dependencies": [{"name": "flask", "version": "0.5", "vulns": [{"id": "PYSEC-2019-179", "fix_versions": ["1.0"]}]}], "fixes": []}
//! ```
//!
//! pip-audit gives no severity, and the knowledge index can stand in only where a CVE is among the `aliases`.
//! `fixes` is not read, so what `--fix` has just fixed is still open.

use serde::Deserialize;

use super::advisory::{Installed, advisory};
use super::aliases::{group_aliases, names_in};
use crate::base::text::{counted, quoted};
use crate::import::build::{
    Baseline, Requirement, Results, Text, Tool, entries, first_of, requirement_for_each,
};
use crate::import::converter::{Reader, Score, expect_member, read};
use crate::import::{ConvertError, Converter, Job};
use crate::input::json::{Node, Record, Tree};
use crate::model::DocType;
use crate::model::version::Version;

pub static CONVERTER: Converter = Converter {
    name: "pip-audit",
    aliases: &[],
    label: "pip-audit",
    output: DocType::Results,
    unit: "pip-audit advisories of each dependency",
    reader: Reader::Json { fingerprint, count, convert },
    hands_over_to: &[&crate::import::formats::packages::cyclonedx::CONVERTER],
};

/// The reason for a dependency that the user left out with `--skip-editable`.
const EDITABLE: &str = "distribution marked as editable";

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
struct Dependency<'a> {
    name: &'a str,
    version: Option<&'a str>,
    vulns: Option<Vec<Record<Vulnerability<'a>>>>,
    skip_reason: Option<&'a str>,
}

#[derive(Deserialize)]
struct Vulnerability<'a> {
    id: &'a str,
    #[serde(default)]
    aliases: Vec<&'a str>,
    #[serde(default)]
    fix_versions: Vec<&'a str>,
    description: Option<&'a str>,
}

fn dependencies(root: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    root.get("dependencies").unwrap_or(root).elements().filter(|it| !it.is_null())
}

fn fingerprint(root: Node<'_>) -> Score {
    let is_own = match dependencies(root).next() {
        Some(first) => {
            let is_audited = first.has_list("vulns") && first.get("version").is_some();
            first.str("name").is_some() && (is_audited || first.str("skip_reason").is_some())
        }
        None => root.has_list("dependencies") && root.has_list("fixes"),
    };
    Score::first([(is_own, 95)])
}

fn count(root: Node<'_>) -> usize {
    let advisories = |it| group_aliases(entries(it, "vulns").collect(), |&it| names_in(it)).len();
    dependencies(root).map(advisories).sum()
}

fn convert<'a>(root: Node<'a>, job: &mut Job) -> Result<Results<'a>, ConvertError> {
    let list =
        if root.is_array() { root } else { expect_member(root, "pip-audit", &["dependencies"])? };
    let dependencies: Vec<Dependency> = read(list)?;
    let advisories = dependencies.iter().flat_map(|dependency| {
        let records = dependency.vulns.iter().flatten().collect();
        let names = |it: &&Record<Vulnerability<'a>>| it.value.names().collect::<Vec<_>>();
        group_aliases(records, names).into_iter().map(move |group| (dependency, group))
    });
    let requirements = requirement_for_each(advisories, &job.allowance, |(dependency, group)| {
        Ok(dependency.requirement(group, root.tree()))
    })?;
    let baseline =
        Baseline::new("pip-audit Scan", requirements).shortfall(shortfall(&dependencies));
    Ok(Results::new(Tool::new("pip-audit", None::<Text>), [], [baseline]))
}

fn shortfall(dependencies: &[Dependency<'_>]) -> Option<String> {
    let wanted = || dependencies.iter().filter(|it| it.skip_reason != Some(EDITABLE));
    if wanted().next().is_none() {
        return Some("pip-audit found no dependency to audit.".to_owned());
    }
    let skipped: Vec<_> = wanted().filter(|it| it.vulns.is_none()).collect();
    let first = skipped.first()?;
    Some(format!(
        "pip-audit could not audit {}, first {}: {}.",
        counted(skipped.len(), "package"),
        quoted(first.name),
        quoted(first.skip_reason.unwrap_or("no reason given"))
    ))
}

impl<'a> Dependency<'a> {
    /// `group` is one advisory under one or more names.
    fn requirement(
        &self,
        mut group: Vec<&Record<Vulnerability<'a>>>,
        tree: &'a Tree,
    ) -> Requirement<'a> {
        group.sort_by_key(|record| record.value.id);
        let all = || group.iter().map(|record| &record.value);
        let installed = Installed { origin: "pypi", name: self.name, version: self.version };
        let upgrade = |fixes: &&[&'a str]| {
            installed.upgrade_among(fixes).map(|fix| Version::parse(installed.ecosystem(), fix))
        };
        let fixes = all().map(|it| &it.fix_versions[..]).max_by_key(upgrade).unwrap_or_default();
        advisory(group[0].value.id, all().flat_map(Vulnerability::names))
            .rated(None)
            .describe("default", all().find_map(|it| first_of([it.description])))
            .describe("fix", installed.remedy(fixes))
            .record(tree.node(group[0].node))
            .finding(installed.finding(fixes, None))
    }
}

impl<'a> Vulnerability<'a> {
    fn names(&self) -> impl Iterator<Item = &'a str> {
        self.aliases.iter().copied().chain([self.id])
    }
}
