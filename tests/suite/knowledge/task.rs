use serde_json::json;

use super::each;
use crate::support::{Call, Running, Sandbox, assert_has, assert_lacks, wait_until};

/// Each task notes its last word in `started`, and runs until a file of that name exists.
fn held_tasks() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.stand_in(
        "word=$(echo \"$prompt\" | tail -n 1); echo \"$word\" >>started\n\
         until [ -e \"$word\" ]; do sleep 0.05; done; answer \"did $word\"",
    );
    sandbox.write("started", "");
    sandbox
}

fn wait_for_start(sandbox: &Sandbox, started: &str) {
    wait_until(started, || sandbox.read("started") == started);
}

#[test]
fn tasks_beyond_the_limit_wait_their_turn() {
    let sandbox = held_tasks();
    sandbox.settings("agent.tasks_at_once = 1");
    for word in ["one", "two", "three", "four"] {
        sandbox.op(&["task", "start", word]);
    }
    wait_for_start(&sandbox, "one\n");
    assert_eq!(
        each(&sandbox.op(&["task", "list"])["tasks"], "status"),
        ["queued", "queued", "queued", "running"]
    );
    sandbox.op(&["task", "cancel", "2"]);
    for word in ["one", "three", "four"] {
        sandbox.write(word, "");
    }
    assert_eq!(sandbox.op(&["task", "output", "4", "--wait"])["output"], "did four");
    assert_eq!(sandbox.read("started"), "one\nthree\nfour\n");
}

#[test]
fn a_task_that_takes_too_long_is_stopped() {
    let sandbox = held_tasks();
    sandbox.run(&["task", "run", "--timeout=1s", "never"]).exits(1).stdout_has("timed out");
    sandbox.assert_no_process_is_left();
}

#[test]
fn interrupting_run_stops_the_task() {
    let sandbox = held_tasks();
    let running = sandbox.omghc(&["task", "run", "never"]).start();
    wait_for_start(&sandbox, "never\n");
    running.signal("INT");
    running.finish().exits(130);
    assert_eq!(sandbox.op(&["task", "output", "1"])["status"], "cancelled");
    sandbox.assert_no_process_is_left();
}

#[test]
fn a_killed_worker_is_a_failed_task() {
    let sandbox = held_tasks();
    sandbox.op(&["task", "start", "never"]);
    wait_for_start(&sandbox, "never\n");
    let (worker, _) = sandbox.processes().into_iter().find(|(_, line)| line.contains("task-worker")).unwrap();
    Running::signal_process(worker, "KILL");
    assert_eq!(sandbox.op(&["task", "output", "1", "--wait"])["status"], "failed");
    sandbox.assert_no_process_is_left();
}

#[test]
fn leaving_vibe_mode_stops_the_sessions_tasks_and_no_others() {
    let sandbox = held_tasks();
    sandbox.op(&["task", "start", "users"]);
    sandbox.run_as_agent(&["mode", "vibe_enter"]).success();
    sandbox.run_as_agent(&["task", "start", "agents"]).success();
    sandbox.run_as_agent(&["task", "cancel", "1"]).exits(2);
    assert_eq!(sandbox.run_as_agent(&["mode", "vibe_exit"]).success().json()["stopped"], json!(["2"]));
    assert_eq!(sandbox.op(&["task", "cancel", "all"])["cancelled"], json!(["1"]));
    sandbox.assert_no_process_is_left();
}

#[test]
fn the_caller_hears_of_a_result_once() {
    let sandbox = held_tasks();
    let after_tool = || sandbox.session_hook("postToolUse", json!({ "toolName": "view", "toolArgs": {} }));
    sandbox.run_as_agent(&["task", "start", "survey"]).success();
    assert_lacks(&after_tool(), "run 1");
    sandbox.write("survey", "");
    sandbox.op(&["task", "output", "1", "--wait"]);
    assert_has(&after_tool(), "did survey");
    assert_lacks(&after_tool(), "run 1");
}

#[test]
fn a_task_cannot_start_another() {
    let sandbox = Sandbox::new();
    sandbox.stand_in("omghc task start again >nested; answer done");
    sandbox.op(&["task", "run", "first"]);
    assert_has(&sandbox.read("nested"), "can't start another");
}

#[test]
fn no_task_starts_where_the_provider_is_unknown() {
    let mut sandbox = held_tasks();
    sandbox.set("COPILOT_OFFLINE", "");
    sandbox.run_as_agent(&["task", "start", "x"]).exits(1).stdout_has("can't tell which provider");
    sandbox.run(&["task", "start", "--role=explor", "x"]).exits(2).stdout_has("did you mean `explore`");
    assert_eq!(sandbox.op(&["task", "list"])["tasks"], json!([]));
}
