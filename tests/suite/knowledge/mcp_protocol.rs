//! The messages of an MCP server, whatever its tools.

use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use super::SESSION;
use crate::support::{Call, Running, Sandbox, assert_has, assert_lacks, wait_until};

fn request(id: impl Into<Value>, method: &str, params: &Value) -> String {
    format!("{}\n", json!({ "jsonrpc": "2.0", "id": id.into(), "method": method, "params": params }))
}

fn replies(sandbox: &Sandbox, input: impl AsRef<[u8]>) -> Vec<Value> {
    sandbox.omghc(&["mcp-serve", "memory"]).pipe(input).success().json_lines()
}

#[test]
fn a_bad_message_gets_its_error_and_the_next_one_its_answer() {
    let sandbox = Sandbox::new();
    let latin1 = b"{\"id\":1,\"method\":\"tools/call\",\"params\":{\"name\":\"notepad_write_manual\",\"arguments\":{\"content\":\"caf\xe9\"}}}\n";
    for (message, code) in [
        (b"{\"id\":1,\n".to_vec(), -32700),
        (latin1.to_vec(), -32700),
        (b"[1]\n".to_vec(), -32600),
        (b"{\"id\":1}\n".to_vec(), -32600),
        (request(1, "prompts/get", &json!({})).into(), -32601),
        (request(1, "tools/call", &json!({ "name": "notepad_read", "arguments": [] })).into(), -32602),
        (request(1, "tools/call", &json!("notepad_read")).into(), -32602),
    ] {
        let replies = replies(&sandbox, [message, request("next", "ping", &json!({})).into()].concat());
        assert_eq!(replies[0]["error"]["code"], code, "{replies:?}");
        assert_eq!(replies[1..], [json!({ "jsonrpc": "2.0", "id": "next", "result": {} })]);
    }
    assert!(!sandbox.path(".omghc/memory/notepad/manual.md").exists());
}

#[test]
fn only_requests_are_answered_however_their_lines_are_saved() {
    let input = "\u{feff}{\"id\":1,\"method\":\"ping\"}\r\n\r\n{\"method\":\"notifications/other\"}\r\n\
        {\"id\":9,\"result\":{}}\r\n{\"id\":2,\"method\":\"ping\"}";
    let answers = [1, 2].map(|id| json!({ "jsonrpc": "2.0", "id": id, "result": {} }));
    assert_eq!(replies(&Sandbox::new(), input), answers);
}

#[test]
fn the_handshake_agrees_on_the_clients_version_or_the_newest_that_has_one() {
    let sandbox = Sandbox::new();
    for (asked, agreed) in
        [("2024-11-05", "2024-11-05"), ("2025-06-18", "2025-06-18"), ("2031", "2025-11-25")]
    {
        let replies = replies(&sandbox, request(0, "initialize", &json!({ "protocolVersion": asked })));
        assert_eq!(replies[0]["result"]["protocolVersion"], agreed);
        assert_eq!(replies[0]["result"]["capabilities"], json!({ "tools": {} }));
    }
}

#[test]
fn a_request_may_name_its_own_version() {
    let naming = |version| json!({ "_meta": { "io.modelcontextprotocol/protocolVersion": version } });
    let input = [("server/discover", "2026-07-28"), ("tools/list", "2026-07-28"), ("tools/list", "2031")]
        .map(|(method, version)| request(1, method, &naming(version)));
    let [found, listed, refused] = replies(&Sandbox::new(), input.concat()).try_into().unwrap();
    assert_has(&found["result"]["supportedVersions"].to_string(), "2026-07-28");
    assert_eq!(listed["result"]["resultType"], "complete");
    assert_eq!(listed["result"]["ttlMs"], 0);
    assert_eq!(refused["error"]["code"], -32022);
    assert_eq!(refused["error"]["data"]["supported"], found["result"]["supportedVersions"]);
}

fn send(server: &mut Running, message: &str) {
    server.child.stdin.as_mut().unwrap().write_all(message.as_bytes()).unwrap();
}

/// The call's id is `slow`, and its check has started.
fn server_in_an_endless_call(sandbox: &Sandbox) -> Running {
    sandbox.run_as_agent(&["goal", "create", "Wait", "--check", "test -e armed && sleep 4321"]).success();
    sandbox.write("armed", "");
    let mut server = sandbox
        .omghc(&["mcp-serve", "all"])
        .env("COPILOT_AGENT_SESSION_ID", SESSION)
        .start_with(Stdio::piped());
    let complete = json!({ "name": "goal", "arguments": { "op": "complete" } });
    send(&mut server, &request("slow", "tools/call", &complete));
    wait_until("the check runs", || is_checking(sandbox));
    server
}

fn is_checking(sandbox: &Sandbox) -> bool {
    sandbox.processes().iter().any(|(_, command)| command.contains("4321"))
}

#[test]
fn a_slow_call_holds_up_no_other_and_can_be_cancelled() {
    let sandbox = Sandbox::repository(&[("file", "")]);
    let mut server = server_in_an_endless_call(&sandbox);
    send(
        &mut server,
        &request("quick", "tools/call", &json!({ "name": "wiki", "arguments": { "op": "list" } })),
    );
    wait_until("the other call is answered", || server.stdout().contains(r#""id":"quick""#));
    assert!(is_checking(&sandbox));
    send(&mut server, "{\"method\":\"notifications/cancelled\",\"params\":{\"requestId\":\"slow\"}}\n");
    wait_until("the check is stopped", || !is_checking(&sandbox));
    drop(server.child.stdin.take());
    assert_lacks(&server.finish().success().stdout, "slow");
}

#[test]
fn a_client_that_leaves_in_a_call_leaves_no_process() {
    let sandbox = Sandbox::repository(&[("file", "")]);
    let mut server = server_in_an_endless_call(&sandbox);
    drop(server.child.stdin.take());
    server.finish().success();
    sandbox.assert_no_process_is_left();
}
