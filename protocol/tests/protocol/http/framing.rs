use std::net::Shutdown;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{RngSeed, TestRunner};

use super::Running;
use super::wire::{HEALTH, PING, head, post};
use crate::client::pong;

fn chunked(chunks: &str) -> String {
    head(&["Transfer-Encoding: Chunked"]) + chunks
}

fn chunked_ping() -> String {
    let (start, end) = PING.split_at(10);
    chunked(&format!("A;x=y\r\n{start}\r\n{:x}\r\n{end}\r\n0\r\nTrailer: t\r\n\r\n", end.len()))
}

#[test]
fn requests_follow_each_other_on_one_connection() {
    let server = Running::new();
    let mut wire = server.connect();
    let with_charset = post(&[], PING).replace("json\r\n", "JSON; charset=utf-8\r\n");
    wire.send([post(&[], PING), "\r\n".to_owned(), chunked_ping(), with_charset].concat());
    for _ in 0..3 {
        assert_eq!(wire.read().json(), pong(1));
    }
    for byte in chunked_ping().bytes() {
        wire.send([byte]);
    }
    assert_eq!(wire.read().json(), pong(1));

    let described = wire.send(HEALTH.replace("GET", "HEAD")).read_head();
    assert_eq!(described.header("Content-Length"), Some("2"));
    assert_eq!(wire.ask(HEALTH).body, "ok");
}

#[test]
fn other_paths_and_methods_are_refused_and_the_connection_goes_on() {
    let server = Running::new();
    let mut wire = server.connect();
    for (line, status, allow) in [
        ("GET /mcp", 405, Some("POST")),
        ("DELETE /mcp", 405, Some("POST")),
        ("OPTIONS /mcp", 405, Some("POST")),
        ("POST /health", 405, Some("GET, HEAD")),
        ("GET /", 404, None),
        ("POST /mcp/more", 404, None),
    ] {
        let answer = wire.ask(HEALTH.replace("GET /health", line));
        assert_eq!((answer.status, answer.header("Allow")), (status, allow), "{line}");
    }
}

#[test]
fn a_client_can_ask_for_the_connection_to_end() {
    let server = Running::new();
    for request in [post(&["Connection: TE, Close"], PING), post(&[], PING).replace("1.1", "1.0")] {
        let mut wire = server.connect();
        let answer = wire.ask(request);
        assert_eq!((answer.json(), answer.header("Connection")), (pong(1), Some("close")));
        wire.assert_closes();
    }
}

#[test]
fn a_client_that_waits_is_told_to_continue() {
    let server = Running::new();
    let mut wire = server.connect();
    let length = format!("Content-Length: {}", PING.len());
    assert_eq!(wire.send(head(&[&length, "Expect: 100-Continue"])).read_head().status, 100);
    assert_eq!(wire.ask(PING).json(), pong(1));
}

#[test]
fn what_follows_a_request_that_cannot_be_framed_is_never_served() {
    let server = Running::new();
    for (request, status) in [
        (head(&["Content-Length: 0", "Content-Length: 5"]), 400),
        (head(&["Content-Length: 0, 0"]), 400),
        (head(&["Content-Length: +0"]), 400),
        (head(&["Content-Length:"]), 400),
        (head(&["Content-Length : 0"]), 400),
        (head(&["Content-Length: 0", "Transfer-Encoding: chunked"]), 400),
        (head(&["X: a", " Content-Length: 5"]), 400),
        (head(&["X: a\nContent-Length: 5"]), 400),
        (head(&["Content-Length: 99999999999999999999999"]), 413),
        (head(&["Transfer-Encoding: gzip, chunked"]), 501),
        (head(&["Transfer-Encoding: chunked"; 2]), 501),
        (head(&["Expect: more"]), 417),
        (head(&["X: y"; 101]), 431),
        (head(&[&format!("X: {}", "y".repeat(32 << 10))]), 431),
        (chunked("0\r\n\r\n").replace("1.1", "1.0"), 400),
        (chunked("\r\n\r\n"), 400),
        (chunked("1\r\nab\r\n0\r\n\r\n"), 400),
        (chunked("1;x\na\r\n0\r\n\r\n"), 400),
        (chunked("10000000000000000\r\n"), 400),
        (chunked("ffffffffffffffff\r\n"), 413),
        (post(&["Content-Encoding: gzip"], PING), 415),
        (post(&[], PING).replace("application/json", "text/plain"), 415),
        (post(&[], PING).replace("/mcp", "/other"), 404),
        ("PRI * HTTP/2.0\r\n\r\n".to_owned(), 400),
    ] {
        let mut wire = server.connect();
        let answer = wire.ask(format!("{request}{HEALTH}"));
        assert_eq!(answer.status, status, "{request:.200}");
        assert!(answer.json()["error"]["message"].is_string());
        wire.assert_closes();
    }
}

#[test]
fn a_damaged_or_cut_request_always_gets_a_response() {
    let server = Running::new();
    let config = ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    let damage = (vec((any::<Index>(), any::<u8>()), 0..3), any::<Option<Index>>());
    let outcome = TestRunner::new(config).run(&damage, |(changes, cut)| {
        let mut request = chunked_ping().into_bytes();
        for (place, byte) in changes {
            *place.get_mut(&mut request) = byte;
        }
        let length = cut.map_or(request.len(), |cut| 1 + cut.index(request.len() - 1));
        let mut wire = server.connect();
        wire.send(&request[..length]).0.get_ref().shutdown(Shutdown::Write).unwrap();
        let status = wire.read().status;
        prop_assert!(length == request.len() || status >= 400, "a cut request got {}", status);
        Ok(())
    });
    outcome.unwrap();
}
