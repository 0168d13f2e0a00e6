use serde_json::json;

use super::product::*;
use super::{assert_refused, everything};
use crate::support::*;

#[test]
fn a_verified_finding_raises_its_pair() {
    let rows = json!([
        {"id": "Postgres PLAIN", "status": "failed", "severity": "high", "sourceLocation": {"ref": ".env", "line": 2}, "tags": {"nist": ["IA-5 (7)"]}},
        {"id": "AWS BASE64", "status": "failed", "severity": "medium", "sourceLocation": {"ref": "deploy.sh"}},
    ]);
    let lines = fixture_text("trufflehog.ndjson");
    let logged = format!("{lines}{}", json!({"level": "info-0", "msg": "finished scanning"}));
    for scan in [json!(values(&lines)).to_string(), logged, lines] {
        assert_includes(
            &everything(scan),
            json!({"convertedFrom": "trufflehog", "requirements": rows}),
        );
    }
}

#[test]
fn no_secret_reaches_the_product() {
    let text = product("trufflehog", fixture_text("trufflehog.ndjson")).to_string();
    assert!(text.contains("[redacted] was rejected"));
    for secret in ["swordfish", "tuna", "herring", "marlin", "pike", "RawV2"] {
        assert!(!text.contains(secret), "{secret}");
    }
}

#[test]
fn an_empty_file_is_clean_only_when_named() {
    assert_eq!(requirements(&product("trufflehog", ""))[0]["id"], "trufflehog-no-findings");
    let error =
        Folder::new().write("scan", "").serve().error("hdf_convert", json!({"source": "scan"}));
    assert_mentions(&error["message"], &["empty"]);
}

#[test]
fn a_log_alone_is_clean_only_if_the_scan_finished() {
    for (line, id) in [
        (json!({"level": "error", "msg": "cannot clone"}), "trufflehog-scan-errors"),
        (json!({"level": "info-0", "msg": "running source"}), "trufflehog-scan-errors"),
        (
            json!({"level": "info-0", "msg": "finished scanning", "chunks": 9, "verified_secrets": 1}),
            "trufflehog-scan-errors",
        ),
        (
            json!({"level": "info-0", "msg": "finished scanning", "chunks": 9}),
            "trufflehog-no-findings",
        ),
    ] {
        assert_eq!(requirements(&product("trufflehog", line.to_string()))[0]["id"], id);
    }
    assert_refused(fixture_text("trufflehog.ndjson") + "{}", &["DetectorName"]);
}

#[test]
#[ignore = "needs the corpus"]
fn a_real_scan_keeps_its_findings_and_loses_its_secrets() {
    let scan = corpus_scan("trufflehog/filesystem.ndjson");
    let (converted, findings) = (product("trufflehog", &scan), values(&scan));
    assert_eq!(results_with(&converted, "failed"), findings.len());
    assert_includes(
        requirement_of(&converted, "URI PLAIN"),
        json!({"impact": 0.5, "sourceLocation": {"ref": ".git/config", "line": 13}}),
    );
    for finding in findings {
        assert!(!converted.to_string().contains(finding["Raw"].as_str().unwrap()));
    }
}
