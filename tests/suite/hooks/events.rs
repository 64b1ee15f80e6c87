use serde_json::{Value, json};

use super::{Heard, Session};
use crate::support::{Call, Sandbox, assert_has, assert_lacks};

fn trace(sandbox: &Sandbox) -> Vec<Value> {
    sandbox.read(".omghc/state/trace.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn bad_input_exits_0_with_no_decision() {
    let sandbox = Sandbox::new();
    let inputs: [&[u8]; 6] = [
        b"",
        b"[1]",
        b"{\"toolArgs\":",
        b"\xff\xfe",
        b"{\"toolName\":5,\"toolArgs\":[]}",
        b"{\"cwd\":\"/gone\"}",
    ];
    for input in inputs {
        Heard::from(sandbox.omghc(&["hook", "preToolUse"]).pipe(input)).assert_silent();
    }
    sandbox
        .omghc(&["hook", "--later", "event"])
        .pipe("{}")
        .success()
        .stderr_has("its hooks are sessionStart");
}

#[test]
fn a_session_leaves_nothing_in_a_project_that_has_no_workflow() {
    let sandbox = Sandbox::new();
    let session = Session::new(&sandbox);
    for heard in [
        session.start(),
        session.prompt("hi"),
        session.before_edit("a"),
        session.after_edit("a"),
        session.stop("ok"),
        session.end(),
    ] {
        heard.assert_silent();
    }
    assert_eq!(sandbox.project.read_dir().unwrap().count(), 0);
}

#[test]
fn an_editors_payload_is_answered_in_its_own_form() {
    let sandbox = Sandbox::new();
    let payload = json!({
        "hook_event_name": "PreToolUse", "session_id": "../chat 1", "cwd": sandbox.project,
        "tool_name": "run_in_terminal", "tool_input": { "command": "rm -rf ~" },
    });
    let printed = sandbox.omghc(&["hook"]).pipe(payload.to_string()).success().json_lines();
    assert_eq!(printed.len(), 1);
    assert_eq!(printed[0]["hookSpecificOutput"]["hookEventName"], "PreToolUse");
    assert_eq!(printed[0]["hookSpecificOutput"]["permissionDecision"], "deny");
}

#[test]
fn an_event_that_comes_by_two_routes_is_handled_once() {
    let sandbox = Sandbox::new();
    let session = Session::new(&sandbox);
    assert_has(&session.prompt("$analyze x").context(), "omghc-skill");
    let again = json!({
        "hook_event_name": "UserPromptSubmit", "session_id": session.id, "cwd": sandbox.project,
        "timestamp": "2023-11-14T22:13:20.001Z", "prompt": "$analyze x",
    });
    Heard::from(sandbox.omghc(&["hook", "UserPromptSubmit"]).pipe(again.to_string())).assert_silent();
    assert_has(&session.prompt("$analyze x").context(), "omghc-skill");
}

#[test]
fn hooks_are_switched_off_one_by_one() {
    let sandbox = Sandbox::new();
    sandbox.settings("disabled_hooks = ['PreToolUse', 'postTool']");
    let session = Session::new(&sandbox);
    session.before_shell("rm -rf ~").assert_silent();
    assert_has(&session.prompt("$analyze x").context(), "omghc-skill");
    assert_has(&session.start().notices, "there is no hook \"postTool\"");
}

#[test]
fn the_trace_has_real_exit_statuses_and_no_secrets() {
    let sandbox = Sandbox::new();
    sandbox.write(".omghc/config.toml", "");
    let session = Session::new(&sandbox);
    session.prompt("deploy it");
    let command = json!({ "command": "API_TOKEN=hunter2hunter2 ./deploy" });
    session.after(
        "bash",
        &command,
        "<shellId: 0 completed with exit code 0>\n<shellId: 0 completed with exit code 3>",
    );
    session.send(
        "postToolUseFailure",
        &json!({ "toolName": "view", "toolArgs": { "path": "x" }, "error": "no such path" }),
    );
    let [prompt, shell, view] = &trace(&sandbox)[..] else { panic!("{:?}", trace(&sandbox)) };
    assert_eq!(
        (&prompt["text"], &shell["exit_code"], &shell["ok"]),
        (&json!("deploy it"), &json!(3), &json!(false))
    );
    assert_eq!(view["error"], "no such path");
    assert_lacks(&shell.to_string(), "hunter2");
}

#[test]
fn a_corrupt_session_state_is_reported_and_kept() {
    let sandbox = Sandbox::new();
    let session = Session::new(&sandbox);
    let file = sandbox.home.join(format!(".local/state/omghc/hooks/{}/state.json", session.id));
    sandbox.write(&file, "{ torn");
    assert_has(&session.prompt("hello").notices, "cannot parse");
    assert_has(&session.before_shell("rm -rf /").denial(), "delete everything");
    assert_eq!(sandbox.read(&file), "{ torn");
}

#[test]
fn long_silent_sessions_are_pruned() {
    let sandbox = Sandbox::new();
    let [old, recent] =
        ["old", "recent"].map(|name| sandbox.home.join(".local/state/omghc/hooks").join(name));
    for dir in [&old, &recent] {
        sandbox.write(dir.join("state.json"), "{}");
    }
    std::fs::File::open(&old).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    Session::new(&sandbox).start();
    assert_eq!((old.exists(), recent.exists()), (false, true));
}

#[test]
fn the_status_line_shows_the_mode_and_the_others() {
    let sandbox = Sandbox::new();
    let session = Session::new(&sandbox);
    Session::new(&sandbox).start();
    session.prompt("$ralph --verify false fix it");
    session.stop("tried");
    let payload = json!({ "session_id": session.id, "cwd": sandbox.project, "context_window": { "used_percentage": 21 } });
    let shown = sandbox.omghc(&["hud", "--statusline"]).pipe(payload.to_string()).success().stdout;
    assert_eq!(shown, "omghc · ralph round 2 · 1 other session · context 21%\n");
}
