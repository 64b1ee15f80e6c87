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
