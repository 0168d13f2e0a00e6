//! Waiting for a file that another program is using.

use std::io;
use std::time::Duration;

/// Windows may refuse to open or replace a file while a reader, or a virus scanner, has it open. That
/// passes in a moment, so there the step is tried again for about a second.
pub fn retry_while_in_use<T>(mut step: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    const SHARING_VIOLATION: i32 = 32;

    let may_pass = |error: &io::Error| {
        error.kind() == io::ErrorKind::PermissionDenied
            || error.raw_os_error() == Some(SHARING_VIOLATION)
    };
    for _ in 0..100 {
        match step() {
            Err(error) if cfg!(windows) && may_pass(&error) => {
                std::thread::sleep(Duration::from_millis(10));
            }
            outcome => return outcome,
        }
    }
    step()
}
