//! What every tool owes, checked over all that the server lists.

use serde_json::{Value, json};

use crate::support::*;

fn tools(selection: &str) -> Vec<Value> {
    let mut server = Server::start(&fixtures(), &[("HDF_MCP_TOOLS", selection)]);
    server.request("tools/list", json!({}))["result"]["tools"].as_array().unwrap().clone()
}

fn assert_portable(schema: &Value) {
    const KEYWORDS: [&str; 7] =
        ["type", "properties", "required", "items", "enum", "description", "additionalProperties"];
    assert!(
        schema.as_object().unwrap().keys().all(|keyword| KEYWORDS.contains(&keyword.as_str())),
        "{schema}"
    );
    match schema["type"].as_str().unwrap() {
        "object" => schema["properties"].as_object().unwrap().values().for_each(assert_portable),
        "array" => assert_portable(&schema["items"]),
        kind => assert!(schema.get("enum").is_none() || kind == "string", "{schema}"),
    }
}

#[test]
fn every_tool_is_well_named_annotated_and_portable() {
    let tools = tools("all");
    let names: Vec<_> = tools.iter().map(|tool| tool["name"].as_str().unwrap()).collect();
    assert!(names.is_sorted_by(|a, b| a < b), "{names:?}");
    for (tool, name) in tools.iter().zip(names) {
        assert!(
            name.len() <= 32 && name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_'),
            "{name}"
        );
        for hint in ["readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint"] {
            assert!(tool["annotations"][hint].is_boolean(), "{name} {hint}");
        }
        assert_portable(&tool["inputSchema"]);
        // An unknown CVE gives `null`, which no output schema may describe.
        assert!(
            (tool["outputSchema"]["type"] == "object") != (name == "get_cve")
                && tool["outputSchema"].get("additionalProperties").is_none()
        );
    }
}

#[test]
fn a_tool_that_can_replace_a_file_says_so() {
    let flagged = |writes, selection| {
        let variables = [("HDF_MCP_ENABLE_WRITES", writes), ("HDF_MCP_TOOLS", selection)];
        let mut listing = Server::start(&fixtures(), &variables).request("tools/list", json!({}));
        let tools = listing["result"]["tools"].as_array_mut().unwrap();
        tools.retain(|tool| tool["annotations"]["destructiveHint"] == true);
        assert!(tools.iter().all(|tool| tool["annotations"]["readOnlyHint"] == false));
        column(&listing["result"]["tools"], "name").join(" ")
    };
    assert_eq!(
        flagged("1", "all"),
        "hdf_apply_amendment hdf_author hdf_convert hdf_diff hdf_export"
    );
    assert_eq!(flagged("0", "all"), "hdf_apply_amendment hdf_author hdf_convert hdf_export");
    assert_eq!(flagged("1", "read"), "");
}

#[test]
#[cfg(feature = "knowledge")]
fn the_listing_changes_only_on_purpose() {
    insta::assert_snapshot!(format!("{:#}", Value::from(tools("all"))));
}

#[test]
fn the_schemas_stay_within_their_token_figures() {
    let tokenizer = tiktoken_rs::o200k_base().unwrap();
    let tokens = |tool: &Value| {
        let seen = json!({"name": tool["name"], "description": tool["description"], "inputSchema": tool["inputSchema"]});
        tokenizer.encode_ordinary(&seen.to_string()).len()
    };
    for (profile, most) in [("read", 1_500), ("hdf", 2_300), ("all", 4_400)] {
        let each: Vec<_> = tools(profile).iter().map(tokens).collect();
        let sum: usize = each.iter().sum();
        std::io::Write::write_all(
            &mut std::io::stdout(),
            format!("{profile}: {sum} tokens {each:?}\n").as_bytes(),
        )
        .unwrap();
        assert!(sum <= most && each.iter().all(|&tool| tool <= 600), "{profile}: {each:?}");
    }
}
