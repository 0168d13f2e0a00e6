//! Listing and reading resources.

use serde_json::json;

use crate::client::{Client, MODERN, REVISIONS};

#[test]
fn resources_and_templates_are_listed() {
    assert_eq!(
        Client::new().result("resources/list", json!({})),
        json!({"resources": [{
            "uri": "test://greeting",
            "name": "greeting",
            "description": "A fixed text.",
            "mimeType": "text/plain",
        }]})
    );
    assert_eq!(
        Client::new().result("resources/templates/list", json!({})),
        json!({"resourceTemplates": [{
            "uriTemplate": "test://{name}",
            "name": "any",
            "description": "A text by name.",
            "mimeType": "text/plain",
        }]})
    );
}

#[test]
fn a_read_gives_one_text() {
    assert_eq!(
        Client::new().result("resources/read", json!({"uri": "test://greeting"})),
        json!({"contents": [{"uri": "test://greeting", "mimeType": "text/plain", "text": "hello"}]})
    );
}

#[test]
fn the_code_for_an_unknown_uri_depends_on_the_era() {
    for revision in REVISIONS {
        let error = Client::speaking(revision).error("resources/read", json!({"uri": "test://x"}));
        assert_eq!(error["code"], if revision == MODERN { -32602 } else { -32002 });
        assert_eq!(
            error["data"],
            json!({"uri": "test://x", "reason": "no test://x", "available": ["greeting"]})
        );
    }
}

#[test]
fn a_read_needs_a_uri() {
    for params in [json!({}), json!({"uri": 5})] {
        assert_eq!(Client::new().error("resources/read", params)["code"], -32602);
    }
}

#[test]
fn a_panic_costs_one_read() {
    let mut client = Client::new();
    assert_eq!(client.error("resources/read", json!({"uri": "test://panic"}))["code"], -32603);
    assert_eq!(client.result("ping", json!({})), json!({}));
}
