//! What all converters share: the shape of the product, and the rules for filling it in.
//!
//! A scan without a date stays undated. Its document has no `timestamp`, and where the schema demands a time,
//! as in a result's `startTime`, that is `0001-01-01T00:00:00Z`.
//!
//! A requirement's `code` holds the scanner's own record, and its CVEs go in `tags.cve`. Where a rule has
//! results in several files or at several addresses, each result names its own in `resourceId`.
//!
//! Why a scan was partial is saved in its baseline's `statusMessage`, and warnings about the scan in the
//! first baseline's `extensions.passthrough.warnings`, so that whoever reads the document later is told
//! again.

mod allowance;
mod amendments;
mod controls;
mod deferred;
mod filling;
mod finding;
mod finish;
mod folding;
mod grouping;
mod host;
mod markup;
mod masking;
mod model;
mod packages;
mod paths;
mod planning;
mod product;
mod records;
mod requirement;
mod rules;
mod secrets;
mod stand_in;
mod suppression;
mod targets;
mod times;
pub mod vex;
mod vulnerability;

pub use allowance::Allowance;
pub use amendments::{Amendments, Milestone, StandaloneOverride};
pub use controls::nist_of_aws_managed_rule;
pub use controls::{
    Fallback, ccis_of_checkov_check, nist_of_aws_config_rule, nist_of_checkov_check,
};
pub use controls::{nist_of_nessus_plugin, nist_of_nikto_test, nist_of_scoutsuite_rule};
pub use deferred::Deferred;
pub use finding::Finding;
pub use grouping::{count_distinct, group_by};
pub use host::Host;
pub use markup::{links_in, strip_markup};
pub use model::*;
pub use packages::{purl_of, versions_after};
pub use paths::path_below;
pub use planning::{Assessment, Plan, System};
pub use product::Product;
pub use records::{entries, one_or_many, partial_list};
pub use requirement::{scaled_impact, severity_impact, standard_impact};
pub use rules::{
    RuleRecords, requirement_for_each, requirements_by_rule, requirements_by_rule_in_parallel,
};
pub use secrets::{MASK, Secrets};
pub use stand_in::{placeholder, stand_in};
pub use times::scanner_time;
pub use vulnerability::{Cvss, Epss, Kev};

pub use crate::model::finding::{Region, Suppression, SuppressionKind};
pub use crate::model::secrets::{is_secret_weakness, names_secret};
pub use crate::model::{Ecosystem, Package, UNRATED_IMPACT};
