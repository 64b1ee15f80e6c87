use super::{APPROVE, PLAN, REVISE, failing_project};
use crate::support::{Terminal, assert_has, assert_lacks};

#[test]
fn a_direct_plan_is_written_read_only_and_then_reviewed() {
    let mut sandbox = failing_project();
    sandbox.write(".omghc/plans/fix-it.md", "mine");
    let model = sandbox.turns(&[("", PLAN), ("", REVISE)]);
    assert_eq!(sandbox.ask(&["$plan", "--direct", "Fix it!"]).success().stdout, ".omghc/plans/fix-it-2.md\n");
    assert_eq!(sandbox.read(".omghc/plans/fix-it.md"), "mine");
    assert!(!model.last().tools().contains(&"bash"));
    sandbox
        .ask(&["$review", "fix-it-2", "--json"])
        .stops_as("not-approved", 3)
        .stdout_has("It misses the empty case.");
    assert_has(&model.last().prompt(), "1. Edit answer.txt");
}

#[test]
fn a_malformed_verdict_is_asked_for_once_more_and_is_no_approval() {
    let mut sandbox = failing_project();
    sandbox.write(".omghc/plans/old.md", "1. Do it");
    let model = sandbox.turns(&[("", "Looks good to me, I APPROVE.")]);
    sandbox.run(&["review", "--json"]).stops_as("malformed-reply", 3);
    assert_eq!(model.turns().len(), 2);
    assert_has(&model.last().prompt(), "could not be used");
}

#[test]
fn ralplan_keeps_three_sessions_apart_and_records_dissent() {
    let mut sandbox = failing_project();
    let architect = "Too coupled.\n<verdict>REVISE</verdict>";
    let model =
        sandbox.turns(&[("", PLAN), ("", APPROVE), ("", REVISE), ("", PLAN), ("", architect), ("", APPROVE)]);
    let file = sandbox.ask(&["$ralplan", "fix it"]).success().stdout;
    let plan = sandbox.read(file.trim());
    for part in [
        "1. Edit answer.txt",
        "The critic approved",
        "round 1\n\n**The critic:** It misses the empty case.",
        "**The architect:** Too coupled.",
    ] {
        assert_has(&plan, part);
    }
    let turns = model.turns();
    assert_has(&turns[3].prompt(), "It misses the empty case.");
    assert_has(&turns[3].history(), PLAN);
    assert_lacks(&turns[4].history(), "It misses the empty case.");
}

#[test]
fn ralplan_gives_up_after_five_rounds() {
    let sandbox = failing_project();
    sandbox.stand_in(r"answer '<plan>\n1. Try\n</plan>\n<verdict>REVISE</verdict>'");
    assert_eq!(
        sandbox.run(&["ralplan", "fix it", "--json"]).stops_as("not-approved", 3).json()["iterations"],
        5
    );
    assert_has(&sandbox.read(".omghc/plans/fix-it.md"), "has not approved");
}

#[test]
fn an_interview_asks_one_question_at_a_time_at_a_terminal() {
    let mut sandbox = failing_project();
    let model = sandbox.turns(&[
        ("", "<question>Who is it for?</question>"),
        ("", "<question>When?</question>"),
        ("", "<spec>For admins.</spec>"),
    ]);
    let mut terminal = Terminal::open(&sandbox.omghc(&["deep-interview", "an export"]), 80);
    terminal.wait_for("Who is it for?");
    terminal.press("it's for admins\r");
    terminal.wait_for("When?");
    terminal.press("\x03");
    assert_eq!(terminal.finish(), 130);
    let mut terminal = Terminal::open(&sandbox.omghc(&["continue"]), 80);
    terminal.wait_for("When?");
    terminal.press("\r");
    assert_eq!(terminal.finish(), 0);
    assert_has(&model.last().prompt(), "Answer: it's for admins\n\nAsk nothing more.");
    assert_eq!(sandbox.read(".omghc/specs/an-export.md"), "For admins.\n");
}

#[test]
fn with_no_terminal_the_questions_are_printed_and_tell_answers_them() {
    let mut sandbox = failing_project();
    let model = sandbox.turns(&[("", "<question>Who?</question><question>When?</question>"), ("", PLAN)]);
    assert_eq!(sandbox.ask(&["$plan", "an export"]).exits(3).stdout, "1. Who?\n2. When?\n");
    sandbox.run(&["tell", "admins, nightly"]).success();
    sandbox.run(&["continue"]).success().stdout_has(".omghc/plans/an-export.md");
    assert_has(&model.last().prompt(), "When?\nAnswer: admins, nightly");
}
