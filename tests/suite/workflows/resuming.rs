//! A kill in each phase, then `omghc continue`.

use std::sync::Mutex;
use std::sync::mpsc::channel;

use super::{APPROVE, DONE, FIX, PLAN, REVISE, failing_project};
use crate::support::{Call, Reply, Request, Sandbox, assert_has, wait_until};

/// The phase of autopilot that a prompt belongs to, and the reply to it.
fn autopilot_phase(request: &Request, revise: bool) -> (&'static str, Reply) {
    let prompt = request.prompt();
    let has = |part| prompt.contains(part);
    match () {
        () if has("between `<spec>`") => ("spec", Reply::text("<spec>Say 42.</spec>")),
        () if has("between `<plan>`") => ("planner", Reply::text(PLAN)),
        () if has("What the architect says") => ("critic", Reply::text(APPROVE)),
        () if has("Review this plan") => ("architect", Reply::text(APPROVE)),
        () if has("as your role says") => ("review", Reply::text(if revise { REVISE } else { APPROVE })),
        () if request.history().contains("independent reviewer") => ("fix", Reply::text(DONE)),
        () => ("build", request.run_then(FIX, DONE)),
    }
}

#[test]
fn autopilot_is_killed_in_every_phase_and_repeats_none_that_finished() {
    let mut sandbox = failing_project();
    let (arrived, arrivals) = channel();
    let (held, answered) = (Mutex::new(Vec::new()), std::sync::Arc::new(Mutex::new(Vec::new())));
    let log = answered.clone();
    let model = sandbox.model(move |request| {
        let (phase, reply) = autopilot_phase(request, !log.lock().unwrap().contains(&"review"));
        if !held.lock().unwrap().contains(&phase) {
            held.lock().unwrap().push(phase);
            arrived.send(phase).unwrap();
            loop {
                std::thread::park();
            }
        }
        if request.results().is_empty() {
            log.lock().unwrap().push(phase);
        }
        reply
    });
    let mut args = vec!["autopilot", "answer right"];
    for phase in ["spec", "planner", "architect", "critic", "build", "review", "fix"] {
        let running = sandbox.omghc(&args).start();
        let mut arrival = None;
        wait_until(phase, || {
            arrivals.try_recv().map(|at| arrival = Some(at)).is_ok() || running.stderr().contains("next:")
        });
        assert_eq!(arrival, Some(phase), "{}", running.stderr());
        running.signal("KILL");
        running.finish();
        args = vec!["continue"];
    }
    sandbox.run(&args).success().stderr_has("`make test` passed; the code and security reviews approve");
    assert_eq!(
        *answered.lock().unwrap(),
        ["spec", "planner", "architect", "critic", "build", "review", "review", "fix", "review", "review"]
    );
    assert_has(&model.last().prompt(), "+42");
    assert_has(&sandbox.read(".omghc/specs/answer-right.md"), "Say 42.");
    sandbox.assert_no_process_is_left();
}

#[test]
fn a_kill_during_the_check_repeats_no_turn_and_its_survivors_are_stopped() {
    let mut sandbox = failing_project();
    let model = sandbox.turns(&[(FIX, DONE)]);
    let hang_once =
        "sh check.sh || exit; [ -e ~/hung ] || { setsid sh -c 'touch ~/hung; exec sleep 600' & wait; }";
    let running = sandbox.omghc(&["ralph", "fix tests", "--verify", hang_once]).start();
    wait_until("the check hangs", || sandbox.home.join("hung").exists());
    running.signal("KILL");
    running.finish();
    sandbox.run(&["status"]).stdout_has("killed: ralph-1");
    sandbox.run(&["continue"]).success();
    assert_eq!(model.turns().len(), 1);
    sandbox.assert_no_process_is_left();
}

#[test]
fn a_kill_during_the_review_asks_only_the_reviewer_again() {
    let sandbox = Sandbox::repository(&[]);
    sandbox.claiming_agent("");
    sandbox.stand_in_reviewer("if mkdir ~/killed; then kill -9 $PPID; exit; fi");
    assert_eq!(sandbox.run(&["ralph", "think"]).code, None);
    assert_eq!(sandbox.run(&["continue", "--json"]).stops_as("done", 0).json()["iterations"], 1);
}

#[test]
fn a_hint_starts_its_mode_but_its_command_is_never_run() {
    let sandbox = failing_project();
    sandbox.claiming_agent(FIX);
    let hint = |mode| {
        format!(
            r#"{{"mode":"{mode}","captured_at":"2026-01-01T00:00:00Z","next_action":"go on","resume_command":"touch ran"}}"#
        )
    };
    sandbox.write(".omghc/state/uninstall-resume-hint.json", hint("uninstall"));
    sandbox.run(&["continue"]).exits(1).stderr_has("--clear --mode uninstall");
    sandbox.write(".omghc/state/ralph-resume-hint.json", hint("ralph"));
    sandbox.write(
        ".omghc/state/ralph-state.json",
        r#"{"active":true,"task_description":"--verify=true the old task"}"#,
    );
    sandbox.run(&["continue", "--mode", "ralph"]).success().stderr_has("check (detected)");
    assert_has(&sandbox.stand_in_prompt(1), "the old task");
    assert!(!sandbox.path("ran").exists());
    assert_eq!(sandbox.run(&["continue", "--list", "--mode=ralph"]).stdout, "Nothing to continue.\n");
}

#[test]
fn checks_that_only_a_hint_names_must_be_typed_again() {
    let sandbox = failing_project();
    sandbox.claiming_agent("");
    sandbox.write(
        ".omghc/state/ralph-resume-hint.json",
        r#"{"state_snapshot":{"task_description":"x","verify":["touch ran"]}}"#,
    );
    sandbox.run(&["continue"]).exits(2).stderr_has("omghc continue --verify 'touch ran'");
    assert!(!sandbox.path("ran").exists());
    sandbox.run(&["continue", "--verify", "no-such-runner"]).exits(1).stderr_has("cannot start");
    sandbox.run(&["continue", "--verify", "touch ran"]).success().stderr_has("ralph-1 resumed");
}

#[test]
fn continue_lists_previews_and_clears_without_running() {
    let sandbox = failing_project();
    sandbox.claiming_agent("");
    sandbox
        .run(&["ralph", "fix tests", "--max-iterations=1"])
        .exits(3)
        .stderr_has("omghc continue ralph-1 --max-iterations 2");
    sandbox.run(&["continue", "--list"]).stdout_has("max-iterations: ralph-1");
    sandbox.run(&["continue", "--dry-run", "--max-iterations=9"]).stdout_has("ralph-1");
    sandbox.run(&["continue", "--clear"]).success();
    assert_eq!(sandbox.run(&["continue"]).success().stdout, "Nothing to continue.\n");
    assert_eq!(sandbox.read(sandbox.home.join("turns")).len(), 1);
}

#[test]
fn a_record_keeps_unknown_fields_and_a_corrupt_one_is_left_alone() {
    let sandbox = failing_project();
    sandbox.claiming_agent("");
    let file = ".omghc/state/runs/ralph-1/run.json";
    sandbox.run(&["ralph", "fix tests", "--max-iterations=1"]).exits(3);
    sandbox.write(file, sandbox.read(file).replacen('{', "{\"later\": 1,", 1));
    sandbox.run(&["continue", "--max-iterations=2"]).exits(3);
    assert_has(&sandbox.read(file), "\"later\": 1");
    sandbox.write(file, "{ torn");
    sandbox.run(&["status"]).success().stderr_has("cannot parse");
    sandbox.run(&["continue", "ralph-1"]).exits(1);
    assert_eq!(sandbox.read(file), "{ torn");
}

#[test]
fn a_result_from_before_a_kill_is_checked_again() {
    let sandbox = failing_project();
    sandbox.claiming_agent(FIX);
    sandbox.run(&["ralph", "fix tests"]).success();
    let file = ".omghc/state/runs/ralph-1/run.json";
    let mut record: serde_json::Value = serde_json::from_str(&sandbox.read(file)).unwrap();
    record["stop"].take();
    sandbox.write(file, record.to_string());
    sandbox.write("answer.txt", "0\n");
    assert_eq!(sandbox.run(&["continue", "--json"]).stops_as("done", 0).json()["iterations"], 2);
}
