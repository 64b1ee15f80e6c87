use serde_json::json;

use super::Session;
use crate::support::{Call, Sandbox, assert_has};

#[test]
fn plan_mode_denies_edits_outside_the_plans_and_unknown_commands() {
    let sandbox = Sandbox::repository(&[]);
    let session = Session::new(&sandbox);
    session.omghc(&["mode", "plan_enter"]).run().success();
    session.before_edit(".omghc/plans/new.md").assert_silent();
    for command in [
        "git log -3 | head",
        "grep -rn 'a > b' . 2>/dev/null",
        "sed -n 1,5p a && ls $(pwd)",
        "omghc wiki search x",
    ] {
        assert_eq!(session.before_shell(command).reply, json!({}), "{command}");
    }
    let changing = [
        "make",
        "ls > out",
        "ls; touch a",
        "cat $(touch a)",
        "find . -delete",
        "find . $FLAG",
        "git branch new",
        "git diff --output=a",
        "PAGER=x git log",
        "./ls",
        "sort -o a a",
        "sed -n 'w a' b",
        "omghc memory note x",
    ];
    for command in changing {
        assert!(session.before_shell(command).denial().contains("plan mode"), "{command}");
    }
    assert_has(&session.before_edit(".omghc/plans/../config.toml").denial(), "plan mode");
    let edit = json!({ "toolName": "create", "toolArgs": { "path": "a" } });
    assert_has(&session.send_from_subagent("preToolUse", edit).denial(), "plan mode");
    Session::new(&sandbox).before_edit("a").assert_silent();
}

#[test]
fn in_vibe_mode_the_agent_only_directs() {
    let sandbox = Sandbox::new();
    let session = Session::new(&sandbox);
    session.omghc(&["mode", "vibe_enter"]).run().success();
    assert_has(&session.before_edit("a").denial(), "vibe mode");
    session.before_shell("omghc task start --role executor 'edit a'").assert_silent();
    session.omghc(&["mode", "vibe_exit"]).run().success();
    session.before_edit("a").assert_silent();
}

#[test]
fn only_omghcs_reading_operations_skip_approval() {
    let sandbox = Sandbox::new();
    let session = Session::new(&sandbox);
    assert_eq!(session.before("omghc-goal", &json!({ "op": "get" })).reply["permissionDecision"], "allow");
    session.before("omghc-task", &json!({ "op": "start" })).assert_silent();
    session.before("other-goal", &json!({ "op": "get" })).assert_silent();
    assert_has(
        &session.before("omghc-goal", &json!({ "op": "create", "check": "rm -rf ~" })).denial(),
        "delete everything",
    );
}

#[test]
fn a_goal_survives_compaction_and_holds_the_agent_until_the_user_pauses_it() {
    let sandbox = Sandbox::new();
    let session = Session::new(&sandbox);
    assert_has(&session.prompt("$goal port the parser").context(), "port the parser");
    session.send("preCompact", &json!({}));
    assert_has(&session.after_view().context(), "port the parser");
    assert_has(&session.stop("Enough.").reason(), "port the parser");
    assert_eq!(session.prompt("$goal pause").reply["handled"], true);
    session.stop("Enough.").assert_silent();
}

#[test]
fn the_user_sees_and_ends_a_mode_from_the_session_or_another_terminal() {
    let sandbox = Sandbox::new();
    let session = Session::new(&sandbox);
    session.start();
    let leaving: [&dyn Fn(); 3] = [
        &|| assert_has(&session.prompt("$cancel").answer(), "Left plan mode"),
        &|| drop(sandbox.run(&["mode", "plan_exit"]).success()),
        &|| drop(sandbox.run(&["mode", "plan_exit", "--session", &session.id[..8]]).success()),
    ];
    for leave in leaving {
        session.omghc(&["mode", "plan_enter"]).run().success();
        assert_has(&session.prompt("$status").answer(), "in plan mode");
        leave();
        session.before_edit("a").assert_silent();
    }
    sandbox
        .run(&["goal", "create", "do it", "--session=0123abcd", "--text"])
        .exits(2)
        .stderr_has("no live session");
}

#[test]
fn the_user_sees_and_stops_a_sessions_tasks() {
    let sandbox = Sandbox::new();
    sandbox.stand_in("sleep 600");
    let session = Session::new(&sandbox);
    session.omghc(&["task", "start", "look around"]).run().success();
    assert_has(&session.prompt("$status").answer(), "look around");
    assert_has(&session.prompt("$cancel").answer(), "Stopped background run 1");
    sandbox.assert_no_process_is_left();
}

#[test]
fn a_task_is_not_warned_off_its_callers_files() {
    let sandbox = Sandbox::repository(&[]);
    let (caller, mut task) = (Session::new(&sandbox), Session::new(&sandbox));
    caller.after_edit("a");
    task.vars.push(("OMGHC_TASK_CALLER", caller.id.clone()));
    task.start().assert_silent();
    task.before_edit("a").assert_silent();
    assert_has(&Session::new(&sandbox).start().context(), "is editing a");
}
