//! The registry. Detection, the catalogue and the manual's table all come from [`ALL`].

mod asff;
mod burpsuite;
mod checklist;
mod checkov;
mod gosec;
mod grype;
mod inspec;
mod junit;
mod nessus;
mod openvex;
mod sarif;
mod semgrep;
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
    &gosec::CONVERTER,
    &grype::CONVERTER,
    &junit::CONVERTER,
    &inspec::CONVERTER,
    &nessus::CONVERTER,
    &openvex::CONVERTER,
    &sarif::CONVERTER,
    &semgrep::CONVERTER,
    &trufflehog::CONVERTER,
    &xccdf::CONVERTER,
    &xccdf::benchmark::CONVERTER,
    &xccdf::results::CONVERTER,
    &zap::CONVERTER,
];
