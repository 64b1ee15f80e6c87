//! The wiki and the MCP server.

use std::io::Write;
use std::process::Stdio;
use std::time::Duration;

use serde_json::json;

use crate::figure::Figure;
use crate::measure::medians;
use crate::support::{Call, Sandbox, wait_until};

const QUERY: &str = "circuit breaker retry policy";
const CALLS: usize = 50;

pub(crate) fn wiki() -> Vec<Figure> {
    let sandbox = Sandbox::repository(&[]).with_wiki(1_000);
    let [time] = medians(21, [&|_| search(&sandbox)]);
    vec![Figure::time("A search of 1,000 wiki pages", time, 100.0)]
}

pub(crate) fn search(sandbox: &Sandbox) -> Duration {
    let search = sandbox.time("omghc", &["wiki", "search", QUERY]);
    search.proven_by(|found| found.json()["data"][0]["slug"] == "page-7")
}

/// It must also end when its stdin closes.
pub(crate) fn server() -> Vec<Figure> {
    let sandbox = Sandbox::repository(&[]).with_wiki(1_000);
    let mut server = sandbox.omghc(&["mcp-serve", "all"]).start_with(Stdio::piped());
    let mut stdin = server.child.stdin.take().unwrap();
    let client = json!({ "name": "benchmark", "version": "1" });
    let greeting = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client });
    let search = json!({ "name": "wiki", "arguments": { "op": "search", "query": QUERY } });
    let requests = [("initialize", greeting), ("tools/list", json!({}))];
    let calls = std::iter::repeat_n(("tools/call", search), CALLS);
    for (id, (method, params)) in requests.into_iter().chain(calls).enumerate() {
        writeln!(stdin, "{}", json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }))
            .unwrap();
        wait_until("the server answers", || server.stdout().matches('\n').count() > id);
        if method == "initialize" {
            writeln!(stdin, "{}", json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }))
                .unwrap();
        }
    }
    let memory = server.peak_memory().unwrap();
    drop(stdin);
    assert_eq!(server.finish().success().stdout.matches("Circuit breaker").count(), CALLS);
    vec![Figure::memory("The MCP server's memory after 50 searches of 1,000 pages", memory, 15.0)]
}
