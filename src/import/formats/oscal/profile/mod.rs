//! A profile as a baseline: the controls that it selects from a catalog, as it tailors them.
//!
//! An import's `href` is never followed: the caller gives the catalog. `merge` is not applied, so the order
//! and the groups are the catalog's.

mod alteration;
mod parameters;
mod selection;

use std::mem::take;

use hashbrown::{HashMap, HashSet};
use serde::Deserialize;

use self::alteration::Alteration;
use self::parameters::Parameters;
use self::selection::{Import, Selection};
use super::catalog::{self, Collection, Control, Parameter};
use super::model::Metadata;
use super::root::{document, fingerprint};
use crate::base::text::{counted, quoted};
use crate::import::build::{Allowance, BaselineDocument, Product};
use crate::import::converter::Reader;
use crate::import::{ConvertError, Converter, Job};
use crate::input::json::{Node, NodeId, Record};
use crate::model::DocType;

pub static CONVERTER: Converter = Converter {
    name: "oscal-profile",
    aliases: &[],
    label: "OSCAL profile",
    output: DocType::Baseline,
    unit: "OSCAL catalog controls selected by the profile",
    reader: Reader::JsonWithCatalog { fingerprint: |root| fingerprint(root, ROOT), count, convert },
    hands_over_to: &[],
};

const ROOT: &str = "profile";

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Profile<'a> {
    metadata: Metadata<'a>,
    imports: Vec<Import<'a>>,
    modify: Modifications<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case", bound(deserialize = "'de: 'a"))]
struct Modifications<'a> {
    set_parameters: Vec<Parameter<'a>>,
    alters: Vec<Alteration<'a>>,
}

struct Tailoring<'a> {
    selected: HashSet<NodeId>,
    alterations: HashMap<&'a str, Vec<Alteration<'a>>>,
    parameters: Parameters<'a>,
    allowance: Allowance,
    /// The parts to which something was to be added, and which the catalog lacks.
    missing_parts: Vec<&'a str>,
}

impl<'a> Profile<'a> {
    fn selection(&self, catalog: Node<'_>) -> Result<Selection<'a>, ConvertError> {
        match &self.imports[..] {
            [import] => import.select_from(catalog),
            imports => Err(ConvertError::refused(format!(
                "the profile has {}, and only one can be followed; resolve it to a catalog, and convert that",
                counted(imports.len(), "import")
            ))),
        }
    }
}

fn count(root: Node<'_>, catalog: Node<'_>) -> usize {
    let selection = document::<Profile>(root, ROOT).and_then(|it| it.selection(catalog));
    selection.map_or(0, |selection| selection.controls.len())
}

fn convert(root: Node<'_>, source: Node<'_>, job: &mut Job) -> Result<Product, ConvertError> {
    let profile: Profile = document(root, ROOT)?;
    let Selection { controls: selected, missing } = profile.selection(source)?;
    if selected.is_empty() {
        return Err(ConvertError::refused(
            "the profile selects no control of this catalog; give the catalog that it imports",
        ));
    }
    let mut catalog: Collection = document(source, catalog::ROOT)
        .map_err(|error| ConvertError::refused(format!("its catalog cannot be read: {error}")))?;

    let Modifications { set_parameters, alters } = profile.modify;
    let added = alters.iter().flat_map(Alteration::added_parameters).cloned();
    let parameters = Parameters::new(&catalog, added.chain(set_parameters));
    let mut alterations: HashMap<_, Vec<_>> = HashMap::new();
    for alteration in alters {
        alterations.entry(alteration.control_id).or_default().push(alteration);
    }
    let (allowance, missing_parts) = (job.allowance.clone(), Vec::new());
    let mut tailoring = Tailoring { selected, alterations, parameters, allowance, missing_parts };
    tailoring.apply_to(&mut catalog)?;

    let mut gaps = Vec::new();
    for (ids, verb, noun) in
        [(&missing, "selects", "control"), (&tailoring.missing_parts, "adds to", "part")]
    {
        if !ids.is_empty() {
            let (lead, ids) = (counted(ids.len(), noun), ids.join(", "));
            let lead = format!("The profile {verb} {lead} that the catalog lacks");
            job.warn(format!("{lead}: {}.", quoted(&ids)));
            gaps.push(format!("{lead}: {ids}."));
        }
    }
    let baseline = catalog.baseline(source.tree(), &profile.metadata).summary(Some(gaps.join(" ")));
    Product::of_baseline(
        BaselineDocument { baseline, generator: job.generator(CONVERTER.name) },
        job,
    )
}

// The parser has bounded the depth of every recursion here.
impl<'a> Tailoring<'a> {
    fn apply_to(&mut self, collection: &mut Collection<'a>) -> Result<(), ConvertError> {
        collection.controls = self.tailored(take(&mut collection.controls))?;
        collection.groups.iter_mut().try_for_each(|group| self.apply_to(group))
    }

    /// An enhancement that is selected without its control takes that control's place.
    fn tailored(
        &mut self,
        controls: Vec<Record<Control<'a>>>,
    ) -> Result<Vec<Record<Control<'a>>>, ConvertError> {
        let mut kept = Vec::new();
        for Record { node, value: mut control } in controls {
            control.controls = self.tailored(take(&mut control.controls))?;
            if !self.selected.contains(&node) {
                kept.extend(control.controls);
                continue;
            }
            for alteration in self.alterations.remove(control.id).unwrap_or_default() {
                self.missing_parts.extend(alteration.apply_to(&mut control, &self.allowance)?);
            }
            self.parameters.fill_in(&mut control.parts, &self.allowance)?;
            kept.push(Record { node, value: control });
        }
        Ok(kept)
    }
}
