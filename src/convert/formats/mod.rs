//! The registry. Detection, the catalogue and the manual's table all come from [`ALL`].

mod gosec;
mod grype;
mod inspec;
mod nessus;
mod openvex;
mod sarif;
mod zap;

use super::Converter;

/// Sorted by name.
pub static ALL: &[&Converter] = &[
    &gosec::CONVERTER,
    &grype::CONVERTER,
    &inspec::CONVERTER,
    &nessus::CONVERTER,
    &openvex::CONVERTER,
    &sarif::CONVERTER,
    &zap::CONVERTER,
];
