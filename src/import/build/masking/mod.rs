//! The one step that keeps secrets out of converted scans. `docs/secrets.md` says what it masks.
//!
//! A secret is known in one of two ways: a rule about secrets matched it ([`matched`]), or the text
//! around it gives it away ([`credentials`]). Ids, file paths and packages are never touched, so counts
//! and fingerprints stay what they would be without this step, unless a URL's path has a session id.

mod blocks;
mod credentials;
mod keys;
mod matched;
mod settings;
mod texts;

pub(super) use matched::matched_secrets;
pub(super) use texts::Masking;

use self::credentials::Wording;
use self::texts::Pass;
use super::finding::Finding;
use super::model::{Reference, Requirement, Tag, TestResult, Text};
use super::secrets::Secrets;
use crate::import::ConvertError;
use crate::model::finding::Location;

impl Masking {
    /// Masks a requirement whose findings have not been folded yet.
    pub fn requirement(&self, requirement: &mut Requirement<'_>) -> Result<(), ConvertError> {
        // An advisory quotes nothing of the target, and there may be a million of them.
        let findings = &requirement.findings;
        let is_advisory = !findings.is_empty() && findings.iter().all(|it| !it.packages.is_empty());
        let (prose, quoted) = if is_advisory {
            (Wording::Address, Wording::Address)
        } else {
            (Wording::Prose, Wording::Quoted)
        };
        let first = Pass::with(self.matched.as_ref());
        first.requirement(requirement, prose, quoted)?;

        // What a header or a key gave away in one place may stand bare in another.
        let found = first.found.into_inner();
        if found.is_empty() {
            return Ok(());
        }
        let found = Secrets::new(found.iter().map(String::as_str))?;
        Pass::with(Some(&found)).requirement(requirement, Wording::Address, Wording::Address)
    }
}

impl Pass<'_> {
    fn requirement(
        &self,
        requirement: &mut Requirement<'_>,
        prose: Wording,
        quoted: Wording,
    ) -> Result<(), ConvertError> {
        let findings = &requirement.findings;
        let descriptions = requirement.descriptions.iter_mut().map(|it| &mut it.data);
        for text in descriptions.chain(&mut requirement.title) {
            // Some formats have no description of a rule but the message of its first finding.
            let first_message = findings.first().and_then(|it| it.result.message.as_ref());
            self.text(text, if first_message == Some(&*text) { quoted } else { prose });
        }
        for entry in &mut requirement.status_overrides {
            self.text(&mut entry.reason, quoted);
        }
        for tag in requirement.tags.values_mut() {
            self.tag(tag, prose, quoted)?;
        }
        for reference in &mut requirement.refs {
            if let Reference::Unchecked(link)
            | Reference::Url(link)
            | Reference::Uri(link)
            | Reference::Ref(link) = reference
            {
                self.place(link, Wording::Address);
            }
        }
        if let Some(place) = &mut requirement.source_location {
            self.place(&mut place.r#ref, Wording::Quoted);
        }
        if let Some(code) = &mut requirement.code {
            self.record(code, quoted)?;
        }
        for result in &mut requirement.results {
            self.result(result, quoted);
        }
        for finding in &mut requirement.findings {
            self.finding(finding, quoted);
        }
        Ok(())
    }

    fn finding(&self, finding: &mut Finding<'_>, wording: Wording) {
        for result in finding.related.iter_mut().chain([&mut finding.result]) {
            self.result(result, wording);
        }
        if let Some(suppression) = &mut finding.suppression {
            self.text(&mut suppression.reason, wording);
        }
        if let Some(
            Location::File { path: place, .. } | Location::Url(place) | Location::Resource(place),
        ) = &mut finding.location
        {
            self.place(place, Wording::Quoted);
        }
        for resource in &mut finding.other_resources {
            self.place(resource, Wording::Quoted);
        }
    }

    fn result(&self, result: &mut TestResult<'_>, wording: Wording) {
        let TestResult { code_desc, message, exception, backtrace, resource_id, .. } = result;
        for text in backtrace.iter_mut().chain(message).chain(exception).chain([code_desc]) {
            self.text(text, wording);
        }
        if let Some(place) = resource_id {
            self.place(place, Wording::Quoted);
        }
    }

    /// The texts that a converter chose for tags are names, which filters go by, or else remarks
    /// such as a checklist's comments.
    fn tag(
        &self,
        tag: &mut Tag<'_>,
        wording: Wording,
        quoted: Wording,
    ) -> Result<(), ConvertError> {
        let masked = match tag {
            Tag::Text(text) if text.contains([' ', '\n', '=']) => {
                self.text(text, quoted);
                None
            }
            Tag::Text(text) => {
                self.place(text, Wording::Address);
                None
            }
            Tag::Masked(copy) => {
                self.copy(copy, Wording::Address);
                None
            }
            Tag::List(_) => None,
            Tag::Verbatim(node) => self.values(&[*node], wording)?.and_then(|mut it| it.pop()),
            Tag::Records(nodes) => self.values(nodes, wording)?.map(Into::into),
        };
        if let Some(masked) = masked {
            *tag = Tag::Masked(masked);
        }
        Ok(())
    }

    /// A place is part of a fingerprint, so nothing is masked in it but a URL's credentials and query.
    fn place(&self, place: &mut Text<'_>, wording: Wording) {
        if self.passes_over(place, wording) || !place.contains("://") {
            return;
        }
        Pass::with(None).text(place, wording);
        if let Some(masked) = self.masked_query(place) {
            *place = masked.into();
        }
    }
}
