//! `hdf_validate`: a document against its schema, or an evidence package against the files it lists.
//! A bad document is a successful call that says `valid: false`. Nothing is ever converted to pass.

use serde::{Deserialize, Serialize};

use super::shared::PAGE;
use crate::base::text::counted;
use crate::base::vocabulary::{Vocabulary, vocabulary};
use crate::model::DocType;
use crate::model::schema::Mode;
use crate::ops;
use crate::ops::evidence_package::{self, Demand, Package};
use crate::ops::sources::reading_notices;
use crate::ops::validate::{Verdict, doc_type_named};
use crate::server::arguments::{Arguments, Kind, Parameter, choice};
use crate::server::budget::{Ceiling, List, Notices, Packer, Page, Paging, Row};
use crate::server::error::{Code, ToolError};
use crate::server::sources::{self, SourceArgument};
use crate::server::tool::{Context, Profile, READ_ONLY, Reply, Tool};
use crate::workspace::{Content, Opened, Reading, Workspace};

pub static TOOL: Tool = Tool {
    name: "hdf_validate",
    title: "Validate a document",
    description: "Check an HDF document's schema, or an evidence package's checksums or completeness.",
    profiles: &[Profile::Read, Profile::Hdf],
    annotations: READ_ONLY,
    parameters: &[
        Parameter::new("mode", Kind::Choice(Check::names), "").required(),
        Parameter::new("source", sources::SOURCE, ""),
        Parameter::new("content", Kind::Document, "JSON, instead of source"),
        Parameter::new("docType", Kind::Text, "Force a schema"),
        Parameter::new("strict", Kind::Boolean, "Reject unknown fields"),
        PAGE,
    ],
    always_returns: &[
        ("valid", "boolean"),
        ("mode", "string"),
        ("errors", "array"),
        ("total", "integer"),
    ],
    protocol_errors: false,
    run,
};

vocabulary! {
    enum Check {
        Schema = "schema",
        Checksums = "checksums",
        Completeness = "completeness",
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Args {
    mode: String,
    source: SourceArgument,
    content: Option<String>,
    doc_type: Option<String>,
    strict: bool,
    page: i64,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Answer<'a> {
    valid: bool,
    mode: Check,
    #[serde(skip_serializing_if = "Option::is_none")]
    doc_type: Option<DocType>,
    /// Inline content gets none: it would let a model pass off its own text as a stored document.
    #[serde(skip_serializing_if = "Option::is_none")]
    handle: Option<&'a str>,
    /// How many checksums were compared.
    #[serde(skip_serializing_if = "Option::is_none")]
    checked: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    agent_override_count: Option<usize>,
    total: usize,
    returned: usize,
    errors: Vec<Row>,
    #[serde(flatten)]
    paging: Paging,
}

fn run(context: &Context, arguments: Arguments<'_>) -> Result<Reply, ToolError> {
    let args: Args = arguments.parse()?;
    let (check, workspace) = (choice("mode", &args.mode)?, &context.workspace);
    let inline = |text| {
        workspace.take_in(text, "content").map_err(|error| ToolError::of_access(&error, "content"))
    };
    let next_call = "Give either source or content.";
    let (opened, handle) = match (&args.content, args.source.is_blank()) {
        (Some(_), false) => {
            return Err(ToolError::argument("both source and content are given", next_call));
        }
        (None, true) => {
            return Err(ToolError::coded(
                Code::DocumentNotFound,
                "there is no document to validate",
                next_call,
            ));
        }
        (Some(text), true) => {
            let read = Content::read(inline(text)?, workspace.now())
                .map_err(|error| ToolError::of_access(&error, "content"))?;
            (Opened::new(read, String::new()), None)
        }
        (None, false) => args
            .source
            .open(workspace, "source")
            .map(|opened| (opened.clone(), Some(opened.handle())))?,
    };

    let mode = if args.strict { Mode::Strict } else { Mode::Lenient };
    let is_hdf = matches!(opened.content.reading, Reading::Hdf(_));
    let (verdict, checked) = match (check, args.doc_type.as_deref().map(doc_type_named).transpose())
    {
        (Check::Checksums | Check::Completeness, _) => {
            check_package(check, &opened, workspace, mode)?
        }
        (Check::Schema, Err(unknown)) => (Verdict::failing(None, unknown, 0), None),
        // What was not read as HDF has to be read anew to be held against a schema.
        (Check::Schema, Ok(Some(forced)))
            if !is_hdf && (args.content.is_some() || !opened.path.is_empty()) =>
        {
            let file = match &args.content {
                Some(text) => inline(text)?,
                None => workspace.read(&opened.path).map_err(ops::Error::accessing("source"))?,
            };
            (Verdict::of_raw(file, forced, mode)?, None)
        }
        (Check::Schema, Ok(forced)) => (Verdict::of_schema(&opened.content, forced, mode), None),
    };
    let mut notices = Notices::default();
    if opened.content.converted_from().is_none() {
        notices.extend(reading_notices(&opened.content));
    }
    notices.tell(&verdict.notices);

    let answer = Packer::new(Ceiling::CONCISE, args.page, "errors", notices).pack(
        [List::Paged(&verdict.errors)],
        |Page { lists: [errors], paging }| Answer {
            valid: verdict.total == 0,
            mode: check,
            doc_type: verdict.doc_type,
            handle: handle.as_deref(),
            checked,
            agent_override_count: Some(verdict.agent_overrides).filter(|&count| count > 0),
            total: verdict.total,
            returned: errors.len(),
            errors,
            paging,
        },
    )?;
    Reply::new(
        &answer,
        format!(
            "{check}: {}, {}.",
            if answer.valid { "valid" } else { "INVALID" },
            counted(verdict.total, "error")
        ),
    )
}

/// An evidence package's checksums or completeness as a verdict, and how many checksums were compared.
fn check_package(
    check: Check,
    opened: &Opened,
    workspace: &Workspace,
    mode: Mode,
) -> Result<(Verdict, Option<usize>), ToolError> {
    let package = match Package::of(opened, mode) {
        Ok(package) => package,
        Err(verdict) => return Ok((*verdict, None)),
    };
    let request = evidence_package::Request {
        checksums: if check == Check::Checksums { Demand::WhereStated } else { Demand::Unchecked },
        plan: if check == Check::Completeness { Demand::Required } else { Demand::Unchecked },
    };
    let verification = package.verify(workspace, request)?;
    let compared = verification.tally.matched + verification.tally.mismatched;
    let errors = verification.faults();
    let verdict = Verdict {
        doc_type: Some(DocType::EvidencePackage),
        total: errors.len(),
        errors,
        agent_overrides: verification.agent_overrides,
        notices: verification.notices,
    };
    Ok((verdict, (check == Check::Checksums).then_some(compared)))
}
