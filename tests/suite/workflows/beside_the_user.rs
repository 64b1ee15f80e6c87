//! What the user does in the checkout while a loop runs, and what an agent does to their work.

use std::path::Path;
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use super::{DONE, FIX, failing_project};
use crate::support::{Call, Gate, Reply, Running, Sandbox, assert_has, assert_lacks, wait_until};

const RALPH: [&str; 3] = ["ralph", "fix tests", "--json"];
/// Runs the rest of the line as the user would, in another terminal.
const USER: &str = "env -u GIT_REFLOG_ACTION -u GIT_TRACE";
const LINES: &str = "1\n2\n3\n4\n5\n6\n7\n";

#[test]
fn undo_saves_an_ignored_file_that_it_overwrites() {
    let sandbox = Sandbox::repository(&[("config.json", "shared"), ("cache", "file")]);
    sandbox.claiming_agent(
        "mv config.json example.json; rm cache; printf 'config.json\\ncache/\\n' >.gitignore",
    );
    sandbox.run(&["ralph", "x", "--verify=true"]).success();
    sandbox.write("config.json", "mine");
    sandbox.write("cache/inside", "mine too");
    sandbox.run(&["undo", "--dry-run"]).stdout_has("config.json").stderr_has("in cache, config.json");
    assert_eq!(sandbox.read("config.json"), "mine");
    sandbox.run(&["undo"]).success();
    assert_eq!([sandbox.read("config.json"), sandbox.read("cache")], ["shared", "file"]);
    sandbox.run(&["undo", "--redo"]).success();
    assert_eq!([sandbox.read("config.json"), sandbox.read("cache/inside")], ["mine", "mine too"]);
}

#[test]
fn undo_keeps_the_users_commits_and_their_edits_between_turns() {
    let sandbox = Sandbox::repository(&[("shared", LINES)]);
    let commit =
        format!("echo mine >committed; {USER} git add committed; {USER} git commit -qm Mine committed");
    sandbox.claiming_agent(&format!(
        "if [ $turn = 1 ]; then sed -i s/1/agent/ shared; {commit}; else touch done; git add done; git commit -qm Its done; fi"
    ));
    let edits_once =
        "if grep -q agent shared && mkdir ~/once; then sed -i s/7/user/ shared; echo mine >notes; fi";
    sandbox.run(&["ralph", "x", "--verify", &format!("{edits_once}; test -e done")]).success();
    assert_lacks(&sandbox.run(&["diff"]).stdout, "mine");
    assert_eq!(sandbox.run(&["undo"]).success().stdout, "done\nshared\n");
    assert_eq!(sandbox.read("shared"), LINES.replace('7', "user"));
    assert_eq!([sandbox.read("committed"), sandbox.read("notes")], ["mine\n"; 2]);
}

/// The user writes `notes` while the model thinks, after the agent has run `command`.
fn edited_while_thinking(sandbox: &mut Sandbox, command: &'static str) {
    let notes = sandbox.path("notes");
    sandbox.model(move |request| {
        if request.results().is_empty() {
            return Reply::shell(command);
        }
        std::thread::sleep(std::time::Duration::from_millis(300));
        std::fs::write(&notes, "mine").unwrap();
        Reply::text(DONE)
    });
}

#[test]
fn an_edit_while_no_tool_runs_is_the_users() {
    let mut sandbox = failing_project();
    edited_while_thinking(&mut sandbox, FIX);
    sandbox.run(&RALPH).success();
    assert_eq!(sandbox.run(&["undo"]).success().stdout, "answer.txt\n");

    let mut sandbox = Sandbox::repository(&[("score", "5\n")]);
    edited_while_thinking(&mut sandbox, "echo 1 >score");
    sandbox.run(&["autoresearch", "x", "--metric=cat score", "--maximize", "--max-iterations=1"]).exits(3);
    assert_eq!([sandbox.read("score"), sandbox.read("notes")], ["5\n", "mine"]);
}

#[test]
fn the_users_branch_switch_stops_the_loop_and_the_agents_does_not() {
    let sandbox = failing_project();
    sandbox
        .sh("git switch -qc other; echo theirs >theirs; git add .; git commit -qm Other; git switch -q main")
        .run()
        .success();
    sandbox.claiming_agent(&format!("touch made; if [ $turn = 1 ]; then {USER} git switch -q other; sleep 600; fi; git switch -qc own; {FIX}"));
    sandbox.run(&RALPH).stops_as("disturbed", 3).stdout_has("switched from main to other");
    assert_eq!(sandbox.run(&["undo"]).success().stdout, "made\n");
    assert_eq!(sandbox.read("theirs"), "theirs\n");
    sandbox.git(&["switch", "-q", "main"]);
    sandbox.run(&["continue"]).success();
    assert_eq!(sandbox.run(&["undo"]).success().stdout, "answer.txt\nmade\n");
}

fn project_with_uncommitted_work() -> Sandbox {
    let sandbox =
        Sandbox::repository(&[(".gitignore", ".env\n"), ("edited", "old\n"), ("answer.txt", "41\n")]);
    for file in ["edited", "untracked", ".env"] {
        sandbox.write(file, "mine\n");
    }
    sandbox
}

#[test]
fn a_run_whose_agent_wipes_the_users_work_says_so_and_is_not_done() {
    for (wipe, lost) in [
        ("reset --hard", "edited"),
        ("stash -u", "untracked"),
        ("clean -fd", "untracked"),
        ("clean -fdx", ".env"),
    ] {
        let sandbox = project_with_uncommitted_work();
        sandbox.claiming_agent(&format!("git {wipe} -q; {FIX}"));
        let end = sandbox.run(&["ralph", "x", "--verify=true", "--json"]).stops_as("disturbed", 3).json();
        assert_has(end["detail"].as_str().unwrap(), lost);
        sandbox.run(&["undo"]).success();
        assert_eq!([sandbox.read("edited"), sandbox.read("untracked")], ["mine\n"; 2], "{wipe}");
        assert_eq!(sandbox.read(".env"), "mine\n");
    }
    let sandbox = project_with_uncommitted_work();
    sandbox.claiming_agent(&format!("git stash -q; git stash pop -q; {FIX}"));
    sandbox.run(&["ralph", "x", "--verify=true"]).success();
}

#[test]
fn the_hook_denies_a_wipe_only_while_something_is_at_stake() {
    let session = "11111111-1111-4111-8111-111111111111";
    let is_denied = |sandbox: &Sandbox, command: &str| {
        let payload = json!({ "sessionId": session, "cwd": sandbox.project, "toolName": "bash", "toolArgs": { "command": command } });
        let mut hook = sandbox.omghc(&["hook", "preToolUse"]);
        hook.env("OMGHC_DRIVER", "loop").env("OMGHC_DRIVEN_SESSION", session);
        hook.pipe(payload.to_string()).success().json()["permissionDecision"] == "deny"
    };
    let (dirty, clean) = (project_with_uncommitted_work(), failing_project());
    for wipe in [
        "git reset --hard HEAD",
        "git stash",
        "make && git stash push -u",
        "git clean -fdx",
        "git clean -fX",
        "git checkout .",
        "git restore edited",
        "sh -c 'git checkout -f main'",
    ] {
        assert!(is_denied(&dirty, wipe) && !is_denied(&clean, wipe), "{wipe}");
    }
    for harmless in [
        "git stash list",
        "git clean -n",
        "git checkout -b new",
        "git checkout main",
        "git restore answer.txt",
        "git reset",
        "git restore --staged edited",
    ] {
        assert!(!is_denied(&dirty, harmless), "{harmless}");
    }
}

#[test]
fn large_untracked_files_stay_out_of_git() {
    let sandbox = failing_project();
    sandbox.write("grows.db", "small");
    sandbox.claiming_agent(&format!("if [ $turn = 3 ]; then {FIX}; fi; touch made-$turn"));
    let check = "--verify=head -c 6000000 /dev/urandom >grows.db; make test";
    sandbox.run(&["ralph", "x", check]).success();
    assert_eq!(sandbox.sh("find .git -size +1M").run().stdout, "");
    assert_lacks(&sandbox.run(&["undo"]).success().stdout, "grows.db");
}

#[test]
fn a_file_that_is_too_large_for_a_backup_gets_one_notice() {
    let sandbox = failing_project();
    sandbox.sh("truncate -s 300M huge.db").run().success();
    sandbox.claiming_agent(&format!("if [ $turn = 2 ]; then {FIX}; fi; touch made-$turn"));
    let said = sandbox.run(&RALPH[..2]).success().stderr;
    assert_eq!(said.matches("won't restore huge.db").count(), 1, "{said}");
}

#[test]
fn old_finished_runs_expire_and_prune_removes_the_rest() {
    let sandbox = Sandbox::repository(&[]);
    sandbox.claiming_agent("true");
    sandbox.run(&["ralph", "x", "--verify=false", "--max-iterations=1"]).exits(3);
    for _ in 0..23 {
        sandbox.run(&["ultraqa", "--verify=true"]).success();
    }
    let runs_with_refs =
        || sandbox.sh("git for-each-ref refs/omghc | cut -d/ -f4 | uniq").run().stdout.lines().count();
    assert_eq!(runs_with_refs(), 22);
    sandbox.run(&["prune", "--dry-run"]).success().stdout_has("ultraqa-23");
    sandbox.run(&["prune"]).success();
    assert_eq!(runs_with_refs(), 2);
    sandbox.run(&["continue", "--dry-run"]).stdout_has("ralph-1");
    sandbox.run(&["prune", "--all", "--keep=0"]).success();
    assert_eq!(runs_with_refs(), 0);
}

fn json_lines(file: &Path) -> Vec<Value> {
    let lines = std::fs::read_to_string(file).unwrap_or_default();
    lines.lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
}

fn end_of_command(sandbox: &Sandbox) -> Option<SystemTime> {
    let sessions = std::fs::read_dir(sandbox.home.join(".copilot/session-state")).ok()?;
    let mut events = sessions.flatten().flat_map(|session| json_lines(&session.path().join("events.jsonl")));
    let event = events.find(|event| event["type"] == "tool.execution_complete")?;
    event["timestamp"].as_str()?.parse::<jiff::Timestamp>().ok()?.try_into().ok()
}

fn last_snapshot(sandbox: &Sandbox) -> Option<SystemTime> {
    let snapshot = json_lines(&sandbox.path(".omghc/state/runs/ralph-1/glimpses.jsonl")).pop()?;
    serde_json::from_value(snapshot["began"].clone()).ok()
}

/// Holds the agent's answer back after its one command, which names no file.
fn thinking_after_an_edit() -> (Sandbox, Gate, Running) {
    let (mut sandbox, gate) = (Sandbox::repository(&[("shared", LINES), ("old", "")]), Gate::default());
    let held = gate.clone();
    sandbox.model(move |request| {
        if !request.history().contains("exit code") {
            return Reply::shell("sed -i s/1/agent/ sh*");
        }
        held.pass();
        Reply::text(DONE)
    });
    let running = sandbox.omghc(&["ralph", "x", "--verify=true", "--json"]).start();
    gate.wait_for_arrival();
    // With only a snapshot from during the command, a file that goes later could be the command's doing.
    wait_until("a snapshot is taken after the agent's command", || {
        let ended = end_of_command(&sandbox).map(|end| end + Duration::from_millis(50));
        ended.zip(last_snapshot(&sandbox)).is_some_and(|(ended, snapshot)| snapshot > ended)
    });
    (sandbox, gate, running)
}

#[test]
fn a_later_edit_of_the_users_to_the_agents_file_is_told_apart() {
    let (sandbox, gate, running) = thinking_after_an_edit();

    sandbox.sh("sed -i s/7/user/ shared; echo mine >notes; rm old").run().success();
    gate.open();
    assert_eq!(
        running.finish().success().stdout_has("\"files_changed\":1,").json()["evidence"]["files_changed"],
        json!(["shared"])
    );
    sandbox.run(&["undo"]).success();
    assert_eq!(sandbox.read("shared"), LINES.replace('7', "user"));
}

#[test]
fn what_the_user_writes_after_a_kill_is_theirs() {
    for resumes in [false, true] {
        let (sandbox, gate, running) = thinking_after_an_edit();
        running.signal("KILL");
        running.finish();
        sandbox.assert_no_process_is_left();
        sandbox.sh("sed -i s/7/user/ shared; echo mine >notes; rm old").run().success();
        gate.open();
        if resumes {
            sandbox.run(&["continue"]).success();
        } else {
            assert_lacks(&sandbox.run(&["diff"]).success().stdout, "mine");
        }
        assert_eq!(sandbox.run(&["undo"]).success().stdout, "shared\n");
        assert_eq!(sandbox.read("shared"), LINES.replace('7', "user"));
    }
}
