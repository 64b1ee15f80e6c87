//! Faults that tools of this kind are known for, where no feature's own tests cover them.

use serde_json::json;

use crate::support::{Call, Gate, Reply, Sandbox, assert_has, wait_until};

#[test]
fn exit_0_with_no_output_finishes_neither_a_loop_nor_a_task() {
    let sandbox = Sandbox::repository(&[]);
    sandbox.stand_in("exit 0");
    sandbox.run(&["ralph", "--verify=true", "fix"]).exits(1).stderr_has("empty answer");
    let stopped = sandbox.lone_worker("- [ ] a", "true").run();
    assert_ne!(stopped.code, Some(0));
    assert_eq!(sandbox.run(&["team", "status", "t", "--json"]).json()["snapshot"]["tasks"]["completed"], 0);
}

#[test]
fn a_slow_worker_keeps_its_task_however_old_its_heartbeat() {
    let sandbox = Sandbox::repository(&[]);
    sandbox.stand_in("echo >>~/turns; until [ -e ~/go ]; do sleep 0.05; done; touch file; answer added");
    let team = sandbox.lone_worker("- [ ] a", "true").start();
    wait_until("the worker starts", || sandbox.home.join("turns").exists());
    let api = |operation, input: serde_json::Value| {
        sandbox.run(&["team", "api", operation, "--json", "--input", &input.to_string()]).json()
    };
    let silent =
        json!({ "team_name": "t", "worker_name": "worker-1", "last_beat_at": "2001-01-01T00:00:00Z" });
    assert_eq!(api("write-worker-heartbeat", silent)["ok"], true);
    let version =
        api("read-task", json!({ "team_name": "t", "task_id": "1" }))["data"]["task"]["version"].take();
    let theft = json!({ "team_name": "t", "task_id": "1", "worker": "other", "expected_version": version });
    assert_has(&api("claim-task", theft)["error"].to_string(), "worker-1");
    sandbox.write(sandbox.home.join("go"), "");
    team.finish().success();
    assert_eq!(sandbox.read(sandbox.home.join("turns")), "\n");
}

#[test]
fn the_refresh_after_an_update_keeps_the_users_edits() {
    let mut sandbox = Sandbox::new();
    sandbox.stand_in("");
    let editor = sandbox.program("editor", "echo my own step >>\"$1\"");
    sandbox.set("SHELL", "bash").set("EDITOR", editor);
    sandbox.sh("omghc setup && echo '# mine' >>~/.bashrc && omghc skill edit analyze").run().success();
    sandbox.sh("echo old >~/.local/state/omghc/shell/init.bash && omghc setup --refresh").run().success();
    assert!(sandbox.read(sandbox.home.join(".bashrc")).ends_with("# mine\n"));
    sandbox.ask(&["--dry-run", "$analyze", "it"]).success().stdout_has("my own step");
}

#[test]
fn an_mcp_server_ends_with_a_killed_call() {
    let mut sandbox = Sandbox::new();
    let gate = Gate::default();
    let held = gate.clone();
    sandbox.model(move |_| {
        held.pass();
        Reply::text("late")
    });
    sandbox.run(&["setup", "--no-shell"]).success();
    let call = sandbox.command("__").arg("hi").start();
    gate.wait_for_arrival();
    assert!(sandbox.processes().iter().any(|(_, command)| command.contains("mcp-serve")));
    call.signal("KILL");
    call.finish();
    sandbox.assert_no_process_is_left();
    gate.open();
}

#[test]
fn a_linked_worktree_shares_the_projects_state() {
    let sandbox = Sandbox::repository(&[]);
    sandbox.sh("git worktree add ../linked && cd ../linked && omghc memory fact shared").run().success();
    sandbox.run(&["memory", "facts"]).success().stdout_has("shared");
    assert!(!sandbox.root.join("linked/.omghc").exists());
}

#[test]
fn git_stays_out_of_an_outer_repository_when_the_path_has_a_colon() {
    let sandbox = Sandbox::repository(&[]);
    sandbox.sh("git init --quiet a:b/inner").run().success();
    sandbox.stand_in("rm .git/HEAD; touch work; answer '<promise>DONE</promise>'");
    sandbox
        .sh("cd a:b/inner && omghc ralph --verify true fix")
        .run()
        .exits(1)
        .stderr_has("not a git repository");
    assert_eq!(sandbox.git(&["for-each-ref", "refs/omghc"]), "");
}
