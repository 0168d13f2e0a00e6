use serde_json::{Value, json};

use crate::support::*;

fn authored(arguments: Value) -> Value {
    let folder = Folder::with_fixtures(&["openvex.json"]);
    let mut server = folder.serve_writing();
    server.call("hdf_author", merged(json!({"name": "n", "output": "out.json"}), arguments));
    assert_eq!(
        server
            .call("hdf_validate", json!({"source": "out.json", "mode": "schema", "strict": true}))
            ["valid"],
        true
    );
    folder.read_json("out.json")
}

#[test]
fn items_are_wrapped_and_otherwise_untouched() {
    for (doc_type, list, item) in [
        ("system", "components", json!({"name": "h", "type": "host"})),
        ("plan", "assessments", json!({"baselineRef": "RHEL9"})),
    ] {
        let generator = json!({"name": "hdf-mcp", "version": env!("CARGO_PKG_VERSION")});
        assert_eq!(
            authored(json!({"docType": doc_type, "content": item})),
            json!({"name": "n", list: [item], "generator": generator})
        );
    }
}

#[test]
fn the_server_decides_who_made_an_override_and_when() {
    let posing = |by: Value| {
        waiver(
            json!({"requirementId": "x", "status": "passed", "appliedBy": by, "appliedAt": FUTURE, "previousChecksum": {"algorithm": "sha256", "value": "0"}}),
        )
    };
    let content = [
        posing(json!({"type": "email", "identifier": "ciso@example.com"})),
        posing(json!({"type": "system", "identifier": " "})),
        posing(json!("ciso")),
    ];
    let overrides =
        authored(json!({"docType": "amendments", "content": content}))["overrides"].take();
    let by = |identifier| json!({"appliedBy": {"type": "agent", "identifier": identifier}, "appliedAt": overrides[0]["appliedAt"]});
    assert_includes(
        &overrides,
        json!([
            merged(by("ciso@example.com"), json!({"previousChecksum": null})),
            by("hdf-mcp"),
            by("hdf-mcp")
        ]),
    );
    assert!(
        overrides[0]["appliedAt"].as_str().unwrap() < FUTURE
            && overrides[1]["previousChecksum"]["value"].as_str().unwrap().len() == 64
    );
}

#[test]
fn validated_text_cannot_be_passed_off_as_a_stored_document() {
    use base64::Engine;
    let text = amendments([json!({"requirementId": "SSH-01", "status": "passed"})]).to_string();
    let handle =
        Folder::new().write("a", &text).serve().call("hdf_open", json!({"source": "a"}))["handle"]
            .take();
    let base64 = base64::prelude::BASE64_STANDARD;
    let pathless = base64.encode(
        String::from_utf8(base64.decode(handle.as_str().unwrap()).unwrap())
            .unwrap()
            .replace("\"a\"", "\"\""),
    );

    let mut server = Server::on_fixtures();
    assert_includes(
        &server.call("hdf_validate", json!({"content": text, "mode": "schema"})),
        json!({"valid": true, "handle": null}),
    );
    assert_eq!(
        server.error(
            "hdf_apply_amendment",
            json!({"results": "results.json", "amendments": {"handle": pathless}})
        )["code"],
        "CACHE_MISS"
    );
}

#[test]
fn vex_statements_become_the_system_s_overrides() {
    let document = authored(
        json!({"docType": "amendments", "source": "openvex.json", "expiresAt": "2999-01-01T00:00:00"}),
    );
    let shared = json!({"appliedBy": {"type": "system", "identifier": "security@shop.example", "description": "Supplier"}, "appliedAt": "2026-03-05T00:00:00Z", "expiresAt": FUTURE});
    let cleared = json!({"type": "falsePositive", "status": "passed", "justification": "vulnerable_code_not_in_execute_path", "affectedPackages": [{"name": "libssl3", "version": "3.0.7-r0"}]});
    let fixed = json!({"type": "poam", "status": "failed", "milestones": [{"status": "pending", "estimatedCompletion": "2027-03-05T00:00:00Z"}]});
    let overrides = [merged(shared.clone(), cleared), merged(shared, fixed)];
    assert_includes(
        &document,
        json!({"name": "n", "appliedBy": {"type": "email"}, "generator": {"name": "hdf-mcp"}, "overrides": overrides}),
    );
}

#[test]
fn an_authored_package_passes_both_package_checks() {
    let folder = Folder::new();
    let mut server = folder
        .write("audit/zap scan.json", std::fs::read(fixtures().join("zap.json")).unwrap())
        .serve_writing();
    server.call(
        "hdf_convert",
        json!({"source": "audit/zap scan.json", "output": "audit/web results.json"}),
    );
    server.call("hdf_author", json!({"docType": "plan", "name": "p", "content": [{"baselineRef": "OWASP ZAP Scan"}], "output": "audit/plan.json"}));
    let contents = json!([{"type": "hdf-results", "uri": "web results.json"}, {"type": "hdf-plan", "uri": "plan.json"}]);
    let package = json!({"docType": "evidence", "name": "e", "planRef": "plan.json", "content": contents, "output": "audit/package.json"});
    assert_includes(
        &server.call("hdf_author", package.clone()),
        json!({"docType": "evidence", "itemCount": 2}),
    );
    for (mode, checked) in [("checksums", json!(2)), ("completeness", json!(null))] {
        let verdict = server.call(
            "hdf_validate",
            json!({"source": "audit/package.json", "mode": mode, "strict": true}),
        );
        assert_includes(&verdict, json!({"valid": true, "checked": checked}));
    }
    let over_its_content =
        merged(package, json!({"output": "audit/web results.json", "overwrite": true}));
    assert_eq!(server.error("hdf_author", over_its_content)["code"], "PATH_DENIED");
}

#[test]
fn what_cannot_be_authored_is_refused_with_the_cause() {
    let mut server = Server::on_fixtures();
    let lasting = json!({"type": "waiver", "requirementId": "x", "status": "passed", "reason": "r", "expiresAt": FUTURE});
    for (arguments, code, cause) in [
        (json!({"docType": "results"}), json!(null), "\"results\""),
        (json!({"docType": "system"}), json!("SCHEMA_INVALID"), "components"),
        (
            json!({"docType": "plan", "content": [{"baselineRef": "a", "extra": 1}]}),
            json!("SCHEMA_INVALID"),
            "assessments.0.extra",
        ),
        (json!({}), json!(null), "content or source"),
        (json!({"content": [lasting], "source": "openvex.json"}), json!(null), "both"),
        (
            json!({"content": [lasting, merged(lasting.clone(), json!({"expiresAt": " "}))], "expiresAt": FUTURE}),
            json!("SCHEMA_INVALID"),
            "content[1] has no expiresAt",
        ),
        (json!({"source": "openvex.json"}), json!(null), "expiresAt"),
        (
            json!({"source": "openvex.json", "expiresAt": "next year"}),
            json!("SCHEMA_INVALID"),
            "next year",
        ),
        (
            json!({"source": "grype.json", "expiresAt": FUTURE}),
            json!("SCHEMA_INVALID"),
            "no actionable statements",
        ),
    ] {
        let error = server
            .error("hdf_author", merged(json!({"docType": "amendments", "name": "n"}), arguments));
        assert_eq!(error["code"], code, "{error}");
        assert_mentions(&error[if code.is_null() { "error" } else { "message" }], &[cause]);
    }
}
