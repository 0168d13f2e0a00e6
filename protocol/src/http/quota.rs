//! A stock of something that requests borrow: turns to run, or bytes of memory.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::limits::{LARGEST_BODIES_AT_ONCE, SMALL_BODY_BYTES};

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

/// The memory for all bodies in flight.
///
/// Uploads that each hold some and wait for more could wait for each other for ever, and refusing them
/// could leave none to finish. So the room of one whole body is kept apart, and those that find the
/// rest used up take turns with that.
pub(super) struct BodyMemory {
    bytes: Quota,
    reserve: Quota,
}

pub(super) struct BodyLoan<'a> {
    bytes: Loan<'a>,
    reserve: Loan<'a>,
}

impl BodyMemory {
    pub fn new(largest_body: usize) -> Self {
        let shared = largest_body.saturating_mul(LARGEST_BODIES_AT_ONCE - 1);
        Self { bytes: Quota::new(shared), reserve: Quota::new(1) }
    }

    pub fn loan(&self) -> BodyLoan<'_> {
        BodyLoan { bytes: self.bytes.loan(), reserve: self.reserve.loan() }
    }
}

impl BodyLoan<'_> {
    /// Whether the body may grow to this size, now or within `patience`.
    pub fn raise_to(&mut self, size: usize, patience: Duration) -> bool {
        self.reserve.amount > 0
            || self.bytes.raise_to(size.saturating_sub(SMALL_BODY_BYTES), Duration::ZERO)
            || self.reserve.raise_to(1, patience)
    }
}
