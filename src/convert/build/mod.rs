//! What all converters share: the shape of the product, and the rules for filling it in.

mod controls;
mod deferred;
mod finish;
mod grouping;
mod host;
mod markup;
mod model;
mod requirement;
mod times;
pub mod vex;
mod vulnerability;

pub use controls::{Fallback, nist_of_nessus_plugin};
pub use deferred::Deferred;
pub use finish::Product;
pub use grouping::{Grouped, count_distinct, group_by};
pub use host::Host;
pub use markup::strip_markup;
pub use model::*;
pub use requirement::{UNRATED_IMPACT, standard_impact};
pub use times::scanner_time;
pub use vulnerability::{AffectedPackage, Cvss, Ecosystem, Epss, Kev};
