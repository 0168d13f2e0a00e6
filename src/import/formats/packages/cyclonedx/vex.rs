//! CycloneDX as VEX: one statement for each vulnerability.
//!
//! ```json
//! {"bomFormat": "CycloneDX", "vulnerabilities": [{"id": "CVE-2020-8203", "analysis": {"state": "not_affected"}, "affects": [{"ref": "pkg:npm/lodash@4.17.15"}]}]}
//! ```
//!
//! A BOM-Link to a purl, in a file without `metadata.component`, is a claim about that package in any scan.
//! The BOM is not looked up.

use super::SECOND_CHOICE;
use super::bom::{self, Affected, Bom, Component, Index, Versions, Vulnerability};
use crate::base::text::non_blank;
use crate::base::vocabulary::Vocabulary;
use crate::import::build::present;
use crate::import::build::vex::{Claim, Named, Statement, Subject, Vex, stated_time};
use crate::import::converter::{Reader, Score};
use crate::import::{ConvertError, Converter};
use crate::input::json::Node;
use crate::model::DocType;
use crate::model::override_scope::COMPONENT_TYPE_QUALIFIER;
use crate::model::purl::Purl;
use crate::model::version::range::{excepting, is_range};

/// With more versions marked affected than this, a range that holds one of them is dropped whole.
const MAX_EXCEPTED: usize = 256;

pub static CONVERTER: Converter = Converter {
    name: "cyclonedx-vex",
    aliases: &[],
    label: "CycloneDX VEX",
    output: DocType::Amendments,
    unit: "actionable CycloneDX analyses",
    reader: Reader::Vex { fingerprint, count, statements },
    hands_over_to: &[],
};

fn fingerprint(root: Node<'_>) -> Score {
    if !bom::is_bom(root) || !bom::has_analysis(root) {
        Score::NONE
    } else if bom::is_standalone_vex(root) {
        Score::CERTAIN
    } else {
        SECOND_CHOICE
    }
}

fn count(root: Node<'_>) -> usize {
    root.list("vulnerabilities")
        .filter_map(|entry| entry.get("analysis")?.str("state"))
        .filter(|state| Claim::is_actionable(state))
        .count()
}

fn statements(root: Node<'_>) -> Result<Vex<'_>, ConvertError> {
    let bom = Bom::read(root)?;
    let index = bom.index();
    let product = bom.metadata.component.as_ref();
    let mut statements = Vec::new();
    for entry in &bom.vulnerabilities {
        let mut statement = statement(&entry.value, &index, product);
        if statement.subjects.is_empty() {
            statement
                .subjects
                .extend(product.map(|it| Subject::whole(identifier(it, Extent::AsListed))));
        }
        statements.push(statement);
        statements.extend(exceptions(&entry.value, &index, product));
    }
    Ok(Vex {
        id: present(bom.serial_number),
        author: present(bom.author(root.tree())),
        role: None,
        time: bom.metadata.timestamp.and_then(stated_time),
        statements,
    })
}

/// `product` is what the document as a whole is about.
fn statement<'a>(
    found: &Vulnerability<'a>,
    index: &Index<'_, 'a>,
    product: Option<&Component<'a>>,
) -> Statement<'a> {
    let analysis = &found.analysis;
    // A range in words cannot be compared, so one that reopens at a date of its own may hold any version.
    let reopens =
        Claim::from_typed(analysis.state) == Some(Claim::Open) && analysis.time().is_some();
    let subjects_of = |affected: &Affected<'a>| {
        let whole = affected
            .versions
            .is_empty()
            .then(|| subject(affected, index, product, Extent::AsListed));
        let marked_open = affected.versions.iter().filter(|it| clears(found) && is_open(it));
        let excepted: Vec<_> = marked_open.filter_map(|it| it.version).take(MAX_EXCEPTED).collect();
        let limited = affected.versions.iter().map(|versions| {
            let range = versions.range.filter(|_| versions.version.is_none() && !is_open(versions));
            let remainder = range.and_then(non_blank).map(|range| excepting(range, &excepted));
            let extent = if reopens && versions.range.is_some_and(|range| !is_range(range)) {
                Extent::All
            } else {
                remainder.as_deref().map_or_else(|| versions.into(), Extent::Only)
            };
            subject(affected, index, product, extent)
        });
        limited.chain(whole).collect::<Vec<_>>()
    };
    Statement {
        vulnerability: found.id().into(),
        status: non_blank(analysis.state).unwrap_or("no analysis"),
        justification: analysis.justification,
        reasons: [found.description, analysis.detail].into_iter().filter_map(present).collect(),
        time: analysis.time(),
        subjects: found.affects.iter().flat_map(subjects_of).collect(),
        links: present(found.source.url).into_iter().collect(),
        ..Statement::default()
    }
}

/// The versions that an analysis of "not affected" itself marks as affected or unknown, as a
/// statement that takes them out of it.
fn exceptions<'a>(
    found: &Vulnerability<'a>,
    index: &Index<'_, 'a>,
    product: Option<&Component<'a>>,
) -> Option<Statement<'a>> {
    let subjects = found.affects.iter().flat_map(|affected| {
        let open = affected.versions.iter().filter(|it| is_open(it));
        open.map(move |versions| subject(affected, index, product, versions.into()))
    });
    let statement = Statement {
        vulnerability: found.id().into(),
        status: "affected",
        time: found.analysis.time(),
        subjects: subjects.collect(),
        ..Statement::default()
    };
    (clears(found) && !statement.subjects.is_empty()).then_some(statement)
}

fn clears(found: &Vulnerability<'_>) -> bool {
    Claim::from_typed(found.analysis.state) == Some(Claim::NotAffected)
}

fn is_open(versions: &Versions<'_>) -> bool {
    matches!(versions.status, Some("affected" | "unknown"))
}

/// Which versions of a component a statement is about.
#[derive(Clone, Copy)]
enum Extent<'a> {
    AsListed,
    /// One version, or a range.
    Only(&'a str),
    All,
}

fn subject<'a>(
    affected: &Affected<'a>,
    index: &Index<'_, 'a>,
    product: Option<&Component<'a>>,
    extent: Extent<'_>,
) -> Subject<'a> {
    let reference = affected.bom_ref();
    let component = index.component(affected);
    let named = component.map_or(Named::by_reference(&reference), Component::named);
    let own =
        |extent| component.map_or_else(|| extent_of(&named, extent), |it| identifier(it, extent));
    // Anything but the product itself, in whatever version, is analysed as a part of it.
    match product.filter(|product| identifier(product, Extent::All) != own(Extent::All)) {
        Some(product) => Subject {
            product: identifier(product, Extent::AsListed).into(),
            // A finding names its package without a group.
            part: Some(extent_of(&named, extent).into()),
        },
        None => Subject::whole(own(extent)),
    }
}

fn extent_of(named: &Named<'_>, extent: Extent<'_>) -> String {
    match extent {
        Extent::AsListed => named.identifier().into_owned(),
        Extent::Only(version) => named.at(Some(version)),
        Extent::All => named.at(None),
    }
}

/// A component that has only a name is told from its namesakes by its group, and by being of a type
/// that no image or host is.
fn identifier(component: &Component<'_>, extent: Extent<'_>) -> String {
    const MAY_BE_SCANNED: [&str; 6] =
        ["application", "container", "device", "firmware", "operating-system", "platform"];

    let group = component.group.and_then(non_blank);
    let name = group.map(|group| format!("{group}/{}", component.name));
    let named = Named { name: name.as_deref().unwrap_or(component.name), ..component.named() };
    let id = extent_of(&named, extent);
    match component.r#type.and_then(non_blank).filter(|kind| !MAY_BE_SCANNED.contains(kind)) {
        Some(kind) if named.purl.is_none() && id.starts_with("pkg:") => {
            Purl::with_qualifier(&id, COMPONENT_TYPE_QUALIFIER, kind)
        }
        _ => id,
    }
}

impl<'a> From<&Versions<'a>> for Extent<'a> {
    fn from(versions: &Versions<'a>) -> Self {
        versions.version.or(versions.range).and_then(non_blank).map_or(Self::AsListed, Self::Only)
    }
}
