use serde_json::{Value, json};

use crate::support::{Call, Reply, Sandbox, assert_has, assert_lacks};

fn run_task(role: &str) -> Vec<(&'static str, Value)> {
    vec![("omghc-task", json!({ "op": "run", "role": role, "prompt": "look around" }))]
}

#[test]
fn a_task_gets_its_tiers_model_and_the_callers_provider_but_not_its_key() {
    let mut sandbox = Sandbox::new();
    let model = sandbox.agent_calling(run_task("explore"), |_| Reply::text("found it"));
    sandbox.set("COPILOT_PROVIDER_API_KEY", "made-up-key");
    let recorder = sandbox.program("recorder", "env >seen; exec copilot \"$@\"");
    sandbox.settings(&format!(
        "copilot = {recorder:?}\ntiers.haiku = 'small-model'\nagent.provider_key_command = 'echo k'"
    ));
    sandbox.copilot_with_tools(&["--allow-all"], "MAIN");

    assert_has(&model.last().results()[0], r#""output":"found it""#);
    let task = &model.requests()[1];
    assert!(task.model() == "small-model" && !task.tools().contains(&"bash"), "{:?}", task.tools());
    let seen = sandbox.read("seen");
    assert!(
        seen.contains("\nCOPILOT_OFFLINE=true") && seen.contains("COPILOT_PROVIDER_API_KEY_COMMAND=echo k"),
        "{seen}"
    );
    assert_lacks(&seen, "made-up-key");
    sandbox.assert_no_process_is_left();
}

#[test]
fn a_task_of_a_session_that_asks_can_only_read() {
    let mut sandbox = Sandbox::new();
    let model = sandbox.agent_calling(run_task("executor"), |task| task.run_then("touch made", "tried"));
    sandbox.copilot_with_tools(&["--allow-tool=omghc"], "MAIN");
    assert_has(&model.last().results()[0], "the background run can only read");
    assert!(!sandbox.path("made").exists());
}

#[test]
fn a_task_keeps_its_callers_denials() {
    let mut sandbox = Sandbox::new();
    let model = sandbox.agent_calling(run_task("executor"), |task| match task.results().len() {
        0 => Reply::shell("touch made"),
        1 => Reply::shell("mkdir denied"),
        _ => Reply::text("tried"),
    });
    sandbox.copilot_with_tools(&["--allow-all-tools", "--deny-tool", "shell(mkdir)"], "MAIN");
    assert_has(&model.last().results()[0], r#""permissions":"workspace""#);
    assert!(sandbox.path("made").exists() && !sandbox.path("denied").exists());
}

#[test]
fn the_next_question_hears_what_bg_found() {
    let mut sandbox = Sandbox::new();
    let model = sandbox.model(|_| Reply::text("it is in src/lib.rs"));
    sandbox.command("__").args(["--bg", "find", "the", "parser"]).run().success();
    assert_eq!(sandbox.run(&["task", "output", "1", "--wait", "--text"]).stdout, "it is in src/lib.rs\n");
    sandbox.ask(&["and", "now?"]).success();
    assert_has(&model.last().prompt(), "it is in src/lib.rs");
}

#[test]
fn a_callers_claim_does_not_block_its_own_task() {
    let mut sandbox = Sandbox::repository(&[]);
    let calls = [
        vec![("bash", json!({ "command": "omghc claim made", "description": "claim" }))],
        run_task("executor"),
    ];
    let model = sandbox.agent_calling(calls.concat(), |task| task.run_then("touch made", "tried"));
    sandbox.run(&["setup", "--no-shell"]).success();
    sandbox.command("copilot").arg("--allow-all").pipe("MAIN").success();
    assert_has(&model.last().results()[0], "Claimed made");
    assert!(sandbox.path("made").exists());
}
