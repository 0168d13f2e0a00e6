//! An HTTP client that sends exactly what it is given. The tests of the `hdf` binary use it too.

use std::io::{BufRead, BufReader, ErrorKind, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::time::Duration;

use serde_json::Value;

/// Only ends a test that waits for something that never comes. It is not a measure of speed.
pub const HANG_LIMIT: Duration = Duration::from_secs(50);

pub const PING: &str = r#"{"jsonrpc":"2.0","id":1,"method":"ping"}"#;
pub const HEALTH: &str = "GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n";

/// The head of a `POST /mcp`, with these lines besides the host and the media type.
pub fn head(lines: &[&str]) -> String {
    let start = ["POST /mcp HTTP/1.1", "Host: localhost", "Content-Type: application/json"];
    [&start, lines, &["", ""]].concat().join("\r\n")
}

pub fn post(lines: &[&str], body: &str) -> String {
    head(&[lines, &[&format!("Content-Length: {}", body.len())]].concat()) + body
}

pub struct Wire(pub BufReader<TcpStream>);

#[derive(Debug)]
pub struct Answer {
    pub status: u16,
    head: String,
    pub body: String,
}

impl Wire {
    pub fn to(address: SocketAddr) -> Self {
        let stream = TcpStream::connect(address).unwrap();
        stream.set_read_timeout(Some(HANG_LIMIT)).unwrap();
        stream.set_nodelay(true).unwrap();
        Self(BufReader::new(stream))
    }

    #[track_caller]
    pub fn send(&mut self, bytes: impl AsRef<[u8]>) -> &mut Self {
        self.0.get_mut().write_all(bytes.as_ref()).unwrap();
        self
    }

    #[track_caller]
    pub fn read_head(&mut self) -> Answer {
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") {
            assert_ne!(self.0.read_line(&mut head).unwrap(), 0, "closed after {head:?}");
        }
        let status = head.strip_prefix("HTTP/1.1 ").unwrap()[..3].parse().unwrap();
        Answer { status, head, body: String::new() }
    }

    #[track_caller]
    pub fn read(&mut self) -> Answer {
        let answer = self.read_head();
        let mut body = vec![0; answer.header("Content-Length").unwrap().parse().unwrap()];
        self.0.read_exact(&mut body).unwrap();
        Answer { body: String::from_utf8(body).unwrap(), ..answer }
    }

    #[track_caller]
    pub fn ask(&mut self, request: impl AsRef<[u8]>) -> Answer {
        self.send(request).read()
    }

    /// Waits for the server to close, and fails if it says anything first.
    #[track_caller]
    pub fn assert_closes(&mut self) {
        let next = self.0.fill_buf().map(<[u8]>::len).map_err(|error| error.kind());
        assert!(matches!(next, Ok(0) | Err(ErrorKind::ConnectionReset)), "{next:?}");
    }
}

impl Answer {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.head.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        assert_eq!(self.header("Content-Type"), Some("application/json"), "{self:?}");
        serde_json::from_str(&self.body).unwrap()
    }
}
