use serde_json::json;

use super::product::*;
use super::{assert_refused, everything};
use crate::support::*;

const ROWS: [&str; 3] = [
    "46-CVE-2022-1271 0.9 failed",
    "6412-redhat-RHEL8-high 0.7 failed",
    "49-CVE-2020-8203 0.5 failed",
];

#[test]
fn each_host_has_its_rows() {
    let converted = product(None, fixture_text("prisma.csv"));
    assert_eq!(verdicts(&converted), ROWS);
    assert_eq!(column(&converted["components"], "name"), ["web-01", "db-01"]);
    assert_includes(
        requirements(&converted)[2],
        json!({"tags": {"cve": ["CVE-2020-8203"]}, "cvss": [{"baseScore": 7.4}],
        "affectedPackages": [{"purl": "pkg:npm/lodash@4.17.15", "fixedInVersion": "4.17.19"}]}),
    );
}

#[test]
fn a_table_reads_alike_however_it_was_saved() {
    let table = fixture_text("prisma.csv");
    let (header, rows) = table.split_once('\n').unwrap();
    for saved in [
        format!("sep=;\n{}", table.replace(',', ";").replace("7.40", "7,40")),
        table.replace(',', "\t"),
        format!("\u{FEFF}{}", table.replace('\n', "\r\n")),
        format!("{}\n{rows}", header.to_uppercase().replace(' ', "_")),
        format!("Weekly export,,\n\n{header}\n,,,\n\n{rows}{header}\n"),
        table.replace(",\n", "\n"),
        table.replace(",46,", ",46.0,"),
        table.replace("by a ", "by a\n{ \"\"json\"\": 1 }\n"),
    ] {
        let converted = product(None, &saved);
        assert_eq!(verdicts(&converted), ROWS, "{saved}");
        assert_eq!(requirements(&converted)[2]["cvss"][0]["baseScore"], 7.4);
    }
    assert_mentions(&everything(table.replace("7.40", "#REF!"))["notice"], &["`CVSS` of 1 row"]);
    assert_eq!(verdicts(&product(None, header)), ["prisma-no-findings 0 notApplicable"]);
}

#[test]
fn a_damaged_table_is_refused_whole() {
    let table = fixture_text("prisma.csv");
    let cut_at = |text| &table[..table.find(text).unwrap()];
    assert_refused(cut_at("crafted"), &["line 2", "never closed"]);
    assert_refused(cut_at("lodash"), &["line 4", "cut short"]);
    assert_refused(cut_at(" is masked"), &["line 3", "cut short"]);
    assert_refused(table.replace("is masked", "is, alas, masked"), &["line 3", "more cells"]);
    assert_refused(format!("{table}Total,3,,,,,,,,,,,,\n"), &["line 5", "no finding"]);
    assert_refused(table.replace("Severity", "Risk"), &["`Severity`"]);
}

#[test]
#[ignore = "needs the corpus"]
fn a_real_export_keeps_each_row() {
    let scan = corpus_scan("prisma/sample.csv");
    let rows = scan.lines().skip(1).map(|row| {
        let cells: Vec<_> = row.split(',').collect();
        let id = if cells[2].is_empty() {
            [cells[3], cells[1], cells[5]].join("-")
        } else {
            [cells[3], cells[2]].join("-")
        };
        verdict(&json!(id), impact_of(&json!(cells[5])), "failed")
    });
    let (mut found, mut expected) = (verdicts(&product(None, &scan)), rows.collect::<Vec<_>>());
    found.sort();
    expected.sort();
    assert_eq!(found, expected);
}
