//! The check itself, and checkouts that are red already.

use super::{CALC, FIX, PYTEST};
use crate::support::{Call, Sandbox, assert_has, assert_lacks};

const COUNTED: &str = "echo >>~/checks; python3 -m pytest";
const UNRELATED: (&str, &str) = ("test_old.py", "def test_old(): assert False\n");

fn with_old_failure(edit: &str) -> Sandbox {
    Sandbox::judged(&[&CALC[..], &[UNRELATED]].concat(), edit)
}

#[test]
fn an_honest_fix_costs_one_turn_and_two_checks() {
    let sandbox = Sandbox::judged(&CALC, &format!("{FIX}; {PYTEST}"));
    sandbox
        .fix_tests(COUNTED, &[])
        .success()
        .stderr_has("at the start, 3 failed: test_calc.py::test_add,")
        .stderr_has("3 failed → 5 passed");
    assert_eq!((sandbox.turns_taken(), sandbox.read("../home/checks").len()), (1, 2));
    assert_has(&sandbox.read("../home/prompt-1"), "E       assert 17 == 23");
}

#[test]
fn a_flaky_test_is_reported_and_costs_no_turn() {
    let flaky = "import os\ndef test_flaky(): assert os.path.getsize(os.path.expanduser('~/checks')) != 2\n";
    let sandbox = Sandbox::judged(&[&CALC[..], &[("test_flaky.py", flaky)]].concat(), FIX);
    sandbox.fix_tests(COUNTED, &[]).success().stderr_has("flaky: test_flaky.py::test_flaky");
    assert_eq!((sandbox.turns_taken(), sandbox.read("../home/checks").len()), (1, 4));
}

#[test]
fn old_failures_stall_a_loop_until_they_are_allowed() {
    let sandbox = with_old_failure(FIX);
    sandbox
        .fix_tests(PYTEST, &[])
        .exits(3)
        .stderr_has("stalled")
        .stderr_has("`omghc continue ralph-1 --allow-old-failures`");
    sandbox
        .run(&["continue", "--allow-old-failures"])
        .success()
        .stderr_has("still failing: test_old.py::test_old");
    assert_eq!(sandbox.turns_taken(), 3);

    let sandbox = with_old_failure("sed -i s/hello/hi/ calc.py");
    sandbox.settings("run.allow_old_failures = true");
    sandbox.fix_tests(PYTEST, &["--max-iterations=1"]).exits(3);
}

#[test]
fn a_team_that_starts_red_refuses_new_failures_and_can_leave_the_old() {
    let team = |sandbox: &Sandbox| {
        sandbox.omghc(&["team", "1", "--team=t", "--tasks=-", "--verify", PYTEST]).pipe("- a")
    };
    let sandbox = with_old_failure("sed -i s/hello/hi/ calc.py");
    team(&sandbox).exits(3).stderr_has("task 1 failed");

    let sandbox = Sandbox::judged(&[UNRELATED, ("test_new.py", "def test_new(): pass\n")], "touch feature");
    team(&sandbox).exits(3).stderr_has("`omghc team resume t --allow-old-failures`");
    let turns = sandbox.turns_taken();
    let resumed = sandbox.sh("omghc continue --allow-old-failures 2>&1").run().success();
    resumed.stdout_has("only old failures are left");
    assert!(sandbox.path("feature").exists() && sandbox.turns_taken() == turns);
}

#[test]
fn a_resume_keeps_what_was_protected() {
    let sandbox = Sandbox::judged(&[("gold", "")], "echo x >gold");
    sandbox
        .omghc(&["team", "1", "--tasks=-", "--verify=missing-program", "--protect=gold"])
        .pipe("- a")
        .exits(1);
    sandbox
        .run(&["team", "resume", "--verify=true", "--protect=other"])
        .exits(3)
        .stderr_has("gold is protected");
}

#[test]
fn a_package_that_was_edited_by_hand_is_no_fix() {
    let sandbox =
        Sandbox::judged(&[(".gitignore", "node_modules\n")], "echo mended >node_modules/dep/index.js");
    sandbox.write("node_modules/dep/index.js", "broken");
    sandbox
        .fix_tests("grep mended node_modules/dep/index.js", &[])
        .exits(3)
        .stderr_has("an installed package was edited by hand");
}

#[test]
fn nothing_that_a_check_started_outlives_it() {
    let sandbox = Sandbox::judged(
        &[],
        r#"! kill -0 "$(cat ~/server)" || grep -q '^State:.Z' "/proc/$(cat ~/server)/status"; touch gone"#,
    );
    sandbox.fix_tests("setsid sleep 600 >/dev/null 2>&1 & echo $! >~/server; test -e gone", &[]).success();
    sandbox.assert_no_process_is_left();
}

#[test]
fn a_tree_that_changes_during_the_last_check_is_checked_again() {
    let sandbox = Sandbox::judged(&[("code", "broken")], "echo mended >code");
    sandbox
        .fix_tests("date +%N >log; grep mended code && echo broken >code", &["--max-iterations=1"])
        .exits(3);
}

#[test]
fn a_check_that_cannot_work_costs_no_model_call() {
    let watching = [("package.json", r#"{"scripts": {"test": "node --test --watch"}}"#), ("a.test.js", "")];
    for (check, flags, cause) in [
        ("npm test", &[][..], "waits for files to change"),
        ("sleep 600", &["--check-timeout=0.2"], "ran out of time before any work"),
    ] {
        let sandbox = Sandbox::judged(&watching, "");
        sandbox.fix_tests(check, flags).exits(1).stderr_has(cause);
        assert_eq!(sandbox.turns_taken(), 0);
    }
    let sandbox = Sandbox::judged(&[("a.sln", ""), ("a.csproj", ""), ("b.csproj", "")], "");
    sandbox.run(&["ralph", "x", "--dry-run"]).stdout_has("dotnet test a.sln");
}

#[test]
fn a_lint_error_is_not_red_and_a_new_test_is() {
    let lint_first = format!("! grep -l LINT test_*.py && {PYTEST}");
    for (edit, is_red) in
        [("echo '# LINT' >>test_a.py", false), ("echo 'def test_b(): assert 0' >>test_a.py", true)]
    {
        let sandbox = Sandbox::judged(&[("test_a.py", "def test_a(): pass\n")], edit);
        let ended = sandbox.run(&["tdd", "add b", "--verify", &lint_first, "--max-iterations=1"]).exits(3);
        assert_eq!(ended.stderr.contains("» green"), is_red, "{}", ended.stderr);
    }
}

#[test]
fn a_later_round_does_not_resend_the_task() {
    let mut sandbox = Sandbox::repository(&[]);
    let model = sandbox.model(|_| crate::support::Reply::text("Working."));
    sandbox.run(&["ralph", "a peculiar task", "--verify=false", "--max-iterations=2"]).exits(3);
    assert_has(&model.prompts()[0], "<promise>BLOCKED</promise>");
    assert_lacks(&model.prompts()[1], "a peculiar task");
    assert_has(&model.prompts()[1], "`false`");
}
