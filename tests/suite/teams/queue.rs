//! Tasks that are checked together.

use super::WRITE;
use crate::support::{Call, Sandbox, assert_has, assert_lacks, wait_until};

/// Notes each tree that it sees in a copy. The first one with work in it waits for the flag `go`.
const CHECK: &str = r#"--verify=box=$OMGHC_TEST_SANDBOX; [ -e file-1 ] || exit 0
[ "$PWD" = "$box/project" ] || git rev-parse HEAD^{tree} >>$box/trees
touch $box/flag-checking; until [ -e $box/flag-go ]; do sleep 0.05; done; ! grep BAD file-*"#;

/// One worker gets through `tasks` while the first of them is being checked.
fn queued(script: &str, tasks: &str, ready: usize) -> (Sandbox, crate::support::Running) {
    let sandbox = Sandbox::with_workers(
        &[("shared", "start\n")],
        &format!("[ $id = 1 ] || await checking; {WRITE}; {script}"),
    );
    let team = sandbox.team_command("1", tasks, &[CHECK, "--verbose"]).start();
    wait_until("the tasks are queued", || team.stderr().matches("waiting for the checks").count() == ready);
    (sandbox, team)
}

fn trees_checked(sandbox: &Sandbox) -> usize {
    let trees = sandbox.read("../trees");
    assert_eq!(
        trees.lines().collect::<std::collections::HashSet<_>>().len(),
        trees.lines().count(),
        "a tree was checked twice"
    );
    trees.lines().count()
}

#[test]
fn ready_tasks_share_one_check_and_a_dependant_waits_for_it() {
    let (sandbox, team) =
        queued("[ $id != 6 ] || test -e file-5 || exit", "- a\n- b\n- c\n- d\n- e\n- f (after 5)", 5);
    assert_eq!(sandbox.task_turns("6"), 0);
    sandbox.raise_flag("go");
    assert_lacks(&team.finish().success().stderr, "kept");
    assert_eq!(sandbox.merged_tasks("main"), ["1", "2", "3", "4", "5", "6"]);
    assert_eq!(sandbox.git(&["rev-list", "--count", "main"]), "7");
    assert_eq!(trees_checked(&sandbox), 3);
}

#[test]
fn a_bad_task_goes_back_alone_with_its_own_failure() {
    for bad in 2..=5 {
        let (sandbox, team) = queued(
            &format!("[ $id-$turn = {bad}-1 ] && echo BAD >file-$id || echo good >file-$id"),
            "- a\n- b\n- c\n- d\n- e",
            5,
        );
        sandbox.raise_flag("go");
        team.finish().success();
        for id in 1..=5 {
            assert_eq!(sandbox.task_turns(&id.to_string()), if id == bad { 2 } else { 1 });
        }
        assert_has(&sandbox.task_prompt(&bad.to_string(), 2), &format!("file-{bad}:BAD"));
        assert_lacks(&sandbox.git(&["log", "-p", "main"]), "BAD");
        assert!(trees_checked(&sandbox) <= 6);
    }
}

#[test]
fn a_task_never_gets_the_work_of_one_that_then_fails() {
    let script =
        "case $id in 2) echo BAD >file-2; echo two >shared ;; 3) echo three >shared; raise built ;; esac";
    let (sandbox, team) = queued(script, "- a\n- b\n- c", 2);
    sandbox.await_flag("built");
    sandbox.raise_flag("go");
    team.finish().exits(3);
    assert_eq!(sandbox.merged_tasks("main"), ["1", "3"]);
    assert_eq!((sandbox.task_turns("3"), sandbox.read("shared")), (1, "three\n".to_owned()));
}

#[test]
fn a_kill_or_a_cancelled_task_costs_the_queue_no_turn() {
    let (sandbox, team) = queued("", "- a\n- b\n- c\n- d", 4);
    sandbox
        .team_api("update-task", serde_json::json!({ "task_id": "3", "updates": { "status": "cancelled" } }));
    team.signal("KILL");
    team.finish();
    sandbox.raise_flag("go");
    sandbox.run(&["team", "resume"]).success();
    assert_eq!(sandbox.merged_tasks("main"), ["1", "2", "4"]);
    assert_eq!(["1", "2", "4"].map(|id| sandbox.task_turns(id)), [1; 3]);
}

/// The review of task 1 waits for the flag `verdict`. The check raises a flag for each task that it has seen.
fn with_slow_review(verdict: &str) -> (Sandbox, crate::support::Running) {
    let sandbox = Sandbox::with_workers(&[], &format!("[ $id = 1 ] || await reviewing; {WRITE}"));
    sandbox.stand_in_reviewer(&format!(
        "box=$OMGHC_TEST_SANDBOX; case $prompt in *'+++ b/file-1'*)
         touch $box/flag-reviewing; until [ -e $box/flag-verdict ]; do sleep 0.05; done; VERDICT={verdict} ;; esac"
    ));
    let check = "--verify=for file in file-*; do touch $OMGHC_TEST_SANDBOX/flag-checked-$file; done";
    let team = sandbox.team_command("2", "- a\n- b\n- c (after 1)", &[check]).start();
    sandbox.await_flag("checked-file-2");
    assert_eq!(sandbox.task_turns("3"), 0);
    (sandbox, team)
}

#[test]
fn the_next_task_is_checked_while_the_last_is_reviewed() {
    let (sandbox, team) = with_slow_review("APPROVE");
    sandbox.raise_flag("verdict");
    team.finish().success();
    assert_eq!(sandbox.merged_tasks("main"), ["1", "2", "3"]);
    assert_eq!(sandbox.reviews().len(), 3);
}

#[test]
fn a_task_that_was_checked_on_refused_work_lands_without_it_and_is_reviewed_once() {
    let (sandbox, team) = with_slow_review("REVISE");
    sandbox.raise_flag("verdict");
    team.finish().exits(3);
    assert_eq!(sandbox.merged_tasks("main"), ["2"]);
    assert!(!sandbox.path("file-1").exists());
    assert_has(&sandbox.task_prompt("1", 2), "Looked at it.");
    assert_eq!(sandbox.reviews().iter().filter(|review| review.contains("+++ b/file-2")).count(), 1);
    assert_eq!(["1", "2", "3"].map(|id| sandbox.task_turns(id)), [3, 1, 0]);
}

#[test]
fn a_kill_just_after_a_merge_loses_no_evidence() {
    let sandbox = Sandbox::with_workers(&[], WRITE);
    let git = sandbox.sh("command -v git").run().stdout;
    let kills_once =
        r#"case "$*" in *'update-ref --stdin') mkdir ~/killed 2>/dev/null && kill -9 $PPID ;; esac"#;
    sandbox.program("git", &format!("{} \"$@\"; code=$?; {kills_once}; exit $code", git.trim()));
    assert_eq!(sandbox.team("1", "- a\n- b (after 1)", &["--verify=true"]).code, None);
    let evidence = sandbox.run(&["team", "resume", "--json"]).success().json()["evidence"].take();
    assert_eq!(evidence["files_changed"], serde_json::json!(["file-1", "file-2"]));
}
