//! VEX statements to amendments. Each VEX format only reads its statements; what they mean is decided here.
//!
//! A claim reaches no further than it was made. A statement without a product clears nothing. A product is
//! named by its purl, else by its CPE 2.3, else as `pkg:generic/<name>@<version>`. A claim about versions
//! covers only those, and a later statement cancels each version or range that it overlaps. Statements of
//! "affected" are kept in `extensions.passthrough.vexAffected`. One whose date cannot be read counts as
//! lapsed.

mod affected;
mod named;
mod references;
mod reopening;
mod statement;

use jiff::Span;

use self::affected::affected_statements;
pub use self::named::{Named, narrowed_by_hash, narrowest_purl, version_of};
use self::references::references_of;
use self::reopening::cancel_reopened;
use self::statement::UNREADABLE_TIME;
pub use self::statement::{Claim, Statement, Subject, stated_time};
use super::amendments::{Amendments, Evidence, Justification, Milestone, StandaloneOverride};
use super::model::{Identity, StatusOverride, Text, Time, present};
use super::product::Product;
use crate::base::text::{clip, counted, quoted};
use crate::base::vocabulary::Vocabulary;
use crate::engine::amend::EXPIRY_WARNING;
use crate::import::{ConvertError, Job};
use crate::model::{FIX_TO_CONFIRM, OverrideType, Status};

/// A VEX document of any format.
#[derive(Default)]
pub struct Vex<'a> {
    /// The document's own address.
    pub id: Option<Text<'a>>,
    pub author: Option<Text<'a>>,
    pub role: Option<Text<'a>>,
    pub time: Option<Time>,
    pub statements: Vec<Statement<'a>>,
}

impl Vex<'_> {
    /// The amendments, and how many actionable statements name no product or were cancelled. `format` is the
    /// converter's name and `label` its name for people.
    pub fn into_product(
        mut self,
        format: &str,
        label: &str,
        job: &mut Job,
    ) -> Result<(Product, usize), ConvertError> {
        let document_time = self.time.unwrap_or(Time::UNSET);
        let cancelled = cancel_reopened(&mut self.statements, self.time);
        let (mut overrides, mut skipped, mut left_out) = (Vec::new(), Vec::new(), 0);
        for (statement, &is_cancelled) in self.statements.iter().zip(&cancelled) {
            let why = if !Claim::is_actionable(statement.status)
                || statement.vulnerability.is_empty()
            {
                clip(statement.status, 24)
            } else if statement.subjects.is_empty() {
                left_out += 1;
                if is_cancelled { "cancelled by a later statement" } else { "no product" }.into()
            } else {
                overrides.push(statement.to_override(&self, format, label, document_time, job));
                continue;
            };
            skipped.push(format!("{} ({why})", quoted(&statement.vulnerability)));
        }
        let skipped_list =
            format!("{}: {}", counted(skipped.len(), "statement"), clip(&skipped.join(", "), 240));
        if overrides.is_empty() && !job.options.allows_no_overrides {
            let reason = "only one that says of a product that it is not affected or fixed, and that no later one cancels, becomes an override";
            return Err(ConvertError::Refused(format!(
                "the document has no actionable statements: {reason}. It has {skipped_list}"
            )));
        }
        if overrides.is_empty() {
            job.warn("The VEX document clears nothing.");
        }
        let is_unreadable = |entry: &&StandaloneOverride<'_>| {
            entry.decision.applied_at == UNREADABLE_TIME && job.options.expires_at.is_none()
        };
        if let count @ 1.. = overrides.iter().filter(is_unreadable).count() {
            job.warn(format!(
                "A date that cannot be read counts as lapsed, in {}. Correct it, or give an expiry.",
                counted(count, "statement")
            ));
        }
        if !skipped.is_empty() {
            job.warn(format!("No override for {skipped_list}."));
        }
        let lapsed =
            overrides.iter().filter(|entry| entry.decision.expires_at.0 <= job.now).count();
        if lapsed > 0 {
            job.warn(format!("{EXPIRY_WARNING}: {lapsed} expired. hdf_author takes a VEX file with an expiresAt of your choice, and commands take --expires."));
        }
        let is_endless = |entry: &&StandaloneOverride<'_>| {
            entry.decision.applied_at == Time::UNSET && job.options.expires_at.is_none()
        };
        if let count @ 1.. = overrides.iter().filter(is_endless).count() {
            job.warn(format!(
                "No date, and so no expiry, for {}. hdf_author takes a VEX file with an expiresAt of your choice, and commands take --expires.",
                counted(count, "statement")
            ));
        }

        let by = self.author.as_deref().map(|author| format!(" from {author}")).unwrap_or_default();
        let amendments = Amendments {
            name: format!("{label} statements{by}"),
            description: self.id.as_deref().map(|id| format!("Imported from {}", clip(id, 80))),
            author: Identity::author_or(self.author.clone(), format!("{format}-import")),
            overrides,
        };
        let affected = affected_statements(&self.statements, self.time, job);
        let product = Product::of_vex(amendments, affected, format, job)?;
        Ok((product, left_out))
    }
}

impl<'a> Statement<'a> {
    fn to_override(
        &self,
        vex: &Vex<'a>,
        format: &str,
        label: &str,
        document_time: Time,
        job: &Job,
    ) -> StandaloneOverride<'a> {
        let is_fix = Claim::from_typed(self.status) == Some(Claim::Fixed);
        let applied_at = self.time.unwrap_or(document_time);
        let own_expiry = applied_at.expiry_after(Span::new().days(365));
        let author = self.author.clone().or_else(|| vex.author.clone());
        let description = vex.role.clone().filter(|_| author.is_some());
        let reasons: Vec<_> =
            self.reasons.iter().filter_map(|reason| present(Some(&**reason))).collect();
        let fallback = || {
            if is_fix {
                FIX_TO_CONFIRM.into()
            } else {
                format!("{label} status: {}", self.status).into()
            }
        };
        let decision = StatusOverride {
            // A supplier's fix does not show that this system has it, so the finding stays failed.
            r#type: if is_fix { OverrideType::Poam } else { OverrideType::FalsePositive },
            status: if is_fix { Status::Failed } else { Status::Passed },
            reason: present(Some(reasons.join("\n"))).unwrap_or_else(fallback),
            applied_by: Identity {
                description,
                ..Identity::author_or(author, format!("{format}-import"))
            },
            applied_at,
            expires_at: job.options.expires_at.map_or(own_expiry, Time),
        };
        let source = vex.id.iter().map(|id| (id, Some(format!("{label} document"))));
        let due = match job.options.expires_at {
            Some(_) if [Time::UNSET, UNREADABLE_TIME].contains(&applied_at) => decision.expires_at,
            Some(_) => applied_at.a_year_later(),
            None => own_expiry,
        };
        StandaloneOverride {
            requirement_id: self.vulnerability.clone(),
            decision,
            justification: self
                .justification
                .filter(|_| !is_fix)
                .and_then(Justification::from_typed),
            affected_packages: self.packages(),
            external_references: references_of(self),
            cvss: self.cvss.clone(),
            evidence: (source.chain(self.links.iter().map(|link| (link, None))))
                .filter(|(link, _)| !link.is_empty())
                .map(|(link, description)| Evidence {
                    r#type: "url",
                    data: link.clone(),
                    description,
                })
                .collect(),
            milestones: is_fix
                .then_some(Milestone {
                    description: FIX_TO_CONFIRM.into(),
                    estimated_completion: due,
                    status: "pending",
                })
                .into_iter()
                .collect(),
        }
    }
}
