//! What all converters share: the shape of the product, and the rules for filling it in.

mod controls;
mod finish;
mod grouping;
mod markup;
mod model;
mod requirement;
mod times;
mod vulnerability;

pub use controls::Fallback;
pub use finish::Product;
pub use grouping::{count_distinct, group_by};
pub use markup::strip_markup;
pub use model::*;
pub use requirement::{UNRATED_IMPACT, standard_impact};
pub use times::scanner_time;
pub use vulnerability::{AffectedPackage, Cvss, Ecosystem, Epss, Kev};
