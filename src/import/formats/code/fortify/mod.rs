//! Fortify's FVDL: one requirement for each class of vulnerability, one result for each instance.
//!
//! ```xml
//! <FVDL><Vulnerabilities><Vulnerability><ClassInfo><ClassID>9B5F…</ClassID>…</Vulnerabilities><Description classID="9B5F…">
//! ```
//!
//! FVDL is `audit.fvdl` in an `.fpr` archive. The auditors' decisions are in `audit.xml` beside it, which is
//! not read, so an instance that they suppressed stays open.

mod description;
mod instance;
mod priority;

use hashbrown::HashSet;
use indexmap::IndexMap;

use self::instance::{Instance, Pools};
use crate::base::text::counted;
use crate::import::build::{
    Baseline, Component, Finding, Requirement, Results, RuleRecords, Text, Time, Tool,
    count_distinct, joined, requirements_by_rule, scanner_time,
};
use crate::import::converter::{Reader, Score, expect_root};
use crate::import::{ConvertError, Converter, Job};
use crate::input::xml::{Document, Element, Section};
use crate::model::{ComponentType, DocType, Status};

pub static CONVERTER: Converter = Converter {
    name: "fortify",
    aliases: &[],
    label: "Fortify FVDL",
    output: DocType::Results,
    unit: "Fortify vulnerabilities, and classes without any",
    reader: Reader::Xml { fingerprint, count, convert },
    hands_over_to: &[],
};

const ROOT: &str = "FVDL";
const NO_INSTANCE: &str = "The report describes this class and lists no instance of it.";

/// The parts of the document that are read. Source files, contexts and program data are not.
#[derive(Default)]
struct Parts<'a> {
    created: Option<Time>,
    uuid: Option<Text<'a>>,
    build: Option<Text<'a>>,
    engine_version: Option<Text<'a>>,
    error_count: usize,
    vulnerabilities: Option<Vec<Section<'a>>>,
    /// By class id.
    descriptions: IndexMap<Text<'a>, Section<'a>>,
    pools: Pools<'a>,
}

/// An instance of a class, or else the note that a class is described and has none.
struct Listing<'a> {
    class_id: Text<'a>,
    instance: Option<Instance<'a>>,
}

fn fingerprint(root: &Element<'_>) -> Score {
    Score::first([(root.name() == ROOT, 100)])
}

fn count(document: &Document<'_>) -> usize {
    let parts = |name| document.root().children().filter(move |part| part.name() == name);
    let instances = || parts("Vulnerabilities").flat_map(|list| list.find("Vulnerability"));
    let found: HashSet<_> =
        instances().filter_map(|it| it.find("ClassID").next()?.load().text()).collect();
    let described = parts("Description").filter_map(|part| part.tag().attribute("classID"));
    instances().count() + count_distinct(described.filter(|id| !found.contains(id)))
}

fn convert<'a>(root: Section<'a>, job: &mut Job) -> Result<Results<'a>, ConvertError> {
    expect_root(root, "Fortify", &[ROOT])?;
    let parts = Parts::of(root);
    let time = parts.created.unwrap_or(Time::UNSET);
    let listings = parts.listings()?;
    let instances = listings.iter().filter_map(|listing| listing.instance.as_ref());
    let files_with_secrets: HashSet<_> = instances.flat_map(Instance::files_with_secret).collect();

    let folder = parts.build.as_deref().unwrap_or_default();
    let finding_of = |listing: &Listing<'a>| {
        Ok(match &listing.instance {
            Some(instance) => instance.finding(&parts.pools, &files_with_secrets, folder, time),
            None => Finding::new(Status::NotReviewed, NO_INSTANCE, time),
        })
    };
    let describe = |class: &RuleRecords<'_, Listing<'a>>| {
        let Listing { class_id, instance } = class.worst;
        let mut requirement = Requirement::automated(class_id.clone());
        if let Some(instance) = instance {
            requirement = instance.fill_in(requirement, &files_with_secrets);
        }
        let description = parts.descriptions.get(class_id).map(|section| section.load());
        Ok(description::fill_in(requirement, description.as_ref()))
    };
    let requirements =
        requirements_by_rule(&listings, &job.allowance, |it| &it.class_id, finding_of, describe)?;
    let baseline = Baseline::new("Fortify Scan", requirements)
        .target(ComponentType::Repository, parts.build.clone())
        .title(Some("Fortify Static Analyzer Scan"))
        .version(parts.engine_version.clone())
        .summary(
            parts.uuid.as_ref().map(|uuid| format!("Fortify Static Analyzer Scan of UUID: {uuid}")),
        )
        .shortfall(parts.shortfall());
    let tool = Tool { format: Some("FVDL"), ..Tool::named("Fortify") };
    let component = parts.build.clone().map(|name| Component::new(ComponentType::Repository, name));
    Ok(Results::new(tool, component, [baseline]).dated(parts.created))
}

impl<'a> Parts<'a> {
    /// In the order of the descriptions, with classes that have none last.
    fn listings(&self) -> Result<Vec<Listing<'a>>, ConvertError> {
        let mut listings = Vec::new();
        for &section in self.vulnerabilities.iter().flatten() {
            let instance = Instance::of(section, &self.pools)?;
            listings
                .push(Listing { class_id: instance.class_id.clone(), instance: Some(instance) });
        }
        let found: HashSet<_> = listings.iter().map(|it| it.class_id.clone()).collect();
        let unfound = self.descriptions.keys().filter(|&id| !found.contains(id));
        listings.extend(unfound.map(|id| Listing { class_id: id.clone(), instance: None }));
        listings
            .sort_by_key(|it| self.descriptions.get_index_of(&it.class_id).unwrap_or(usize::MAX));
        Ok(listings)
    }

    fn shortfall(&self) -> Option<String> {
        if self.vulnerabilities.is_none() {
            return Some("The report has no list of vulnerabilities.".to_owned());
        }
        let errors = (self.error_count > 0).then(|| counted(self.error_count, "error"))?;
        Some(format!("Fortify logged {errors}, so it may have missed some code."))
    }

    fn of(root: Section<'a>) -> Self {
        let text_in = |part: Section<'a>, name| part.find(name).next()?.load().text();
        let mut parts = Self::default();
        for part in root.children() {
            match part.name() {
                "CreatedTS" => {
                    let stamp =
                        joined(["date", "time"].map(|name| part.tag().attribute(name)), " ");
                    parts.created = scanner_time(&stamp);
                }
                "UUID" => parts.uuid = part.load().text(),
                "Build" => {
                    parts.build =
                        text_in(part, "SourceBasePath").or_else(|| text_in(part, "BuildID"));
                }
                "EngineData" => {
                    parts.engine_version = text_in(part, "EngineVersion");
                    parts.pools.add_rules(part);
                    parts.error_count = part.find("Error").count();
                }
                "Vulnerabilities" => {
                    parts
                        .vulnerabilities
                        .get_or_insert_default()
                        .extend(part.find("Vulnerability"));
                }
                "Description" => {
                    if let Some(id) = part.tag().attribute("classID") {
                        parts.descriptions.entry(id).or_insert(part);
                    }
                }
                "UnifiedNodePool" => parts.pools.add_nodes(part),
                "Snippets" => parts.pools.add_snippets(part),
                _ => {}
            }
        }
        parts
    }
}
