//! What a baseline keeps of its findings, under `extensions.passthrough.findings`.
//!
//! Beside `version` and `rows` it may have `targets`, each with a `name` and perhaps a `component`, and for
//! a scan that is not complete a `coverage` with its `state`, its `reason` and the `files` that were not
//! read.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::fingerprint::hash_parts;
use crate::input::json::Node;
use crate::model::coverage::Coverage;

const VERSION: u32 = 1;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a, Rows: Default + Deserialize<'de>"))]
pub struct StoredFindings<'a, Rows> {
    version: u32,
    /// Left out where the baseline's `component` label or the only component says the same.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub targets: Option<Vec<StoredTarget<'a>>>,
    #[serde(skip_serializing_if = "Coverage::is_complete")]
    pub coverage: Coverage,
    /// A line for each requirement: its [`requirement_checksum`], and then its rows.
    pub rows: Rows,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct StoredTarget<'a> {
    pub name: Cow<'a, str>,
    /// The name of the component that describes the target, if that is not the same.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub component: Option<Cow<'a, str>>,
}

impl<'a, Rows> StoredFindings<'a, Rows> {
    pub fn new(targets: Option<Vec<StoredTarget<'a>>>, coverage: Coverage, rows: Rows) -> Self {
        Self { version: VERSION, targets, coverage, rows }
    }

    pub fn is_known_version(&self) -> bool {
        self.version == VERSION
    }
}

/// A hash of all that a requirement's rows lean on. It ties them to the requirement wherever that is
/// moved, and unties them once it is edited. Prose, statuses and overrides may change freely.
pub fn requirement_checksum(requirement: Node<'_>) -> String {
    fn texts<'a, const N: usize>(object: Node<'a>, names: [&str; N]) -> [&'a str; N] {
        names.map(|name| object.str(name).unwrap_or_default())
    }

    // Another program may spell the same number differently.
    let number = |node: Option<Node<'_>>| node.and_then(Node::as_f64).unwrap_or(-1.0);
    let place = requirement.get("sourceLocation");
    let line = number(place.and_then(|place| place.get("line")));
    let numbers = format!("{} {line}", number(requirement.get("impact")));
    let results = requirement.list("results");
    let packages = requirement.list("affectedPackages");
    let parts = texts(requirement, ["id", "severity"])
        .into_iter()
        .chain([numbers.as_str()])
        .chain(place.and_then(|place| place.str("ref")))
        .chain(results.flat_map(|result| texts(result, ["codeDesc", "resourceId"])))
        .chain(packages.flat_map(|package| texts(package, ["name", "version", "purl"])));
    format!("{:08x}", hash_parts(parts) >> 32)
}
