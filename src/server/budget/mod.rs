//! The token budget. A token is counted as four bytes of a reply's compact JSON.

mod ceiling;
mod measure;
mod notices;
mod packer;
mod pieces;
mod shorten;

pub use ceiling::Ceiling;
pub use measure::{prefix_within, size_of_json};
pub use notices::Notices;
pub use packer::{FirstRows, List, MAX_LOOK_AHEAD, Packer, Page, Paging, Row, Rows, rows};
pub use pieces::{fitted, joined, pieces, split_within};

use crate::base::text::quoted;
use crate::base::vocabulary::{Vocabulary, vocabulary};

vocabulary! {
    pub enum Verbosity {
        Concise = "concise",
        Full = "full",
    }
}

impl Verbosity {
    /// An unknown word means concise, as callers have come to rely on, but not silently.
    pub fn read(word: Option<&str>, notices: &mut Notices) -> Self {
        let Some(word) = word else { return Self::Concise };
        Self::from_typed(word).unwrap_or_else(|| {
            notices.add(format!(
                "verbosity {} is unknown, so this is concise; the other value is full.",
                quoted(word)
            ));
            Self::Concise
        })
    }

    pub fn ceiling(self) -> Ceiling {
        match self {
            Self::Concise => Ceiling::CONCISE,
            Self::Full => Ceiling::FULL,
        }
    }
}
