use std::io::Write;
use std::thread;
use std::time::{Duration, Instant};

use hdf_mcp_protocol::http::Limits;

use super::Running;
use super::wire::{HANG_LIMIT, HEALTH, PING, Wire, head, post};

const SHORT: Duration = Duration::from_millis(200);
const MEGABYTE: usize = 1 << 20;

/// Limits of which no time runs out, unless a test shortens it.
fn patient() -> Limits {
    let long = 10 * HANG_LIMIT;
    Limits {
        idle_time: long,
        head_time: long,
        transfer_time: long,
        queue_time: long,
        ..Limits::default()
    }
}

fn padded_ping(bytes: usize) -> String {
    PING.to_owned() + &" ".repeat(bytes - PING.len())
}

/// A connection on which the server is waiting for a body.
fn uploading(server: &Running, length: usize) -> Wire {
    let mut wire = server.connect();
    wire.send(head(&[&format!("Content-Length: {length}"), "Expect: 100-continue"]));
    assert_eq!(wire.read_head().status, 100);
    wire
}

#[track_caller]
fn eventually(mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < HANG_LIMIT);
        thread::sleep(Duration::from_millis(10));
    }
}

#[test]
fn an_idle_connection_is_closed() {
    let server = Running::within(Limits { idle_time: SHORT, ..patient() });
    server.connect().assert_closes();
    let mut wire = server.connect();
    assert_eq!(wire.ask(format!("{}\r\n", post(&[], PING))).status, 200);
    wire.assert_closes();
}

#[test]
fn a_steady_trickle_does_not_extend_a_deadline() {
    for (limits, start) in [
        (Limits { head_time: SHORT, ..patient() }, "GET /".to_owned()),
        (Limits { transfer_time: SHORT, ..patient() }, head(&["Content-Length: 99999"])),
    ] {
        let server = Running::within(limits);
        let mut wire = server.connect();
        let mut stream = wire.send(start).0.get_ref().try_clone().unwrap();
        thread::spawn(move || {
            while stream.write_all(b"a").is_ok() {
                thread::sleep(SHORT / 20);
            }
        });
        assert_eq!(wire.read().status, 408);
    }
}

#[test]
fn a_peer_that_never_reads_holds_no_turn_and_is_dropped() {
    let transfer_time = Duration::from_secs(2);
    let server = Running::within(Limits { calls: 1, transfer_time, ..patient() });
    let request = post(&[], &PING.replace('1', &format!("\"{}\"", "i".repeat(MEGABYTE))));
    let mut deaf = server.connect().0.into_inner();
    let flood = thread::spawn(move || while deaf.write_all(request.as_bytes()).is_ok() {});
    eventually(|| {
        assert_eq!(server.ask(post(&[], PING)).status, 200);
        flood.is_finished()
    });
}

#[test]
fn a_body_may_reach_the_limit_but_not_pass_it() {
    let server = Running::within(Limits { body_bytes: MEGABYTE, ..patient() });
    assert_eq!(server.ask(post(&[], &padded_ping(MEGABYTE))).status, 200);
    assert_eq!(server.ask(post(&[], &padded_ping(MEGABYTE + 1))).status, 413);
    let chunks = format!("{MEGABYTE:x}\r\n{}\r\n1\r\n", padded_ping(MEGABYTE));
    assert_eq!(server.ask(head(&["Transfer-Encoding: chunked"]) + &chunks).status, 413);
}

#[test]
fn large_bodies_share_an_allowance_that_small_ones_do_not_need() {
    let (server, gate) =
        Running::gated(Limits { body_bytes: MEGABYTE, queue_time: SHORT, ..patient() });
    let large = post(&[], &padded_ping(MEGABYTE));
    let _only_announced = [(); 8].map(|()| uploading(&server, MEGABYTE));
    let mut held = [(); 4].map(|()| server.connect());
    for wire in &mut held {
        wire.send(&large);
        gate.await_call();
    }

    let refused = server.ask(&large);
    assert_eq!((refused.status, refused.header("Retry-After")), (503, Some("1")));
    let mut small = server.connect();
    small.send(post(&[], PING));
    gate.await_call();

    drop(gate);
    for wire in held.iter_mut().chain([&mut small]) {
        assert_eq!(wire.read().status, 200);
    }
    eventually(|| server.ask(&large).status == 200);
}

#[test]
fn uploads_that_together_outgrow_the_allowance_all_finish() {
    let server = Running::within(Limits { body_bytes: MEGABYTE, ..patient() });
    let large = post(&[], &padded_ping(MEGABYTE));
    let (start, end) = large.split_at(large.len() - 1);
    let all_have_begun = std::sync::Barrier::new(10);
    thread::scope(|scope| {
        for mut wire in [(); 10].map(|()| server.connect()) {
            let all_have_begun = &all_have_begun;
            scope.spawn(move || {
                let (half, rest) = start.split_at(start.len() / 20);
                wire.send(half);
                all_have_begun.wait();
                wire.send(rest);
                thread::sleep(SHORT);
                assert_eq!(wire.ask(end).status, 200);
            });
        }
    });
}

#[test]
fn a_full_table_sheds_an_idle_connection_first_and_then_the_slowest() {
    let server = Running::within(Limits { connections: 3, ..patient() });
    let (mut slowest, mut slow) = (uploading(&server, PING.len()), uploading(&server, PING.len()));
    let mut idle = server.connect();
    // A connection counts as idle only after a second.
    thread::sleep(Duration::from_secs(2));

    let _newcomer = uploading(&server, PING.len());
    idle.assert_closes();
    assert_eq!(server.ask(HEALTH).status, 200);
    slowest.assert_closes();
    assert_eq!(slow.ask(PING).status, 200);
}

#[test]
fn a_connection_that_waits_for_us_is_never_shed() {
    let (server, gate) = Running::gated(Limits { connections: 1, ..patient() });
    let mut working = server.connect();
    working.send(post(&[], PING));
    gate.await_call();
    assert_eq!(server.connect().read().status, 503);
    gate.let_one_through();
    assert_eq!(working.read().status, 200);
}

#[test]
fn calls_take_turns_and_health_needs_none() {
    let (server, gate) = Running::gated(Limits { calls: 1, queue_time: SHORT, ..patient() });
    let (mut first, mut second) = (server.connect(), server.connect());
    first.send(post(&[], PING));
    gate.await_call();
    assert_eq!(second.ask(post(&[], PING)).status, 503);
    assert_eq!(second.ask(HEALTH).status, 200);
    drop(gate);
    assert_eq!(first.read().status, 200);
    assert_eq!(second.ask(post(&[], PING)).status, 200);
}

#[test]
fn stopping_does_not_wait_for_ever() {
    let (server, gate) = Running::gated(Limits { stop_time: SHORT, ..patient() });
    let mut stuck = server.connect();
    stuck.send(post(&[], PING));
    gate.await_call();
    drop(server);
    stuck.assert_closes();
}
