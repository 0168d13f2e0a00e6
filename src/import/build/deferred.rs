//! Requirements that exist only while they are being written, which several threads can do.

use std::fmt;
use std::sync::Arc;

use serde::ser::{Serialize, SerializeSeq, Serializer};

use super::model::Requirement;
use crate::import::ConvertError;

type Build<'a> = dyn Fn(usize) -> Result<Requirement<'a>, ConvertError> + Send + Sync + 'a;

/// For scans so large that holding every requirement would cost more than the input does. It
/// serializes as an empty list, which is filled afterwards. Its findings are in targets that
/// the baseline names, and match no secret.
#[derive(Clone)]
pub struct Deferred<'a> {
    pub(super) count: usize,
    /// For each requirement that the baseline has built, how many of these stand before it.
    /// Those past the end of this list stand behind all.
    pub(super) before_built: Vec<usize>,
    build: Arc<Build<'a>>,
}

impl<'a> Deferred<'a> {
    /// One requirement for each record, or `None` if there are no records.
    pub fn new<R: Send + Sync + 'a>(
        records: Vec<R>,
        build: impl Fn(&R) -> Result<Requirement<'a>, ConvertError> + Send + Sync + 'a,
    ) -> Option<Self> {
        let count = records.len();
        let build = Arc::new(move |index: usize| build(&records[index]));
        (count > 0).then(|| Self { count, before_built: Vec::new(), build })
    }

    /// Mixes them with the baseline's built requirements, given how many stand before each of those.
    #[must_use]
    pub fn among(self, before_built: Vec<usize>) -> Self {
        Self { before_built, ..self }
    }

    pub(super) fn empty() -> Self {
        Self { count: 0, before_built: Vec::new(), build: Arc::new(|_| Ok(Requirement::default())) }
    }

    pub(super) fn build(&self, index: usize) -> Result<Requirement<'a>, ConvertError> {
        (self.build)(index)
    }
}

impl Serialize for Deferred<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_seq(Some(0))?.end()
    }
}

impl fmt::Debug for Deferred<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Deferred").field("count", &self.count).finish_non_exhaustive()
    }
}
