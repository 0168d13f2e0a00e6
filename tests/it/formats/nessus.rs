use std::fs;

use serde_json::json;

use super::{assert_refused, everything};
use crate::support::*;

fn fixture() -> String {
    fs::read_to_string(fixtures().join("nessus.xml")).unwrap()
}

fn report(hosts: &str) -> String {
    format!("<NessusClientData_v2><Report>{hosts}</Report></NessusClientData_v2>")
}

fn scan_of(items: &str) -> String {
    report(&format!("<ReportHost name='h'>{items}</ReportHost>"))
}

#[test]
fn plugin_and_compliance_items_and_a_clean_host() {
    let rows = json!([
        {"id": "156032", "title": "Log4j < 2.15.0", "status": "failed", "severity": "critical",
         "baseline": "Nessus Weekly", "cwe": ["CWE-502", "CWE-917"],
         "cvss": [{"version": "3.1", "baseScore": 10, "source": "CVE-2021-44228"}],
         "tags": {"cve": ["CVE-2021-44228", "CVE-2021-45046"], "nist": ["RA-5", "SI-2"]}},
        {"id": "22964", "status": "notApplicable", "impact": 0, "tags": {"nist": ["CM-8"]}},
        {"id": "V-100", "title": "Root may not log in over SSH", "status": "failed", "severity": "high",
         "tags": {"cci": ["CCI-000770"], "nist": ["IA-2 (5)"], "stig_id": "SHOP-00-000100"}},
        {"id": "21157", "status": "passed", "severity": "medium"},
        {"id": "nessus-no-findings", "status": "notApplicable"},
    ]);
    assert_includes(
        &everything(fixture()),
        json!({"convertedFrom": "nessus", "requirements": rows}),
    );
}

#[test]
fn a_compliance_result_decides_the_status_whatever_the_severity() {
    for (outcome, status) in [
        ("PASSED", "passed"),
        ("FAILED", "failed"),
        ("WARNING", "notReviewed"),
        ("ERROR", "error"),
        ("NOVEL", "failed"),
    ] {
        let result = format!("<cm:compliance-result>{outcome}</cm:compliance-result>");
        let reference = "<cm:compliance-reference>CAT|III</cm:compliance-reference>";
        let items = format!(
            "<ReportItem pluginID='1' severity='0'>{result}</ReportItem>\
             <ReportItem pluginID='1' severity='3'>{result}{reference}</ReportItem>"
        );
        assert_includes(
            &everything(scan_of(&items))["requirements"],
            json!([{"status": status, "impact": 0.5}, {"status": status, "impact": 0.3}]),
        );
    }
}

#[test]
fn an_item_with_little_in_it_stays_open() {
    let items = "<ReportItem pluginID='1'/>\
        <ReportItem pluginID='2'><risk_factor>High</risk_factor></ReportItem>\
        <ReportItem pluginID='3' severity='1'><cvss_score_source>CVE-2004-1</cvss_score_source>\
        <cvss_base_score>2.6</cvss_base_score><cvss_vector>CVSS2#AV:N/AC:H/Au:N</cvss_vector></ReportItem>";
    let rows = json!([
        {"status": "failed", "impact": 0.5, "tags": {"severity_rating": "unrated"}},
        {"status": "failed", "impact": 0.7},
        {"impact": 0.3, "cvss": [{"version": "2.0", "baseScore": 2.6, "baseVector": "AV:N/AC:H/Au:N"}]},
    ]);
    assert_includes(&everything(scan_of(items))["requirements"], rows);
}

#[test]
fn a_report_without_hosts_is_not_clean() {
    let answer = everything(report(""));
    assert_includes(
        &answer["requirements"],
        json!([{"id": "nessus-scan-errors", "status": "error"}]),
    );
    assert_mentions(&answer["notice"], &["no hosts"]);
}

#[test]
fn a_broken_report_is_refused_whole() {
    let whole = fixture();
    let cut = &whole[..whole.find("</ReportHost>").unwrap()];
    assert_refused(cut, &[&format!("line {}", cut.lines().count()), "truncated"]);
    assert_refused(format!("<!DOCTYPE r [<!ENTITY e 'x'>]>{}", report("")), &["declares entities"]);
    assert_refused(scan_of("\n<ReportItem severity='4'/>"), &["line 2", "pluginID"]);
    let stray = "<ReportItem pluginID='1'/><ReportHost name='h'/>";
    assert_refused(report(stray), &["conversion lost findings"]);
}

#[test]
fn the_way_the_file_was_saved_changes_nothing() {
    let windows = format!("\u{FEFF}{}", fixture().replace('\n', "\r\n"));
    let utf16: Vec<_> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(everything(utf16)["requirements"], everything(fixture())["requirements"]);
}

#[test]
#[ignore = "needs the corpus"]
fn real_reports_keep_each_item_s_id_and_severity() {
    let root = corpus().join("scans/nessus");
    let mut server = Server::start(&root, &[]);
    for file in ["many-vuln.nessus", "sample.nessus"] {
        let text = fs::read_to_string(root.join(file)).unwrap();
        let items: Vec<_> = text.split("<ReportItem ").skip(1).collect();
        let attribute = |item: &str, name| {
            item.split_once(&format!("{name}=\"")).unwrap().1.split('"').next().unwrap().to_owned()
        };
        for (number, severity) in (0..).zip(["informational", "low", "medium", "high", "critical"])
        {
            let mut expected: Vec<_> = (items.iter())
                .filter(|item| attribute(item, "severity") == number.to_string())
                .map(|item| attribute(item, "pluginID"))
                .collect();
            let status = if number == 0 { "notApplicable" } else { "failed" };
            let mut found = server.ids(file, json!({"severity": severity, "status": status}));
            expected.sort();
            found.sort();
            assert_eq!(found, expected, "{file} {severity}");
        }
        let with_cve = items.iter().filter(|item| item.contains("<cve>")).count();
        assert_eq!(server.ids(file, json!({"tag": "cve:CVE-*"})).len(), with_cve, "{file}");
    }
}
