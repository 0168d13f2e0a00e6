//! The registry. Detection, the catalogue and the manual's table all come from [`ALL`].

mod cloud;
mod code;
mod compliance;
mod network;
mod packages;
mod vex;

use super::Converter;

/// Sorted by name.
pub static ALL: &[&Converter] = &[
    &compliance::xccdf::arf::CONVERTER,
    &cloud::asff::CONVERTER,
    &network::burpsuite::CONVERTER,
    &code::checkov::CONVERTER,
    &compliance::checklist::ckl::CONVERTER,
    &compliance::checklist::cklb::CONVERTER,
    &vex::csaf::CONVERTER,
    &packages::cyclonedx::CONVERTER,
    &packages::cyclonedx::vex::CONVERTER,
    &code::gosec::CONVERTER,
    &packages::grype::CONVERTER,
    &code::junit::CONVERTER,
    &compliance::inspec::CONVERTER,
    &network::nessus::CONVERTER,
    &vex::openvex::CONVERTER,
    &code::sarif::CONVERTER,
    &code::semgrep::CONVERTER,
    &packages::snyk::CONVERTER,
    &vex::spdx::CONVERTER,
    &packages::trivy::CONVERTER,
    &code::trufflehog::CONVERTER,
    &compliance::xccdf::CONVERTER,
    &compliance::xccdf::benchmark::CONVERTER,
    &compliance::xccdf::results::CONVERTER,
    &network::zap::CONVERTER,
];
