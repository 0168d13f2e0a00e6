//! `hdf_finding`: one requirement in depth. No other tool returns `code`.

mod code;
mod heading;
mod summary;

use serde::Deserialize;

use self::heading::{Heading, MAX_NAME_BYTES};
use super::shared::{PAGE, SOURCE};
use crate::base::text::quoted;
use crate::base::vocabulary::{Vocabulary, vocabulary};
use crate::model::Detail;
use crate::ops::finding::find;
use crate::server::arguments::{Arguments, Kind, Parameter, choice};
use crate::server::budget::{Ceiling, Notices, Packer, fitted};
use crate::server::error::ToolError;
use crate::server::sources::{SourceArgument, SubjectHeader, open_subject};
use crate::server::tool::{Context, Profile, READ_ONLY, Reply, Tool};

pub static TOOL: Tool = Tool {
    name: "hdf_finding",
    title: "Explain a finding",
    description: "Why one requirement failed and who waived it: description, fix, failing results, \
        overrides. part=code gives the scanner's own record.",
    profiles: &[Profile::Insight],
    annotations: READ_ONLY,
    parameters: &[
        SOURCE.required(),
        Parameter::new("id", Kind::Text, "Requirement, STIG or CVE id, or fingerprint").required(),
        Parameter::new("index", Kind::Integer, "From 0, if the id repeats"),
        Parameter::new("part", Kind::Choice(Part::names), ""),
        Parameter::new("pointer", Kind::Text, "JSON pointer into code, e.g. /artifact/name"),
        PAGE,
    ],
    always_returns: &[("id", "string"), ("status", "string"), ("matches", "integer")],
    protocol_errors: false,
    run,
};

vocabulary! {
    enum Part {
        Summary = "summary",
        Code = "code",
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Args {
    source: SourceArgument,
    id: String,
    index: i64,
    part: Option<String>,
    pointer: Option<String>,
    page: i64,
}

fn run(context: &Context, arguments: Arguments<'_>) -> Result<Reply, ToolError> {
    let args: Args = arguments.parse()?;
    let part = args.part.map(|word| choice("part", &word)).transpose()?;
    let subject = open_subject(&context.workspace, Some(&args.source), &[], Detail::Whole)?;
    let scope = subject.scope(context.workspace.now(), context.feeds());
    let answer = find(&scope, &args.id, args.index)?;
    let finding = answer.found;

    let mut notices = Notices::of(&answer.notices);
    let heading = Heading {
        header: SubjectHeader::new(&subject.describe(&scope), &mut notices),
        id: fitted(finding.requirement.id(), MAX_NAME_BYTES),
        index: args.index,
        matches: answer.matches,
        status: finding.effective.status,
        severity: finding.effective.severity,
    };
    let packer = Packer::new(Ceiling::CONCISE, args.page, "pieces", notices);
    let payload = if part == Some(Part::Code) || args.pointer.is_some() {
        code::page(&heading, finding.requirement, args.pointer.as_deref(), packer)?
    } else {
        summary::page(&heading, &answer, scope.now, &packer)?
    };
    let Heading { id, status, severity, header, .. } = &heading;
    let gist = format!("{} is {status} ({severity}).{}", quoted(id), header.gist_warning());
    Ok(Reply { payload, gist })
}
