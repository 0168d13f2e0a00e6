//! Parameters that several tools take.

use crate::document::{Severity, Status};
use crate::server::arguments::{Kind, Parameter};
use crate::server::budget::Verbosity;
use crate::server::sources;
use crate::vocabulary::Vocabulary;

pub const SOURCE: Parameter = Parameter::new("source", sources::SOURCE, "One of path or handle");
pub const SOURCES: Parameter =
    Parameter::new("sources", sources::SOURCES, "Several scans as one, instead of source");
pub const STATUS: Parameter =
    Parameter::new("status", Kind::List(&Kind::Choice(Status::names)), "");
pub const SEVERITY: Parameter =
    Parameter::new("severity", Kind::List(&Kind::Choice(Severity::names)), "");
pub const NIST: Parameter =
    Parameter::new("nist", Kind::List(&Kind::Text), "AC-2, or a glob: AC-*");
pub const VERBOSITY: Parameter = Parameter::new("verbosity", Kind::Choice(Verbosity::names), "");
pub const PAGE: Parameter = Parameter::new("page", Kind::Integer, "From 0");
pub const OUTPUT: Parameter = Parameter::new("output", Kind::Text, "File to write");
pub const DRY_RUN: Parameter = Parameter::new("dryRun", Kind::Boolean, "");
pub const OVERWRITE: Parameter = Parameter::new("overwrite", Kind::Boolean, "");
