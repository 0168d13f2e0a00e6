//! What Trivy's findings of all kinds share: where in a report they stand, and their controls.

use crate::import::build::{Fallback, Finding, Requirement, Text, Time};
use crate::model::{Status, Target};

/// When a part was scanned and, in a cluster, what it is a part of.
#[derive(Clone)]
pub(super) struct Origin<'a> {
    pub time: Time,
    pub namespace: Option<Target<'a>>,
    /// Such as `Deployment/shop`.
    pub resource: Option<String>,
}

/// The heading of one part: a file, or a set of packages.
#[derive(Clone, Copy)]
pub(super) struct Section<'a> {
    pub name: &'a str,
    pub class: Option<&'a str>,
    pub r#type: Option<&'a str>,
}

impl<'a> Origin<'a> {
    /// In a cluster, the place to fix is the resource, and any file is one that Trivy made or unpacked.
    pub fn finding(&self, status: Status, description: impl Into<Text<'a>>) -> Finding<'a> {
        Finding::new(status, description, self.time)
            .target(self.namespace.clone())
            .on_resource(self.resource.clone())
    }
}

impl<'a> Section<'a> {
    pub fn tag(self, requirement: Requirement<'a>) -> Requirement<'a> {
        requirement.tag("class", self.class).tag("trivy_type", self.r#type)
    }

    /// The packages of an operating system are in no file. Their part is named for the image and its tag.
    pub fn file(self) -> Option<&'a str> {
        Some(self.name).filter(|_| self.class != Some("os-pkgs"))
    }
}

pub(super) fn rule<'a>(id: String) -> Requirement<'a> {
    Requirement::automated(id).nist(Fallback::StaticAnalysis.controls()).cci_from_nist()
}
