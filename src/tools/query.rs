//! `hdf_query`: the requirements that match a filter, a page at a time.

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};
use serde_json::value::to_raw_value;

use super::filters::{FilterArguments, filter_parameters, joined};
use super::shared::{LIMIT, PAGE, SOURCE, SOURCES, limited};
use crate::base::vocabulary::{Vocabulary, vocabulary};
use crate::engine::filter::Front;
use crate::engine::scope::JudgedRequirement;
use crate::model::Member;
use crate::ops::query::{Query, Row, Totals};
use crate::server::answers::PagedCall;
use crate::server::arguments::{Arguments, Kind, Parameter, choice};
use crate::server::budget::{self, FirstRows, List, Notices, Packer, Page, Paging, Verbosity};
use crate::server::error::ToolError;
use crate::server::sources::{SourceArgument, SubjectHeader, SubjectSources};
use crate::server::tool::{Context, Profile, READ_ONLY, Reply, Tool};

/// The schema lists the ten most used filters, then `verbosity`, and then the other filters.
const FILTERS: (&[Parameter], &[Parameter]) = filter_parameters!(Front::QueryTool).split_at(10);

pub static TOOL: Tool = Tool {
    name: "hdf_query",
    title: "Query requirements",
    description: "List or count requirements in HDF or raw scans. Filters AND, list values OR. \
        Status includes overrides. Totals cover all matches, so limit=1 counts. Never returns `code`.",
    profiles: &[Profile::Read, Profile::Hdf],
    annotations: READ_ONLY,
    parameters: joined![
        &[SOURCE, SOURCES],
        FILTERS.0,
        &[Parameter::new(
            "verbosity",
            Kind::Choice(Verbosity::names),
            "full adds tags, descriptions"
        )],
        FILTERS.1,
        &[
            Parameter::new("sort", Kind::Text, "severity"),
            LIMIT,
            PAGE,
            Parameter::new("fields", Kind::List(&Kind::Choice(Extra::names)), ""),
        ],
    ],
    always_returns: &[
        ("docType", "string"),
        ("total", "integer"),
        ("returned", "integer"),
        ("requirements", "array"),
    ],
    protocol_errors: false,
    run,
};

vocabulary! {
    /// The keys by which findings of different scanners can be joined. Each is a requirement's own member.
    enum Extra {
        Cwe = "cwe",
        Cvss = "cvss",
        AffectedPackages = "affectedPackages",
        SourceLocation = "sourceLocation",
    }
}

impl Extra {
    fn member(self) -> Member {
        match self {
            Self::Cwe => Member::Cwe,
            Self::Cvss => Member::Cvss,
            Self::AffectedPackages => Member::AffectedPackages,
            Self::SourceLocation => Member::SourceLocation,
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Args {
    source: Option<SourceArgument>,
    sources: Vec<SourceArgument>,
    #[serde(flatten)]
    filters: FilterArguments,
    sort: Option<String>,
    verbosity: Option<String>,
    limit: i64,
    page: i64,
    fields: Vec<String>,
}

#[derive(Serialize)]
struct Answer<'a> {
    #[serde(flatten)]
    header: &'a SubjectHeader,
    #[serde(flatten)]
    totals: Totals,
    returned: usize,
    #[serde(flatten)]
    paging: Paging,
    requirements: Vec<budget::Row>,
}

fn run(context: &Context, arguments: Arguments<'_>) -> Result<Reply, ToolError> {
    let question = arguments.question("hdf_query");
    let args: Args = arguments.parse()?;
    let filter = args.filters.filter(Front::QueryTool)?;
    let extras = args
        .fields
        .iter()
        .map(|word| choice("fields", word).map(Extra::member))
        .collect::<Result<IndexSet<_>, _>>()?;
    let order = args.sort.as_ref().map(|word| choice("sort", word)).transpose()?;
    let sources = SubjectSources::new(args.source.as_ref(), &args.sources)?;
    let verbosity = Verbosity::read(args.verbosity.as_deref(), &mut Notices::default());
    let (advice, copied): (_, &[_]) = match verbosity {
        Verbosity::Concise => ("Narrow with status, severity, nist, id or search.", &[]),
        Verbosity::Full => (
            "Narrow with status, severity, nist, id or search, or use verbosity=concise.",
            &[Member::Tags, Member::Descriptions],
        ),
    };
    let copied: Vec<_> = copied.iter().copied().chain(extras).collect();
    let is_full = verbosity == Verbosity::Full;
    let call = PagedCall {
        question,
        sources: &sources.list,
        page: args.page,
        ceiling: verbosity.ceiling(),
    };
    let found = call.answer(context, |wanted| {
        let make_row =
            &|judged: JudgedRequirement<'_>| to_raw_value(&Row::new(judged, is_full, &copied));
        let (query, files) =
            (Query { filter: &filter, order, wanted, make_row }, &context.workspace);
        let answer = query.answer(files, context.feeds(), &sources.find(files)?)?;
        let changes_at = answer.changes_at;
        Ok((answer, changes_at))
    })?;

    let (totals, total, mut notices) =
        (found.totals, found.totals.total, Notices::of(&found.notices));
    let kept = limited(args.limit, total, "matches", &mut notices);
    Verbosity::read(args.verbosity.as_deref(), &mut notices);
    let header = SubjectHeader::new(&found.description, &mut notices);
    let rows = FirstRows { first: &found.rows, count: kept };
    let packer = Packer {
        advice,
        capped: kept < total,
        ..Packer::new(verbosity.ceiling(), args.page, "requirements", notices)
    };
    let answer = packer.pack([List::Paged(&rows)], |Page { lists: [requirements], paging }| {
        Answer { header: &header, totals, returned: requirements.len(), paging, requirements }
    })?;
    Reply::new(
        &answer,
        format!(
            "{} of {total} requirements returned ({}).{}",
            answer.returned,
            header.doc_type,
            header.gist_warning()
        ),
    )
}
