//! What a file's bytes turn out to be: HDF, a scan that converts to HDF, or neither.

use super::{AccessError, Loaded};
use crate::base::digest::Digest;
use crate::base::parallel;
use crate::base::time::Timestamp;
use crate::base::vocabulary::Vocabulary;
use crate::import::{self, ConvertError, Converter, Job, Options, Undetected};
use crate::input::{Body, Input};
use crate::model::schema::{self, Mode};
use crate::model::{Detail, DocType, Document};

#[derive(Debug)]
pub struct Content {
    /// Of the bytes as they are on disk.
    pub digest: Digest,
    pub size: usize,
    pub reading: Reading,
    /// How much of a scan the reading has. Of anything else it has the whole.
    pub detail: Detail,
    /// What was repaired on the way in, and what a converter warns of.
    pub notes: Vec<String>,
}

#[derive(Debug)]
pub enum Reading {
    Hdf(Document),
    Converted {
        document: Document,
        format: &'static str,
    },
    /// A converter knows the format, but cannot make a document of this file.
    Refused {
        format: &'static str,
        reason: String,
    },
    /// `line` is 0 when no one line is at fault.
    Unrecognised {
        reason: String,
        line: usize,
    },
}

impl Content {
    pub fn read(loaded: Loaded<'_>, now: Timestamp) -> Result<Self, AccessError> {
        Self::read_for_agent(loaded, Options::default(), now)
    }

    pub(super) fn read_for_agent(
        loaded: Loaded<'_>,
        options: Options,
        now: Timestamp,
    ) -> Result<Self, AccessError> {
        Self::read_for(loaded, None, options, "hdf_convert's `from`", now)
    }

    /// For the command line, where `--from` may name a scan's format. Valid HDF stays HDF.
    pub fn read_with(
        loaded: Loaded<'_>,
        format: Option<&'static Converter>,
        options: Options,
        now: Timestamp,
    ) -> Result<Self, AccessError> {
        Self::read_for(loaded, format, options, "--from", now)
    }

    /// `format_argument` is what this caller can name a format with.
    fn read_for(
        loaded: Loaded<'_>,
        format: Option<&'static Converter>,
        options: Options,
        format_argument: &str,
        now: Timestamp,
    ) -> Result<Self, AccessError> {
        let (digest, size) = (loaded.digest, loaded.bytes.len());
        let mut notes = Vec::new();
        let wanted = options.detail;
        // The schema of results is compiled while the file is parsed, if a core is free for that.
        let prepare = || {
            if parallel::is_worth_a_thread(size) {
                schema::prepare(DocType::Results, Mode::Lenient);
            }
        };
        let (input, ()) = parallel::join(size, || loaded.into_input(), prepare);
        let reading = match input? {
            Ok(Input { body, .. }) if body.is_blank() && format.is_none() => {
                let reason = format!(
                    "it is empty. If the scanner prints nothing for a clean scan, name its format with {format_argument}"
                );
                Reading::Unrecognised { reason, line: 0 }
            }
            Ok(Input { body, repairs }) => {
                notes.extend(repairs.iter().map(ToString::to_string));
                interpret(body, format, Job::new(now, digest, options).after(&repairs), &mut notes)
            }
            Err(error) => Reading::Unrecognised { line: error.line(), reason: error.to_string() },
        };
        let detail = match &reading {
            Reading::Converted { document, .. } if document.doc_type() == DocType::Results => {
                wanted
            }
            _ => Detail::Whole,
        };
        Ok(Self { digest, size, reading, detail, notes })
    }

    pub fn document(&self) -> Option<&Document> {
        match &self.reading {
            Reading::Hdf(document) | Reading::Converted { document, .. } => Some(document),
            Reading::Refused { .. } | Reading::Unrecognised { .. } => None,
        }
    }

    /// The document's type, or the empty string.
    pub fn doc_type_name(&self) -> &'static str {
        self.document().map_or("", |document| document.doc_type().name())
    }

    pub fn converted_from(&self) -> Option<&'static str> {
        match self.reading {
            Reading::Converted { format, .. } => Some(format),
            _ => None,
        }
    }

    /// When the scan ran, if that is known.
    pub fn scan_time(&self) -> Option<Timestamp> {
        self.document()?.timestamp()
    }

    /// All the memory that keeping this costs.
    pub fn memory(&self) -> usize {
        let heap = match &self.reading {
            Reading::Hdf(document) | Reading::Converted { document, .. } => document.heap_bytes(),
            Reading::Refused { reason, .. } | Reading::Unrecognised { reason, .. } => {
                reason.capacity()
            }
        };
        size_of::<Self>() + heap + self.notes.iter().map(String::capacity).sum::<usize>()
    }
}

/// Whose a file is.
pub(super) enum Claim {
    Hdf(DocType),
    Scan(&'static Converter),
    Nobody(Undetected),
}

/// Valid HDF is HDF, whatever else it resembles. Otherwise a converter's claim comes first, since
/// scanners use HDF's root names too: an SBOM has `components`.
pub(super) fn claim(body: &Body) -> Claim {
    let converter = import::detect(body);
    if let Body::Json(tree) = body
        && let Some(doc_type) = DocType::detect(tree.root())
        && !doc_type.is_ruled_out(tree.root())
        && (converter.is_err() || schema::is_valid(tree.root(), doc_type, Mode::Lenient))
    {
        return Claim::Hdf(doc_type);
    }
    converter.map_or_else(Claim::Nobody, Claim::Scan)
}

fn claim_as(body: &Body, format: &'static Converter) -> Claim {
    if let Body::Json(tree) = body
        && let Some(doc_type) = DocType::detect(tree.root())
        && schema::is_valid(tree.root(), doc_type, Mode::Lenient)
    {
        return Claim::Hdf(doc_type);
    }
    Claim::Scan(format.for_input(body))
}

fn interpret(
    body: Body,
    format: Option<&'static Converter>,
    job: Job,
    notes: &mut Vec<String>,
) -> Reading {
    let unrecognised = |why: Undetected, body: &Body| Reading::Unrecognised {
        reason: why.describe(body),
        line: 0,
    };
    let claim = format.map_or_else(|| claim(&body), |format| claim_as(&body, format));
    let claim = match claim {
        Claim::Scan(scan) if job.prefers_vex() && scan.output == DocType::Results => {
            Claim::Scan(import::detect_vex(&body).unwrap_or(scan))
        }
        other => other,
    };
    match (claim, body) {
        (Claim::Hdf(doc_type), Body::Json(tree)) => {
            let document = Document::new(tree, doc_type);
            notes.extend(document.stored_warnings());
            Reading::Hdf(document)
        }
        (Claim::Scan(converter), body) => {
            converted(converter, body, job, notes).unwrap_or_else(|error| Reading::Refused {
                format: converter.name,
                reason: error.to_string(),
            })
        }
        (Claim::Nobody(why), body) => unrecognised(why, &body),
        (Claim::Hdf(_), body) => unrecognised(Undetected::Unknown { likely: Vec::new() }, &body),
    }
}

fn converted(
    converter: &Converter,
    body: Body,
    job: Job,
    notes: &mut Vec<String>,
) -> Result<Reading, ConvertError> {
    let detail = job.detail();
    let conversion = converter.convert(&body, job)?;
    drop(body);
    notes.extend(conversion.warnings);
    let document = match (detail, converter.output) {
        (Detail::Findings, DocType::Results) => Document::of_findings(conversion.product.tree),
        (_, doc_type) => Document::new(conversion.product.tree, doc_type),
    };
    Ok(Reading::Converted { document, format: converter.name })
}
