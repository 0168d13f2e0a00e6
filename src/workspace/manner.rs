//! How much of a file a caller needs, and what reading that much costs.

use crate::base::digest::Hashing;
use crate::model::Detail;

/// How a file is to be opened.
#[derive(Debug, Clone, Copy, Default)]
pub struct Manner {
    pub detail: Detail,
    /// Its format is to be detected, whatever `Files::named_format` says.
    pub is_detected: bool,
    /// It is one of too many to keep, and must not push other documents out of the cache. Nobody
    /// will ask for its handle.
    pub is_passing: bool,
}

impl Manner {
    pub(super) fn hashing(self) -> Hashing {
        if self.is_passing { Hashing::Comparison } else { Hashing::Identity }
    }
}

impl From<Detail> for Manner {
    fn from(detail: Detail) -> Self {
        Self { detail, ..Self::default() }
    }
}

/// How much memory reading a file takes at its peak. One over the limit is refused unread.
pub(super) fn peak_bytes(file_bytes: u64, max_size: usize, detail: Detail) -> usize {
    let factor = match detail {
        Detail::Findings => 3,
        Detail::Whole => 5,
    };
    let size = usize::try_from(file_bytes).ok().filter(|&size| size <= max_size);
    size.unwrap_or_default().saturating_mul(factor)
}
