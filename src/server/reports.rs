//! The outcomes of the last few calls of one kind, for their later pages. A call that wrote many files
//! cannot be made again, since its outputs exist by then, and one that read many would take as long.

use std::any::Any;
use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use crate::base::digest::Digest;

const KEPT: usize = 4;

type Report = Arc<dyn Any + Send + Sync>;

/// Each report stands under the digest of its call's arguments.
#[derive(Default)]
pub struct Reports(Mutex<VecDeque<(Digest, Report)>>);

impl Reports {
    pub fn remember(&self, call: Digest, report: Report) {
        let mut reports = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        reports.retain(|&(known, _)| known != call);
        reports.push_front((call, report));
        reports.truncate(KEPT);
    }

    pub fn recall<T: Any + Send + Sync>(&self, call: Digest) -> Option<Arc<T>> {
        let reports = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let (_, report) = reports.iter().find(|&&(known, _)| known == call)?;
        Arc::clone(report).downcast().ok()
    }
}
