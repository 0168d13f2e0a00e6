//! `hdf convert`.

use std::path::Path;

use serde::Serialize;

use super::expiry::Expiry;
use super::export::{OptionFlags, carry_out};
use super::paint::Tone;
use super::shell::{STANDARD_STREAM, Shell, print_json, report, report_notices};
use super::{CliError, Exit};
use crate::base::paths::with_slashes;
use crate::base::text::{counted, quoted};
use crate::engine::filter::Filter;
use crate::import;
use crate::model::DocType;
use crate::ops::Notice;
use crate::ops::amending::Amendments;
use crate::ops::batch::{Item, Request, convert_each, is_convertible, output_names};
use crate::ops::convert::{Choice, Converted, options, read_catalog};
use crate::ops::expansion::expand_paths;
use crate::ops::output::Inputs;
use crate::ops::search::Sources;
use crate::ops::sources::NamedSource;
use crate::ops::{self, export};
use crate::workspace::LocalFiles;

/// Convert scanner output or VEX to HDF
#[derive(clap::Args)]
#[command(after_help = after_help())]
pub struct Convert {
    /// Files, folders, or patterns such as 'scans/*.json'
    #[arg(required = true, value_name = "FILE")]
    files: Vec<String>,

    /// The file to write; or a folder, which exists or ends in '/', for one <name>.hdf.json an input [default: stdout]
    #[arg(short, long, value_name = "PATH")]
    output: Option<String>,

    /// The input's format [default: detected]
    #[arg(long, value_name = "FORMAT")]
    from: Option<String>,

    /// The OSCAL catalog that an OSCAL profile selects from
    #[arg(long, value_name = "FILE")]
    catalog: Option<String>,

    /// The output's format: hdf, or any that `hdf export --help` lists
    #[arg(long, value_name = "FORMAT", default_value = "hdf")]
    to: String,

    #[command(flatten)]
    export_options: OptionFlags,

    /// Labels to set on every component
    #[arg(long, value_name = "KEY=VALUE", value_delimiter = ',', value_parser = label)]
    labels: Vec<(String, String)>,

    /// A UUID to set on every component
    #[arg(long, value_name = "UUID")]
    component_id: Option<String>,

    /// Until when VEX statements hold: a date, or a period such as 90d [default: a year from each]
    #[arg(long, value_name = "WHEN")]
    expires: Option<Expiry>,

    /// Do not check the product against its schema; its count of findings is always checked
    #[arg(long)]
    no_validate: bool,

    /// Let the output replace an input
    #[arg(short, long)]
    force: bool,
}

fn after_help() -> String {
    let formats: Vec<_> = import::ALL.iter().map(|converter| converter.name).collect();
    format!("Formats:\n  {}\n\nExample:\n  hdf convert scans/*.nessus -o hdf/", formats.join(", "))
}

fn label(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) =
        text.split_once('=').filter(|(key, _)| !key.is_empty()).ok_or("write it as key=value")?;
    Ok((key.to_owned(), value.to_owned()))
}

/// What `--json` says of one file.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Outcome<'a> {
    input: &'a str,
    #[serde(flatten)]
    made: Option<Made<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Made<'a> {
    output: Option<&'a str>,
    from: &'static str,
    doc_type: DocType,
    requirement_count: usize,
}

impl Convert {
    pub fn run(self, shell: &Shell) -> Result<Exit, CliError> {
        if !["hdf", "hdf@3"].contains(&self.to.as_str()) {
            return self.export(shell);
        }
        let format =
            Choice::of(self.from.as_deref()).map_err(|error| CliError::Usage(error.to_string()))?;
        let mut options = options(self.labels.clone(), self.component_id.clone())?;
        options.expires_at = self.expires.map(|expiry| expiry.time(shell.now()));
        options.catalog =
            self.catalog.as_deref().map(|path| read_catalog(&shell.files, path)).transpose()?;
        // Every file that a pattern matches is tried. Of a folder, only what can be converted is.
        let mut paths = shell.expand(&self.files)?;
        paths.retain(|path| !shell.is_pattern(path));
        let (files, left_out) = expand_paths(&shell.files, &paths, is_convertible)?;
        report_notices(&left_out.notices());
        if files.is_empty() {
            report(Tone::Warning, "note: ", "no file matches");
            return Ok(Exit::NOTHING_TO_DO);
        }
        let outputs = self.outputs(&files)?;
        let inputs = shell.inputs(files.iter().chain(&self.catalog).filter(|_| !self.force));
        let items: Vec<_> =
            files.into_iter().zip(outputs).map(|(input, output)| Item { input, output }).collect();

        let fail_fast = shell.globals.fail_fast;
        let request = Request { items: &items, format, options: &options, fail_fast };
        let answer = convert_each(&shell.files, &request, |item, converted| {
            let input = &item.input;
            let converted = converted.map_err(CliError::from);
            match converted.and_then(|converted| self.deliver(shell, item, converted, &inputs)) {
                Ok(made) => Ok(Outcome { input, made: Some(made), error: None }),
                Err(error) => {
                    report(Tone::Bad, "error: ", format_args!("{input}: {error}"));
                    Err(Outcome { input, made: None, error: Some(error.to_string()) })
                }
            }
        });
        // Without an output, the document itself is what stdout gets.
        if shell.globals.json && items[0].output.is_some() {
            print_json(&answer.outcomes)?;
        }
        Ok(match answer.failed {
            0 if left_out.gaps().is_empty() => Exit::SUCCESS,
            failed if failed < answer.outcomes.len() => Exit::PARTIAL,
            _ => Exit::FAILURE,
        })
    }

    /// `hdf export` in the spelling of MITRE's `hdf`.
    fn export(&self, shell: &Shell) -> Result<Exit, CliError> {
        let request = export::Request {
            format: export::format_named(&self.to)?,
            sources: Sources {
                current: self.files.iter().map(|path| NamedSource::of_path(path)).collect(),
                base: Vec::new(),
                amendments: Amendments {
                    vex_expiry: self.expires.map(|expiry| expiry.time(shell.now())),
                    ..Amendments::default()
                },
            },
            filter: Filter::default(),
            options: self.export_options.options()?,
        };
        if !self.labels.is_empty() || self.component_id.is_some() {
            let problem = "--labels and --component-id go only with --to hdf";
            return Err(CliError::Usage(problem.to_owned()));
        }
        if self.catalog.is_some() {
            return Err(CliError::Usage("--catalog goes only with --to hdf".to_owned()));
        }
        let format = match self.from.as_deref() {
            None | Some("auto" | "hdf" | "hdf-amendments") => None,
            Some(name) => Some(import::named(name).ok_or_else(|| {
                CliError::Usage(ops::Error::UnknownFormat { name: name.to_owned() }.to_string())
            })?),
        };
        let files = LocalFiles { format, clock: shell.files.clock.clone(), ..shell.files };
        carry_out(shell, &files, request, self.output.as_deref())
    }

    /// Where each file's product goes; `None` is stdout.
    fn outputs(&self, files: &[String]) -> Result<Vec<Option<String>>, CliError> {
        let output = self.output.clone().filter(|output| output != STANDARD_STREAM);
        match output {
            Some(folder)
                if folder.ends_with(std::path::is_separator) || Path::new(&folder).is_dir() =>
            {
                std::fs::create_dir_all(&folder).map_err(|error| {
                    CliError::Failed(format!("{} cannot be made: {error}", quoted(&folder)))
                })?;
                let named: Vec<_> =
                    files
                        .iter()
                        .map(|file| {
                            if file == STANDARD_STREAM { "stdin".to_owned() } else { file.clone() }
                        })
                        .collect();
                Ok(output_names(&named)
                    .iter()
                    .map(|name| Some(with_slashes(&Path::new(&folder).join(name))))
                    .collect())
            }
            _ if files.len() > 1 => Err(CliError::Usage(
                "several files need a folder to go to: add -o <folder>/".to_owned(),
            )),
            file => Ok(vec![file]),
        }
    }

    fn deliver<'a>(
        &self,
        shell: &Shell,
        item: &'a Item,
        mut conversion: Converted,
        inputs: &Inputs,
    ) -> Result<Made<'a>, CliError> {
        let (input, output) = (&item.input, item.output.as_deref());
        let mut notices = std::mem::take(&mut conversion.notices);
        if self.expires.is_some() && !conversion.converter.reads_vex() {
            notices.push(Notice::ExpiryOnlyForVex);
        }
        let (converter, requirement_count) = (conversion.converter, conversion.item_count);
        if self.from.is_none() {
            report(Tone::Plain, "Detected: ", converter.name);
        }
        if self.no_validate {
            shell.write(&conversion.tree, output, inputs)?;
        } else {
            shell.write(&conversion.into_product()?, output, inputs)?;
        }
        let to = output.map(|output| format!(", written to {output}")).unwrap_or_default();
        report(
            Tone::Good,
            "✓ ",
            format_args!(
                "{input}: {} from {}{to}",
                counted(requirement_count, converter.item()),
                converter.unit
            ),
        );
        report_notices(&notices);
        Ok(Made { output, from: converter.name, doc_type: converter.output, requirement_count })
    }
}
