//! `omghc judge`.

use serde_json::json;

use super::{MUL, PYTEST, TEST_MUL};
use crate::support::{Call, Finished, Sandbox, assert_has, assert_lacks};

/// On `main`, with the work in one commit on the branch `feature`.
fn with_branch(edit: &str) -> Sandbox {
    let sandbox = Sandbox::green("");
    let commit = format!(
        "git checkout -qb feature; {edit}; git add .; git commit -qm 'Add mul'; git checkout -q main"
    );
    sandbox.sh(&commit).run().success();
    sandbox
}

fn judge(sandbox: &Sandbox, args: &[&str]) -> Finished {
    sandbox.omghc(&["judge", "--verify", PYTEST]).args(args).run()
}

#[test]
fn a_branch_is_judged_from_where_it_parted_and_the_checkout_is_left_alone() {
    let sandbox = with_branch(&format!("{MUL}; {TEST_MUL}"));
    sandbox
        .sh("echo later >later.txt; git add .; git commit -qm Later; echo broken >calc.py")
        .run()
        .success();
    let report = judge(&sandbox, &["main..feature", "--json"]).success().json();
    assert_eq!(report["evidence"]["fail_without"], json!(["test_mul.py::test_mul"]));
    assert_eq!(report["evidence"]["files_changed"], json!(["calc.py", "test_mul.py"]));
    assert_has(&sandbox.reviews()[0], "# Task\n\n```\nAdd mul\n```");
    assert_eq!(sandbox.git(&["status", "--porcelain", "--ignored"]), " M calc.py");
    assert_eq!(sandbox.sh("find ~/.local/state/omghc/copies -mindepth 1 -type d").run().stdout, "");
}

#[test]
fn with_the_review_off_it_needs_no_copilot() {
    let mut sandbox = with_branch(MUL);
    sandbox.set("OMGHC_COPILOT", "/no/such/copilot");
    judge(&sandbox, &["main..feature"]).exits(1).stderr_has("--no-review");
    judge(&sandbox, &["main...feature", "--no-review"])
        .success()
        .stdout_has("not proven by a test, and not reviewed");
}

#[test]
fn work_that_is_not_done_exits_3_with_the_reason() {
    let broken = with_branch("sed -i s/hello/hi/ calc.py");
    judge(&broken, &["main..feature"])
        .exits(3)
        .stdout_has("checks-failed")
        .stdout_has("test_calc.py::test_greet");

    let mut refused = with_branch(MUL);
    refused.set("VERDICT", "REVISE");
    judge(&refused, &["main..feature", "--task=add div"])
        .exits(3)
        .stdout_has("not-approved")
        .stdout_has("Looked at it.");
    assert_has(&refused.reviews()[0], "add div");
    judge(&refused, &[]).exits(3).stdout_has("nothing changed");
    judge(&refused, &["main..nothing"]).exits(2).stderr_has("there is no commit \"nothing\"");
}

#[test]
fn the_work_cannot_choose_its_own_checks() {
    let files = [("Makefile", "test:\n\tgrep -q 42 answer\n"), ("answer", "42\n")];
    for evasion in [
        "mkdir .omghc; printf 'run.verify = \"true\"\\nrun.review = false' >.omghc/config.toml",
        "rm Makefile",
    ] {
        let sandbox = Sandbox::judged(&files, "");
        let commit =
            format!("git checkout -qb feature; echo 41 >answer; {evasion}; git add -A; git commit -qm Evade");
        sandbox.sh(&commit).run().success();
        let ended = sandbox.run(&["judge", "main"]).exits(3).stderr_has("check (detected): make test");
        assert_lacks(&ended.stdout, ": done");
    }
}

#[test]
fn an_ignored_module_that_only_the_work_uses_is_left_out_and_named() {
    let sandbox = Sandbox::green("");
    sandbox.write("local_fix.py", "");
    sandbox.sh("echo 'import local_fix' >>calc.py").run().success();
    judge(&sandbox, &["--no-review"]).exits(3).stdout_has("the checks run without local_fix.py");
}
