use serde_json::{Value, json};

use super::product::*;
use crate::support::*;

#[test]
fn a_list_of_hosts_has_a_baseline_for_each() {
    let host =
        |findings: Value| json!({"host": "b.example.com", "port": 80, "vulnerabilities": findings});
    let unreachable = json!([{"id": "000029", "msg": "Unable to connect to b.example.com:80."}]);
    let hosts =
        json!([fixture_json("nikto.json"), host(json!([])), host(unreachable), host(Value::Null)]);
    let converted = product(None, hosts.to_string());
    assert_eq!(
        verdicts(&converted),
        [
            "000024 0.5 failed",
            "999984 0.5 failed",
            "nikto-no-findings 0 notApplicable",
            "000029 0.5 error",
            "nikto-scan-errors 0.5 error"
        ]
    );
    assert_includes(
        &converted["baselines"][0]["requirements"],
        json!([
        {"tags": {"nist": ["AC-3"], "osvdb": "3092"}, "results": [{}, {}]}, {"tags": {"cve": ["CVE-2003-1418"]}}]),
    );
}

#[test]
#[ignore = "needs the corpus"]
fn a_real_report_keeps_each_test() {
    let (scan, converted) = corpus_product("nikto/zero.webappsecurity.json");
    let expected =
        items(&scan["vulnerabilities"]).map(|found| verdict(&found["id"], 0.5, "failed"));
    assert_eq!(verdicts(&converted), expected.collect::<Vec<_>>());
}
