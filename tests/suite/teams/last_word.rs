//! The checks in the user's checkout decide whether their branch stays moved.

use super::WRITE;
use crate::support::{Call, Sandbox};

/// Runs `then` only in the user's checkout, once the work is there.
fn in_checkout(then: &str) -> String {
    format!(r#"[ "$PWD" = "$OMGHC_TEST_SANDBOX/project" ] && [ -e file-1 ] || exit 0; {then}"#)
}

impl Sandbox {
    #[track_caller]
    fn assert_is_untouched(&self) {
        assert_eq!(self.git(&["log", "--format=%s"]), "Start");
        assert_eq!(self.git(&["status", "--porcelain"]), "");
    }
}

#[test]
fn work_that_fails_only_in_the_checkout_is_taken_back_with_what_the_check_edited() {
    let sandbox = Sandbox::with_workers(&[("shared", "old\n")], &format!("{WRITE}; echo new >shared"));
    let check = in_checkout("echo formatted >>shared; echo only here; exit 1");
    let ended = sandbox.team("1", "- a", &["--verify", &check]).exits(3).stderr_has("only here");
    ended
        .stderr_has("main is as it was, and the work is on omghc-team/t/merged")
        .stderr_has("in shared are kept as refs/");
    sandbox.assert_is_untouched();
    assert_eq!(sandbox.merged_tasks("omghc-team/t/merged"), ["1"]);
}

#[test]
fn a_signal_or_a_kill_during_the_last_check_leaves_nothing_unchecked() {
    for signal in ["INT", "KILL"] {
        let sandbox = Sandbox::with_workers(&[], WRITE);
        let check = in_checkout(r"[ -e ../flag-checking ] && exit 1; touch ../flag-checking; sleep 600");
        let leader = sandbox.team_command("1", "- a", &["--verify", &check]).start();
        sandbox.await_flag("checking");
        leader.signal(signal);
        leader.finish();
        if signal == "KILL" {
            sandbox.run(&["team", "resume"]).exits(3);
        }
        sandbox.assert_is_untouched();
    }
}

#[test]
fn with_uncommitted_edits_or_no_merge_a_fresh_copy_decides() {
    let sandbox = Sandbox::with_workers(&[("notes", "")], WRITE);
    sandbox.write("notes", "unfinished");
    let ended = sandbox.team_command("1", "- a", &["--verify", "test ! -s notes"]).run().success();
    ended.stderr_has("a fresh copy, because you have uncommitted edits");
    assert_eq!((sandbox.merged_tasks("main").len(), sandbox.read("notes")), (1, "unfinished".into()));

    // The first check leaves what the later ones need.
    let sandbox = Sandbox::with_workers(&[(".gitignore", "cache\n")], WRITE);
    let check = "if [ -e file-1 ]; then cat cache; else touch cache; fi";
    sandbox.team("1", "- a", &["--verify", check, "--no-merge"]).exits(3).stderr_has("in a fresh copy, `if");
}

#[test]
fn an_unfinished_file_of_the_users_does_not_count_against_the_work() {
    let sandbox = Sandbox::with_workers(&[], WRITE);
    sandbox.write("unfinished", "");
    sandbox
        .team_command("1", "- a", &["--verify", "test ! -e unfinished"])
        .run()
        .success()
        .stderr_has("a fresh copy");
    assert_eq!(sandbox.merged_tasks("main"), ["1"]);
}

#[test]
fn a_commit_during_the_final_check_is_merged_and_checked_again() {
    let sandbox = Sandbox::with_workers(&[], WRITE);
    // The first commit comes during the task's check, and the second during that of the merged tree.
    let check = r#"cat file-1 && cd "$OMGHC_TEST_SANDBOX/project" && { grep -qs 11 mine || { printf 1 >>mine; git add mine; git commit -qm Mine; }; }"#;
    sandbox.team("1", "- a", &["--verify", check]).success().stderr_has("merged and checked again");
    assert_eq!(sandbox.git(&["ls-files"]), "file-1\nmine");
}

#[test]
fn undo_takes_a_landed_team_back_and_redo_returns_it() {
    let sandbox = Sandbox::with_workers(&[], WRITE);
    sandbox.team("1", "- a\n- b", &[]).success();
    let status = sandbox.run(&["team", "status"]).stdout_has("finished").stdout;
    crate::support::assert_lacks(&status, "dead");
    assert_eq!(sandbox.run(&["team", "status", "--json"]).json()["snapshot"]["workers"][0]["state"], "dead");
    for command in [&["status", "--all"][..], &["report"], &["logs"]] {
        crate::support::assert_lacks(&sandbox.run(command).stdout_has("team t").stdout, "team-1");
    }
    sandbox.run(&["undo"]).success().stdout_has("file-1\nfile-2").stderr_has("`omghc undo t --redo`");
    sandbox.assert_is_untouched();
    sandbox.run(&["undo"]).success().stderr_has("Nothing to restore");
    sandbox.run(&["undo", "--redo"]).success();
    assert_eq!(sandbox.merged_tasks("main"), ["1", "2"]);

    sandbox.run(&["team", "clean"]).success();
    for diff in [&["diff"][..], &["team", "diff"], &["team", "diff", "t"]] {
        sandbox.run(diff).success().stdout_has("b/file-2");
    }
    sandbox.run(&["team", "diff", "--task=1"]).stderr_has("has removed the tasks of team t");
    sandbox.sh("touch mine && git add mine && git commit -qm Mine").run().success();
    sandbox.run(&["undo"]).success().stderr_has("a new commit");
    assert_eq!(sandbox.git(&["ls-files"]), "mine");
    sandbox.run(&["undo", "--redo"]).success();
    sandbox.sh("echo mine >>file-1 && git commit -qam More").run().success();
    sandbox.run(&["undo"]).exits(1).stderr_has("file-1");
    assert_eq!(
        (sandbox.git(&["status", "--porcelain"]), sandbox.read("file-1")),
        (String::new(), "1\nmine\n".into())
    );
}

#[test]
fn a_fix_task_that_is_blocked_is_not_issued_again() {
    let sandbox = Sandbox::with_workers(
        &[],
        r#"[ $id$turn = fix-11 ] && { answer 'no key\n<promise>BLOCKED</promise>'; exit; }; touch "file-$id""#,
    );
    sandbox
        .team("1", "- a", &["--verify", "cat file-fix-1"])
        .exits(3)
        .stderr_has("stopped as blocked")
        .stderr_has("no key");
    sandbox.run(&["team", "resume"]).exits(3);
    assert_eq!((sandbox.task_turns("fix-1"), sandbox.task_turns("fix-2")), (1, 0));
    sandbox.run(&["team", "retry"]).success();
    sandbox.run(&["team", "resume"]).success();
}

#[test]
fn what_the_check_built_from_refused_work_is_built_again() {
    let sandbox = Sandbox::with_workers(
        &[(".gitignore", "built\n"), ("source", "old")],
        &format!("{WRITE}; echo new >source"),
    );
    sandbox.team("1", "- a", &["--verify", &format!("cp source built; {}", in_checkout("exit 1"))]).exits(3);
    assert_eq!(sandbox.read("built"), "old");
}
