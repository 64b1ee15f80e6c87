//! What the user does between a stop and `omghc continue`.

use super::{FIX, failing_project};
use crate::support::{Sandbox, assert_has, assert_lacks};

const STORIES: &str = "- [ ] one\n- [ ] two\n- [ ] three\n";

/// Stops after two of three stories, each of which makes a file.
fn two_stories_built() -> Sandbox {
    let sandbox = Sandbox::repository(&[("prd.md", STORIES)]);
    sandbox.claiming_agent("touch made-$turn");
    sandbox.run(&["ralph", "--prd=prd.md", "--verify=true", "--max-iterations=2"]).exits(3);
    sandbox
}

#[test]
fn work_that_was_undone_is_done_again_and_no_other() {
    let cases: [(&[&[&str]], u32); 4] = [
        (&[&["undo"]], 5),
        (&[&["undo", "--round=1"]], 4),
        (&[&["undo", "--round=2"]], 3),
        (&[&["undo"], &["undo", "--redo"]], 3),
    ];
    for (undos, rounds) in cases {
        let sandbox = two_stories_built();
        for undo in undos {
            sandbox.run(undo).success();
        }
        let end = sandbox.run(&["continue", "--max-iterations=9", "--json"]).stops_as("done", 0).json();
        assert_eq!(end["iterations"], rounds, "{undos:?}");
        assert_eq!(sandbox.read("prd.md"), STORIES.replace("[ ]", "[x]"), "{undos:?}");
    }
}

#[test]
fn a_claim_whose_work_was_undone_is_not_believed() {
    let sandbox = Sandbox::repository(&[]);
    sandbox.claiming_agent("touch feature");
    let killed_once = "--verify=if [ -e feature ] && mkdir ~/killed; then kill -9 $PPID; fi";
    assert_eq!(sandbox.run(&["ralph", "add a feature", killed_once]).code, None);
    sandbox.run(&["undo"]).success();
    sandbox.run(&["continue"]).success().stderr_has("was undone");
    assert!(sandbox.path("feature").exists());
}

#[test]
fn the_users_own_edits_are_not_guarded_shown_or_undone() {
    let sandbox = failing_project();
    sandbox.write("tests/test_old.py", "def test_old(): pass\n");
    sandbox.claiming_agent(&format!("if [ $turn = 2 ]; then {FIX}; fi"));
    sandbox.run(&["ralph", "x", "--verify=make test", "--max-iterations=1"]).exits(3);
    std::fs::remove_file(sandbox.path("tests/test_old.py")).unwrap();
    sandbox.write("mine.txt", "mine");
    sandbox.run(&["continue", "--max-iterations=2"]).success();
    assert_lacks(&sandbox.run(&["diff"]).stdout, "mine");
    sandbox.write("answer.txt", "43\n");
    assert_eq!(sandbox.run(&["undo"]).stderr_has("undone too in answer.txt").stdout, "answer.txt\n");
}

#[test]
fn a_reverted_experiment_spares_the_users_edits() {
    let sandbox = Sandbox::repository(&[("score", "5\n")]);
    sandbox.claiming_agent("echo 1 > score; if [ $turn = 1 ]; then kill -INT $PPID; sleep 600; fi");
    sandbox.run(&["autoresearch", "x", "--metric=cat score", "--maximize", "--max-iterations=1"]).exits(130);
    sandbox.write("mine.txt", "mine");
    sandbox.run(&["continue"]).exits(3).stderr_has("reverted");
    assert_eq!([sandbox.read("score"), sandbox.read("mine.txt")], ["5\n", "mine"]);
}

#[test]
fn undo_takes_the_run_last_worked_on_and_continue_does_not_guess() {
    let sandbox = failing_project();
    sandbox.claiming_agent("touch made-$turn");
    for task in ["first", "second"] {
        sandbox.run(&["ralph", task, "--max-iterations=1"]).exits(3);
    }
    sandbox.run(&["continue", "ralph-1", "--max-iterations=2"]).exits(3);
    sandbox.run(&["continue", "--dry-run"]).exits(2).stderr_has("several runs").stderr_has("ralph-1");
    assert_eq!(sandbox.run(&["undo"]).stdout, "made-1\nmade-3\n");
}

#[test]
fn continue_takes_another_model() {
    let sandbox = failing_project();
    sandbox.claiming_agent("echo \"$*\" > ~/args");
    sandbox.run(&["ralph", "x", "--max-iterations=1", "--model=first"]).exits(3);
    sandbox.run(&["continue", "--max-iterations=2", "--model=second"]).exits(3);
    assert_has(&sandbox.read(sandbox.home.join("args")), "second");
}

#[test]
fn a_stopped_run_survives_gits_garbage_collection() {
    let sandbox = Sandbox::repository(&[("prd.md", STORIES)]);
    sandbox.claiming_agent("touch made-$turn");
    sandbox.run(&["ralph", "--prd=prd.md", "--verify=echo >>checked", "--max-iterations=1"]).exits(3);
    for (limit, code) in [("--max-iterations=2", 3), ("--max-iterations=3", 0)] {
        sandbox.write(format!("mine-{code}"), "");
        sandbox.git(&["gc", "--quiet", "--prune=now"]);
        sandbox.run(&["continue", limit]).exits(code);
    }
    assert_lacks(&sandbox.run(&["diff", "--stat"]).success().stdout_has("made-3").stdout, "mine");
}

#[test]
fn a_resume_on_another_branch_says_so() {
    let sandbox = two_stories_built();
    sandbox.git(&["switch", "--quiet", "--create", "other"]);
    sandbox
        .run(&["continue", "--max-iterations=9"])
        .success()
        .stderr_has("began on main, and goes on here, on other");
}
