//! One budget for the memory that calls work in, so that many at once cannot exhaust the machine's.
//!
//! A call asks for room as it goes, since it learns the size of its files only as it finds them. Calls
//! that hold some and wait for more could wait for each other for ever. So all of them together get
//! half of the budget, and only the one that asked first may go beyond that. If even it has to
//! wait, the youngest of those that hold some and wait are refused, so it always finishes.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use super::AccessError;

/// A call that needs no more than this in all never waits. A budget has room for at least
/// [`SMALL_CALLS`] of them, or else less counts as small.
const SMALL_CALL_BYTES: usize = 4 << 20;
const SMALL_CALLS: usize = 64;

/// A call that waits keeps its turn among those that the transport runs at once, and the others need some.
pub const MOST_WAITING: usize = 16;

const PATIENCE: Duration = Duration::from_mins(1);

pub struct Budget {
    total: usize,
    patience: Duration,
    ledger: Mutex<Ledger>,
    changed: Condvar,
    accounts_numbered: AtomicU64,
}

#[derive(Default)]
struct Ledger {
    /// What each call holds, the eldest first.
    held: BTreeMap<u64, usize>,
    sum: usize,
    /// Who waits, and for how many bytes.
    waiting: Vec<(u64, usize)>,
}

impl Ledger {
    fn is_eldest(&self, account: u64) -> bool {
        self.held.keys().next() == Some(&account)
    }

    /// Whether this call has to give up what it holds, for the eldest to go on.
    fn is_in_the_way(&self, account: u64, total: usize) -> bool {
        let is_stuck = |&(waiter, bytes): &(u64, usize)| {
            self.is_eldest(waiter) && self.sum.saturating_add(bytes) > total
        };
        let holds_some = |waiter: &u64| self.held.get(waiter).is_some_and(|&bytes| bytes > 0);
        let youngest = self.waiting.iter().map(|&(waiter, _)| waiter).filter(holds_some).max();
        !self.is_eldest(account) && youngest == Some(account) && self.waiting.iter().any(is_stuck)
    }
}

/// One call's dealings with the budget.
pub struct Account {
    budget: Arc<Budget>,
    /// Given when it first asks for room.
    number: OnceLock<u64>,
    /// The room that it keeps until the call ends.
    standing: Mutex<usize>,
    /// A call that was refused once is not made to wait again for each of its other files.
    refusal: OnceLock<AccessError>,
}

/// Memory that is counted as in use until this is dropped.
pub struct Room {
    account: Arc<Account>,
    bytes: usize,
}

impl Budget {
    pub fn new(total: usize) -> Arc<Self> {
        Self::with_patience(total, PATIENCE)
    }

    fn with_patience(total: usize, patience: Duration) -> Arc<Self> {
        let (ledger, changed, accounts_numbered) = Default::default();
        Arc::new(Self { total, patience, ledger, changed, accounts_numbered })
    }

    pub fn account(self: &Arc<Self>) -> Arc<Account> {
        let (number, standing, refusal) = Default::default();
        Arc::new(Account { budget: Arc::clone(self), number, standing, refusal })
    }

    fn take(&self, account: u64, bytes: usize) -> Result<(), AccessError> {
        let mut ledger = locked(&self.ledger);
        let needed = ledger.held.entry(account).or_default().saturating_add(bytes);
        if needed > self.total {
            return Err(AccessError::OverBudget { budget: self.total });
        }
        let is_small = needed <= SMALL_CALL_BYTES.min(self.total / SMALL_CALLS);
        let must_wait = |ledger: &Ledger| {
            let allowed = if ledger.is_eldest(account) { self.total } else { self.total / 2 };
            !is_small && ledger.sum.saturating_add(bytes) > allowed
        };
        if must_wait(&ledger) && (ledger.waiting.len() < MOST_WAITING || ledger.is_eldest(account))
        {
            ledger.waiting.push((account, bytes));
            self.changed.notify_all();
            let waits = |it: &mut Ledger| must_wait(it) && !it.is_in_the_way(account, self.total);
            (ledger, _) = (self.changed.wait_timeout_while(ledger, self.patience, waits))
                .unwrap_or_else(PoisonError::into_inner);
            if let Some(own) = ledger.waiting.iter().position(|&it| it == (account, bytes)) {
                ledger.waiting.swap_remove(own);
            }
        }
        if must_wait(&ledger) {
            return Err(AccessError::Busy);
        }
        ledger.sum += bytes;
        *ledger.held.entry(account).or_default() += bytes;
        Ok(())
    }

    /// Gives back so many of the account's bytes, or else closes it.
    fn give_back(&self, account: u64, bytes: Option<usize>) {
        let mut ledger = locked(&self.ledger);
        let held = ledger.held.remove(&account).unwrap_or_default();
        ledger.sum -= bytes.unwrap_or(held);
        ledger.held.extend(bytes.map(|bytes| (account, held - bytes)));
        if !ledger.waiting.is_empty() {
            self.changed.notify_all();
        }
    }
}

impl Account {
    /// The account of the next call.
    pub fn another(&self) -> Arc<Self> {
        self.budget.account()
    }

    pub fn room(self: &Arc<Self>, bytes: usize) -> Result<Room, AccessError> {
        self.take(bytes).map(|()| Room { account: Arc::clone(self), bytes })
    }

    /// Keeps room for the call's largest step until the call ends.
    pub fn hold_at_least(&self, bytes: usize) -> Result<(), AccessError> {
        let mut standing = locked(&self.standing);
        if bytes > *standing {
            self.take(bytes - *standing)?;
            *standing = bytes;
        }
        Ok(())
    }

    fn take(&self, bytes: usize) -> Result<(), AccessError> {
        if let Some(refusal) = self.refusal.get() {
            return Err(refusal.clone());
        }
        let taken = self.budget.take(self.number(), bytes);
        taken.map_err(|refusal| self.refusal.get_or_init(|| refusal).clone())
    }

    fn number(&self) -> u64 {
        *self.number.get_or_init(|| self.budget.accounts_numbered.fetch_add(1, Ordering::Relaxed))
    }
}

impl Drop for Account {
    fn drop(&mut self) {
        if let Some(&number) = self.number.get() {
            self.budget.give_back(number, None);
        }
    }
}

impl Room {
    /// For when the peak is over, and what is left of it is known.
    pub fn shrink_to(&mut self, bytes: usize) {
        let freed = self.bytes.saturating_sub(bytes);
        self.bytes -= freed;
        self.account.budget.give_back(self.account.number(), Some(freed));
    }
}

impl Drop for Room {
    fn drop(&mut self) {
        self.shrink_to(0);
    }
}

impl std::fmt::Debug for Room {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "room for {} bytes", self.bytes)
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use super::*;

    const MB: usize = 1 << 20;

    #[test]
    fn only_the_eldest_call_goes_beyond_half_and_a_small_one_never_waits() {
        let budget = Budget::with_patience(100 * MB, Duration::ZERO);
        let [eldest, second, third, small] = [(); 4].map(|()| budget.account());
        let _rooms = (eldest.room(20 * MB).unwrap(), second.room(30 * MB).unwrap());
        assert_eq!(third.room(10 * MB).unwrap_err(), AccessError::Busy);
        let _more = eldest.room(50 * MB).unwrap();
        small.room(MB).unwrap();
        let over = AccessError::OverBudget { budget: 100 * MB };
        assert_eq!(eldest.room(31 * MB).unwrap_err(), over);
    }

    #[test]
    fn a_waiting_call_gives_way_when_the_eldest_needs_what_it_holds() {
        let budget = Budget::new(100 * MB);
        let [eldest, younger] = [(); 2].map(|()| budget.account());
        let (_first, held) = (eldest.room(20 * MB).unwrap(), younger.room(30 * MB).unwrap());
        std::thread::scope(|scope| {
            scope.spawn(move || {
                assert_eq!(younger.room(10 * MB).unwrap_err(), AccessError::Busy);
                drop(held);
            });
            eldest.room(70 * MB).unwrap();
        });
    }

    #[test]
    fn calls_that_each_hold_some_and_want_more_all_finish() {
        let budget = Budget::new(100 * MB);
        std::thread::scope(|scope| {
            for _ in 0..8 {
                scope.spawn(|| {
                    let account = budget.account();
                    let _first = account.room(12 * MB).unwrap();
                    account.hold_at_least(30 * MB).unwrap();
                    assert!(locked(&budget.ledger).sum <= 100 * MB);
                });
            }
        });
        let ledger = locked(&budget.ledger);
        assert!(ledger.sum == 0 && ledger.held.is_empty());
    }
}
