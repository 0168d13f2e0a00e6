//! The members that both parts of the reply have.

use serde::Serialize;

use crate::model::{Severity, Status};
use crate::server::sources::SubjectHeader;

/// What every page of either part starts with.
#[derive(Serialize)]
pub struct Heading {
    #[serde(flatten)]
    pub header: SubjectHeader,
    pub id: String,
    pub index: i64,
    /// How many requirements have the id.
    pub matches: usize,
    pub status: Status,
    pub severity: Severity,
}

/// Of an id, a title or a name, so that a page always has room for the rest.
pub const MAX_NAME_BYTES: usize = 300;
