use super::WORKFLOW;
use crate::support::{Sandbox, assert_has, assert_lacks};

#[test]
fn what_is_missing_is_reported_before_anything_is_pushed_or_spent() {
    let sandbox = Sandbox::on_github(&[], "1");
    sandbox.workers("");
    let refuses = |cause| {
        sandbox
            .run(&["team", "2:executor", "--engine=actions", "--pr", "the goal"])
            .exits(1)
            .stderr_has(cause);
        assert_eq!(
            (sandbox.remote_git(&["for-each-ref", "refs/omghc"]), sandbox.task_turns("planner")),
            (String::new(), 0)
        );
    };
    for (cases, cause) in [
        ("'repo view') echo 'not logged in' >&2; exit 4 ;;", "gh auth login"),
        (r#"'repo view') echo '{"viewerPermission":"READ"}' ;;"#, "needs WRITE"),
        (r#"*/workflow) echo '{"can_approve_pull_request_reviews":false}' ;;"#, "create pull requests"),
        (r#"*.yml) echo '{"state":"disabled_manually"}' ;;"#, "gh workflow enable"),
    ] {
        sandbox.gh(cases);
        refuses(cause);
    }
    sandbox.write(WORKFLOW, sandbox.read(WORKFLOW).replace("copilot-requests: write", ""));
    sandbox.push_all();
    refuses("copilot-requests: write");
    sandbox.git(&["rm", WORKFLOW]);
    sandbox.push_all();
    sandbox.run(&["team", "workflow"]).success();
    refuses("is not on the default branch");
    sandbox.git(&["remote", "remove", "origin"]);
    refuses("no remote origin");
    assert_lacks(&sandbox.gh_calls(), "workflow run");
}

#[test]
fn a_missing_gh_is_named() {
    let mut sandbox = Sandbox::repository(&[]);
    for program in [which::which("git").unwrap(), env!("CARGO_BIN_EXE_omghc").into()] {
        std::os::unix::fs::symlink(&program, sandbox.root.join("bin").join(program.file_name().unwrap()))
            .unwrap();
    }
    sandbox.set("PATH", sandbox.root.join("bin"));
    sandbox.team("1", "- a", &["--engine=actions"]).exits(1).stderr_has("`gh` was not found");
}

#[test]
fn the_plan_is_made_here_and_can_be_seen_from_another_clone() {
    let sandbox = Sandbox::on_github(&[], "1");
    sandbox
        .workers(r#"answer '[{\"subject\":\"first\"},{\"subject\":\"second\",\"depends_on\":[1]}]'; exit"#);
    sandbox
        .run(&["team", "2:executor", "--team=t", "--engine=actions", "the goal"])
        .success()
        .stdout_has("2 waves of tasks; the workflow has room for 1");
    sandbox
        .run(&["team", "status", "t", "--cwd", sandbox.runner().to_str().unwrap()])
        .success()
        .stdout_has("second");
    assert_lacks(
        &sandbox.remote_git(&["show", "refs/omghc/teams/t/state:data.json"]),
        sandbox.root.to_str().unwrap(),
    );

    sandbox.gh(r#"'run list') echo '[{"databaseId":7,"displayTitle":"omghc team t","status":"queued"}]' ;;"#);
    sandbox.run(&["team", "resume"]).exits(1).stderr_has("is running on Actions");
    sandbox.run(&["team", "clean", "--force"]).exits(1).stderr_has("is running on Actions");
    sandbox.run(&["team", "shutdown"]).success();
    assert_has(&sandbox.gh_calls(), "run cancel 7");
}

#[test]
fn status_and_cancel_see_a_team_on_actions_and_a_run_that_died() {
    let sandbox = Sandbox::on_github(&[], "1");
    sandbox.team("1", "- a", &["--engine=actions"]).success();
    let has_run = |status: &str| {
        sandbox.gh(&format!(
            r#"'run list') echo '[{{"databaseId":7,"displayTitle":"omghc team t","status":"{status}"}}]' ;;"#
        ));
    };
    has_run("queued");
    sandbox.run(&["status"]).stdout_has("team [on Actions]");
    sandbox
        .run(&["tell", "use tabs"])
        .success()
        .stdout_has("team t will get the message after `omghc continue actions-t`");
    sandbox.run(&["cancel"]).success().stdout_has("Cancelled team t.");
    assert_has(&sandbox.gh_calls(), "run cancel 7");

    has_run("completed");
    sandbox.run(&["status"]).stdout_has("Nothing is running.").stdout_has("error: team t");
    sandbox.run(&["logs"]).stdout_has("ended before the work did");
    sandbox.run(&["continue"]).success().stdout_has("is dispatched");
    assert_has(&sandbox.remote_git(&["show", "refs/omghc/teams/t/state:data.json"]), "use tabs");
}
