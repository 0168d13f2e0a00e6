//! Putting the open findings into items, and the items into order.

use std::ops::Range;

use indexmap::{IndexMap, IndexSet};

use super::category::{Category, Tally};
use super::choices::{By, Order};
use super::danger::{Basis, Danger, Kev};
use super::group::{Group, Threat};
use super::item::Item;
use super::keys::{Key, file_or_url};
use super::upgrade::{LaterFixes, has_fix};
use crate::base::text::{counted, quoted};
use crate::engine::evidence::{Evidence, InformedScope};
use crate::engine::file_names::FileNames;
use crate::engine::merging::{MergedFinding, merge};
use crate::engine::scoped_finding::ScopedFinding;
use crate::model::Severity;

pub struct Triage<'a> {
    evidence: Evidence<'a>,
    by: By,
    order: Order,
    /// In the order of the documents.
    open: Vec<MergedFinding<'a>>,
    later_fixes: LaterFixes<'a>,
    /// In the order of their rank.
    groups: IndexMap<Key<'a>, Group<'a>>,
    pub tally: Tally,
    pub basis: Basis,
    /// The ids of findings that are in no item, though they are known to be exploited.
    exploited_unlisted: IndexSet<&'a str>,
}

impl<'a> Triage<'a> {
    pub fn new(scope: &'a InformedScope<'_>, by: By, order: Order, least: Severity) -> Self {
        Self::among(scope, scope.findings(), by, order, least)
    }

    /// Ranks only these of the scope's findings.
    pub fn among(
        scope: &'a InformedScope<'_>,
        findings: impl Iterator<Item = ScopedFinding<'a>>,
        by: By,
        order: Order,
        least: Severity,
    ) -> Self {
        let mut triage = Self {
            evidence: scope.evidence(),
            by,
            order,
            open: Vec::new(),
            later_fixes: LaterFixes::default(),
            groups: IndexMap::new(),
            tally: Tally::default(),
            basis: Basis::default(),
            exploited_unlisted: IndexSet::new(),
        };
        let open = triage.tally_and_keep_open(scope, findings, least);
        triage.group(&open);
        if by == By::Package {
            triage.later_fixes = LaterFixes::among(&open);
        }
        triage.open = open;
        triage.groups.sort_unstable_by(|a_key, a, b_key, b| {
            let by_danger = || {
                let danger = b.threat.danger.rank(&a.threat.danger);
                danger.then(b.findings.cmp(&a.findings)).then_with(|| a_key.cmp(b_key))
            };
            match order {
                Order::Danger => by_danger(),
                Order::Clears => b.clears.cmp(&a.clears).then_with(by_danger),
            }
        });
        triage
    }

    pub fn total(&self) -> usize {
        self.groups.len()
    }

    /// The item of this rank, from 0.
    pub fn item(&self, rank: usize) -> Option<Item<'_>> {
        let (key, group) = self.groups.get_index(rank)?;
        let members: Vec<_> = group.members.iter().flat_map(|it| &self.open[it.clone()]).collect();
        let mut item = Item::new(key, group, &members, self.evidence, &self.later_fixes);
        item.clears =
            (self.by == By::Package || self.order == Order::Clears).then_some(group.clears);
        Some(item)
    }

    /// What a reader of the ranking has to know besides.
    pub fn remarks(&self) -> Vec<String> {
        let mut remarks = Vec::new();
        if let Some(first) = self.exploited_unlisted.first() {
            let more = match self.exploited_unlisted.len() - 1 {
                0 => String::new(),
                more => format!(" and {more} more"),
            };
            remarks.push(format!("Known to be exploited, but left out: {}{more}.", quoted(first)));
        }
        if self.tally.ungrouped > 0 {
            let findings = counted(self.tally.ungrouped, "open finding");
            remarks.push(format!(
                "No {} is known for {findings}; by=vulnerability has them all.",
                self.by
            ));
        }
        let dangers = || self.groups.values().map(|group| &group.threat.danger);
        let unscored = dangers().filter(|danger| danger.ranks_low_for_want_of_epss());
        let grave = unscored.filter(|danger| danger.severity.is_at_least(Severity::High)).count();
        if self.order == Order::Danger && grave > 0 && dangers().any(|it| it.epss.is_some()) {
            let items = counted(grave, "high or critical item");
            remarks.push(format!("With no EPSS score, {items} rank after all that have one."));
        }
        if dangers().any(|danger| danger.kev == Kev::Unknown) {
            let advice = if self.evidence.index_has_kev() {
                ""
            } else {
                " The knowledge index has no KEV feed; `hdf kb sync kev` loads it."
            };
            remarks
                .push(format!("Where exploitation is unknown, that does not mean safe.{advice}"));
        }
        remarks
    }

    fn tally_and_keep_open(
        &mut self,
        scope: &'a InformedScope<'_>,
        findings: impl Iterator<Item = ScopedFinding<'a>>,
        least: Severity,
    ) -> Vec<MergedFinding<'a>> {
        let reports = findings.filter(|it| Category::of(it, least, scope.now).is_some());
        let mut open = Vec::new();
        let mut left_out = Vec::new();
        for merged in merge(reports, self.evidence) {
            let Some(category) = Category::of(&merged.worst, least, scope.now) else { continue };
            self.tally.add(category);
            if category == Category::Open {
                open.push(merged);
            } else {
                left_out.push(merged);
            }
        }
        for alike in left_out.chunk_by(are_alike) {
            self.note_unlisted(&alike[0]);
        }
        open
    }

    fn note_unlisted(&mut self, merged: &MergedFinding<'a>) {
        if merged.reports().any(|report| self.evidence.is_exploited(&report.judged)) {
            self.exploited_unlisted.insert(merged.worst.judged.requirement.id());
        }
    }

    fn group(&mut self, open: &[MergedFinding<'a>]) {
        let in_files = if self.by == By::File { open } else { &[] };
        let file_names = FileNames::among(in_files.iter().filter_map(file_or_url));
        let mut start = 0;
        for alike in open.chunk_by(are_alike) {
            let positions = start..start + alike.len();
            start = positions.end;
            let ungrouped = match self.by {
                By::Vulnerability => self.group_by_vulnerability(alike, &positions),
                By::Weakness => self.group_by_weakness(alike, &positions),
                By::Package => self.group_each(alike, positions, Key::of_package),
                By::File => self.group_each(alike, positions, |it| Key::of_file(it, &file_names)),
            };
            if ungrouped > 0 {
                self.tally.ungrouped += ungrouped;
                self.note_unlisted(&alike[0]);
            }
        }
    }

    /// This and the next two return how many of the findings belong to no item.
    fn group_by_vulnerability(
        &mut self,
        alike: &[MergedFinding<'a>],
        positions: &Range<usize>,
    ) -> usize {
        let clears = alike.iter().filter(|merged| has_fix(merged)).count();
        for threat in self.threats(&alike[0]) {
            let key = match &threat.worst {
                Some((_, advisory)) => Key::Advisory(advisory.clone()),
                None => Key::of_rule(&alike[0].worst.judged),
            };
            self.groups.entry(key).or_default().add(positions.clone(), clears, &threat);
        }
        0
    }

    fn group_by_weakness(
        &mut self,
        alike: &[MergedFinding<'a>],
        positions: &Range<usize>,
    ) -> usize {
        let of_reports =
            alike[0].reports().map(|it| self.evidence.weaknesses(it.judged.requirement));
        let weaknesses: Vec<_> = of_reports.flatten().collect();
        if weaknesses.is_empty() {
            return alike.len();
        }
        let threat = self.whole_threat(&alike[0]);
        let clears = alike.iter().filter(|merged| has_fix(merged)).count();
        for key in weaknesses.into_iter().map(Key::Weakness) {
            self.groups.entry(key).or_default().add(positions.clone(), clears, &threat);
        }
        0
    }

    fn group_each(
        &mut self,
        alike: &[MergedFinding<'a>],
        positions: Range<usize>,
        key_of: impl Fn(&MergedFinding<'a>) -> Option<Key<'a>>,
    ) -> usize {
        let (mut threat, mut ungrouped) = (None, 0);
        for (position, merged) in positions.zip(alike) {
            let Some(key) = key_of(merged) else {
                ungrouped += 1;
                continue;
            };
            let threat = threat.get_or_insert_with(|| self.whole_threat(merged));
            let clears = usize::from(has_fix(merged));
            self.groups.entry(key).or_default().add(position..position + 1, clears, threat);
        }
        ungrouped
    }

    /// One for each advisory of each report, or one for a report that has none.
    fn threats(&mut self, merged: &MergedFinding<'a>) -> Vec<Threat<'a>> {
        let mut threats = Vec::new();
        for report in merged.reports() {
            let ids = self.evidence.advisories(report.judged.requirement);
            let severity = merged.worst.severity();
            let dangers = Danger::of_each(report, severity, &ids, self.evidence, &mut self.basis);
            let mut ids = ids.into_iter();
            threats.extend(dangers.into_iter().map(|danger| Threat::new(danger, ids.next())));
        }
        threats
    }

    /// For an item that holds all of a finding's advisories.
    fn whole_threat(&mut self, merged: &MergedFinding<'a>) -> Threat<'a> {
        let mut whole = Threat::default();
        for Threat { danger, worst } in self.threats(merged) {
            whole.merge(&Threat::new(danger.of_whole_finding(), worst.map(|(_, id)| id)));
        }
        whole
    }
}

/// Whether two findings differ only in their place, so that their evidence is looked up once.
fn are_alike(first: &MergedFinding<'_>, second: &MergedFinding<'_>) -> bool {
    let rating = |it: &MergedFinding<'_>| (it.worst.judged.key(), it.worst.severity());
    first.others.is_empty() && second.others.is_empty() && rating(first) == rating(second)
}
