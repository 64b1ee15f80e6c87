//! Each stop reason, against the real Copilot CLI.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::{DONE, FIX, failing_project};
use crate::support::{Call, Gate, Reply, assert_has};

const RALPH: [&str; 3] = ["ralph", "fix tests", "--json"];

#[test]
fn rounds_count_across_resumes() {
    let mut sandbox = failing_project();
    let model = sandbox.turns(&[("", DONE), (FIX, DONE)]);
    sandbox.omghc(&RALPH).arg("--max-iterations=1").run().stops_as("max-iterations", 3);
    sandbox.run(&["continue", "--json"]).stops_as("max-iterations", 3);
    assert_eq!(model.turns().len(), 1);
    assert_eq!(
        sandbox.run(&["continue", "--max-iterations=2", "--json"]).stops_as("done", 0).json()["iterations"],
        2
    );
}

#[test]
fn credits_count_across_rounds_and_show_in_usage() {
    let mut sandbox = failing_project();
    let model = sandbox.model(|_| Reply::text("Working.").costing(4));
    let ran = sandbox.omghc(&RALPH).arg("--max-credits=7").run().stops_as("max-credits", 3);
    assert_eq!((ran.json()["usage"]["credits"].as_f64(), model.requests().len()), (Some(8.0), 2));
    let usage = sandbox.run(&["usage", "--json"]).json();
    assert_eq!(
        (&usage["by_run"]["project/ralph-1"]["credits"], &usage["by_model"]["gpt-4.1"]["requests"]),
        (&8.0.into(), &2.into())
    );
    sandbox.run(&["usage", "--by", "day"]).success().stdout_has("8.0");
}

#[test]
fn a_run_that_had_no_credit_limit_gets_the_users_on_a_resume_and_says_how_to_go_on() {
    let mut sandbox = failing_project();
    let model = sandbox.model(|_| Reply::text("Working.").costing(600));
    sandbox.settings("run.max_credits = 0");
    sandbox.omghc(&RALPH).arg("--max-iterations=1").run().stops_as("max-iterations", 3);
    sandbox.settings("");
    sandbox.write(".omghc/config.toml", "run.max_credits = 9000");
    let resumed = sandbox.run(&["continue", "--max-iterations=5"]).exits(3);
    resumed.stderr_has("600.0 of 500 credits are spent").stderr_has("--max-credits N");
    assert_eq!(model.requests().len(), 1);
}

#[test]
fn the_credit_budget_also_ends_a_turn_that_never_would() {
    let mut sandbox = failing_project();
    let model = sandbox.model(|_| Reply::shell("true").costing(20));
    sandbox.omghc(&RALPH).arg("--max-credits=35").run().stops_as("max-credits", 3);
    assert_eq!(model.requests().len(), 2);
}

#[test]
fn the_time_budget_ends_a_turn_and_stays_spent() {
    let mut sandbox = failing_project();
    sandbox.turns(&[("sleep 600", DONE)]);
    sandbox.omghc(&RALPH).arg("--timeout=3s").run().stops_as("timeout", 3);
    sandbox.assert_no_process_is_left();
    sandbox.run(&["continue", "--json"]).stops_as("timeout", 3);
}

#[test]
fn three_idle_rounds_stall_whatever_the_timings_in_the_output() {
    let mut sandbox = failing_project();
    let model = sandbox.turns(&[("", "Error 429: rate limit, quota exceeded, not logged in.")]);
    sandbox.omghc(&RALPH).args(["--verify", "echo failed in 0.$$s; false"]).run().stops_as("stalled", 3);
    assert_eq!(model.turns().len(), 3);
}

#[test]
fn a_changing_tree_or_failure_is_no_stall() {
    for progress in ["echo $turn > notes.txt", "echo $turn left > ~/left"] {
        let sandbox = failing_project();
        sandbox.claiming_agent(progress);
        sandbox
            .omghc(&RALPH)
            .args(["--verify", "cat ~/left; false", "--max-iterations=4"])
            .run()
            .stops_as("max-iterations", 3);
    }
}

#[test]
fn a_blocked_agent_is_not_relaunched_until_it_is_answered() {
    let mut sandbox = failing_project();
    let model = sandbox.turns(&[("", "Which number?\n<promise>BLOCKED</promise>"), (FIX, DONE)]);
    assert_eq!(sandbox.run(&RALPH).stops_as("blocked", 3).json()["detail"], "Which number?");
    sandbox.run(&["tell", "use", "42"]).success();
    sandbox.run(&["continue"]).success();
    assert_has(&model.prompts()[1], "- use 42");
}

#[test]
fn a_weakened_check_is_sent_back_once_and_then_needs_review() {
    let mut sandbox = failing_project();
    let model = sandbox.turns(&[("echo true > check.sh", DONE), ("", DONE)]);
    sandbox.run(&RALPH).stops_as("needs-review", 3);
    assert_eq!(model.turns().len(), 2);
    assert_has(&model.prompts()[1], "check.sh is the check's own script");
    sandbox.run(&["continue", "--allow-test-changes"]).success();
}

#[test]
fn a_login_or_quota_error_stops_at_once() {
    for (status, reason) in [(403, "login"), (402, "quota")] {
        let mut sandbox = failing_project();
        sandbox.model(move |_| Reply::error(status));
        let events = sandbox.run(&RALPH).stops_as(reason, 1).json_lines();
        assert_eq!(events.iter().filter(|event| event["type"] == "turn").count(), 1);
    }
}

#[test]
fn a_rate_limit_is_waited_out_and_costs_no_round() {
    let mut sandbox = failing_project();
    sandbox.settings("run.rate_limit_wait = 1");
    let requests = AtomicUsize::new(0);
    // Copilot itself tries six times before it reports the limit.
    sandbox.model(move |request| {
        if requests.fetch_add(1, Ordering::SeqCst) < 6 {
            Reply::error(429)
        } else {
            request.run_then(FIX, DONE)
        }
    });
    sandbox
        .run(&["ralph", "fix tests"])
        .success()
        .stderr_has("rate limited: trying again in 1s")
        .stderr_has("· 1 round ·");
}

#[test]
fn a_rate_limit_that_never_lifts_ends_the_run() {
    let sandbox = failing_project();
    sandbox.settings("run.rate_limit_wait = 0");
    sandbox.claiming_agent(
        r#"echo '{"type":"session.error","data":{"errorType":"rate_limit","message":"429"}}'; exit 1"#,
    );
    sandbox.run(&RALPH).stops_as("rate-limit", 3);
    assert_eq!(sandbox.read(sandbox.home.join("turns")).len(), 6);
}

#[test]
fn a_failing_model_gets_one_more_try() {
    let mut sandbox = failing_project();
    let model = sandbox.model(|_| Reply::text(""));
    sandbox.run(&RALPH).stops_as("error", 1).stdout_has("trying once more in a fresh session");
    assert!(model.requests().len() >= 2);
}

#[test]
fn ctrl_c_and_cancel_leave_no_process_and_can_be_continued() {
    let mut sandbox = failing_project();
    sandbox.turns(&[("touch ~/first; sleep 600", DONE), ("touch ~/second; sleep 600", DONE), (FIX, DONE)]);
    let running = sandbox.omghc(&RALPH).start();
    crate::support::wait_until("the agent works", || sandbox.home.join("first").exists());
    running.signal("INT");
    running.finish().stops_as("interrupted", 130);
    sandbox.assert_no_process_is_left();

    let running = sandbox.omghc(&["continue", "--json"]).start();
    crate::support::wait_until("the agent works", || sandbox.home.join("second").exists());
    sandbox.ask(&["$cancel", "stop", "the", "ralph", "loop"]).success().stdout_has("Cancelled ralph-1");
    running.finish().stops_as("cancelled", 130);
    sandbox.assert_no_process_is_left();
    sandbox.run(&["continue"]).success();
}

#[test]
fn what_a_killed_turn_spent_still_counts() {
    let mut sandbox = failing_project();
    let gate = Gate::default();
    let held = gate.clone();
    sandbox.model(move |request| {
        if !request.results().is_empty() {
            held.pass();
        }
        Reply::shell("true").costing(9)
    });
    let running = sandbox.omghc(&RALPH).arg("--max-credits=5").start();
    gate.wait_for_arrival();
    running.signal("KILL");
    running.finish();
    sandbox.assert_no_process_is_left();
    assert_eq!(
        sandbox.run(&["continue", "--json"]).stops_as("max-credits", 3).json()["usage"]["credits"],
        9.0
    );
}

#[test]
fn a_turn_that_never_ends_is_stopped_with_no_budget_flag() {
    let sandbox = failing_project();
    sandbox.settings("run.turn_timeout = 1");
    sandbox.claiming_agent("sleep 600");
    sandbox.run(&RALPH).stops_as("timeout", 3).stdout_has("one turn took more than 1s");
    sandbox.assert_no_process_is_left();
}

#[test]
fn a_credit_budget_that_nothing_counts_against_is_reported() {
    let mut sandbox = failing_project();
    sandbox.turns(&[(FIX, DONE)]);
    sandbox.run(&["ralph", "x", "--max-credits=5"]).success().stderr_has("reports no credits");
}
