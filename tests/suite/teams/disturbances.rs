//! What happens to a team's files and checkout from outside.

use super::WRITE;
use crate::support::{Call, Sandbox, assert_has};

const STATE: &str = ".omghc/state/team-t";

/// Task 1 is merged, and task 2 waits for the flag `go`. Without the dependencies, the queue could still be writing.
fn halfway() -> (Sandbox, crate::support::Running) {
    let sandbox = Sandbox::with_workers(&[], &format!("{WRITE}; [ $id = 2 ] && raise second && await go"));
    let running = sandbox.team_command("1", "- a\n- b (after 1)\n- c (after 2)", &[]).start();
    sandbox.await_flag("second");
    (sandbox, running)
}

fn assert_finishes(sandbox: &Sandbox) {
    sandbox.raise_flag("go");
    sandbox.run(&["team", "resume", "t"]).success();
    assert_eq!((sandbox.merged_tasks("main").join(" "), sandbox.task_turns("1")), ("1 2 3".into(), 1));
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "");
}

#[test]
fn a_team_whose_state_is_swept_away_stops_at_once_and_forgets_no_task() {
    for (sweep, after) in [("git clean -fdx", "true"), ("git stash -a", "git stash pop")] {
        let (sandbox, running) = halfway();
        // Git itself fails if a file is written in a folder that it is deleting.
        running.signal("STOP");
        sandbox.sh(sweep).run().success();
        running.signal("CONT");
        running.finish().exits(3).stderr_has("stopped as disturbed").stderr_has("omghc-team/t/");
        sandbox.sh(after).run().success();
        assert_finishes(&sandbox);
    }
}

#[test]
fn a_team_whose_project_moves_stops_and_goes_on_there() {
    let (mut sandbox, running) = halfway();
    let old = std::mem::replace(&mut sandbox.project, sandbox.root.join("moved"));
    std::fs::rename(&old, &sandbox.project).unwrap();
    running.finish().exits(3).stderr_has("was moved or deleted");
    assert!(!old.exists());
    assert_finishes(&sandbox);
}

#[test]
fn records_that_a_power_cut_has_emptied_or_removed_are_rebuilt() {
    for damage in [
        ": >tasks/3.json",
        "rm tasks/3.json",
        ": >team.json",
        "for f in $(find .. -type f ! -name .gitignore); do : >$f; done",
        "cd ../../..; git clean -qfdx",
    ] {
        let (sandbox, running) = halfway();
        running.signal("KILL");
        running.finish();
        sandbox.sh(&format!("cd {STATE}; {damage}")).run().success();
        assert_finishes(&sandbox);
    }
}

#[test]
fn a_task_that_cannot_be_rebuilt_is_named_and_any_team_can_be_removed() {
    let (sandbox, running) = halfway();
    running.signal("KILL");
    running.finish();
    sandbox.sh(&format!("rm -r .git/omghc/spares {STATE}/tasks/3.json")).run().success();
    sandbox.run(&["team", "resume", "t"]).exits(1).stderr_has("task 3 is lost");
    sandbox.sh(&format!("rm -r .git/omghc/spares; : >{STATE}/team.json")).run().success();
    sandbox.run(&["team", "clean", "--force"]).success().stdout_has("kept: refs/omghc/kept/t/");
}

/// Git's checkout runs `on_file` as it writes `b.slow` in the user's checkout, for the first time.
fn landing_that(on_file: &str) -> Sandbox {
    let files =
        [(".gitattributes", "*.slow filter=slow\n"), ("a", "old\n"), ("gone", "old\n"), ("z", "old\n")];
    let sandbox = Sandbox::with_workers(
        &files,
        "mkdir -p a-new; for f in a a-new/file b.slow z; do echo new >$f; done; rm -f gone",
    );
    let filter =
        format!(r#"if [ "$PWD" = "$OMGHC_TEST_SANDBOX/project" ] && mkdir ../once; then {on_file}; fi; cat"#);
    sandbox.git(&["config", "filter.slow.smudge", sandbox.program("smudge", &filter).to_str().unwrap()]);
    sandbox.git(&["config", "filter.slow.clean", "cat"]);
    sandbox.git(&["config", "filter.slow.required", "true"]);
    sandbox
}

#[test]
fn a_signal_waits_for_the_landing() {
    let sandbox = landing_that("touch ../flag-landing; until [ -e ../flag-go ]; do sleep 0.05; done");
    let running =
        std::os::unix::process::CommandExt::process_group(&mut sandbox.team_command("1", "- a", &[]), 0)
            .start();
    sandbox.await_flag("landing");
    sandbox.sh(&format!("kill -s INT -- -{}", running.child.id())).run().success();
    sandbox.raise_flag("go");
    running.finish();
    assert_eq!((sandbox.read("z"), sandbox.git(&["status", "--porcelain"])), ("new\n".into(), String::new()));
}

#[test]
fn a_landing_that_git_cannot_finish_is_taken_back() {
    let sandbox = landing_that("exit 1");
    sandbox.team("1", "- a", &[]).exits(3);
    assert_eq!((sandbox.read("a"), sandbox.git(&["status", "--porcelain"])), ("old\n".into(), String::new()));
    sandbox.run(&["team", "resume"]).success();
}

#[test]
fn a_landing_that_was_killed_is_mended_and_later_edits_stay() {
    let sandbox = landing_that("touch ../flag-landing; sleep 600");
    let running = sandbox.team_command("1", "- a", &[]).start();
    sandbox.await_flag("landing");
    running.signal("KILL");
    // Git first, or it would see its filter die and clean up.
    let mut processes = sandbox.processes();
    processes.sort_by_key(|(_, command)| !command.split(' ').next().unwrap().ends_with("git"));
    for (pid, _) in processes {
        crate::support::Running::signal_process(pid, "KILL");
    }
    running.finish();
    assert!(sandbox.path(".git/index.lock").exists() && sandbox.read("a") == "new\n");

    sandbox.write("a", "mine\n");
    assert_has(&sandbox.run(&["team", "resume"]).exits(3).stderr, "not-merged");
    assert_eq!(sandbox.git(&["status", "--porcelain"]), " M a");
    sandbox.git(&["restore", "a"]);
    sandbox.run(&["team", "resume"]).success();
    assert_eq!(sandbox.git(&["ls-files"]), ".gitattributes\na\na-new/file\nb.slow\nz");
}

#[test]
fn an_outage_costs_no_attempt() {
    let down = r#"echo '{"type":"session.error","data":{"errorType":"query","statusCode":500}}'; exit 1"#;
    let sandbox = Sandbox::with_workers(&[], &format!("[ $turn -lt 5 ] && {{ {down}; }}; {WRITE}"));
    sandbox.settings("run.rate_limit_wait = 0.01");
    sandbox.team("1", "- a", &[]).success().stderr_has("the model is unreachable: trying again");
    assert_eq!(sandbox.team_snapshot()["results"][0]["attempts"], 1);
}

#[test]
fn a_list_is_refused_briefly_when_it_is_too_long_or_broken() {
    let sandbox = Sandbox::with_workers(&[], WRITE);
    sandbox.team("1", &"a\n".repeat(10_001), &[]).exits(2).stderr_has("more than 10000 tasks");
    sandbox.write("list.toml", format!("tasks = [{} oops", "'a', ".repeat(100_000)));
    let said = sandbox.run(&["team", "1", "--tasks", "list.toml"]).exits(2).stderr_has("line 1").stderr;
    assert!(said.len() < 500, "{said}");
}
