//! The score that a scanner gave its own run, which weighs rules in its own way.

use serde::Serialize;

use super::Baseline;
use crate::base::text::Decimal;

#[derive(Debug, Clone, Serialize)]
pub struct ScannerScore {
    /// What was scanned, or else the baseline's name.
    pub target: String,
    pub score: Decimal,
    pub maximum: Decimal,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub system: Option<String>,
}

impl ScannerScore {
    /// The labels of a baseline in which a document keeps it.
    pub const SCORE_LABEL: &'static str = "scannerScore";
    pub const MAXIMUM_LABEL: &'static str = "scannerScoreMaximum";
    pub const SYSTEM_LABEL: &'static str = "scannerScoreSystem";

    pub fn share(&self) -> f64 {
        self.score.0 / self.maximum.0
    }
}

impl Baseline<'_> {
    pub fn scanner_score(self) -> Option<ScannerScore> {
        let number = |label| {
            let stated: f64 = self.label(label)?.parse().ok()?;
            let rounded = (stated * 100.0).round() / 100.0;
            rounded.is_finite().then_some(Decimal(rounded))
        };
        Some(ScannerScore {
            score: number(ScannerScore::SCORE_LABEL)?,
            maximum: number(ScannerScore::MAXIMUM_LABEL).unwrap_or(Decimal(100.0)),
            system: self.label(ScannerScore::SYSTEM_LABEL).map(str::to_owned),
            target: self.label("component").unwrap_or(self.name()).to_owned(),
        })
    }
}
