//! Counts and the compliance figure, by group, and against a gate.

use indexmap::IndexSet;

use super::amending::Amendments;
use super::error::Error;
use super::fleet::{self, Batch, Wanted};
use super::notice::Notice;
use super::subject::{Description, Named};
use super::threshold::{Thresholds, Verdict};
use crate::engine::evidence::Feeds;
use crate::engine::figures::Figures;
use crate::engine::groups::{Group, GroupBy, GroupCounts};
use crate::engine::search::Scopes;
use crate::model::ScannerScore;
use crate::workspace::Files;

pub struct Request<'a> {
    pub named: &'a Named<'a>,
    pub amendments: &'a Amendments<'a>,
    pub group_by: Option<GroupBy>,
    pub thresholds: Option<&'a Thresholds>,
}

pub struct Answer {
    pub figures: Figures,
    pub scanner_scores: Vec<ScannerScore>,
    pub groups: Option<Vec<Group>>,
    pub verdict: Option<Verdict<'static>>,
    pub notices: Vec<Notice>,
    pub amendment_notices: Vec<Notice>,
    pub description: Description,
}

#[derive(Default)]
struct Tally {
    figures: Figures,
    groups: GroupCounts,
    /// Each with the position of its scan.
    scanner_scores: Vec<(usize, ScannerScore)>,
    evidence_ages: IndexSet<String>,
    index_trouble: Option<String>,
    unknown_severities: usize,
}

impl fleet::Tally for Tally {
    fn absorb(&mut self, later: Self) {
        self.figures.merge(&later.figures);
        self.groups.merge(later.groups);
        self.scanner_scores.extend(later.scanner_scores);
        self.evidence_ages.extend(later.evidence_ages);
        self.index_trouble = self.index_trouble.take().or(later.index_trouble);
        self.unknown_severities += later.unknown_severities;
    }
}

impl Request<'_> {
    pub fn assess(&self, files: &dyn Files, feeds: &dyn Feeds) -> Result<Answer, Error> {
        let detail = Thresholds::detail(self.thresholds);
        // A threshold is judged on all the scans at once.
        if self.thresholds.is_none()
            && let Some(fleet) = self.named.fleet(files, feeds, self.amendments, detail)
        {
            let mut folded = fleet.fold(&Wanted::<()>::rows(0), &|batch, _| self.tally(batch))?;
            let (trouble, unknown) =
                (folded.tally.index_trouble.take(), folded.tally.unknown_severities);
            let description =
                self.named.describe_fleet(folded.scans, folded.left_out, trouble, unknown)?;
            return Ok(self.answer(folded.tally, folded.amendment_notices, description));
        }
        let mut subject = self.named.open(files, detail)?;
        let amendment_notices = subject.amend(files, self.amendments)?;
        let scopes = Scopes { current: subject.scope(files.now(), feeds), base: None };
        let batch = Batch { scopes, inventories: &[], positions: &[] };
        let scope = &batch.scopes.current;
        let verdict = self.thresholds.map(|thresholds| thresholds.judge(scope)).transpose()?;
        Ok(Answer {
            verdict: verdict.map(|verdict| verdict.failing_on(&subject.gaps()).into_owned()),
            ..self.answer(self.tally(&batch), amendment_notices, subject.describe(scope))
        })
    }

    fn tally(&self, batch: &Batch<'_>) -> Tally {
        let scope = &batch.scopes.current;
        let groups = |by| GroupCounts::of(scope, by, &|document| batch.turn_of(document));
        let scores = scope.baselines().iter().filter_map(|scoped| {
            Some((batch.turn_of(scoped.document), scoped.baseline.scanner_score()?))
        });
        Tally {
            figures: Figures::of(scope),
            groups: self.group_by.map(groups).unwrap_or_default(),
            scanner_scores: scores.collect(),
            evidence_ages: scope.evidence().ages().into_iter().collect(),
            index_trouble: scope.evidence().trouble(),
            unknown_severities: scope.open_of_unknown_severity(),
        }
    }

    fn answer(
        &self,
        tally: Tally,
        amendment_notices: Vec<Notice>,
        description: Description,
    ) -> Answer {
        let Tally { figures, groups, mut scanner_scores, evidence_ages, .. } = tally;
        let groups = self.group_by.map(|_| groups.into_groups());
        let mut notices: Vec<_> = evidence_ages.into_iter().map(Notice::EvidenceAge).collect();
        // Where nothing applies, a compliance of 0 must not be read as failure.
        if figures.counts.scored() == 0 {
            notices.push(Notice::NothingScored);
        } else if groups.iter().flatten().any(|group| group.counts.scored() == 0) {
            notices.push(Notice::UnscoredGroup);
        }
        scanner_scores.sort_by_key(|&(position, _)| position);
        let scanner_scores = scanner_scores.into_iter().map(|(_, score)| score).collect();
        Answer {
            figures,
            scanner_scores,
            groups,
            verdict: None,
            notices,
            amendment_notices,
            description,
        }
    }
}
