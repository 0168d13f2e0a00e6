//! Using more than one core within one call.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError, mpsc};
use std::thread;

use rayon::iter::{ParallelBridge, ParallelIterator};
use rayon::{ThreadPool, ThreadPoolBuilder};

/// With less input, handing work to another thread costs more than it saves.
pub fn is_worth_a_thread(input_bytes: usize) -> bool {
    input_bytes >= 1 << 20
}

/// The use of the pool, which one call has at a time. Any other works on its own thread meanwhile, so
/// a small call never queues behind a large one, and no call waits for threads that wait for it.
struct Pool {
    threads: &'static ThreadPool,
    /// `None` if this thread had the pool already.
    claim: Option<MutexGuard<'static, ()>>,
}

thread_local! {
    static HAS_POOL: Cell<bool> = const { Cell::new(false) };
}

impl Pool {
    /// The pool, if this much input is worth it and threads can be had. It starts on first use.
    /// rayon's global pool would panic where no thread can be had.
    fn for_input(input_bytes: usize) -> Option<Self> {
        /// Each thread may hold a whole document, so a large machine's cores are not all used.
        const MOST_THREADS: usize = 4;
        static THREADS: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
            let cores = thread::available_parallelism().ok()?.get();
            ThreadPoolBuilder::new().num_threads(cores.min(MOST_THREADS)).build().ok()
        });
        static CLAIM: Mutex<()> = Mutex::new(());

        // Work that is in the pool already is not divided again. A thread that waited for its parts
        // would take up other work meanwhile, and so hold a second document.
        if !is_worth_a_thread(input_bytes) || rayon::current_thread_index().is_some() {
            return None;
        }
        let threads = THREADS.as_ref()?;
        let claim = if HAS_POOL.get() { None } else { Some(CLAIM.try_lock().ok()?) };
        HAS_POOL.set(true);
        Some(Self { threads, claim })
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        HAS_POOL.set(self.claim.is_none());
    }
}

/// Runs both: side by side if they have `input_bytes` enough to work on and a thread can be had, and
/// otherwise in their order.
pub fn join<A, B: Send>(
    input_bytes: usize,
    first: impl FnOnce() -> A,
    second: impl Fn() -> B + Sync,
) -> (A, B) {
    let mut done = None;
    let first = match Pool::for_input(input_bytes) {
        Some(pool) => pool.threads.in_place_scope(|scope| {
            scope.spawn(|_| done = Some(second()));
            first()
        }),
        None => first(),
    };
    (first, done.unwrap_or_else(second))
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
    let pool = if items.len() > 1 { Pool::for_input(input_bytes) } else { None };
    let Some(pool) = pool else {
        let mut state = state();
        return items.into_iter().map(|item| work(&mut state, item)).collect();
    };
    let mut results: Vec<_> = items.iter().map(|_| None).collect();
    // The bridge hands out items in their order, so that `map_into` has few results waiting.
    let queue = items.into_iter().zip(&mut results).par_bridge();
    pool.threads.install(|| {
        queue.for_each_init(&state, |state, (item, result)| *result = Some(work(state, item)));
    });
    results.into_iter().flatten().collect()
}

/// [`map`] for results that are too large to keep. Each goes to `take` in its turn, until that fails.
pub fn map_into<T: Send, R: Send, E: Send>(
    input_bytes: usize,
    items: Vec<T>,
    work: impl Fn(T) -> R + Sync,
    take: impl FnMut(R) -> Result<(), E> + Send,
) -> Result<(), E> {
    /// The most items that workers may finish ahead of a slow one. This bounds the memory held by
    /// results that wait.
    const BATCH: usize = 64;

    let mut items = items.into_iter().enumerate().peekable();
    let turns = Mutex::new(Turns { next: 0, waiting: BTreeMap::new(), take, outcome: Ok(()) });
    while items.peek().is_some() && locked(&turns).outcome.is_ok() {
        map(input_bytes, items.by_ref().take(BATCH).collect(), |(place, item)| {
            if locked(&turns).outcome.is_ok() {
                let result = work(item);
                locked(&turns).deliver(place, result);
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

/// Runs `write`, and gives each piece that it writes to `read`: on another thread, if there are
/// `input_bytes` enough and one can be had.
pub fn pipe(
    input_bytes: usize,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    read: impl FnMut(&[u8]) + Send,
) -> io::Result<()> {
    const MOST_WAITING: usize = 16;

    let (sender, pieces) = mpsc::sync_channel::<Vec<u8>>(MOST_WAITING);
    let read = &Mutex::new(read);
    // The reader spends its time waiting, so it has a thread of its own and keeps none of the pool's.
    let read_all = move || pieces.into_iter().for_each(|piece| locked(read)(&piece));
    thread::scope(|scope| {
        let has_reader = is_worth_a_thread(input_bytes)
            && thread::Builder::new().spawn_scoped(scope, read_all).is_ok();
        write(&mut Pieces(move |piece: &[u8]| {
            if !has_reader {
                locked(read)(piece);
                return Ok(());
            }
            sender.send(piece.to_vec()).map_err(|_| io::ErrorKind::BrokenPipe.into())
        }))
    })
}

struct Pieces<F>(F);

impl<F: FnMut(&[u8]) -> io::Result<()>> Write for Pieces<F> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0(bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A panic on another thread is passed on when that is joined.
fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
