//! Overrides that reach only some of a requirement's findings. In `statusOverrides` other programs
//! would close the whole requirement by them, so a baseline keeps them under
//! `extensions.passthrough.findingOverrides`, each with references to its findings.
//!
//! A reference has the finding's `target` and `package` too. If any part of it no longer agrees with the
//! document, the finding is open again. Of a finding's own overrides and its requirement's the latest
//! governs, and of two that were applied at once its own.

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};

use super::index::{Decision, FindingOverrideRow};
use super::overrides::Override;
use super::{Baseline, Document, Finding, Requirement};

/// Names one finding of a baseline wherever it stands, and names none once that finding is edited.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct FindingReference {
    requirement_id: String,
    fingerprint: String,
    /// A fingerprint leaves out an image's tag and a package's version, and an override may not.
    #[serde(skip_serializing_if = "Option::is_none")]
    target: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    package: Option<String>,
    /// Which of how many twins it is. With one more or less, nothing says which was meant.
    #[serde(skip_serializing_if = "Option::is_none")]
    twin: Option<(usize, usize)>,
}

impl FindingReference {
    /// That of each finding of the baseline, by the finding's [position](Finding::position).
    pub(super) fn of_each_in(baseline: Baseline<'_>) -> HashMap<usize, Self> {
        let mut twins_by_reference: HashMap<Self, Vec<Finding<'_>>> = HashMap::new();
        for finding in baseline.requirements().flat_map(Requirement::findings) {
            twins_by_reference.entry(Self::shared_by_twins(finding)).or_default().push(finding);
        }
        let mut references = HashMap::new();
        for (shared, mut twins) in twins_by_reference {
            twins.sort_by_cached_key(|twin| twin.order_among_twins());
            for (finding, number) in twins.iter().zip(1..) {
                let twin = Some((number, twins.len())).filter(|&(_, count)| count > 1);
                references.insert(finding.position(), Self { twin, ..shared.clone() });
            }
        }
        references
    }

    fn shared_by_twins(finding: Finding<'_>) -> Self {
        let package = finding.package();
        Self {
            requirement_id: finding.requirement().id().to_owned(),
            fingerprint: finding.fingerprint().to_string(),
            target: finding.target().map(ToString::to_string),
            package: package
                .map(|it| it.purl.as_deref().map_or_else(|| it.to_string(), str::to_owned)),
            twin: None,
        }
    }
}

impl<'a> Finding<'a> {
    /// The overrides that reach this finding but not all of its requirement, expired ones too.
    pub fn own_overrides(self) -> impl Iterator<Item = Override<'a>> {
        let tree = &self.requirement().document.tree;
        self.own_override_rows().map(|row| Override::new(tree.node(row.entry)))
    }

    /// What its [own overrides](Self::own_overrides) decide.
    pub fn own_decisions(self) -> impl Iterator<Item = &'a Decision> + Clone {
        self.own_override_rows().map(|row| &row.decision)
    }

    pub fn has_own_override(self, entry: Override<'_>) -> bool {
        self.own_overrides().any(|own| own.is_copy_of(entry))
    }

    /// An order of twins that holds when the records are shuffled, or all their lines move.
    pub fn order_among_twins(self) -> impl Ord + use<'a> {
        let location = self.location();
        let line = location.as_ref().and_then(super::finding::Location::line);
        let place = location.map(|location| location.to_string());
        let package = self.package().map(|package| package.to_string());
        (line, place, package, self.description(), self.reported_status(), self.position())
    }

    fn own_override_rows(self) -> impl Iterator<Item = &'a FindingOverrideRow> + Clone {
        let document = self.requirement().document;
        let rows = &document.index.finding_overrides;
        let mut positions = None;
        if !rows.is_empty() {
            let by_finding = document.overrides_by_finding.get_or_init(|| resolve(document));
            positions = by_finding.get(&self.position());
        }
        positions.into_iter().flatten().map(|&position| &rows[position])
    }
}

/// For the position of each finding, those of the stored overrides that still refer to it.
fn resolve(document: &Document) -> HashMap<usize, Vec<usize>> {
    let baselines: Vec<_> = document.baselines().collect();
    let mut findings_by_baseline: HashMap<usize, HashMap<FindingReference, usize>> = HashMap::new();
    let mut by_finding: HashMap<usize, Vec<usize>> = HashMap::new();
    for (position, row) in document.index.finding_overrides.iter().enumerate() {
        let findings = findings_by_baseline.entry(row.baseline).or_insert_with(|| {
            let references = FindingReference::of_each_in(baselines[row.baseline]);
            references.into_iter().map(|(finding, reference)| (reference, finding)).collect()
        });
        let (_, claimed) = Override::new(document.tree.node(row.entry)).id_and_fingerprint();
        let claimed = claimed.map(|fingerprint| fingerprint.to_string());
        for reference in document.tree.node(row.references).elements() {
            if let Ok(reference) = reference.read::<FindingReference>()
                && claimed.as_ref().is_none_or(|claimed| *claimed == reference.fingerprint)
                && let Some(&finding) = findings.get(&reference)
            {
                by_finding.entry(finding).or_default().push(position);
            }
        }
    }
    by_finding
}
