//! `hdf_compliance`: counts and the compliance figure, by group, and against a threshold.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::shared::{AMENDMENTS, PAGE, SOURCE, SOURCES};
use crate::base::text::counted;
use crate::base::vocabulary::Vocabulary;
use crate::engine::counts::{Counts, Percent};
use crate::engine::figures::{AgentOverrides, Breakdown};
use crate::engine::groups::{GroupBy, named_count};
use crate::engine::threshold::Failure;
use crate::model::ScannerScore;
use crate::ops::amending::Amendments;
use crate::ops::compliance::Request;
use crate::ops::threshold::{ThresholdSource, Thresholds};
use crate::server::arguments::{Arguments, Kind, Parameter, choice};
use crate::server::budget::{self, Ceiling, List, Notices, Packer, Page, Paging, Row};
use crate::server::error::ToolError;
use crate::server::sources::{SourceArgument, SubjectHeader, SubjectSources, named_list};
use crate::server::tool::{Context, Profile, READ_ONLY, Reply, Tool};

pub static TOOL: Tool = Tool {
    name: "hdf_compliance",
    title: "Score and gate",
    description: "Compliance % and counts by effective status and severity, optionally grouped or gated. \
        In counts, skipped=notReviewed and no_impact=notApplicable (not scored). For requirements use hdf_query.",
    profiles: &[Profile::Read, Profile::Hdf],
    annotations: READ_ONLY,
    parameters: &[
        SOURCE,
        SOURCES,
        AMENDMENTS,
        Parameter::new(
            "groupBy",
            Kind::Choice(|| [&[UNGROUPED], &GroupBy::names()[..]].concat()),
            "",
        ),
        Parameter::new(
            "threshold",
            Kind::Object(&[
                Parameter::new("path", Kind::Text, "YAML or JSON file"),
                Parameter::new(
                    "inline",
                    Kind::AnyObject,
                    "e.g. {compliance:{min:80},failed:{critical:{max:0}}}",
                ),
            ]),
            "",
        ),
        PAGE,
    ],
    always_returns: &[
        ("docType", "string"),
        ("compliance", "number"),
        ("counts", "object"),
        ("agentOverrides", "object"),
    ],
    protocol_errors: false,
    run,
};

/// They are not paged, so a fleet's would crowd out the rest of the reply.
const MAX_SCANNER_SCORES: usize = 5;

/// For clients that fill in every enum.
const UNGROUPED: &str = "none";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Args {
    source: Option<SourceArgument>,
    sources: Vec<SourceArgument>,
    amendments: Vec<SourceArgument>,
    group_by: Option<String>,
    threshold: Option<ThresholdArgument>,
    page: i64,
}

#[derive(Deserialize)]
struct ThresholdArgument {
    path: Option<String>,
    inline: Option<Value>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Answer<'a> {
    #[serde(flatten)]
    header: &'a SubjectHeader,
    compliance: Percent,
    counts: Counts,
    #[serde(flatten)]
    breakdown: &'a Breakdown,
    agent_overrides: AgentOverrides,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    scanner_scores: &'a [ScannerScore],
    #[serde(skip_serializing_if = "Option::is_none")]
    threshold_verdict: Option<Verdict>,
    #[serde(skip_serializing_if = "Option::is_none")]
    group_by: Option<GroupBy>,
    #[serde(skip_serializing_if = "Option::is_none")]
    group_count: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    groups: Option<Vec<Row>>,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Verdict {
    pass: bool,
    /// Present when `failures` is only this page's part of them.
    #[serde(skip_serializing_if = "Option::is_none")]
    failure_count: Option<usize>,
    failures: Vec<Row>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    offenders: Vec<Row>,
}

/// The requirements behind the failure at one position of `failures`.
#[derive(Serialize)]
struct Offenders<'a> {
    failure: usize,
    count: usize,
    controls: &'a [Cow<'a, str>],
}

fn run(context: &Context, arguments: Arguments<'_>) -> Result<Reply, ToolError> {
    let args: Args = arguments.parse()?;
    let threshold = args.threshold.as_ref().map(ThresholdArgument::source).transpose();
    let thresholds =
        threshold.and_then(|it| Ok(Thresholds::read(&context.workspace, it.flatten().as_slice())?));
    let group_by = args.group_by.filter(|word| word != UNGROUPED);
    let group_by = group_by.map(|word| choice("groupBy", &word)).transpose();
    let sources = SubjectSources::new(args.source.as_ref(), &args.sources)?;
    let request = Request {
        named: &sources.find(&context.workspace)?,
        amendments: &Amendments::of(named_list("amendments", &args.amendments)?),
        group_by: group_by.as_ref().ok().copied().flatten(),
        thresholds: thresholds.as_ref().ok().and_then(Option::as_ref),
    };
    // A fault in the source is told before one in the other arguments.
    let assessed = request.assess(&context.workspace, context.feeds())?;
    let (group_by, thresholds) = (group_by?, thresholds?);
    let (counts, breakdown) = (assessed.figures.counts, assessed.figures.breakdown());
    let agent_overrides = assessed.figures.agent_overrides();
    let (failures, remarks) = assessed.verdict.map(|it| (it.failures, it.remarks)).unzip();
    let listed = failures.as_deref().unwrap_or_default();
    let groups = assessed.groups.unwrap_or_default();
    let group_count = named_count(&groups);

    let mut notices = Notices::of(&assessed.amendment_notices);
    for remark in remarks.into_iter().flatten() {
        notices.add(remark);
    }
    if args.threshold.is_some() && thresholds.is_none() {
        notices.add("threshold is empty, so there is no verdict.");
    }
    if listed.iter().any(|failure| failure.controls.len() < failure.control_count) {
        notices.add(format!(
            "offenders names the first {} controls of a failure; hdf_query lists them all.",
            Failure::MAX_CONTROLS
        ));
    }
    let mut scanner_scores = assessed.scanner_scores;
    if scanner_scores.len() > MAX_SCANNER_SCORES {
        let total = scanner_scores.len();
        notices.add(format!("scannerScores has the lowest {MAX_SCANNER_SCORES} of {total}."));
        scanner_scores.sort_by(|a, b| a.share().total_cmp(&b.share()));
        scanner_scores.truncate(MAX_SCANNER_SCORES);
    }
    notices.tell(&assessed.notices);
    let header = SubjectHeader::new(&assessed.description, &mut notices);

    let messages = budget::rows(listed.len(), |index| &listed[index].message);
    let offenders = offenders(listed);

    let lists = [List::Repeated(&messages), List::Paged(&offenders), List::Paged(&groups)];
    let packer = Packer::new(
        Ceiling::CONCISE,
        args.page,
        if listed.is_empty() { "groups" } else { "entries" },
        notices,
    );
    let answer =
        packer.pack(lists, |Page { lists: [shown, offenders, groups], paging }| Answer {
            header: &header,
            compliance: counts.compliance(),
            counts,
            breakdown: &breakdown,
            agent_overrides,
            scanner_scores: &scanner_scores,
            threshold_verdict: failures.as_ref().map(|all| Verdict {
                pass: all.is_empty(),
                failure_count: (shown.len() < all.len()).then_some(all.len()),
                failures: shown,
                offenders,
            }),
            group_by,
            group_count: group_by.map(|_| group_count),
            groups: group_by.map(|_| groups),
            paging,
        })?;

    let unscored = if counts.scored() == 0 { " Nothing to score." } else { "" };
    let verdict = match failures.as_deref() {
        None => String::new(),
        Some([]) => " Threshold passed.".to_owned(),
        Some(failures) => format!(" Threshold FAILED ({}).", counted(failures.len(), "failure")),
    };
    Reply::new(
        &answer,
        format!(
            "{} compliant ({}).{unscored}{verdict}{}",
            counts.compliance(),
            header.doc_type,
            header.gist_warning()
        ),
    )
}

fn offenders<'a>(failures: &'a [Failure<'a>]) -> Vec<Offenders<'a>> {
    let with_controls =
        failures.iter().enumerate().filter(|(_, failure)| failure.control_count > 0);
    with_controls
        .map(|(failure, found)| Offenders {
            failure,
            count: found.control_count,
            controls: &found.controls,
        })
        .collect()
}

impl ThresholdArgument {
    /// `None` if the argument holds no threshold.
    fn source(&self) -> Result<Option<ThresholdSource<'_>>, ToolError> {
        let is_given =
            |inline: &&Value| inline.as_object().is_none_or(|members| !members.is_empty());
        let text = match (&self.path, self.inline.as_ref().filter(is_given)) {
            (Some(_), Some(_)) => {
                return Err(ToolError::argument(
                    "threshold has both path and inline",
                    "Give threshold one of the two.",
                ));
            }
            (None, None) => return Ok(None),
            (Some(path), None) => return Ok(Some(ThresholdSource::File(path))),
            (None, Some(Value::String(yaml))) => yaml.into(),
            (None, Some(object)) => format!("{object:#}").into(),
        };
        Ok(Some(ThresholdSource::Inline { given: "inline", text }))
    }
}
