use super::{FIX, failing_project};
use crate::support::{Call, Sandbox};

#[test]
fn undo_restores_a_round_can_be_undone_and_spares_everything_else() {
    let sandbox = failing_project();
    sandbox.write("stashed.txt", "stashed");
    sandbox.git(&["stash", "--include-untracked"]);
    sandbox.write("staged.txt", "staged");
    sandbox.git(&["add", "staged.txt"]);
    sandbox.write("my [draft].txt", "draft");
    let users_git = || {
        ["rev-parse HEAD", "ls-files --stage", "stash list"]
            .map(|args| sandbox.git(&args.split(' ').collect::<Vec<_>>()))
    };
    let before = users_git();
    sandbox.claiming_agent(&format!("if [ $turn = 1 ]; then rm my*; echo new > new.txt; else {FIX}; fi"));
    sandbox.run(&["ralph", "fix tests"]).success();
    sandbox.write("later.txt", "mine");
    sandbox.write("new.txt", "edited by hand");

    let diff = sandbox.run(&["diff"]).success().stdout_has("+42").stdout_has("-draft").stdout;
    assert!(!diff.contains("later.txt") && !sandbox.run(&["diff", "--round=2"]).stdout.contains("new.txt"));
    let tree = || {
        ["answer.txt", "new.txt", "my [draft].txt"]
            .map(|name| std::fs::read_to_string(sandbox.path(name)).unwrap_or_default())
    };
    sandbox.run(&["undo"]).success();
    assert_eq!(tree(), ["41\n", "", "draft"]);
    sandbox.run(&["undo", "--redo"]).success();
    assert_eq!(tree(), ["42\n", "edited by hand", ""]);
    sandbox.run(&["undo", "--round", "1"]).success();
    assert_eq!(tree(), ["41\n", "new\n", ""]);
    sandbox.run(&["undo", "--round", "7"]).exits(1).stderr_has("no checkpoint for round 7");
    assert_eq!((sandbox.read("later.txt").as_str(), users_git()), ("mine", before));
}

#[test]
fn a_killed_rounds_edits_are_in_the_diff_and_are_undone() {
    let sandbox = failing_project();
    sandbox.claiming_agent("echo half > answer.txt; kill -9 $PPID");
    sandbox.run(&["ralph", "fix tests"]);
    sandbox.run(&["diff"]).stdout_has("+half");
    sandbox.run(&["undo"]).success();
    assert_eq!(sandbox.read("answer.txt"), "41\n");
}

#[test]
fn checkpoints_need_no_commit_or_identity_and_bear_a_nested_repository() {
    let sandbox = Sandbox::new();
    sandbox.git(&["init", "--quiet"]);
    sandbox.git(&["init", "--quiet", "nested"]);
    sandbox.claiming_agent(FIX);
    sandbox.run(&["ralph", "answer", "--verify", "test -e answer.txt"]).success();
    sandbox.run(&["diff", "--stat"]).success().stdout_has("answer.txt");
}

#[test]
fn outside_git_there_is_nothing_to_undo() {
    let sandbox = Sandbox::new();
    sandbox.claiming_agent(FIX);
    sandbox
        .omghc(&["ralph", "answer", "--verify", "test -e answer.txt"])
        .run()
        .success()
        .stderr_has("1 file changed");
    sandbox.run(&["undo"]).exits(1).stderr_has("outside git");
}

#[test]
fn commits_from_before_the_run_are_not_taken_for_edits_during_it() {
    let sandbox = failing_project();
    sandbox.sh("echo old >dropped; git add dropped; git commit -qm Add; rm dropped").run().success();
    sandbox.claiming_agent(FIX);
    sandbox.run(&["ralph", "mend it"]).success();
    assert_eq!(sandbox.run(&["undo"]).success().stdout, "answer.txt\n");
}
