use serde_json::json;

use super::{all_at_once, each, words};
use crate::support::{Call, Sandbox, assert_has, assert_lacks};

const FACTS: &str = ".omghc/memory/project-memory.json";
const WORKING: &str = ".omghc/memory/notepad/working.md";

#[test]
fn a_note_from_a_subfolder_goes_to_the_projects_root() {
    let sandbox = Sandbox::repository(&[("deep/file", "")]);
    sandbox.omghc(&["memory", "priority", "use", "pnpm"]).current_dir(sandbox.path("deep")).run().success();
    sandbox.omghc(&["memory", "directive", "-"]).pipe("Never push\n").success();
    let shown = sandbox.run(&["memory", "show", "--text"]).stdout;
    assert_has(&shown, "# directives\n- Never push\n\n# priority\n[");
    assert_has(&shown, "Z] use pnpm\n");
}

#[test]
fn prune_takes_whole_old_entries_and_keeps_what_people_typed() {
    let sandbox = Sandbox::new();
    sandbox
        .write(WORKING, "# Mine\r\n[2020-01-01T00:00:00.000Z] old\r\nits second line\r\n\r\ntyped by hand");
    sandbox.op(&["memory", "note", "new\n\n[2020-01-01T00:00:00.000Z] quoted"]);
    assert_eq!(sandbox.op(&["memory", "prune", "7"])["data"], json!({ "removed": 1 }));
    let kept = sandbox.read(WORKING);
    assert!(kept.starts_with("# Mine\r\ntyped by hand\r\n[") && kept.ends_with("quoted\r\n"), "{kept:?}");
    assert_has(&sandbox.read(".omghc/state/removed-notes.md"), "old\r\nits second line");
}

#[test]
fn prune_tells_entries_apart_whatever_ends_their_lines() {
    let sandbox = Sandbox::new();
    sandbox.write(WORKING, "[2020-01-01T00:00:00.000Z] old\r");
    sandbox.op(&["memory", "note", "new"]);
    sandbox.op(&["memory", "prune", "7"]);
    assert!(sandbox.read(WORKING).ends_with("] new\r") && !sandbox.read(WORKING).contains("old"));
}

#[test]
fn forget_removes_a_directive_and_keeps_unknown_fields() {
    let sandbox = Sandbox::new();
    sandbox.write(FACTS, r#"{"directives":["bare rule",{"text":"kept","why":"mine"}],"stack":"rust"}"#);
    sandbox.op(&["memory", "forget", "bare", "rule"]);
    let expected = json!({ "directives": [{ "text": "kept", "why": "mine" }], "notes": [], "stack": "rust" });
    assert_eq!(sandbox.op(&["memory", "facts"])["data"], expected);
    sandbox.run(&["memory", "forget", "bare", "rule"]).exits(1);
}

#[test]
fn a_corrupt_memory_is_never_overwritten_and_hides_no_note() {
    let sandbox = Sandbox::new();
    sandbox.write(FACTS, "{\"directives\": [");
    sandbox.op(&["memory", "note", "still here"]);
    sandbox.run(&["memory", "directive", "new"]).exits(1).stdout_has("project-memory.json");
    sandbox.run(&["memory", "replace", "{}"]).exits(1);
    sandbox.run(&["memory", "show"]).success().stdout_has("still here").stdout_has("cannot parse");
    assert_eq!(sandbox.read(FACTS), "{\"directives\": [");
}

#[test]
fn concurrent_writers_lose_nothing() {
    let sandbox = Sandbox::new();
    let writes = (0..16).flat_map(|n| {
        [format!("memory directive rule {n}"), format!("memory note note {n}"), "memory prune 1".to_owned()]
    });
    all_at_once(&sandbox, writes.map(|line| words(&line)));
    assert_eq!(each(&sandbox.op(&["memory", "facts"])["data"]["directives"], "text").len(), 16);
    assert_eq!(sandbox.op(&["memory", "stats"])["data"]["working"], json!({ "words": 48, "lines": 16 }));
}

#[test]
fn a_link_out_of_the_project_is_neither_read_nor_written() {
    let sandbox = Sandbox::new();
    let outside = sandbox.home.join("private");
    sandbox.write(&outside, "private words");
    sandbox.op(&["memory", "manual", "first"]);
    std::os::unix::fs::symlink(&outside, sandbox.path(WORKING)).unwrap();
    sandbox.run(&["memory", "note", "more"]).exits(1).stdout_has("is a link");
    assert_lacks(&sandbox.run(&["memory", "show"]).stdout, "private words");
    assert_eq!(sandbox.read(&outside), "private words");
}
