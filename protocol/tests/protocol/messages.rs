//! JSON-RPC: what counts as a request, and what everything else gets.

use serde_json::json;

use crate::client::{Client, MODERN, assert_error, meta, pong};

#[test]
fn an_id_comes_back_as_it_was_written() {
    let ids = ["0", "-1", "123456789012345678901234567890", r#""""#, r#""7""#, r#""\u00e9\n""#];
    let mut client = Client::new();
    for id in ids.iter().chain(&ids) {
        let reply = client.send_raw(format!(r#"{{"method":"ping","id": {id} ,"jsonrpc":"2.0"}}"#));
        assert_eq!(reply.unwrap(), format!(r#"{{"jsonrpc":"2.0","id":{id},"result":{{}}}}"#));
    }
}

#[test]
fn what_is_not_json_is_a_parse_error_without_an_id() {
    let cases: [&[u8]; 6] = [
        b"",
        b"hello",
        b"Content-Length: 40",
        br#"{"jsonrpc":"2.0","id":1,"method":"ping""#,
        br#"{"jsonrpc":"2.0","id":1,"method":"ping"} {}"#,
        b"{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"\xff\"}",
    ];
    for message in cases {
        assert_error(&Client::new().send(message).unwrap(), None, -32700);
    }
}

#[test]
fn an_invalid_request_keeps_its_id_when_that_is_readable() {
    let cases = [
        ("42", None),
        ("null", None),
        (r#""ping""#, None),
        ("{}", None),
        (r#"{"jsonrpc":"2.0","id":null,"method":"ping"}"#, None),
        (r#"{"jsonrpc":"2.0","id":1.5,"method":"ping"}"#, None),
        (r#"{"jsonrpc":"2.0","id":true,"method":"ping"}"#, None),
        (r#"{"jsonrpc":"2.0","id":[1],"method":"ping"}"#, None),
        (r#"{"jsonrpc":"2.0","id":1,"id":2,"method":"ping"}"#, None),
        (r#"{"jsonrpc":"2.0","id":1}"#, Some(1)),
        (r#"{"id":1,"method":"ping"}"#, Some(1)),
        (r#"{"jsonrpc":"1.0","id":1,"method":"ping"}"#, Some(1)),
        (r#"{"jsonrpc":2.0,"id":1,"method":"ping"}"#, Some(1)),
        (r#"{"jsonrpc":"2.0","id":1,"method":5}"#, Some(1)),
        (r#"{"jsonrpc":"2.0","id":1,"method":null}"#, Some(1)),
    ];
    for (message, id) in cases {
        assert_error(&Client::new().send(message).unwrap(), id, -32600);
    }
}

#[test]
fn notifications_and_responses_are_never_answered() {
    let cases = [
        r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#,
        r#"{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}"#,
        r#"{"jsonrpc":"2.0","method":"never/heard/of","params":[]}"#,
        r#"{"jsonrpc":"2.0","method":"tools/call","params":{"name":"echo"}}"#,
        r#"{"method":5}"#,
        r#"{"jsonrpc":"2.0","id":1,"result":{}}"#,
        r#"{"jsonrpc":"2.0","id":1,"result":null}"#,
        r#"{"jsonrpc":"2.0","id":null,"error":{"code":-32700,"message":"no"}}"#,
    ];
    let mut client = Client::new();
    for message in cases {
        assert_eq!(client.send(message), None, "{message}");
    }
    let calls = client.result("resources/read", json!({"uri": "test://calls"}));
    assert_eq!(calls["contents"][0]["text"], "0");
}

#[test]
fn params_may_be_missing_or_null_and_unknown_members_are_ignored() {
    let endings = [
        "",
        r#","params":null"#,
        r#","params":{"_meta":null}"#,
        r#","params":{"_meta":{"progressToken":1,"traceparent":"x"},"other":[]},"extra":1"#,
    ];
    for ending in endings {
        let message = format!(r#"{{"jsonrpc":"2\u002e0","id":1,"method":"p\u0069ng"{ending}}}"#);
        assert_eq!(Client::new().send(message), Some(pong(1)));
    }
}

#[test]
fn params_and_meta_must_be_objects() {
    for params in [json!([]), json!([null]), json!("x"), json!({"_meta": []}), json!({"_meta": 1})]
    {
        assert_eq!(Client::new().error("ping", params)["code"], -32602);
    }
}

#[test]
fn deep_nesting_costs_at_most_one_error() {
    let (open, close) = ("[".repeat(200_000), "]".repeat(200_000));
    let mut client = Client::new();
    assert_error(&client.send(&open).unwrap(), None, -32700);
    assert_error(&client.send(format!("{open}{close}")).unwrap(), None, -32600);

    let params = format!(r#"{{"name":"echo","arguments":{{"a":{open}{close}}}}}"#);
    let mut send = |method| {
        client.send(format!(r#"{{"jsonrpc":"2.0","id":1,"method":"{method}","params":{params}}}"#))
    };
    assert_error(&send("tools/call").unwrap(), Some(1), -32602);
    assert_eq!(send("ping"), Some(pong(1)));
}

#[test]
fn an_error_repeats_only_the_start_of_long_input() {
    let long = "€".repeat(50_000);
    let cases = [
        (long.as_str(), json!({})),
        ("tools/list", json!(long)),
        ("tools/list", json!({"cursor": long})),
        ("tools/list", json!({"_meta": meta(&long)})),
        ("tools/call", json!({"name": long})),
        ("tools/call", json!({"name": "echo", "arguments": long})),
        ("tools/call", json!({"name": "break", "arguments": {"a": long}})),
        ("resources/read", json!({"uri": long, "_meta": meta(MODERN)})),
    ];
    for (method, params) in cases {
        assert!(Client::new().error(method, params).to_string().len() < 2000);
    }
    for message in [long.clone(), json!(long).to_string(), json!([long]).to_string()] {
        assert!(Client::new().send_raw(message).unwrap().len() < 200);
    }
}
