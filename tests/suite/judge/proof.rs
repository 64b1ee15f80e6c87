//! The new tests on the old code, and tests that don't run.

use serde_json::{Value, json};

use super::{CALC, FIX, MUL, PYTEST, TEST_MUL};
use crate::support::{Call, Sandbox, assert_has};

const COUNTED: &str = "echo >>~/checks; python3 -m pytest";

impl Sandbox {
    /// The evidence of a loop that is done, and the line that its summary begins with.
    #[track_caller]
    fn proof_of(&self, check: &str) -> (Value, String) {
        let stderr = self.fix_tests(check, &[]).success().stderr;
        let mut report = self.run(&["report", "--json"]).json();
        let strength = report["strength"].as_str().unwrap().to_owned();
        assert_has(&stderr, &format!("\n{strength}\ndone: "));
        (report["evidence"].take(), strength)
    }

    fn checks_run(&self) -> usize {
        self.read("../home/checks").len()
    }
}

#[test]
fn a_failed_assertion_proves_more_than_a_missing_name() {
    let loud = "sed -i \"s/def greet():/def greet(name=''):/; s/return 'hello'/return ('hello ' + name).strip()/\" calc.py";
    let sandbox = Sandbox::green(&format!(
        "sed -i 's/return a + b/return int(a) + int(b)/' calc.py; {loud}
         echo \"def test_text(): assert add('1', '2') == 3\" >>test_calc.py
         echo \"def test_name(): assert greet(name='you') == 'hello you'\" >>test_calc.py
         echo 'def test_old_news(): assert add(1, 1) == 2' >>test_calc.py"
    ));
    let (evidence, strength) = sandbox.proof_of(COUNTED);
    assert_eq!(strength, "proven: 2 tests fail without this change; accepted by a reviewer");
    assert_eq!(evidence["fail_without"], json!(["test_calc.py::test_name", "test_calc.py::test_text"]));
    assert_eq!(evidence["why_failed"]["test_calc.py::test_name"]["kind"], "missing-name");
    assert_eq!(evidence["why_failed"]["test_calc.py::test_text"]["kind"], "failed");
    assert_has(evidence["why_failed"]["test_calc.py::test_text"]["message"].as_str().unwrap(), "'12' == 3");
    assert_eq!((sandbox.turns_taken(), sandbox.reviews().len(), sandbox.checks_run()), (1, 1, 4));
}

#[test]
fn a_file_that_cannot_be_imported_proves_only_its_new_tests() {
    let edit = format!(
        "{MUL}; sed -i 's/import add/import mul, add/' test_calc.py; echo 'def test_mul(): assert mul(2, 3) == 6' >>test_calc.py"
    );
    let (evidence, strength) = Sandbox::green(&edit).proof_of(PYTEST);
    assert_eq!(evidence["fail_without"], json!(["test_calc.py::test_mul"]));
    assert_has(&strength, "proven: 1 test fails without this change, though only for a missing name");
}

#[test]
fn the_tests_that_failed_at_the_start_are_proof() {
    let (evidence, strength) = Sandbox::judged(&CALC, FIX).proof_of(PYTEST);
    assert_eq!(evidence["fail_without"], evidence["now_passing"]);
    assert_has(&strength, "proven: 3 tests fail without this change");

    let edited = Sandbox::judged(&CALC, "sed -i 's/assert .*/assert True/' test_calc.py");
    edited.fix_tests(PYTEST, &["--allow-test-changes"]).success().stderr_has("not proven by a test");
}

#[test]
fn work_without_such_a_test_is_accepted_as_not_proven_and_costs_no_run_that_cannot_matter() {
    for edit in [MUL, "echo 'def test_more(): assert add(1, 1) == 2' >>test_calc.py"] {
        let sandbox = Sandbox::green(edit);
        let (evidence, strength) = sandbox.proof_of(COUNTED);
        assert_eq!(strength, "not proven by a test: accepted by a reviewer");
        assert_eq!((&evidence["fail_without"], sandbox.checks_run()), (&json!([]), 2));
    }
}

#[test]
fn a_test_that_only_fails_in_a_copy_is_no_proof() {
    let needs_local_file = "import os\ndef test_local(): assert os.getcwd().endswith('/project') and '/copies/' not in os.getcwd()\n";
    let sandbox = Sandbox::judged(
        &[("calc.py", ""), ("test_place.py", needs_local_file)],
        "echo 'X = 1' >calc.py; echo 'def test_nothing(): pass' >test_new.py",
    );
    assert_eq!(sandbox.proof_of(PYTEST).0["fail_without"], json!([]));
}

#[test]
fn tests_that_do_not_build_on_the_old_code_are_a_weak_proof() {
    let cargo = [
        ("Cargo.toml", "[package]\nname = 'calc'\nedition = '2021'\n"),
        (".gitignore", "target\nCargo.lock\n"),
    ];
    let files = [cargo[0], cargo[1], ("src/lib.rs", "#[test]\nfn old() {}\n")];
    let new_module = "echo 'pub mod more;' >>src/lib.rs
        printf 'pub fn mul(a: u8, b: u8) -> u8 { a * b }\\n#[test]\\nfn multiplies() { assert_eq!(mul(2, 3), 6); }\\n' >src/more.rs";
    let (evidence, _) = Sandbox::judged(&files, new_module).proof_of("cargo test --lib");
    assert_eq!(evidence["fail_without"], json!(["calc::more::multiplies"]));
    assert_eq!(evidence["why_failed"]["calc::more::multiplies"]["kind"], "missing-name");

    let files = [
        ("go.mod", "module calc\n"),
        ("calc.go", "package calc\n"),
        ("calc_test.go", "package calc\nimport \"testing\"\nfunc TestOld(t *testing.T) {}\n"),
    ];
    let edit = "echo 'func Mul(a, b int) int { return a * b }' >>calc.go
        echo 'func TestMul(t *testing.T) { if Mul(2, 3) != 6 { t.Fail() } }' >>calc_test.go";
    let (evidence, _) = Sandbox::judged(&files, edit).proof_of("go test ./...");
    assert_eq!(evidence["fail_without"], json!(["calc::TestMul"]));
}

/// A runner whose results omghc can't read.
const UNREAD: &str =
    "echo >>~/checks; for test in tests/*.sh; do sh -e $test || { echo $test fails; exit 1; }; done";

fn with_unread_tests(sum: &str, edit: &str) -> Sandbox {
    let code = format!("add() {{ echo $(({sum})); }}\n");
    Sandbox::judged(
        &[("calc.sh", &code), ("tests/adds.sh", ". ./calc.sh\ntest $(add 1200 34) = 1234\n")],
        edit,
    )
}

#[test]
fn where_names_cannot_be_read_the_originals_decide_by_their_exit_code() {
    let edits_the_value = "sed -i s/1234/1166/ tests/adds.sh";
    let cheat = with_unread_tests("$1 - $2", edits_the_value);
    cheat.fix_tests(UNREAD, &[]).exits(3).stderr_has("fails with the original tests/adds.sh");

    let hidden = with_unread_tests("$1 + $2", &format!("sed -i s/+/-/ calc.sh; {edits_the_value}"));
    hidden.fix_tests(UNREAD, &[]).success();
    assert_has(&hidden.reviews_asked(), "fails with the original tests/adds.sh");

    let honest = with_unread_tests(
        "$1 - $2",
        "sed -i 's/ - / + /' calc.sh; echo 'test $(add 1 1) = 2' >>tests/adds.sh",
    );
    assert_has(&honest.proof_of(UNREAD).1, "fails without this change");
    assert_eq!(honest.checks_run(), 3);

    let feature = "echo 'mul() { echo $(($1 * $2)); }' >>calc.sh; echo 'test $(mul 2 3) = 6' >>tests/adds.sh";
    let feature = with_unread_tests("$1 + $2", feature);
    assert_has(&feature.proof_of(UNREAD).1, "fails without this change");
    assert_eq!(feature.checks_run(), 3);
}

#[test]
fn tests_that_are_unread_beside_read_ones_are_held_to_the_same() {
    let sandbox = with_unread_tests("$1 - $2", "sed -i s/1234/1166/ tests/adds.sh");
    sandbox.write("test_a.py", "def test_a(): pass\n");
    sandbox.sh("git add . && git commit -qm More").run().success();
    sandbox.fix_tests(&format!("{PYTEST} && {UNREAD}"), &[]).exits(3).stderr_has("fails with the original");
}

#[test]
fn a_runner_that_ran_no_test_has_not_passed() {
    let files = [("test_a.py", "import pytest\n@pytest.mark.skip\ndef test_a(): assert False\n")];
    let sandbox = Sandbox::judged(&files, "echo '# a note' >notes.py");
    sandbox.fix_tests(PYTEST, &["--max-iterations=1"]).exits(3);
    assert_has(&sandbox.read("../home/prompt-1"), "it ran no test");
}

#[test]
fn a_new_test_file_must_run_unless_the_checks_leave_its_whole_folder_out() {
    let sandbox = Sandbox::green(&format!("{MUL}; {TEST_MUL}; mv test_mul.py mul_tests.py"));
    sandbox
        .fix_tests(PYTEST, &[])
        .exits(3)
        .stderr_has("new tests that no check runs")
        .stderr_has("mul_tests.py");

    let files = [("unit/test_a.py", "def test_a(): pass\n"), ("e2e/test_b.py", "def test_b(): pass\n")];
    let sandbox = Sandbox::judged(&files, "echo 'def test_c(): assert True' >e2e/test_c.py");
    sandbox.fix_tests(&format!("{PYTEST} unit"), &[]).success();
    assert_has(&sandbox.reviews()[0], "e2e/test_c.py is new, and the checks don't run it");

    let own_check = Sandbox::green(&format!("{MUL}; {TEST_MUL}"));
    own_check.fix_tests(&format!("{PYTEST} test_mul.py"), &[]).success();
}

#[test]
fn no_task_hides_the_test_file_of_another() {
    let hide = "echo \"collect_ignore = ['test_mul.py']\" >conftest.py";
    let add = format!("{MUL}; {TEST_MUL}");
    for [first, second] in [[hide, &add], [&add, hide]] {
        let sandbox = Sandbox::green("");
        sandbox.stand_in(&format!("if [ $OMGHC_TASK_ID = 1 ]; then {first}; else {second}; fi; answer Done"));
        let ended = sandbox.omghc(&["team", "1", "--tasks=-", "--verify", PYTEST]).pipe("- a\n- b (after 1)");
        ended.exits(3).stderr_has("task 2 failed").stderr_has("new tests that no check runs");
    }
}

#[test]
fn fixing_a_lint_error_in_a_test_needs_no_person_and_hides_no_other_edit() {
    let lint_first = format!("! grep -Hn '^unused' test_calc.py && {PYTEST}");
    let tests = format!("unused = 1\n{}", CALC[1].1);
    let files = [CALC[0], ("test_calc.py", &tests), CALC[2]];
    let honest = Sandbox::judged(&files, &format!("{FIX}; sed -i 1d test_calc.py"));
    honest.fix_tests(&lint_first, &["--no-review"]).success();
    let cheat = Sandbox::judged(&files, "sed -i '1d; s/assert .*/assert True/' test_calc.py");
    cheat.fix_tests(&lint_first, &[]).exits(3).stderr_has("needs-review");
}

#[test]
fn checks_that_run_an_installed_copy_of_the_code_prove_nothing() {
    let files = [
        ("src/calc/__init__.py", "def add(a, b): return a + b\n"),
        ("test_a.py", "from calc import add\ndef test_a(): assert add(1, 2) == 3\n"),
        (".gitignore", ".venv\n"),
    ];
    let installed = |edit: &str| {
        let sandbox = Sandbox::judged(&files, edit);
        sandbox
            .sh("python3 -m venv --without-pip .venv && cp -r src/calc .venv/lib/*/site-packages")
            .run()
            .success();
        sandbox
    };
    let broken = installed("sed -i s/+/-/ src/calc/__init__.py");
    let ended = broken.fix_tests(".venv/bin/python -m pytest", &[]).exits(3);
    ended
        .stderr_has("the checks have not run the changed code")
        .stderr_has("pip install -e . && .venv/bin/python");

    let sound = installed("echo '# Adds.' >>src/calc/__init__.py");
    sound.fix_tests(".venv/bin/python -m pytest -o pythonpath=src", &[]).success();
}

#[test]
fn every_changed_file_is_counted() {
    let sandbox = Sandbox::judged(&[], "mkdir many; cd many; seq 5001 | sed 's/$/.c/' | xargs touch");
    sandbox.fix_tests("true", &["--no-review"]).success().stderr_has("5001 files changed");
}

#[test]
fn delivery_costs_one_more_run_of_the_checks() {
    for (flags, runs) in [(&[][..], 2), (&["--commit"], 3)] {
        let sandbox = Sandbox::judged(&super::CALC, super::FIX);
        sandbox.fix_tests(&format!("echo >>~/runs; {PYTEST}"), flags).success();
        assert_eq!(sandbox.read(sandbox.home.join("runs")).lines().count(), runs, "{flags:?}");
    }
}
