//! `status`, `logs`, `tell`, `cancel`, `continue` and `report` on tasks, goals and modes.

use serde_json::{Value, json};

use super::project;
use crate::support::{Call, Sandbox, assert_has, wait_until};

const SESSION: &str = "11111111-2222-4333-8444-555555555555";

fn hook(sandbox: &Sandbox, event: &str, mut payload: Value) -> String {
    (payload["sessionId"], payload["cwd"]) = (SESSION.into(), json!(sandbox.project));
    sandbox.omghc(&["hook", event]).pipe(payload.to_string()).success().stdout
}

fn stop(sandbox: &Sandbox) -> String {
    hook(sandbox, "agentStop", json!({ "lastAssistantMessage": "<promise>DONE</promise>" }))
}

fn listed(sandbox: &Sandbox) -> String {
    let run = &sandbox.run(&["status", "--json"]).json()["runs"][0];
    ["run", "kind", "status"].map(|field| run[field].as_str().unwrap_or("none")).join(" ")
}

#[test]
fn a_task_is_seen_cancelled_told_and_continued() {
    let sandbox = project();
    sandbox.write("../home/hold", "");
    sandbox.run(&["task", "start", "look around"]).success();
    wait_until("it is asked", || sandbox.home.join("prompts").exists());
    assert_eq!(listed(&sandbox), "task-1 task running");
    sandbox.run(&["tell", "only src"]).success().stdout_has("task-1 will get the message");
    sandbox.run(&["cancel"]).success().stdout_has("Cancelled task-1.");
    sandbox.assert_no_process_is_left();
    sandbox.run(&["status"]).stdout_has("Latest: task-1 ended as cancelled");

    std::fs::remove_file(sandbox.home.join("hold")).unwrap();
    sandbox.run(&["continue", "task-1"]).success();
    assert_has(&sandbox.read("../home/prompts"), "only src");
    sandbox.run(&["report"]).stdout_has("# task-1: done");
    sandbox.run(&["task", "output", "1"]).success().stdout_has(r#""status": "done""#);
    assert!(!sandbox.path(".omghc").exists());
}

#[test]
fn a_task_waits_out_a_rate_limit() {
    let sandbox = project();
    sandbox.settings("run.rate_limit_wait = 0.01");
    sandbox.write("../home/limited", "");
    sandbox.run(&["task", "run", "look around"]).success();
    sandbox.run(&["logs"]).stdout_has("rate limited").stdout_has("done: ");
}

#[test]
fn a_goal_is_seen_told_cancelled_and_continued_as_a_loop() {
    let sandbox = project();
    sandbox
        .run(&["goal", "create", "make it work", "--check", "test -e fixed", "--session", SESSION])
        .success();
    assert_eq!(listed(&sandbox), "goal-11111111 goal running");
    sandbox.run(&["tell", "--run", "goal-11111111", "use tabs"]).success();
    assert_has(&stop(&sandbox), "use tabs");
    sandbox.run(&["cancel"]).success().stdout_has("Cancelled goal-11111111.");
    assert_eq!(stop(&sandbox).trim(), "{}");
    sandbox.run(&["logs"]).stdout_has("round 1: check fails").stdout_has("stopped as cancelled");

    sandbox.run(&["continue"]).success().stderr_has("done: `test -e fixed` passed");
    assert_eq!(listed(&sandbox), "none none none");
}

#[test]
fn a_mode_obeys_its_flags_and_keeps_a_log_and_its_evidence() {
    let sandbox = project();
    let prompt = |words: &str| hook(&sandbox, "userPromptSubmitted", json!({ "prompt": words }));
    assert_has(&prompt("$tdd add it --max-credits 3"), "--max-credits is not known here");
    prompt(r#"$ralph fix it --max-credits 3 --verify "grep -q \"a b\" notes""#);
    let run = &sandbox.run(&["status", "--json"]).json()["runs"][0];
    assert_eq!(
        [&run["kind"], &run["task"], &run["budget"]["max_credits"]],
        [&json!("mode"), &json!("fix it"), &json!(3.0)]
    );
    assert_has(&stop(&sandbox), "not finished");
    sandbox.write("notes", "a b");
    assert_has(&stop(&sandbox), "$ralph is done");
    let report = sandbox.run(&["report", "--json"]).json();
    assert_eq!(report["evidence"]["checks"], json!([r#"grep -q "a b" notes"#]));
    assert_eq!((report["status"].as_str(), report["rounds"].as_array().unwrap().len()), (Some("done"), 2));
}

#[test]
fn a_mode_ends_when_its_credits_are_spent_and_they_count_in_the_usage() {
    let sandbox = project();
    hook(
        &sandbox,
        "userPromptSubmitted",
        json!({ "prompt": "$ralph fix it --verify false --max-credits 3" }),
    );
    let spent = json!({ "type": "session.usage_record", "data": { "usage": { "copilotUsage": { "totalNanoAiu": 4e9 } } } });
    sandbox.write(format!("../home/.copilot/session-state/{SESSION}/events.jsonl"), format!("{spent}\n"));
    assert_has(&stop(&sandbox), "4.0 of 3 credits are spent");
    assert_eq!(listed(&sandbox), "ralph-11111111 mode max-credits");
    assert_eq!(sandbox.run(&["usage", "--json"]).json()["by_run"]["project/ralph-11111111"]["credits"], 4.0);
}

#[test]
fn a_long_check_shows_its_latest_line() {
    let sandbox = project();
    let check = "echo first; echo compiling; until [ -e ~/go ]; do sleep 0.05; done";
    let running = sandbox.omghc(&["ultraqa", "--json", "--verify", check]).start();
    wait_until("the line is shown", || running.stdout().contains(r#""line":"compiling""#));
    sandbox.write("../home/go", "");
    running.finish().success();
}
