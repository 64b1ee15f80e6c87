//! The messages of an MCP server, whatever its tools.

use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use super::SESSION;
use crate::support::{Call, Running, Sandbox, assert_lacks, wait_until};

fn request(id: impl Into<Value>, method: &str, params: &Value) -> String {
    format!("{}\n", json!({ "jsonrpc": "2.0", "id": id.into(), "method": method, "params": params }))
}

fn handshake(version: &str) -> String {
    let client = json!({ "name": "test", "version": "1" });
    request(0, "initialize", &json!({ "protocolVersion": version, "capabilities": {}, "clientInfo": client }))
}

fn replies(sandbox: &Sandbox, input: impl AsRef<[u8]>) -> Vec<Value> {
    sandbox.omghc(&["mcp-serve", "memory"]).pipe(input).success().json_lines()
}

#[test]
fn a_bad_message_gets_its_error_and_the_next_one_its_answer() {
    let sandbox = Sandbox::new();
    let huge = json!({ "name": "notepad_write_manual", "arguments": { "content": "x".repeat(17 << 20) } });
    for message in [
        "[1]\n".to_owned(),
        request(Value::Null, "ping", &json!({})),
        request(1, "no/such-method", &json!({})),
        request(1, "tools/call", &json!({ "name": "notepad_read", "arguments": [] })),
        request(1, "tools/call", &huge),
    ] {
        let input = [handshake("2025-06-18"), message.clone(), request("next", "ping", &json!({}))];
        let replies = replies(&sandbox, input.concat());
        let errors = replies.iter().filter(|reply| reply["error"]["code"].is_i64()).count();
        assert_eq!(errors, 1, "{message:.80}: {replies:?}");
        assert!(replies.contains(&json!({ "jsonrpc": "2.0", "id": "next", "result": {} })), "{replies:?}");
    }
    assert!(!sandbox.path(".omghc/memory/notepad/manual.md").exists());
}

#[test]
fn only_requests_are_answered_however_their_lines_are_saved() {
    let [first, second] = [1, 2].map(|id| request(id, "ping", &json!({})));
    let input = format!(
        "\u{feff}{first}\n{{\"jsonrpc\":\"2.0\",\"method\":\"notifications/initialized\"}}\n{second}"
    );
    let answers = [1, 2].map(|id| json!({ "jsonrpc": "2.0", "id": id, "result": {} }));
    assert_eq!(replies(&Sandbox::new(), input.replace('\n', "\r\n")), answers);
}

#[test]
fn the_handshake_never_agrees_on_the_version_with_batches() {
    let sandbox = Sandbox::new();
    for (asked, agreed) in
        [("2025-03-26", "2024-11-05"), ("2025-06-18", "2025-06-18"), ("2000-01-01", "2025-11-25")]
    {
        assert_eq!(replies(&sandbox, handshake(asked))[0]["result"]["protocolVersion"], agreed);
    }
}

#[test]
fn a_flood_of_calls_is_answered() {
    let call = |id| request(id, "tools/call", &json!({ "name": "notepad_read" }));
    let input = handshake("2025-06-18") + &(1..=100).map(call).collect::<String>();
    let replies = replies(&Sandbox::new(), input);
    assert_eq!(replies.iter().filter(|reply| reply["result"]["content"].is_array()).count(), 100);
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
    send(&mut server, &handshake("2025-06-18"));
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
    send(
        &mut server,
        "{\"jsonrpc\":\"2.0\",\"method\":\"notifications/cancelled\",\"params\":{\"requestId\":\"slow\"}}\n",
    );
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
