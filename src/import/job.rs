//! The circumstances of one conversion, and what its caller may ask of it.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::ConvertError;
use super::build::{Allowance, Generator, Identity, StatusOverride, Time};
use crate::base::digest::Digest;
use crate::base::time::Timestamp;
use crate::engine::amend::attribution::{AGENT, applied_at};
use crate::input::Repair;
use crate::input::json::Tree;
use crate::model::Detail;
use crate::model::warnings::add_warning;

#[derive(Debug)]
pub struct Job {
    pub(super) now: Timestamp,
    /// Of the input's bytes.
    pub(super) input_digest: Digest,
    /// Set once the input is known. It bounds the product.
    pub(super) input_bytes: usize,
    pub(super) allowance: Allowance,
    pub(super) options: Options,
    /// About the scan. A results document stores them.
    pub(super) warnings: Vec<String>,
    /// Told of this conversion, and not stored as warnings.
    notes: Vec<String>,
    /// The log around the report says that the scanner did not finish.
    pub(super) was_stopped: bool,
}

#[derive(Debug, Clone, Default)]
pub struct Options {
    pub detail: Detail,
    /// Set on every component.
    pub labels: BTreeMap<String, String>,
    pub component_id: Option<String>,
    pub attribution: Attribution,
    /// For amendments: their name, and one expiry for all their overrides.
    pub name: Option<String>,
    pub expires_at: Option<Timestamp>,
    /// The caller asked for amendments, so a file that is a scan as well as VEX is read as VEX.
    pub prefers_vex: bool,
    /// VEX that clears nothing gives a document without overrides. That is not valid HDF, so this is
    /// only for what stays in memory.
    pub allows_no_overrides: bool,
    /// For an OSCAL profile: the catalog that it selects from.
    pub catalog: Option<Arc<Tree>>,
}

/// Who the overrides in a product are from.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Attribution {
    /// Whoever the input says.
    #[default]
    AsStated,
    /// This program, by a fixed mapping of a file.
    System,
    /// A model, which typed the input and could have put any name in it.
    Agent,
}

impl Attribution {
    /// The override as being from whom this says. An agent does not get to date its own.
    pub(super) fn stamp(self, entry: StatusOverride<'_>, now: Timestamp) -> StatusOverride<'_> {
        let applied_at = if self == Self::Agent { Time(applied_at(now)) } else { entry.applied_at };
        StatusOverride { applied_by: self.of(entry.applied_by), applied_at, ..entry }
    }

    /// The identity to record for one that the input states.
    pub(super) fn of(self, stated: Identity<'_>) -> Identity<'_> {
        match self {
            Self::AsStated => stated,
            Self::System => Identity { r#type: "system", ..stated },
            Self::Agent => Identity { r#type: AGENT, ..stated },
        }
    }
}

impl Job {
    pub fn new(now: Timestamp, input_digest: Digest, options: Options) -> Self {
        let allowance = Allowance::for_input(0);
        let (warnings, notes) = (Vec::new(), Vec::new());
        Self {
            now,
            input_digest,
            input_bytes: 0,
            allowance,
            options,
            warnings,
            notes,
            was_stopped: false,
        }
    }

    /// Takes account of what was learnt while the input was read.
    #[must_use]
    pub fn after(self, repairs: &[Repair]) -> Self {
        let was_stopped = repairs.iter().any(|it| matches!(it, Repair::StopInLog { .. }));
        Self { was_stopped, ..self }
    }

    pub fn detail(&self) -> Detail {
        self.options.detail
    }

    pub fn prefers_vex(&self) -> bool {
        self.options.prefers_vex
    }

    pub(super) fn for_input(self, input_bytes: usize) -> Self {
        Self { input_bytes, allowance: Allowance::for_input(input_bytes), ..self }
    }

    /// The caller's catalog, which from here on counts as input.
    pub(super) fn catalog(&mut self) -> Result<Arc<Tree>, ConvertError> {
        let catalog = self.options.catalog.clone().ok_or_else(|| {
            ConvertError::refused(
                "an OSCAL profile only points at controls; convert it with the catalog that it imports, as `hdf convert --catalog` or hdf_convert's `catalog`",
            )
        })?;
        self.input_bytes += catalog.source_bytes();
        self.allowance = Allowance::for_input(self.input_bytes);
        Ok(catalog)
    }

    /// Tells every reader of the scan, raw or saved, something that the requirements do not show.
    pub(super) fn warn(&mut self, warning: impl AsRef<str>) {
        add_warning(&mut self.warnings, warning.as_ref());
    }

    /// Tells the caller something that is not saved as a warning, such as that an option had no effect.
    pub(super) fn note(&mut self, note: impl AsRef<str>) {
        add_warning(&mut self.notes, note.as_ref());
    }

    /// All that the caller is told, each sentence once.
    pub(super) fn into_warnings(self) -> Vec<String> {
        let Self { mut warnings, mut notes, .. } = self;
        notes.retain(|note| !warnings.contains(note));
        warnings.append(&mut notes);
        warnings
    }

    pub(super) fn generator(&self, format: &str) -> Generator {
        let is_authored = self.options.attribution == Attribution::System;
        if is_authored {
            Generator::this_program()
        } else {
            Generator { name: format!("{format}-to-hdf"), ..Generator::this_program() }
        }
    }
}
