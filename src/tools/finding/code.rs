//! The scanner's own record: as JSON if it fits a page, else as text to be joined.

use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};

use super::heading::Heading;
use crate::input::json::Node;
use crate::model::Requirement;
use crate::ops::finding::{describe_parts, narrow};
use crate::server::budget::{List, Packer, Page, Paging, joined, pieces};
use crate::server::error::ToolError;

#[derive(Serialize)]
struct Answer<'a, C> {
    #[serde(flatten)]
    heading: &'a Heading,
    #[serde(flatten)]
    paging: Paging,
    code: C,
}

pub(super) fn page(
    heading: &Heading,
    requirement: Requirement<'_>,
    pointer: Option<&str>,
    mut packer: Packer<'_>,
) -> Result<Box<RawValue>, ToolError> {
    let record = requirement.record();
    let value = narrow(record.as_ref().map(|record| record.root()), pointer)?;
    if requirement.code().is_none() {
        packer.notices.add("This requirement has no code.");
    }
    let json = value.filter(|value| value.as_str().is_none());
    if let Some(value) = json {
        let whole = packer.pack([], |Page { paging, .. }| Answer { heading, paging, code: value });
        let whole = to_raw_value(&whole?)?;
        if whole.get().len() <= packer.ceiling.bytes() {
            return Ok(whole);
        }
        packer.notices.add(format!(
            "code is too large for a page, so it is JSON text, to be joined; or narrow it with pointer, as it {}.",
            describe_parts(value)
        ));
    }
    let json = json.map(Node::to_compact);
    let text = json.as_deref().or_else(|| value?.as_str()).or(requirement.code());
    let answer = packer.pack(
        [List::Paged(&pieces(text.unwrap_or_default()))],
        |Page { lists: [pieces], paging }| Answer { heading, paging, code: joined(&pieces) },
    )?;
    Ok(to_raw_value(&answer)?)
}
