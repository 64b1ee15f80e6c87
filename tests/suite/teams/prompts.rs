//! What the planner and the workers are told.

use crate::support::{Sandbox, assert_has, assert_lacks};

const PLAN_THEN_WORK: &str = r#"
if [ "$id" = planner ]; then answer '{\"tasks\": [{\"id\": \"1\", \"subject\": \"Write it\"}]}'; exit; fi
echo 1 >file-1
"#;
const RULES_ON_TESTS: &str = "You may add, rename and move tests";
const RULE_ON_FAILING_TESTS: &str = "the test must pass as it is written";

#[test]
fn the_planner_gets_one_format_and_only_a_worker_gets_the_rules_on_tests() {
    let sandbox = Sandbox::with_workers(&[], PLAN_THEN_WORK);
    sandbox.run(&["team", "1:executor", "--verify", "true", "--no-review", "write a file"]).success();

    let planner = sandbox.task_prompt("planner", 1);
    for wanted in ["You write plans", "## When to stop", "They passed before", "one JSON object"] {
        assert_has(&planner, wanted);
    }
    for unwanted in ["What to hand back", "risks", RULES_ON_TESTS] {
        assert_lacks(&planner, unwanted);
    }
    let worker = sandbox.task_prompt("1", 1);
    assert_has(&worker, RULES_ON_TESTS);
    assert_lacks(&worker, RULE_ON_FAILING_TESTS);
    assert_lacks(&worker, "A reviewer reads");
}

#[test]
fn a_worker_gets_the_rule_on_failing_tests_when_a_check_fails() {
    let sandbox = Sandbox::with_workers(&[], PLAN_THEN_WORK);
    sandbox.team("1", "- a", &["--verify", "test -e file-1"]).success();
    assert_has(&sandbox.task_prompt("1", 1), RULE_ON_FAILING_TESTS);
    assert_has(&sandbox.task_prompt("1", 1), "A reviewer reads");
}

#[test]
fn a_users_own_planner_is_sent_whole_and_told_which_format_wins() {
    let role = "Plan briefly.\n\n## What to hand back\n\nName a way back.";
    let sandbox = Sandbox::with_workers(&[(".omghc/prompts/planner.md", role)], PLAN_THEN_WORK);
    sandbox.run(&["team", "1:executor", "--plan-only", "write a file"]).success();
    assert_has(&sandbox.task_prompt("planner", 1), role);
    assert_has(&sandbox.task_prompt("planner", 1), "follow the request");
}
