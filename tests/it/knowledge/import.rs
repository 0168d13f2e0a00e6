//! `hdf kb import`.

use std::io::Write;

use serde_json::json;

use super::{Index, feed, record, stderr, zipped};
use crate::support::*;

#[test]
fn every_feed_is_told_by_its_content_however_it_is_packed() {
    for name in
        ["cve.json", "cwe.xml", "capec.xml", "attack.json", "asvs.csv", "kev.json", "epss.csv"]
    {
        let (index, bytes) = (Index::empty(), feed(name));
        let plain = index.import([index.file("download", &bytes)]);
        assert!(
            plain["loaded"][name.split('.').next().unwrap()].as_u64() > Some(0),
            "{name}: {plain}"
        );

        let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        gzip.write_all(&bytes).unwrap();
        let zip = zipped([(name.to_owned(), bytes.clone())]);
        let from_windows =
            format!("\u{FEFF}{}", String::from_utf8(bytes).unwrap().replace('\n', "\r\n"));
        for packed in [
            gzip.finish().unwrap(),
            zipped([("inner.zip".to_owned(), zip.clone())]),
            zip,
            from_windows.into_bytes(),
        ] {
            assert_eq!(index.import([index.file("download", packed)]), plain, "{name}");
        }
    }
}

#[test]
fn a_bad_file_is_named_and_costs_the_index_nothing() {
    let index = Index::of_fixtures();
    let before = index.json(&["status"]);
    let cwe = feed("cwe.xml");
    for bytes in [
        &b""[..],
        b"{}",
        b"PK\x03\x04",
        b"\x1F\x8B",
        b"<Weakness_Catalog/>",
        &cwe[..cwe.len() / 2],
        b"cve,epss,percentile\nCVE-2020-1000,7,1\n",
    ] {
        let output = index.kb(&["import", &index.file("bad", bytes)]);
        assert_eq!(output.status.code(), Some(1));
        assert_mentions(&stderr(&output), &["file:bad cannot be used"]);
        assert_eq!(index.json(&["status"]), before);
    }
}

#[test]
fn a_new_edition_drops_what_was_withdrawn() {
    let index = Index::of_fixtures();
    index.import([index.file(
        "cwe.xml",
        String::from_utf8(feed("cwe.xml")).unwrap().replace("ID=\"798\"", "ID=\"799\""),
    )]);
    let mut server = index.server();
    assert_eq!(server.error("get_rule", json!({"id": "CWE-798"}))["code"], "NOT_INDEXED");
    assert_eq!(server.call("index_status", json!({}))["knowledge_total"], 8);
}

#[test]
fn a_rejection_removes_a_record_and_an_older_copy_does_not_bring_it_back() {
    let index = Index::of_fixtures();
    let mut rejected = record("CVE-2021-44228");
    rejected["cveMetadata"] = merged(
        rejected["cveMetadata"].take(),
        json!({"state": "REJECTED", "dateUpdated": "2025-06-01T00:00:00"}),
    );
    index.import([index.file("rejected.json", rejected.to_string())]);
    index.import([fixtures().join("feeds/cve.json")]);
    assert_eq!(index.json(&["status"])["records"], 0);
    for query in ["CVE-2021-44228", "log4shell", "logging"] {
        assert_eq!(index.json(&["search", query])["count"], 0, "{query}");
    }
}
