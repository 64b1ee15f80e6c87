use serde_json::json;

use super::webhook::Webhook;
use super::{SESSION, mcp};
use crate::support::{Reply, Sandbox, assert_has, assert_lacks};

#[test]
fn complete_is_refused_until_the_check_passes() {
    let (mut sandbox, webhook) = (Sandbox::new(), Webhook::working());
    sandbox.set("OMGHC_NOTIFY_SLACK_WEBHOOK", &webhook.url);
    sandbox.op(&["goal", "make", "the", "file", "--check", "echo still missing; test -f made"]);
    sandbox.run(&["goal", "create", "another"]).exits(1).stdout_has("has a goal already");
    sandbox.run(&["goal", "complete"]).exits(1).stdout_has("still missing");
    sandbox.write("made", "");
    sandbox.stand_in_reviewer_alone();
    assert_eq!(sandbox.op(&["goal", "complete"])["goal"]["status"], "complete");
    assert_has(&webhook.received()[0].1.to_string(), "Goal complete: make the file (proven: ");
}

#[test]
fn only_the_user_can_pause_and_needs_no_session_id() {
    let sandbox = Sandbox::new();
    sandbox.run_as_agent(&["goal", "create", "tidy up"]).success();
    sandbox.run_as_agent(&["goal", "pause"]).exits(2).stdout_has("only the user");
    assert_has(&mcp::call(&sandbox, "all", "goal", &json!({ "op": "pause" })).to_string(), "only the user");
    let paused = sandbox.op(&["goal", "pause"])["goal"].take();
    assert_eq!((paused["status"].as_str(), paused["session"].as_str()), (Some("paused"), Some(SESSION)));
    assert_lacks(&sandbox.session_hook("agentStop", json!({})), "block");
}

#[test]
fn a_spent_budget_frees_the_agent_and_only_the_user_renews_it() {
    let sandbox = Sandbox::new();
    sandbox
        .run_as_agent(&["goal", "create", "tidy up", "--max-rounds=2", "--check=echo untidy; false"])
        .success();
    for round in ["round 1 of 2", "round 2 of 2"] {
        let reply = sandbox.session_hook("agentStop", json!({}));
        assert!(reply.contains(round) && reply.contains("untidy"), "{reply}");
    }
    sandbox.session_hook("agentStop", json!({}));
    sandbox.run_as_agent(&["goal", "resume"]).exits(2).stdout_has("limit of 2 rounds is reached");
    assert_eq!(sandbox.op(&["goal", "get"])["goal"]["status"], "stopped");
    assert_eq!(sandbox.op(&["goal", "resume"])["goal"]["rounds"], 0);
}

#[test]
fn the_keyword_keeps_prose_and_reads_flags() {
    let sandbox = Sandbox::new();
    let typed = |prompt: &str| sandbox.session_hook("userPromptSubmitted", json!({ "prompt": prompt }));
    assert_has(&typed("$goal puase"), "did you mean `pause`");
    typed("$goal drop the user's --force flag --check 'make -j2 test' --timeout=1h");
    let goal = sandbox.op(&["goal"])["goal"].take();
    assert_eq!(
        [&goal["objective"], &goal["check"], &goal["max_seconds"]],
        [&json!("drop the user's --force flag"), &json!("make -j2 test"), &json!(3600)]
    );
}

#[test]
fn a_misspelt_word_or_budget_creates_no_goal() {
    let sandbox = Sandbox::new();
    sandbox.run(&["goal", "puase"]).exits(2).stdout_has("did you mean `pause`");
    sandbox.run(&["goal", "create", "tidy", "--max-round", "2"]).exits(2);
    sandbox.run(&["goal", "create", "tidy", "--max-rounds", "0"]).exits(2);
    assert_eq!(sandbox.ask(&["$goal"]).success().json()["goal"], json!(null));
}

#[test]
fn the_tool_takes_a_check_only_where_the_shell_needs_no_approval() {
    let mut sandbox = Sandbox::new();
    let calls = vec![
        ("omghc-goal", json!({ "op": "create", "objective": "x", "check": "touch ran" })),
        ("omghc-goal", json!({ "op": "complete" })),
    ];
    let model = sandbox.agent_calling(calls, |_| Reply::error(400));
    for flags in [&["--allow-tool=omghc"][..], &["--allow-all", "--deny-tool=shell(touch)"]] {
        sandbox.copilot_with_tools(flags, "MAIN");
        assert_has(&model.last().results()[0], "run this with your shell tool");
        assert!(!sandbox.path("ran").exists());
    }
    sandbox.copilot_with_tools(&["--allow-all-tools"], "MAIN");
    assert!(sandbox.path("ran").exists());
}

#[test]
fn plan_mode_refuses_a_wiki_page_and_a_second_mode() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.run_as_agent(&["mode", "plan-enter"]).success().json()["mode"], "plan");
    sandbox.run_as_agent(&["wiki", "write", "a", "T", "B"]).exits(2).stdout_has("plan mode");
    sandbox.run_as_agent(&["mode", "vibe_enter"]).exits(1).stdout_has("plan_exit");
    assert_eq!(sandbox.op(&["mode", "plan_exit", "--session", SESSION])["mode"], "normal");
    sandbox.run_as_agent(&["wiki", "write", "a", "T", "B"]).success();
}

#[test]
fn a_goal_that_no_hook_will_enforce_says_so() {
    let sandbox = Sandbox::new();
    sandbox.run(&["goal", "create", "tidy up"]).success().stdout_has("run `omghc setup`");
    sandbox.run(&["setup"]).success();
    assert_eq!(sandbox.op(&["goal", "resume"])["warnings"], json!([]));
}

#[test]
fn a_goal_stops_when_its_time_is_spent() {
    let sandbox = Sandbox::new();
    sandbox.run_as_agent(&["goal", "create", "tidy up", "--timeout=1h"]).success();
    assert_has(&sandbox.session_hook("agentStop", json!({})), "round 1 of");
    let file = sandbox.home.join(format!(".local/state/omghc/agents/{SESSION}/goal.json"));
    let mut goal: serde_json::Value = serde_json::from_str(&sandbox.read(&file)).unwrap();
    goal["started_at"] = json!("2020-01-01T00:00:00Z");
    sandbox.write(&file, goal.to_string());
    assert_lacks(&sandbox.session_hook("agentStop", json!({})), "block");
    assert_has(sandbox.op(&["goal"])["goal"]["stop_reason"].as_str().unwrap(), "limit of 1h");
}

#[test]
fn a_goal_counts_the_credits_spent_since_it_was_set() {
    let sandbox = Sandbox::new();
    let transcript = sandbox.home.join(format!(".copilot/session-state/{SESSION}/events.jsonl"));
    let usage = json!({ "usage": { "copilotUsage": { "totalNanoAiu": 3_000_000_000_u64 } } });
    let three_credits = format!("{}\n", json!({ "type": "session.usage_record", "data": usage }));
    sandbox.write(&transcript, three_credits.repeat(2));
    sandbox.run_as_agent(&["goal", "create", "tidy up", "--max-credits=5"]).success();
    sandbox.write(&transcript, three_credits.repeat(3));
    assert_has(&sandbox.session_hook("agentStop", json!({})), "round 1 of");
    sandbox.write(&transcript, three_credits.repeat(4));
    assert_lacks(&sandbox.session_hook("agentStop", json!({})), "block");
    assert_has(sandbox.op(&["goal"])["goal"]["stop_reason"].as_str().unwrap(), "of 5 credits are spent");
}
