//! The paths that a connection has created, which a replay of it has to start without.

use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use super::root::{Located, plain};

/// It stays empty until it is started.
#[derive(Default)]
pub(super) struct Journal(OnceLock<Mutex<Vec<String>>>);

impl Journal {
    pub fn start(&self) {
        self.0.get_or_init(Mutex::default);
    }

    pub fn take(&self) -> Vec<String> {
        self.paths().map(|mut paths| std::mem::take(&mut *paths)).unwrap_or_default()
    }

    pub fn note(&self, written: &Located<'_>) {
        if let Some(mut paths) = self.paths().filter(|_| written.metadata.is_none()) {
            paths.push(plain(&written.relative));
        }
    }

    fn paths(&self) -> Option<MutexGuard<'_, Vec<String>>> {
        Some(self.0.get()?.lock().unwrap_or_else(PoisonError::into_inner))
    }
}
