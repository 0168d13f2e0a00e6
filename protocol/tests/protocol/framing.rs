//! The stdio transport.

use std::io::{self, BufReader, ErrorKind, Write};

use hdf_mcp_protocol::{Connection, ContentMode, serve_lines};
use serde_json::{Value, json};

use crate::client::{Client, assert_error, ping, pong, request};
use crate::stand_in::StandIn;

const LIMIT: usize = 200;

fn replies(input: impl AsRef<[u8]>) -> Vec<Value> {
    let output = Client::new().pipe(input, LIMIT);
    output.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn padded_ping(id: usize, length: usize) -> String {
    format!("{:length$}", ping(id).to_string())
}

#[test]
fn untidy_lines_are_answered_with_tidy_ones() {
    let input = format!("\u{feff}{}\r\n\n \t\r\n\u{feff}\n{}\n{}", ping(1), ping(2), ping(3));
    let expected = format!("{}\n{}\n{}\n", pong(1), pong(2), pong(3));
    assert_eq!(Client::new().pipe(input, LIMIT), expected);
}

#[test]
fn empty_input_gets_no_output() {
    assert_eq!(Client::new().pipe("", LIMIT), "");
}

#[test]
fn each_bad_line_costs_one_error() {
    let panic = request(1, "tools/call", &json!({"name": "panic"}));
    let rest = format!("{{\n{}\n{panic}\n{}\n", "x".repeat(100 * LIMIT), ping(2));
    let replies = replies([b"\xff\xfe\n", rest.as_bytes()].concat());
    assert_error(&replies[0], None, -32700);
    assert_error(&replies[1], None, -32700);
    assert_error(&replies[2], None, -32600);
    assert_error(&replies[3], Some(1), -32603);
    assert_eq!(replies[4..], [pong(2)]);
}

#[test]
fn the_limit_is_exact_and_leaves_out_the_line_ending() {
    let next_line = |ending| (format!("{ending}{}", ping(2)), vec![pong(2)]);
    for (rest, later) in [next_line("\n"), next_line("\r\n"), (String::new(), Vec::new())] {
        for length in LIMIT - 2..=LIMIT + 4 {
            let replies = replies(padded_ping(1, length) + &rest);
            if length <= LIMIT {
                assert_eq!(replies[0], pong(1));
            } else {
                assert_error(&replies[0], None, -32600);
            }
            assert_eq!(replies[1..], later);
        }
    }
}

#[test]
fn a_pretty_printed_payload_stays_on_one_line() {
    let arguments = json!({"lines": ["a\nb", "c\r"]});
    let call = request(1, "tools/call", &json!({"name": "pretty", "arguments": arguments}));
    let output = Client::new().pipe(call.to_string(), LIMIT);
    assert_eq!(output.find(['\r', '\n']), Some(output.len() - 1));
    let reply: Value = serde_json::from_str(&output).unwrap();
    assert_eq!(reply["result"]["structuredContent"], arguments);
}

/// Records what is done to it, and fails each write if told to.
#[derive(Default)]
struct Output {
    events: Vec<&'static str>,
    failure: Option<ErrorKind>,
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.events.push("write");
        self.failure.map_or(Ok(bytes.len()), |kind| Err(kind.into()))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.events.push("flush");
        Ok(())
    }
}

/// Sends two pings, a few bytes at a time as a slow pipe would.
fn ping_twice(output: &mut Output) -> io::Result<()> {
    let input = format!("{}\n{}\n", ping(1), ping(2));
    let mut connection = Connection::new(StandIn::default(), ContentMode::Auto);
    serve_lines(&mut connection, BufReader::with_capacity(3, input.as_bytes()), output, LIMIT)
}

#[test]
fn each_reply_is_one_write_and_one_flush() {
    let mut output = Output::default();
    ping_twice(&mut output).unwrap();
    assert_eq!(output.events, ["write", "flush", "write", "flush"]);
}

#[test]
fn a_broken_pipe_ends_the_loop_quietly() {
    let mut output = Output { failure: Some(ErrorKind::BrokenPipe), ..Output::default() };
    ping_twice(&mut output).unwrap();
    assert_eq!(output.events, ["write"]);
}

#[test]
fn any_other_failure_to_write_is_reported() {
    let mut output = Output { failure: Some(ErrorKind::StorageFull), ..Output::default() };
    assert_eq!(ping_twice(&mut output).unwrap_err().kind(), ErrorKind::StorageFull);
}
