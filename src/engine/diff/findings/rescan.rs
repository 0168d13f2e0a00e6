//! Whether the new scan looked where an old finding was. Only then does its silence mean a fix.
//!
//! It did not if it lacks the target, failed or is partial there, could not read the file, skipped the
//! rule, or lacks one of the target's baselines. Nor did it if it lists what passes and lacks the check.

use hashbrown::{HashMap, HashSet};

use super::checkout::Checkouts;
use super::partners::Candidate;
use super::scans::Scans;
use super::targets::{TargetGroup, TargetPairs, targets_of};
use crate::model::finding::{Location, file_name, is_same_file, plain_path};
use crate::model::{Baseline, ComponentType, Coverage, Status};

/// What the new side did in each group of targets, and what the old side had there.
pub struct Rescan<'a> {
    groups: HashMap<TargetGroup, Group<'a>>,
}

#[derive(Default)]
struct Group<'a> {
    is_scanned: bool,
    /// Some part of it was not scanned, and nothing says which.
    has_unknown_gap: bool,
    /// The files that were not scanned whole, by their names.
    unread_files: HashMap<String, Vec<String>>,
    /// For each rule that the new side reports, whether any of its findings has a verdict.
    rules: HashMap<&'a str, bool>,
    old_baselines: HashSet<BaselineName<'a>>,
    /// Those that the new side has too, by name or by a rule of theirs.
    repeated_baselines: HashSet<BaselineName<'a>>,
    /// The old baselines that list what passes, and so would list a check that was fixed.
    old_checklists: HashSet<BaselineName<'a>>,
}

type BaselineName<'a> = (&'a str, Option<&'a str>);

fn name_of(baseline: Baseline<'_>) -> BaselineName<'_> {
    (baseline.name(), baseline.title())
}

impl<'a> Rescan<'a> {
    pub fn new(old: &Scans<'a>, new: &Scans<'a>, targets: &TargetPairs<'a>) -> Self {
        let mut groups: HashMap<_, Group<'a>> = HashMap::new();
        for &baseline in &new.baselines {
            for target in targets_of(baseline) {
                groups.entry(targets.new_group(target)).or_default().add_new(baseline);
            }
        }
        for judged in &new.findings {
            let group = groups.entry(targets.new_group(judged.finding.target())).or_default();
            let has_verdict = !matches!(judged.status, Status::NotReviewed | Status::Error);
            *group.rules.entry(judged.finding.requirement().id()).or_default() |= has_verdict;
        }
        for &baseline in &old.baselines {
            for target in targets_of(baseline) {
                let group = groups.entry(targets.old_group(target)).or_default();
                group.old_baselines.insert(name_of(baseline));
                group.is_scanned &= target.is_none_or(|it| !targets.missing.contains(it));
            }
        }
        for judged in &old.findings {
            let finding = judged.finding;
            let group = groups.entry(targets.old_group(finding.target())).or_default();
            if group.rules.contains_key(finding.requirement().id()) {
                group.repeated_baselines.insert(name_of(finding.baseline()));
            }
            if finding.reported_status() == Status::Passed {
                group.old_checklists.insert(name_of(finding.baseline()));
            }
        }
        Self { groups }
    }

    pub fn covers(&self, old: &Candidate<'a>, checkouts: &Checkouts) -> bool {
        let Some(group) = self.groups.get(&old.group) else { return false };
        let (requirement, baseline) =
            (old.judged.finding.requirement(), old.judged.finding.baseline());
        let is_baseline_dropped =
            group.old_baselines.len() > 1 && !group.repeated_baselines.contains(&name_of(baseline));
        let is_rule_run = group.rules.get(requirement.id()).copied().unwrap_or_else(|| {
            // A file, a page, a port, a package or a cloud resource can go away and take its finding
            // along. A host's check stays, whichever resource it names.
            let target = old.judged.finding.target();
            let can_vanish = match old.location {
                None => false,
                Some(Location::Resource(_)) => {
                    target.is_some_and(|it| it.kind != ComponentType::Host)
                }
                Some(Location::File { .. } | Location::Url(_) | Location::Port { .. }) => true,
            };
            can_vanish
                || requirement.is_vulnerability()
                || old.package.is_some()
                || !group.old_checklists.contains(&name_of(baseline))
        });
        let path = old.location.as_ref().and_then(Location::path);
        group.is_scanned && !is_baseline_dropped && is_rule_run && group.has_read(path, checkouts)
    }
}

impl<'a> Group<'a> {
    fn add_new(&mut self, baseline: Baseline<'a>) {
        self.is_scanned = true;
        self.repeated_baselines.insert(name_of(baseline));
        match baseline.coverage() {
            Coverage::Complete => {}
            Coverage::Partial { files, .. } if !files.is_empty() => {
                for path in files.iter().map(|path| plain_path(path.into())) {
                    self.unread_files
                        .entry_ref(file_name(&path))
                        .or_default()
                        .push(path.to_string());
                }
            }
            Coverage::Partial { .. } | Coverage::Failed { .. } => self.has_unknown_gap = true,
        }
    }

    fn has_read(&self, old_path: Option<&str>, checkouts: &Checkouts) -> bool {
        let Some(old_path) = old_path else {
            return !self.has_unknown_gap && self.unread_files.is_empty();
        };
        let is_it = |unread: &String| {
            is_same_file(old_path, unread)
                || checkouts.within_old(old_path) == checkouts.within_new(unread)
        };
        let of_same_name = self.unread_files.get(file_name(old_path));
        !self.has_unknown_gap && !of_same_name.is_some_and(|unread| unread.iter().any(is_it))
    }
}
