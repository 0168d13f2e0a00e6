use serde_json::json;

use crate::support::*;

#[test]
fn the_aggregate_is_scored_from_the_summed_counts() {
    let answer = Server::on_fixtures()
        .call("hdf_aggregate", json!({"sources": ["results.json", "grype.json"]}));
    let per_source = json!([
        {"index": 0, "source": "results.json", "docType": "results", "total": 6, "compliance": 60},
        {"index": 1, "source": "grype.json", "convertedFrom": "grype", "total": 5, "compliance": 0},
    ]);
    assert_includes(
        &answer,
        json!({"sourceCount": 2, "perSource": per_source, "aggregate": {"total": 11, "compliance": 30}, "failures": null}),
    );
}

#[test]
fn a_status_filter_warns_that_compliance_means_nothing() {
    let arguments =
        json!({"sources": ["results.json", "grype.json"], "status": "passed", "nist": "SC-*"});
    let answer = Server::on_fixtures().call("hdf_aggregate", arguments);
    assert_includes(
        &answer,
        json!({"perSource": [{"total": 1}, {"total": 0}], "aggregate": {"total": 1, "compliance": 100}}),
    );
    assert_mentions(&answer["notice"], &["status filter"]);
}

#[test]
fn bad_sources_are_listed_with_their_codes_and_the_rest_are_counted() {
    let sources =
        json!(["missing.json", null, "results.json", "threshold.yml", {"handle": "junk"}]);
    let answer = Server::on_fixtures().call("hdf_aggregate", json!({"sources": sources}));
    let failures = json!([
        {"index": 0, "source": "missing.json", "code": "DOCUMENT_NOT_FOUND"},
        {"index": 1, "source": null},
        {"index": 3, "code": "WRONG_DOC_TYPE"},
        {"index": 4, "source": null},
    ]);
    assert_includes(
        &answer,
        json!({"sourceCount": 1, "perSource": [{"index": 2}], "failures": failures, "aggregate": {"total": 6}}),
    );
}

#[test]
fn when_nothing_loads_the_zeros_come_with_a_warning() {
    let answer = Server::on_fixtures().call("hdf_aggregate", json!({"sources": ["missing.json"]}));
    assert_includes(&answer, json!({"sourceCount": 0, "perSource": []}));
    assert_mentions(&answer["notice"], &["No source loaded"]);
}
