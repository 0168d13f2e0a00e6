//! What holds for any input at all.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::client::{Client, MODERN, REVISIONS, assert_well_formed, meta, ping, pong, request};

const METHODS: [&str; 8] = [
    "initialize",
    "server/discover",
    "ping",
    "tools/list",
    "tools/call",
    "resources/list",
    "resources/read",
    "unknown",
];

/// JSON made mostly of the protocol's own words, so that it gets past the first checks.
fn json_value() -> impl Strategy<Value = Value> {
    let word = select(&["2.0", "echo", "refuse", "break", "test://greeting", "2025-03-26"][..]);
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<i64>().prop_map(Value::from),
        any::<f64>().prop_map(Value::from),
        vec(any::<char>(), 0..6).prop_map(|text| String::from_iter(text).into()),
        word.prop_map(Value::from),
        Just(meta(MODERN)),
    ];
    leaf.prop_recursive(3, 16, 4, |inner| {
        prop_oneof![vec(inner.clone(), 0..4).prop_map(Value::from), json_object(inner)]
    })
}

fn json_object(member: impl Strategy<Value = Value>) -> impl Strategy<Value = Value> {
    let keys = ["id", "method", "name", "arguments", "uri", "cursor", "protocolVersion", "_meta"];
    vec((select(keys.to_vec()), member), 0..4).prop_map(Value::from_iter)
}

/// A valid envelope around any parameters.
fn any_request() -> impl Strategy<Value = Value> {
    let params = prop_oneof![1 => json_value(), 4 => json_object(json_value())];
    (0..1000_usize, select(&METHODS[..]), params)
        .prop_map(|(id, method, params)| request(id, method, &params))
}

fn damaged_request() -> impl Strategy<Value = Vec<u8>> {
    (any_request(), any::<Index>(), vec(any::<u8>(), 0..3)).prop_map(|(request, at, noise)| {
        let mut bytes = request.to_string().into_bytes();
        let at = at.index(bytes.len());
        bytes.splice(at..=at, noise);
        bytes
    })
}

fn any_line() -> impl Strategy<Value = Vec<u8>> {
    let message = || prop_oneof![any_request(), json_value()];
    prop_oneof![
        vec(any::<u8>(), 0..64),
        damaged_request(),
        message().prop_map(|message| message.to_string().into_bytes()),
        vec(message(), 0..4).prop_map(|batch| json!(batch).to_string().into_bytes()),
    ]
    .prop_map(|line| line.into_iter().filter(|byte| *byte != b'\n').collect())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 512,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_line_gets_at_most_one_reply_and_the_next_is_served(
        revision in select(&REVISIONS[..]),
        line in any_line(),
    ) {
        let input = [line, format!("\n{}\n", ping(1)).into_bytes()].concat();
        let output = Client::speaking(revision).pipe(input, 400);
        let mut replies: Vec<Value> =
            output.lines().map(|line| serde_json::from_str(line).unwrap()).collect();

        prop_assert_eq!(replies.pop(), Some(pong(1)));
        match replies.as_slice() {
            [] => {}
            [Value::Array(batch)] => {
                prop_assert!(!batch.is_empty());
                batch.iter().for_each(assert_well_formed);
            }
            [reply] => assert_well_formed(reply),
            _ => prop_assert!(false, "more than one reply: {output}"),
        }
    }

    #[test]
    fn every_request_is_answered_under_its_own_id(requests in vec(any_request(), 1..4)) {
        let mut client = Client::new();
        for request in requests {
            let reply = client.send(request.to_string()).unwrap();
            assert_well_formed(&reply);
            prop_assert_eq!(&reply["id"], &request["id"]);
        }
    }
}
