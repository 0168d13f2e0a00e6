//! The findings that a filter admits, among the current scans and what has gone since the base.

use super::history::History;
use crate::engine::evidence::InformedScope;
use crate::engine::filter::{Filter, Gaps};
use crate::engine::merging::{MergedFinding, merge};
use crate::engine::scoped_finding::ScopedFinding;

/// The scans that a question is about, and the earlier ones that they are held against.
pub struct Scopes<'a> {
    pub current: InformedScope<'a>,
    pub base: Option<InformedScope<'a>>,
}

pub struct Selection<'a> {
    /// The worst first.
    pub matches: Vec<MergedFinding<'a>>,
    /// The current findings of which the filter cannot say whether they match.
    pub gaps: Option<Gaps<ScopedFinding<'a>>>,
}

impl<'a> Scopes<'a> {
    /// Every current finding. With a base each has its state and age, and there is a history.
    pub fn findings(&'a self) -> (Vec<ScopedFinding<'a>>, Option<History<'a>>) {
        let mut findings: Vec<_> = self.current.findings().collect();
        let history =
            self.base.as_ref().map(|base| History::trace(&mut findings, &self.current, base));
        (findings, history)
    }

    /// `gone` are findings of the base, which are listed beside the current ones.
    pub fn select(
        &'a self,
        filter: &Filter,
        current: &[ScopedFinding<'a>],
        gone: &[ScopedFinding<'a>],
    ) -> Selection<'a> {
        let mut matches = admitted(filter, current, &self.current);
        if let Some(base) = &self.base {
            matches.extend(admitted(filter, gone, base));
        }
        matches.sort_by_key(rank_of);
        Selection { matches, gaps: Gaps::of_findings(filter, current, &self.current) }
    }

    /// The scope that a selected finding is in.
    pub fn scope_of(&self, finding: &ScopedFinding<'_>) -> &InformedScope<'a> {
        self.base.as_ref().filter(|_| finding.is_gone()).unwrap_or(&self.current)
    }
}

/// The worst comes first, and of those the open ones.
pub fn rank_of(finding: &MergedFinding<'_>) -> (u8, u64) {
    (finding.worst.severity() as u8, (!finding.worst.status().is_failing()).into())
}

fn admitted<'a>(
    filter: &Filter,
    findings: &[ScopedFinding<'a>],
    scope: &'a InformedScope<'a>,
) -> Vec<MergedFinding<'a>> {
    let admitted = findings.iter().filter(|finding| filter.admits_finding(finding, scope));
    merge(admitted.copied(), scope.evidence())
}
