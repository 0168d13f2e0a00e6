//! One check of a threshold that did not hold, and what is behind it.

use std::borrow::Cow;

use crate::base::text::clip;
use crate::engine::place::Place;
use crate::engine::scope::JudgedRequirement;
use crate::engine::scoped_finding::ScopedFinding;

const MAX_PLACE_BYTES: usize = 200;

#[derive(Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Failure<'a> {
    pub message: String,
    /// The ids of the first requirements behind it, in document order. Where findings are counted,
    /// each id is followed by the finding's place and target.
    pub controls: Vec<Cow<'a, str>>,
    /// How many are behind it in all.
    pub control_count: usize,
}

impl<'a> Failure<'a> {
    /// How many requirements a failure names, and how many entries of one id fail by name.
    pub const MAX_CONTROLS: usize = 20;

    pub fn into_owned(self) -> Failure<'static> {
        let controls = self.controls.into_iter().map(|it| it.into_owned().into()).collect();
        Failure { message: self.message, controls, control_count: self.control_count }
    }

    pub(super) fn new(
        message: String,
        behind: impl IntoIterator<Item = JudgedRequirement<'a>>,
    ) -> Self {
        Self::naming(message, behind, |judged| judged.requirement.id().into())
    }

    pub(super) fn of_findings(
        message: String,
        behind: impl IntoIterator<Item = ScopedFinding<'a>>,
    ) -> Self {
        Self::naming(message, behind, |finding| with_place(&finding).into())
    }

    fn naming<T>(
        message: String,
        behind: impl IntoIterator<Item = T>,
        name: impl Fn(T) -> Cow<'a, str>,
    ) -> Self {
        let mut behind = behind.into_iter();
        let controls: Vec<_> = behind.by_ref().take(Self::MAX_CONTROLS).map(name).collect();
        Self { message, control_count: controls.len() + behind.count(), controls }
    }
}

/// Such as `G304 at src/load.go:12 in shop`.
fn with_place(scoped: &ScopedFinding<'_>) -> String {
    let place = Place::of(scoped.finding).to_string();
    let target = scoped.finding.target().filter(|target| !target.is_local_path());
    let mut text = scoped.judged.requirement.id().to_owned();
    for (word, name) in [(" at ", place.as_str()), (" in ", target.map_or("", |it| &it.name))] {
        if !name.is_empty() {
            text.push_str(word);
            text.push_str(&clip(name, MAX_PLACE_BYTES));
        }
    }
    text
}
