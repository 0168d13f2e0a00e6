//! Sharing out a scope's requirements among many clauses in one pass, so that a threshold with a
//! thousand rules does not read the scan a thousand times.

use super::clauses::Clause;
use super::condition::Candidate;
use super::gaps::ScopedClause;
use super::names::NameIndex;
use crate::engine::evidence::InformedScope;
use crate::engine::scope::JudgedRequirement;

/// For each of some clauses, the requirements that it could admit or be undecided about, as wholes
/// or by any of their findings.
pub struct Shortlists<'a> {
    /// `None` where a clause rules out nothing by name.
    named: Vec<Option<Vec<JudgedRequirement<'a>>>>,
    /// Those that lack the data of any of the clauses.
    lacking: Vec<JudgedRequirement<'a>>,
}

impl<'a> Shortlists<'a> {
    pub fn new<'c>(
        clauses: impl Iterator<Item = Option<&'c Clause>>,
        scope: &'a InformedScope<'_>,
    ) -> Self {
        let (mut index, mut named) = (NameIndex::default(), Vec::new());
        let mut one_of_each_field: Vec<&Clause> = Vec::new();
        for (number, clause) in clauses.enumerate() {
            let keyed = clause.and_then(|clause| Some((clause, clause.keys()?)));
            named.push(keyed.as_ref().map(|_| Vec::new()));
            if let Some((clause, keys)) = keyed {
                for key in keys {
                    index.add(key, number);
                }
                if one_of_each_field.iter().all(|it| it.field.name != clause.field.name) {
                    one_of_each_field.push(clause);
                }
            }
        }

        let mut lists = Self { named, lacking: Vec::new() };
        let fields: Vec<_> =
            one_of_each_field.into_iter().map(|it| ScopedClause::new(it, scope)).collect();
        for judged in scope.requirements().take_while(|_| !fields.is_empty()) {
            let candidate = Candidate::of_requirement(&judged, scope);
            if fields.iter().any(|field| field.lacks_data(&candidate)) {
                lists.lacking.push(judged);
                continue;
            }
            for number in index.look_up(&candidate) {
                lists.named[number].iter_mut().for_each(|list| list.push(judged));
            }
        }
        lists
    }

    /// In the order of the scope. `None` stands for all of it.
    pub fn of(&self, number: usize) -> Option<Vec<JudgedRequirement<'a>>> {
        let mut list = [self.named[number].as_deref()?, &self.lacking].concat();
        list.sort_by_key(JudgedRequirement::key);
        Some(list)
    }
}
