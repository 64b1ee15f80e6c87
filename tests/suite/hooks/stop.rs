use serde_json::json;

use super::Session;
use crate::support::{Sandbox, assert_has};

const DONE: &str = "Finished.\n<promise>DONE</promise>";
const RALPH: &str = "$ralph --verify 'cat fixed' \"fix it\"";

#[test]
fn ralph_ends_only_with_the_promise_and_passing_checks() {
    let sandbox = Sandbox::repository(&[]);
    sandbox.stand_in_reviewer_alone();
    let session = Session::new(&sandbox);
    assert_has(&session.prompt(RALPH).notices, "will run `cat fixed`");
    assert_has(&session.stop(DONE).reason(), "fixed: No such file");
    sandbox.write("fixed", "");
    assert_has(&session.stop("Working on it.").reason(), "not declared the task done");
    assert_has(&session.stop(DONE).notices, "$ralph is done: `cat fixed` passed");
    session.stop("Anything else?").assert_silent();
    assert_eq!(sandbox.git(&["status", "--short"]), "?? fixed");
}

#[test]
fn ultraqa_ends_when_the_checks_pass_and_the_agent_cannot_change_them() {
    let sandbox = Sandbox::repository(&[
        ("check.sh", "cat fixed"),
        (".omghc/config.toml", "run.verify = 'sh check.sh'"),
    ]);
    sandbox.stand_in_reviewer_alone();
    let session = Session::new(&sandbox);
    session.prompt("$ultraqa");
    sandbox.write(".omghc/config.toml", "run.verify = 'true'");
    sandbox.write("check.sh", "true");
    assert_has(&session.stop("Green.").reason(), "check.sh is the check's own script");
    sandbox.write("check.sh", "cat fixed");
    sandbox.write("fixed", "");
    session.stop("Green.").assert_silent();
}

#[test]
fn before_copilots_cap_it_tells_the_user_and_leaves_a_hint() {
    let sandbox = Sandbox::new();
    let session = Session::new(&sandbox);
    session.prompt(RALPH);
    for round in 1..=7 {
        let reason = session.stop(DONE).reason();
        assert_has(&reason, &format!("round {round}: the work is not finished"));
        session.prompt(&reason).assert_silent();
    }
    let last = session.stop(DONE);
    for told in &[last.reason(), last.notices] {
        assert_has(told, "`omghc continue --verify 'cat fixed'`");
    }
    session.stop("I had to stop.").assert_silent();
    assert_has(&sandbox.read(".omghc/state/ralph-state.json"), "\"task_description\": \"fix it\"");
    sandbox.run(&["continue", "--list"]).success().stdout_has("ralph");
}

#[test]
fn a_budget_ends_the_loop_and_a_check_that_cannot_start_begins_none() {
    let sandbox = Sandbox::new();
    let session = Session::new(&sandbox);
    session.prompt("$ralph --verify=false --max-iterations 1 fix it");
    assert_has(&session.stop(DONE).notices, "the limit of 1 round");
    session.stop("I had to stop.").assert_silent();

    let session = Session::new(&sandbox);
    assert_has(&session.prompt("$ralph --verify no-such-program fix it").answer(), "cannot start");
    session.stop(DONE).assert_silent();
}

#[test]
fn a_blocked_agent_is_not_relaunched_until_the_user_answers() {
    let sandbox = Sandbox::new();
    let session = Session::new(&sandbox);
    session.prompt(RALPH);
    session.stop("<promise>BLOCKED</promise>\nWhich database?").assert_silent();
    session.prompt("Postgres");
    assert_has(&session.stop(DONE).reason(), "not finished");
}

#[test]
fn a_loop_holds_neither_subagents_nor_other_sessions() {
    let sandbox = Sandbox::new();
    sandbox.stand_in_reviewer_alone();
    let (session, other) = (Session::new(&sandbox), Session::new(&sandbox));
    session.prompt(RALPH);
    session.send_from_subagent("agentStop", json!({})).assert_silent();
    other.stop("Hello.").assert_silent();
    other.prompt("$ralph --verify true something else");
    other.stop(DONE).assert_silent();
    assert_has(&session.stop(DONE).reason(), "round 1:");
}

#[test]
fn it_stands_aside_for_omghcs_own_loop() {
    let sandbox = Sandbox::new();
    let session = Session::new(&sandbox);
    session.prompt(RALPH);
    session.driven_by("loop").stop(DONE).assert_silent();
}

#[test]
fn a_pause_for_background_subagents_is_no_stop() {
    let sandbox = Sandbox::new();
    let session = Session::new(&sandbox);
    session.prompt(RALPH);
    session.before("task", &json!({ "mode": "background" }));
    let [started, completed] = ["started", "completed"]
        .map(|what| json!({ "type": format!("subagent.{what}"), "data": { "toolCallId": "1" } }));
    session.stop_after(std::slice::from_ref(&started)).assert_silent();
    assert_has(&session.stop_after(&[started, completed]).reason(), "round 1:");
}

#[test]
fn an_earlier_turns_promise_is_not_believed() {
    let sandbox = Sandbox::new();
    let session = Session::new(&sandbox);
    session.prompt("$ralph --verify true fix it");
    let earlier = json!({ "type": "assistant.message", "data": { "content": DONE } });
    let subagents = json!({ "type": "assistant.message", "agentId": "a", "data": { "content": DONE } });
    let heard = session.stop_after(&[earlier, json!({ "type": "user.message", "data": {} }), subagents]);
    assert_has(&heard.reason(), "not declared");
}

#[test]
fn omghc_cancel_in_another_terminal_ends_it() {
    let sandbox = Sandbox::new();
    let session = Session::new(&sandbox);
    session.prompt(RALPH);
    sandbox.run(&["cancel"]).success();
    let heard = session.stop(DONE);
    heard.assert_silent();
    assert_has(&heard.notices, "ended from outside");
}

#[test]
fn flags_may_follow_the_task_and_autopilots_summary_is_an_answer() {
    let sandbox = Sandbox::new();
    sandbox.stand_in_reviewer_alone();
    let session = Session::new(&sandbox);
    assert_has(&session.prompt("$ralph add a --json flag --verify 'true a'").notices, "will run `true a`");
    assert_has(&session.stop("Soon.").reason(), "The task: add a --json flag");
    let summary = json!({ "type": "session.task_complete", "data": { "summary": DONE } });
    assert_has(&session.stop_after(&[summary]).notices, "$ralph is done");
}

#[test]
fn a_keyword_that_is_typed_while_a_tool_runs_ends_the_work_or_is_reported() {
    let sandbox = Sandbox::new();
    let session = Session::new(&sandbox);
    let interject = |text: &str| {
        session.stop_after(&[
            json!({ "type": "user.message", "data": { "content": text, "delivery": "steering" } }),
        ])
    };
    session.prompt(RALPH);
    assert_has(&interject("$analyze it").notices, "send it again");
    assert_eq!(interject("$analyze it").notices, "omghc: running `cat fixed`");
    interject("$cancel").assert_silent();
    session.prompt("$goal port the parser");
    assert_has(&interject("$HOME is wrong").reason(), "port the parser");
    interject("$goal pause").assert_silent();
}

#[test]
fn a_cancelled_loop_is_not_offered_again() {
    let sandbox = Sandbox::new();
    let session = Session::new(&sandbox);
    session.prompt(&format!("{RALPH} --max-iterations 1"));
    session.stop(DONE);
    sandbox.run(&["continue", "--list"]).stdout_has("hint: ralph");
    sandbox.run(&["cancel"]).success().stdout_has("Cancelled ralph");
    sandbox.run(&["continue", "--list"]).stdout_has("Nothing to continue");
}

#[test]
fn a_loop_stays_in_view_when_another_sessions_ends() {
    let sandbox = Sandbox::new();
    sandbox.stand_in_reviewer_alone();
    let [first, second] = [(); 2].map(|()| Session::new(&sandbox));
    first.prompt(RALPH);
    second.prompt("$ralph --verify true other work");
    assert_has(&second.stop(DONE).notices, "is done");
    sandbox.run(&["status"]).stdout_has("ralph [working]");
    assert_has(&first.stop(DONE).reason(), "No such file");
}
