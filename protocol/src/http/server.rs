//! Accepting connections, and stopping.

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use super::exchange::{Exchanges, Shared};
use super::limits::MAX_HEAD_BYTES;
use super::quota::{BodyMemory, Quota};
use super::response::{Response, Status};
use super::table::Table;
use super::{Application, Options};

/// What a main thread has, so that input nested as deeply as stdio takes is safe here too.
const STACK_BYTES: usize = 8 << 20;

/// Accepting fails when descriptors run out, and trying again at once would only spin.
const PAUSE_AFTER_FAILURE: Duration = Duration::from_millis(100);

/// A running server.
pub struct Server {
    address: SocketAddr,
    table: Arc<Table>,
    acceptor: JoinHandle<()>,
    stop_time: Duration,
}

impl Server {
    /// Serves on threads of its own until [`Self::stop`].
    ///
    /// # Errors
    ///
    /// When no thread can be started.
    pub fn start(
        listener: TcpListener,
        application: impl Application,
        options: Options,
    ) -> io::Result<Self> {
        let (address, limits) = (listener.local_addr()?, options.limits);
        let table = Arc::new(Table::new(limits.connections));
        let shared = Arc::new(Shared {
            application,
            options,
            table: Arc::clone(&table),
            turns: Quota::new(limits.calls),
            body_memory: BodyMemory::new(limits.body_bytes),
        });
        let acceptor = thread::Builder::new().spawn(move || accept(&listener, &shared))?;
        Ok(Self { address, table, acceptor, stop_time: limits.stop_time })
    }

    /// Where it listens.
    #[must_use]
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Stops listening, and gives the requests under way their
    /// [`stop_time`](super::Limits::stop_time) to finish.
    pub fn stop(self) {
        self.table.close();
        // Only a connection wakes a thread that is accepting.
        if TcpStream::connect_timeout(&reachable(self.address), Duration::from_secs(1)).is_ok() {
            let _ = self.acceptor.join();
        }
        let unfinished = self.table.drain(self.stop_time);
        if unfinished > 0 {
            log::warn!("event=cut_off requests={unfinished}");
        }
    }
}

fn accept<A: Application>(listener: &TcpListener, shared: &Arc<Shared<A>>) {
    while !shared.table.is_closing() {
        if let Err(error) = listener.accept().and_then(|(stream, peer)| seat(stream, peer, shared))
        {
            log::warn!("event=accept_failed msg={:?}", error.to_string());
            thread::sleep(PAUSE_AFTER_FAILURE);
        }
    }
}

/// What goes wrong on the connection itself is the peer's affair, and not an error.
fn seat<A: Application>(
    stream: TcpStream,
    peer: SocketAddr,
    shared: &Arc<Shared<A>>,
) -> io::Result<()> {
    let stream = Arc::new(stream);
    let Some(seat) = shared.table.admit(&stream) else {
        log::debug!("event=turned_away peer={peer}");
        let _ = turn_away(&stream);
        return Ok(());
    };
    let shared = Arc::clone(shared);
    thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
        let _ = stream.set_nodelay(true);
        let _ = Exchanges::new(&shared, &seat, &stream, peer).run();
    })?;
    Ok(())
}

/// This runs on the accepting thread, so it waits for nothing.
fn turn_away(mut stream: &TcpStream) -> io::Result<()> {
    stream.set_nonblocking(true)?;
    let refusal = Status::Unavailable.because("the server is busy or stopping; try again shortly");
    stream.write_all(&Response::from(refusal).encode(true))?;
    // Closing with the request unread would reset the connection.
    io::copy(&mut stream.take(MAX_HEAD_BYTES as u64), &mut io::sink()).map(drop)
}

/// Not every system can connect to "all addresses".
fn reachable(address: SocketAddr) -> SocketAddr {
    match address {
        _ if !address.ip().is_unspecified() => address,
        SocketAddr::V4(_) => (Ipv4Addr::LOCALHOST, address.port()).into(),
        SocketAddr::V6(_) => (Ipv6Addr::LOCALHOST, address.port()).into(),
    }
}
