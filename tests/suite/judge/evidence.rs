//! What the user is shown of a ruling.

use serde_json::json;

use super::{CALC, FIX, PYTEST};
use crate::support::Sandbox;

#[test]
fn needs_review_shows_the_diff_and_the_reason_and_is_accepted_with_no_model_call() {
    let sandbox = Sandbox::judged(&CALC, "sed -i 's/assert .*/assert True/' test_calc.py");
    let ended = sandbox
        .fix_tests(PYTEST, &[])
        .exits(3)
        .stderr_has("passing only in changed form: test_calc.py::test_add");
    ended.stderr_has("+    assert True").stderr_has("The agent says: It had to be so.");
    sandbox.run(&["continue", "--allow-test-changes"]).success().stderr_has("test changes were allowed");
    assert_eq!(sandbox.turns_taken(), 2);
}

#[test]
fn a_changed_test_that_the_reviewer_keeps_refusing_goes_to_the_user() {
    let mut sandbox = Sandbox::judged(&CALC, &format!("{FIX}; sed -i s/hello/hi/ calc.py test_calc.py"));
    sandbox.set("VERDICT", "REVISE");
    sandbox.fix_tests(PYTEST, &[]).exits(3).stderr_has("needs-review").stderr_has("Looked at it.");
    sandbox.run(&["continue", "--allow-test-changes"]).success().stderr_has("accepted by you");
    assert_eq!((sandbox.turns_taken(), sandbox.reviews().len()), (3, 1));
}

#[test]
fn the_report_has_the_evidence_the_rounds_and_an_approval() {
    let edit =
        format!("{FIX}; sed -i s/hello/hi/ calc.py test_calc.py; echo 'def test_new(): pass' >>test_calc.py");
    let sandbox = Sandbox::judged(&CALC, &edit);
    sandbox.fix_tests(PYTEST, &[]).success().stderr_has("tests changed: test_calc.py::test_greet");
    let mut shown = sandbox.run(&["report"]).success();
    for part in [
        "# ralph-1: done",
        "3 failed → 6 passed",
        "## Round 1",
        "It had to be so.",
        "## The reviewer approved\n\n```\nLooked at it.",
    ] {
        shown = shown.stdout_has(part);
    }
    let evidence = sandbox.run(&["report", "ralph-1", "--json"]).success().json()["evidence"].take();
    assert_eq!(evidence["tests_added"], json!(["test_calc.py::test_new"]));
    assert_eq!(evidence["files_changed"], json!(["calc.py", "test_calc.py"]));
    let log = sandbox.run(&["logs"]).stdout_has("at the start, 3 failed").stdout;
    assert!(regex::Regex::new(r"^\d\d:\d\d:\d\d ralph-1").unwrap().is_match(&log), "{log}");
}

#[test]
fn with_no_readable_results_the_summary_says_so() {
    Sandbox::judged(&[], "touch made")
        .fix_tests("test -e made", &[])
        .success()
        .stderr_has("judged by exit code");
}
