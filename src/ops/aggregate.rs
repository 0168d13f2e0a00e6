//! Counts for each of many documents, and their sum. One bad source does not stop the rest.

use serde::Serialize;

use super::error::Error;
use super::expansion::{Expansion, Member, expand, file_sizes};
use super::members::{self, Reading};
use super::notice::Notice;
use super::sources::{NamedSource, caveats, each_with_progress, require_type, require_valid};
use crate::base::time::Timestamp;
use crate::engine::counts::{Counts, Percent};
use crate::engine::evidence::{Feeds, InformedScope};
use crate::engine::filter::Filter;
use crate::engine::lapse;
use crate::engine::scope::Scope;
use crate::model::DocType;
use crate::workspace::{Files, Manner, Opened, Source};

pub struct Request<'a> {
    pub sources: &'a [NamedSource<'a>],
    pub filter: &'a Filter,
    pub feeds: &'a dyn Feeds,
    /// Compliance among requirements that were picked by status says nothing of the scans.
    pub filters_on_status: bool,
}

#[derive(Default)]
pub struct Answer {
    pub loaded: Vec<Counted>,
    pub failed: Vec<Failed>,
    pub sum: Counts,
    pub notices: Vec<Notice>,
    /// When the passing of time alone may change it.
    pub changes_at: Option<Timestamp>,
}

/// A source that could not be counted.
pub struct Failed {
    /// Of the source, or of the folder or glob that it was found in.
    pub index: usize,
    pub path: Option<String>,
    pub error: Error,
}

#[derive(Serialize)]
pub struct Figures {
    total: usize,
    compliance: Percent,
    counts: Counts,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Counted {
    index: usize,
    source: String,
    doc_type: DocType,
    #[serde(skip_serializing_if = "Option::is_none")]
    converted_from: Option<&'static str>,
    #[serde(flatten)]
    figures: Figures,
    #[serde(skip)]
    caveats: Vec<Notice>,
    #[serde(skip)]
    changes_at: Option<Timestamp>,
}

pub fn aggregate(files: &dyn Files, request: &Request<'_>) -> Result<Answer, Error> {
    let (now, sources) = (files.now(), request.sources);
    let Expansion { members, mut left_out } =
        expand(files, sources, |identity| Reading::Scans.wants(identity.role))?;
    let is_passing = file_sizes(files, sources, &members).is_some();
    let manner = Manner { is_passing, ..request.filter.detail().into() };
    let counts = each_with_progress(files, &members, |member| {
        let opened = open(files, sources, member, manner)?;
        opened.map(|opened| count(request, member, opened, now)).transpose()
    });
    let mut answer = Answer::default();
    for (member, count) in members.iter().zip(counts) {
        match count {
            Ok(Some(counted)) => {
                answer.sum.merge(&counted.figures.counts);
                answer.changes_at = lapse::earlier(answer.changes_at, counted.changes_at);
                answer.loaded.push(counted);
            }
            Ok(None) => left_out.passed_over += 1,
            Err(error) if error.is_want_of_memory() => return Err(error),
            Err(error) => {
                let path = member.source(sources).source.ok().and_then(Source::path);
                answer.failed.push(Failed { index: member.position, path, error });
            }
        }
    }

    let Answer { loaded, failed, notices, .. } = &mut answer;
    if loaded.is_empty() {
        notices.push(Notice::NoSourceLoaded);
    } else if !failed.is_empty() {
        notices.push(Notice::SourcesLeftOut(failed.len()));
    }
    notices.extend(left_out.notices());
    if request.filters_on_status {
        notices.push(Notice::ComplianceOfMatches);
    } else if loaded.iter().any(|counted| counted.figures.counts.scored() == 0) {
        notices.push(Notice::UnscoredSource);
    }
    for counted in loaded {
        notices.append(&mut counted.caveats);
    }
    Ok(answer)
}

/// `None` for a file in a folder that turns out to be no scan.
fn open(
    files: &dyn Files,
    sources: &[NamedSource<'_>],
    member: &Member,
    manner: Manner,
) -> Result<Option<Opened>, Error> {
    if member.found.is_some() {
        return Ok(members::read(files, sources, member, Reading::Scans, manner)?.scan);
    }
    sources[member.position].open_as(files, manner).map(Some)
}

fn count(
    request: &Request<'_>,
    member: &Member,
    opened: Opened,
    now: Timestamp,
) -> Result<Counted, Error> {
    let document = require_type(&opened.content, &[DocType::Results, DocType::Baseline])?;
    require_valid(document, "an aggregate")?;
    let scope = InformedScope::new(Scope::single(document, now), request.feeds, Vec::new());
    let matches = scope.requirements().filter(|judged| request.filter.admits(judged, &scope));
    let index = member.position;
    let label = member.found.as_ref().map_or(format!("sources[{index}]"), |(path, _)| path.clone());
    let mut caveats: Vec<_> =
        caveats(&opened.content).into_iter().map(|it| it.in_source(&label)).collect();
    let trouble = scope.evidence().trouble().map(Notice::IndexTrouble);
    let of_ratings = trouble.into_iter().chain(Notice::of_unknown_severities(&scope));
    let name = member.found.as_ref().map_or(&request.sources[index].name, |(path, _)| path);
    caveats.extend(of_ratings.map(|notice| notice.in_source(name)));
    Ok(Counted {
        index,
        doc_type: document.doc_type(),
        converted_from: opened.content.converted_from(),
        figures: Figures::of(matches.collect()),
        caveats,
        changes_at: lapse::next_of_requirements(&scope),
        source: if opened.path.is_empty() {
            request.sources[index].name.clone()
        } else {
            opened.path
        },
    })
}

impl Figures {
    pub fn of(counts: Counts) -> Self {
        Self { total: counts.total(), compliance: counts.compliance(), counts }
    }
}
