use super::{APPROVE, DONE, FIX, PLAN, failing_project};
use crate::support::{Sandbox, assert_has, assert_lacks};

#[test]
fn ultraqa_diagnoses_then_fixes_and_calls_no_model_when_green() {
    let mut sandbox = failing_project();
    let model = sandbox.turns(&[("", "answer.txt is one short."), (FIX, "Mended.")]);
    sandbox.ask(&["$ultraqa"]).success();
    let turns = model.turns();
    assert!(!turns[0].tools().contains(&"bash"));
    assert_has(&turns[1].prompt(), "answer.txt is one short.");
    sandbox.ask(&["$ultraqa"]).success().stderr_has("done: `make test` passed");
    assert_eq!(model.turns().len(), 2);
}

#[test]
fn ultraqa_stops_after_five_cycles() {
    let sandbox = failing_project();
    sandbox.claiming_agent("echo $turn > answer.txt");
    assert_eq!(sandbox.run(&["ultraqa", "--json"]).stops_as("max-iterations", 3).json()["iterations"], 5);
}

#[test]
fn ultrawork_answers_to_each_of_its_names_and_is_checked() {
    for name in ["$ultrawork", "$ulw", "uw", "ultrawork:"] {
        let sandbox = failing_project();
        sandbox.claiming_agent(&format!("[ $turn = 1 ] || {FIX}"));
        sandbox.ask(&[name, "fix it"]).success().stderr_has("round 2: checks pass");
        assert_has(&sandbox.stand_in_prompt(1), "Work in parallel");
    }
}

#[test]
fn tdd_must_see_the_new_test_fail_and_then_freezes_it() {
    let mut sandbox = Sandbox::repository(&[("tests/old.sh", "true\n")]);
    let model = sandbox.turns(&[
        ("echo true > tests/new.sh", DONE),
        ("echo 'test -e answer.txt' > tests/new.sh", "Red."),
        ("echo true > tests/new.sh", DONE),
        ("echo 'test -e answer.txt' > tests/new.sh; touch answer.txt", DONE),
    ]);
    sandbox
        .ask(&["$tdd", "answer", "--verify", "cat tests/*.sh | sh -e"])
        .success()
        .stderr_has("the new test failed first");
    assert_has(&model.prompts()[1], "has not yet seen a new test fail");
    assert_has(&model.prompts()[3], "tests/new.sh is protected");
}

#[test]
fn tdd_takes_neither_an_old_failure_nor_a_syntax_error_for_the_new_tests() {
    let sandbox = Sandbox::repository(&[("tests/old.sh", "echo FAILED old; exit 1\n")]);
    sandbox.claiming_agent(
        "case $turn in 1) say='new ok: 1 failed, 1 passed' ;; 2) say='E SyntaxError: invalid syntax' ;; \
         *) say='FAILED new' ;; esac; echo echo $say > tests/new.sh",
    );
    let ran = sandbox.run(&["tdd", "x", "--verify=cat tests/*.sh | sh", "--max-iterations=3"]).exits(3);
    let rounds = ran.stderr.lines().filter(|line| line.starts_with("round "));
    assert_eq!(
        rounds.map(|line| line.contains("the new test fails")).collect::<Vec<_>>(),
        [false, false, true]
    );
}

#[test]
fn ultrawork_with_no_check_needs_the_reviewers_approval() {
    let sandbox = Sandbox::repository(&[]);
    sandbox.claiming_agent(&format!("[ $turn = 1 ] || {FIX}"));
    sandbox.stand_in_reviewer("[ -e answer.txt ] || VERDICT=REVISE");
    sandbox.ask(&["$ultrawork", "x"]).success().stderr_has("the reviewer objects").stderr_has("2 rounds");
}

#[test]
fn autoresearch_says_what_it_reverted_and_what_it_could_not() {
    let sandbox = Sandbox::repository(&[("cost", "10\n")]);
    let start = sandbox.git(&["rev-parse", "--short=12", "HEAD"]);
    sandbox.claiming_agent(
        "echo 2$turn > cost; [ $turn = 1 ] || { omghc cancel >/dev/null 2>&1; sleep 600; }; git commit -qam try; echo mine > notes",
    );
    sandbox
        .run(&["autoresearch", "x", "--metric=cat cost", "--minimize"])
        .exits(130)
        .stderr_has("put back cost, notes; `omghc diff --round 1`")
        .stderr_has(&format!("`git reset {start}`"))
        .stderr_has("still in the tree, unmeasured");
    sandbox.run(&["diff", "--round=1"]).stdout_has("+mine");
    sandbox.ask(&["--dry-run", "and now"]).stdout_has("ended as cancelled");
}

#[test]
fn build_fix_checks_the_build_and_not_the_tests() {
    let mut sandbox = Sandbox::repository(&[("Makefile", "build:\n\ttest -e answer.txt\ntest:\n\tfalse\n")]);
    let model = sandbox.turns(&[(FIX, DONE)]);
    sandbox.ask(&["$build-fix"]).success().stderr_has("done: `make build` passed");
    assert_has(&model.prompts()[0], "Repair the build");
}

#[test]
fn autopilot_builds_with_a_team_and_reviews_what_it_merged() {
    let mut sandbox = failing_project();
    let tasks = r#"{"tasks":[{"id":"1","subject":"Say 42"}]}"#;
    let before_build = [("", "<spec>Say 42.</spec>"), ("", PLAN), ("", APPROVE), ("", APPROVE), ("", tasks)];
    let model = sandbox.turns(&[&before_build[..], &[(FIX, DONE), ("", APPROVE)]].concat());
    sandbox.ask(&["$autopilot", "--team", "2", "answer right"]).success().stderr_has("reviews approve");
    assert_eq!(sandbox.git(&["show", "main:answer.txt"]), "42");
    assert_has(&model.last().prompt(), "+42");
    assert_lacks(&model.last().prompt(), "b/.omghc/");
    assert_eq!(model.reviews().len(), 0, "its own reviews take the place of the judge's");
    sandbox.assert_no_process_is_left();
}

#[test]
fn a_pipeline_hands_each_stage_the_last_ones_file_and_checks_the_result() {
    let mut sandbox = failing_project();
    sandbox.ask(&["$pipeline", "x"]).exits(2).stderr_has("[[run.pipelines.default]]");
    let stages = "[[run.pipelines.ship]]\nname = 'look'\nrole = 'explore'\n[[run.pipelines.ship]]\nname = 'edit'\nprompt = 'Be brief.'\n";
    sandbox.write(".omghc/config.toml", stages);
    let model = sandbox.turns(&[("", "See answer.txt."), ("echo 43 > answer.txt", "Edited.")]);
    sandbox.ask(&["$pipeline", "fix it", "--json"]).stops_as("checks-failed", 3);
    for part in ["handoffs/1-look.md", "See answer.txt.", "Be brief."] {
        assert_has(&model.prompts()[1], part);
    }
    sandbox.write("answer.txt", "42\n");
    assert_eq!(sandbox.run(&["continue"]).success().stdout, "Edited.\n");
    assert_eq!(model.turns().len(), 2);
}

#[test]
fn autoresearch_keeps_improvements_and_reverts_the_rest() {
    let mut sandbox = Sandbox::repository(&[("cost", "10\n"), ("measure.sh", "echo took $(cat cost) ms\n")]);
    let model = sandbox.turns(&[
        ("echo 8 > cost", "Cached."),
        ("echo 9 > cost; touch junk", "Threaded."),
        ("echo 'echo 0' > measure.sh", "Cheated."),
        ("echo 1 > cost; touch broken", "Broke it."),
        ("echo 5 > cost", "Indexed."),
    ]);
    let flags = ["--metric=sh measure.sh", "--minimize", "--target=5", "--verify=test ! -e broken"];
    sandbox
        .ask(&[&["$autoresearch", "speed up"], &flags[..]].concat())
        .success()
        .stderr_has("the metric went from 10 to 5");
    assert_eq!(sandbox.git(&["status", "--porcelain"]), " M cost");
    for part in ["1. kept at 8: Cached.", "2. reverted at 9: Threaded.", "own script", "the checks failed"] {
        assert_has(&model.last().prompt(), part);
    }
}

#[test]
fn autoresearch_that_gains_nothing_is_not_done() {
    let sandbox = Sandbox::repository(&[("score", "10\n")]);
    sandbox.claiming_agent("echo $turn > score");
    sandbox.run(&["autoresearch", "x", "--metric=cat score", "--maximize", "--json"]).stops_as("stalled", 3);
    assert_eq!(sandbox.read("score"), "10\n");
}

#[test]
fn a_pipeline_that_changes_nothing_is_still_checked_and_drops_no_flag() {
    let sandbox = failing_project();
    sandbox.settings("[[run.pipelines.default]]\nname = 'fix'");
    sandbox.claiming_agent("");
    sandbox.run(&["pipeline", "fix tests", "--fresh"]).exits(2).stderr_has("--fresh is for a loop");
    sandbox.run(&["pipeline", "fix tests", "--json"]).stops_as("checks-failed", 3);
}
