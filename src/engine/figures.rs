//! What stands behind a compliance percentage. The figures of several scopes add up to those of all.

use indexmap::IndexMap;

use super::counts::{Counts, Percent};
use super::scope::{JudgedRequirement, Scope};
use super::status;
use crate::base::vocabulary::Vocabulary;
use crate::model::Status;

#[derive(Default)]
pub struct Figures {
    pub counts: Counts,
    without_agent: Counts,
    results: [usize; Status::ALL.len()],
    overridden: usize,
    by_agent: usize,
    expired_by_agent: usize,
}

/// The figures behind a compliance percentage. Flatten it into a reply.
#[derive(serde::Serialize)]
pub struct Breakdown {
    scored: Scored,
    /// Single results by their own status, before any override.
    results: IndexMap<Status, usize>,
    /// Requirements whose status comes from an override.
    overridden: usize,
}

#[derive(serde::Serialize)]
struct Scored {
    passed: usize,
    of: usize,
}

/// How much of a figure rests on overrides that an AI agent drafted.
#[derive(Debug, Clone, Copy, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub struct AgentOverrides {
    /// All of them, expired and superseded ones too.
    pub count: usize,
    /// How many of `count` have expired.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expired: Option<usize>,
    /// Compliance as it is, less what it would be without them.
    pub compliance_delta: Percent,
}

impl Figures {
    pub fn of(scope: &Scope<'_>) -> Self {
        let documents = || scope.documents().iter();
        let counts = scope.requirements().collect();
        let mut results = [0; Status::ALL.len()];
        for &status in Status::ALL {
            results[status as usize] = documents().map(|it| it.results().of(status) as usize).sum();
        }
        let decided = documents().filter(|document| !document.decisions().is_empty());
        let overridden = decided
            .flat_map(|document| document.requirements())
            .filter(|it| status::overridden_status(it.decisions(), scope.now).is_some())
            .count();
        let by_agent = documents().map(|document| document.agent_override_count()).sum();
        let expired_by_agent = documents()
            .flat_map(|document| document.agent_overrides())
            .filter(|decision| !status::is_live(decision, scope.now))
            .count();
        let without_agent = if by_agent == 0 {
            counts
        } else {
            scope.requirements().map(|finding| without_agent(finding, scope)).collect()
        };
        Self { counts, without_agent, results, overridden, by_agent, expired_by_agent }
    }

    pub fn merge(&mut self, other: &Self) {
        self.counts.merge(&other.counts);
        self.without_agent.merge(&other.without_agent);
        for (sum, count) in self.results.iter_mut().zip(other.results) {
            *sum += count;
        }
        self.overridden += other.overridden;
        self.by_agent += other.by_agent;
        self.expired_by_agent += other.expired_by_agent;
    }

    pub fn breakdown(&self) -> Breakdown {
        let (passed, of) = (self.counts.with_status(Status::Passed), self.counts.scored());
        Breakdown {
            scored: Scored { passed, of },
            results: Status::ALL.iter().map(|&it| (it, self.results[it as usize])).collect(),
            overridden: self.overridden,
        }
    }

    pub fn agent_overrides(&self) -> AgentOverrides {
        let delta = self.counts.compliance().0 - self.without_agent.compliance().0;
        AgentOverrides {
            count: self.by_agent,
            expired: Some(self.expired_by_agent).filter(|&count| count > 0),
            compliance_delta: Percent::rounded(delta),
        }
    }
}

fn without_agent<'a>(
    mut finding: JudgedRequirement<'a>,
    scope: &Scope<'_>,
) -> JudgedRequirement<'a> {
    let requirement = finding.requirement;
    let others = requirement.decisions().iter().filter(|decision| !decision.by_agent);
    finding.effective.status =
        status::status(requirement.results(), requirement.impact(), others, scope.now);
    finding
}
