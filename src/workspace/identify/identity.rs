//! What a file is, judged by as much of its content as was read.

use super::names::{has_extension, is_named_like_data};
use crate::base::vocabulary::Vocabulary;
use crate::import::sbom::{self, Findings};
use crate::import::{claims_scans, is_sure_of_a_scan, resembles_a_scan};
use crate::input::{self, Body, Input, InputError};
use crate::model::DocType;
use crate::workspace::content::{Claim, claim};

/// What a file is to someone who is looking for scans.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// A scan, or what looks like one, whole or not. Only reading all of it can tell more.
    Scan,
    /// An SBOM without findings.
    Inventory,
    /// Large JSON whose ends are of no known format, though the rest might be.
    Undecided,
    Other,
}

#[derive(Debug, Clone, Copy)]
pub struct Identity {
    pub role: Role,
    /// A document's type, a scan's format, or `sbom`.
    pub kind: Option<&'static str>,
    pub is_broken_json: bool,
}

impl Identity {
    pub const OTHER: Self = Self::unknown(Role::Other);

    pub(super) const fn unknown(role: Role) -> Self {
        Self { role, kind: None, is_broken_json: false }
    }

    pub(super) const fn scan_if(is_scan: bool) -> Self {
        Self::unknown(if is_scan { Role::Scan } else { Role::Other })
    }

    const fn known(role: Role, kind: &'static str) -> Self {
        Self { role, kind: Some(kind), is_broken_json: false }
    }
}

pub fn of_outline(outline: &[u8], is_whole: bool, path: &str) -> Identity {
    match input::read_slice(outline) {
        Ok(Input { body, .. }) => match of_body(&body, is_whole, path) {
            Identity { kind: None, .. } if holds_several_scans(&body) => Identity::scan_if(true),
            identity => identity,
        },
        Err(error) => of_broken_input(outline, &error, path),
    }
}

/// Whether reports were appended to one file, as by `>>`, or gathered in a list, as by `jq -s`.
fn holds_several_scans(body: &Body) -> bool {
    const VALUES_TRIED: usize = 8;

    let (Body::Json(tree) | Body::JsonLines(tree)) = body else { return false };
    tree.root().elements().filter(|value| value.has_children()).take(VALUES_TRIED).any(|value| {
        let alone = input::read_slice(value.to_pretty().as_bytes());
        alone.is_ok_and(|alone| of_body(&alone.body, true, "").role == Role::Scan)
    })
}

fn of_body(body: &Body, is_whole: bool, path: &str) -> Identity {
    let role_of = |is_scan| if is_scan { Role::Scan } else { Role::Other };
    match (claim(body), body) {
        // The findings of a large SBOM may be in the part that was not read.
        (Claim::Scan(converter), _) if !is_whole => {
            let is_sbom = sbom::findings(body).is_some();
            let role = if is_sbom { Role::Undecided } else { role_of(claims_scans(converter)) };
            Identity::known(role, converter.name)
        }
        _ if sbom::is_bare_inventory(body) => {
            let has_no_findings = sbom::findings(body) == Some(Findings::Absent);
            Identity::known(if has_no_findings { Role::Inventory } else { Role::Scan }, "sbom")
        }
        (Claim::Scan(converter), _) => {
            Identity::known(role_of(claims_scans(converter)), converter.name)
        }
        (Claim::Hdf(doc_type), Body::Json(tree)) if doc_type.is_likely(tree.root()) => {
            Identity::known(role_of(doc_type == DocType::Results), doc_type.name())
        }
        // Two converters are equally sure of it.
        _ if is_sure_of_a_scan(body) => Identity::unknown(Role::Scan),
        (_, Body::Json(_)) if !is_whole => Identity::unknown(Role::Undecided),
        // `scanner > report.json` leaves nothing behind when the scanner fails, or only its complaint.
        (_, Body::Text(text)) if has_extension(path, &["json", "xml"]) => {
            let starts_with_comment = text.trim_start().starts_with(['/', '#']);
            Identity::scan_if(!starts_with_comment)
        }
        _ => Identity::OTHER,
    }
}

fn of_broken_input(bytes: &[u8], error: &InputError, path: &str) -> Identity {
    if *error == InputError::NotText {
        return Identity::OTHER;
    }
    // Some scanners name themselves only at the end, so JSON that is cut short may be any of them.
    let is_cut_short = matches!(error, InputError::Truncated { .. });
    let is_scan = if is_named_like_data(path) {
        is_cut_short || starts_like_a_scan(bytes)
    } else {
        bytes.trim_ascii_start().starts_with(b"{") && starts_like_a_scan(bytes)
    };
    Identity {
        role: if is_scan { Role::Scan } else { Role::Other },
        kind: None,
        is_broken_json: is_scan || is_named_like_data(path),
    }
}

/// Judges broken JSON by a start of it that parses once its brackets are closed.
fn starts_like_a_scan(bytes: &[u8]) -> bool {
    let lengths = std::iter::successors(Some(bytes.len()), |length| Some(length * 2 / 3));
    let start = lengths
        .take_while(|&length| length > 0)
        .find_map(|length| input::read_slice(&input::outline(bytes[..length].to_vec(), &[])).ok());
    start.is_some_and(|Input { body, .. }| {
        matches!(claim(&body), Claim::Hdf(DocType::Results)) || resembles_a_scan(&body)
    })
}
