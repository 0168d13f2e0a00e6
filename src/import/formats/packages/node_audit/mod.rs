//! The audits of npm, pnpm and Yarn, which all print what npm's registry answers: one requirement
//! for each advisory, and one finding for each version of a package that it affects.
//!
//! The totals differ from the tools' own, which count paths or, from npm 7 on, also the packages that depend
//! on a vulnerable one. Neither npm 7 and later nor Yarn 4 give CVEs. Yarn 4 lists deprecations as
//! advisories, so they are findings too.

mod advisory;
pub mod npm;
pub mod yarn;

use indexmap::IndexMap;

use self::advisory::Exposure;
use crate::base::text::counted;
use crate::import::build::{Baseline, Results, Tool, requirements_by_rule};
use crate::import::{ConvertError, Job};
use crate::input::json::Node;
use crate::model::Coverage;

/// What an audit has said so far.
#[derive(Default)]
struct Audit<'a> {
    /// By the registry's number, the package and its version. Reports repeat these for each path.
    exposures: IndexMap<(&'a str, &'a str, Option<&'a str>), Exposure<'a>>,
    /// How many vulnerabilities the report's own summary counts.
    counted: usize,
    coverage: Coverage,
}

impl<'a> Audit<'a> {
    fn add(&mut self, exposures: impl IntoIterator<Item = Exposure<'a>>) {
        for exposure in exposures {
            let key = (exposure.advisory.number, exposure.advisory.package, exposure.version);
            self.exposures.entry(key).or_insert(exposure);
        }
    }

    /// Notes the `vulnerabilities` of a summary, which has a count for each severity.
    fn add_summary(&mut self, summary: Option<Node<'_>>) {
        let counts = summary.and_then(|it| it.get("vulnerabilities")).into_iter();
        let counts = counts.flat_map(Node::members).filter(|&(name, _)| name != "total");
        let counts = counts.filter_map(|(_, count)| count.number_text()?.parse().ok());
        self.counted = counts.fold(self.counted, usize::saturating_add);
    }

    fn fall_short(&mut self, coverage: Coverage) {
        self.coverage = std::mem::take(&mut self.coverage).or_worse(coverage);
    }

    fn into_results(mut self, tool: &'static str, job: &Job) -> Result<Results<'a>, ConvertError> {
        // The summary counts paths or dependents, so only against an empty list does it prove anything.
        if self.exposures.is_empty() && self.counted > 0 {
            self.fall_short(Coverage::partial(format!(
                "The report counts {} and lists no advisory; audit again without a lowest level or ignored advisories.",
                counted(self.counted, "finding")
            )));
        }
        let requirements = requirements_by_rule(
            self.exposures.values(),
            &job.allowance,
            |exposure| exposure.advisory.id(),
            |exposure| Ok(exposure.finding()),
            |rule| Ok(rule.worst.advisory.requirement()),
        )?;
        let baseline = Baseline::new(tool, requirements).coverage(self.coverage);
        Ok(Results::new(Tool::named(tool), [], [baseline]))
    }
}
