//! Scans or amendments in another program's format.

use std::cell::RefCell;
use std::io::{self, BufWriter, Write};

use indexmap::IndexSet;

use super::amending::{AmendmentsFile, open_amendments};
use super::output::Inputs;
use super::search::{Question, Sources, incomplete_scans};
use super::sources::reserve_for_product;
use super::{Error, Notice, choice};
use crate::base::text::{counted, quoted};
use crate::engine::amend::Expired;
use crate::engine::evidence::Feeds;
use crate::engine::filter::Filter;
use crate::export::{
    self, Amendments, ExportError, FileNames, Format, Options, ReportType, Results,
    SelectedBaseline, Selects, Split, Uuids, Writer, Written,
};
use crate::model::Detail;
use crate::model::DocType;
use crate::model::finding::{is_absolute, plain_path};
use crate::workspace::{Contents, Files, Place};

const BUFFER_BYTES: usize = 64 << 10;

pub struct Request<'a> {
    pub format: &'static Format,
    pub sources: Sources<'a>,
    pub filter: Filter,
    pub options: Options,
}

pub struct Answer {
    pub count: usize,
    /// What is counted, such as `finding`.
    pub unit: &'static str,
    /// False if a scan could not be read, and so is not in the export.
    pub has_every_scan: bool,
    pub notices: Vec<Notice>,
}

/// The files of an export, which are made only as they are written.
pub struct Plan<'a> {
    pub files: Vec<PlannedFile<'a>>,
    /// What none of them may replace.
    pub inputs: Inputs,
}

type WriteFile<'a> = Box<dyn Fn(&mut dyn Write) -> Result<Written, ExportError> + 'a>;

pub struct PlannedFile<'a> {
    /// Its name in a folder.
    name: String,
    write: WriteFile<'a>,
    /// What its writer said. [`Contents`] can pass on nothing but an I/O error.
    outcome: RefCell<Option<Result<Written, Error>>>,
}

pub fn format_named(name: &str) -> Result<&'static Format, Error> {
    export::named(name).ok_or_else(|| {
        let names: Vec<_> = export::ALL.iter().map(|format| format.name).collect();
        Error::mistake(
            format!("there is no export format {}", quoted(name)),
            format!("Give one of {}.", names.join(", ")),
        )
    })
}

pub fn options(
    anchor: Option<String>,
    report_type: Option<&str>,
    product: Option<String>,
) -> Result<Options, Error> {
    let leaves_repository = |path: &&str| {
        let path = plain_path((*path).into());
        path.trim().is_empty() || is_absolute(&path) || path.split('/').any(|it| it == "..")
    };
    if let Some(anchor) = anchor.as_deref().filter(leaves_repository) {
        return Err(Error::mistake(
            format!("the anchor {} is no path within a repository", quoted(anchor)),
            "Give a file's path from the repository's root, such as Dockerfile.",
        ));
    }
    let report_type = report_type.map(|word| choice("the report type", word)).transpose()?;
    Ok(Options { anchor, report_type: report_type.unwrap_or(ReportType::Administrator), product })
}

/// Reads the sources, and has `deliver` put the files where they belong. Those that it does not write,
/// as in a preview, are counted all the same.
pub fn export<E: From<Error>>(
    files: &dyn Files,
    feeds: &dyn Feeds,
    request: Request<'_>,
    deliver: impl FnOnce(&Plan<'_>) -> Result<(), E>,
) -> Result<Answer, E> {
    let Request { format, sources, filter, options } = request;
    let (selects, split, write) = match format.writer {
        Writer::Results { selects, split, write } => (selects, split, write),
        Writer::Amendments(write) => {
            if !sources.base.is_empty() || filter.value_count() > 0 {
                let problem = format!("{} is made from amendments, not from findings", format.name);
                return Err(Error::mistake(problem, "Leave out the filters and the base.").into());
            }
            return export_amendments(files, format, &sources, &options, write, deliver);
        }
    };

    let filter = if selects == Selects::Open { filter.or_open() } else { filter };
    let question = Question { filter, group_by: None, order: None };
    let amendment_paths =
        sources.amendments.sources.iter().filter_map(|it| it.source.clone().ok()?.path());
    let amendment_paths: Vec<_> = amendment_paths.collect();
    let is_amended = !sources.amendments.sources.is_empty();
    let inputs = question.open(files, sources, Detail::Whole)?;
    reserve_for_product(files, &inputs.current.scans)?;
    let left_out = inputs.current.left_out.gaps();
    if inputs.current.scans.is_empty() {
        // An empty export would read as a clean scan, and would close every alert on GitHub.
        let reasons = left_out.iter().map(ToString::to_string).collect::<Vec<_>>();
        return Err(Error::NotExportable {
            problem: "there is no scan to export".to_owned(),
            remedy: format!("{} Give scans or HDF results.", reasons.join(" ")).trim().to_owned(),
        }
        .into());
    }

    let scopes = inputs.scopes(files.now(), feeds);
    let incomplete = incomplete_scans(&scopes.current);
    let gaps: Vec<_> = left_out.iter().chain(&incomplete).map(ToString::to_string).collect();
    let mut notices: Vec<_> = incomplete.into_iter().chain(inputs.notices()).collect();
    let (findings, history, remarks) = question.matches(&scopes);
    notices.extend(remarks.into_notices());
    let mut results = Results {
        scopes: &scopes,
        filter: &question.filter,
        baselines: SelectedBaseline::all(&scopes, &question.filter, &findings),
        findings,
        filtered_out: Vec::new(),
        is_amended,
        history: history.as_ref(),
        host: None,
        gaps: &gaps,
        left_out: &gaps[..left_out.len()],
        time: inputs.current.scans.iter().filter_map(|scan| scan.content.scan_time()).max(),
        uuids: Uuids::of_inputs(inputs.current.scans.iter().map(|scan| scan.content.digest)),
        options: &options,
    };
    results.filtered_out = results.find_filtered_out(selects);
    notices.extend(results.filter_remark().map(Notice::Export));
    if let Some(marking) = results.marking().filter(|_| split == Split::OneFile) {
        let marking = quoted(&marking);
        notices.push(Notice::Export(format!("A scan is marked {marking}, and this file is not.")));
    }

    let parts = if split == Split::ByHost { results.by_host() } else { vec![results] };
    let mut names = FileNames::default();
    let mut planned = Vec::new();
    for part in parts {
        let name = names.unique(part.subject_name().unwrap_or_default(), format.extension);
        planned.push(PlannedFile::new(name, Box::new(move |out| write(&part, out))));
    }
    let protected = Inputs::of(files, inputs.paths().chain(&amendment_paths));
    let mut answer = Plan { files: planned, inputs: protected }.carry_out(notices, deliver)?;
    answer.has_every_scan = left_out.is_empty();
    answer.notices.extend(scopes.current.evidence().trouble().map(Notice::IndexTrouble));
    Ok(answer)
}

fn export_amendments<E: From<Error>>(
    files: &dyn Files,
    format: &Format,
    sources: &Sources<'_>,
    options: &Options,
    write: fn(&Amendments<'_>, &mut dyn Write) -> Result<Written, ExportError>,
    deliver: impl FnOnce(&Plan<'_>) -> Result<(), E>,
) -> Result<Answer, E> {
    let now = files.now();
    let mut read = Vec::new();
    for source in sources.current.iter().chain(&sources.amendments.sources) {
        let path = source.source.clone().ok().and_then(crate::workspace::Source::path);
        if path.is_some_and(|path| matches!(files.place(&path), Ok(Place::Folder(_)))) {
            return Err(not_amendments(format, &source.name, "a folder").into());
        }
        let named = |error: Error| match error {
            Error::WrongType { found: DocType::Results, .. } => {
                not_amendments(format, &source.name, "a scan")
            }
            other => other.in_source(&source.name),
        };
        let opened =
            open_amendments(files, source, sources.amendments.vex_expiry).map_err(named)?;
        read.push((source, AmendmentsFile::read(&opened).map_err(named)?, opened));
    }
    let (mut documents, mut notices) = (Vec::new(), Vec::new());
    for (source, file, _) in &read {
        let verified = file.verified(now, Expired::Allowed);
        documents.push(verified.map_err(|error| error.in_source(&source.name))?);
        notices.extend(file.notices().map(|notice| notice.in_source(&source.name)));
    }

    let overrides = documents.iter().flat_map(|document| document.overrides());
    let time = overrides.filter_map(|entry| Some(entry.decision()?.applied_at)).max();
    let uuids = Uuids::of_inputs(read.iter().map(|(.., opened)| opened.content.digest));
    let amendments =
        Amendments { documents, product: options.product.as_deref(), now, time, uuids };
    let name = FileNames::default().unique("amendments", format.extension);
    let file = PlannedFile::new(name, Box::new(|out| write(&amendments, out)));
    let inputs = Inputs::of(files, read.iter().map(|(.., opened)| &opened.path));
    Plan { files: vec![file], inputs }.carry_out(notices, deliver)
}

fn not_amendments(format: &Format, source: &str, what: &str) -> Error {
    Error::mistake(
        format!("{} is made from amendments files, and {source} is {what}", format.name),
        "Give only the amendments files as sources, such as waivers.yaml.",
    )
}

/// Whether an output names a folder to put files in: one that exists, or a path that ends in a slash.
pub fn is_folder(files: &dyn Files, output: &str) -> bool {
    output.ends_with(std::path::is_separator) || matches!(files.place(output), Ok(Place::Folder(_)))
}

impl Plan<'_> {
    /// The path of each file in this folder.
    pub fn paths_in(&self, folder: &str) -> Vec<String> {
        let folder = folder.trim_end_matches(std::path::is_separator);
        self.files.iter().map(|file| format!("{folder}/{}", file.name)).collect()
    }

    /// The file, for an output that is no folder.
    pub fn only_file(&self) -> Result<&dyn Contents, Error> {
        match &self.files[..] {
            [file] => Ok(file),
            files => Err(Error::mistake(
                format!(
                    "this format has a file for each host, which makes {}",
                    counted(files.len(), "file")
                ),
                "Give a folder as the output, with a / at its end, or choose one target.",
            )),
        }
    }

    fn carry_out<E: From<Error>>(
        self,
        mut notices: Vec<Notice>,
        deliver: impl FnOnce(&Plan<'_>) -> Result<(), E>,
    ) -> Result<Answer, E> {
        if let Err(error) = deliver(&self) {
            // The writer's own reason says more than that the file could not be written.
            let refusal = self.files.iter().find_map(|file| file.outcome.take()?.err());
            return Err(refusal.map_or(error, E::from));
        }
        let (mut count, mut unit, mut losses) = (0, "", IndexSet::new());
        for file in &self.files {
            let outcome = file.outcome.take();
            let written = outcome.unwrap_or_else(|| Ok((file.write)(&mut io::sink())?))?;
            count += written.count;
            unit = written.unit;
            losses.extend(written.notices);
        }
        notices.extend(losses.into_iter().map(Notice::Export));
        Ok(Answer { count, unit, has_every_scan: true, notices })
    }
}

impl<'a> PlannedFile<'a> {
    fn new(name: String, write: WriteFile<'a>) -> Self {
        Self { name, write, outcome: RefCell::new(None) }
    }
}

impl Contents for PlannedFile<'_> {
    fn write_to(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut out = BufWriter::with_capacity(BUFFER_BYTES, out);
        match (self.write)(&mut out) {
            Ok(written) => {
                self.outcome.replace(Some(Ok(written)));
                out.flush()
            }
            Err(ExportError::Io(error)) => Err(error),
            Err(refusal) => {
                self.outcome.replace(Some(Err(refusal.into())));
                Err(io::ErrorKind::InvalidData.into())
            }
        }
    }
}

impl From<ExportError> for Error {
    fn from(error: ExportError) -> Self {
        match error {
            ExportError::Refused { problem, remedy } => Self::NotExportable { problem, remedy },
            ExportError::Io(error) => Self::NotExportable {
                problem: format!("the export cannot be made: {error}"),
                remedy: "Try another format.".to_owned(),
            },
        }
    }
}
