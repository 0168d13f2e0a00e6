//! The registry. Detection, the catalogue and the manual's table all come from [`ALL`].
//!
//! A format's page under `docs/formats/` says only what a user has to know. How its fields map to HDF is told
//! by its own module.
//!
//! These have been tried only on files written for the tests, and on no real one: `aws-config`,
//! `msft-defender-cloud`, `msft-defender-endpoint`, `defectdojo`, `gitlab-vulnerabilities`, `hipcheck`,
//! `ionchannel`, `nexusiq`, and every layout of `qualys` but its scan reports.

mod cloud;
mod code;
mod compliance;
mod network;
mod oscal;
mod packages;
mod vex;

use super::Converter;

/// Sorted by name.
pub static ALL: &[&Converter] = &[
    &compliance::xccdf::arf::CONVERTER,
    &cloud::asff::CONVERTER,
    &cloud::aws_config::CONVERTER,
    &cloud::inspector::CONVERTER,
    &code::bandit::CONVERTER,
    &network::burpsuite::CONVERTER,
    &packages::osv::cargo_audit::CONVERTER,
    &code::checkov::CONVERTER,
    &compliance::checklist::ckl::CONVERTER,
    &compliance::checklist::cklb::CONVERTER,
    &code::conveyor::CONVERTER,
    &vex::csaf::CONVERTER,
    &packages::cyclonedx::CONVERTER,
    &packages::cyclonedx::vex::CONVERTER,
    &compliance::dbprotect::CONVERTER,
    &code::defectdojo::CONVERTER,
    &packages::dependabot::CONVERTER,
    &packages::dependency_check::CONVERTER,
    &packages::deptrack::CONVERTER,
    &code::fortify::CONVERTER,
    &code::gitlab::CONVERTER,
    &code::gitlab::vulnerability_report::CONVERTER,
    &code::gitleaks::CONVERTER,
    &code::gosec::CONVERTER,
    &packages::osv::govulncheck::CONVERTER,
    &packages::grype::CONVERTER,
    &code::hadolint::CONVERTER,
    &packages::hipcheck::CONVERTER,
    &packages::ionchannel::CONVERTER,
    &packages::xray::CONVERTER,
    &code::junit::CONVERTER,
    &code::kics::CONVERTER,
    &cloud::kube_bench::CONVERTER,
    &compliance::inspec::CONVERTER,
    &cloud::defender_cloud::CONVERTER,
    &cloud::defender_endpoint::CONVERTER,
    &cloud::secure_score::CONVERTER,
    &network::nessus::CONVERTER,
    &network::nessus::csv::CONVERTER,
    &network::netsparker::CONVERTER,
    &packages::neuvector::CONVERTER,
    &packages::nexusiq::CONVERTER,
    &network::nikto::CONVERTER,
    &packages::node_audit::npm::CONVERTER,
    &network::nuclei::CONVERTER,
    &cloud::ocsf::CONVERTER,
    &network::openvas::CONVERTER,
    &vex::openvex::CONVERTER,
    &oscal::CONVERTER,
    &oscal::assessment_plan::CONVERTER,
    &oscal::assessment_results::CONVERTER,
    &oscal::catalog::CONVERTER,
    &oscal::component_definition::CONVERTER,
    &oscal::poam::CONVERTER,
    &oscal::profile::CONVERTER,
    &oscal::ssp::CONVERTER,
    &packages::osv::osv_scanner::CONVERTER,
    &packages::osv::pip_audit::CONVERTER,
    &packages::prisma_cloud::console::CONVERTER,
    &network::qualys::CONVERTER,
    &compliance::inspec::attestations::CONVERTER,
    &code::sarif::CONVERTER,
    &cloud::scoutsuite::CONVERTER,
    &code::semgrep::CONVERTER,
    &packages::snyk::CONVERTER,
    &code::sonarqube::CONVERTER,
    &vex::spdx::CONVERTER,
    &compliance::inspec::splunk::CONVERTER,
    &packages::trivy::CONVERTER,
    &cloud::trivy_operator::CONVERTER,
    &code::trufflehog::CONVERTER,
    &packages::prisma_cloud::twistcli::CONVERTER,
    &code::veracode::CONVERTER,
    &compliance::xccdf::CONVERTER,
    &compliance::xccdf::benchmark::CONVERTER,
    &compliance::xccdf::results::CONVERTER,
    &packages::node_audit::yarn::CONVERTER,
    &network::zap::CONVERTER,
];
