//! What a gate prints.

use super::*;

fn pull_request() -> Folder {
    let folder = change(&[SQL, MD5], &[SQL, EVAL, ("debug", "note", "api.py", 30)]);
    folder.write_json("main/grype.json", &grype("shop:1", "2020-01-01", &[]));
    folder.write_json("pr/grype.json", &grype("shop:2", "2020-02-01", &["CVE-2021-23337"]));
    folder
}

#[test]
fn what_a_reviewer_reads() {
    let folder = pull_request();
    let printed = ["high", "high -f markdown", "critical -f markdown"]
        .map(|flags| gate(&folder, &format!("pr --base main --fail-on {flags}")).stdout);
    insta::assert_snapshot!(printed.join("\n=====\n\n"));
}

#[test]
fn each_finding_is_explained_in_its_own_words() {
    let folder = Folder::new();
    let mut scan = sarif("Lint", &[SQL, ("sql", "error", "db.py", 30)]);
    scan["runs"][0]["results"][1]["message"]["text"] = json!("The name reaches a query");
    let comment = gate(folder.write_json("code.sarif", &scan), "-f markdown").stdout;
    assert!(comment.contains("The name reaches a query | `db.py:30` |"), "{comment}");
    assert!(comment.contains("| `sql` Avoid sql | `db.py:12` |"), "{comment}");
}

#[test]
fn a_file_gets_what_would_be_printed_but_an_input_is_never_replaced() {
    let folder = pull_request();
    for format in ["text", "json", "markdown"] {
        let words = format!("pr --base main -f {format}");
        let run = gate(&folder, &format!("{words} -o out"));
        assert_eq!((run.code, &*run.stdout), (1, ""));
        assert!(run.stderr.contains("The gate fails. 3 new findings"), "{}", run.stderr);
        let written = std::fs::read_to_string(folder.path().join("out")).unwrap();
        assert_eq!(written, gate(&folder, &words).stdout);
    }
    let before = folder.snapshot();
    let run = gate(&folder, "pr --base main --fail-on none -o main/code.sarif");
    assert_eq!((run.code, folder.snapshot()), (1, before));
}

#[test]
#[cfg_attr(windows, ignore = "Windows allows no colon in a file's name")]
fn no_output_can_command_a_ci_runner() {
    let commands = " ::error::a\n::warning::b\r::notice::c ##[error]d ###vso[task.complete]e";
    let folder = Folder::new();
    let mut scan = results([failed(commands, json!({"title": format!("{commands}!")}))]);
    scan["baselines"][0]["statusMessage"] = json!(commands);
    folder.write_json("::error::##[error].json", &scan).write("##[error]empty.json", "");
    folder.write("none.yml", "failed: {total: {max: 0}}");
    for words in [
        "gate -T none.yml",
        "gate -f markdown -T none.yml",
        "gate --json",
        "search --debug",
        "search --json",
        "search --group-by rule",
        "search --group-by source",
        "query .",
    ] {
        let Run { stdout, stderr, .. } = run(hdf(), &folder, words);
        assert!(stdout.contains("##\\"), "{words}: {stdout}{stderr}");
        for line in [stdout, stderr].join("\n").split(['\n', '\r']) {
            let is_command = line.trim_start().starts_with("::")
                || line.contains("##[")
                || line.contains("##vso[");
            assert!(!is_command, "{words}: {line}");
        }
        if words.ends_with("--json") {
            let json: Value = serde_json::from_str(&run(hdf(), &folder, words).stdout).unwrap();
            assert_eq!(json["findings"][0]["id"], commands);
        }
    }
}

#[test]
fn scan_text_stays_text_in_a_comment() {
    let title = "<b>a</b> ![i](u) | @bob #1 :tada: $x$ www.example.com https://example.com `c`";
    let folder = Folder::new();
    folder.write_json("scan.json", &results([failed("a|`b", json!({"title": title}))]));
    let row = r"| medium | `a`\|\``b` \<b\>a\</b\> !\[i\](u) \| `@bob` `#1` `:tada:` `$x$` `www.example.com` `https://example.com` \`c\` |";
    let comment = gate(&folder, "-f markdown").stdout;
    assert!(comment.lines().any(|line| line == row), "{comment}");
}

#[test]
fn a_comment_on_20000_new_findings_fits_and_counts_the_rest() {
    let path = |number| format!("{}/{number}.py", "é|".repeat(100));
    let paths: Vec<_> = (0..21_000).map(path).collect();
    let flaws: Vec<_> = paths.iter().map(|path| ("sql", "error", path.as_str(), 7)).collect();
    let run = gate(&change(&flaws[20_000..], &flaws[..20_000]), "pr --base main -f markdown");
    assert_eq!(run.code, 1);
    assert!((60_000..=65_536).contains(&run.stdout.len()), "{}", run.stdout.len());
    assert!(run.stdout.starts_with("## ❌ The gate fails\n\n- 20000 new findings"));
    let (new, fixed) = run.stdout.split_once("### Fixed (1000)").unwrap();
    for (list, total) in [(new, 20_000), (fixed, 1_000)] {
        let shown = list.matches(".py:7` |").count();
        assert!(shown > 0 && list.contains(&format!("… and {} more.", total - shown)), "{shown}");
    }
}
