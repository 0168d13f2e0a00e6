//! What helps a reader to act on a verdict, or to doubt a pass.

use super::Threshold;
use crate::base::text::{counted, quoted};
use crate::engine::counts::{Counts, Percent};
use crate::engine::evidence::InformedScope;
use crate::engine::filter::{Clause, Shortlists};

/// How many rules are named for an `id` that matches nothing.
const MAX_NAMED_RULES: usize = 5;

impl Threshold {
    /// Whole sentences. They never change the verdict.
    pub fn remarks(&self, scope: &InformedScope<'_>) -> Vec<String> {
        self.missing_passes(scope).into_iter().chain(self.unmatched_ids(scope)).collect()
    }

    fn missing_passes(&self, scope: &InformedScope<'_>) -> Option<String> {
        let minimums = self.policies.iter().filter_map(|policy| policy.compliance.min);
        let min = Percent(minimums.reduce(f64::max)?);
        let counts: Counts = scope.requirements().collect();
        let missing = counts.passes_missing_for(min).filter(|&missing| missing > 0)?;
        let (requirements, verb) =
            (counted(missing, "more requirement"), if missing == 1 { "has" } else { "have" });
        Some(format!("{requirements} {verb} to pass for a compliance of {min}."))
    }

    /// A mistyped id would otherwise be a rule that always holds.
    fn unmatched_ids(&self, scope: &InformedScope<'_>) -> Vec<String> {
        let shortlists = Shortlists::new(self.rules().map(|it| it.filter.asking("id")), scope);
        let asks_in_vain = |number, clause: &Clause| {
            let possible = shortlists.of(number).unwrap_or_else(|| scope.requirements().collect());
            !possible.iter().any(|judged| clause.admits_requirement(judged, scope))
        };
        let mut unmatched = self.rules().enumerate().filter_map(|(number, rule)| {
            asks_in_vain(number, rule.filter.asking("id")?).then_some(rule)
        });
        let named = unmatched.by_ref().take(MAX_NAMED_RULES);
        let mut remarks: Vec<_> = named
            .map(|rule| format!("The id in {} matches no requirement.", quoted(&rule.label)))
            .collect();
        let others = unmatched.count();
        if others > 0 {
            remarks.push(format!("So it is with {}.", counted(others, "more rule")));
        }
        remarks
    }
}
