//! A catalog as a baseline: one requirement for each control, however deep in groups or in other controls.
//!
//! Parameters in prose stay as placeholders. Only a profile fills them in.

use serde::Deserialize;

use super::model::{Metadata, Properties, control, kebab_case};
use super::root::{document, fingerprint};
use crate::import::build::{
    Baseline, BaselineDocument, Group, Product, Requirement, entries, joined, present,
};
use crate::import::converter::Reader;
use crate::import::{ConvertError, Converter, Job};
use crate::input::json::{Node, Record, Tree};
use crate::model::DocType;

pub static CONVERTER: Converter = Converter {
    name: "oscal-catalog",
    aliases: &[],
    label: "OSCAL catalog",
    output: DocType::Baseline,
    unit: "OSCAL catalog controls at any depth",
    reader: Reader::JsonDocument { fingerprint: |root| fingerprint(root, ROOT), count, convert },
    hands_over_to: &[],
};

pub const ROOT: &str = "catalog";

/// The catalog itself has the members of a group, and its metadata.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Collection<'a> {
    metadata: Metadata<'a>,
    id: Option<&'a str>,
    title: Option<&'a str>,
    pub params: Vec<Parameter<'a>>,
    pub groups: Vec<Collection<'a>>,
    pub controls: Vec<Record<Control<'a>>>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct Control<'a> {
    pub id: &'a str,
    title: Option<&'a str>,
    #[serde(default)]
    pub params: Vec<Parameter<'a>>,
    #[serde(default)]
    pub props: Properties<'a>,
    #[serde(default)]
    pub parts: Vec<Part<'a>>,
    #[serde(default)]
    pub controls: Vec<Record<Control<'a>>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Part<'a> {
    pub id: Option<&'a str>,
    pub name: &'a str,
    pub class: Option<&'a str>,
    pub ns: Option<&'a str>,
    pub props: Properties<'a>,
    pub prose: Option<&'a str>,
    /// The prose with a profile's parameters filled in.
    #[serde(skip)]
    pub tailored_prose: Option<String>,
    pub parts: Vec<Part<'a>>,
}

/// As a catalog declares it, or as a profile sets it.
#[derive(Clone, Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Parameter<'a> {
    #[serde(alias = "param-id")]
    pub id: &'a str,
    pub label: Option<&'a str>,
    pub values: Vec<&'a str>,
    pub select: Option<Choices<'a>>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case", bound(deserialize = "'de: 'a"))]
pub struct Choices<'a> {
    pub how_many: Option<&'a str>,
    pub choice: Vec<&'a str>,
}

// The parser has bounded the depth of every recursion here.
fn count(root: Node<'_>) -> usize {
    fn inside(node: Node<'_>) -> usize {
        let controls: usize = entries(node, "controls").map(|control| 1 + inside(control)).sum();
        controls + node.list("groups").map(inside).sum::<usize>()
    }
    root.get(ROOT).map_or(0, inside)
}

fn convert(root: Node<'_>, job: &mut Job) -> Result<Product, ConvertError> {
    let catalog: Collection = document(root, ROOT)?;
    let baseline = catalog.baseline(root.tree(), &catalog.metadata);
    if baseline.requirements.is_empty() {
        return Err(ConvertError::refused("the catalog has no controls"));
    }
    Product::of_baseline(
        BaselineDocument { baseline, generator: job.generator(CONVERTER.name) },
        job,
    )
}

impl<'a> Collection<'a> {
    pub fn baseline(&self, tree: &'a Tree, metadata: &Metadata<'a>) -> Baseline<'a> {
        let (mut requirements, mut groups) = (Vec::new(), Vec::new());
        add_controls(&self.controls, tree, &mut requirements);
        for group in &self.groups {
            let start = requirements.len();
            group.add_to(tree, &mut requirements);
            groups.push(Group {
                id: present(group.id).unwrap_or_else(|| kebab_case(group.title).into()),
                title: present(group.title),
                requirements: requirements[start..].iter().map(|it| it.id.clone()).collect(),
            });
        }
        groups.retain(|group| !group.requirements.is_empty());
        Baseline { groups, ..metadata.baseline(metadata.name(), requirements) }
    }

    fn add_to(&self, tree: &'a Tree, requirements: &mut Vec<Requirement<'a>>) {
        add_controls(&self.controls, tree, requirements);
        for group in &self.groups {
            group.add_to(tree, requirements);
        }
    }
}

fn add_controls<'a>(
    controls: &[Record<Control<'a>>],
    tree: &'a Tree,
    requirements: &mut Vec<Requirement<'a>>,
) {
    for Record { node, value } in controls {
        let prose = |name| {
            let parts = value.parts.iter().filter(|part| part.name == name);
            Some(joined(parts.map(|part| Some(part.text())), "\n"))
        };
        requirements.push(
            control(value.id)
                .title(value.title)
                .describe("default", prose("statement"))
                .describe("rationale", prose("guidance"))
                .describe("check", prose("assessment-objective"))
                .tag("label", value.props.get("label"))
                .tag("sort-id", value.props.get("sort-id"))
                .tag("status", value.props.get("status"))
                .record_without(tree.node(*node), &["controls", "parts"]),
        );
        add_controls(&value.controls, tree, requirements);
    }
}

impl Part<'_> {
    fn text(&self) -> String {
        let prose = self.tailored_prose.as_deref().or(self.prose);
        let own = prose.map(|prose| joined([self.props.get("label"), Some(prose)], " "));
        joined(std::iter::once(own).chain(self.parts.iter().map(|part| Some(part.text()))), "\n")
    }
}
