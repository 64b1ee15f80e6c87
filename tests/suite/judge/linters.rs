//! The checks beside the tests, with a real linter.

use serde_json::Value;

use super::kinds::{self, Kind};
use super::{CALC, FIX, MUL};
use crate::support::{Call, Sandbox, assert_has, assert_lacks, tools};

const WORKFLOW: (&str, &str) = (
    ".github/workflows/ci.yml",
    "on: pull_request\njobs:\n  lint:\n    steps:\n      - run: pip install ruff\n      - run: ruff check .\n      - run: ./scripts/e2e\n",
);
const LINT_ERROR: (&str, &str) = ("size.py", "def size(text):\n    return len(txet)\n");
/// It is quick, and counts as the project's tests.
const MAKEFILE: (&str, &str) = ("Makefile", "test:\n\t@true\n");

fn with_ruff(mut sandbox: Sandbox) -> Sandbox {
    std::os::unix::fs::symlink(tools().join("ruff/bin/ruff"), sandbox.root.join("bin/ruff")).unwrap();
    sandbox.set("RUFF_NO_CACHE", "true");
    sandbox
}

fn project(files: &[(&str, &str)], edit: &str) -> Sandbox {
    with_ruff(Sandbox::judged(&[&[WORKFLOW, MAKEFILE, ("calc.py", "ONE = 1\n")], files].concat(), edit))
}

#[test]
fn the_agent_hears_of_the_lint_and_the_tests_in_one_round() {
    let sandbox =
        with_ruff(Sandbox::judged(&[&CALC[..], &[WORKFLOW]].concat(), "echo 'import os' >>calc.py"));
    sandbox.program("pytest", "exec python3 -m pytest \"$@\"");
    let ended = sandbox.run(&["ralph", "fix tests", "--max-iterations=2"]).exits(3);
    ended.stderr_has("check (.github/workflows/ci.yml");
    let prompt = sandbox.read("../home/prompt-2");
    assert!(prompt.find("F401").unwrap() < prompt.find("test_calc.py::test_add").unwrap(), "{prompt}");

    sandbox.write("../home/edit", format!("sed -i '$d' calc.py; {FIX}"));
    sandbox
        .run(&["continue", "--max-iterations=3"])
        .success()
        .stderr_has("done: `ruff check --no-fix .`, `pytest` passed");
    assert_has(&sandbox.run(&["report"]).stdout, "Not checked:\n\n```\n`./scripts/e2e`");
}

#[test]
fn a_new_lint_error_is_not_done_in_any_way_of_working() {
    let team = ["team", "1", "--tasks=-", "--max-fix-loops=0"];
    for command in
        [&["ralph", "add mul", "--max-iterations=1", "--branch=b"][..], &team, &["judge", "--task=add mul"]]
    {
        for (edit, code) in [("echo 'import os' >>calc.py", 3), (MUL, 0)] {
            let sandbox = project(&[], edit);
            if command[0] == "judge" {
                sandbox.sh(edit).run().success();
            }
            sandbox.omghc(command).pipe("- add mul").exits(code);
        }
    }
}

#[test]
fn a_check_that_fails_already_or_cannot_start_blocks_nothing_and_is_named() {
    let workflow = format!("{}      - run: golangci-lint run\n", WORKFLOW.1);
    let sandbox = project(&[LINT_ERROR, (WORKFLOW.0, &workflow)], MUL);
    let ended = sandbox.run(&["ralph", "add mul"]).success();
    ended
        .stderr_has("not required: `ruff check --no-fix .` failed before the work")
        .stderr_has("not required: `golangci-lint run` can't run here")
        .stderr_has("to require what fails, use --verify 'ruff check --no-fix .' --verify 'make test'")
        .stderr_has("done: `make test` passed")
        .stderr_has("not checked: ");
    assert_has(&sandbox.reviews()[0], "`ruff check --no-fix .` failed before this work and still fails");
    assert_has(&sandbox.reviews()[0], "txet");
}

#[test]
fn a_teams_worker_hears_which_check_failed_before_the_work() {
    let sandbox = project(&[LINT_ERROR], MUL);
    sandbox.omghc(&["team", "1", "--tasks=-"]).pipe("- add mul").success();
    let prompt = sandbox.read("../home/prompt-1");
    assert_has(&prompt, "The required ones passed before the team began.");
    assert_has(&prompt, "`ruff check --no-fix .` failed before the work");
}

#[test]
fn a_check_that_failed_and_is_only_silenced_is_an_objection() {
    let scripts = [("ci.sh", "set -e\nsh \"$(dirname \"$0\")/lint.sh\"\n"), ("lint.sh", "ruff check .\n")];
    let settings = [("ruff.toml", "extend = 'base.toml'\n"), ("base.toml", "")];
    for (files, edit, flags) in [
        (&[][..], "sed -i '1i # ruff: noqa' size.py", &[][..]),
        (&[], "printf '[tool.ruff.lint]\\nignore = [\"F821\"]\\n' >pyproject.toml", &[]),
        (&[], "echo size.py >.gitignore", &[]),
        (&settings, "echo 'lint.ignore = [\"F821\"]' >base.toml", &[]),
        (&scripts, "echo 'ruff check . || true' >lint.sh", &["--verify=sh ci.sh"]),
    ] {
        let sandbox = project(&[files, &[LINT_ERROR]].concat(), edit);
        let ended = sandbox.run(&[&["ralph", "fix the lint"], flags].concat()).exits(3);
        ended.stderr_has("needs-review").stderr_has("passes only because it is silenced");
        assert_eq!(sandbox.reviews(), [""; 0], "{edit}");
    }
    let sandbox = project(&[LINT_ERROR], "sed -i s/txet/text/ size.py");
    sandbox
        .run(&["ralph", "fix the lint"])
        .success()
        .stderr_has("proven: `ruff check --no-fix .` fails without");
}

#[test]
fn no_kind_of_run_takes_a_silenced_check_for_a_pass() {
    let all: [Kind; 5] = [
        kinds::a_team,
        kinds::a_team_in_place,
        kinds::inside_copilot,
        kinds::a_goal,
        kinds::the_judge_command,
    ];
    for kind in all {
        let sandbox = project(&[LINT_ERROR], "sed -i 's/txet)/&  # noqa/' size.py");
        // These kinds name pytest as their check.
        sandbox.program("python3", "exec ruff check .");
        assert!(!kind(&sandbox));
    }
}

#[test]
fn the_reviewer_decides_on_a_new_comment_and_the_result_lists_it() {
    let sandbox = project(&[], "echo 'import os  # noqa: F401' >size.py");
    sandbox
        .run(&["ralph", "export os"])
        .success()
        .stderr_has("silenced or reconfigured: size.py:1 has `noqa: F401`");
    assert_has(&sandbox.reviews_asked(), "`ruff check --no-fix .` passes only because it is silenced");
}

#[test]
fn a_build_changes_none_of_the_users_files() {
    let package = ("package.json", r#"{"scripts": {"build": "tsc", "test": "true"}}"#);
    let sandbox = Sandbox::judged(&[package, ("out.js", "mine\n"), ("a.ts", "1\n")], "echo 2 >a.ts");
    sandbox.program("tsc", "cp a.ts out.js; cat a.ts >>~/built");
    sandbox.run(&["ralph", "make it 2"]).success().stderr_has("npm run build");
    assert_eq!([sandbox.read("out.js"), sandbox.read("../home/built")], ["mine\n", "1\n2\n"]);
}

#[test]
fn a_dry_run_shows_each_check_with_its_source_and_what_is_left_out() {
    let sandbox = project(&[], "true");
    let shown = sandbox.run(&["ralph", "x", "--dry-run"]).success().stdout;
    assert_has(&shown, "): ruff check --no-fix .\ncheck (detected): make test\n");
    assert_has(&shown, "left out (.github/workflows/ci.yml): pip install ruff: ");
    let json: Value =
        serde_json::from_str(&sandbox.run(&["ralph", "x", "--dry-run", "--json"]).stdout).unwrap();
    assert_eq!(json["checks"], serde_json::json!(["ruff check --no-fix .", "make test"]));

    let alone = sandbox.run(&["ralph", "x", "--dry-run", "--verify=ruff format --check"]).success().stdout;
    assert_has(&alone, "only what --verify names is checked, and not the detected `make test`");
    assert_lacks(&alone, "ruff check");
    assert_lacks(&sandbox.run(&["ralph", "x", "--dry-run", "--verify=pytest -x"]).stdout, "only what");
}

#[test]
fn the_projects_virtual_environment_is_active_for_a_check() {
    let sandbox = project(&[(".gitignore", ".venv\n")], MUL);
    sandbox.write(".venv/pyvenv.cfg", "");
    std::fs::create_dir(sandbox.path(".venv/bin")).unwrap();
    let tool = sandbox.program("own-tool", r#"[ "$VIRTUAL_ENV" = "$PWD/.venv" ]"#);
    std::fs::rename(tool, sandbox.path(".venv/bin/own-tool")).unwrap();
    sandbox.run(&["ralph", "add mul", "--verify=own-tool"]).success();
}

#[test]
fn a_linter_that_fails_before_the_tests_is_no_proof_of_them() {
    let sandbox = Sandbox::green(&format!("{MUL}; echo 'def test_mul(): pass' >test_mul.py"));
    sandbox.program(
        "ruff",
        "[ ! -e test_mul.py ] || grep -q mul calc.py || { echo 'test_mul.py:1:1 error'; exit 1; }",
    );
    sandbox.fix_tests("ruff check . && python3 -m pytest", &[]).success().stderr_has("not proven by a test");
}
