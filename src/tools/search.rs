//! `hdf_search`: any question about findings, a page at a time.

use serde::{Deserialize, Serialize};
use serde_json::value::to_raw_value;

use super::filters::{FilterArguments, filter_parameters, joined};
use super::shared::{AMENDMENTS, LIMIT, PAGE, limited};
use crate::base::text::counted;
use crate::base::vocabulary::Vocabulary;
use crate::engine::filter::Front;
use crate::engine::search::GroupBy;
use crate::ops::amending::Amendments;
use crate::ops::search::{
    self, Extra, Listing, Members, Question, RowMaker, Sources, Totals, common_members, own_members,
};
use crate::ops::sources::NamedSource;
use crate::server::answers::PagedCall;
use crate::server::arguments::{Arguments, Kind, Parameter, choice};
use crate::server::budget::{self, Ceiling, FirstRows, List, Notices, Packer, Page, Paging, Rows};
use crate::server::error::ToolError;
use crate::server::sources::{PATHS, SourceArgument, named_list};
use crate::server::tool::{Context, Profile, READ_ONLY, Reply, Tool};

/// The table's filters but for `status`, which here also takes `any` and has a default.
const FILTERS: &[Parameter] = filter_parameters!(Front::SearchTool).split_at(1).1;

pub static TOOL: Tool = Tool {
    name: "hdf_search",
    title: "Search findings",
    description: "Start here: list, count or group findings over many scans, worst first. Filters AND.",
    profiles: &[Profile::Insight],
    annotations: READ_ONLY,
    parameters: joined![
        &[
            Parameter::new("sources", PATHS, "Files, folders, globs; default all"),
            Parameter::new("base", PATHS, "Earlier scans"),
            AMENDMENTS,
            Parameter::new("status", Kind::List(&Kind::Text), "Default failed, error; or any"),
        ],
        FILTERS,
        &[
            Parameter::new("groupBy", Kind::Choice(GroupBy::names), "date is a trend"),
            Parameter::new("sort", Kind::Text, "severity or total"),
            Parameter::new("fields", Kind::List(&Kind::Text), "e.g. fixText, cvss"),
            LIMIT,
            PAGE,
        ],
    ],
    always_returns: &[("total", "integer"), ("bySeverity", "object")],
    protocol_errors: false,
    run,
};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Args {
    sources: Vec<SourceArgument>,
    base: Vec<SourceArgument>,
    amendments: Vec<SourceArgument>,
    #[serde(flatten)]
    filters: FilterArguments,
    group_by: Option<String>,
    sort: Option<String>,
    fields: Vec<String>,
    limit: i64,
    page: i64,
}

#[derive(Serialize)]
struct Answer<F> {
    #[serde(flatten)]
    totals: Totals,
    #[serde(flatten)]
    paging: Paging,
    #[serde(skip_serializing_if = "Members::is_empty")]
    common: Members,
    #[serde(skip_serializing_if = "Option::is_none")]
    findings: Option<F>,
    #[serde(skip_serializing_if = "Option::is_none")]
    groups: Option<Vec<budget::Row>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    inventories: Vec<budget::Row>,
}

fn run(context: &Context, arguments: Arguments<'_>) -> Result<Reply, ToolError> {
    let digest = arguments.question("hdf_search");
    let args: Args = arguments.parse()?;
    let question = Question {
        filter: args.filters.filter(Front::SearchTool)?.or_open(),
        group_by: args.group_by.as_deref().map(|word| choice("groupBy", word)).transpose()?,
        order: args.sort.as_deref().map(|word| choice("sort", word)).transpose()?,
    };
    let extras: Vec<Extra> =
        args.fields.iter().map(|word| choice("fields", word)).collect::<Result<_, _>>()?;
    let mut sources = Sources {
        current: named_list("sources", &args.sources)?,
        base: named_list("base", &args.base)?,
        amendments: Amendments::of(named_list("amendments", &args.amendments)?),
    };
    if sources.current.is_empty() {
        sources.current.push(NamedSource::of_path("."));
    }
    let read = [&sources.current[..], &sources.base, &sources.amendments.sources].concat();
    let call =
        PagedCall { question: digest, sources: &read, page: args.page, ceiling: Ceiling::CONCISE };
    let found = call.answer(context, |wanted| {
        let maker = RowMaker { wanted, extras: &extras, make: &|row| to_raw_value(&row) };
        let answer = question.answer(&context.workspace, context.feeds(), sources, &maker)?;
        let changes_at = answer.changes_at;
        Ok((answer, changes_at))
    })?;
    let &search::Answer { totals, ref listing, ref inventories, ref notices, .. } = &*found;

    let mut notices = Notices::of(notices);
    let (noun, count, advice) = match listing {
        Listing::Findings(_) => ("findings", totals.total, "Narrow it, or use groupBy."),
        Listing::Groups(groups) => ("groups", groups.len(), ""),
    };
    let kept = limited(args.limit, count, noun, &mut notices);
    let rows: Box<dyn Rows> = match listing {
        Listing::Findings(first) => Box::new(FirstRows { first, count: kept }),
        // The end of a trend is the part that matters.
        Listing::Groups(days) if question.group_by == Some(GroupBy::Date) => {
            Box::new(Vec::from_iter(&days[count - kept..]))
        }
        Listing::Groups(groups) => Box::new(Vec::from_iter(&groups[..kept])),
    };
    let packer = Packer {
        advice,
        capped: kept < count,
        ..Packer::new(Ceiling::CONCISE, args.page, noun, notices)
    };
    let is_grouped = matches!(listing, Listing::Groups(_));
    let lists = [List::Repeated(inventories), List::Paged(&*rows)];
    let page = packer.pack(lists, |Page { lists: [inventories, rows], paging }| {
        let (findings, groups) = if is_grouped { (None, Some(rows)) } else { (Some(rows), None) };
        Answer { totals, paging, common: Members::new(), findings, groups, inventories }
    })?;
    let severities =
        if totals.total > 0 { format!(" ({})", totals.by_severity) } else { String::new() };
    Reply::new(&with_common(page)?, format!("{}{severities}.", counted(totals.total, "finding")))
}

/// The page with what all its findings share stated once, which only ever makes it shorter.
fn with_common(page: Answer<Vec<budget::Row>>) -> serde_json::Result<Answer<Vec<Members>>> {
    let Answer { totals, paging, findings, groups, inventories, .. } = page;
    let common = common_members(findings.as_deref().unwrap_or_default())?;
    let own = |rows: Vec<budget::Row>| rows.iter().map(|row| own_members(row, &common)).collect();
    let findings = findings.map(own).transpose()?;
    Ok(Answer { totals, paging, common, findings, groups, inventories })
}
