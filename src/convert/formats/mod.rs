//! The registry. Detection, the catalogue and the manual's table all come from [`ALL`].

mod asff;
mod burpsuite;
mod checklist;
mod checkov;
mod csaf_vex;
mod cyclonedx;
mod gosec;
mod grype;
mod inspec;
mod junit;
mod nessus;
mod openvex;
mod sarif;
mod semgrep;
mod snyk;
mod spdx_vex;
mod trivy;
mod trufflehog;
mod xccdf;
mod zap;

use super::Converter;

/// Sorted by name.
pub static ALL: &[&Converter] = &[
    &xccdf::arf::CONVERTER,
    &asff::CONVERTER,
    &burpsuite::CONVERTER,
    &checkov::CONVERTER,
    &checklist::ckl::CONVERTER,
    &checklist::cklb::CONVERTER,
    &csaf_vex::CONVERTER,
    &cyclonedx::CONVERTER,
    &cyclonedx::vex::CONVERTER,
    &gosec::CONVERTER,
    &grype::CONVERTER,
    &junit::CONVERTER,
    &inspec::CONVERTER,
    &nessus::CONVERTER,
    &openvex::CONVERTER,
    &sarif::CONVERTER,
    &semgrep::CONVERTER,
    &snyk::CONVERTER,
    &spdx_vex::CONVERTER,
    &trivy::CONVERTER,
    &trufflehog::CONVERTER,
    &xccdf::CONVERTER,
    &xccdf::benchmark::CONVERTER,
    &xccdf::results::CONVERTER,
    &zap::CONVERTER,
];
