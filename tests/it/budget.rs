//! Answers far larger than a page. [`Server::call`] holds each reply against its ceiling.

use serde_json::{Value, json};

use crate::support::*;

fn many_baselines(count: usize) -> Value {
    let baseline = |n| json!({"name": format!("host-{n:04}"), "requirements": [failed(&format!("V-{n}"), json!({}))]});
    let components: Value = (0..count)
        .map(|n| json!({"type": "host", "name": format!("host-{n:04}.example.com")}))
        .collect();
    json!({"baselines": (0..count).map(baseline).collect::<Value>(), "components": components})
}

#[test]
fn every_page_says_where_it_stands() {
    let (_folder, mut server) = Folder::serving(&many_baselines(300));
    let pages = server.pages("hdf_query", &json!({"source": "doc.json"}));
    let (last, count) = (pages.last().unwrap(), pages.len());
    assert!(
        count > 2 && pages.iter().all(|page| page["truncated"] == true && page["total"] == 300)
    );
    assert!(pages[0].to_string().len() > 7_000, "a page is nearly full");
    assert_mentions(
        &pages[0]["notice"],
        &[&format!("page 0 of {count} pages"), "Narrow", "page=1"],
    );
    assert_mentions(&last["notice"], &[&format!("last of pages 0 to {}", count - 1)]);
    let full = server.call("hdf_query", json!({"source": "doc.json", "verbosity": "full"}));
    assert_mentions(&full["notice"], &["verbosity=concise"]);
}

#[test]
fn a_row_larger_than_a_page_is_shortened_and_its_neighbours_are_not() {
    let wide: serde_json::Map<_, _> =
        (0..20_000).map(|n| (format!("key{n}"), json!([n]))).collect();
    for members in [
        json!({"title": "\u{1}é\"".repeat(30_000)}),
        json!({"tags": wide}),
        json!({"cwe": vec!["CWE-79"; 20_000]}),
    ] {
        let (_folder, mut server) = Folder::serving(&results([
            failed("before", json!({})),
            failed("large", members),
            failed("after", json!({})),
        ]));
        let pages = server.pages(
            "hdf_query",
            &json!({"source": "doc.json", "verbosity": "full", "fields": "cwe"}),
        );
        let rows: Value = pages.iter().map(|page| page["requirements"].clone()).collect();
        let large = json!({"id": "large", "status": "failed", "severity": "medium", "impact": 0.5, "shortened": true});
        assert_includes(
            &rows,
            json!([[{"id": "before", "shortened": null}], [large], [{"id": "after", "shortened": null}]]),
        );
        assert_mentions(&pages[1]["notice"], &["shortened"]);
        assert!(pages[1].to_string().len() > 20_000, "most of the page is used");
    }
}

#[test]
fn groups_and_sections_that_do_not_fit_can_all_be_fetched() {
    let (_folder, mut server) = Folder::serving(&many_baselines(400));
    let names: Vec<_> = (0..400).map(|n| format!("host-{n:04}")).collect();
    let groups = server.gather(
        "hdf_compliance",
        &json!({"source": "doc.json", "groupBy": "baseline"}),
        "/groups",
    );
    assert_eq!(column(&groups, "group"), names);
    let inspect = json!({"source": "doc.json"});
    assert_eq!(
        column(&server.gather("hdf_inspect", &inspect, "/structure/baselines"), "name"),
        names
    );
    assert_eq!(
        server
            .gather("hdf_inspect", &inspect, "/structure/components/names")
            .as_array()
            .unwrap()
            .len(),
        400
    );
}

#[test]
fn threshold_failures_are_paged_and_the_verdict_is_on_every_page() {
    let (_folder, mut server) = Folder::serving(&many_baselines(30));
    let missing: Vec<_> = (0..400).map(|n| format!("gone-{n}")).collect();
    let threshold = json!({"inline": {"passed.high.controls": missing, "failed.total.max": 0}});
    let arguments = json!({"source": "doc.json", "threshold": threshold, "groupBy": "baseline"});
    for page in server.pages("hdf_compliance", &arguments) {
        assert_includes(&page["thresholdVerdict"], json!({"pass": false, "failureCount": 401}));
    }
    assert_eq!(
        server
            .gather("hdf_compliance", &arguments, "/thresholdVerdict/failures")
            .as_array()
            .unwrap()
            .len(),
        401
    );
    assert_includes(
        &server.gather("hdf_compliance", &arguments, "/thresholdVerdict/offenders"),
        json!([{"failure": 400, "count": 30}]),
    );
}

#[test]
fn long_lists_of_sources_fit() {
    let mut server = Server::on_fixtures();
    let answer = server.call("hdf_query", json!({"sources": vec!["results.json"; 600]}));
    assert_eq!(answer["total"], 3600);
    assert_mentions(&answer["notice"], &["All 600 sources are counted", "about"]);

    let few_failures = [vec!["missing.json"], vec!["results.json"; 100]].concat();
    for page in server.pages("hdf_aggregate", &json!({"sources": few_failures})) {
        assert_includes(
            &page,
            json!({"sourceCount": 100, "aggregate": {"total": 600}, "failures": [{"index": 0}]}),
        );
    }
    let many_failures = json!({"sources": (["missing.json", "results.json"].repeat(200))});
    for list in ["/failures", "/perSource"] {
        assert_eq!(
            server.gather("hdf_aggregate", &many_failures, list).as_array().unwrap().len(),
            200
        );
    }
}

#[test]
fn the_longest_path_with_the_worst_errors_still_fits() {
    let name = format!("{}doc.json", "./".repeat(505));
    let key = "\u{1}".repeat(5_000);
    let baseline = json!({"name": "x", "labels": {&key: 1}, "requirements": [failed(&key, json!({"severity": key, "title": key}))]});
    let (_folder, mut server) = Folder::serving(&json!({"baselines": vec![baseline; 50]}));
    for tool in ["hdf_open", "hdf_inspect", "hdf_query", "hdf_compliance"] {
        assert_eq!(server.call(tool, json!({"source": name}))["valid"], false);
    }
    assert_eq!(
        server.error("hdf_open", json!({"source": "\u{1}".repeat(100_000)}))["code"],
        "PATH_DENIED"
    );
}
