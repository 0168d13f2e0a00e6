//! `map_to_attack`: the ATT&CK techniques of a weakness, a CVE or a finding.

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use super::{WARNING, fitted, notices_for, rule};
use crate::base::text::{counted, quoted};
use crate::knowledge::graph::{Mapping, Technique, Walk};
use crate::knowledge::ids::Id;
use crate::knowledge::records::Feed;
use crate::knowledge::store::Store;
use crate::model::Detail;
use crate::model::identifiers::weaknesses;
use crate::ops::finding::with_id;
use crate::server::arguments::{Arguments, Kind, Parameter};
use crate::server::budget::{Ceiling, List, Notices, Packer, Page, Paging, Row};
use crate::server::error::ToolError;
use crate::server::sources::{self, SourceArgument, open_subject};
use crate::server::tool::{Context, Profile, READ_ONLY, Reply, Tool};
use crate::tools::shared::PAGE;

pub static TOOL: Tool = Tool {
    name: "map_to_attack",
    title: "Map to ATT&CK",
    description: "ATT&CK techniques for a CWE, a CVE, or a finding in source. Each has its path and is direct or inferred (a guess).",
    profiles: &[Profile::Knowledge],
    annotations: READ_ONLY,
    parameters: &[
        Parameter::new("id", Kind::Text, "").required(),
        Parameter::new("source", sources::SOURCE, ""),
        PAGE,
    ],
    always_returns: &[
        ("id", "string"),
        ("direct", "integer"),
        ("inferred", "integer"),
        ("techniques", "array"),
    ],
    protocol_errors: false,
    run,
};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Args {
    id: String,
    source: Option<SourceArgument>,
    page: i64,
}

#[derive(Serialize)]
struct Answer<'a> {
    id: &'a str,
    direct: usize,
    inferred: usize,
    techniques: Vec<Row>,
    warning: &'static str,
    #[serde(flatten)]
    paging: Paging,
}

/// Paths that end in a weakness or an attack pattern.
type Starts = IndexSet<Vec<String>>;

fn run(context: &Context, arguments: Arguments<'_>) -> Result<Reply, ToolError> {
    let args: Args = arguments.parse()?;
    let store = &context.knowledge.store;
    let mut notices = notices_for(store, &[Feed::Cwe, Feed::Capec, Feed::Attack])?;
    let (id, starts) = match args.source.filter(|source| !source.is_blank()) {
        Some(source) => {
            (fitted(&args.id, 300), of_finding(context, &source, &args.id, &mut notices)?)
        }
        None => of_id(store, &args.id, &mut notices)?,
    };
    let has_start = !starts.is_empty();
    let mut walk = Walk::new(store)?;
    starts.into_iter().try_for_each(|start| walk.follow(start))?;
    let found = walk.techniques();
    if found.is_empty() {
        let why = if has_start {
            "The catalogues link it to no technique"
        } else {
            "It names no weakness to start from"
        };
        notices.add(format!("{why}, which does not mean that none applies."));
    }
    notices.extend(caveats(&found));

    let direct = found.iter().filter(|technique| technique.mapping == Mapping::Direct).count();
    let inferred = found.len() - direct;
    let answer = Packer::new(Ceiling::CONCISE, args.page, "techniques", notices).pack(
        [List::Paged(&found)],
        |Page { lists: [techniques], paging }| Answer {
            id: &id,
            direct,
            inferred,
            techniques,
            warning: WARNING,
            paging,
        },
    )?;
    Reply::new(
        &answer,
        format!("{}, and {inferred} only inferred.", counted(direct, "direct technique")),
    )
}

/// A sentence for each way in which some of the techniques were guessed.
pub(super) fn caveats(techniques: &[Technique]) -> impl Iterator<Item = &'static str> {
    const CAVEATS: [(Mapping, &str); 2] = [
        (
            Mapping::ThroughParent,
            "An inferred technique comes from a more general parent: it is a guess, which no catalogue states.",
        ),
        (
            Mapping::ThroughBroadClass,
            "A technique that only a broad class of weaknesses leads to is inferred: it may not fit this flaw.",
        ),
    ];
    let applies = |(way, _): &(Mapping, _)| techniques.iter().any(|found| found.mapping == *way);
    CAVEATS.into_iter().filter(applies).map(|(_, sentence)| sentence)
}

fn of_id(store: &Store, text: &str, notices: &mut Notices) -> Result<(String, Starts), ToolError> {
    let id = Id::parse(text)
        .filter(|id| matches!(id.feed, Feed::Cve | Feed::Cwe | Feed::Capec))
        .ok_or_else(|| {
            ToolError::argument(
                format!("id cannot be {}", quoted(text)),
                "Give id a CWE, CAPEC or CVE id; for a finding, give source too.",
            )
        })?;
    let starts = match id.feed {
        Feed::Cve => of_cve(store, &id.text)?.ok_or_else(|| rule::not_indexed(store, &id))?,
        _ => [vec![rule::find(store, &id, notices)?.id]].into(),
    };
    Ok((id.text, starts))
}

/// `None` if neither the CVE list nor CISA's catalogue has it.
fn of_cve(store: &Store, id: &str) -> Result<Option<Starts>, ToolError> {
    let (cve, listing) = (store.cve(id)?, store.evidence(id, None)?.listing);
    let is_known = cve.is_some() || listing.is_some();
    let stated = cve.into_iter().flat_map(|cve| cve.capecs.into_iter().chain(cve.cwes));
    let ends = stated.chain(listing.into_iter().flat_map(|listing| listing.cwes));
    Ok(is_known.then(|| ends.map(|end| vec![id.to_owned(), end]).collect()))
}

fn of_finding(
    context: &Context,
    source: &SourceArgument,
    id: &str,
    notices: &mut Notices,
) -> Result<Starts, ToolError> {
    let subject = open_subject(&context.workspace, Some(source), &[], Detail::Findings)?;
    let scope = subject.scope(context.workspace.now(), context.feeds());
    let matches = with_id(&scope, id)?;
    let (mut starts, mut cves) = (Starts::new(), IndexSet::new());
    for position in matches {
        let requirement = scope.judged(position).requirement;
        starts.extend(
            weaknesses(requirement)
                .filter_map(|number| Id::parse_as(Feed::Cwe, number))
                .map(|cwe| vec![cwe]),
        );
        let advisories = scope.evidence().advisories(requirement);
        cves.extend(advisories.into_iter().filter(|id| id.starts_with("CVE-")));
    }
    for cve in cves {
        match of_cve(&context.knowledge.store, &cve)? {
            Some(more) => starts.extend(more),
            None => {
                notices.add(format!("{cve} is not in the index, so its weaknesses are unknown."));
            }
        }
    }
    Ok(starts)
}
