//! The registry. Detection, the catalogue and the manual's table all come from [`ALL`].

mod checklist;
mod gosec;
mod grype;
mod inspec;
mod nessus;
mod openvex;
mod sarif;
mod xccdf;
mod zap;

use super::Converter;

/// Sorted by name.
pub static ALL: &[&Converter] = &[
    &xccdf::arf::CONVERTER,
    &checklist::ckl::CONVERTER,
    &checklist::cklb::CONVERTER,
    &gosec::CONVERTER,
    &grype::CONVERTER,
    &inspec::CONVERTER,
    &nessus::CONVERTER,
    &openvex::CONVERTER,
    &sarif::CONVERTER,
    &xccdf::CONVERTER,
    &xccdf::benchmark::CONVERTER,
    &xccdf::results::CONVERTER,
    &zap::CONVERTER,
];
