//! Following an evidence package's references: checksums, and whether the plan was carried out.
//!
//! Nothing is fetched over a network.

use std::collections::BTreeSet;

use percent_encoding::percent_decode_str;
use serde::Serialize;
use sha2::{Digest as _, Sha384, Sha512};

use crate::base::digest::hex;
use crate::base::text::quoted;
use crate::model::{DocType, Document, EvidencePackage, PackageEntry};
use crate::workspace::{AccessError, Files, Loaded, Manner, Opened, Reading, Source};

/// What became of one entry's checksum.
#[derive(Debug, Serialize)]
pub struct CheckedEntry<'a> {
    pub uri: &'a str,
    pub r#type: &'a str,
    #[serde(flatten)]
    pub outcome: Outcome<'a>,
}

#[derive(Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "status", rename_all = "camelCase")]
pub enum Outcome<'a> {
    Match,
    Mismatch {
        expected: &'a str,
        actual: String,
    },
    /// The entry has no checksum.
    Skipped,
    /// The evidence is external, and is kept somewhere else than in the package's folder.
    Unchecked,
    Error {
        error: String,
    },
}

impl Outcome<'_> {
    pub fn problem(&self) -> Option<String> {
        match self {
            Self::Match | Self::Skipped | Self::Unchecked => None,
            Self::Mismatch { expected, actual } => {
                Some(format!("checksum mismatch: expected {expected}, actual {actual}"))
            }
            Self::Error { error } => Some(format!("cannot verify checksum: {error}")),
        }
    }
}

/// Why a package is not shown to be complete.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Gap<'a> {
    #[error("the package has no planRef, so nothing says what it should hold")]
    NoPlan,
    #[error("cannot read plan: {0}")]
    UnreadablePlan(AccessError),
    #[error("cannot parse plan: {} is no valid HDF plan", quoted(.0))]
    NotAPlan(&'a str),
    #[error("missing results for baseline {}", quoted(.0))]
    MissingResults(String),
}

/// The files that a package's references start from, and which they cannot leave.
pub struct PackageFolder<'f>(pub &'f dyn Files);

impl PackageFolder<'_> {
    fn open(&self, path: &str) -> Result<Opened, AccessError> {
        self.0.open_as(Source::Path(path), Manner::default())
    }

    /// The path that a reference stands for: percent-decoded, unless a file has the reference's very name.
    pub fn referenced_path(&self, reference: &str) -> Result<String, AccessError> {
        if reference.contains("://") {
            return Err(AccessError::NotFound {
                path: reference.to_owned(),
                why: "is not a local file",
            });
        }
        let decoded = percent_decode_str(reference).decode_utf8_lossy();
        Ok(if decoded != reference && self.0.file_key(reference).is_some() {
            reference.to_owned()
        } else {
            decoded.into_owned()
        })
    }

    pub fn read_referenced(&self, reference: &str) -> Result<Loaded<'static>, AccessError> {
        self.0.read(&self.referenced_path(reference)?)
    }

    pub fn verify_checksums<'a>(&self, package: EvidencePackage<'a>) -> Vec<CheckedEntry<'a>> {
        let contents = package.entries().map(|entry| self.verify_checksum(entry));
        contents
            .chain(package.external_entries().map(|entry| self.verify_external(entry)))
            .collect()
    }

    /// External evidence may well be kept elsewhere, so that is no fault. A missing local file is.
    fn verify_external<'a>(&self, entry: PackageEntry<'a>) -> CheckedEntry<'a> {
        let uri = entry.uri.unwrap_or_default();
        let has_scheme = uri.split('/').next().is_some_and(|start| start.contains(':'));
        let place = || self.referenced_path(uri).and_then(|path| self.0.place(&path));
        if entry.checksum.is_some()
            && (has_scheme || matches!(place(), Err(AccessError::Denied { .. })))
        {
            return CheckedEntry {
                uri,
                r#type: entry.kind.unwrap_or_default(),
                outcome: Outcome::Unchecked,
            };
        }
        self.verify_checksum(entry)
    }

    fn verify_checksum<'a>(&self, entry: PackageEntry<'a>) -> CheckedEntry<'a> {
        let uri = entry.uri.unwrap_or_default();
        let stated = |text: Option<&'a str>| text.filter(|text| !text.is_empty());
        let outcome = stated(entry.checksum).map_or(Outcome::Skipped, |expected| {
            let algorithm = stated(entry.checksum_algorithm).unwrap_or("sha256");
            let file = self.read_referenced(uri).map_err(|error| error.to_string());
            match file.and_then(|file| digest_of(&file, algorithm)) {
                Ok(actual) if actual.eq_ignore_ascii_case(expected) => Outcome::Match,
                Ok(actual) => Outcome::Mismatch { expected, actual },
                Err(error) => Outcome::Error { error },
            }
        });
        CheckedEntry { uri, r#type: entry.kind.unwrap_or_default(), outcome }
    }

    /// The planned baselines that no valid results in the package cover, by name.
    pub fn find_gaps<'a>(&self, package: EvidencePackage<'a>) -> Vec<Gap<'a>> {
        let Some(reference) = package.plan_reference().filter(|reference| !reference.is_empty())
        else {
            return vec![Gap::NoPlan];
        };
        let plan = match self.referenced_path(reference).and_then(|path| self.open(&path)) {
            Ok(opened) => opened.content,
            Err(error) => return vec![Gap::UnreadablePlan(error)],
        };
        let Some(plan) =
            plan.document().filter(|plan| plan.doc_type() == DocType::Plan && plan.is_valid())
        else {
            return vec![Gap::NotAPlan(reference)];
        };
        let mut covered = BTreeSet::new();
        self.visit_results(package, |results| {
            covered.extend(
                results
                    .baselines()
                    .filter(|_| results.is_valid())
                    .map(|baseline| baseline.name().to_owned()),
            );
        });
        let planned: BTreeSet<_> = plan.planned_baselines().flatten().collect();
        // A name with a space has to be percent-encoded to be a strictly valid reference.
        let is_missing = |name: &&str| {
            !name.is_empty()
                && !covered.contains(*name)
                && !covered.contains(&*percent_decode_str(name).decode_utf8_lossy())
        };
        planned
            .into_iter()
            .filter(is_missing)
            .map(|name| Gap::MissingResults(name.to_owned()))
            .collect()
    }

    /// Over all the results in the package that can be read, valid or not.
    pub fn agent_override_count(&self, package: EvidencePackage<'_>) -> usize {
        let mut count = 0;
        self.visit_results(package, |results| count += results.agent_override_count());
        count
    }

    fn visit_results(&self, package: EvidencePackage<'_>, mut visit: impl FnMut(&Document)) {
        for entry in package.entries().filter(PackageEntry::is_results) {
            let opened = entry.uri.and_then(|uri| self.open(&self.referenced_path(uri).ok()?).ok());
            if let Some(Reading::Hdf(results)) =
                opened.as_ref().map(|opened| &opened.content.reading)
                && results.doc_type() == DocType::Results
            {
                visit(results);
            }
        }
    }
}

fn digest_of(file: &Loaded<'_>, algorithm: &str) -> Result<String, String> {
    match algorithm {
        "sha256" => Ok(file.digest.to_string()),
        "sha384" => Ok(hex(&Sha384::digest(&file.bytes))),
        "sha512" => Ok(hex(&Sha512::digest(&file.bytes))),
        "blake3" => Ok(hex(blake3::hash(&file.bytes).as_bytes())),
        other => Err(format!("the algorithm {} is unknown", quoted(other))),
    }
}
