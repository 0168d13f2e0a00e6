//! A finding as a row, and what several rows have in common.

use std::borrow::Cow;

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;
use serde_json::value::RawValue;

use crate::base::text::{Decimal, clip, non_blank};
use crate::base::time;
use crate::base::vocabulary::{Vocabulary, vocabulary};
use crate::engine::diff::findings::FindingState;
use crate::engine::merging::MergedFinding;
use crate::engine::place::Place;
use crate::engine::search::Scopes;
use crate::engine::status::RatedBy;
use crate::model::finding::{Fingerprint, SuppressionKind};
use crate::model::{Severity, Status};

const MAX_TITLE_BYTES: usize = 120;

vocabulary! {
    /// A further member that each row may be asked to have.
    pub enum Extra {
        Title = "title",
        Description = "description",
        FixText = "fixText",
        Message = "message",
        Cvss = "cvss",
        Epss = "epss",
        Cwe = "cwe",
        Nist = "nist",
        Advisories = "advisories",
        Tool = "tool",
    }
}

/// Declares a struct of which every member is left out when there is none.
macro_rules! optional_members {
    ($(#[$meta:meta])* pub struct $name:ident<$lifetime:lifetime> { $($(#[$doc:meta])* pub $field:ident: $type:ty,)* }) => {
        $(#[$meta])*
        #[derive(Serialize)]
        #[serde(rename_all = "camelCase")]
        pub struct $name<$lifetime> {
            $($(#[$doc])* #[serde(skip_serializing_if = "Option::is_none")] pub $field: Option<$type>,)*
        }
    };
}

optional_members! {
    pub struct Row<'a> {
        pub id: &'a str,
        pub title: Cow<'a, str>,
        pub severity: Severity,
        /// `index` or `unknown`, if the scanner gave no severity.
        pub rating: &'static str,
        /// Left out if it is `failed`, as nearly all are.
        pub status: Status,
        pub suppression: SuppressionRow<'a>,
        pub target: &'a str,
        #[serde(flatten)]
        pub place: Place<'a>,
        /// The version to upgrade to.
        pub fix: String,
        pub kev_due: String,
        pub state: FindingState,
        pub first_seen: String,
        /// Only if several scanners report it.
        pub tools: Vec<&'a str>,
        pub source: &'a str,
        pub fingerprint: Fingerprint,
        pub description: &'a str,
        pub fix_text: &'a str,
        pub message: &'a str,
        pub cvss: Decimal,
        pub epss: Decimal,
        pub cwe: Vec<String>,
        pub nist: Vec<&'a str>,
        pub advisories: Vec<Cow<'a, str>>,
        pub tool: &'a str,
    }
}

#[derive(Serialize)]
pub struct SuppressionRow<'a> {
    kind: SuppressionKind,
    #[serde(skip_serializing_if = "str::is_empty")]
    reason: Cow<'a, str>,
}

impl<'a> Row<'a> {
    /// The severity for people, to whom a stand-in of `medium` would look like a rating.
    pub fn severity_word(&self) -> Option<&'static str> {
        match self.severity? {
            Severity::Medium if self.rating == RatedBy::Nobody.word() => self.rating,
            severity => Some(severity.name()),
        }
    }

    pub fn new(merged: &MergedFinding<'a>, scopes: &'a Scopes<'a>, extras: &[Extra]) -> Self {
        let report = &merged.worst;
        let (finding, requirement) = (report.finding, report.judged.requirement);
        let evidence = scopes.scope_of(report).evidence();
        let wants = |extra| extras.contains(&extra).then_some(());
        let tools = merged.reports().filter_map(|it| it.finding.baseline().tool());
        let cwes = || evidence.weaknesses(requirement).into_iter().map(|it| format!("CWE-{it}"));
        Self {
            id: Some(requirement.id()),
            title: match wants(Extra::Title) {
                Some(()) => non_blank(requirement.title()).map(Cow::from),
                None => requirement.telling_title().map(|title| clip(title, MAX_TITLE_BYTES)),
            },
            severity: Some(report.severity()),
            rating: merged.rated_by().word(),
            status: Some(report.status()).filter(|&status| status != Status::Failed),
            suppression: finding
                .suppression()
                .map(|it| SuppressionRow { kind: it.kind, reason: it.reason }),
            target: finding.target().map(|target| &*target.name),
            place: Some(Place::of(finding)),
            fix: merged.reports().find_map(|it| it.finding.package()?.fix().map(str::to_owned)),
            kev_due: merged
                .reports()
                .find_map(|it| evidence.kev_due(&it.judged))
                .map(|day| day.to_string()),
            state: report.state,
            first_seen: merged
                .reports()
                .filter_map(|it| it.first_seen)
                .min()
                .map(|it| time::day(it).to_string()),
            tools: (!merged.others.is_empty()).then(|| tools.collect()),
            source: report.judged.baseline.source(),
            fingerprint: Some(finding.fingerprint()),
            description: wants(Extra::Description)
                .and_then(|()| requirement.description(&["default"])),
            fix_text: wants(Extra::FixText)
                .and_then(|()| requirement.description(&["fix", "solution"])),
            message: wants(Extra::Message)
                .map(|()| finding.message().unwrap_or(finding.description())),
            cvss: wants(Extra::Cvss).and_then(|()| evidence.highest_cvss(requirement)).map(Decimal),
            epss: wants(Extra::Epss)
                .and_then(|()| evidence.highest_epss(&report.judged))
                .map(Decimal),
            cwe: wants(Extra::Cwe).and_then(|()| listed(cwes())),
            nist: wants(Extra::Nist).and_then(|()| listed(requirement.nist_tags())),
            advisories: wants(Extra::Advisories)
                .and_then(|()| listed(evidence.advisories(requirement))),
            tool: wants(Extra::Tool).and_then(|()| finding.baseline().tool()),
        }
    }
}

fn listed<T: std::hash::Hash + Eq>(items: impl IntoIterator<Item = T>) -> Option<Vec<T>> {
    let distinct: IndexSet<_> = items.into_iter().collect();
    (!distinct.is_empty()).then(|| distinct.into_iter().collect())
}

/// A row's members, as JSON.
pub type Members = IndexMap<String, serde_json::Value>;

pub fn members_of(row: &impl Serialize) -> serde_json::Result<Members> {
    serde_json::from_value(serde_json::to_value(row)?)
}

/// The members that all these rows share. A lone row keeps its own.
pub fn common_members(rows: &[Box<RawValue>]) -> serde_json::Result<Members> {
    let [first, others @ ..] = rows else { return Ok(Members::new()) };
    let mut common =
        if others.is_empty() { Members::new() } else { serde_json::from_str(first.get())? };
    for row in others {
        if common.is_empty() {
            break;
        }
        let members: Members = serde_json::from_str(row.get())?;
        common.retain(|name, value| members.get(name) == Some(value));
    }
    Ok(common)
}

/// A row without what all rows share.
pub fn own_members(row: &RawValue, common: &Members) -> serde_json::Result<Members> {
    let mut members: Members = serde_json::from_str(row.get())?;
    members.retain(|name, _| !common.contains_key(name));
    Ok(members)
}
