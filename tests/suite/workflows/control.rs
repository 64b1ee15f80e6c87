use super::{FIX, failing_project};
use crate::support::{Call, assert_has, wait_until};

const HOLD: &str = "until [ -e ~/go ]; do sleep 0.05; done";

#[test]
fn a_detached_run_is_watched_and_steered_from_a_subfolder() {
    let sandbox = failing_project();
    sandbox.claiming_agent(&format!("{HOLD}; {FIX}"));
    sandbox.write("sub/file", "");
    let elsewhere = |args: &[&str]| sandbox.omghc(args).current_dir(sandbox.path("sub")).start();
    assert_eq!(sandbox.run(&["ralph", "--detach", "fix tests"]).success().stdout, "ralph-1\n");
    elsewhere(&["status"]).finish().stdout_has("Running:\n  ralph [working]");
    wait_until("the first turn starts", || sandbox.home.join("prompt-1").exists());
    elsewhere(&["tell", "keep it short"]).finish().success();
    let logs = elsewhere(&["logs", "-f"]);
    sandbox.write(sandbox.home.join("go"), "");
    logs.finish().success().stdout_has("a message is waiting").stdout_has("done: `make test` passed");
    assert_has(&sandbox.stand_in_prompt(2), "keep it short");
    sandbox.run(&["status"]).stdout_has("Nothing is running.\nLatest: ralph-1 ended as done");
    assert_eq!(sandbox.run(&["status", "--all", "--json"]).json()["runs"][0]["status"], "done");
}

#[test]
fn a_second_loop_in_one_checkout_is_refused_but_another_worktree_is_free() {
    let sandbox = failing_project();
    sandbox.claiming_agent(HOLD);
    sandbox.run(&["ralph", "--detach", "the first task"]).success();
    sandbox.run(&["ultraqa"]).exits(1).stderr_has("ralph-1 (\"the first task\"");
    sandbox.run(&["undo"]).exits(1).stderr_has("ralph-1");
    sandbox.run(&["continue", "ralph-1"]).exits(1).stderr_has("still running");
    sandbox.git(&["worktree", "add", "--quiet", "../other"]);
    sandbox.omghc(&["ralph", "--detach", "more"]).current_dir(sandbox.root.join("other")).run().success();
    sandbox.run(&["cancel"]).exits(2).stderr_has("ralph-1").stderr_has("ralph-2");
    sandbox.run(&["cancel", "--all"]).success();
    sandbox.assert_no_process_is_left();
}

#[test]
fn an_agent_in_a_loop_cannot_start_another() {
    let sandbox = failing_project();
    sandbox.claiming_agent(&format!("omghc plan --direct nested 2> ~/said; {FIX}"));
    sandbox.run(&["ralph", "fix tests"]).success();
    assert_has(&sandbox.read(sandbox.home.join("said")), "cannot start a workflow");
}

#[test]
fn control_commands_create_nothing_where_nothing_ran() {
    let sandbox = failing_project();
    for (command, code) in
        [("status", 0), ("cancel", 0), ("continue", 0), ("usage", 0), ("logs", 1), ("diff", 1), ("undo", 1)]
    {
        sandbox.run(&[command]).exits(code);
    }
    sandbox.run(&["tell", "hello"]).exits(1);
    assert!(!sandbox.path(".omghc").exists());
}

#[test]
fn a_message_reaches_the_reviewer_and_one_that_comes_too_late_is_reported() {
    let sandbox = failing_project();
    sandbox.claiming_agent("[ $turn != 1 ] || { echo 42 > answer.txt; omghc tell use tabs >&2; }");
    sandbox.stand_in_reviewer("omghc tell late >&2");
    sandbox.run(&["ralph", "x"]).success().stderr_has("came too late");
    assert!(sandbox.stand_in_prompt(2).contains("- use tabs") && sandbox.reviews()[0].contains("- use tabs"));
}

#[test]
fn the_log_shows_what_the_agent_said_and_what_failed() {
    let sandbox = failing_project();
    sandbox.claiming_agent("answer 'I give up.'; exit");
    sandbox.run(&["ralph", "x", "--max-iterations=1"]).exits(3).stderr_has("limit of 1 round is");
    sandbox.run(&["logs"]).stdout_has("│ I give up.").stdout_has("│ FAILED: the answer is 41");
    sandbox.run(&["cancel", "ralph-1"]).success().stdout_has("ralph-1 is not running");
}
