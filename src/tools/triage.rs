//! `hdf_triage`: what to fix first.

use serde::{Deserialize, Serialize};

use super::shared::{AMENDMENTS, LIMIT, MIN_SEVERITY, PAGE, limited};
use crate::base::text::{clip, counted};
use crate::base::vocabulary::Vocabulary;
use crate::engine::triage::{By, Order};
use crate::model::Detail;
use crate::ops::amending::Amendments;
use crate::ops::triage::{self, Overview, Request};
use crate::server::arguments::{Arguments, Kind, Parameter, choice};
use crate::server::budget::{self, Ceiling, List, Notices, Packer, Page, Paging, Row};
use crate::server::error::ToolError;
use crate::server::sources::{self, SourceArgument, SubjectHeader, named_list, open_subject};
use crate::server::tool::{Context, Profile, READ_ONLY, Reply, Tool};

pub static TOOL: Tool = Tool {
    name: "hdf_triage",
    title: "What to fix first",
    description: "Open findings of any scans, merged across scanners. Default order: \
        known exploited (KEV), leaked secrets, EPSS, CVSS. by=package gives upgrades. \
        null is unknown, not safe.",
    profiles: &[Profile::Insight],
    annotations: READ_ONLY,
    parameters: &[
        Parameter::new("sources", sources::SOURCES, "").required(),
        AMENDMENTS,
        Parameter::new("by", Kind::Choice(By::names), ""),
        Parameter::new("sort", Kind::Choice(Order::names), "clears: upgrade fixing most"),
        MIN_SEVERITY,
        Parameter::new("inventory", sources::SOURCE, "SBOM to count affected packages"),
        LIMIT,
        PAGE,
    ],
    always_returns: &[("total", "integer"), ("open", "integer"), ("items", "array")],
    protocol_errors: false,
    run,
};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Args {
    sources: Vec<SourceArgument>,
    amendments: Vec<SourceArgument>,
    by: Option<String>,
    sort: Option<String>,
    min_severity: Option<String>,
    inventory: SourceArgument,
    limit: i64,
    page: i64,
}

#[derive(Serialize)]
struct Answer<'a> {
    #[serde(flatten)]
    header: &'a SubjectHeader,
    #[serde(flatten)]
    overview: &'a Overview,
    returned: usize,
    #[serde(flatten)]
    paging: Paging,
    items: Vec<Row>,
}

fn run(context: &Context, arguments: Arguments<'_>) -> Result<Reply, ToolError> {
    let args: Args = arguments.parse()?;
    let by = args.by.map(|word| choice("by", &word)).transpose()?;
    let order = args.sort.map(|word| choice("sort", &word)).transpose()?;
    let least = args.min_severity.map(|word| choice("minSeverity", &word)).transpose()?;
    let mut subject = open_subject(&context.workspace, None, &args.sources, Detail::Findings)?;
    let amendments = Amendments::of(named_list("amendments", &args.amendments)?);
    let amendment_notices = subject.amend(&context.workspace, &amendments)?;
    let inventory =
        if args.inventory.is_blank() { None } else { Some(args.inventory.file_path("inventory")?) };
    let scope = subject.scope(context.workspace.now(), context.feeds());
    let request = Request { by, order, min_severity: least, inventory: inventory.as_deref() };
    let triage::Answer { triage, overview, notices } =
        triage::rank(&context.workspace, &scope, &request)?;
    let mut notices = Notices::of(&[amendment_notices, notices].concat());
    let kept = limited(args.limit, overview.total, "items", &mut notices);
    let header = SubjectHeader::new(&subject.describe(&scope), &mut notices);

    let rows = budget::rows(kept, |rank| triage.item(rank));
    let packer = Packer {
        capped: kept < overview.total,
        ..Packer::new(Ceiling::CONCISE, args.page, "items", notices)
    };
    let answer = packer.pack([List::Paged(&rows)], |Page { lists: [items], paging }| Answer {
        header: &header,
        overview: &overview,
        returned: items.len(),
        paging,
        items,
    })?;
    let first =
        triage.item(0).map(|item| format!(" First: {:?} ({}).", clip(&item.id, 60), item.why));
    let (items, first) = (counted(overview.total, "item"), first.unwrap_or_default());
    Reply::new(&answer, format!("{items} from {}.{first}{}", overview.tally, header.gist_warning()))
}
