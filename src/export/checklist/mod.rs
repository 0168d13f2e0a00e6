//! One host's reviews, STIG by STIG. STIG Viewer's two formats and XCCDF are all written from a
//! [`Checklist`].
//!
//! STIG Manager cuts rule ids at 45 characters, and details and comments at 32,767. A checklist that was
//! exported with a filter reads back as a partial scan.

pub mod ckl;
pub mod cklb;
mod ids;
mod rule;
mod stig;
pub mod xccdf;
mod xml;

use hashbrown::HashSet;
use indexmap::IndexSet;

use super::asset::Asset;
use super::format::{ExportError, Written};
use super::input::Results;
use crate::base::text::{one_line, quoted};
use crate::model::{AssetField, MARKING_REMARK_START, Status};
use rule::Rule;
use stig::Stig;

/// STIG Manager cuts a rule's id, and its details and comments, to these lengths.
const MAX_RULE_ID_LENGTH: usize = 45;
const MAX_REVIEW_LENGTH: usize = 32_767;

struct Checklist<'a> {
    asset: Asset<'a>,
    /// The reviewer's comment on the host, and what is missing from the scans or was filtered out.
    remark: String,
    marking: Option<String>,
    /// At least one, and each has a rule.
    stigs: Vec<Stig<'a>>,
}

/// What the first checklist of this host that has filled the field in says, or else the default.
fn asset_field<'a>(results: &Results<'a>, field: AssetField) -> &'a str {
    results.asset_values(field).next().unwrap_or(field.default)
}

fn is_web_or_database(results: &Results<'_>) -> bool {
    let word = asset_field(results, AssetField::WEB_OR_DATABASE).trim();
    word == "1" || word.eq_ignore_ascii_case("true")
}

impl<'a> Checklist<'a> {
    fn of(results: &Results<'a>) -> Result<Self, ExportError> {
        let selected = results.baselines.iter().filter(|it| !it.requirements.is_empty());
        let stigs: Vec<_> = selected.map(|baseline| Stig::of(baseline, results)).collect();
        if stigs.is_empty() {
            return Err(ExportError::refused(
                "no requirement is selected, and this format needs at least one rule",
                "Leave out some of the filters.",
            ));
        }
        let reasons =
            results.baselines.iter().filter_map(|it| it.scoped.baseline.coverage().reason());
        let comments: IndexSet<_> = results.asset_values(AssetField::COMMENT).collect();
        let reasons = reasons.filter(|&reason| !comments.iter().any(|it| it.contains(reason)));
        let mut lines: Vec<_> = comments.iter().map(|&comment| comment.to_owned()).collect();
        lines.extend(reasons.map(|it| format!("The scan did not complete. {it}")));
        lines.extend_from_slice(results.left_out);
        lines.extend(results.filter_remark());
        let (remark, marking) = (lines.join("\n"), results.marking());
        Ok(Self { asset: Asset::of(results), remark, marking, stigs })
    }

    /// For a format that has no field for the marking.
    fn marked_remark(&self) -> String {
        let marking = self.marking.as_deref().map(one_line);
        let marking = marking.map(|it| format!("{MARKING_REMARK_START}{it}\n")).unwrap_or_default();
        format!("{marking}{}", self.remark).trim_end().to_owned()
    }

    fn rules(&self) -> impl Iterator<Item = &Rule<'a>> {
        self.stigs.iter().flat_map(|stig| &stig.rules)
    }

    /// The count of rules, and what any of the formats loses of them.
    fn written(&self) -> Written {
        let mut written = Written::new(self.rules().count(), "rule");
        if !self.asset.is_named_by_scan {
            let name = quoted(&self.asset.name);
            written.notices.push(format!("The scan names no host, so the host is called {name}."));
        }
        if self.rules().any(|rule| rule.requirement_count > 1) {
            written.notices.push(
                "Requirements that share an id are one rule, with the worst of their statuses."
                    .to_owned(),
            );
        }
        written
    }

    /// [`Self::written`], and what keeps STIG Manager from taking all of a checklist.
    fn written_for_stig_manager(&self) -> Written {
        let mut written = self.written();
        let mut seen = HashSet::new();
        for stig in &self.stigs {
            if !stig.has_own_id {
                written.notices.push(format!(
                    "{} has no STIG id, which STIG Manager needs to find its benchmark. \
                     Convert the scan with a stigId label first, such as stigId=RHEL_9_STIG.",
                    quoted(stig.title)
                ));
            }
            if !seen.insert(stig.id) {
                written.notices.push(format!(
                    "{} is in a checklist more than once, and STIG Manager keeps one review of a rule. \
                     Export one scan of each host.",
                    quoted(stig.id)
                ));
            }
        }
        let is_over = |text: &str, max| text.len() > max && text.encode_utf16().count() > max;
        if self.rules().any(|rule| is_over(rule.id, MAX_RULE_ID_LENGTH)) {
            let notice =
                format!("STIG Manager cuts some rule ids to {MAX_RULE_ID_LENGTH} characters.");
            written.notices.push(notice);
        }
        let mut reviews = self.rules().flat_map(|rule| [&rule.details, &rule.comments]);
        if reviews.any(|text| is_over(text, MAX_REVIEW_LENGTH)) {
            written.notices.push(format!(
                "STIG Manager cuts some finding details or comments to {MAX_REVIEW_LENGTH} characters."
            ));
        }
        if self.rules().any(|rule| rule.status == Status::Error) {
            let notice =
                "A checklist has no status for a test that broke, so those rules are open.";
            written.notices.push(notice.to_owned());
        }
        written
    }
}
