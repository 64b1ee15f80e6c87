use super::{APPROVE, DONE, FIX, REVISE, failing_project};
use crate::support::{Reply, Sandbox, Terminal, assert_has, assert_lacks};

#[test]
fn a_false_claim_is_sent_back_until_the_tests_really_pass() {
    let mut sandbox = failing_project();
    let model = sandbox.turns(&[("echo 43 > answer.txt", DONE), (FIX, DONE)]);
    let ran = sandbox.ask(&["$ralph", "fix tests"]).success().stderr_has("check (detected): make test");
    let ran = ran
        .stderr_has("round 1: make test fails · claimed done, but it is not · 1 file changed")
        .stderr_has("done: `make test` passed");
    assert_eq!(ran.stdout, "Finished.\n");
    let prompts = model.prompts();
    assert_eq!(prompts.len(), 2);
    assert_has(&prompts[0], "FAILED: the answer is 41");
    assert_has(&prompts[1], "FAILED: the answer is 43");
    assert_eq!(sandbox.git(&["status", "--porcelain"]), " M answer.txt");
}

#[test]
fn the_loop_works_on_the_oldest_copilot() {
    let mut sandbox = failing_project();
    sandbox.use_oldest_copilot();
    sandbox.turns(&[(FIX, DONE)]);
    let ran = sandbox.run(&["ralph", "fix", "--max-credits=50", "tests", "--json"]).stops_as("done", 0);
    assert_eq!(ran.json()["usage"]["requests"], 3);
}

#[test]
fn green_checks_and_an_earlier_promise_do_not_finish_a_round() {
    let sandbox = failing_project();
    sandbox.claiming_agent(&format!("if [ $turn = 2 ]; then {FIX}; answer 'Halfway.'; exit; fi"));
    assert_eq!(
        sandbox.run(&["ralph", "add a feature", "--json"]).stops_as("done", 0).json()["iterations"],
        3
    );
    assert_has(&sandbox.stand_in_prompt(3), "you have not declared the task done");
}

#[test]
fn with_no_check_and_no_git_a_fresh_read_only_reviewer_decides() {
    let mut sandbox = Sandbox::new();
    let model = sandbox.model_that_reviews(|request| match request.prompt() {
        prompt if request.is_review() => {
            Reply::text(if prompt.contains("now holds:\nhi") { APPROVE } else { REVISE })
        }
        prompt if prompt.contains("It misses the empty case.") => {
            request.run_then("echo hi > note.txt", DONE)
        }
        _ => Reply::text(DONE),
    });
    sandbox
        .run(&["ralph", "write a note"])
        .success()
        .stderr_has("no checkpoints")
        .stderr_has("accepted by a reviewer\ndone: there is no check to run");
    assert_eq!(model.reviews().len(), 2);
    assert_eq!(model.reviews()[1].tools(), ["view", "grep", "glob"]);
}

#[test]
fn the_flag_review_beats_the_setting() {
    let sandbox = failing_project();
    sandbox.settings("run.review = false");
    sandbox.claiming_agent(FIX);
    sandbox.run(&["ralph", "fix", "--review"]).success();
    assert_has(&sandbox.reviews()[0], "+42");
}

#[test]
fn an_advisors_concern_goes_back_to_the_agent_a_bounded_number_of_times() {
    let mut sandbox = failing_project();
    sandbox.settings("agent.advisor_rounds = 1");
    sandbox.run(&["advisor", "enable"]).success();
    let model = sandbox.turns(&[(FIX, DONE), ("", "<concern>42 is hard-coded.</concern>"), ("", DONE)]);
    let ran = sandbox.run(&["ralph", "fix tests", "--json"]).stops_as("done", 0);
    let prompts = model.prompts();
    assert_eq!((prompts.len(), &ran.json()["usage"]["requests"]), (3, &5.into()));
    assert_has(&prompts[1], FIX);
    assert_has(&prompts[1], "+42");
    assert_has(&prompts[2], "42 is hard-coded.");
}

#[test]
fn a_loop_starts_from_the_named_session_and_reports_back() {
    let mut sandbox = failing_project();
    let model = sandbox.turns(&[("", "The answer is off by one."), (FIX, DONE), ("", "It passed.")]);
    sandbox.ask(&["what is wrong?"]).success();
    sandbox.ask(&["$ralph", "fix that"]).success();
    sandbox.ask(&["how did it go?"]).success();
    let turns = model.turns();
    assert_has(&turns[1].prompt(), "The answer is off by one.");
    assert_has(&turns[2].prompt(), "ended as done: proven: ");
    assert_lacks(&turns[2].history(), "<promise>");
}

#[test]
fn fresh_rounds_have_a_progress_file_and_no_history() {
    let mut sandbox = failing_project();
    let model = sandbox.turns(&[("", "Tried the cache."), (FIX, DONE)]);
    sandbox.ask(&["$ultrawork", "$ralph", "--fresh", "fix tests"]).success();
    let second = &model.turns()[1];
    assert!(second.messages().iter().all(|(role, _)| *role != "assistant"));
    assert_has(&second.prompt(), "## Round 1\n\nTried the cache.");
    assert_has(&second.prompt(), "Work in parallel");
}

#[test]
fn a_misspelt_flag_or_a_missing_task_calls_no_model_and_leaves_nothing() {
    let mut sandbox = failing_project();
    let model = sandbox.turns(&[("", DONE)]);
    for workflow in ["$ralph", "$plan", "$ralplan", "$autopilot", "$tdd", "$ultrawork", "$deep-interview"] {
        sandbox.ask(&[workflow, "fix tests", "--max-iteration", "2"]).exits(2).stderr_has("--max-iterations");
        sandbox.ask(&[workflow]).exits(2).stderr_has("needs a task");
    }
    sandbox.run(&["ralph", "fix", "--role", "exector"]).exits(2).stderr_has("executor");
    sandbox.run(&["ralph", "fix", "--protect", "a["]).exits(2);
    assert!(model.requests().is_empty() && !sandbox.path(".omghc").exists());
}

#[test]
fn stories_are_built_and_ticked_one_by_one() {
    let sandbox = failing_project();
    let list = "\u{feff}# Stories\r\n\r\n- [x] Old\r\n- [ ] First\r\n  - it is 42\r\n\r\n1. [ ] Second\r\n";
    sandbox.write("stories.md", list);
    sandbox.claiming_agent(&format!("{FIX}; cp stories.md ~/seen-$turn"));
    sandbox.run(&["ralph", "--prd", "stories.md"]).success();
    assert_has(&sandbox.stand_in_prompt(1), "- it is 42");
    assert_lacks(&sandbox.stand_in_prompt(1), "Second");
    assert_eq!(sandbox.read(sandbox.home.join("seen-2")), list.replace("[ ] First", "[x] First"));
    assert_eq!(sandbox.read("stories.md"), list.replace("[ ]", "[x]"));
}

#[test]
fn ralph_init_writes_stories_that_the_agent_cannot_tick_away() {
    let mut sandbox = failing_project();
    sandbox.turns(&[(
        "",
        r#"Here: {"stories":[{"title":"A","acceptance":["a"]},{"title":"B","acceptance":["b"]}]}"#,
    )]);
    assert_eq!(sandbox.ask(&["$ralph-init", "two things"]).success().stdout, ".omghc/prd.json\n");
    sandbox.claiming_agent(&format!("{FIX}; sed -i.bak s/false/true/ .omghc/prd.json"));
    assert_eq!(
        sandbox.run(&["ralph", "--prd=.omghc/prd.json", "--json"]).stops_as("done", 0).json()["iterations"],
        2
    );
}

#[test]
fn a_terminal_shows_the_live_round_and_no_escape_from_the_model() {
    let sandbox = failing_project();
    sandbox.stand_in(&format!(
        "until [ -e ~/go ]; do sleep 0.05; done; {FIX}; answer 'a\\u001b[2Jb\\n<promise>DONE</promise>'"
    ));
    let mut terminal = Terminal::open(&sandbox.omghc(&["ralph", "fix tests"]), 80);
    terminal.wait_for("round 1: executor on claude-sonnet");
    sandbox.write(sandbox.home.join("go"), "");
    assert_eq!(terminal.finish(), 0);
    terminal.wait_for("ab\nproven: ");
    terminal.wait_for("done: `make test` passed");
    assert_has(&terminal.screen(), "round 1: checks pass");
}

#[test]
fn a_false_tick_is_taken_out_and_a_story_that_is_added_later_is_built() {
    let sandbox = Sandbox::repository(&[("prd.md", "- [ ] One\n- [ ] Two\n")]);
    sandbox.claiming_agent(
        r"sed -i.bak 's/\[ \]/[x]/' prd.md; [ $turn != 2 ] || { answer '<promise>BLOCKED</promise>'; exit; }",
    );
    sandbox.run(&["ralph", "--prd=prd.md", "--verify=true", "--json"]).stops_as("blocked", 3);
    assert_eq!(sandbox.read("prd.md"), "- [x] One\n- [ ] Two\n");
    sandbox.write("prd.md", "- [ ] Zero\n- [x] One\n- [ ] Two\n");
    sandbox.claiming_agent("");
    sandbox.run(&["continue"]).success();
    assert_has(&sandbox.stand_in_prompt(4), "## Zero");
    assert_eq!(sandbox.read("prd.md"), "- [x] Zero\n- [x] One\n- [x] Two\n");
}

#[test]
fn a_role_or_effort_that_cannot_work_is_refused_before_the_run() {
    let sandbox = failing_project();
    sandbox.run(&["ralph", "x", "--role=architect"]).exits(2).stderr_has("architect is read-only");
    for command in ["ralph", "team", "continue"] {
        sandbox.run(&[command, "x", "--effort=bogus"]).exits(2).stderr_has("possible values");
    }
    assert!(!sandbox.path(".omghc").exists());
}
