//! Batches, which only one revision has.

use serde_json::{Value, json};

use crate::client::{
    Client, LEGACY, MODERN, NEWEST_LEGACY, WITH_BATCHES, assert_error, handshake, meta, ping, pong,
    request,
};

fn notification() -> Value {
    json!({"jsonrpc": "2.0", "method": "notifications/initialized"})
}

fn send(batch: &Value) -> Option<Value> {
    Client::speaking(WITH_BATCHES).send(batch.to_string())
}

#[test]
fn each_request_gets_one_entry() {
    assert_eq!(send(&json!([ping(1), notification(), ping(2)])), Some(json!([pong(1), pong(2)])));
    assert_eq!(send(&json!([ping(1)])), Some(json!([pong(1)])));
    assert_eq!(send(&json!([notification(), notification()])), None);
}

#[test]
fn a_bad_element_costs_only_its_own_entry() {
    let replies = send(&json!([
        1,
        ["2.0", 1, "ping"],
        request(2, "tools/call", &json!({"name": "panic"})),
        request(3, "ping", &json!({"_meta": meta(MODERN)})),
        ping(4),
    ]))
    .unwrap();
    assert_error(&replies[0], None, -32600);
    assert_error(&replies[1], None, -32600);
    assert_error(&replies[2], Some(2), -32603);
    assert_error(&replies[3], Some(3), -32600);
    assert_eq!(replies[4], pong(4));
}

#[test]
fn a_handshake_in_a_batch_is_refused_and_changes_nothing() {
    let mut client = Client::speaking(WITH_BATCHES);
    let initialize = request(1, "initialize", &handshake(NEWEST_LEGACY, "tester"));
    assert_error(&client.send(json!([initialize]).to_string()).unwrap()[0], Some(1), -32600);
    assert_eq!(client.send(json!([ping(2)]).to_string()), Some(json!([pong(2)])));
}

#[test]
fn a_batch_holds_from_one_to_a_hundred_messages() {
    assert_error(&send(&json!([])).unwrap(), None, -32600);
    assert_eq!(send(&(0..100).map(ping).collect()), Some((0..100).map(pong).collect()));
    assert_error(&send(&(0..101).map(ping).collect()).unwrap(), None, -32600);
}

#[test]
fn every_other_revision_refuses_a_batch_whole() {
    let others = LEGACY.into_iter().filter(|revision| *revision != WITH_BATCHES);
    let moved_on = others.map(|other| Client::speaking(WITH_BATCHES).introduced(other, "tester"));
    for mut client in moved_on.chain([Client::new()]) {
        assert_error(&client.send(json!([ping(1), ping(2)]).to_string()).unwrap(), None, -32600);
    }
}
