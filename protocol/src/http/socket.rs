//! A socket with a deadline. The system's own timeouts start again with every byte.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::time::{Duration, Instant};

use super::limits::LINGER;

pub(super) struct Socket<'a> {
    stream: &'a TcpStream,
    since: Instant,
    allowed: Duration,
}

impl<'a> Socket<'a> {
    pub fn new(stream: &'a TcpStream) -> Self {
        Self { stream, since: Instant::now(), allowed: Duration::ZERO }
    }

    /// Sets the time for all reading and writing from now on.
    pub fn allow(&mut self, time: Duration) {
        (self.since, self.allowed) = (Instant::now(), time);
    }

    /// Ends our side, and drops what the peer still sends for a moment.
    pub fn linger(&mut self) -> io::Result<()> {
        self.stream.shutdown(Shutdown::Write)?;
        self.allow(LINGER);
        io::copy(self, &mut io::sink()).map(drop)
    }

    fn time_left(&self) -> io::Result<Duration> {
        let left = self.allowed.saturating_sub(self.since.elapsed());
        if left.is_zero() { Err(ErrorKind::TimedOut.into()) } else { Ok(left) }
    }
}

impl Read for Socket<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            self.stream.set_read_timeout(Some(self.time_left()?))?;
            match self.stream.read(buffer) {
                // A read with a timeout is not restarted after a signal.
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                outcome => return outcome,
            }
        }
    }
}

impl Write for Socket<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.stream.set_write_timeout(Some(self.time_left()?))?;
        self.stream.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stream.flush()
    }
}
