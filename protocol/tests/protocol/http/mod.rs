//! The HTTP transport, on loopback.

mod access;
mod framing;
mod limits;
mod messages;
mod wire;

use std::net::{SocketAddr, TcpListener};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Mutex, PoisonError};

use hdf_mcp_protocol::Service;
use hdf_mcp_protocol::http::{Application, Limits, Options, Server};

use self::wire::{Answer, HANG_LIMIT, Wire};
use crate::stand_in::StandIn;

/// It runs a function at the start of each call.
struct StandIns<F>(F);

impl<F: Fn() + Send + Sync + 'static> Application for StandIns<F> {
    fn service(&self) -> impl Service {
        (self.0)();
        StandIn::default()
    }

    fn health(&self) -> Result<(), &'static str> {
        Ok(())
    }
}

struct Running {
    address: SocketAddr,
    server: Option<Server>,
}

/// Keeps each call waiting until it is let through.
struct Gate {
    arrivals: Receiver<()>,
    passes: Sender<()>,
}

impl Running {
    fn new() -> Self {
        Self::with(Options::default())
    }

    fn with(options: Options) -> Self {
        Self::serving(options, || ())
    }

    fn within(limits: Limits) -> Self {
        Self::with(Options { limits, ..Options::default() })
    }

    fn gated(limits: Limits) -> (Self, Gate) {
        let ((arrive, arrivals), (passes, barrier)) = (channel(), channel());
        let barrier = Mutex::new(barrier);
        let wait = move || {
            let _ = arrive.send(());
            let _ = barrier.lock().unwrap_or_else(PoisonError::into_inner).recv();
        };
        (Self::serving(Options { limits, ..Options::default() }, wait), Gate { arrivals, passes })
    }

    fn serving(options: Options, before_call: impl Fn() + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Server::start(listener, StandIns(before_call), options).unwrap();
        Self { address: server.address(), server: Some(server) }
    }

    fn connect(&self) -> Wire {
        Wire::to(self.address)
    }

    #[track_caller]
    fn ask(&self, request: impl AsRef<[u8]>) -> Answer {
        self.connect().ask(request)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(server) = self.server.take() {
            server.stop();
        }
    }
}

impl Gate {
    fn await_call(&self) {
        self.arrivals.recv_timeout(HANG_LIMIT).unwrap();
    }

    fn let_one_through(&self) {
        self.passes.send(()).unwrap();
    }
}
