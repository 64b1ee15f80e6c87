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
