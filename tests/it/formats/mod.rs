//! What is particular to each scanner format, one file a format.

mod nessus;
mod sarif;

use serde_json::{Value, json};

use crate::support::*;

/// Every requirement of a scan, with all that a query can show of it.
fn everything(scan: impl AsRef<[u8]>) -> Value {
    let folder = Folder::new();
    let fields = ["cwe", "cvss", "affectedPackages", "sourceLocation"];
    let arguments = json!({"source": "scan", "verbosity": "full", "fields": fields});
    let answer = folder.write("scan", scan).serve().call("hdf_query", arguments);
    assert_eq!(answer.get("valid"), None, "{answer}");
    answer
}

#[track_caller]
fn assert_refused(scan: impl AsRef<[u8]>, why: &[&str]) {
    let folder = Folder::new();
    let error = folder.write("scan", scan).serve().error("hdf_query", json!({"source": "scan"}));
    assert_eq!(error["code"], "SCHEMA_INVALID");
    assert_mentions(&error["message"], why);
}
