//! `hdf mcp --http`. The tests in `protocol/` have the transport's finer points.

#[path = "../../protocol/tests/protocol/http/wire.rs"]
mod wire;

use std::io::{BufRead, BufReader, Read};
use std::net::{SocketAddr, TcpListener};
use std::path::Path;
use std::process::{Child, ChildStderr, Command, Stdio};
use std::sync::Barrier;
use std::thread;

use serde_json::{Value, json};

use self::wire::{HEALTH, PING, Wire, head, post};
use crate::support::*;

struct Listening {
    child: Child,
    log: BufReader<ChildStderr>,
    address: SocketAddr,
}

fn command(environment: &[(&str, &str)]) -> Command {
    let mut command = hdf();
    command.args(["mcp", "--http"]).env("MCP_BIND_ADDR", "127.0.0.1:0");
    command.envs(environment.iter().copied());
    command
}

impl Listening {
    fn start(root: &Path, environment: &[(&str, &str)]) -> Self {
        Self::spawn(command(environment).env("HDF_MCP_ROOT", root))
    }

    fn spawn(command: &mut Command) -> Self {
        let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
        let mut log = BufReader::new(child.stderr.take().unwrap());
        let address = log.by_ref().lines().find_map(|line| {
            line.ok()?.split_once("url=http://")?.1.split_once('/')?.0.parse().ok()
        });
        Self { child, log, address: address.expect("the server says where it listens") }
    }

    fn connect(&self) -> Wire {
        Wire::to(self.address)
    }
}

impl Drop for Listening {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}

#[track_caller]
fn request(wire: &mut Wire, method: &str, params: &Value) -> Value {
    let message = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
    wire.ask(post(&["MCP-Protocol-Version: 2025-11-25"], &message.to_string())).json()["result"]
        .take()
}

#[track_caller]
fn call(wire: &mut Wire, tool: &str, arguments: &Value) -> Value {
    request(wire, "tools/call", &json!({"name": tool, "arguments": arguments}))
}

#[test]
fn sixty_four_clients_at_once_get_what_stdio_answers() {
    let folder = Folder::with_fixtures(&["grype.json", "nessus.xml"]);
    let mut stdio = folder.serve();
    let mut question = |tool, path: &str| {
        let arguments = json!({"source": {"path": path}});
        (tool, arguments.clone(), stdio.call(tool, arguments))
    };
    let common = [question("hdf_query", "grype.json"), question("hdf_compliance", "nessus.xml")];
    let own = (0..64).map(|client| {
        let name = format!("{client}.json");
        folder.write_json(&name, &results([failed(&format!("only-{client}"), json!({}))]));
        question("hdf_query", &name)
    });
    let own: Vec<_> = own.collect();

    // The cache is too small for all of them, so they also evict each other.
    let server = Listening::start(folder.path(), &[("HDF_MCP_CACHE_BYTES", "64KB")]);
    let all_connected = Barrier::new(own.len());
    thread::scope(|scope| {
        for own in &own {
            let (mut wire, common, all_connected) = (server.connect(), &common, &all_connected);
            scope.spawn(move || {
                all_connected.wait();
                for (tool, arguments, expected) in common.iter().chain([own]).cycle().take(12) {
                    assert_eq!(call(&mut wire, tool, arguments)["structuredContent"], *expected);
                }
            });
        }
    });
}

#[test]
fn clients_that_open_one_cold_file_at_once_read_it_once_within_a_tight_budget() {
    let folder = Folder::new();
    let requirements = (0..20_000).map(|number| failed(&format!("rule-{number}"), json!({})));
    folder.write_json("scan.json", &results(requirements));
    // One reading takes more than half of this, so the others have to wait for it.
    let settings = [("HDF_MCP_WORK_BYTES", "32MB"), ("HDF_MCP_LOG_LEVEL", "debug")];
    let mut server = Listening::start(folder.path(), &settings);
    let all_connected = &Barrier::new(8);
    thread::scope(|scope| {
        for mut wire in [(); 8].map(|()| server.connect()) {
            scope.spawn(move || {
                all_connected.wait();
                let found = call(&mut wire, "hdf_query", &json!({"source": "scan.json"}));
                assert_eq!(found["structuredContent"]["total"], 20_000, "{found}");
            });
        }
    });
    server.child.kill().unwrap();
    let log = std::io::read_to_string(&mut server.log).unwrap();
    assert_eq!(log.matches("event=read ").count(), 1, "{log}");
}

#[test]
fn more_idle_and_slow_connections_than_there_are_seats_hold_up_nobody() {
    let server = Listening::start(&fixtures(), &[]);
    let stalls = [String::new(), head(&["Content-Length: 40"]) + "{", "POST /m".to_owned()];
    let mut stalled = Vec::new();
    for start in stalls.iter().cycle().take(300) {
        let mut wire = server.connect();
        wire.send(start);
        stalled.push(wire);
    }
    let mut unfinished = server.connect();
    unfinished.send(head(&[&format!("Content-Length: {}", PING.len())]));

    let query = json!({"source": {"path": "grype.json"}});
    assert_eq!(call(&mut server.connect(), "hdf_query", &query)["structuredContent"]["total"], 5);
    // The answer did not have to wait for that request to end or time out.
    assert_eq!(unfinished.ask(PING).status, 200);
    stalled[0].assert_closes();
}

#[test]
fn callers_share_the_cache_but_not_a_transcript() {
    let server = Listening::start(&fixtures(), &[]);
    let mut wire = server.connect();
    let converted = call(&mut wire, "hdf_convert", &json!({"source": {"path": "grype.json"}}));
    let by_handle = json!({"source": {"handle": converted["structuredContent"]["handle"]}});
    let found = call(&mut server.connect(), "hdf_query", &by_handle);
    assert_eq!(found["structuredContent"]["total"], 5, "{found}");
    let other_replica = Listening::start(&fixtures(), &[]);
    let missed = call(&mut other_replica.connect(), "hdf_query", &by_handle);
    assert_mentions(&missed["content"][0]["text"], &["CACHE_MISS"]);

    // Behind a proxy, the next request on this connection may be somebody else's.
    let read = request(&mut wire, "resources/read", &json!({"uri": "hdf://session/transcript"}));
    let transcript: Value =
        serde_json::from_str(read["contents"][0]["text"].as_str().unwrap()).unwrap();
    assert_includes(&transcript, json!({"calls": [], "totalCalls": 0}));
    assert_mentions(&transcript["notice"], &["Over HTTP"]);
}

#[test]
fn the_settings_decide_what_is_refused_and_no_token_is_logged() {
    let mut server = Listening::start(
        &fixtures(),
        &[
            ("MCP_AUTH_TOKEN", "right-Secret\n"),
            ("MCP_ALLOWED_HOSTS", "localhost,hdf.test"),
            ("HDF_MCP_MAX_SIZE", "1MB"),
            ("HDF_MCP_LOG_LEVEL", "debug"),
        ],
    );
    let token = "Authorization: Bearer right-Secret";
    let to_host = |host| post(&[token], PING).replace("localhost", host);
    for (request, status) in [
        (to_host("hdf.test:443"), 200),
        (to_host("other.test"), 403),
        (post(&[token, "Origin: https://hdf.test"], PING), 200),
        (post(&[token, "Origin: https://other.test"], PING), 403),
        (post(&["Authorization: Bearer wrong-Secret"], PING), 401),
        (post(&[], PING), 401),
        (HEALTH.to_owned(), 200),
        (post(&[token], &(" ".repeat(4 << 20) + PING)), 200),
        (post(&[token], &(" ".repeat(5 << 20) + PING)), 413),
        (post(&[token, "Content-Length: 2"], PING), 400),
        (post(&[token, "Transfer-Encoding: chunked"], PING), 400),
    ] {
        assert_eq!(server.connect().ask(&request).status, status, "{request:.200}");
    }

    server.child.kill().unwrap();
    let log = std::io::read_to_string(&mut server.log).unwrap();
    assert!(log.contains("401 Unauthorized") && !log.contains("Secret"), "{log}");
}

#[test]
fn a_request_past_a_limit_is_refused_within_a_cap_on_memory() {
    let server =
        Listening::spawn(capped_hdf().args(["mcp", "--http"]).env("MCP_BIND_ADDR", "127.0.0.1:0"));
    for (request, status, limit) in [
        (head(&["A: b"; 100]), 431, "100 headers"),
        (head(&[&format!("A: {}", "b".repeat(32 << 10))]), 431, "32768 bytes"),
        (head(&["Content-Length: 99999999999"]), 413, "56623104 bytes"),
        (head(&["Transfer-Encoding: chunked"]) + "ffffffffff\r\n", 413, "56623104 bytes"),
    ] {
        let answer = server.connect().ask(request);
        assert_eq!(answer.status, status);
        assert_mentions(&answer.json()["error"]["message"], &[limit]);
        assert_eq!(server.connect().ask(post(&[], PING)).status, 200);
    }
}

#[test]
fn health_says_what_keeps_the_server_from_answering() {
    let folder = Folder::new();
    let index = folder.path().join("kb");
    let environment = [("HDF_KB_DIR", index.to_str().unwrap())];
    let health = |server: &Listening| {
        let answer = server.connect().ask(HEALTH);
        format!("{} {}", answer.status, answer.body)
    };

    let server = Listening::start(&folder.path().join("scans"), &environment);
    assert_eq!(health(&server), "503 HDF_MCP_ROOT is not a folder");
    folder.write("scans/a.json", "{}");
    assert_eq!(health(&server), "200 ok");

    if cfg!(feature = "knowledge") {
        folder.write("kb/format", "999");
        assert!(health(&server).starts_with("503 the knowledge index"));
        let without_knowledge = [environment[0], ("HDF_MCP_TOOLS", "read")];
        assert_eq!(health(&Listening::start(folder.path(), &without_knowledge)), "200 ok");
    }
}

#[test]
#[cfg(feature = "knowledge")]
fn health_says_that_helixdb_cannot_be_reached() {
    let folder = Folder::new();
    let index = folder.path().join("kb");
    let closed = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let closed = format!("http://{closed}");
    let health = || {
        let environment = [("HDF_KB_DIR", index.to_str().unwrap()), ("HELIX_URL", &closed)];
        let server = Listening::start(folder.path(), &environment);
        let answer = server.connect().ask(HEALTH);
        format!("{} {}", answer.status, answer.body)
    };
    assert_eq!(health(), "503 helix unavailable");

    let mut import = hdf();
    import.env("HDF_KB_DIR", &index).args(["kb", "import"]).arg(fixtures().join("feeds/cve.json"));
    assert!(import.output().unwrap().status.success());
    assert_eq!(health(), "200 helix unavailable; using the local copy");
}

#[test]
#[cfg(unix)]
fn a_signal_lets_the_request_under_way_finish_and_then_ends_the_process() {
    for signal in ["TERM", "INT"] {
        let mut server = Listening::start(&fixtures(), &[]);
        let (mut idle, mut busy) = (server.connect(), server.connect());
        assert_eq!(idle.ask(HEALTH).status, 200);
        busy.send(head(&[&format!("Content-Length: {}", PING.len()), "Expect: 100-continue"]));
        assert_eq!(busy.read_head().status, 100);

        let kill = format!("kill -{signal} {}", server.child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        idle.assert_closes();
        let answer = busy.ask(PING);
        assert_eq!((answer.status, answer.header("Connection")), (200, Some("close")));
        assert_eq!(server.child.wait().unwrap().code(), Some(0));
    }
}

#[test]
fn an_unsafe_or_unreadable_setting_stops_start_up_with_the_remedy() {
    let occupant = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = occupant.local_addr().unwrap().port();
    // The port is taken, so a server that wrongly tried to listen on it would end too.
    let (loopback, everywhere) = (format!("127.0.0.1:{port}"), format!("0.0.0.0:{port}"));
    let exposed = ("MCP_BIND_ADDR", everywhere.as_str());
    let token = ("MCP_AUTH_TOKEN", "Secret");
    for (environment, flag, code, remedy) in [
        (&[exposed][..], None, 2, "--no-auth"),
        (&[exposed, ("MCP_AUTH_TOKEN", " ")], None, 2, "set MCP_AUTH_TOKEN"),
        (&[exposed], Some("--no-auth"), 1, "cannot listen"),
        (&[exposed, token], None, 1, "cannot listen"),
        (&[token], Some("--no-auth"), 2, "leave one of them out"),
        (&[("MCP_AUTH_TOKEN", "a Secret")], None, 2, "without spaces"),
        (&[("MCP_BIND_ADDR", "8789")], None, 2, "127.0.0.1:8789"),
        (&[("MCP_ALLOWED_HOSTS", "*.test")], None, 2, "whole host names"),
    ] {
        let mut command = command(&[("MCP_BIND_ADDR", &loopback)]);
        let output = command.envs(environment.iter().copied()).args(flag).output().unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(code), "{environment:?}: {stderr}");
        assert!(stderr.contains(remedy) && !stderr.contains("Secret"), "{stderr}");
    }
}
