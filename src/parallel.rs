//! Using a second core within one call.

use std::{panic, thread};

/// Below this much input, starting a thread costs more than it saves.
const WORTH_A_THREAD: usize = 1 << 20;

/// Runs both, side by side if they have `input_bytes` enough to work on and a thread can be had.
pub fn join<A, B: Send>(
    input_bytes: usize,
    first: impl FnOnce() -> A,
    second: impl Fn() -> B + Sync,
) -> (A, B) {
    if input_bytes < WORTH_A_THREAD {
        return (first(), second());
    }
    thread::scope(|scope| match thread::Builder::new().spawn_scoped(scope, &second) {
        Ok(other) => {
            (first(), other.join().unwrap_or_else(|payload| panic::resume_unwind(payload)))
        }
        Err(_) => (first(), second()),
    })
}
