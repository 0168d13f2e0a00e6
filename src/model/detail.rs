//! How much of a scan is wanted.

/// Printing the scanner's records is most of what converting a scan costs, in time and in memory,
/// and few questions read them. The later of these serves for the earlier.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    /// All that counting, filtering, ranking and gating read. A scan's requirements then lack `code`,
    /// `refs` and the values that are stored only for other programs, so it must never be written.
    Findings,
    #[default]
    Whole,
}
