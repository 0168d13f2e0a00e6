//! A comparison as an `hdf-comparison` document.
//!
//! Requirements and components are written straight from the inputs' nodes, so unknown members, key
//! order and number spellings survive. There is no `timestamp`: equal inputs give equal bytes.

use serde::{Serialize, Serializer};

use super::finding_rows::FindingRow;
use super::findings::FindingCounts;
use super::pairing::Pair;
use super::system::FlowChange;
use super::{
    Comparison, ComponentDiff, FieldChange, Reason, RequirementDiff, State, Summary, SystemDiff,
    TemporalDiff,
};
use crate::base::text::Decimal;
use crate::input::json::Node;
use crate::model::Member;
use crate::model::{Baseline, Requirement, Status};

const FORMAT_VERSION: &str = "1.0.0";
const MATCH_STRATEGY: &str = "exactId";

impl Serialize for Comparison<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Temporal(diff) => Root::of_scans(diff, &diff.requirements, true),
            Self::System(diff) => Root::of_systems(diff),
        }
        .serialize(serializer)
    }
}

impl Comparison<'_> {
    /// Smaller documents that hold all of it between them, and are all valid just if it is.
    pub fn in_parts(&self) -> Vec<impl Serialize + Send> {
        const REQUIREMENTS_IN_A_PART: usize = 256;

        match self {
            Self::Temporal(diff) => {
                let parts = diff.requirements.chunks(REQUIREMENTS_IN_A_PART);
                let parts = parts.map(|requirements| Root::of_scans(diff, requirements, false));
                parts.chain([Root::of_scans(diff, &[], true)]).collect()
            }
            Self::System(diff) => vec![Root::of_systems(diff)],
        }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Root<'a> {
    format_version: &'static str,
    comparison_mode: &'static str,
    sources: [Source; 2],
    #[serde(skip_serializing_if = "Option::is_none")]
    matching: Option<Matching>,
    summary: Summary,
    baseline_diffs: Vec<BaselineEntry<'a>>,
    requirement_diffs: &'a [RequirementDiff<'a>],
    #[serde(skip_serializing_if = "Option::is_none")]
    component_diffs: Option<&'a [ComponentDiff<'a>]>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    drift: Vec<&'a RequirementDiff<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    extensions: Option<Extensions<'a>>,
}

#[derive(Serialize)]
struct Source {
    role: &'static str,
    label: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Matching {
    primary_strategy: &'static str,
}

#[derive(Serialize)]
struct Extensions<'a> {
    passthrough: Passthrough<'a>,
}

/// What HDF's comparison has no members for.
#[derive(Serialize)]
#[serde(untagged)]
enum Passthrough<'a> {
    Scans { findings: FindingChanges<'a> },
    Systems(SystemChanges<'a>),
}

#[derive(Serialize)]
struct FindingChanges<'a> {
    #[serde(flatten)]
    counts: FindingCounts,
    changes: Vec<FindingRow<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct SystemChanges<'a> {
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    system_field_changes: &'a [FieldChange<'a>],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    data_flow_changes: &'a [FlowChange<'a>],
}

impl<'a> Root<'a> {
    fn new(comparison_mode: &'static str, [old, new]: [String; 2], summary: Summary) -> Self {
        Self {
            format_version: FORMAT_VERSION,
            comparison_mode,
            sources: [Source { role: "old", label: old }, Source { role: "new", label: new }],
            matching: None,
            summary,
            baseline_diffs: Vec::new(),
            requirement_diffs: &[],
            component_diffs: None,
            drift: Vec::new(),
            extensions: None,
        }
    }

    /// With these of its requirements, and with or without all else that grows with the scans.
    fn of_scans(
        diff: &'a TemporalDiff<'a>,
        requirements: &'a [RequirementDiff<'a>],
        with_the_rest: bool,
    ) -> Self {
        let labels = ["Old evaluation", "New evaluation"].map(str::to_owned);
        let mut root = Self {
            matching: Some(Matching { primary_strategy: MATCH_STRATEGY }),
            requirement_diffs: requirements,
            drift: requirements.iter().filter(|each| each.has_drifted).collect(),
            ..Self::new("temporal", labels, diff.summary)
        };
        if with_the_rest {
            let changes = diff.findings.iter().map(|it| FindingRow::full(&it.change)).collect();
            let findings = FindingChanges { counts: diff.finding_counts, changes };
            root.extensions = Some(Extensions { passthrough: Passthrough::Scans { findings } });
            root.baseline_diffs = diff.baselines.iter().copied().map(BaselineEntry::new).collect();
        }
        root
    }

    fn of_systems(diff: &'a SystemDiff<'a>) -> Self {
        let labels = ["old", "new"].map(|role| format!("{} ({role})", diff.name));
        let passthrough = Passthrough::Systems(SystemChanges {
            system_field_changes: &diff.root_changes,
            data_flow_changes: &diff.flow_changes,
        });
        Self {
            component_diffs: Some(&diff.components),
            extensions: diff.differs_beyond_components().then_some(Extensions { passthrough }),
            ..Self::new("systemDrift", labels, diff.summary)
        }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct BaselineEntry<'a> {
    name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    old_version: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    new_version: Option<&'a str>,
    state: State,
}

impl<'a> BaselineEntry<'a> {
    fn new(pair: Pair<Baseline<'a>>) -> Self {
        let versions = pair.map(|baseline| Member::Version.text_of(baseline.node()));
        Self {
            name: pair.latest().name(),
            old_version: versions.before().flatten(),
            new_version: versions.after().flatten(),
            state: State::of(versions, |old, new| old == new),
        }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct RequirementEntry<'a> {
    id: &'a str,
    state: State,
    change_reasons: &'a [Reason],
    #[serde(skip_serializing_if = "Option::is_none")]
    title: Option<&'a str>,
    baseline: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    old_effective_status: Option<Status>,
    #[serde(skip_serializing_if = "Option::is_none")]
    new_effective_status: Option<Status>,
    #[serde(skip_serializing_if = "Option::is_none")]
    old_impact: Option<Decimal>,
    #[serde(skip_serializing_if = "Option::is_none")]
    new_impact: Option<Decimal>,
    #[serde(skip_serializing_if = "Option::is_none")]
    match_strategy: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    match_confidence: Option<u8>,
    field_changes: Vec<FieldChange<'a>>,
    before: Option<Node<'a>>,
    after: Option<Node<'a>>,
}

impl Serialize for RequirementDiff<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let is_paired = matches!(self.sides, Pair::Both(..));
        let (nodes, impacts) = (self.sides.map(Requirement::node), self.impacts());
        RequirementEntry {
            id: self.id(),
            state: self.state,
            change_reasons: &self.reasons,
            title: self.title(),
            baseline: self.baseline,
            old_effective_status: self.statuses.before(),
            new_effective_status: self.statuses.after(),
            old_impact: impacts.before(),
            new_impact: impacts.after(),
            match_strategy: is_paired.then_some(MATCH_STRATEGY),
            match_confidence: is_paired.then_some(1),
            field_changes: self.field_changes(),
            before: nodes.before(),
            after: nodes.after(),
        }
        .serialize(serializer)
    }
}
