//! Replies, checked against the JSON Schema that each revision publishes.

use std::fs;
use std::path::Path;

use hdf_mcp_protocol::ContentMode;
use serde_json::{Value, json};

use crate::client::{Client, MODERN, REVISIONS, WITH_BATCHES, handshake, meta, ping, request};

struct Schema {
    revision: &'static str,
    document: Value,
}

impl Schema {
    fn of(revision: &'static str) -> Self {
        let directory = std::env::var_os("HDF_CORPUS")
            .map_or_else(
                || Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/corpus"),
                Into::into,
            )
            .join("mcp-schema");
        let path = directory.join(format!("{revision}.json"));
        let text = fs::read(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        Self { revision, document: serde_json::from_slice(&text).unwrap() }
    }

    /// A check for one named type. The root of the published document asserts nothing.
    fn check_for(&self, type_name: &'static str) -> impl Fn(&Value) + use<> {
        let mut schema = self.document.clone();
        let section = if schema.get("$defs").is_some() { "$defs" } else { "definitions" };
        schema["$ref"] = format!("#/{section}/{type_name}").into();
        let validator = jsonschema::validator_for(&schema).unwrap();
        assert!(!validator.is_valid(&json!(0)), "{type_name} accepts anything");

        let revision = self.revision;
        move |instance| {
            if let Err(error) = validator.validate(instance) {
                panic!("not a {revision} {type_name}: {error}\n{instance:#}");
            }
        }
    }
}

/// A request for every method of `revision`, with the type of its result.
fn successes(revision: &str) -> Vec<(&'static str, Value, &'static str)> {
    let mut cases = vec![
        ("tools/list", json!({}), "ListToolsResult"),
        ("tools/call", json!({"name": "echo", "arguments": {"n": 1}}), "CallToolResult"),
        ("tools/call", json!({"name": "null"}), "CallToolResult"),
        ("tools/call", json!({"name": "refuse"}), "CallToolResult"),
        ("resources/list", json!({}), "ListResourcesResult"),
        ("resources/templates/list", json!({}), "ListResourceTemplatesResult"),
        ("resources/read", json!({"uri": "test://greeting"}), "ReadResourceResult"),
        ("resources/read", json!({"uri": "test://calls"}), "ReadResourceResult"),
    ];
    if revision == MODERN {
        cases.push(("server/discover", json!({}), "DiscoverResult"));
    } else {
        cases.extend([
            ("initialize", handshake(revision, "tester"), "InitializeResult"),
            ("ping", json!({}), "EmptyResult"),
            ("logging/setLevel", json!({"level": "info"}), "EmptyResult"),
            ("prompts/list", json!({}), "ListPromptsResult"),
        ]);
    }
    cases
}

#[test]
#[ignore = "needs the corpus"]
fn every_result_fits_its_revision() {
    for revision in REVISIONS {
        let schema = Schema::of(revision);
        let check_message = schema.check_for("JSONRPCMessage");
        for (method, params, type_name) in successes(revision) {
            let check_result = schema.check_for(type_name);
            for mode in [ContentMode::Structured, ContentMode::Both, ContentMode::Text] {
                let mut client = Client::with_mode(mode).introduced(revision, "tester");
                let reply = client.ask(method, params.clone());
                check_message(&reply);
                check_result(&reply["result"]);
            }
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn every_error_fits_its_revision() {
    for revision in REVISIONS {
        let check_message = Schema::of(revision).check_for("JSONRPCMessage");
        let mut client = Client::speaking(revision);
        check_message(&client.ask("unknown", json!({})));
        check_message(&client.ask("tools/call", json!({"name": "unknown"})));
        check_message(&client.ask("tools/call", json!({"name": "panic"})));
        check_message(&client.ask("resources/read", json!({"uri": "test://unknown"})));
        // Earlier revisions have no valid way to answer a message whose id cannot be read.
        if revision >= "2025-11-25" {
            check_message(&client.send("{").unwrap());
        }
    }
    let refusal = Client::new().ask("tools/list", json!({"_meta": meta("2099-01-01")}));
    Schema::of(MODERN).check_for("UnsupportedProtocolVersionError")(&refusal);
}

#[test]
#[ignore = "needs the corpus"]
fn a_batch_reply_fits_its_revision() {
    let batch = json!([ping(1), request(2, "unknown", &json!({}))]);
    let replies = Client::speaking(WITH_BATCHES).send(batch.to_string()).unwrap();
    Schema::of(WITH_BATCHES).check_for("JSONRPCBatchResponse")(&replies);
}
