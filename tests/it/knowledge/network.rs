//! What real networks do to a sync: rate limits, interruptions, refusals, proxies and private authorities.

use std::process::{Command, Stdio};
use std::sync::Arc;

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use serde_json::{Value, json};

use super::mirror::{Answer, Mirror};
use super::sync::{mirror, run};
use super::{Index, feed, record, refusal, stderr};
use crate::support::*;

/// A mirror whose log names 200 records, of which all but the first 100 get this answer.
fn failing_after_100(answer: &Answer) -> Mirror {
    let mirror = mirror();
    let numbers: Vec<_> = (2000..2200).collect();
    mirror.serve("/deltaLog.json", json!([run(1, &numbers)]).to_string());
    serve_records(&mirror, 2000..2100);
    for number in 2100..2200 {
        mirror.answer(&format!("CVE-2026-{number}.json"), [answer.clone()]);
    }
    mirror
}

fn serve_records(mirror: &Mirror, numbers: std::ops::Range<u32>) {
    for id in numbers.map(|number| format!("CVE-2026-{number}")) {
        mirror.serve(&format!("{id}.json"), record(&id).to_string());
    }
}

fn count_requests(mirror: &Mirror, part: &str) -> usize {
    mirror.requests().iter().filter(|path| path.contains(part)).count()
}

/// How many of the first 100 records were asked for. Eight go at once, so the last four go with the
/// first that fail, and one that starts after a request for a pause is rightly never sent.
fn count_fetched(mirror: &Mirror) -> usize {
    let fetched = count_requests(mirror, "/CVE-2026-20");
    assert!((96..=100).contains(&fetched), "{fetched}");
    fetched
}

fn cve_health(index: &Index) -> Value {
    index.json(&["status"])["source_health"][0].take()
}

#[test]
fn a_rate_limit_stops_the_sync_at_once_and_leaves_the_feed_unfresh() {
    for (lines, when) in [
        ("Retry-After: 120", "in 120 s"),
        ("Retry-After: Fri, 01 Jan 2100 00:00:00 GMT", "after 2100-01-01T00:00:00Z"),
        ("Server: silent", "in 60 s"),
    ] {
        let mirror = failing_after_100(&Answer::Refused(429, lines));
        let index = Index::mirroring(&mirror.base);
        let output = index.kb(&["sync", "all"]);
        assert_eq!(output.status.code(), Some(1));
        let fetched = count_fetched(&mirror);
        let left = 200 - fetched;
        assert_mentions(&stderr(&output), &["429", when, &format!("Still to be fetched: {left}")]);
        assert!(count_requests(&mirror, "/CVE-2026-21") <= 4);
        // ASVS is on the host that asked for the pause, and CAPEC is not.
        assert_eq!((count_requests(&mirror, "ASVS"), count_requests(&mirror, "capec")), (0, 1));
        assert_includes(&cve_health(&index), json!({"records": fetched, "freshness": "unknown"}));

        serve_records(&mirror, 2100..2200);
        assert_eq!(
            index.server().call("sync_cves", json!({"limit": 999}))["changed_records"],
            left
        );
        assert_includes(&cve_health(&index), json!({"records": 200, "freshness": "fresh"}));
    }
}

#[test]
fn server_errors_or_a_proxy_s_pages_leave_the_feed_unfresh() {
    let page = Answer::Body(b"<html>Blocked</html>".to_vec());
    for (answer, good) in [(Answer::Refused(500, "A: b"), 3), (page, 1)] {
        let mirror = mirror();
        mirror.serve("/deltaLog.json", json!([run(1, &[2000, 2001, 2002, 2003])]).to_string());
        serve_records(&mirror, 2000..2000 + good);
        for number in 2000 + good..2004 {
            mirror.answer(&format!("CVE-2026-{number}.json"), [answer.clone()]);
        }
        let index = Index::mirroring(&mirror.base);
        assert_eq!(index.json(&["sync", "cve"])["skipped"], 4 - good);
        assert_includes(&cve_health(&index), json!({"records": good, "freshness": "unknown"}));
    }
}

#[test]
fn a_tool_that_is_stopped_keeps_its_records_and_the_feeds_age() {
    for (answer, cause, most_requests) in [
        (Answer::Refused(429, "Retry-After: 120"), "in 120 s", 4),
        (Answer::Refused(403, "Server: silent"), "403", 20),
    ] {
        let mirror = failing_after_100(&answer);
        let index = Index::mirroring(&mirror.base);
        index.import([fixtures().join("feeds/cve.json")]);
        let then = cve_health(&index)["latest_retrieved_at"].take();
        let message = refusal(&mut index.server(), "backfill_cves", &json!({}), -32603);
        let fetched = count_fetched(&mirror);
        assert_mentions(&message, &[cause, &format!("kept: {fetched}.")]);
        assert!(count_requests(&mirror, "/CVE-2026-21") <= most_requests);
        assert_includes(
            &cve_health(&index),
            json!({"records": fetched + 1, "latest_retrieved_at": then}),
        );
    }
}

#[test]
fn a_killed_sync_keeps_what_it_committed_and_the_next_fetches_only_the_rest() {
    let mirror = failing_after_100(&Answer::Stalled);
    let index = Index::mirroring(&mirror.base);
    let mut command = index.command();
    command.args(["kb", "sync", "cve"]).env("HDF_KB_TIMEOUT", "600").stdout(Stdio::null());
    let mut writer = command.spawn().unwrap();
    while count_requests(&mirror, "/CVE-2026-21") == 0 {
        assert!(writer.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    writer.kill().and_then(|()| writer.wait()).unwrap();
    assert_includes(&cve_health(&index), json!({"records": 64, "freshness": "unknown"}));
    serve_records(&mirror, 2100..2200);
    assert_eq!(index.json(&["sync", "cve"])["loaded"]["cve"], 136);
}

#[test]
fn an_unreadable_or_oversized_record_is_counted_and_does_not_stay_in_the_queue() {
    let mirror = mirror();
    let index = Index::mirroring(&mirror.base);
    mirror.serve("/2026/1xxx/CVE-2026-1003.json", "{");
    mirror.serve("/2026/1xxx/CVE-2026-1004.json", vec![b' '; 11 << 20]);
    for (loaded, skipped) in [(2, 2), (0, 2), (0, 0)] {
        assert_includes(
            &index.json(&["sync", "cve"]),
            json!({"loaded": {"cve": loaded}, "skipped": skipped, "errors": []}),
        );
    }
}

#[test]
fn the_log_comes_gzipped_and_only_when_it_has_changed() {
    let mirror = mirror();
    let index = Index::mirroring(&mirror.base);
    let sync = || index.json(&["sync", "cve", "--limit", "2"])["loaded"]["cve"].take();
    let serve = |etag, runs: Value| {
        mirror.answer("/deltaLog.json", [Answer::Tagged(etag, runs.to_string().into())]);
    };
    serve("\"one\"", json!([run(1, &[1001, 1002, 1003])]));
    assert_eq!(sync(), 2);
    // This log cannot be read, so the sync passes only if it is not sent.
    serve("\"one\"", json!("unsent"));
    assert_eq!(sync(), 1);
    serve("\"two\"", json!([run(2, &[1004]), run(1, &[1001])]));
    assert_eq!(sync(), 1);
    assert_eq!(mirror.requests_with("Accept-Encoding: gzip"), mirror.requests());
}

#[test]
fn a_gzipped_body_is_limited_by_what_it_unpacks_to() {
    let mirror = Mirror::start();
    mirror.answer("_en.csv", [Answer::Tagged("\"one\"", vec![0; 11 << 20])]);
    let output = Index::mirroring(&mirror.base).kb(&["sync", "asvs"]);
    assert_mentions(&stderr(&output), &["larger than 10 MB"]);
}

#[test]
fn kev_comes_from_cisas_mirror_when_its_site_refuses() {
    let mirror = Mirror::start();
    let index = Index::mirroring(&mirror.base);
    mirror.answer("/feeds/known_exploited_vulnerabilities.json", [Answer::Refused(403, "A: b")]);
    assert_mentions(&stderr(&index.kb(&["sync", "kev"])), &["403", "cisagov/kev-data", "404"]);
    mirror.serve("/cisagov/kev-data/main/known_exploited_vulnerabilities.json", feed("kev.json"));
    assert!(index.json(&["sync", "kev"])["loaded"]["kev"].as_u64() > Some(0));
    mirror.serve("/feeds/known_exploited_vulnerabilities.json", "<html>Access denied</html>");
    assert!(index.json(&["sync", "kev"])["loaded"]["kev"].as_u64() > Some(0));
}

#[test]
fn the_right_proxy_is_used_and_an_unusable_one_is_never_bypassed() {
    let (direct, chosen, other) = (mirror(), mirror(), mirror());
    let index = Index::mirroring(&direct.base);
    let sync = |variables: &[(&str, &str)]| {
        index.command().args(["kb", "sync", "epss"]).envs(variables.to_vec()).output().unwrap()
    };
    let seen = || [&direct, &chosen, &other].map(|mirror| mirror.requests().len());
    assert!(sync(&[("ALL_PROXY", &other.base), ("HTTPS_PROXY", &chosen.base)]).status.success());
    assert_eq!(seen(), [0, 1, 0]);

    let [socks, unknown] = ["socks5://me:hunter2@", "ftp://me:hunter2@"]
        .map(|start| other.base.replace("http://", start));
    for (name, value, cause) in [("ALL_PROXY", &socks, "SOCKS"), ("HTTP_PROXY", &unknown, "is not")]
    {
        let message = stderr(&sync(&[(name, value)]));
        assert_mentions(&message, &[name, cause]);
        assert!(!message.to_string().contains("hunter2"));
    }
    assert_eq!(seen(), [0, 1, 0]);
    assert!(sync(&[("ALL_PROXY", &socks), ("no_proxy", "a, 127.0.0.1")]).status.success());
    assert_eq!(seen(), [1, 1, 0]);
}

#[test]
#[cfg_attr(windows, ignore = "needs openssl")]
fn a_private_authority_is_trusted_from_the_system_or_a_file_and_otherwise_named() {
    let folder = tempfile::TempDir::new().unwrap();
    let arguments = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=mirror \
        -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE \
        -keyout key -out authority.pem";
    let made =
        Command::new("openssl").args(arguments.split(' ')).current_dir(&folder).output().unwrap();
    assert!(made.status.success(), "{}", stderr(&made));
    let authority = folder.path().join("authority.pem");
    #[expect(deprecated, reason = "it is the only provider that is built")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let config = rustls::ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(
            vec![CertificateDer::from_pem_file(&authority).unwrap()],
            PrivateKeyDer::from_pem_file(folder.path().join("key")).unwrap(),
        );
    let mirror = Mirror::with_tls(config.unwrap());
    mirror.serve("current.csv.gz", feed("epss.csv"));
    let index = Index::mirroring(&mirror.base);
    let sync = |name: &str, path: &std::path::Path| {
        index.command().args(["kb", "sync", "epss"]).env(name, path).output().unwrap()
    };
    // A system without a store still has the built-in authorities, which do not know this one.
    let nothing = folder.path().join("nothing");
    assert_mentions(&stderr(&sync("SSL_CERT_DIR", &nothing)), &["not trusted", "HDF_KB_CA_FILE"]);
    assert_mentions(&stderr(&sync("HDF_KB_CA_FILE", &nothing)), &["HDF_KB_CA_FILE", "missing"]);
    for output in [sync("SSL_CERT_DIR", folder.path()), sync("HDF_KB_CA_FILE", &authority)] {
        assert!(output.status.success(), "{}", stderr(&output));
    }
}
