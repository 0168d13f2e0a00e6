//! Using more than one core within one call.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::sync::{LazyLock, Mutex, PoisonError, mpsc};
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

/// [`map`] for results that are too large to keep. Each goes to `take` in its turn, until that fails.
pub fn map_into<T: Send, R: Send, E: Send>(
    input_bytes: usize,
    items: Vec<T>,
    work: impl Fn(T) -> R + Sync,
    take: impl FnMut(R) -> Result<(), E> + Send,
) -> Result<(), E> {
    /// Of items, so that a thread that is held up leaves no more results than these waiting.
    const BATCH: usize = 64;

    let mut items = items.into_iter().enumerate().peekable();
    let turns = Mutex::new(Turns { next: 0, waiting: BTreeMap::new(), take, outcome: Ok(()) });
    let lock = || turns.lock().unwrap_or_else(PoisonError::into_inner);
    while items.peek().is_some() && lock().outcome.is_ok() {
        map(input_bytes, items.by_ref().take(BATCH).collect(), |(place, item)| {
            if lock().outcome.is_ok() {
                let result = work(item);
                lock().deliver(place, result);
            }
        });
    }
    turns.into_inner().unwrap_or_else(PoisonError::into_inner).outcome
}

struct Turns<R, F, E> {
    next: usize,
    waiting: BTreeMap<usize, R>,
    take: F,
    outcome: Result<(), E>,
}

impl<R, F: FnMut(R) -> Result<(), E>, E> Turns<R, F, E> {
    fn deliver(&mut self, place: usize, result: R) {
        self.waiting.insert(place, result);
        while self.outcome.is_ok()
            && let Some(result) = self.waiting.remove(&self.next)
        {
            (self.outcome, self.next) = ((self.take)(result), self.next + 1);
        }
    }
}

/// Runs `write`, and passes what it writes to `reader`, on another thread if there are `input_bytes` enough.
pub fn pipe(
    input_bytes: usize,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    reader: &mut (dyn Write + Send),
) -> io::Result<()> {
    const MOST_WAITING: usize = 16;

    struct Pipe(mpsc::SyncSender<Vec<u8>>);

    impl Write for Pipe {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0.send(bytes.to_vec()).map_err(|_| io::ErrorKind::BrokenPipe)?;
            Ok(bytes.len())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    if !is_worth_a_thread(input_bytes) {
        return write(reader);
    }
    let reader = Mutex::new(reader);
    let reader = || reader.lock().unwrap_or_else(PoisonError::into_inner);
    thread::scope(|scope| {
        let (sender, pieces) = mpsc::sync_channel::<Vec<u8>>(MOST_WAITING);
        let read = || pieces.into_iter().try_for_each(|piece| reader().write_all(&piece));
        let Ok(reading) = thread::Builder::new().spawn_scoped(scope, read) else {
            return write(*reader());
        };
        let written = write(&mut Pipe(sender));
        reading.join().unwrap_or_else(|payload| panic::resume_unwind(payload)).and(written)
    })
}

/// Each thread may hold a whole document, so a large machine's cores are not all used.
fn cores() -> usize {
    const MOST: usize = 4;
    static CORES: LazyLock<usize> =
        LazyLock::new(|| thread::available_parallelism().map_or(1, |cores| cores.get().min(MOST)));
    *CORES
}
