//! `hdf evidence build`.

use std::path::Path;

use serde::Serialize;

use crate::base::text::{counted, quoted};
use crate::cli::paint::Tone;
use crate::cli::shell::{STANDARD_STREAM, Shell, print_json, report, report_notices};
use crate::cli::{CliError, Exit};
use crate::model::DocType;
use crate::ops::Notice;
use crate::ops::author::{self, Authored, DocumentKind, Item, Request};
use crate::ops::sources::{NamedSource, require_type, require_valid};
use crate::workspace::{stands_for_many, walk};

/// Make a package that lists files with their checksums
#[derive(clap::Args)]
#[command(
    group = clap::ArgGroup::new("contents").required(true).multiple(true),
    after_help = "Example:\n  hdf evidence build --plan audit/plan.json --results audit/*.hdf.json \\\n    \
        --amendments audit/waivers.yaml --external raw-log=audit/scan.log -o audit/package.json"
)]
pub struct Build {
    /// The package to write; every file has to be in its folder, or below
    #[arg(short, long, value_name = "FILE")]
    output: String,

    /// The package's name [default: that of its file]
    #[arg(long)]
    name: Option<String>,

    /// The system document
    #[arg(long, group = "contents", value_name = "FILE")]
    system: Option<String>,

    /// The plan, which `hdf evidence verify` holds the results against
    #[arg(long, group = "contents", value_name = "FILE")]
    plan: Option<String>,

    /// HDF results, as files, folders or globs
    #[arg(long, group = "contents", value_name = "FILE", num_args = 1..)]
    results: Vec<String>,

    /// Baselines
    #[arg(long, group = "contents", value_name = "FILE", num_args = 1..)]
    baseline: Vec<String>,

    /// HDF amendments
    #[arg(long, group = "contents", value_name = "FILE", num_args = 1..)]
    amendments: Vec<String>,

    /// Comparisons
    #[arg(long, group = "contents", value_name = "FILE", num_args = 1..)]
    comparison: Vec<String>,

    /// Bills of materials
    #[arg(long, group = "contents", value_name = "FILE", num_args = 1..)]
    bom: Vec<String>,

    /// Any other file or folder, as raw-log, ecs, ocsf, cyclonedx, spdx or x-<name>; may be repeated
    #[arg(long, value_name = "FORMAT=FILE", value_parser = format_and_file)]
    external: Vec<(String, String)>,
}

fn format_and_file(text: &str) -> Result<(String, String), &'static str> {
    let (format, file) =
        text.split_once('=').ok_or("write it as format=file, such as raw-log=scan.log")?;
    Ok((format.to_owned(), file.to_owned()))
}

#[derive(Serialize)]
struct ContentEntry {
    r#type: String,
    uri: String,
}

#[derive(Serialize)]
struct ExternalEntry<'a> {
    format: &'a str,
    uri: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Output<'a> {
    output: &'a str,
    item_count: usize,
    external_count: usize,
}

impl Build {
    pub fn run(self, shell: &Shell) -> Result<Exit, CliError> {
        if self.output == STANDARD_STREAM {
            return Err(CliError::Usage(
                "-o has to be a file, since references start from its folder".to_owned(),
            ));
        }
        let mut external_evidence = Vec::new();
        for (format, path) in &self.external {
            for path in files_behind(shell, std::slice::from_ref(path))? {
                external_evidence
                    .push(item(&ExternalEntry { format, uri: self.reference_to(&path)? })?);
            }
        }
        let external_count = external_evidence.len();
        let own_name = Path::new(&self.output).file_stem().unwrap_or_default().to_string_lossy();
        let plan_reference =
            self.plan.as_deref().map(|path| self.reference_to(path)).transpose()?;
        let request = Request {
            kind: DocumentKind::Evidence,
            name: self.name.as_deref().unwrap_or(&own_name),
            items: self.contents(shell)?,
            external_evidence,
            plan_reference: plan_reference.as_deref(),
            output: Some(&self.output),
        };
        let Authored { product, item_count, inputs, notices } =
            author::from_items(&shell.files, request)?;
        for notice in &notices {
            if let Notice::ChecksumNotFilled(error) = notice {
                return Err(error.clone().into());
            }
        }
        shell.write(&product, Some(&self.output), &shell.inputs(inputs))?;

        let output = &self.output;
        let files = counted(item_count + external_count, "file");
        report(Tone::Good, "✓ ", format_args!("{output}: {files}, each with its checksum"));
        report_notices(&notices);
        if shell.globals.json {
            print_json(&Output { output, item_count, external_count })?;
        }
        Ok(Exit::SUCCESS)
    }

    fn contents(&self, shell: &Shell) -> Result<Vec<Item>, CliError> {
        let documents = [
            (DocType::System, self.system.as_slice()),
            (DocType::Plan, self.plan.as_slice()),
            (DocType::Baseline, &self.baseline[..]),
            (DocType::Results, &self.results[..]),
            (DocType::Amendments, &self.amendments[..]),
            (DocType::Comparison, &self.comparison[..]),
        ];
        let mut items = Vec::new();
        for (doc_type, paths) in documents {
            for path in &files_behind(shell, paths)? {
                let uri = self.reference_to(path)?;
                require_hdf(shell, path, doc_type)?;
                items.push(item(&ContentEntry { r#type: format!("hdf-{doc_type}"), uri })?);
            }
        }
        for path in &files_behind(shell, &self.bom)? {
            items.push(item(&ContentEntry {
                r#type: "bom".to_owned(),
                uri: self.reference_to(path)?,
            })?);
        }
        Ok(items)
    }

    /// A file's path from the package's folder, which is where whoever verifies it will look.
    fn reference_to(&self, path: &str) -> Result<String, CliError> {
        let real = |path: &Path| {
            let failure =
                |error| format!("{} cannot be read: {error}", quoted(&path.to_string_lossy()));
            path.canonicalize().map_err(|error| CliError::Failed(failure(error)))
        };
        let folder =
            Path::new(&self.output).parent().filter(|folder| !folder.as_os_str().is_empty());
        let (folder, file) = (real(folder.unwrap_or(Path::new(".")))?, real(Path::new(path))?);
        let below = file.strip_prefix(folder).map_err(|_| {
            CliError::Failed(format!(
                "{} is outside the package's folder; copy it there",
                quoted(path)
            ))
        })?;
        Ok(below.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/"))
    }
}

/// The paths, with every file of a folder or a glob in its place. A package must lack none of them.
fn files_behind(shell: &Shell, paths: &[String]) -> Result<Vec<String>, CliError> {
    let mut files = Vec::new();
    for path in &shell.expand(paths)? {
        if !stands_for_many(&shell.files, path) {
            files.push(path.clone());
            continue;
        }
        let walked = walk(&shell.files, path)?;
        if walked.paths.is_empty() || walked.is_partial || !walked.closed_folders.is_empty() {
            let problem =
                format!("{} has no files, or not all can be listed; name them", quoted(path));
            return Err(CliError::Failed(problem));
        }
        files.extend(walked.paths);
    }
    Ok(files)
}

/// A package says what each of its documents is, and other programs rely on that.
fn require_hdf(shell: &Shell, path: &str, doc_type: DocType) -> Result<(), CliError> {
    let source = NamedSource::of_path(path);
    let opened = source.open(&shell.files)?;
    if let Some(format) = opened.content.converted_from() {
        let problem = format!("{} is {format}, not HDF; `hdf convert` it first", source.name);
        return Err(CliError::Failed(problem));
    }
    let checked =
        require_type(&opened.content, &[doc_type]).and_then(|it| require_valid(it, "a package"));
    Ok(checked.map_err(|error| error.in_source(&source.name))?)
}

fn item(entry: &impl Serialize) -> Result<Item, CliError> {
    Ok(serde_json::from_value(serde_json::to_value(entry)?)?)
}
