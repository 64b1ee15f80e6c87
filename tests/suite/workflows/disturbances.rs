//! Sweeps, power cuts, suspensions, kills and outages in a loop.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::{DONE, FIX, failing_project};
use crate::support::{Call, Gate, Reply, Running, Sandbox, assert_has, wait_until};

/// Its first turn waits for `~/go`.
fn waiting_loop(flags: &[&str]) -> (Sandbox, Running) {
    let sandbox = failing_project();
    sandbox.claiming_agent(&format!("until [ -e ~/go ]; do sleep 0.05; done; {FIX}"));
    let running = sandbox.omghc(&["ralph", "fix tests"]).args(flags).start();
    wait_until("the agent works", || sandbox.home.join("prompt-1").exists());
    (sandbox, running)
}

#[test]
fn a_sweep_lets_no_second_loop_in_and_stops_the_first_resumably() {
    let (sandbox, running) = waiting_loop(&[]);
    running.signal("STOP");
    sandbox.git(&["clean", "-fdx"]);
    sandbox.run(&["ralph", "another"]).exits(1).stderr_has("already editing this checkout");
    running.signal("CONT");
    running.finish().exits(3).stderr_has(".omghc/state were removed");
    sandbox.write("../home/go", "");
    sandbox.run(&["continue"]).success();
    assert_eq!(sandbox.git(&["status", "--porcelain"]), " M answer.txt");
}

#[test]
fn emptied_files_break_neither_continue_nor_undo() {
    let (sandbox, running) = waiting_loop(&[]);
    running.signal("KILL");
    running.finish();
    let empty_all = "for f in $(find .omghc/state/runs -type f); do : >$f; done; touch ~/go";
    sandbox.sh(empty_all).run().success();
    sandbox.run(&["continue"]).success();
    sandbox.sh(empty_all).run().success();
    assert_eq!(sandbox.run(&["undo"]).success().stdout, "answer.txt\n");
}

#[test]
fn a_suspended_run_can_be_cancelled() {
    let (sandbox, running) = waiting_loop(&[]);
    running.signal("STOP");
    sandbox.run(&["cancel"]).success();
    running.finish().exits(130);
}

#[test]
fn a_checks_children_end_with_a_killed_loop() {
    let sandbox = failing_project();
    sandbox.claiming_agent("true");
    let running =
        sandbox.omghc(&["ralph", "x", "--verify=(trap '' TERM; touch ~/started; sleep 600) & wait"]).start();
    wait_until("the check runs", || sandbox.home.join("started").exists());
    running.signal("KILL");
    running.finish();
    sandbox.assert_no_process_is_left();
}

#[test]
fn an_outage_and_a_silent_model_are_waited_out_at_no_cost_in_rounds() {
    let mut sandbox = failing_project();
    sandbox.settings("run.rate_limit_wait = 0.1\nrun.silence_timeout = 20");
    let (requests, never) = (AtomicUsize::new(0), Gate::default());
    sandbox.model(move |request| match requests.fetch_add(1, Ordering::SeqCst) {
        0 => {
            never.pass();
            Reply::text("late")
        }
        // Copilot itself tries six times.
        1..=6 => Reply::error(503),
        _ => request.run_then(FIX, DONE),
    });
    let said = sandbox
        .run(&["ralph", "fix tests"])
        .success()
        .stderr_has("the model has been silent for")
        .stderr_has("· 1 round ·")
        .stderr;
    assert!(said.matches("the model is unreachable: trying again").count() >= 2, "{said}");
}

#[test]
fn a_runs_note_names_its_project() {
    let sandbox = failing_project();
    sandbox.claiming_agent(FIX);
    sandbox.run(&["ralph", "fix tests"]).success();
    sandbox.command("__").arg("hi").current_dir(&sandbox.home).run().success();
    assert_has(&sandbox.stand_in_prompt(2), &format!("In the project {}", sandbox.project.display()));
}
