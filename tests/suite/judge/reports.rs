//! The runners' machine-readable reports, the text that stands in for them, and the caches that would hide both.

use super::{FIX, PYTEST};
use crate::support::{Sandbox, assert_has, tools};

const CALC: (&str, &str) = ("calc.py", "def add(a, b):\n    return a - b\n");
const SUMS: (&str, &str) = ("test_a.py", "from calc import add\ndef test_sums(): assert add(1, 2) == 3\n");
/// The second keeps omghc's plugin from loading.
const WITH_AND_WITHOUT_REPORT: [&str; 2] = [PYTEST, "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 python3 -m pytest"];
const PYTESTS: [&str; 2] = ["pytest", "pytest-9"];

fn with_pytest(version: &str, files: &[(&str, &str)], edit: &str) -> Sandbox {
    let mut sandbox = Sandbox::judged(files, edit);
    sandbox.set("PYTHONPATH", tools().join(version)).set("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "");
    sandbox
}

#[test]
fn a_failed_subtest_fails_its_test() {
    let tests = "import unittest
from calc import add
class A(unittest.TestCase):
    def test_rows(self):
        for a, b, c in [(0, 0, 0), (1, 2, 3)]:
            with self.subTest(a=a): self.assertEqual(add(a, b), c)
def test_fixture(subtests):
    with subtests.test('one and two'): assert add(1, 2) == 3
";
    for check in WITH_AND_WITHOUT_REPORT {
        let sandbox = with_pytest("pytest-9", &[CALC, ("test_a.py", tests)], FIX);
        let ended = sandbox.fix_tests(check, &[]).success().stderr_has("2 failed → 2 passed");
        ended.stderr_has("test_a.py::A::test_rows, test_a.py::test_fixture");
        assert_has(&sandbox.read("../home/prompt-1"), "AssertionError: -1 != 3");
    }
}

#[test]
fn a_file_that_cannot_be_imported_hides_no_other() {
    let files = [CALC, SUMS, ("test_b.py", "from calc import mul\ndef test_mul(): pass\n")];
    for version in PYTESTS {
        let sandbox = with_pytest(version, &files, &format!("{FIX}; echo 'mul = 1' >>calc.py"));
        // Only the report has the messages.
        sandbox.fix_tests("python3 -m pytest >/dev/null", &[]).success().stderr_has("2 failed → 2 passed");
        let told = sandbox.read("../home/prompt-1");
        assert_has(&told, "ImportError: cannot import name 'mul'");
        assert_has(&told, "assert -1 == 3");
    }
}

#[test]
fn pytest_keeps_its_own_flags_and_each_run_counts_once() {
    let check = "python3 -m pytest -p no:cacheprovider --junitxml=$HOME/own.xml; python3 -m pytest -q | tail -1; \
        python3 -m pytest -p no:omghc_report -p no:junitxml";
    let sandbox = with_pytest("pytest", &[CALC, SUMS], FIX);
    sandbox.fix_tests(check, &[]).success().stderr_has("3 failed → 3 passed");
    assert_has(&sandbox.read("../home/own.xml"), "test_sums");
}

#[test]
fn a_pytest_that_a_test_runs_is_no_part_of_the_check() {
    let tests = "from calc import add
pytest_plugins = 'pytester'
def test_inner(pytester):
    pytester.makepyfile('def test_fails(): assert False')
    pytester.runpytest_inprocess().assert_outcomes(failed=1)
    pytester.runpytest_subprocess().assert_outcomes(failed=1)
    assert add(1, 2) == 3
";
    for check in WITH_AND_WITHOUT_REPORT {
        let sandbox = with_pytest("pytest", &[CALC, ("test_a.py", tests)], FIX);
        sandbox.fix_tests(check, &[]).success().stderr_has("1 failed → 1 passed");
    }
}

#[test]
fn a_pytest_that_never_finishes_has_not_passed() {
    let sandbox = with_pytest("pytest-9", &[CALC, SUMS], "echo 'import os; os._exit(0)' >>calc.py");
    let ended = sandbox.fix_tests("python3 -m pytest >/dev/null", &["--max-iterations=2"]);
    assert_eq!(ended.code, Some(3), "{}", ended.stderr);
    assert_has(&sandbox.read("../home/prompt-2"), "never finished");
}

#[test]
#[cfg(target_os = "linux")]
fn pytest_writes_its_report_in_the_sandbox() {
    let sandbox = with_pytest("pytest", &[CALC, SUMS], FIX);
    let ended = sandbox.fix_tests("python3 -m pytest >/dev/null", &["--sandbox"]);
    ended.success().stderr_has("1 failed → 1 passed");
}

#[test]
fn a_go_test_may_print_without_a_final_newline() {
    let tests = "package calc\nimport (\"fmt\"; \"testing\")
func TestSums(t *testing.T) { if got := Add(1, 2); got != 3 { t.Fatal(got) } }
func TestPrints(t *testing.T) { fmt.Print(\"x\") }\n";
    let files = [
        ("calc.go", "package calc\nfunc Add(a, b int) int { return a - b }\n"),
        ("calc_test.go", tests),
        ("go.mod", "module calc\n"),
    ];
    // Or each check would build the standard library again.
    let cache = tempfile::tempdir().unwrap();
    for check in [
        "go test $(go list ./...)",
        "go test -v ./...",
        "go test -json ./...",
        "go test ./... | tee $HOME/log && grep -q ^ok $HOME/log",
    ] {
        let mut sandbox = Sandbox::judged(&files, "sed -i 's/a - b/a + b/' calc.go");
        sandbox.set("GOCACHE", cache.path());
        sandbox
            .fix_tests(check, &[])
            .success()
            .stderr_has("1 failed → 2 passed")
            .stderr_has("calc::TestSums");
        assert!(!sandbox.read("../home/prompt-1").contains("\"Action\""));
    }
}

#[test]
fn turbo_runs_the_tests_that_the_agent_has_run_already() {
    let root = r#"{"name": "all", "workspaces": ["packages/*"], "packageManager": "npm@10.0.0"}"#;
    let files = [
        ("package.json", root),
        ("turbo.json", r#"{"tasks": {"test": {}}}"#),
        (".gitignore", "node_modules\n.turbo\n"),
        ("add.js", "exports.add = (a, b) => a - b\n"),
        ("packages/a/package.json", r#"{"name": "a", "scripts": {"test": "node --test && touch ~/ran"}}"#),
        (
            "packages/a/a.test.js",
            "require('node:test')('sums', () => require('assert').equal(require('../../add').add(1, 2), 3))\n",
        ),
    ];
    let turbo = tools().join("turbo/node_modules/.bin/turbo");
    let check = format!("{} run test --output-logs errors-only", turbo.display());
    let edit = format!("sed -i 's/a - b/a + b/' add.js; {check}; rm ~/ran");
    let mut sandbox = Sandbox::judged(&files, &edit);
    sandbox.set("TURBO_TELEMETRY_DISABLED", "1").set("TURBO_NO_UPDATE_NOTIFIER", "1");
    sandbox.fix_tests(&check, &[]).success().stderr_has("1 failed → 1 passed").stderr_has("a:test > sums");
    assert!(sandbox.home.join("ran").exists());
}
