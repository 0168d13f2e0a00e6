//! Findings: one rule, at one place, in one target. `docs/findings.md` explains them.

mod fingerprint;
mod identity;
mod location;
mod read;
mod row;
mod stored;
mod suppression;
mod table;
mod view;

pub use fingerprint::{Fingerprint, Identity, TextHash};
pub use location::{Location, Region, file_name, is_absolute, is_same_file, plain_path};
pub use row::{Row, SEPARATOR, ScannerFingerprint};
pub use stored::{StoredFindings, StoredTarget, requirement_checksum};
pub use suppression::{Suppression, SuppressionKind};
pub(super) use table::{Entry, Scan};
pub use view::{Finding, may_be_control};
