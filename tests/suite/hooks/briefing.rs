use serde_json::json;

use super::Session;
use crate::support::{Sandbox, assert_has, assert_lacks};

#[test]
fn it_holds_notes_directives_and_unfinished_runs() {
    let sandbox = Sandbox::new();
    sandbox.run(&["memory", "priority", "the database is read-only"]).success();
    sandbox.run(&["memory", "directive", "never use tabs"]).success();
    let earlier = Session::new(&sandbox);
    earlier.prompt("$ralph port the parser");
    earlier.end();
    let briefing = Session::new(&sandbox).start().context();
    for part in ["the database is read-only", "never use tabs", "ralph (`omghc continue`): port the parser"] {
        assert_has(&briefing, part);
    }
}

#[test]
fn it_stays_within_2_kb_and_says_what_it_left_out() {
    let sandbox = Sandbox::new();
    let notes: Vec<_> =
        (0..60).map(|n| format!("[2026-01-01T00:00:00.000Z] note {n} {}\r\n", "世".repeat(60))).collect();
    sandbox.write(".omghc/memory/notepad/priority.md", notes.concat());
    sandbox.run(&["memory", "directive", "never use tabs"]).success();
    let briefing = Session::new(&sandbox).start().context();
    assert!(briefing.len() <= 2048, "{}", briefing.len());
    for part in ["note 59 ", "never use tabs", "more left out"] {
        assert_has(&briefing, part);
    }
}

#[test]
fn it_is_given_once_more_after_compaction_with_the_active_mode() {
    let sandbox = Sandbox::new();
    let session = Session::new(&sandbox);
    session.prompt("$ralph port the parser");
    session.send("preCompact", &json!({ "trigger": "auto" }));
    session.send_from_subagent("postToolUse", json!({ "toolName": "view" })).assert_silent();
    assert_has(&session.after_view().context(), "$ralph is active, in round 1. Its task: port the parser");
    session.after_view().assert_silent();
}

#[test]
fn a_corrupt_memory_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write(".omghc/memory/project-memory.json", "{");
    assert_has(&Session::new(&sandbox).start().context(), "project-memory.json");
}

#[test]
fn after_a_model_error_the_next_prompt_is_told_where_the_mode_stood() {
    let sandbox = Sandbox::new();
    let session = Session::new(&sandbox);
    session.prompt("$ralph --verify false port the parser");
    session.stop("tried");
    session.send("errorOccurred", &json!({ "error": { "message": "overloaded" } }));
    assert_has(&sandbox.read(".omghc/state/ralph-resume-hint.json"), "port the parser");
    assert_has(&session.prompt("go on").context(), "(overloaded). $ralph is active, in round 2");
    assert_lacks(&session.prompt("and?").context(), "overloaded");
}

#[test]
fn a_remember_tag_goes_to_the_notepad_unless_it_is_only_quoted() {
    let sandbox = Sandbox::new();
    Session::new(&sandbox).stop("Use `<remember>inline</remember>`.\n```\n<remember>fenced</remember>\n```\n<remember>port is `8081`</remember>");
    let saved = sandbox.read(".omghc/memory/notepad/working.md");
    assert_eq!((saved.lines().count(), saved.ends_with("] port is `8081`\n")), (1, true), "{saved}");
}
