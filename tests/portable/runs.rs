//! Asking, a loop, a branch with its merge, and a team.

use serde_json::{Value, json};

use crate::machine::{Machine, launcher, wait_until_closed};

const FIXED: &str = "module.exports = (a, b) => a + b;\r\n";

#[test]
fn a_session_remembers() {
    let machine = Machine::new().with_copilot();
    machine.run(launcher(), &["remember \"this\""]);
    machine.omghc(&["ask", "and now?"]);
    let last = machine.model.requests().pop().unwrap();
    assert!(last.messages().iter().any(|(_, text)| text.contains("remember \"this\"")));
}

#[test]
fn a_loop_is_judged_and_undone() {
    let machine = Machine::new().with_copilot();
    let before = machine.read("add.js");
    let events = machine.omghc(&["ralph", "fix the sum", "--json"]);
    let end: Value = serde_json::from_str(events.lines().last().unwrap()).unwrap();
    assert_eq!(end["evidence"]["files_changed"], json!(["add.js"]));
    assert_eq!(end["evidence"]["fail_without"].as_array().unwrap().len(), 1, "{end}");
    assert_eq!(machine.read("add.js"), FIXED);
    machine.omghc(&["undo"]);
    assert_eq!(machine.read("add.js"), before);
}

#[test]
fn a_branch_is_merged() {
    let machine = Machine::new().with_copilot();
    machine.omghc(&["ralph", "fix the sum", "--branch", "fix/sum"]);
    assert_ne!(machine.read("add.js"), FIXED);
    machine.omghc(&["merge", "fix/sum"]);
    assert_eq!(machine.read("add.js"), FIXED);
    assert_eq!(machine.run("git", &["show", "HEAD:add.js"]), FIXED.replace('\r', ""));
    assert_eq!(machine.run("git", &["status", "--porcelain"]), "");
}

#[test]
fn a_team_is_done_although_its_worker_leaves_a_process_in_its_copy() {
    let machine = Machine::new().with_copilot();
    machine.write("../tasks.md", "- [ ] leave a server\r\n");
    let (code, said) = machine.try_omghc(&["team", "1:executor", "--tasks", "../tasks.md"]);
    assert!(code == 0 && !said.contains("not all removed"), "{said}");
    assert_eq!(machine.read("add.js"), FIXED);
    assert_eq!(machine.run("git", &["status", "--porcelain"]), "");
    wait_until_closed(machine.agents_port());
}

#[test]
fn a_rename_that_changes_only_letter_case_is_committed() {
    let machine = Machine::new().with_copilot();
    machine.omghc(&["ralph", "respell the readme", "--commit", "--verify=true"]);
    assert!(machine.run("git", &["ls-files"]).starts_with("README.md\nadd.js"));
    assert_eq!(machine.run("git", &["status", "--porcelain"]), "");
    machine.omghc(&["undo"]);
    assert!(machine.run("git", &["ls-files"]).starts_with("Readme.md\nadd.js"));
    assert_eq!(machine.run("git", &["status", "--porcelain"]), "");
}

#[cfg(windows)]
#[test]
fn a_file_that_another_program_holds_stops_a_commit_and_an_undo_before_any_change() {
    use std::os::windows::fs::OpenOptionsExt;
    let machine = Machine::new().with_copilot();
    for (args, again) in
        [(&["ralph", "fix the sum", "--commit", "--verify=true"][..], "continue"), (&["undo"], "undo")]
    {
        // Others may only read it.
        let held =
            std::fs::File::options().read(true).share_mode(1).open(machine.project.join("add.js")).unwrap();
        let (code, said) = machine.try_omghc(args);
        assert!(code != 0 && said.contains("add.js open, so no file was changed"), "{said}");
        assert_eq!(machine.run("git", &["status", "--porcelain"]), "");
        drop(held);
        machine.omghc(&[again]);
        assert_eq!(machine.read("add.js") == FIXED, again == "continue");
    }
}
