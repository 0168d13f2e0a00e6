//! A stock of something that requests borrow: turns to run, or bytes of memory.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

pub(super) struct Quota {
    free: Mutex<usize>,
    returned: Condvar,
}

/// A part of a quota, which goes back when this is dropped.
pub(super) struct Loan<'a> {
    quota: &'a Quota,
    amount: usize,
}

impl Quota {
    pub fn new(total: usize) -> Self {
        Self { free: Mutex::new(total), returned: Condvar::new() }
    }

    /// A loan of nothing yet.
    pub fn loan(&self) -> Loan<'_> {
        Loan { quota: self, amount: 0 }
    }

    fn free(&self) -> MutexGuard<'_, usize> {
        self.free.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Loan<'_> {
    /// Raises the loan to `amount`, if enough is free within `patience`.
    pub fn raise_to(&mut self, amount: usize, patience: Duration) -> bool {
        let Some(more @ 1..) = amount.checked_sub(self.amount) else { return true };
        let (mut free, _) = (self.quota.returned)
            .wait_timeout_while(self.quota.free(), patience, |free| *free < more)
            .unwrap_or_else(PoisonError::into_inner);
        let Some(left) = free.checked_sub(more) else { return false };
        (*free, self.amount) = (left, amount);
        true
    }
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        if self.amount > 0 {
            *self.quota.free() += self.amount;
            // Only turns are waited for, and they come and go one at a time.
            self.quota.returned.notify_one();
        }
    }
}
