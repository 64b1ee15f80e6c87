//! What a workflow's agents are told.

use crate::support::{Sandbox, assert_has, assert_lacks};

/// The prompt of the first call, whatever becomes of the run.
fn first_prompt(args: &[&str]) -> String {
    let sandbox = Sandbox::repository(&[]);
    sandbox.stand_in(
        r#"[ -e ~/first ] || printf %s "$prompt" >~/first; answer 'No.\n<promise>BLOCKED</promise>'"#,
    );
    sandbox.run(args);
    sandbox.read("../home/first")
}

#[test]
fn a_role_names_no_format_where_the_request_has_one() {
    for (command, format) in [
        (&["ralph-init", "add mul"][..], "one JSON object"),
        (&["plan", "--direct", "add mul"], "<plan>"),
        (&["ralplan", "add mul"], "<plan>"),
        (&["deep-interview", "add mul"], "<question>"),
    ] {
        let prompt = first_prompt(command);
        assert_has(&prompt, "## How to work");
        assert_has(&prompt, format);
        assert_lacks(&prompt, "## What to hand back");
    }
}

#[test]
fn the_agent_that_can_only_diagnose_is_not_told_to_run_or_fix() {
    let prompt = first_prompt(&["ultraqa", "--verify", "false"]);
    assert!(prompt.starts_with("Find out why these checks fail"), "{prompt}");
}

#[test]
fn the_rules_on_failing_tests_are_sent_only_when_a_check_fails() {
    for (check, fails) in [("true", false), ("false", true)] {
        let prompt = first_prompt(&["ralph", "add mul", "--verify", check, "--allow-old-failures"]);
        assert_has(&prompt, "You may add, rename and move tests");
        assert_eq!(prompt.contains("the test must pass as it is written"), fails, "{prompt}");
        assert_eq!(prompt.contains("may go on failing"), fails, "{prompt}");
    }
}
