//! `hdf_convert`: scanner output to HDF, one file or many.

mod arguments;
mod batch;

use serde::Serialize;
use serde_json::Value;

use self::arguments::Args;
use super::shared::{DRY_RUN, OUTPUT, OVERWRITE, PAGE};
use crate::base::text::{counted, quoted};
use crate::export;
use crate::import::{Attribution, Options};
use crate::ops::convert::{Checked, Choice, Summary, convert, options, read_catalog};
use crate::server::arguments::{Arguments, Kind, Parameter};
use crate::server::budget::Notices;
use crate::server::error::{Code, ToolError};
use crate::server::sources;
use crate::server::tool::{Context, Profile, Reply, Tool, WRITES};
use crate::server::write::{self, Delivery};

pub static TOOL: Tool = Tool {
    name: "hdf_convert",
    title: "Convert scanner output",
    description: "Convert scanner output or VEX to HDF, detecting the format; returns counts and a handle. \
        Needed only to save or label it: other tools read raw scans. \
        One file (source or content, output) or a batch (sources, directory, outputDir).",
    profiles: &[Profile::Hdf],
    annotations: WRITES,
    parameters: &[
        Parameter::new("source", sources::SOURCE, ""),
        Parameter::new("content", Kind::Document, "Inline scan"),
        OUTPUT,
        Parameter::new("sources", sources::SOURCES, ""),
        Parameter::new("directory", Kind::Text, ""),
        Parameter::new("pattern", Kind::Text, "File name glob"),
        Parameter::new("outputDir", Kind::Text, ""),
        Parameter::new("failFast", Kind::Boolean, ""),
        Parameter::new("from", Kind::Text, "Format; see hdf://catalog/converters"),
        Parameter::new("catalog", Kind::Text, ""),
        Parameter::new("labels", Kind::AnyObject, "Set on components"),
        Parameter::new("componentId", Kind::Text, "UUID"),
        DRY_RUN,
        OVERWRITE,
        PAGE,
    ],
    always_returns: &[
        ("handle", "string"),
        ("docType", "string"),
        ("requirementCount", "integer"),
        ("valid", "boolean"),
    ],
    protocol_errors: false,
    run,
};

#[derive(Serialize)]
struct Answer<'a> {
    #[serde(flatten)]
    delivery: &'a Delivery,
    #[serde(flatten)]
    summary: &'a Summary,
    #[serde(skip_serializing_if = "Option::is_none")]
    notice: Option<String>,
}

fn run(context: &Context, arguments: Arguments<'_>) -> Result<Reply, ToolError> {
    let args: Args = arguments.parse()?;
    if let Some(format) = args.destination.output.as_deref().and_then(export::for_path) {
        return Err(ToolError::argument(
            format!("output has the extension of {}, and hdf_convert writes only HDF", format.name),
            format!(
                "Call hdf_export with to: {}, or give output a .json name.",
                quoted(format.name)
            ),
        ));
    }
    let label = |(key, value): (&String, &Value)| match value {
        Value::String(text) => Ok((key.clone(), text.clone())),
        Value::Number(_) | Value::Bool(_) => Ok((key.clone(), value.to_string())),
        _ => Err(ToolError::argument(
            format!("the label {} is not text", quoted(key)),
            "Give labels an object of strings.",
        )),
    };
    let options = options(
        args.labels.iter().map(label).collect::<Result<Vec<_>, _>>()?,
        args.component_id.clone(),
    )?;
    let catalog = args.catalog.as_deref().map(|path| read_catalog(&context.workspace, path));
    let options = Options { catalog: catalog.transpose()?, ..options };
    if args.directory.is_some() || !args.sources.is_empty() {
        return batch::run(context, args, &options);
    }

    let workspace = &context.workspace;
    let next_call = "Give source for a file, or content for inline text.";
    let (file, options, path) = match (&args.content, args.source.is_blank()) {
        (Some(_), false) => {
            return Err(ToolError::argument("both source and content are given", next_call));
        }
        (None, true) => {
            return Err(ToolError::coded(
                Code::DocumentNotFound,
                "there is nothing to convert",
                next_call,
            ));
        }
        (Some(text), true) => (
            workspace.take_in(text, "content"),
            Options { attribution: Attribution::Agent, ..options },
            "",
        ),
        (None, false) => {
            args.source.raw_path("source").map(|path| (workspace.read(path), options, path))?
        }
    };
    let file = file.map_err(|error| {
        ToolError::of_access(&error, if path.is_empty() { "content" } else { "source" })
    })?;
    let format = Choice::of(args.from.as_deref())?;
    let Checked { product, summary, notices } =
        convert(file, format, options, workspace.now())?.checked()?;
    let mut notices = Notices::of(&notices);
    let inputs: Vec<_> = [path].into_iter().chain(args.catalog.as_deref()).collect();
    let delivery = write::deliver(context, product, &args.destination, &inputs, &mut notices)?;
    let gist = format!(
        "{} to valid {}, {}. {}",
        summary.converted_from,
        summary.doc_type,
        counted(summary.requirement_count, "item"),
        delivery.gist()
    );
    Reply::new(&Answer { delivery: &delivery, summary: &summary, notice: notices.finish("") }, gist)
}
