//! A rule, control or advisory, with its findings.

use serde::Serialize;

use super::code::Code;
use super::object::hdf_objects;
use super::status_override::StatusOverride;
use super::tags::Tags;
use super::test_result::TestResult;
use super::text::Text;
use crate::base::digest::Checksum;
use crate::base::text::Decimal;
use crate::import::build::finding::Finding;
use crate::import::build::vulnerability::{Cvss, Epss, Kev};
use crate::model::{OverrideType, Package, Severity, Status};

hdf_objects! {
    #[derive(Default)]
    pub struct Requirement<'a> {
        pub id: Text<'a>,
        pub title: Option<Text<'a>>,
        pub descriptions: Vec<Description<'a>>,
        pub impact: Decimal,
        pub severity: Option<Severity>,
        pub tags: Tags<'a>,
        pub control_type: Option<&'static str>,
        pub verification_method: Option<&'static str>,
        pub cwe: Vec<String>,
        pub cvss: Vec<Cvss<'a>>,
        pub epss: Option<Epss>,
        pub kev: Option<Kev<'a>>,
        pub affected_packages: Vec<Package<'a>>,
        pub source_location: Option<SourceLocation<'a>>,
        pub refs: Vec<Reference<'a>>,
        /// The scanner's own record of the finding.
        pub code: Option<Code<'a>>,
        /// Only for a requirement that is no finding. Those of the others are made from `findings`.
        pub results: Vec<TestResult<'a>>,
        #[serde(skip)]
        pub findings: Vec<Finding<'a>>,
        /// It stands in for a scan that failed or was skipped.
        #[serde(skip)]
        pub is_stand_in: bool,
        pub status_overrides: Vec<StatusOverride<'a>>,
        pub effective_status: Option<Status>,
        pub disposition: Option<OverrideType>,
        pub effective_checksum: Option<Checksum>,
    }

    pub struct Description<'a> {
        pub label: Text<'a>,
        pub data: Text<'a>,
    }

    pub struct SourceLocation<'a> {
        pub r#ref: Text<'a>,
        pub line: Option<u64>,
    }
}

#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Reference<'a> {
    /// A link that has not been looked at. One of the others takes its place before it is written.
    #[serde(skip)]
    Unchecked(Text<'a>),
    Url(Text<'a>),
    Uri(Text<'a>),
    Ref(Text<'a>),
    #[serde(rename = "ref")]
    Objects(serde_json::Value),
}
