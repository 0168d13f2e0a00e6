//! The protocol's revisions, and what differs between them.

use serde::{Serialize, Serializer};

use crate::jsonrpc::{Code, Error, excerpt};

/// A revision of MCP. Later ones compare greater.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Revision {
    V2024_11_05,
    V2025_03_26,
    V2025_06_18,
    V2025_11_25,
    V2026_07_28,
}

/// Whether a revision opens with a handshake, or states its version in every request.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Era {
    Legacy,
    Modern,
}

impl Revision {
    /// Newest first, the order in which clients are told of them.
    pub const SUPPORTED: [Self; 5] = [
        Self::V2026_07_28,
        Self::V2025_11_25,
        Self::V2025_06_18,
        Self::V2025_03_26,
        Self::V2024_11_05,
    ];
    pub const NEWEST_LEGACY: Self = Self::V2025_11_25;
    pub const OLDEST_MODERN: Self = Self::V2026_07_28;

    pub fn named(name: &str) -> Option<Self> {
        Self::SUPPORTED.into_iter().find(|revision| revision.name() == name)
    }

    /// The revision that a client insists on, or an error that lists those it could have.
    pub fn demanded(name: &str) -> Result<Self, Error> {
        #[derive(Serialize)]
        struct Versions {
            supported: [Revision; 5],
            requested: String,
        }

        Self::named(name).ok_or_else(|| {
            Code::UnsupportedVersion
                .because("unsupported protocol version")
                .with_data(&Versions { supported: Self::SUPPORTED, requested: excerpt(name) })
        })
    }

    /// The answer to an `initialize`. It is never modern, since that era has no handshake.
    pub fn negotiate(requested: &str) -> Self {
        Self::named(requested)
            .filter(|revision| revision.era() == Era::Legacy)
            .unwrap_or(Self::NEWEST_LEGACY)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::V2024_11_05 => "2024-11-05",
            Self::V2025_03_26 => "2025-03-26",
            Self::V2025_06_18 => "2025-06-18",
            Self::V2025_11_25 => "2025-11-25",
            Self::V2026_07_28 => "2026-07-28",
        }
    }

    pub fn era(self) -> Era {
        if self >= Self::OLDEST_MODERN { Era::Modern } else { Era::Legacy }
    }

    pub fn has_batches(self) -> bool {
        self == Self::V2025_03_26
    }

    pub fn has_structured_content(self) -> bool {
        self >= Self::V2025_06_18
    }
}

impl Serialize for Revision {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}
