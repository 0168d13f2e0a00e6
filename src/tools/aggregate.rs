//! `hdf_aggregate`: counts for each of many documents, and their sum. One bad source does not stop the rest.

use serde::{Deserialize, Serialize};

use super::filters::{FilterArguments, filter_parameters, joined};
use super::shared::PAGE;
use crate::base::text::clip;
use crate::engine::filter::Front;
use crate::ops::aggregate::{self, Figures, Request};
use crate::server::answers::PagedCall;
use crate::server::arguments::{Arguments, Parameter};
use crate::server::budget::{Ceiling, List, Notices, Packer, Page, Paging, Row};
use crate::server::error::{Code, ToolError};
use crate::server::sources::{self, SourceArgument};
use crate::server::tool::{Context, Profile, READ_ONLY, Reply, Tool};

pub static TOOL: Tool = Tool {
    name: "hdf_aggregate",
    title: "Count across documents",
    description: "Count matching requirements in each of many documents or scans, and in total. \
        Unreadable sources are listed, not fatal.",
    profiles: &[Profile::Read, Profile::Hdf],
    annotations: READ_ONLY,
    parameters: joined![
        &[Parameter::new("sources", sources::SOURCES, "").required()],
        filter_parameters!(Front::AggregateTool),
        &[PAGE],
    ],
    always_returns: &[("sourceCount", "integer"), ("perSource", "array"), ("aggregate", "object")],
    protocol_errors: false,
    run,
};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Args {
    sources: Vec<SourceArgument>,
    #[serde(flatten)]
    filters: FilterArguments,
    page: i64,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Answer {
    /// How many sources loaded.
    source_count: usize,
    aggregate: Figures,
    #[serde(skip_serializing_if = "Option::is_none")]
    failure_count: Option<usize>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    failures: Vec<Row>,
    per_source: Vec<Row>,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize)]
struct Failed {
    index: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    code: Option<Code>,
    error: String,
}

impl From<aggregate::Failed> for Failed {
    fn from(aggregate::Failed { index, path, error }: aggregate::Failed) -> Self {
        let ToolError { code, message, .. } = error.into();
        Self {
            index,
            source: path.map(|path| clip(&path, 1024).into_owned()),
            code,
            error: message,
        }
    }
}

fn run(context: &Context, arguments: Arguments<'_>) -> Result<Reply, ToolError> {
    let question = arguments.question("hdf_aggregate");
    let args: Args = arguments.parse()?;
    let named = sources::named_list("sources", &args.sources)?;
    let filter = args.filters.filter(Front::AggregateTool)?;
    let request = Request {
        sources: &named,
        filter: &filter,
        feeds: context.feeds(),
        filters_on_status: args.filters.has("status"),
    };
    let call = PagedCall { question, sources: &named, page: args.page, ceiling: Ceiling::CONCISE };
    let found = call.answer(context, |_| {
        let aggregate::Answer { loaded, failed, sum, notices, changes_at } =
            aggregate::aggregate(&context.workspace, &request)?;
        let failed: Vec<_> = failed.into_iter().map(Failed::from).collect();
        Ok(((loaded, failed, sum, notices), changes_at))
    })?;
    let &(ref loaded, ref failed, sum, ref notices) = &*found;

    let packer = Packer {
        advice: "aggregate covers all sources on every page.",
        ..Packer::new(Ceiling::CONCISE, args.page, "sources", Notices::of(notices))
    };
    let answer = packer.pack(
        [List::Repeated(failed), List::Paged(loaded)],
        |Page { lists: [failures, per_source], paging }| Answer {
            source_count: loaded.len(),
            aggregate: Figures::of(sum),
            failure_count: Some(failed.len()).filter(|&count| count > 0),
            failures,
            per_source,
            paging,
        },
    )?;
    let (sources, total, compliance, failures) =
        (loaded.len(), sum.total(), sum.compliance(), failed.len());
    Reply::new(
        &answer,
        format!(
            "{sources} sources, {total} matching requirements, {compliance} aggregate compliance, {failures} failed to load."
        ),
    )
}
