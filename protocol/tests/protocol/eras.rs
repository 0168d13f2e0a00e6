//! Deciding the era of each request, and what follows from it.

use serde_json::{Value, json};

use crate::client::{
    CAPABILITIES_KEY, Client, LEGACY, MODERN, NEWEST_LEGACY, REVISIONS, VERSION_KEY,
    common_members, meta,
};

const LOG_LEVEL_KEY: &str = "io.modelcontextprotocol/logLevel";

#[test]
fn both_eras_share_one_connection_in_any_order() {
    let is_modern = |client: &mut Client, params: Value| {
        client.result("tools/list", params).get("resultType").is_some()
    };
    let mut client = Client::new();
    assert!(!is_modern(&mut client, json!({})));
    client.result("server/discover", json!({"_meta": meta(MODERN)}));
    assert!(!is_modern(&mut client, json!({})));

    let mut client = client.introduced(NEWEST_LEGACY, "tester");
    assert!(is_modern(&mut client, json!({"_meta": meta(MODERN)})));
    assert!(!is_modern(&mut client, json!({})));
}

#[test]
fn a_modern_result_is_the_legacy_one_with_members_added() {
    let (fixed, volatile) = (json!([3_600_000, "public"]), json!([0, "private"]));
    let uncached = json!([null, null]);
    let cases = [
        ("tools/list", json!({}), &fixed),
        ("resources/list", json!({}), &fixed),
        ("resources/templates/list", json!({}), &fixed),
        ("resources/read", json!({"uri": "test://greeting"}), &fixed),
        ("resources/read", json!({"uri": "test://calls"}), &volatile),
        ("tools/call", json!({"name": "echo"}), &uncached),
        ("tools/call", json!({"name": "refuse"}), &uncached),
    ];
    for (method, params, caching) in cases {
        let modern = Client::speaking(MODERN).result(method, params.clone());
        assert_eq!(modern["resultType"], "complete");
        assert_eq!(modern["_meta"]["io.modelcontextprotocol/serverInfo"]["version"], "1.2.3");
        assert_eq!(&json!([modern["ttlMs"], modern["cacheScope"]]), caching, "{method}");
        assert_eq!(common_members(modern), Client::speaking(NEWEST_LEGACY).result(method, params));
    }
}

#[test]
fn some_methods_exist_only_in_the_legacy_era() {
    let cases = [
        ("ping", json!({}), json!({})),
        ("logging/setLevel", json!({"level": "debug"}), json!({})),
        ("prompts/list", json!({}), json!({"prompts": []})),
    ];
    for (method, params, result) in cases {
        for mut client in LEGACY.map(Client::speaking).into_iter().chain([Client::new()]) {
            assert_eq!(client.result(method, params.clone()), result);
        }
        assert_eq!(Client::speaking(MODERN).error(method, params)["code"], -32601);
    }
    assert_eq!(Client::speaking(MODERN).error("initialize", json!({}))["code"], -32601);
}

#[test]
fn other_methods_exist_in_neither() {
    let methods = [
        "resources/subscribe",
        "resources/unsubscribe",
        "subscriptions/listen",
        "prompts/get",
        "notifications/initialized",
        "Tools/List",
        "",
    ];
    for mut client in REVISIONS.map(Client::speaking) {
        for method in methods {
            assert_eq!(client.error(method, json!({}))["code"], -32601, "{method}");
        }
    }
}

#[test]
fn modern_meta_is_checked_in_order_and_before_the_method() {
    let cases = [
        (json!({VERSION_KEY: null, CAPABILITIES_KEY: {}}), -32602),
        (json!({VERSION_KEY: 2026, CAPABILITIES_KEY: {}}), -32602),
        (json!({VERSION_KEY: "2099-01-01"}), -32022),
        (json!({VERSION_KEY: MODERN}), -32602),
        (json!({VERSION_KEY: MODERN, CAPABILITIES_KEY: []}), -32602),
        (json!({VERSION_KEY: MODERN, CAPABILITIES_KEY: {}, LOG_LEVEL_KEY: "loud"}), -32602),
        (json!({VERSION_KEY: MODERN, CAPABILITIES_KEY: {}, LOG_LEVEL_KEY: "debug"}), -32601),
    ];
    for (meta, code) in cases {
        assert_eq!(Client::new().error("unknown", json!({"_meta": meta}))["code"], code, "{meta}");
    }
}

#[test]
fn an_unsupported_version_is_answered_with_the_supported_ones() {
    let error = Client::new().error("server/discover", json!({"_meta": meta("2099-01-01")}));
    assert_eq!(error["code"], -32022);
    assert_eq!(error["data"], json!({"supported": REVISIONS, "requested": "2099-01-01"}));
}

#[test]
fn a_legacy_version_in_meta_is_served_by_its_own_rules_for_that_request() {
    let mut client = Client::new().introduced(NEWEST_LEGACY, "claude-code");
    let params = json!({"name": "echo", "_meta": {VERSION_KEY: "2024-11-05"}});
    let result = client.result("tools/call", params);
    assert_eq!(result["content"][0]["text"], "{}");
    assert_eq!(result.get("resultType"), None);

    let next = client.result("tools/call", json!({"name": "echo"}));
    assert_eq!(next["content"][0]["text"], "the gist");
}

#[test]
fn every_list_is_one_page() {
    for mut client in REVISIONS.map(Client::speaking) {
        for method in ["tools/list", "resources/list", "resources/templates/list"] {
            let list = client.result(method, json!({}));
            assert_eq!(list.get("nextCursor"), None);
            for cursor in [json!(null), json!("")] {
                assert_eq!(client.result(method, json!({"cursor": cursor})), list);
            }
            for cursor in [json!("2"), json!(2)] {
                assert_eq!(client.error(method, json!({"cursor": cursor}))["code"], -32602);
            }
        }
    }
}
