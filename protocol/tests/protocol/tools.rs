//! Listing and calling tools.

use serde_json::json;

use crate::client::{Client, REVISIONS, assert_error, common_members};

#[test]
fn every_revision_lists_the_same_tools_in_the_order_given() {
    for mut client in REVISIONS.map(Client::speaking) {
        let list = client.result("tools/list", json!({}));
        let tools = list["tools"].as_array().unwrap();
        let names: Vec<_> = tools.iter().map(|tool| &tool["name"]).collect();
        assert_eq!(names, ["echo", "pretty", "null", "refuse", "break", "panic"]);
        assert_eq!(
            tools[0],
            json!({
                "name": "echo",
                "title": "Echo",
                "description": "Returns its arguments.",
                "inputSchema": {"type": "object"},
                "outputSchema": {"type": "object"},
                "annotations": {
                    "readOnlyHint": true,
                    "destructiveHint": false,
                    "idempotentHint": true,
                    "openWorldHint": false,
                },
            })
        );
        assert_eq!(tools[1].get("outputSchema"), None);
    }
}

#[test]
fn arguments_reach_the_tool_unchanged() {
    let arguments = json!({"z": [null, true, -1, u64::MAX, 0.1, "é\n"], "a": {"b": {}}});
    let result =
        Client::new().result("tools/call", json!({"name": "echo", "arguments": arguments}));
    assert_eq!(result["structuredContent"].to_string(), arguments.to_string());
}

/// `Value` parses the string under this key as JSON, with a fresh allowance for nesting. If that
/// could be reached, repeating it would overflow the stack, and no handler could catch that.
#[test]
fn the_json_parsers_reserved_key_never_reaches_the_arguments() {
    for key in ["$serde_json::private::RawValue", r"\u0024serde_json::private::RawValue"] {
        let params = format!(r#"{{"name":"echo","arguments":{{"a":{{"{key}":"[1]"}}}}}}"#);
        let call = format!(r#"{{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{params}}}"#);
        assert_error(&Client::new().send(call).unwrap(), None, -32700);
    }
}

#[test]
fn missing_or_null_arguments_are_empty() {
    for params in [json!({"name": "echo"}), json!({"name": "echo", "arguments": null})] {
        assert_eq!(Client::new().result("tools/call", params)["structuredContent"], json!({}));
    }
}

#[test]
fn a_malformed_call_or_an_unknown_tool_is_a_protocol_error() {
    let cases = [
        json!({}),
        json!({"name": 5}),
        json!({"name": "Echo"}),
        json!({"name": "echo", "arguments": []}),
        json!({"name": "echo", "arguments": "{}"}),
    ];
    for mut client in REVISIONS.map(Client::speaking) {
        for params in &cases {
            assert_eq!(client.error("tools/call", params.clone())["code"], -32602, "{params}");
        }
    }
}

#[test]
fn a_failure_is_a_result_with_text_alone() {
    for mut client in REVISIONS.map(Client::speaking) {
        assert_eq!(
            common_members(client.result("tools/call", json!({"name": "refuse"}))),
            json!({"content": [{"type": "text", "text": "ask nicely"}], "isError": true})
        );
    }
}

#[test]
fn a_fault_of_the_server_is_a_protocol_error() {
    assert_eq!(
        Client::new().error("tools/call", json!({"name": "break"})),
        json!({"code": -32603, "message": "broke on {}"})
    );
}

#[test]
fn a_panic_costs_one_request_and_reveals_nothing() {
    for mut client in REVISIONS.map(Client::speaking) {
        let error = client.error("tools/call", json!({"name": "panic"}));
        assert_eq!(error["code"], -32603);
        assert!(!error.to_string().contains("private"));

        let calls = client.result("resources/read", json!({"uri": "test://calls"}));
        assert_eq!(calls["contents"][0]["text"], "1");
    }
}
