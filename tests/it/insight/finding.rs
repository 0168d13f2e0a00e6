use serde_json::{Value, json};

use crate::support::*;

#[test]
fn a_finding_has_its_failures_and_who_decided_on_it() {
    let descriptions =
        json!([{"label": "fix", "data": "Do this."}, {"label": "default", "data": "What."}]);
    let overrides =
        [json!({"status": "passed", "expiresAt": PAST}), json!({"status": "notApplicable"})];
    let members = json!({"descriptions": descriptions, "statusOverrides": overrides.map(waiver), "code": "secret source"});
    let requirement = merged(requirement("V-1", 0.7, &["passed", "failed", "error"]), members);
    let (_folder, mut server) = Folder::serving(&results([requirement]));
    let answer = server.call("hdf_finding", json!({"source": "doc.json", "id": "V-1"}));
    let author = json!({"type": "email", "identifier": "isso@example.com"});
    let expected = json!({
        "status": "notApplicable", "description": "What.", "fix": "Do this.", "resultCount": 3, "code": null,
        "results": [{"status": "failed", "codeDesc": "test"}, {"status": "error"}],
        "overrides": [
            {"expired": true},
            {"type": "waiver", "appliedBy": author, "expiresAt": FUTURE, "expired": false, "reason": "why"},
        ],
    });
    assert_includes(&answer, expected);

    let source =
        server.call("hdf_finding", json!({"source": "doc.json", "id": "V-1", "part": "code"}));
    assert_eq!(source["code"], "secret source");
    let error =
        server.error("hdf_finding", json!({"source": "doc.json", "id": "V-1", "pointer": "/a"}));
    assert_mentions(&error["error"], &["no JSON"]);
}

#[test]
fn index_picks_among_repeats_and_a_pointer_narrows_the_record() {
    let mut server = Server::on_fixtures();
    let ask =
        |more| merged(json!({"source": "grype.json", "id": "CVE-2023-0286", "part": "code"}), more);
    let scan = read_json(fixtures().join("grype.json"));
    for index in [0, 1] {
        let record = &scan["matches"][index + 1];
        let whole = server.call("hdf_finding", ask(json!({"index": index})));
        assert_eq!((&whole["code"], &whole["matches"]), (record, &json!(2)));
        let part =
            server.call("hdf_finding", ask(json!({"index": index, "pointer": "/artifact/name"})));
        assert_eq!(part["code"], record["artifact"]["name"]);
    }
    for (mistake, advice) in [
        (json!({"index": 2}), "0 to 1"),
        (json!({"index": -1}), "0 to 1"),
        (json!({"pointer": "/artifact/nom"}), "\"name\""),
        (json!({"id": "CVE-1999-0001"}), "hdf_query"),
    ] {
        assert_mentions(&server.error("hdf_finding", ask(mistake))["nextCall"], &[advice]);
    }
}

#[test]
fn texts_of_any_length_come_whole_over_the_pages() {
    let long = |seed: &str| format!("{seed} \"é\u{1}\\\n").repeat(1_500);
    let record = json!({"a/b": long("record"), "list": [1, 2]});
    let requirement = failed(
        "long",
        json!({
            "title": long("title"),
            "descriptions": [{"label": "default", "data": long("what")}, {"label": "fix", "data": long("how")}],
            "results": [{"status": "failed", "codeDesc": long("test"), "message": long("said"), "startTime": PAST}],
            "code": record.to_string(),
            "statusOverrides": [waiver(json!({"status": "failed", "reason": long("why")}))],
        }),
    );
    let (_folder, mut server) = Folder::serving(&results([requirement]));
    let join = |parts: &[Value], name: &str| -> String {
        parts.iter().filter_map(|part| part[name].as_str()).collect()
    };
    let ask = |more| merged(json!({"source": "doc.json", "id": "long"}), more);

    let pages = server.pages("hdf_finding", &ask(json!({})));
    assert_eq!([join(&pages, "description"), join(&pages, "fix")], [long("what"), long("how")]);
    let results = server.gather("hdf_finding", &ask(json!({})), "/results");
    let results = results.as_array().unwrap();
    assert_eq!([join(results, "codeDesc"), join(results, "message")], [long("test"), long("said")]);
    let overrides = server.gather("hdf_finding", &ask(json!({})), "/overrides");
    assert_eq!(join(overrides.as_array().unwrap(), "reason"), long("why"));

    let pages = server.pages("hdf_finding", &ask(json!({"part": "code"})));
    assert_eq!(serde_json::from_str::<Value>(&join(&pages, "code")).unwrap(), record);
    assert_mentions(&pages[0]["notice"], &["pointer", "\"list\""]);
    let pages = server.pages("hdf_finding", &ask(json!({"pointer": "/a~1b"})));
    assert_eq!(join(&pages, "code"), long("record"));
}
