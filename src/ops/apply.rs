//! Results and amendments to new results, with what that does to compliance.

use indexmap::IndexSet;
use serde::Serialize;

use super::amending::{AmendmentsFile, override_notices, reread_as_vex};
use super::error::Error;
use super::notice::Notice;
use super::output::strictest_mode;
use super::sources::{reading_notices, require_type, require_valid, reserve_for_product};
use crate::base::text::{counted, quoted};
use crate::base::time::Timestamp;
use crate::engine::amend::{self, Amended, ClosedFinding, Expired, Matcher};
use crate::engine::counts::{Counts, Percent};
use crate::engine::scope::Scope;
use crate::import::Options;
use crate::input::json::print_within;
use crate::model::finding::{Fingerprint, Location};
use crate::model::schema::Mode;
use crate::model::{DocType, Document};
use crate::workspace::{Files, Opened, Product, Reading};

/// The most ids that the error for overrides without any match names.
const MAX_NAMED_IDS: usize = 20;

pub struct Request<'a> {
    pub results: &'a Opened,
    pub amendments: &'a Opened,
    /// It is an error if no override matches a requirement.
    pub require_match: bool,
    /// The product that the scan is of, for holding VEX against it.
    pub product: Option<&'a str>,
}

/// What applying did, in figures.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Effect {
    pub projected_compliance: Projection,
    /// Requirements whose effective status changed.
    pub changed_requirement_count: usize,
    pub closed_finding_count: usize,
    pub applied_overrides: usize,
    pub total_overrides: usize,
}

#[derive(Clone, Copy, Serialize)]
pub struct Projection {
    pub before: Percent,
    pub after: Percent,
}

pub struct Applied {
    pub product: Product,
    pub effect: Effect,
    pub closed: Vec<Closed>,
    pub unmatched: Vec<Unmatched>,
    pub notices: Vec<Notice>,
}

/// A finding that an override closed.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Closed {
    /// The override's number in its file, from 1.
    pub r#override: usize,
    pub id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub package: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub place: Option<String>,
    pub fingerprint: Fingerprint,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Unmatched {
    pub requirement_id: String,
    pub why: &'static str,
    /// Its number in its file, from 1.
    pub r#override: usize,
}

pub fn apply(files: &dyn Files, request: &Request<'_>) -> Result<Applied, Error> {
    let now = files.now();
    let results = require_type(&request.results.content, &[DocType::Results])
        .map_err(wrong_input("results"))?;
    let as_vex = reread_as_vex(files, request.amendments, Options::default())?;
    let file = AmendmentsFile::read(as_vex.as_ref().unwrap_or(request.amendments))
        .map_err(wrong_input("amendments"))?;
    require_valid(results, "amending").map_err(|error| error.in_source("results"))?;
    let amendments = file.verified(now, Expired::Refused)?;

    reserve_for_product(files, [request.results, request.amendments])?;

    let overrides = amendments.overrides();
    let mut matcher =
        Matcher::new(std::slice::from_ref(&overrides), request.product, now).heeding(&[amendments]);
    let Amended { results: amended, added, mut closed, attested_failures } =
        amend::apply(&mut matcher, results, request.results.content.digest, now)
            .map_err(|error| Error::AmendedTooLarge(error.to_string()))?;
    let unmatched = Unmatched::all_of(&matcher);
    let (total, applied) = (overrides.len(), overrides.len() - unmatched.len());
    if request.require_match && applied == 0 {
        let ids = unmatched.iter().take(MAX_NAMED_IDS).map(|entry| quoted(&entry.requirement_id));
        return Err(Error::NoOverrideMatched { total, quoted_ids: ids.collect() });
    }

    let mut notices = override_notices(&overrides, now);
    if !attested_failures.is_empty() {
        let ids: IndexSet<_> = attested_failures.into_iter().map(str::to_owned).collect();
        notices.push(Notice::AttestedFailures(ids.into_iter().collect()));
    }
    if applied > added.len() {
        notices.push(Notice::OverridesAlreadyPresent(applied - added.len()));
    }
    notices.extend(reading_notices(&request.results.content));
    notices.extend(file.notices());

    let product = match amended {
        Some(amended) => {
            let bytes = [results, amendments].map(|it| it.root().tree().source_bytes());
            let json = print_within(&amended, bytes.iter().sum())
                .map_err(|error| Error::AmendedTooLarge(error.to_string()))?;
            Product::checked(json, DocType::Results, strictest_mode([results, amendments]))?
        }
        None => unchanged(files, request.results, results)?,
    };
    let after = require_type(&product.content, &[DocType::Results])?;
    let (projected_compliance, changed_requirement_count) = compare(results, after, now);
    let effect = Effect {
        projected_compliance,
        changed_requirement_count,
        closed_finding_count: closed.len(),
        applied_overrides: applied,
        total_overrides: total,
    };
    closed.sort_by_key(|closed| closed.entry);
    let closed = closed.iter().map(Closed::new).collect();
    Ok(Applied { product, effect, closed, unmatched, notices })
}

/// Compliance before and after, and how many requirements have another status.
fn compare(before: &Document, after: &Document, now: Timestamp) -> (Projection, usize) {
    let (before, after) = (Scope::single(before, now), Scope::single(after, now));
    let compliance = |scope: &Scope<'_>| scope.requirements().collect::<Counts>().compliance();
    let pairs = before.requirements().zip(after.requirements());
    let changed = pairs.filter(|(old, new)| old.effective.status != new.effective.status);
    (Projection { before: compliance(&before), after: compliance(&after) }, changed.count())
}

impl Closed {
    pub(super) fn new(&ClosedFinding { entry, finding }: &ClosedFinding<'_>) -> Self {
        Self {
            r#override: entry + 1,
            id: finding.requirement().id().to_owned(),
            target: finding.target().map(ToString::to_string),
            package: finding.package().map(|package| package.to_string()),
            place: finding.location().as_ref().map(Location::to_string),
            fingerprint: finding.fingerprint(),
        }
    }
}

impl Unmatched {
    fn all_of(matcher: &Matcher<'_>) -> Vec<Self> {
        let unmatched = matcher.unmatched().map(|(position, miss)| Self {
            requirement_id: matcher.entry(position).requirement_id().to_owned(),
            why: miss.why(),
            r#override: position + 1,
        });
        unmatched.collect()
    }
}

/// The product when nothing is added: the very bytes of the file, where they can be had again.
fn unchanged(files: &dyn Files, opened: &Opened, results: &Document) -> Result<Product, Error> {
    let checked = |bytes| Product::checked(bytes, DocType::Results, Mode::Lenient);
    if matches!(opened.content.reading, Reading::Hdf(_))
        && let Ok(Some(file)) = files.read_again(&opened.path)
        && file.digest == opened.content.digest
        && let Ok(product) = checked(file.bytes)
    {
        return Ok(product);
    }
    Ok(checked(results.root().to_pretty().into_bytes())?)
}

fn wrong_input(argument: &'static str) -> impl Fn(Error) -> Error {
    move |error| Error::WrongAmendmentInput { argument, error: Box::new(error) }
}

impl std::fmt::Display for Closed {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&quoted(&self.id))?;
        for (word, text) in [("in", &self.package), ("at", &self.place), ("on", &self.target)] {
            if let Some(text) = text {
                write!(f, " {word} {text}")?;
            }
        }
        write!(f, " ({}), by override {}", self.fingerprint, self.r#override)
    }
}

impl std::fmt::Display for Effect {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (Projection { before, after }, changed) =
            (self.projected_compliance, counted(self.changed_requirement_count, "requirement"));
        write!(
            f,
            "{} of {} applied, {changed} changed, compliance {before} to {after}",
            self.applied_overrides,
            counted(self.total_overrides, "override")
        )
    }
}
