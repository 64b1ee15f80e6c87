use serde_json::{Value, json};

use super::{SESSION, each};
use crate::support::{Call, Reply, Sandbox, assert_has};

/// One request's result. The server must exit once its stdin closes.
fn request(sandbox: &Sandbox, target: &str, method: &str, params: &Value) -> Value {
    let client = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "test", "version": "1" } });
    let messages = [
        json!({ "jsonrpc": "2.0", "id": 0, "method": "initialize", "params": client }),
        json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }),
        json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }),
    ];
    let input = messages.map(|message| format!("{message}\n")).concat();
    sandbox
        .omghc(&["mcp-serve", target])
        .env("COPILOT_AGENT_SESSION_ID", SESSION)
        .pipe(input)
        .success()
        .json()["result"]
        .take()
}

fn tools(sandbox: &Sandbox, target: &str) -> Value {
    request(sandbox, target, "tools/list", &json!({}))["tools"].take()
}

pub(super) fn call(sandbox: &Sandbox, target: &str, tool: &str, arguments: &Value) -> Value {
    let result = request(sandbox, target, "tools/call", &json!({ "name": tool, "arguments": arguments }));
    let body: Value = serde_json::from_str(result["content"][0]["text"].as_str().unwrap()).unwrap();
    assert_eq!(result["isError"], body["ok"] == false, "{result}");
    body
}

#[test]
fn the_four_old_servers_have_their_23_tools() {
    let sandbox = Sandbox::new();
    let lists = ["state", "omghc_memory", "trace-server", "wiki"].map(|target| tools(&sandbox, target));
    let mut names: Vec<_> = lists.iter().flat_map(|list| each(list, "name")).collect();
    names.sort_unstable();
    let expected = "notepad_prune notepad_read notepad_stats notepad_write_manual notepad_write_priority \
        notepad_write_working project_memory_add_directive project_memory_add_note project_memory_read \
        project_memory_write state_clear state_get_status state_list_active state_read state_write trace_summary \
        trace_timeline wiki_lint wiki_list wiki_read wiki_refresh wiki_search wiki_write";
    assert_eq!(names.join(" "), expected);
    sandbox.run(&["mcp-serve", "goal"]).exits(2);
    sandbox.run(&["mcp-serve", "all"]).success();
}

#[test]
fn old_tools_take_their_old_parameters() {
    let sandbox = Sandbox::new();
    sandbox.write("other/file", "");
    let note = json!({ "content": "elsewhere", "workingDirectory": sandbox.path("other") });
    assert_eq!(call(&sandbox, "memory", "notepad_write_manual", &note), json!({ "ok": true }));
    assert_has(&sandbox.read("other/.omghc/memory/notepad/manual.md"), "] elsewhere\n");
    call(&sandbox, "memory", "project_memory_add_directive", &json!({ "directive": "rule" }));
    assert_eq!(
        each(&call(&sandbox, "memory", "project_memory_read", &json!({}))["data"]["directives"], "text"),
        ["rule"]
    );
    assert_eq!(call(&sandbox, "wiki", "wiki_read", &json!({ "slug": "none" }))["error"], "not found");
}

#[test]
fn settings_switch_the_agents_tools_off() {
    let sandbox = Sandbox::new();
    assert_eq!(
        each(&tools(&sandbox, "all"), "name"),
        ["state", "memory", "wiki", "trace", "goal", "mode", "task", "advisor"]
    );
    sandbox.settings("[agent]\ngoal = false\nmode = false\ntask = false\nadvisor = false\n");
    assert_eq!(each(&tools(&sandbox, "all"), "name"), ["state", "memory", "wiki", "trace"]);
    assert_eq!(call(&sandbox, "all", "goal", &json!({ "op": "get" }))["ok"], false);
    sandbox.run_as_agent(&["mode", "status"]).exits(2);
    sandbox.op(&["mode", "status"]);
}

#[test]
fn a_wrong_call_says_what_to_do() {
    let sandbox = Sandbox::new();
    assert_has(call(&sandbox, "all", "wiki", &json!({ "op": "find" }))["action"].as_str().unwrap(), "search");
    assert_eq!(call(&sandbox, "all", "wiki", &json!({ "op": "read" }))["error"], "wiki read needs `slug`");
    let misspelt =
        call(&sandbox, "all", "goal", &json!({ "op": "create", "objective": "x", "max_round": 1 }));
    assert_has(misspelt["error"].as_str().unwrap(), "did you mean `max_rounds`");
}

#[test]
fn a_large_result_is_cut_and_says_so() {
    let sandbox = Sandbox::new();
    sandbox.write(".omghc/wiki/long.md", format!("start {} end", "世\"".repeat(90_000)));
    (0..400).for_each(|n| sandbox.write(format!(".omghc/wiki/p{n}.md"), "x"));
    for arguments in [json!({ "op": "read", "slug": "long" }), json!({ "op": "list" })] {
        let body = call(&sandbox, "all", "wiki", &arguments);
        assert!((9_000..15_000).contains(&body.to_string().len()), "{}", body.to_string().len());
        assert_has(body["warnings"][0].as_str().unwrap(), "left out");
    }
}

#[test]
fn copilot_calls_the_compact_tools_and_their_schemas_stay_small() {
    let mut sandbox = Sandbox::new();
    let calls = vec![
        ("omghc-memory", json!({ "op": "note", "text": "from the agent" })),
        ("omghc-mode", json!({ "op": "status" })),
    ];
    let model = sandbox.agent_calling(calls, |_| Reply::error(400));
    sandbox.copilot_with_tools(&["--allow-all-tools"], "MAIN");
    assert_has(&sandbox.read(".omghc/memory/notepad/working.md"), "from the agent");
    let request = model.last();
    assert_has(&request.results()[1], r#"{"ok":true,"tool":"mode","op":"status","summary":"#);
    let ours = request.0["tools"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|tool| tool["function"]["name"].as_str().unwrap().starts_with("omghc-"));
    let sizes: Vec<_> = ours.map(|tool| tool.to_string().len()).collect();
    assert!(sizes.len() == 8 && sizes.iter().sum::<usize>() <= 4600, "{sizes:?}");
    sandbox.assert_no_process_is_left();
}
