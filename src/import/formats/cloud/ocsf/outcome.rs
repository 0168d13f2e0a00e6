//! Whether a check passed, and what its user has decided. OCSF's `status` says only the second.
//!
//! Prowler gives the status `Suppressed` to what its mute list names.

use super::event::Event;
use crate::import::build::{Suppression, SuppressionKind, first_of, joined};
use crate::model::Status;

/// The class of version 1.0, in which `state_id` says what `status_id` says in the later ones.
const SECURITY_FINDING: u32 = 2001;

pub fn status(event: &Event<'_>) -> Status {
    match event.status_code.unwrap_or_default().to_ascii_uppercase().as_str() {
        "PASS" => return Status::Passed,
        "FAIL" | "MUTED" => return Status::Failed,
        "MANUAL" => return Status::NotReviewed,
        _ => {}
    }
    let word = event.compliance.status.unwrap_or_default().to_ascii_lowercase();
    match (word.as_str(), event.compliance.status_id) {
        ("pass" | "passed" | "success", _) | ("", Some(1)) => Status::Passed,
        ("warning", _) | ("", Some(2)) => Status::NotReviewed,
        // Prowler 3 has one word for all that neither passed nor failed.
        ("other", _) if event.is_prowlers() => Status::NotReviewed,
        _ => Status::Failed,
    }
}

pub fn suppression<'a>(event: &Event<'a>) -> Option<Suppression<'a>> {
    let is_first_class = event.class_uid == Some(SECURITY_FINDING);
    let number = if is_first_class { event.state_id } else { event.status_id };
    let word = first_of([event.status]).unwrap_or_default().to_ascii_lowercase();
    let (kind, state) = match (number, word.as_str()) {
        (Some(3), _) | (None, "suppressed") => (SuppressionKind::Accepted, "suppressed"),
        (Some(4), _) | (None, "resolved") => (SuppressionKind::Fixed, "resolved"),
        (Some(5), _) | (None, "archived") => (SuppressionKind::Fixed, "archived"),
        (Some(6), _) | (None, "deleted") => (SuppressionKind::Fixed, "deleted"),
        _ if event.status_code == Some("MUTED") => (SuppressionKind::Accepted, "muted"),
        _ => return None,
    };
    let sentence = format!("The finding is {state}.");
    Some(Suppression::new(kind, Some(joined([Some(sentence.as_str()), event.comment], " "))))
}
