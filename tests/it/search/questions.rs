//! Everyday questions on real scans, each in one call and within its tokens. The answers are worked
//! out here from the raw files.

use std::collections::BTreeMap;
#[cfg(feature = "knowledge")]
use std::collections::BTreeSet;
use std::sync::LazyLock;

use super::*;

const MOST_TOKENS: usize = 600;

#[track_caller]
fn ask(server: &mut Server, tool: &str, arguments: Value, most_tokens: usize) -> Value {
    static TOKENIZER: LazyLock<tiktoken_rs::CoreBPE> =
        LazyLock::new(|| tiktoken_rs::o200k_base().unwrap());
    let answer = server.call(tool, arguments);
    let tokens = TOKENIZER.encode_ordinary(&answer.to_string()).len();
    std::io::Write::write_all(&mut std::io::stdout(), format!("{tokens} tokens\n").as_bytes())
        .unwrap();
    assert!(tokens <= most_tokens && answer.get("nextPage").is_none(), "{tokens} tokens: {answer}");
    answer
}

#[track_caller]
fn search(server: &mut Server, arguments: Value) -> Value {
    ask(server, "hdf_search", arguments, MOST_TOKENS)
}

fn scan(path: &str) -> Value {
    read_json(corpus().join("scans").join(path))
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

#[test]
#[ignore = "needs the corpus"]
fn code_scans() {
    let (codeql, semgrep) = (scan("sarif/codeql.sarif"), scan("semgrep/sast-report.json"));
    let folder = Folder::new();
    folder.write_json("codeql.sarif", &codeql).write_json("semgrep.json", &semgrep);
    let mut server = folder.serve();
    let results = list(&codeql["runs"][0]["results"]);
    let place = |result: &Value| result["locations"][0]["physicalLocation"].clone();

    let injections =
        ask(&mut server, "hdf_search", json!({"sources": "codeql.sarif", "cwe": "89"}), 200);
    let expected = results.iter().filter(|it| it["ruleId"] == "py/sql-injection").map(place);
    let expected = expected.map(
        |it| json!({"file": it["artifactLocation"]["uri"], "line": it["region"]["startLine"]}),
    );
    assert_includes(&json!(rows(&injections)), expected.collect());

    let count = |word| {
        list(&semgrep["results"]).iter().filter(|it| it["extra"]["severity"] == word).count()
    };
    let by_severity = search(&mut server, json!({"sources": "semgrep.json", "limit": 1}));
    assert_eq!(by_severity["total"], list(&semgrep["results"]).len());
    for (severity, word) in [("high", "ERROR"), ("medium", "WARNING"), ("low", "INFO")] {
        assert_eq!(json!(by_severity["bySeverity"][severity].as_u64().unwrap_or(0)), count(word));
    }

    let paths = results.iter().map(|it| place(it)["artifactLocation"]["uri"].clone());
    let mut counts = BTreeMap::<_, u64>::new();
    for path in paths.chain(list(&semgrep["results"]).iter().map(|it| it["path"].clone())) {
        *counts.entry(text(&path).to_owned()).or_default() += 1;
    }
    let busiest = search(&mut server, json!({"groupBy": "file", "limit": 3}));
    let (file, total) = groups(&busiest)[0];
    assert_eq!((counts[file], total), (total, *counts.values().max().unwrap()));
}

#[test]
#[ignore = "needs the corpus"]
fn a_fleet_of_checklists() {
    let checklist =
        std::fs::read_to_string(corpus().join("scans/ckl/small-overrides.ckl")).unwrap();
    let folder = Folder::new();
    let host = |number: usize| format!("web-{number:03}");
    for number in 0..120 {
        // V-257782 and V-257783 pass in the original. Every tenth host fails the first, and one both.
        let opened = usize::from(number % 10 == 0) + usize::from(number == 70);
        let own = checklist.replace("<HOST_NAME><", &format!("<HOST_NAME>{}<", host(number)));
        folder.write(&format!("fleet/{number}.ckl"), own.replacen("NotAFinding", "Open", opened));
    }
    let mut server = folder.serve();

    let worst = search(&mut server, json!({"groupBy": "target", "limit": 10}));
    assert_eq!(groups(&worst)[..2], [("web-070", 6), ("web-000", 5)]);
    assert_includes(&worst["groups"][1], json!({"compliance": 10}));
    assert_eq!(worst["total"], 120 * 4 + 13);

    let failing = search(&mut server, json!({"id": "V-257782", "groupBy": "target"}));
    assert_eq!(
        column(&failing["groups"], "name"),
        (0..120).step_by(10).map(host).collect::<Vec<_>>()
    );
}

#[test]
#[ignore = "needs the corpus"]
#[cfg(feature = "knowledge")]
fn images() {
    let (juice, alpine) = (scan("trivy/juice-shop-v12.json"), scan("grype/anchore_grype.json"));
    let mut copy = juice.clone();
    copy["ArtifactName"] = json!("billing:2");
    let folder = Folder::new();
    folder
        .write_json("juice.json", &juice)
        .write_json("billing.json", &copy)
        .write_json("alpine.json", &alpine);
    folder.write_json("goof.json", &scan("snyk/nodejs-goof-remote.json"));
    let index = tempfile::tempdir().unwrap();
    let catalogue = corpus().join("feeds/kev/known_exploited_vulnerabilities.json");
    assert!(
        hdf()
            .env("HDF_KB_DIR", index.path())
            .args(["kb", "import"])
            .arg(&catalogue)
            .output()
            .unwrap()
            .status
            .success()
    );
    let mut server =
        Server::start(folder.path(), &[("HDF_KB_DIR", index.path().to_str().unwrap())]);
    let flaws =
        list(&juice["Results"]).iter().filter_map(|it| it["Vulnerabilities"].as_array()).flatten();

    let affected = search(&mut server, json!({"id": "CVE-2015-9235", "groupBy": "target"}));
    assert_eq!(column(&affected["groups"], "name"), ["billing:2", text(&juice["ArtifactName"])]);

    let versions = json!({"sources": ["juice.json"], "package": "lodash", "groupBy": "package"});
    let lodash = flaws.filter(|it| it["PkgName"] == "lodash");
    let expected: BTreeSet<_> =
        lodash.map(|it| format!("lodash@{}", text(&it["InstalledVersion"]))).collect();
    let versions = search(&mut server, versions);
    assert_eq!(
        column(&versions["groups"], "name").into_iter().map(str::to_owned).collect::<BTreeSet<_>>(),
        expected
    );

    let exploited = search(&mut server, json!({"kev": true, "fields": "advisories"}));
    let catalogue = read_json(catalogue);
    assert!(!rows(&exploited).is_empty());
    for row in rows(&exploited) {
        let entries = list(&catalogue["vulnerabilities"]).iter();
        let own = entries.filter(|entry| list(&row["advisories"]).contains(&entry["cveID"]));
        assert_eq!(
            Some(text(&row["kevDue"])),
            own.map(|entry| text(&entry["dueDate"])).min(),
            "{row}"
        );
    }
    assert_eq!(search(&mut server, json!({"overdue": true}))["total"], exploited["total"]);

    let plan = json!({"sources": ["alpine.json"], "by": "package", "sort": "clears", "limit": 1});
    let best = ask(&mut server, "hdf_triage", plan, MOST_TOKENS);
    let mut fixable = BTreeMap::<_, usize>::new();
    for found in list(&alpine["matches"])
        .iter()
        .filter(|it| it["vulnerability"]["fix"]["versions"][0].is_string())
    {
        *fixable.entry(text(&found["artifact"]["name"])).or_default() += 1;
    }
    assert_eq!(best["items"][0]["clears"], *fixable.values().max().unwrap());
}

#[test]
#[ignore = "needs the corpus"]
fn half_a_year_of_weekly_scans() {
    let whole = scan("grype/anchore_grype.json");
    let matches = list(&whole["matches"]);
    let folder = Folder::new();
    // Each week brings three further matches and cures one. The last week is this one.
    let week = |number: usize| &matches[number..3 * number + 6];
    let today = jiff::Timestamp::now();
    for (number, hours_ago) in (0..26).zip((0..26).rev().map(|weeks: i64| weeks * 7 * 24)) {
        let mut scan =
            merged(whole.clone(), json!({"matches": week(number), "ignoredMatches": []}));
        scan["descriptor"]["timestamp"] =
            json!((today - jiff::SignedDuration::from_hours(hours_ago)).to_string());
        folder.write_json(
            &format!("{}/{number}.json", if number == 25 { "now" } else { "history" }),
            &scan,
        );
    }
    let mut server = folder.serve();
    let against_history = |extra| merged(json!({"sources": "now", "base": "history"}), extra);

    let is_high =
        |it: &&Value| ["High", "Critical"].contains(&text(&it["vulnerability"]["severity"]));
    let new = search(&mut server, against_history(json!({"state": "new", "minSeverity": "high"})));
    assert_eq!(new["total"], matches[78..81].iter().filter(is_high).count());

    // Week 20 is 35 days ago, and week 21 only 28.
    let old = search(&mut server, against_history(json!({"olderThan": 30, "limit": 5})));
    assert_eq!(old["total"], 3 * 20 + 6 - 25);

    let every_other_week = json!({"base": "history/*[13579].json", "groupBy": "date"});
    let trend = search(&mut server, against_history(every_other_week));
    let totals: Vec<_> = groups(&trend).iter().map(|&(_, total)| total).collect();
    assert_eq!(
        totals,
        (1..26).step_by(2).map(|number| week(number).len() as u64).collect::<Vec<_>>()
    );
}
