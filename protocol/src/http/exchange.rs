//! One connection's requests, from their first byte to the response.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{SocketAddr, TcpStream};
use std::sync::Arc;
use std::time::Duration;

use super::body::{check_length, read_body};
use super::head::{Framing, Head, read_head};
use super::quota::{BodyLoan, BodyMemory, Quota};
use super::response::{Refusal, Response, Status};
use super::socket::Socket;
use super::table::{Phase, Seat, Table};
use super::{Application, Options};
use crate::connection::Connection;
use crate::mirror::{self, Mirror};

/// What all connections share.
pub(super) struct Shared<A> {
    pub application: A,
    pub options: Options,
    pub table: Arc<Table>,
    pub turns: Quota,
    pub body_memory: BodyMemory,
}

pub(super) struct Exchanges<'a, A> {
    shared: &'a Shared<A>,
    seat: &'a Seat,
    peer: SocketAddr,
    socket: BufReader<Socket<'a>>,
    /// Part of the request is unread, so nobody knows where the next one starts.
    is_out_of_step: bool,
}

impl<'a, A: Application> Exchanges<'a, A> {
    pub fn new(
        shared: &'a Shared<A>,
        seat: &'a Seat,
        stream: &'a TcpStream,
        peer: SocketAddr,
    ) -> Self {
        let socket = BufReader::new(Socket::new(stream));
        Self { shared, seat, peer, socket, is_out_of_step: false }
    }

    /// Serves requests until either side has had enough.
    pub fn run(mut self) -> io::Result<()> {
        while self.request_begins()? {
            if !self.serve_request()? {
                let has_unread = self.is_out_of_step || !self.socket.buffer().is_empty();
                return if has_unread { self.socket.get_mut().linger() } else { Ok(()) };
            }
            if !self.seat.enter(Phase::Idle) {
                break;
            }
        }
        Ok(())
    }

    fn request_begins(&mut self) -> io::Result<bool> {
        self.allow(self.shared.options.limits.idle_time);
        // Some clients send a line ending after a body, and are idle all the same.
        for ending in *b"\r\n" {
            if self.socket.fill_buf()?.first() == Some(&ending) {
                self.socket.consume(1);
            }
        }
        Ok(!self.socket.fill_buf()?.is_empty() && self.seat.enter(Phase::Transferring))
    }

    /// Says whether another request may follow.
    fn serve_request(&mut self) -> io::Result<bool> {
        let limits = self.shared.options.limits;
        // Held until the response has gone, since an id is echoed at any length.
        let mut memory = self.shared.body_memory.loan();
        self.allow(limits.head_time);
        let (response, is_last) = match read_head(&mut self.socket) {
            Ok(head) => {
                self.is_out_of_step = head.framing != Framing::Length(0);
                let response =
                    self.route(&head, &mut memory).unwrap_or_else(|refusal| self.refuse(refusal));
                (response.for_method(&head.method), head.is_last)
            }
            Err(refusal) => {
                self.is_out_of_step = true;
                (self.refuse(refusal), true)
            }
        };
        let is_last = is_last || self.is_out_of_step || self.shared.table.is_closing();
        if !self.seat.enter(Phase::Transferring) {
            return Ok(false);
        }
        self.allow(limits.transfer_time);
        self.socket.get_mut().write_all(&response.encode(is_last))?;
        Ok(!is_last)
    }

    fn route(&mut self, head: &Head, memory: &mut BodyLoan) -> Result<Response, Refusal> {
        let options = &self.shared.options;
        options.hosts.check(head)?;
        let only = |allow| Err(Status::MethodNotAllowed { allow }.because("wrong method"));
        match (head.path.as_str(), head.method.as_str()) {
            ("/mcp", "POST") => {
                options.token.as_ref().map_or(Ok(()), |token| token.check(head))?;
                let message = self.receive(head, memory)?;
                self.answer(head, &message)
            }
            ("/mcp", _) => only("POST"),
            ("/health", "GET" | "HEAD") => {
                self.begin_work()?;
                Ok(match self.shared.application.health() {
                    Ok(()) => Response::text(Status::Ok, self.shared.application.condition()),
                    Err(fault) => Response::text(Status::Unavailable, fault),
                })
            }
            ("/health", _) => only("GET, HEAD"),
            _ => Err(Status::NotFound.because("the paths here are /mcp and /health")),
        }
    }

    fn receive(&mut self, head: &Head, memory: &mut BodyLoan) -> Result<Vec<u8>, Refusal> {
        let limits = self.shared.options.limits;
        check_length(head.framing, limits.body_bytes)?;
        check_is_json(head)?;
        self.allow(limits.transfer_time);
        if head.expects_continue {
            self.socket.get_mut().write_all(b"HTTP/1.1 100 Continue\r\n\r\n")?;
        }
        let may_hold = |bytes| memory.raise_to(bytes, limits.queue_time.min(limits.transfer_time));
        let body = read_body(&mut self.socket, head.framing, limits.body_bytes, may_hold)?;
        self.is_out_of_step = false;
        Ok(body)
    }

    fn answer(&self, head: &Head, message: &[u8]) -> Result<Response, Refusal> {
        let Shared { application, options, turns, .. } = self.shared;
        self.begin_work()?;
        let mut turn = turns.loan();
        if !turn.raise_to(1, options.limits.queue_time) {
            return Err(Status::Unavailable.because("the server is busy; try again shortly"));
        }
        let mirror = Mirror {
            version: head.headers.get(mirror::VERSION),
            method: head.headers.get(mirror::METHOD),
            name: head.headers.get(mirror::NAME),
        };
        let mut connection =
            Connection::under_headers(application.service(), options.content, mirror);
        // A JSON response has no room for progress notifications.
        Ok(Response::replying(connection.answer(message, &mut drop)))
    }

    /// From here on the connection keeps its seat, unless it has just lost it.
    fn begin_work(&self) -> Result<(), Refusal> {
        (self.seat.enter(Phase::Working).then_some(()))
            .ok_or_else(|| Status::Unavailable.because("the connection gave way to another"))
    }

    fn refuse(&self, refusal: Refusal) -> Response {
        let (peer, status, reason) = (self.peer, refusal.status.line(), &refusal.reason);
        log::debug!("event=refused peer={peer} status={status:?} msg={reason:?}");
        refusal.into()
    }

    fn allow(&mut self, time: Duration) {
        self.socket.get_mut().allow(time);
    }
}

/// A web page can send other media types without the browser asking us first.
fn check_is_json(head: &Head) -> Result<(), Refusal> {
    let content_type = head.headers.get("Content-Type").unwrap_or_default();
    let media_type = content_type.split(';').next().unwrap_or_default().trim_ascii();
    let is_plain = (head.headers.get("Content-Encoding"))
        .is_none_or(|coding| coding.eq_ignore_ascii_case("identity"));
    (media_type.eq_ignore_ascii_case("application/json") && is_plain).then_some(()).ok_or_else(
        || {
            Status::UnsupportedMediaType
                .because("send `Content-Type: application/json`, uncompressed")
        },
    )
}
