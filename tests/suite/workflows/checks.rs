use serde_json::json;

use super::{FIX, failing_project};
use crate::support::{Call, Sandbox, assert_has};

type Files<'a> = &'a [(&'a str, &'a str)];

#[test]
fn each_kind_of_project_is_detected() {
    let npm = ("package.json", "\u{feff}{\r\n\"scripts\": {\"test\": \"jest\"}}");
    let cases: [(Files, &[&str]); 16] = [
        (&[("Cargo.toml", ""), ("Makefile", "test:\n")], &["cargo test --workspace"]),
        (&[("go.mod", ""), npm], &["go test ./...", "npm test"]),
        (&[npm, ("pnpm-lock.yaml", "")], &["pnpm run test"]),
        (&[npm, ("yarn.lock", "")], &["yarn run test"]),
        (&[npm, ("bun.lock", "")], &["bun run test"]),
        (&[("package.json", r#"{"scripts":{"test":"echo \"Error: no test specified\" && exit 1"}}"#)], &[]),
        (&[("tests/test_a.py", "")], &["pytest"]),
        (&[("pyproject.toml", "[tool.pytest]"), (".venv/bin/python", "")], &[".venv/bin/python -m pytest"]),
        (&[("pytest.ini", ""), ("venv/bin/python", "")], &["venv/bin/python -m pytest"]),
        (&[("Makefile", "all:\r\n\r\ncheck: all\r\n\t./t\r\n")], &["make check"]),
        (&[("Makefile", "test := x\nall:\n")], &[]),
        (&[("justfile", "test *args:\n  ./t\n")], &["just test"]),
        (&[("pom.xml", ""), ("mvnw", "")], &["./mvnw -B test"]),
        (&[("build.gradle.kts", "")], &["gradle test"]),
        (&[("App.sln", "")], &["dotnet test"]),
        (&[("Cargo.toml", ""), (".omghc/config.toml", "[run]\nverify = 'ci'")], &["ci"]),
    ];
    for (files, checks) in cases {
        let sandbox = Sandbox::new();
        for (path, contents) in files {
            sandbox.write(path, contents);
        }
        assert_eq!(
            sandbox.run(&["ralph", "x", "--dry-run", "--json"]).json()["checks"],
            json!(checks),
            "{files:?}"
        );
    }
}

#[test]
fn from_a_subfolder_the_check_runs_where_it_was_found() {
    let sandbox = failing_project();
    sandbox.write("sub/file", "");
    sandbox.claiming_agent(&format!("cd ..; {FIX}"));
    sandbox.omghc(&["ralph", "fix tests"]).current_dir(sandbox.path("sub")).run().success();
}

#[test]
fn every_given_check_must_pass() {
    let sandbox = failing_project();
    sandbox.claiming_agent(FIX);
    sandbox.run(&["ralph", "x", "--verify=make test", "--verify=false", "--json"]).stops_as("stalled", 3);
}

#[test]
fn a_check_that_cannot_start_is_an_error_before_any_model_call() {
    let sandbox = failing_project();
    sandbox.claiming_agent("");
    sandbox.write("package.json", r#"{"scripts":{"test":"no-such-runner"}}"#);
    sandbox.write("sub/Makefile", "test:\n\tno-such-runner\n");
    sandbox.program("python3", r#"echo "$0: No module named $2" >&2; exit 1"#);
    for check in [
        "no-such-runner --all",
        "npm test",
        "cd sub; make test",
        "python3 -m pytest",
        "sh missing.sh",
        "bash missing.sh",
        "true 'unclosed",
    ] {
        sandbox.run(&["ralph", "x", "--verify", check]).exits(1).stderr_has("cannot start");
    }
    assert!(!sandbox.home.join("turns").exists());
    sandbox.write("calls.sh", "./not-built-yet");
    sandbox.run(&["ralph", "x", "--verify", "sh calls.sh", "--max-iterations=1"]).exits(3);
}

#[test]
fn a_check_that_floods_for_ever_is_cut_off_and_trimmed() {
    let sandbox = failing_project();
    sandbox.claiming_agent(&format!("touch ~/begun; [ $turn = 1 ] || {FIX}"));
    let flood = "sh check.sh || { [ -e ~/begun ] && { setsid sleep 600 & yes; }; }";
    sandbox.run(&["ralph", "x", "--verify", flood, "--check-timeout=2s"]).success();
    let prompt = sandbox.stand_in_prompt(2);
    assert_has(&prompt, "FAILED: the answer is 41");
    assert_has(&prompt, "it did not end by itself");
    assert!(prompt.len() < 20_000);
    sandbox.assert_no_process_is_left();
}

#[test]
fn a_server_that_a_check_leaves_behind_does_not_hold_the_run() {
    let sandbox = failing_project();
    sandbox.run(&["ultraqa", "--verify", "sleep 600 & true"]).success();
    sandbox.assert_no_process_is_left();
}
