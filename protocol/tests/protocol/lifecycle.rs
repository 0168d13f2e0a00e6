//! `initialize` and `server/discover`.

use serde_json::json;

use crate::client::{Client, LEGACY, MODERN, NEWEST_LEGACY, REVISIONS, handshake, meta};

#[test]
fn a_handshake_repeats_a_legacy_revision_as_often_as_it_is_asked() {
    let mut client = Client::new();
    for revision in LEGACY {
        assert_eq!(
            client.result("initialize", handshake(revision, "tester")),
            json!({
                "protocolVersion": revision,
                "capabilities": {"tools": {}, "resources": {}},
                "serverInfo": {"name": "stand-in", "title": "Stand-in", "version": "1.2.3"},
                "instructions": "Try it.",
            })
        );
    }
}

#[test]
fn a_handshake_falls_back_to_the_newest_legacy_revision() {
    for revision in [MODERN, "2024-10-07", "2099-01-01", ""] {
        let agreed = Client::new().result("initialize", handshake(revision, "tester"));
        assert_eq!(agreed["protocolVersion"], NEWEST_LEGACY);
    }
}

#[test]
fn a_handshake_needs_a_version_and_nothing_else() {
    for params in [json!(null), json!({}), json!({"protocolVersion": 2025})] {
        assert_eq!(Client::new().error("initialize", params)["code"], -32602);
    }
    let params = json!({"protocolVersion": "2025-06-18", "clientInfo": "malformed"});
    assert_eq!(Client::new().result("initialize", params)["protocolVersion"], "2025-06-18");
}

#[test]
fn a_handshake_is_legacy_even_with_modern_meta() {
    let agreed = Client::speaking(MODERN).result("initialize", handshake(MODERN, "tester"));
    assert_eq!(agreed, Client::new().result("initialize", handshake(NEWEST_LEGACY, "tester")));
}

#[test]
fn discovery_is_modern_whichever_revision_it_names() {
    for revision in REVISIONS {
        assert_eq!(
            Client::new().result("server/discover", json!({"_meta": meta(revision)})),
            json!({
                "supportedVersions": REVISIONS,
                "capabilities": {"tools": {}, "resources": {}},
                "instructions": "Try it.",
                "resultType": "complete",
                "ttlMs": 3_600_000,
                "cacheScope": "public",
                "_meta": {"io.modelcontextprotocol/serverInfo": {
                    "name": "stand-in", "title": "Stand-in", "version": "1.2.3",
                }},
            })
        );
    }
}

#[test]
fn discovery_needs_meta_even_after_a_handshake() {
    assert_eq!(Client::speaking(NEWEST_LEGACY).error("server/discover", json!({}))["code"], -32602);
}
