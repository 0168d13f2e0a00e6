//! What some scanners say in their own way, since SARIF has no member for a package or a severity.
//! It is read so that a scan gives the same findings as SARIF and in its scanner's own format.
//!
//! The requirements' ids still differ between the two. Fingerprints agree, unless they are made from
//! something that the SARIF lacks. Trivy's lacks ecosystems, the name of a resource in a template, and
//! whether line 1 means no line. Grype's lacks the CVE behind a GHSA, the version of a score, which is taken
//! for 3.1, and in early releases a Maven package's group. Dependency-Check's lacks fixes.

mod dependency_check;
mod govulncheck;
mod grype;
mod text;
mod trivy;

pub use grype::image_in_messages;

use super::details::Details;
use super::finding::Match;
use super::log::Run;

#[derive(Clone, Copy)]
pub enum Scanner {
    /// With the ecosystem of the operating system's packages.
    Trivy(&'static str),
    Grype,
    DependencyCheck,
    Govulncheck,
    Other,
}

impl Scanner {
    pub fn of(run: &Run<'_>) -> Self {
        match run.tool_name().to_ascii_lowercase().as_str() {
            "trivy" => Self::Trivy(trivy::system_ecosystem(run)),
            "dependency-check" => Self::DependencyCheck,
            "govulncheck" => Self::Govulncheck,
            name if name == "grype" || name.starts_with("anchore") => Self::Grype,
            _ => Self::Other,
        }
    }

    pub fn details<'a>(self, found: &Match<'_, 'a>, run: &Run<'a>) -> Details<'a> {
        let details = match self {
            Self::Trivy(system) => trivy::details(found, run, system),
            Self::Grype => grype::details(found),
            Self::DependencyCheck => Some(dependency_check::details(found, run)),
            Self::Govulncheck => Some(govulncheck::details(found)),
            Self::Other => None,
        };
        details.unwrap_or_default()
    }
}
