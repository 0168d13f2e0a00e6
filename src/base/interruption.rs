//! Ending tidily when a person presses Ctrl-C, or the system asks the process to stop.
//!
//! Signals are caught only from the first moment at which there is something to tidy, so that a
//! command that writes no file pays nothing for this.

use std::collections::BTreeMap;
use std::io;
use std::sync::mpsc::{self, Sender};
use std::sync::{Mutex, MutexGuard, PoisonError};

type Removal = Box<dyn FnOnce() + Send>;

struct Watch {
    is_started: bool,
    removals: BTreeMap<u64, Removal>,
    /// Whoever wants to stop the process in its own way.
    listener: Option<Sender<()>>,
}

static WATCH: Mutex<Watch> =
    Mutex::new(Watch { is_started: false, removals: BTreeMap::new(), listener: None });

/// A file or a folder that is removed when this is dropped, or when the process is interrupted.
pub struct Temporary(u64);

impl Temporary {
    /// `make` gives what it made, and how to remove that. An interruption waits for it.
    pub fn new<T, R: FnOnce() + Send + 'static>(
        make: impl FnOnce() -> io::Result<(T, R)>,
    ) -> io::Result<(T, Self)> {
        let mut watch = watch();
        // A write that cannot be tidied after is still better than none.
        if let Err(error) = watch.start() {
            log::debug!("event=signals_not_caught error={:?}", error.to_string());
        }
        let (created, removal) = make()?;
        let number = watch.removals.last_key_value().map_or(0, |(last, _)| last + 1);
        watch.removals.insert(number, Box::new(removal));
        Ok((created, Self(number)))
    }
}

impl Drop for Temporary {
    fn drop(&mut self) {
        let mut watch = watch();
        if let Some(remove) = watch.removals.remove(&self.0) {
            remove();
        }
    }
}

/// The next interruption does not end the process. The function that is returned waits for it.
pub fn listen() -> io::Result<impl FnOnce()> {
    let (listener, interruptions) = mpsc::channel();
    let mut watch = watch();
    watch.start()?;
    watch.listener = Some(listener);
    Ok(move || interruptions.recv().unwrap_or_default())
}

/// For a process that is about to end while other threads may be writing. They can make no
/// [`Temporary`] after this.
pub fn tidy_for_exit() {
    let mut watch = watch();
    for remove in std::mem::take(&mut watch.removals).into_values() {
        remove();
    }
    std::mem::forget(watch);
}

/// Has a write past `ulimit -f` fail with an error. By default the system kills the process for it.
pub fn survive_file_size_limit() {
    #[cfg(unix)]
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, std::sync::Arc::default());
}

/// Says whether the process is to end now.
fn on_interruption() -> bool {
    let listener = watch().listener.take();
    let is_heard = listener.is_some_and(|listener| listener.send(()).is_ok());
    if !is_heard {
        tidy_for_exit();
    }
    !is_heard
}

impl Watch {
    fn start(&mut self) -> io::Result<()> {
        if !self.is_started {
            catch_signals()?;
            self.is_started = true;
        }
        Ok(())
    }
}

#[cfg(unix)]
fn catch_signals() -> io::Result<()> {
    use signal_hook::consts::{SIGINT, SIGTERM};

    let mut signals = signal_hook::iterator::Signals::new([SIGTERM, SIGINT])?;
    let wait = move || {
        if let Some(signal) = signals.forever().find(|_| on_interruption()) {
            // A shell stops its script only if the command died of the signal itself.
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    };
    std::thread::Builder::new().spawn(wait).map(drop)
}

#[cfg(windows)]
fn catch_signals() -> io::Result<()> {
    /// What a shell reports for a command that Ctrl-C ended.
    const INTERRUPTED: i32 = 130;

    let handle = || {
        if on_interruption() {
            std::process::exit(INTERRUPTED);
        }
    };
    ctrlc::set_handler(handle).map_err(io::Error::other)
}

fn watch() -> MutexGuard<'static, Watch> {
    WATCH.lock().unwrap_or_else(PoisonError::into_inner)
}
