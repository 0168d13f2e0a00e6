//! Scanner output to HDF: one module a format, joined by one line in [`formats::ALL`].

mod build;
mod converter;
mod formats;

use std::cmp::Reverse;

use converter::Score;
pub use converter::{Converter, Job};
pub use formats::ALL;

use crate::input::Body;
use crate::text::counted;

/// What a conversion gives.
#[derive(Debug)]
pub struct Conversion {
    pub product: build::Product,
    /// What a reader of the product should know about the scan.
    pub warnings: Vec<String>,
}

/// Why a file was not converted. Each message is a whole sentence without its full stop.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ConvertError {
    #[error("{0}")]
    Refused(String),
    #[error(
        "conversion lost findings: expected {} from the input's {unit}, produced {produced}; no output written",
        counted(*expected, "requirement")
    )]
    LostFindings { expected: usize, produced: usize, unit: &'static str },
}

/// Why no converter was chosen for a file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Undetected {
    /// No converter is sure enough. These saw some likeness.
    Unknown { likely: Vec<&'static str> },
    /// These converters are equally sure.
    Ambiguous { tied: Vec<&'static str> },
}

/// The one converter that is surest of the input, if it is sure enough.
pub fn detect(body: &Body) -> Result<&'static Converter, Undetected> {
    let mut scores: Vec<_> =
        ALL.iter().map(|&converter| (converter.score(body), converter)).collect();
    scores.retain(|&(score, _)| score > Score::NONE);
    scores.sort_by_key(|&(score, _)| Reverse(score));
    let names = |scores: &[(Score, &Converter)]| {
        scores.iter().map(|(_, converter)| converter.name).collect()
    };
    match scores.chunk_by(|a, b| a.0 == b.0).next().unwrap_or_default() {
        &[(score, converter)] if score >= Score::ENOUGH => Ok(converter),
        tied @ [_, _, ..] => Err(Undetected::Ambiguous { tied: names(tied) }),
        _ => Err(Undetected::Unknown { likely: names(&scores) }),
    }
}

#[cfg(test)]
mod tests;
