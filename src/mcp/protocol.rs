//! MCP's messages, in the versions with a handshake and in the one where each request names its own.

use serde_json::{Value, json};

/// Oldest first. Only the last has no `initialize`.
const VERSIONS: [&str; 5] = ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"];
const CACHEABLE: [&str; 2] = ["server/discover", "tools/list"];

/// JSON-RPC's error codes, and MCP's own.
#[derive(Clone, Copy)]
pub(super) enum Fault {
    NotJson = -32700,
    NotARequest = -32600,
    UnknownMethod = -32601,
    BadParams = -32602,
    UnknownVersion = -32022,
}

pub(super) struct Request {
    pub(super) id: Value,
    pub(super) method: String,
    pub(super) params: Value,
}

impl Request {
    /// `None` for a blank line, and for a reply, since this server asks nothing. The error is the message to send back.
    pub(super) fn parse(line: &[u8]) -> Result<Option<Self>, Value> {
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii();
        if line.is_empty() {
            return Ok(None);
        }
        let mut message: Value =
            serde_json::from_slice(line).map_err(|cause| error(Fault::NotJson, &cause.to_string()))?;
        let Some(method) = message["method"].as_str().map(str::to_owned) else {
            let is_reply = message.get("result").or(message.get("error")).is_some();
            return if is_reply { Ok(None) } else { Err(error(Fault::NotARequest, "Invalid request")) };
        };
        let request = Self { id: message["id"].take(), method, params: message["params"].take() };
        match request.version() {
            Some(version) if !request.id.is_null() && !VERSIONS.contains(&version) => {
                let mut refusal = request.refuse(Fault::UnknownVersion, "Unsupported protocol version");
                refusal["error"]["data"] = json!({ "requested": version, "supported": VERSIONS });
                Err(refusal)
            }
            _ => Ok(Some(request)),
        }
    }

    fn version(&self) -> Option<&str> {
        self.params["_meta"]["io.modelcontextprotocol/protocolVersion"].as_str()
    }

    /// The answer to `initialize` or `server/discover`.
    pub(super) fn introduce(&self, name: &str) -> Value {
        let server = json!({ "name": name, "version": env!("CARGO_PKG_VERSION") });
        let capabilities = json!({ "tools": {} });
        if self.method != "initialize" {
            let meta = json!({ "io.modelcontextprotocol/serverInfo": server });
            return self.answer(
                json!({ "supportedVersions": VERSIONS, "capabilities": capabilities, "_meta": meta }),
            );
        }
        let [with_handshake @ .., _] = VERSIONS;
        let [.., newest] = with_handshake;
        let agreed = with_handshake.into_iter().find(|version| self.params["protocolVersion"] == *version);
        self.answer(json!({ "protocolVersion": agreed.unwrap_or(newest), "capabilities": capabilities, "serverInfo": server }))
    }

    pub(super) fn answer(&self, mut result: Value) -> Value {
        if self.version() == VERSIONS.last().copied() {
            result["resultType"] = "complete".into();
            if CACHEABLE.contains(&self.method.as_str()) {
                // Settings change the list of tools.
                result["ttlMs"] = 0.into();
                result["cacheScope"] = "private".into();
            }
        }
        json!({ "jsonrpc": "2.0", "id": self.id, "result": result })
    }

    pub(super) fn refuse(&self, fault: Fault, why: &str) -> Value {
        let mut refusal = error(fault, why);
        refusal["id"] = self.id.clone();
        refusal
    }
}

fn error(fault: Fault, why: &str) -> Value {
    json!({ "jsonrpc": "2.0", "error": { "code": fault as i32, "message": why } })
}
