//! Questions about findings: which match a filter, how they group, and how they came about.

mod groups;
mod history;
mod latest;
mod selection;
mod series;
mod tally;
mod trend;

pub use groups::{Group, GroupBy, GroupCounts, GroupOrder, groups};
pub use history::History;
pub use selection::{Scopes, Selection, rank_of};
pub use series::{ScanDays, repeated_scans};
pub use tally::SeverityCounts;
pub use trend::{trend, trend_of};
