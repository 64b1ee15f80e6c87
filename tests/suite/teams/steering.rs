use serde_json::json;

use super::WRITE;
use crate::support::{Call, Sandbox, assert_has, assert_lacks, wait_until};

/// Task 1 waits for the flag `go`.
fn waiting_team() -> Sandbox {
    Sandbox::with_workers(&[], &format!("{WRITE}; raise $id; [ $id != 1 ] || await go"))
}

#[test]
fn a_detached_team_is_watched_told_and_given_more() {
    let sandbox = waiting_team();
    sandbox.team("1", "- first", &["--detach"]).success();
    sandbox.await_flag("1");
    sandbox.run(&["hud"]).success().stdout_has("worker-1  executor  busy  1: first");
    sandbox.run(&["status"]).stdout_has("team [team-exec]");
    sandbox.run(&["team", "resume", "t"]).exits(1).stderr_has("is running");
    sandbox.run(&["team", "add", "second", "--after", "1"]).success();
    sandbox.run(&["team", "add", "t", "third", "--after", "2"]).success();
    sandbox.run(&["team", "tell", "use", "tabs"]).success();
    sandbox.run(&["tell", "and no emoji"]).success();
    let watcher = sandbox.omghc(&["hud", "--watch", "--json", "--refresh=50"]).start();
    sandbox.raise_flag("go");

    assert_eq!(watcher.finish().success().json()["snapshot"]["phase"], "team-done");
    assert_has(&sandbox.task_prompt("2", 1), "use tabs");
    assert_has(&sandbox.task_prompt("2", 1), "and no emoji");
    assert_lacks(&sandbox.task_prompt("3", 1), "use tabs");
    sandbox.run(&["team", "logs", "--task", "2"]).stdout_has("note of 2");
    sandbox.run(&["team", "diff", "--stat"]).stdout_has("3 files changed");
    sandbox.run(&["team", "list"]).stdout_has("t  done  3/3 tasks");
    sandbox.assert_no_process_is_left();

    sandbox.run(&["team", "add", "fourth"]).success().stderr_has("omghc team resume t");
    sandbox.run(&["team", "resume"]).success();
    assert_eq!(sandbox.merged_tasks("main"), ["1", "2", "3", "4"]);
}

#[test]
fn shutdown_stops_the_workers_and_keeps_their_work() {
    let sandbox = waiting_team();
    let leader = sandbox.team_command("2", "- first", &[]).start();
    sandbox.await_flag("1");
    sandbox.run(&["team", "shutdown", "t", "--cli", "copilot"]).success().stdout_has("is stopped");
    leader.finish().exits(130);
    assert_eq!(sandbox.processes(), []);
    let snapshot = sandbox.team_snapshot();
    assert_eq!(
        json!([snapshot["phase"], snapshot["workers"][0]["alive"], snapshot["tasks"]["pending"]]),
        json!(["team-shutdown", false, 1])
    );
    assert_eq!(sandbox.git(&["show", "omghc-team/t/task-1:file-1"]), "1");
}

#[test]
fn a_script_claims_a_task_of_a_running_team() {
    let sandbox = waiting_team();
    let leader = sandbox.team_command("1", "- first\n- second\n- third (after 2)", &[]).start();
    sandbox.await_flag("1");
    let claim =
        sandbox.team_api("claim-task", json!({ "task_id": "2", "worker": "script", "expected_version": 1 }));
    sandbox.raise_flag("go");
    leader.wait_for_stderr("waiting for task 2");
    let token = &claim["data"]["claim_token"];
    sandbox.team_api(
        "transition-task-status",
        json!({ "task_id": "2", "from": "claimed", "to": "completed", "claim_token": token }),
    );
    leader.finish().success();
    assert_eq!(sandbox.merged_tasks("main"), ["1", "3"]);
}

#[test]
fn a_task_that_is_cancelled_is_stopped_and_not_merged() {
    let sandbox = waiting_team();
    let leader = sandbox.team_command("2", "- first\n- second", &[]).start();
    sandbox.await_flag("1");
    wait_until("the second is merged", || sandbox.task_statuses()[1] == "completed");
    sandbox.team_api("update-task", json!({ "task_id": "1", "updates": { "status": "cancelled" } }));
    leader.finish().success().stderr_has("branch omghc-team/t/task-1");
    assert_eq!(sandbox.merged_tasks("main"), ["2"]);
}
