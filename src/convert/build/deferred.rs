//! Requirements that exist only while they are being written.

use std::fmt;
use std::rc::Rc;

use serde::ser::{Error, Serialize, SerializeSeq, Serializer};

use super::Requirement;
use crate::convert::ConvertError;

/// For scans so large that holding every requirement would cost more than the input does.
#[derive(Clone)]
pub struct Deferred<'a> {
    pub(super) count: usize,
    build: Rc<dyn Fn(usize) -> Result<Requirement<'a>, ConvertError> + 'a>,
}

impl<'a> Deferred<'a> {
    /// One requirement for each record, or `None` if there are no records.
    pub fn new<R: 'a>(
        records: Vec<R>,
        build: impl Fn(&R) -> Result<Requirement<'a>, ConvertError> + 'a,
    ) -> Option<Self> {
        let count = records.len();
        (count > 0).then(|| Self { count, build: Rc::new(move |index| build(&records[index])) })
    }

    /// Adds a step to the building of each.
    pub(super) fn then(&mut self, step: impl Fn(&mut Requirement<'a>) + 'a) {
        let build = Rc::clone(&self.build);
        self.build = Rc::new(move |index| {
            let mut requirement = build(index)?;
            step(&mut requirement);
            Ok(requirement)
        });
    }
}

impl Serialize for Deferred<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut list = serializer.serialize_seq(Some(self.count))?;
        for index in 0..self.count {
            list.serialize_element(&(self.build)(index).map_err(S::Error::custom)?)?;
        }
        list.end()
    }
}

impl fmt::Debug for Deferred<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Deferred").field("count", &self.count).finish_non_exhaustive()
    }
}
