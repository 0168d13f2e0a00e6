//! What all converters share: the shape of the product, and the rules for filling it in.

mod controls;
mod deferred;
mod finish;
mod grouping;
mod host;
mod markup;
mod model;
mod packages;
mod records;
mod requirement;
mod secrets;
mod times;
pub mod vex;
mod vulnerability;

pub use controls::{Fallback, nist_of_nessus_plugin};
pub use controls::{ccis_of_checkov_check, nist_of_aws_config_rule, nist_of_checkov_check};
pub use deferred::Deferred;
pub use finish::{Product, placeholder};
pub use grouping::{Grouped, count_distinct, group_by};
pub use host::Host;
pub use markup::strip_markup;
pub use model::*;
pub use packages::{nearest_fix, purl_of};
pub use records::one_or_many;
pub use requirement::{UNRATED_IMPACT, standard_impact};
pub use secrets::Secrets;
pub use times::scanner_time;
pub use vulnerability::{AffectedPackage, Cvss, Epss, Kev};

pub use crate::document::Ecosystem;
