//! Real third-party files with published answers.

use std::collections::BTreeSet;
use std::fs;

use serde_json::{Value, json};

use crate::support::*;

#[test]
#[ignore = "needs the corpus"]
fn the_reference_server_s_read_cases() {
    let root = corpus().join("upstream-read");
    let mut server = Server::start(&root, &[]);
    let cases = fs::read_to_string(root.join("cases.jsonl")).unwrap();
    assert_eq!(cases.lines().count(), 23);
    for line in cases.lines() {
        let mut case: Value = serde_json::from_str(line).unwrap();
        let arguments = case["arguments"].take();
        assert_includes(
            &server.call(case["tool"].as_str().unwrap(), arguments),
            case["expect"].take(),
        );
    }
}

#[test]
#[ignore = "needs the corpus"]
fn every_sample_document_opens_as_its_stated_type() {
    let root = corpus().join("hdf");
    let mut server = Server::start(&root, &[]);
    let sources = fs::read_to_string(root.join("SOURCES.md")).unwrap();
    let rows: Vec<Vec<_>> = sources
        .lines()
        .filter(|line| line.starts_with("| `"))
        .map(|line| line.split('|').collect())
        .collect();
    assert_eq!(rows.len(), 11);
    for row in rows {
        let answer = server.call("hdf_inspect", json!({"source": row[1].trim_matches([' ', '`'])}));
        assert_includes(&answer, json!({"docType": row[2].trim(), "valid": true}));
    }
}

#[test]
#[ignore = "needs the corpus"]
fn every_scan_is_read_by_its_own_converter_or_by_none() {
    let root = corpus().join("scans");
    let mut server = Server::start(&root, &[]);
    let catalog = server.request("resources/read", json!({"uri": "hdf://catalog/converters"}));
    let catalog: Value =
        serde_json::from_str(catalog["result"]["contents"][0]["text"].as_str().unwrap()).unwrap();
    let mut untested: BTreeSet<_> = column(&catalog, "id").into_iter().collect();

    for row in fs::read_to_string(root.join("expected.tsv")).unwrap().lines().skip(1) {
        let [file, from, _, count, distinct] = row.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{row}")
        };
        let opened = server.call("hdf_open", json!({"source": file}));
        if !column(&catalog, "id").contains(&from) {
            assert_includes(&opened, json!({"valid": false, "convertedFrom": null}));
            continue;
        }
        assert_includes(&opened, json!({"valid": true, "convertedFrom": from}));
        let ids = server.ids(file, json!({}));
        assert_eq!(
            [ids.len(), ids.iter().collect::<BTreeSet<_>>().len()].map(|n| n.to_string()),
            [count, distinct],
            "{file}"
        );
        untested.remove(from);
    }
    assert_eq!(untested, BTreeSet::new());
}

#[test]
#[ignore = "needs the corpus"]
fn three_scanners_as_one_set() {
    let mut server = Server::start(&corpus().join("scans"), &[]);
    let sources = ["gosec/grype-source.json", "zap/webgoat.json", "grype/anchore_grype.json"];
    for (filter, total) in [
        (json!({"severity": ["high", "critical"]}), 60),
        (json!({"baseline": "owasp zap/*"}), 28),
        (json!({"status": "failed", "nist": "SC-*"}), 16),
        (json!({"id": "CVE-2021-36159"}), 1),
    ] {
        assert_eq!(
            server.call("hdf_query", merged(json!({"sources": sources}), filter))["total"],
            total
        );
    }
}

#[test]
#[ignore = "needs the corpus"]
fn replies_fit_the_protocol_s_schemas_in_every_revision() {
    for revision in ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"] {
        let schema = read_json(corpus().join(format!("mcp-schema/{revision}.json")));
        let definitions = if schema.get("$defs").is_some() { "$defs" } else { "definitions" };
        let check = |name: &str, instance: &Value| {
            let validator = jsonschema::validator_for(&merged(
                schema.clone(),
                json!({"$ref": format!("#/{definitions}/{name}")}),
            ))
            .unwrap();
            validator
                .validate(instance)
                .unwrap_or_else(|error| panic!("{revision} {name}: {error}"));
        };
        let is_modern = revision == "2026-07-28";
        let hello = json!({"protocolVersion": revision, "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
        let mut requests = vec![
            if is_modern {
                ("server/discover", json!({}), "DiscoverResult")
            } else {
                ("initialize", hello, "InitializeResult")
            },
            ("tools/list", json!({}), "ListToolsResult"),
            ("resources/list", json!({}), "ListResourcesResult"),
            ("resources/templates/list", json!({}), "ListResourceTemplatesResult"),
            ("resources/read", json!({"uri": "hdf://session/transcript"}), "ReadResourceResult"),
        ];
        let calls = read_json(repository().join("conformance/clients/calls.json"));
        let calls = calls["calls"].as_array().unwrap().iter();
        requests.extend(calls.map(|call| {
            (
                "tools/call",
                json!({"name": call["tool"], "arguments": call["arguments"]}),
                "CallToolResult",
            )
        }));

        let mut server = Server::on_fixtures();
        for (method, mut params, result_type) in requests {
            if is_modern {
                params["_meta"] = json!({"io.modelcontextprotocol/protocolVersion": revision, "io.modelcontextprotocol/clientCapabilities": {}});
            }
            let reply = server.request(method, params);
            check("JSONRPCMessage", &reply);
            check(result_type, &reply["result"]);
        }
    }
}
