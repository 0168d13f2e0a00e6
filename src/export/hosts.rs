//! Dividing the results of a fleet into those of each host.

use std::path::Path;

use indexmap::IndexMap;

use super::input::{Results, SelectedBaseline};
use crate::base::time::Timestamp;
use crate::engine::scope::{JudgedRequirement, ScopedBaseline};
use crate::engine::status;
use crate::model::{AssetField, ComponentType, Target};

/// What tells one file's host from another's.
#[derive(Clone, PartialEq, Eq, Hash)]
enum HostKey {
    Named(String),
    /// Scans that name no host, or none but `localhost` or the like, may be of different ones. So each
    /// document stands alone.
    Document(usize),
}

impl HostKey {
    fn of(target: Option<&Target<'_>>, baseline: &ScopedBaseline<'_>) -> Self {
        // A folder such as `.` is no name, but it does tell one target of a baseline from another.
        let is_telling = |it: &&Target<'_>| !is_folder(it) || baseline.baseline.targets().len() > 1;
        let is_generic = baseline.baseline.generic_host_name().is_some();
        let Some(target) = target.filter(|it| is_telling(it) && !is_generic) else {
            return Self::Document(baseline.document);
        };
        // To STIG Manager each web site or database on a host is an asset of its own.
        let parts = [AssetField::WEB_OR_DATABASE, AssetField::SITE, AssetField::INSTANCE];
        let parts = parts.map(|field| baseline.baseline.asset_field(field).unwrap_or_default());
        let id = target.derived_component_id();
        Self::Named(if parts[0].is_empty() { id } else { format!("{id}{parts:?}") })
    }
}

impl<'a> Results<'a> {
    /// One part for each host, in the order of the scans. A host of which the filters select nothing
    /// has no part, unless that goes for all of them.
    pub fn by_host(mut self) -> Vec<Self> {
        let now = self.scopes.current.now;
        let (findings, baselines) =
            (std::mem::take(&mut self.findings), std::mem::take(&mut self.baselines));
        let filtered_out = std::mem::take(&mut self.filtered_out);
        let mut parts: IndexMap<HostKey, Self> = IndexMap::new();
        for selected in &baselines {
            let targets = selected.scoped.baseline.targets();
            let hosts = targets.iter().map(Some).chain(targets.is_empty().then_some(None));
            for host in hosts.filter(|&host| self.is_about(selected.scoped, host)) {
                let own = match host {
                    Some(host) if targets.len() > 1 => on_host(selected, host, now),
                    _ => selected.clone(),
                };
                let key = HostKey::of(host, selected.scoped);
                let uuids = match &key {
                    HostKey::Named(id) => self.uuids.within(id),
                    HostKey::Document(position) => self.uuids.within(&position.to_string()),
                };
                let new_part = || Self { host, time: None, uuids, ..self.clone() };
                let part = parts.entry(key).or_insert_with(new_part);
                part.time = part.time.max(own.document.timestamp());
                part.baselines.push(own);
            }
        }
        for merged in findings {
            let key = HostKey::of(merged.worst.finding.target(), merged.worst.judged.baseline);
            if let Some(part) = parts.get_mut(&key) {
                part.findings.push(merged);
            }
        }
        for found in &filtered_out {
            let key = HostKey::of(found.finding.target(), found.judged.baseline);
            if let Some(part) = parts.get_mut(&key) {
                part.filtered_out.push(*found);
            }
        }

        let has_requirements =
            |part: &Self| part.baselines.iter().any(|it| !it.requirements.is_empty());
        let mut parts: Vec<_> = parts.into_values().collect();
        if parts.iter().any(has_requirements) {
            parts.retain(has_requirements);
        }
        if parts.is_empty() { vec![Self { filtered_out, ..self }] } else { parts }
    }

    /// What to call its file: the host, else the scan's file if there is only one. It is not yet safe
    /// to use as a file's name.
    pub fn subject_name(&self) -> Option<&'a str> {
        let first = self.baselines.first().map(|it| it.scoped);
        let may_be_shared = self.scopes.current.documents().len() > 1
            && first.is_some_and(|it| it.baseline.generic_host_name().is_some());
        if let Some(host) = self.host.filter(|host| !is_folder(host) && !may_be_shared) {
            return Some(&host.name);
        }
        let first = first?;
        if self.baselines.iter().any(|it| it.scoped.document != first.document) {
            return None;
        }
        let stem = Path::new(first.source()?).file_stem()?.to_str()?;
        Some(stem.strip_suffix(".hdf").unwrap_or(stem))
    }
}

/// Whether its name only says where the scanner ran. A host keeps its name, whatever that looks like.
pub fn is_folder(target: &Target<'_>) -> bool {
    target.kind != ComponentType::Host && target.is_local_path()
}

/// The requirements that were tested on this host, each with the status that it has there.
fn on_host<'a>(
    selected: &SelectedBaseline<'a>,
    host: &Target<'static>,
    now: Timestamp,
) -> SelectedBaseline<'a> {
    let there = |judged: &JudgedRequirement<'a>| {
        let mut judged = *judged;
        if judged.requirement.findings().len() == 0 {
            return Some(judged);
        }
        let findings =
            judged.findings(now).filter(|it| it.finding.target().is_none_or(|it| it == host));
        let statuses: crate::model::ResultCounts = findings.map(|it| it.status()).collect();
        judged.effective.status = status::worst(&statuses);
        (statuses.total() > 0).then_some(judged)
    };
    let requirements = selected.requirements.iter().filter_map(there).collect();
    SelectedBaseline { scoped: selected.scoped, document: selected.document, requirements }
}
