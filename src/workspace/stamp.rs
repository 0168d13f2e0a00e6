//! Telling from one `stat` that a file has not changed.

use std::time::{Duration, SystemTime};

use cap_std::fs::Metadata;

/// Which file this is, and its size and times. A program can set a file's modification time back,
/// but not its change time.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Stamp {
    pub file: FileId,
    size: u64,
    modified: (i64, i64),
    changed: Duration,
}

/// Device and inode.
pub type FileId = (u64, u64);

impl Stamp {
    #[cfg(unix)]
    pub fn of(metadata: &Metadata) -> Option<Self> {
        use cap_std::fs::MetadataExt;
        Some(Self {
            file: (metadata.dev(), metadata.ino()),
            size: metadata.len(),
            modified: (metadata.mtime(), metadata.mtime_nsec()),
            changed: Duration::new(
                metadata.ctime().try_into().ok()?,
                metadata.ctime_nsec().try_into().ok()?,
            ),
        })
    }

    /// Without a change time there is no stamp to trust, and every call hashes the file.
    #[cfg(not(unix))]
    pub fn of(_: &Metadata) -> Option<Self> {
        None
    }

    /// Whether any write after `moment` is sure to give another stamp. File times move in ticks, so
    /// a second write within the tick of the first would leave them as they are.
    pub fn had_settled_by(&self, moment: SystemTime) -> bool {
        let counts_whole_seconds = self.changed.subsec_nanos() == 0;
        let margin =
            if counts_whole_seconds { Duration::from_secs(3) } else { Duration::from_millis(100) };
        let age = moment
            .duration_since(SystemTime::UNIX_EPOCH)
            .ok()
            .and_then(|moment| moment.checked_sub(self.changed));
        age.is_some_and(|age| age > margin)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stamp_is_trusted_only_once_its_tick_is_over() {
        let settled = |changed_ms, now_ms| {
            let stamp = Stamp {
                file: (0, 0),
                size: 0,
                modified: (0, 0),
                changed: Duration::from_millis(changed_ms),
            };
            stamp.had_settled_by(SystemTime::UNIX_EPOCH + Duration::from_millis(now_ms))
        };
        assert!(!settled(10_500, 10_550) && settled(10_500, 10_650));
        assert!(
            !settled(10_000, 12_000) && settled(10_000, 13_500),
            "a file system that counts whole seconds"
        );
        assert!(!settled(20_500, 10_000), "a change time in the future");
    }
}
