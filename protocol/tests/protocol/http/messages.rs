use serde_json::{Value, json};

use super::Running;
use super::wire::{PING, post};
use crate::client::{
    CLIENT_KEY, LEGACY, MODERN, NEWEST_LEGACY, VERSION_KEY, assert_error, handshake, meta, ping,
    pong, request,
};

const IS_MODERN: &str = "MCP-Protocol-Version: 2026-07-28";
const IS_LEGACY: &str = "MCP-Protocol-Version: 2025-11-25";
const IS_UNKNOWN: &str = "MCP-Protocol-Version: 1999-01-01";
const CALLS: &str = "Mcp-Method: tools/call";
const LISTS: &str = "Mcp-Method: tools/list";
const READS: &str = "Mcp-Method: resources/read";

fn legacy(method: &str, params: &Value) -> String {
    request(7, method, params).to_string()
}

fn stating(meta: Value, method: &str, mut params: Value) -> String {
    params["_meta"] = meta;
    legacy(method, &params)
}

fn modern(method: &str, params: Value) -> String {
    stating(meta(MODERN), method, params)
}

#[test]
fn each_legacy_revision_shakes_hands_without_a_session() {
    let server = Running::new();
    for revision in LEGACY {
        let hello = legacy("initialize", &handshake(revision, "tester"));
        let answer = server.ask(post(&["Mcp-Session-Id: old"], &hello));
        assert_eq!(answer.json()["result"]["protocolVersion"], revision);
        assert_eq!((answer.status, answer.header("Mcp-Session-Id")), (200, None));
    }
}

#[test]
fn what_needs_no_reply_is_accepted_with_an_empty_body() {
    let server = Running::new();
    let notification = r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#;
    for request in [
        post(&[IS_LEGACY], notification),
        post(&[IS_MODERN], notification),
        post(&[], r#"{"jsonrpc":"2.0","id":1,"result":{}}"#),
        post(&[], &format!("[{notification}]")),
    ] {
        let answer = server.ask(&request);
        assert_eq!((answer.status, answer.body.as_str()), (202, ""), "{request}");
    }
    assert_eq!(server.ask(post(&[IS_UNKNOWN], notification)).status, 400);
}

#[test]
fn the_version_header_decides_whether_there_are_batches() {
    let server = Running::new();
    let batch = json!([ping(1), ping(2)]).to_string();
    for lines in [&[][..], &["MCP-Protocol-Version: 2025-03-26"]] {
        assert_eq!(server.ask(post(lines, &batch)).json(), json!([pong(1), pong(2)]));
    }
    for (line, code) in [(IS_LEGACY, -32600), (IS_MODERN, -32600), (IS_UNKNOWN, -32022)] {
        let answer = server.ask(post(&[line], &batch));
        assert_eq!(answer.status, 400);
        assert_error(&answer.json(), None, code);
    }
}

#[test]
fn each_error_has_its_status_and_keeps_the_id() {
    let server = Running::new();
    let (none, echo) = (json!({}), json!({"name": "echo"}));
    let list = modern("tools/list", none.clone());
    let call = modern("tools/call", echo.clone());
    let read = modern("resources/read", json!({"uri": "test://none"}));
    let mut wire = server.connect();
    for (lines, message, status, code) in [
        (&[IS_UNKNOWN][..], &legacy("ping", &none), 400, -32022),
        (&[IS_UNKNOWN, LISTS], &stating(meta("1999-01-01"), "tools/list", json!({})), 400, -32022),
        (&[IS_MODERN, LISTS], &legacy("tools/list", &none), 400, -32602),
        (
            &[IS_MODERN, LISTS],
            &stating(json!({VERSION_KEY: MODERN}), "tools/list", json!({})),
            400,
            -32602,
        ),
        (&[LISTS], &list, 400, -32020),
        (&[IS_LEGACY, LISTS], &list, 400, -32020),
        (&[IS_MODERN], &list, 400, -32020),
        (&[IS_MODERN, LISTS, LISTS], &list, 400, -32020),
        (&[IS_MODERN, "Mcp-Method: TOOLS/LIST"], &list, 400, -32020),
        (&[IS_MODERN, CALLS], &call, 400, -32020),
        (&[IS_MODERN, CALLS, "Mcp-Name: null"], &call, 400, -32020),
        (&[IS_MODERN, CALLS, "Mcp-Name: =?base64?ZWNobw?="], &call, 400, -32020),
        (&[IS_MODERN, READS, "Mcp-Name: test://greeting"], &read, 400, -32020),
        (&[IS_MODERN, READS, "Mcp-Name: test://none"], &read, 200, -32602),
        (&[IS_MODERN, "Mcp-Method: ping"], &modern("ping", json!({})), 404, -32601),
        (&[IS_LEGACY], &legacy("other", &none), 200, -32601),
        (&[IS_LEGACY], &legacy("tools/call", &json!({"name": "other"})), 200, -32602),
        (&[IS_LEGACY], &legacy("tools/call", &json!({"name": "panic"})), 200, -32603),
        (&[], &legacy("ping", &none).replace("2.0", "1.0"), 400, -32600),
    ] {
        let answer = wire.ask(post(lines, message));
        assert_eq!(answer.status, status, "{lines:?} {message}");
        assert_error(&answer.json(), Some(7), code);
    }
    for broken in ["", "{"] {
        let answer = wire.ask(post(&[], broken));
        assert_eq!(answer.status, 400);
        assert_error(&answer.json(), None, -32700);
    }
    assert_eq!(wire.ask(post(&[], PING)).json(), pong(1));
}

#[test]
fn a_name_may_be_padded_or_encoded() {
    let server = Running::new();
    let call = modern("tools/call", json!({"name": "echo"}));
    for name in ["mcp-name: \t echo \t", "Mcp-Name: =?base64?ZWNobw==?="] {
        let reply = server.ask(post(&[IS_MODERN, CALLS, name], &call)).json();
        assert_eq!(reply["result"]["resultType"], "complete", "{reply}");
    }
}

#[test]
fn a_call_that_names_no_client_has_the_payload_in_its_text() {
    let server = Running::new();
    let mut wire = server.connect();
    let echo = json!({"name": "echo", "arguments": {"a": 1}});
    let mut named = meta(MODERN);
    named[CLIENT_KEY] = json!({"name": "claude-code", "version": "1"});
    let routed = [IS_MODERN, CALLS, "Mcp-Name: echo"];

    wire.ask(post(&[], &legacy("initialize", &handshake(NEWEST_LEGACY, "claude-code"))));
    for (request, text) in [
        (post(&[IS_LEGACY], &legacy("tools/call", &echo)), r#"{"a":1}"#),
        (post(&routed, &modern("tools/call", echo.clone())), r#"{"a":1}"#),
        (post(&routed, &stating(named, "tools/call", echo.clone())), "the gist"),
    ] {
        assert_eq!(wire.ask(request).json()["result"]["content"][0]["text"], text);
    }
}
