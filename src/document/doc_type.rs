//! The eight kinds of HDF document, and telling them apart.

use crate::input::json::Node;
use crate::vocabulary::vocabulary;

vocabulary! {
    /// A kind of HDF document. Its schema has the same name behind `hdf-`.
    pub enum DocType {
        Results = "results",
        Baseline = "baseline",
        System = "system",
        Plan = "plan",
        Amendments = "amendments",
        EvidencePackage = "evidence-package",
        Comparison = "comparison",
        ChangeEvent = "requirement-change-event",
    }
}

impl DocType {
    /// A document does not state its type, so the names at its root decide, whatever their values.
    pub fn detect(root: Node<'_>) -> Option<Self> {
        const SIGNS: &[(&[&str], DocType)] = &[
            (&["requirementId", "state", "before", "after"], DocType::ChangeEvent),
            (&["contents"], DocType::EvidencePackage),
            (&["overrides"], DocType::Amendments),
            (&["assessments"], DocType::Plan),
            (&["comparisonMode"], DocType::Comparison),
            (&["requirementDiffs"], DocType::Comparison),
            (&["baselines"], DocType::Results),
            (&["components"], DocType::System),
            (&["requirements"], DocType::Baseline),
        ];
        let has_all = |names: &[&str]| names.iter().all(|name| root.get(name).is_some());
        SIGNS.iter().find(|(names, _)| has_all(names)).map(|&(_, doc_type)| doc_type)
    }
}
