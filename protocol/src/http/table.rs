//! The open connections: what each is doing, and which one gives way to a newcomer.

use std::collections::HashMap;
use std::net::{Shutdown, TcpStream};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// A connection that has been quiet for less than this probably has a request on its way.
const SETTLING_TIME: Duration = Duration::from_secs(1);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Phase {
    /// No request has begun.
    Idle,
    /// The peer is sending a request or taking a response.
    Transferring,
    /// The peer is waiting for us.
    Working,
}

pub(super) struct Table {
    capacity: usize,
    state: Mutex<State>,
    vacated: Condvar,
}

#[derive(Default)]
struct State {
    entries: HashMap<u64, Entry>,
    last_id: u64,
    is_closing: bool,
}

struct Entry {
    stream: Arc<TcpStream>,
    phase: Phase,
    since: Instant,
    is_dismissed: bool,
}

/// One connection's place in the table, until it is dropped.
pub(super) struct Seat {
    table: Arc<Table>,
    id: u64,
}

impl Table {
    pub fn new(capacity: usize) -> Self {
        Self { capacity, state: Mutex::default(), vacated: Condvar::new() }
    }

    /// Finds a seat, unless every connection is waiting for us.
    pub fn admit(self: &Arc<Self>, stream: &Arc<TcpStream>) -> Option<Seat> {
        let is_full = |state: &mut State| state.entries.len() >= self.capacity;
        let mut state = self.state();
        if is_full(&mut state) {
            state.most_dispensable()?.dismiss();
            // Its thread wakes at once. Waiting for that keeps the count of threads in bounds.
            state = self.vacated.wait_while(state, is_full).unwrap_or_else(PoisonError::into_inner);
        }
        if state.is_closing {
            return None;
        }
        state.last_id += 1;
        let (id, stream) = (state.last_id, Arc::clone(stream));
        let entry =
            Entry { stream, phase: Phase::Idle, since: Instant::now(), is_dismissed: false };
        state.entries.insert(id, entry);
        Some(Seat { table: Arc::clone(self), id })
    }

    /// Admits no more, ends the idle connections, and lets each other one finish its request.
    pub fn close(&self) {
        let mut state = self.state();
        state.is_closing = true;
        let idle = state.entries.values_mut().filter(|entry| entry.phase == Phase::Idle);
        idle.for_each(Entry::dismiss);
    }

    pub fn is_closing(&self) -> bool {
        self.state().is_closing
    }

    /// Ends the connections that are left after `patience`, and counts them.
    pub fn drain(&self, patience: Duration) -> usize {
        let (mut state, _) = (self.vacated)
            .wait_timeout_while(self.state(), patience, |state| !state.entries.is_empty())
            .unwrap_or_else(PoisonError::into_inner);
        state.entries.values_mut().for_each(Entry::dismiss);
        state.entries.len()
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    /// An idle connection if there is one, else whichever has kept us waiting longest.
    fn most_dispensable(&mut self) -> Option<&mut Entry> {
        let now = Instant::now();
        let waited_for = self.entries.values_mut().filter(|entry| entry.phase != Phase::Working);
        waited_for.max_by_key(|entry| {
            let waited = now.duration_since(entry.since);
            (entry.phase == Phase::Idle && waited >= SETTLING_TIME, waited)
        })
    }
}

impl Entry {
    fn dismiss(&mut self) {
        self.is_dismissed = true;
        // This fails only if the peer has gone, which wakes the thread just as well.
        let _ = self.stream.shutdown(Shutdown::Both);
    }
}

impl Seat {
    /// Says whether the connection may go on.
    #[must_use]
    pub fn enter(&self, phase: Phase) -> bool {
        let mut state = self.table.state();
        let is_over = state.is_closing && phase == Phase::Idle;
        state.entries.get_mut(&self.id).is_some_and(|entry| {
            (entry.phase, entry.since) = (phase, Instant::now());
            !entry.is_dismissed && !is_over
        })
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        self.table.state().entries.remove(&self.id);
        self.table.vacated.notify_all();
    }
}
