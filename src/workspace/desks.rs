//! One lock for each file that is being read, so that calls which want it at once read it once.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use hashbrown::HashMap;

use super::content::Content;
use super::root::FileKey;

/// Whoever holds its lock is reading the file. It keeps what was read for those that wait, since the
/// cache may have no room for that.
type Desk = Mutex<Option<Arc<Content>>>;

/// The files that are being read.
#[derive(Default)]
pub(super) struct Desks(Mutex<HashMap<FileKey, Weak<Desk>>>);

impl Desks {
    pub fn of(&self, file: Option<FileKey>) -> Arc<Desk> {
        let Some(file) = file else { return Arc::default() };
        let mut desks = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        desks.retain(|_, desk| desk.strong_count() > 0);
        let known = desks.entry(file).or_default();
        let desk = known.upgrade().unwrap_or_default();
        *known = Arc::downgrade(&desk);
        desk
    }
}
