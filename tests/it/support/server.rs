use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use super::{fixtures, merged};

/// The binary, with none of the caller's settings.
pub fn hdf() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_hdf"));
    command.env_clear();
    // Without these, Windows has no sockets and no folder for temporary files.
    let needed = |name: &str| cfg!(windows) && ["SYSTEMROOT", "TEMP"].contains(&name);
    command.envs(std::env::vars().filter(|(name, _)| needed(&name.to_uppercase())));
    command
}

/// [`hdf`], which dies if it takes 1 GB of address space or two minutes of CPU time.
/// Only Linux can set those limits.
pub fn capped_hdf() -> Command {
    if !cfg!(target_os = "linux") {
        return hdf();
    }
    let script = r#"ulimit -v 1048576 && ulimit -t 120 && exec "$0" "$@""#;
    let mut command = Command::new("/bin/sh");
    // Each of glibc's further arenas reserves address space that it never uses.
    command.env_clear().env("MALLOC_ARENA_MAX", "1").args([
        "-c",
        script,
        env!("CARGO_BIN_EXE_hdf"),
    ]);
    command
}

/// A running `hdf mcp`.
pub struct Server {
    child: Child,
    replies: BufReader<ChildStdout>,
    next_id: u64,
}

impl Server {
    pub fn on_fixtures() -> Self {
        Self::start(&fixtures(), &[])
    }

    /// Makes this a client that is sent a gist as the text of each reply.
    pub fn with_gists(mut self) -> Self {
        let client = json!({"name": "claude-code", "version": "1"});
        self.request("initialize", json!({"protocolVersion": "2025-11-25", "clientInfo": client}));
        self
    }

    pub fn start(root: &Path, environment: &[(&str, &str)]) -> Self {
        Self::spawn(hdf().arg("mcp").env("HDF_MCP_ROOT", root).envs(environment.iter().copied()))
    }

    pub fn spawn(command: &mut Command) -> Self {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let replies = BufReader::new(child.stdout.take().unwrap());
        Self { child, replies, next_id: 0 }
    }

    /// Sends one line and reads one.
    pub fn exchange(&mut self, line: &[u8]) -> Value {
        self.child.stdin.as_mut().unwrap().write_all(&[line, b"\n"].concat()).unwrap();
        let mut reply = String::new();
        self.replies.read_line(&mut reply).unwrap();
        serde_json::from_str(&reply).expect("the server is alive and answers in JSON")
    }

    /// The whole JSON-RPC reply.
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.next_id += 1;
        let mut request = json!({"jsonrpc": "2.0", "id": self.next_id, "method": method});
        request["params"] = params;
        let reply = self.exchange(request.to_string().as_bytes());
        assert_eq!(reply["id"], self.next_id);
        reply
    }

    /// The `result` of a tool call.
    pub fn result(&mut self, tool: &str, arguments: Value) -> Value {
        let mut params = json!({"name": tool});
        params["arguments"] = arguments;
        let mut reply = self.request("tools/call", params);
        assert!(reply["result"].is_object(), "{reply}");
        reply["result"].take()
    }

    /// The payload of a call that has to succeed. Every one is held against its ceiling.
    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        let tokens = match tool {
            "hdf_open" => 1_000,
            _ if arguments["verbosity"] == "full" => 10_000,
            _ => 2_000,
        };
        let mut result = self.result(tool, arguments);
        assert!(result["isError"] != true, "{result}");
        let payload = result["structuredContent"].take();
        let bytes = payload.to_string().len();
        assert!(bytes <= tokens * 4, "{tool} answered with {bytes} bytes");
        payload
    }

    /// The JSON of a call that has to fail.
    #[track_caller]
    pub fn error(&mut self, tool: &str, arguments: Value) -> Value {
        let result = self.result(tool, arguments);
        assert!(result["isError"] == true && result.get("structuredContent").is_none(), "{result}");
        let text = result["content"][0]["text"].as_str().unwrap();
        let error: Value = serde_json::from_str(text).unwrap();
        assert!(
            text.len() <= 8_000 && error["nextCall"].as_str().is_some_and(|next| !next.is_empty()),
            "{error}"
        );
        error
    }

    /// Every page of an answer, by following `nextPage`.
    #[track_caller]
    pub fn pages(&mut self, tool: &str, arguments: &Value) -> Vec<Value> {
        let mut pages = vec![self.call(tool, arguments.clone())];
        while let Some(next) = pages.last().unwrap().get("nextPage") {
            assert_eq!(*next, pages.len());
            pages.push(self.call(tool, merged(arguments.clone(), json!({"page": next}))));
        }
        pages
    }

    /// One list of an answer, joined from all its pages.
    #[track_caller]
    pub fn gather(&mut self, tool: &str, arguments: &Value, pointer: &str) -> Value {
        let pages = self.pages(tool, arguments);
        pages
            .iter()
            .filter_map(|page| page.pointer(pointer)?.as_array())
            .flatten()
            .cloned()
            .collect()
    }

    /// The ids of all requirements that a query matches.
    #[track_caller]
    pub fn ids(&mut self, path: &str, filters: Value) -> Vec<String> {
        let rows = self.gather(
            "hdf_query",
            &merged(json!({"source": {"path": path}}), filters),
            "/requirements",
        );
        super::column(&rows, "id").into_iter().map(str::to_owned).collect()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        drop(self.child.stdin.take());
        let status = self.child.wait().unwrap();
        assert!(status.success() || std::thread::panicking(), "the server ended with {status}");
    }
}
