use serde_json::json;

use crate::support::*;

#[test]
fn arguments_are_read_as_clients_really_send_them() {
    let mut server = Server::on_fixtures();
    let expected = server.call(
        "hdf_query",
        json!({"source": {"path": "results.json"}, "status": ["failed", "passed"], "limit": 2}),
    );
    let handle = &expected["handle"];
    for arguments in [
        json!({"source": "results.json", "status": "failed, passed", "limit": 2.0}),
        json!({"source": "{\"path\": \"results.json\"}", "status": "[\"failed\", \"passed\"]", "limit": "2"}),
        json!({"source": handle, "status": ["failed", "", null, "passed"], "limit": 2}),
        json!({"sources": {"handle": handle, "path": ""}, "source": {"path": null}, "status": ["failed", "passed"], "limit": 2}),
        json!({"source": "results.json", "sources": [], "status": ["failed", "passed"], "limit": 2, "page": 0, "id": "", "nist": null}),
    ] {
        assert_eq!(server.call("hdf_query", arguments.clone()), expected, "{arguments}");
    }
    assert_eq!(server.ids("zap.json", json!({"id": 40018})), ["40018"]);
    assert_eq!(
        server
            .call("hdf_compliance", json!({"source": "results.json", "groupBy": "none"}))
            .get("groups"),
        None
    );
}

#[test]
fn a_mistake_is_named_with_what_would_be_right() {
    let mut server = Server::on_fixtures();
    for (tool, arguments, in_error, in_next_call) in [
        ("hdf_query", json!({"severty": "high"}), "did you mean severity", "baseline"),
        ("hdf_open", json!({"path": "results.json"}), "did you mean source", "source"),
        ("hdf_query", json!({"source": {"pth": "x"}}), "did you mean source.path", "handle"),
        ("hdf_query", json!({"status": ["open"]}), "\"open\"", "notReviewed"),
        ("hdf_query", json!({"severity": ["severe"]}), "\"severe\"", "informational"),
        ("hdf_query", json!({"impact": "=>1"}), "\"=>1\"", ">="),
        ("hdf_query", json!({"fields": ["code"]}), "\"code\"", "sourceLocation"),
        ("hdf_query", json!({"tag": ["nocolon"]}), "\"nocolon\"", "key:value"),
        ("hdf_query", json!({"search": "x".repeat(100_000)}), "search", "at most"),
        ("hdf_query", json!({"limit": 1.5}), "limit", "whole number"),
        ("hdf_query", json!({"status": [["failed"]]}), "status[0]", "passed"),
        ("hdf_query", json!({}), "source", "sources"),
        ("hdf_query", json!({"source": "a", "sources": ["b"]}), "both", "source"),
        (
            "hdf_query",
            json!({"sources": ["results.json", {"path": "a", "handle": "b"}]}),
            "sources[1]",
            "either",
        ),
        ("hdf_open", json!({}), "source is required", "path or handle"),
        ("hdf_open", json!({"source": {"handle": "e30="}}), "handle", "path"),
        ("hdf_aggregate", json!({"sources": []}), "sources is required", "list"),
        (
            "hdf_compliance",
            json!({"source": "results.json", "groupBy": "host"}),
            "\"host\"",
            "nistFamily",
        ),
        (
            "hdf_compliance",
            json!({"source": "results.json", "threshold": {"path": "a", "inline": {"a": 1}}}),
            "both",
            "one",
        ),
    ] {
        let error = server.error(tool, arguments);
        assert_eq!(
            error.as_object().unwrap().keys().collect::<Vec<_>>(),
            ["error", "nextCall"],
            "{error}"
        );
        assert_mentions(&error["error"], &[in_error]);
        assert_mentions(&error["nextCall"], &[in_next_call]);
    }
}

#[test]
fn an_unknown_verbosity_is_concise_with_a_notice() {
    let answer = Server::on_fixtures()
        .call("hdf_query", json!({"source": "results.json", "verbosity": "verbose"}));
    assert_eq!(answer["requirements"][0].get("tags"), None);
    assert_mentions(&answer["notice"], &["\"verbose\"", "full"]);
}

#[test]
fn a_bad_line_costs_one_error_and_not_the_process() {
    let mut server = Server::start(&fixtures(), &[("HDF_MCP_MAX_SIZE", "1KB")]);
    for (line, code) in [
        (b"{".to_vec(), -32700),
        (b"\"\xFF\"".to_vec(), -32700),
        (b"7".to_vec(), -32600),
        (vec![b'x'; 5 << 20], -32600),
    ] {
        assert_eq!(server.exchange(&line)["error"]["code"], code);
        assert_eq!(server.request("ping", json!({}))["result"], json!({}));
    }
}
