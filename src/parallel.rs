//! Using more than one core within one call.

use std::sync::{LazyLock, Mutex, PoisonError};
use std::{panic, thread};

/// With less input, starting a thread costs more than it saves.
pub fn is_worth_a_thread(input_bytes: usize) -> bool {
    input_bytes >= 1 << 20
}

/// Runs both, side by side if they have `input_bytes` enough to work on and a thread can be had.
pub fn join<A, B: Send>(
    input_bytes: usize,
    first: impl FnOnce() -> A,
    second: impl Fn() -> B + Sync,
) -> (A, B) {
    if !is_worth_a_thread(input_bytes) {
        return (first(), second());
    }
    thread::scope(|scope| match thread::Builder::new().spawn_scoped(scope, &second) {
        Ok(other) => {
            (first(), other.join().unwrap_or_else(|payload| panic::resume_unwind(payload)))
        }
        Err(_) => (first(), second()),
    })
}

/// `work` on each item, in their order, shared among the cores if there are `input_bytes` enough.
pub fn map<T: Send, R: Send>(
    input_bytes: usize,
    items: Vec<T>,
    work: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    map_with(input_bytes, items, || (), |(), item| work(item))
}

/// [`map`], with a state that each thread makes for itself.
pub fn map_with<T: Send, S, R: Send>(
    input_bytes: usize,
    items: Vec<T>,
    state: impl Fn() -> S + Sync,
    work: impl Fn(&mut S, T) -> R + Sync,
) -> Vec<R> {
    let threads = if is_worth_a_thread(input_bytes) { items.len().min(cores()) } else { 1 };
    if threads <= 1 {
        let mut state = state();
        return items.into_iter().map(|item| work(&mut state, item)).collect();
    }
    let queue = Mutex::new(items.into_iter().enumerate());
    let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
    let take_turns = || {
        let mut state = state();
        std::iter::from_fn(next).map(|(place, item)| (place, work(&mut state, item))).collect()
    };
    let mut done: Vec<(usize, R)> = thread::scope(|scope| {
        let spawn = |_| thread::Builder::new().spawn_scoped(scope, take_turns).ok();
        let others: Vec<thread::ScopedJoinHandle<'_, Vec<_>>> =
            (1..threads).filter_map(spawn).collect();
        let mut done: Vec<_> = take_turns();
        for other in others {
            done.extend(other.join().unwrap_or_else(|payload| panic::resume_unwind(payload)));
        }
        done
    });
    done.sort_unstable_by_key(|&(place, _)| place);
    done.into_iter().map(|(_, result)| result).collect()
}

/// Each thread may hold a whole document, so a large machine's cores are not all used.
fn cores() -> usize {
    const MOST: usize = 4;
    static CORES: LazyLock<usize> =
        LazyLock::new(|| thread::available_parallelism().map_or(1, |cores| cores.get().min(MOST)));
    *CORES
}
