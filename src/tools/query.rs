//! `hdf_query`: the requirements that match a filter, a page at a time.

use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Serialize};

use super::shared::{NIST, PAGE, SEVERITY, SOURCE, SOURCES, STATUS};
use crate::document::{Severity, Status};
use crate::engine::filter::{Field, Filter, FilterError};
use crate::engine::scope::Finding;
use crate::input::json::Node;
use crate::server::arguments::{Arguments, Kind, Parameter, choice};
use crate::server::budget::{self, List, Notices, Packer, Page, Paging, Verbosity};
use crate::server::error::ToolError;
use crate::server::sources::{SourceArgument, Subject, SubjectHeader};
use crate::server::tool::{Context, Profile, READ_ONLY, Reply, Tool};
use crate::text::Decimal;
use crate::vocabulary::{Vocabulary, vocabulary};

pub static TOOL: Tool = Tool {
    name: "hdf_query",
    title: "Query requirements",
    description: "List or count requirements (findings) in HDF results, baselines or raw scans. \
        Filters AND; values in a list OR. Status is effective (overrides applied). \
        `total` counts all matches, so limit=1 gives a count. Never returns `code` (read the source file).",
    profiles: &[Profile::Read, Profile::Hdf],
    annotations: READ_ONLY,
    parameters: &[
        SOURCE,
        SOURCES,
        STATUS,
        SEVERITY,
        Parameter::new("impact", Kind::Text, "0 to 1, e.g. >=0.7"),
        Parameter::new("cci", Kind::List(&Kind::Text), ""),
        NIST,
        Parameter::new("id", Kind::Text, "Requirement, STIG or CVE id, or a glob"),
        Parameter::new("tag", Kind::List(&Kind::Text), "key:glob"),
        Parameter::new("search", Kind::Text, "Text in id, title or descriptions"),
        Parameter::new("baseline", Kind::Text, "Glob on its name; in a set, tool/name"),
        Parameter::new(
            "verbosity",
            Kind::Choice(Verbosity::names),
            "full adds baseline, tags, descriptions",
        ),
        Parameter::new("limit", Kind::Integer, ""),
        PAGE,
        Parameter::new("fields", Kind::List(&Kind::Choice(Extra::names)), "Add to each row"),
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

#[derive(Default, Deserialize)]
#[serde(default)]
struct Args {
    source: Option<SourceArgument>,
    sources: Vec<SourceArgument>,
    status: Vec<String>,
    severity: Vec<String>,
    impact: Option<String>,
    cci: Vec<String>,
    nist: Vec<String>,
    id: Option<String>,
    tag: Vec<String>,
    search: Option<String>,
    baseline: Option<String>,
    verbosity: Option<String>,
    limit: i64,
    page: i64,
    fields: Vec<String>,
}

#[derive(Serialize)]
struct Answer<'a> {
    #[serde(flatten)]
    header: &'a SubjectHeader<'a>,
    total: usize,
    returned: usize,
    #[serde(flatten)]
    paging: Paging,
    requirements: Vec<budget::Row>,
}

#[derive(Serialize)]
pub struct Row<'a> {
    id: &'a str,
    title: &'a str,
    status: Status,
    severity: Severity,
    impact: Decimal,
    #[serde(skip_serializing_if = "Option::is_none")]
    baseline: Option<&'a str>,
    /// Members of the requirement, as they stand.
    #[serde(flatten)]
    copied: IndexMap<&'static str, Node<'a>>,
}

fn run(context: &Context, arguments: Arguments<'_>) -> Result<Reply, ToolError> {
    let args: Args = arguments.parse()?;
    let filter = args.filter()?;
    let extras = args
        .fields
        .iter()
        .map(|word| choice("fields", word).map(Extra::name))
        .collect::<Result<IndexSet<_>, _>>()?;
    let subject = Subject::open(&context.workspace, args.source.as_ref(), &args.sources)?;
    let scope = subject.scope(context.workspace.now());

    let matches = scope.select(&filter);
    let total = matches.len();
    let kept = usize::try_from(args.limit)
        .ok()
        .filter(|&limit| limit > 0)
        .map_or(total, |limit| limit.min(total));

    let mut notices = Notices::default();
    if kept < total {
        notices.add(format!("limit kept {kept} of {total} matches; raise or drop it for more."));
    }
    let verbosity = Verbosity::read(args.verbosity.as_deref(), &mut notices);
    let header = subject.introduce(&scope, &mut notices);
    let (advice, copied): (_, &[_]) = match verbosity {
        Verbosity::Concise => ("Narrow with status, severity, nist, id or search.", &[]),
        Verbosity::Full => (
            "Narrow with status, severity, nist, id or search, or use verbosity=concise.",
            &["tags", "descriptions"],
        ),
    };
    let copied: Vec<_> = copied.iter().copied().chain(extras).collect();
    let rows =
        budget::rows(kept, |index| Row::new(scope.finding(matches[index]), verbosity, &copied));
    let packer = Packer {
        advice,
        capped: kept < total,
        ..Packer::new(verbosity.ceiling(), args.page, "requirements", notices)
    };
    let answer = packer.pack([List::Paged(&rows)], |Page { lists: [requirements], paging }| {
        Answer { header: &header, total, returned: requirements.len(), paging, requirements }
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

impl Args {
    fn filter(&self) -> Result<Filter, FilterError> {
        Filter::of([
            (Field::Impact, self.impact.as_slice()),
            (Field::Status, &self.status),
            (Field::Severity, &self.severity),
            (Field::Cci, &self.cci),
            (Field::Nist, &self.nist),
            (Field::Id, self.id.as_slice()),
            (Field::Tag, &self.tag),
            (Field::Search, self.search.as_slice()),
            (Field::Baseline, self.baseline.as_slice()),
        ])
    }
}

impl<'a> Row<'a> {
    pub fn new(finding: Finding<'a>, verbosity: Verbosity, copied: &[&'static str]) -> Self {
        let Finding { requirement, baseline, effective } = finding;
        // An empty member is left out, so that a caller can join on its presence.
        let member = |&name: &&'static str| {
            Some((name, requirement.node().get(name).filter(|member| member.has_children())?))
        };
        Self {
            id: requirement.id(),
            title: requirement.title(),
            status: effective.status,
            severity: effective.severity,
            impact: Decimal(effective.impact),
            baseline: (verbosity == Verbosity::Full).then_some(&*baseline.name),
            copied: copied.iter().filter_map(member).collect(),
        }
    }
}
