//! Each kind of run that can say "done", brought to its end.

use serde_json::{Value, json};

use super::PYTEST;
use crate::support::{Call, Sandbox};

const SESSION: &str = "11111111-2222-4333-8444-555555555555";

/// Whether the work was called done.
pub(super) type Kind = fn(&Sandbox) -> bool;

fn is_done(code: Option<i32>) -> bool {
    assert!(matches!(code, Some(0 | 3)), "it ended with {code:?}");
    code == Some(0)
}

pub(super) fn a_loop(sandbox: &Sandbox) -> bool {
    is_done(sandbox.fix_tests(PYTEST, &["--max-iterations=2"]).code)
}

pub(super) fn a_branch(sandbox: &Sandbox) -> bool {
    is_done(sandbox.fix_tests(PYTEST, &["--max-iterations=2", "--branch=fix"]).code)
}

pub(super) fn the_judge_command(sandbox: &Sandbox) -> bool {
    sandbox.sh("sh -e ~/edit").run().success();
    is_done(sandbox.run(&["judge", "--task=fix tests", "--verify", PYTEST]).code)
}

fn team(sandbox: &Sandbox, flags: &[&str]) -> Option<i32> {
    let mut team =
        sandbox.omghc(&["team", "1", "--team=t", "--tasks=-", "--verify", PYTEST, "--max-fix-loops=0"]);
    team.args(flags).pipe("- fix tests").code
}

pub(super) fn a_team(sandbox: &Sandbox) -> bool {
    is_done(team(sandbox, &[]))
}

pub(super) fn a_team_in_place(sandbox: &Sandbox) -> bool {
    is_done(team(sandbox, &["--in-place"]))
}

pub(super) fn a_team_on_actions(sandbox: &Sandbox) -> bool {
    sandbox.program("gh", "true");
    let publish = "omghc team workflow && git add . && git commit -qm Workflow && git clone -q --bare . ../remote && git remote add origin $PWD/../remote";
    sandbox.sh(publish).run().success();
    assert_eq!(team(sandbox, &["--engine=actions"]), Some(0));
    let job = |step: &str| {
        let mut job = sandbox.sh(&format!(
            "cd ..; rm -rf runner; git clone -q remote runner; cd runner; omghc team job {step}"
        ));
        job.envs([
            ("OMGHC_JOB_TEAM", "t"),
            ("OMGHC_JOB_TASK", "1"),
            ("OMGHC_JOB_WAVE", r#"["1"]"#),
            ("GITHUB_OUTPUT", "/dev/null"),
        ])
        .run()
    };
    job("work --parcels ../out");
    job("gather --from ../out --parcels ../out").success();
    is_done(job("publish --from ../out").code)
}

/// What the hook printed.
fn hook(sandbox: &Sandbox, event: &str, mut payload: Value) -> String {
    payload["sessionId"] = SESSION.into();
    payload["cwd"] = json!(sandbox.project);
    sandbox.omghc(&["hook", event]).pipe(payload.to_string()).success().stdout
}

fn work_in_copilot(sandbox: &Sandbox) {
    hook(
        sandbox,
        "userPromptSubmitted",
        json!({ "prompt": format!("$ralph --verify '{PYTEST}' fix tests") }),
    );
    sandbox.sh("mv ~/edit ~/edited; sh -e ~/edited").run().success();
}

pub(super) fn inside_copilot(sandbox: &Sandbox) -> bool {
    work_in_copilot(sandbox);
    let stop = |time| {
        hook(
            sandbox,
            "agentStop",
            json!({ "timestamp": time, "lastAssistantMessage": "<promise>DONE</promise>" }),
        )
    };
    (1..=2).any(|time| stop(time).contains("$ralph is done"))
}

pub(super) fn a_handed_over_session(sandbox: &Sandbox) -> bool {
    work_in_copilot(sandbox);
    hook(sandbox, "sessionEnd", json!({ "reason": "user_exit" }));
    is_done(sandbox.run(&["continue", "--verify", PYTEST, "--max-iterations=2"]).code)
}

pub(super) fn a_goal(sandbox: &Sandbox) -> bool {
    let goal =
        |args: &[&str]| sandbox.omghc(&["goal"]).args(args).env("COPILOT_AGENT_SESSION_ID", SESSION).run();
    goal(&["create", "fix tests", "--check", PYTEST]).success();
    sandbox.sh("sh -e ~/edit").run().success();
    (1..=2).any(|_| goal(&["complete"]).code == Some(0))
}
