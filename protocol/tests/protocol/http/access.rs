use hdf_mcp_protocol::http::{AllowedHosts, BearerToken, Options};

use super::Running;
use super::wire::{HEALTH, PING, head, post};

fn status(server: &Running, lines: &str) -> u16 {
    server.ask(format!("GET /health HTTP/1.1\r\n{lines}\r\n")).status
}

fn allowing(list: &str) -> Running {
    Running::with(Options { hosts: AllowedHosts::parse(list).unwrap(), ..Options::default() })
}

#[test]
fn a_host_is_compared_whole_and_without_case() {
    let server = Running::new();
    for host in ["localhost", "LocalHost:80", "127.0.0.1:8789", "[::1]", "[0:0::1]:1"] {
        assert_eq!(status(&server, &format!("Host: {host}\r\n")), 200, "{host}");
    }
    for host in [
        "",
        "other.test",
        "localhost.other.test",
        "notlocalhost",
        "localhost:80@other.test",
        "other.test@localhost",
        "localhost:99999",
        "localhost:+80",
        "127.0.0.10",
        "::1",
        "localhost\r\nHost: localhost",
    ] {
        assert_eq!(status(&server, &format!("Host: {host}\r\n")), 403, "{host}");
    }
    assert_eq!(status(&server, ""), 403);
}

#[test]
fn a_target_that_is_a_whole_url_has_its_host_checked_too() {
    let server = Running::new();
    let status = |url| server.ask(HEALTH.replace("/health", url)).status;
    assert_eq!(status("http://localhost:1/health?probe"), 200);
    assert_eq!(status("http://other.test/health"), 403);
}

#[test]
fn an_origin_has_to_be_an_allowed_host() {
    let server = Running::new();
    let from = |origin| status(&server, &format!("Host: localhost\r\nOrigin: {origin}\r\n"));
    assert_eq!(["http://localhost:3000", "https://[::1]"].map(from), [200; 2]);
    for origin in [
        "null",
        "",
        "localhost",
        "file://localhost",
        "http://other.test",
        "http://localhost.other.test",
        "http://localhost/path",
        "http://localhost\r\nOrigin: http://other.test",
    ] {
        assert_eq!(from(origin), 403, "{origin}");
    }
}

#[test]
fn a_list_replaces_the_default_and_may_name_ports() {
    let server = allowing(" HDF.test , api.test:8443,fd00::1,");
    let to = |host| status(&server, &format!("Host: {host}\r\n"));
    assert_eq!(["hdf.test", "hdf.test:1", "api.test:8443", "[fd00::1]:80"].map(to), [200; 4]);
    assert_eq!(["localhost", "api.test", "api.test:443"].map(to), [403; 3]);
    assert_eq!(
        [",", "*.test", "https://hdf.test", "a b"].map(AllowedHosts::parse),
        [const { None }; 4]
    );
}

#[test]
fn a_star_accepts_every_host_but_no_further_origin() {
    let server = allowing("*,app.test");
    assert_eq!(status(&server, "Host: other.test\r\n"), 200);
    assert_eq!(status(&server, "Host: other.test\r\nOrigin: https://app.test\r\n"), 200);
    assert_eq!(status(&server, "Host: other.test\r\nOrigin: http://other.test\r\n"), 403);
    assert_eq!(status(&server, ""), 403);
}

#[test]
fn the_token_is_demanded_before_the_body_and_on_every_request() {
    let options = Options { token: BearerToken::new("sesame"), ..Options::default() };
    assert!(!format!("{options:?}").contains("sesame"));
    let server = Running::with(options);
    for wrong in
        ["Bearer sesam", "Bearer sesame1", "Bearer SESAME", "Bearer", "Basic sesame", "sesame"]
    {
        let line = format!("Authorization: {wrong}");
        let answer = server.ask(head(&[&line, "Content-Length: 9", "Expect: 100-continue"]));
        assert_eq!((answer.status, answer.header("WWW-Authenticate")), (401, Some("Bearer")));
    }

    let mut wire = server.connect();
    assert_eq!(wire.ask(HEALTH).status, 200);
    assert_eq!(wire.ask(post(&["authorization: bearer  sesame"], PING)).status, 200);
    assert_eq!(wire.ask(post(&[], PING)).status, 401);
}
