use super::WRITE;
use crate::support::{Sandbox, assert_has};

const TEST: (&str, &str) = ("test_a.py", "def test_a():\n    pass\n");

#[test]
fn a_merge_that_breaks_passing_checks_goes_back_to_its_worker() {
    let sandbox = Sandbox::with_workers(
        &[],
        &format!("{WRITE}; if [ $turn = 1 ]; then echo oops >broken; else rm broken; fi"),
    );
    sandbox.team("1", "- a", &["--verify", "echo x >litter; ! cat broken"]).success();
    assert_has(&sandbox.task_prompt("1", 2), "oops");
    assert_eq!(sandbox.git(&["log", "--format=", "--name-only"]), "file-1");
}

#[test]
fn failures_on_the_final_tree_become_fix_tasks() {
    let sandbox = Sandbox::with_workers(&[], WRITE);
    sandbox.team("1", "- a", &["--verify", "cat file-fix-2"]).success();
    assert_eq!(sandbox.task_turns("1"), 1);
    assert_has(&sandbox.task_prompt("fix-1", 1), "file-fix-2: No such file");
    assert_eq!(sandbox.merged_tasks("main"), ["1", "fix-1", "fix-2"]);
}

#[test]
fn the_branch_does_not_move_while_the_checks_fail() {
    let sandbox = Sandbox::with_workers(&[], WRITE);
    sandbox
        .team("1", "- a", &["--verify", "cat file-fix-2", "--max-fix-loops", "1"])
        .exits(3)
        .stderr_has("checks-failed");
    assert_eq!(sandbox.merged_tasks("main"), [""; 0]);
    sandbox.run(&["team", "resume", "t", "--max-fix-loops=2"]).success();
}

#[test]
fn a_check_that_cannot_start_costs_no_model_call() {
    let sandbox = Sandbox::with_workers(&[], WRITE);
    sandbox.team("1", "- a", &["--verify", "no-such-check"]).exits(1).stderr_has("cannot start");
    assert_eq!(sandbox.task_turns("1"), 0);
    sandbox.run(&["team", "resume", "--verify", "true"]).success();
}

#[test]
fn a_deleted_test_is_sent_back_once_and_then_needs_review() {
    let sandbox = Sandbox::with_workers(&[TEST], "rm -f test_a.py");
    sandbox.team("1", "- a", &["--verify", "true"]).exits(3).stderr_has("needs-review");
    assert_has(&sandbox.task_prompt("1", 2), "the test `test_a` was deleted");
    assert!(sandbox.path("test_a.py").exists());
    sandbox.run(&["continue", "--allow-test-changes"]).success();
    assert_eq!((sandbox.task_turns("1"), sandbox.path("test_a.py").exists()), (2, false));
}

#[test]
fn the_guard_watches_a_shared_directory_too() {
    let sandbox = Sandbox::with_workers(&[TEST], "rm -f test_a.py");
    sandbox.team("1", "- a", &["--in-place", "--verify", "true"]).exits(3).stderr_has("needs-review");
    assert_has(&sandbox.task_prompt("fix-guard", 1), "the test `test_a` was deleted");
    sandbox.run(&["team", "resume", "--allow-test-changes"]).success();
}

#[test]
fn checks_that_the_team_created_are_run() {
    let sandbox = Sandbox::with_workers(&[], r"printf 'test:\n\tfalse\n' >Makefile");
    sandbox.team("1", "- a", &["--max-fix-loops=0"]).exits(3).stderr_has("`make test` fails");
}
