use serde_json::json;

use super::Session;
use crate::support::{Sandbox, assert_has};

#[test]
fn a_leading_keyword_injects_its_skill_with_the_words() {
    let sandbox = Sandbox::new();
    sandbox.write(
        ".omghc/skills/deploy/SKILL.md",
        "\u{feff}---\r\ndescription: Ship\r\n---\r\nShip $ARGUMENTS now.\r\n",
    );
    assert_has(&Session::new(&sandbox).prompt("  $Deploy the site").context(), "Ship the site now.");
}

#[test]
fn a_keyword_anywhere_else_starts_nothing() {
    let sandbox = Sandbox::new();
    let session = Session::new(&sandbox);
    for prompt in
        ["what does $ralph do?", "\"$ralph\" is odd", "$ralphing-about", "use ultrawork", "[omghc] $ralph x"]
    {
        session.prompt(prompt).assert_silent();
    }
    session.send_from_subagent("userPromptSubmitted", json!({ "prompt": "$ralph x" })).assert_silent();
    for driver in ["ask", "team"] {
        Session::new(&sandbox).driven_by(driver).prompt("$team 2:executor x").assert_silent();
    }
    assert!(!sandbox.path(".omghc").exists());
}

#[test]
fn a_mistake_is_answered_without_the_model() {
    let sandbox = Sandbox::new();
    let session = Session::new(&sandbox);
    for (prompt, answer) in [
        ("$rlaph fix it", "did you mean $ralph?"),
        ("$ralph --max-iteration 3 fix it", "--max-iteration is not known here"),
        ("$ralph fix it --max-iteration 3", "--max-iteration is not known here"),
        ("$ralph --max-iterations 0 fix it", "a number above 0"),
        ("$ralph", "needs a task"),
        ("$ultraqa", "found no check"),
    ] {
        assert_has(&session.prompt(prompt).answer(), answer);
    }
    session.stop("anything").assert_silent();
}

#[test]
fn cancel_ends_the_loop_and_its_words_start_no_other() {
    let sandbox = Sandbox::new();
    let session = Session::new(&sandbox);
    session.prompt("$ralph --verify false fix it");
    assert_has(&session.prompt("$status").answer(), "$ralph is active");
    assert_has(&session.prompt("$cancel $ralph please").answer(), "Cancelled $ralph");
    session.stop("stopping").assert_silent();
    assert_has(&sandbox.read(".omghc/state/ralph-state.json"), "\"active\": false");
}

#[test]
fn a_read_only_role_holds_for_one_message() {
    let sandbox = Sandbox::new();
    let session = Session::new(&sandbox);
    assert_has(&session.prompt("$critic is the plan sound?").context(), "You are the critic");
    assert_has(&session.before_edit("plan.md").denial(), "critic is read-only");
    session.prompt("now fix it");
    session.before_edit("plan.md").assert_silent();
}

#[test]
fn ultrawork_reminds_once_after_a_long_run_of_searches() {
    let sandbox = Sandbox::new();
    let session = Session::new(&sandbox);
    let skills = session.prompt("$ultrawork $ralph port it").context();
    for skill in ["name=\"ultrawork\"", "name=\"ralph\""] {
        assert_has(&skills, skill);
    }
    session.after_view();
    session.after("task", &json!({}), "");
    let reminded: Vec<_> =
        (1..=17).filter(|_| session.after_view().context().contains("subagents")).collect();
    assert_eq!(reminded, [8]);
}

#[test]
fn team_with_staffing_starts_a_real_team() {
    let sandbox = Sandbox::repository(&[("a", "")]);
    sandbox.stand_in("printf %s \"$prompt\" >> \"$HOME/prompts\"; answer nothing");
    let started = Session::new(&sandbox).prompt("$team 1:executor rename it's $(parser)").answer();
    assert_has(&started, "is starting");
    crate::support::wait_until("the planner is asked", || {
        std::fs::read_to_string(sandbox.home.join("prompts"))
            .is_ok_and(|sent| sent.contains("rename it's $(parser)"))
    });
    sandbox.assert_no_process_is_left();
}

#[test]
fn asking_another_cli_says_when_it_is_missing() {
    let sandbox = Sandbox::new();
    sandbox.program("gemini", "");
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_omghc"), sandbox.root.join("bin/omghc")).unwrap();
    let mut session = Session::new(&sandbox);
    session.vars.push(("PATH", sandbox.root.join("bin").display().to_string()));
    assert_has(&session.prompt("$ask-claude why?").answer(), "`claude` CLI is not installed");
    assert_has(&session.prompt("$ask-gemini why?").context(), "omghc-skill");
}
