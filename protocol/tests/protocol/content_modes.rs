//! Which half of a tool result carries the payload.

use hdf_mcp_protocol::ContentMode::{self, Auto, Both, Structured, Text};
use serde_json::{Value, json};

use crate::client::{Client, MODERN, NEWEST_LEGACY, REVISIONS, common_members, meta};

const MODES: [ContentMode; 4] = [Auto, Structured, Both, Text];
const WITH_STRUCTURED_CONTENT: [&str; 3] = [MODERN, NEWEST_LEGACY, "2025-06-18"];

fn echo(mut client: Client) -> Value {
    common_members(client.result("tools/call", json!({"name": "echo", "arguments": {"n": 1}})))
}

fn structured() -> Value {
    json!({"content": [{"type": "text", "text": "the gist"}], "structuredContent": {"n": 1}})
}

fn both() -> Value {
    json!({"content": [{"type": "text", "text": r#"{"n":1}"#}], "structuredContent": {"n": 1}})
}

fn text() -> Value {
    json!({"content": [{"type": "text", "text": r#"{"n":1}"#}]})
}

#[track_caller]
fn check(mode: ContentMode, revisions: &[&str], name: &str, expected: &Value) {
    for revision in revisions {
        let client = Client::with_mode(mode).introduced(revision, name);
        assert_eq!(&echo(client), expected, "{mode:?} for {name} under {revision}");
    }
}

#[test]
fn an_explicit_mode_holds_for_every_client() {
    for name in ["tester", "claude-code"] {
        check(Structured, &WITH_STRUCTURED_CONTENT, name, &structured());
        check(Both, &REVISIONS, name, &both());
        check(Text, &REVISIONS, name, &text());
    }
}

#[test]
fn auto_leaves_the_payload_out_of_the_text_only_for_clients_known_to_show_the_other_half() {
    for name in ["claude-code", "codex-mcp-client", "Visual Studio Code"] {
        check(Auto, &WITH_STRUCTURED_CONTENT, name, &structured());
    }
    for name in ["claude-ai", "cursor-vscode", "gemini-cli-mcp-client", "mcp", "tester", ""] {
        check(Auto, &REVISIONS, name, &both());
    }
    assert_eq!(echo(Client::new()), both());
}

#[test]
fn the_text_carries_the_payload_in_revisions_without_structured_content() {
    for mode in [Auto, Structured] {
        check(mode, &["2025-03-26", "2024-11-05"], "claude-code", &both());
    }
}

#[test]
fn a_modern_request_does_not_inherit_the_client_of_a_handshake() {
    let mut client = Client::new().introduced(NEWEST_LEGACY, "claude-code");
    let call = json!({"name": "echo", "arguments": {"n": 1}, "_meta": meta(MODERN)});
    assert_eq!(common_members(client.result("tools/call", call)), both());
    assert_eq!(echo(client), structured());
}

#[test]
fn only_text_mode_lists_no_output_schema() {
    for mode in MODES {
        for revision in REVISIONS {
            let mut client = Client::with_mode(mode).introduced(revision, "tester");
            let list = client.result("tools/list", json!({}));
            assert_eq!(list["tools"][0].get("outputSchema").is_none(), mode == Text);
        }
    }
}

#[test]
fn a_payload_that_is_no_object_travels_as_text_in_every_mode() {
    for mode in MODES {
        assert_eq!(
            Client::with_mode(mode).result("tools/call", json!({"name": "null"})),
            json!({"content": [{"type": "text", "text": "null"}, {"type": "text", "text": "the gist"}]})
        );
    }
}
