//! A scripted client of the stand-in service.

use hdf_mcp_protocol::{Connection, ContentMode, serve_lines};
use serde_json::{Value, json};

use crate::stand_in::StandIn;

pub const MODERN: &str = "2026-07-28";
pub const NEWEST_LEGACY: &str = "2025-11-25";
pub const WITH_BATCHES: &str = "2025-03-26";
pub const LEGACY: [&str; 4] = [NEWEST_LEGACY, "2025-06-18", WITH_BATCHES, "2024-11-05"];
pub const REVISIONS: [&str; 5] = [MODERN, LEGACY[0], LEGACY[1], LEGACY[2], LEGACY[3]];

pub const VERSION_KEY: &str = "io.modelcontextprotocol/protocolVersion";
pub const CAPABILITIES_KEY: &str = "io.modelcontextprotocol/clientCapabilities";
pub const CLIENT_KEY: &str = "io.modelcontextprotocol/clientInfo";

pub struct Client {
    connection: Connection<StandIn>,
    /// What a modern client adds to every request.
    meta: Option<Value>,
}

impl Client {
    /// A client that has said nothing yet, and adds nothing to its requests.
    pub fn new() -> Self {
        Self::with_mode(ContentMode::default())
    }

    pub fn with_mode(mode: ContentMode) -> Self {
        Self { connection: Connection::new(StandIn::default(), mode), meta: None }
    }

    pub fn speaking(revision: &str) -> Self {
        Self::new().introduced(revision, "tester")
    }

    /// Shakes hands under a legacy revision, or prepares the `_meta` of the modern one.
    pub fn introduced(mut self, revision: &str, name: &str) -> Self {
        if revision == MODERN {
            let mut meta = meta(MODERN);
            meta[CLIENT_KEY] = json!({"name": name, "version": "1"});
            self.meta = Some(meta);
        } else {
            let agreed = self.result("initialize", handshake(revision, name));
            assert_eq!(agreed["protocolVersion"], revision);
        }
        self
    }

    pub fn send_raw(&mut self, message: impl AsRef<[u8]>) -> Option<String> {
        self.connection.handle(message.as_ref()).map(|reply| String::from_utf8(reply).unwrap())
    }

    pub fn send(&mut self, message: impl AsRef<[u8]>) -> Option<Value> {
        self.send_raw(message).map(|reply| serde_json::from_str(&reply).unwrap())
    }

    /// The whole reply to a request.
    #[track_caller]
    pub fn ask(&mut self, method: &str, mut params: Value) -> Value {
        if let Some(meta) = &self.meta {
            params["_meta"] = meta.clone();
        }
        let reply = self.send(request(7, method, &params).to_string()).unwrap();
        assert_well_formed(&reply);
        assert_eq!(reply["id"], 7);
        reply
    }

    #[track_caller]
    pub fn result(&mut self, method: &str, params: Value) -> Value {
        let mut reply = self.ask(method, params);
        assert!(reply["result"].is_object(), "{method} failed: {reply}");
        reply["result"].take()
    }

    #[track_caller]
    pub fn error(&mut self, method: &str, params: Value) -> Value {
        let mut reply = self.ask(method, params);
        assert!(reply["error"].is_object(), "{method} succeeded: {reply}");
        reply["error"].take()
    }

    /// Everything that the stdio transport writes in answer to `input`.
    pub fn pipe(&mut self, input: impl AsRef<[u8]>, max_line_bytes: usize) -> String {
        let mut output = Vec::new();
        serve_lines(&mut self.connection, input.as_ref(), &mut output, max_line_bytes).unwrap();
        String::from_utf8(output).unwrap()
    }
}

pub fn request(id: usize, method: &str, params: &Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})
}

pub fn ping(id: usize) -> Value {
    request(id, "ping", &json!({}))
}

pub fn pong(id: usize) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "result": {}})
}

pub fn handshake(revision: &str, name: &str) -> Value {
    let client = json!({"name": name, "version": "1"});
    json!({"protocolVersion": revision, "capabilities": {}, "clientInfo": client})
}

/// The least `_meta` that a modern request may have.
pub fn meta(revision: &str) -> Value {
    json!({VERSION_KEY: revision, CAPABILITIES_KEY: {}})
}

/// A result without what the modern era adds, to compare with a legacy one.
pub fn common_members(mut result: Value) -> Value {
    let modern = ["resultType", "ttlMs", "cacheScope", "_meta"];
    result.as_object_mut().unwrap().retain(|key, _| !modern.contains(&key.as_str()));
    result
}

#[track_caller]
pub fn assert_well_formed(reply: &Value) {
    assert_eq!(reply["jsonrpc"], "2.0", "{reply}");
    assert!(reply.get("id").is_none_or(|id| id.is_string() || id.is_number()), "{reply}");
    match (reply.get("result"), reply.get("error")) {
        (Some(result), None) => assert!(result.is_object() && reply.get("id").is_some(), "{reply}"),
        (None, Some(error)) => {
            assert!(error["code"].is_i64() && error["message"].is_string(), "{reply}");
        }
        _ => panic!("a reply needs a result or an error, and not both: {reply}"),
    }
}

#[track_caller]
pub fn assert_error(reply: &Value, id: Option<usize>, code: i32) {
    assert_well_formed(reply);
    assert_eq!(reply["error"]["code"], code, "{reply}");
    assert_eq!(reply.get("id"), id.map(Value::from).as_ref(), "{reply}");
}
