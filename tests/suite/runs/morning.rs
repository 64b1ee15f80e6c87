//! After the work: `status` over projects, a run's names, and `merge`.

use omghc::{Merge, StopReason, Terms};
use serde_json::{Value, json};

use crate::support::{Call, Sandbox, assert_has, assert_lacks};

/// The agent runs `~/work`. The check fails once both `left` and `right` exist.
fn project() -> Sandbox {
    let check = "test:\n\t@if [ -e left ] && [ -e right ]; then echo both sides; exit 1; fi\n";
    let sandbox = Sandbox::repository(&[("Makefile", check), ("line", "a\n")]);
    sandbox.stand_in("echo >>~/turns; . ~/work; answer '<promise>DONE</promise>'");
    sandbox
}

fn finish(sandbox: &Sandbox, branch: &str, work: &str) {
    sandbox.write(sandbox.home.join("work"), work);
    sandbox.run(&["ralph", "--branch", branch, &format!("make {branch}")]).success();
}

fn calls(sandbox: &Sandbox) -> (usize, usize) {
    (sandbox.read(sandbox.home.join("turns")).len(), sandbox.reviews().len())
}

#[test]
fn branches_are_merged_without_a_model_and_one_that_breaks_with_them_stays_out() {
    let sandbox = project();
    for name in ["left", "right", "third"] {
        finish(&sandbox, name, &format!("echo x >{name}"));
    }
    let mine = "git switch -q third; echo >mine; git add mine; git commit -qm Mine; git switch -q main
        echo >today; git add today; git commit -qm Today";
    sandbox.sh(mine).run().success();
    let (before, start) = (calls(&sandbox), sandbox.git(&["rev-parse", "main"]));
    sandbox.run(&["merge", "left", "ralph-2", "3"]).exits(3);
    assert_eq!(sandbox.git(&["ls-files"]), "Makefile\nleft\nline\nmine\nthird\ntoday");
    assert_eq!(calls(&sandbox), before);
    let log = sandbox.git(&["log", "--format=%s"]);
    for subject in ["Make left", "Make third", "Mine", "Merge branch 'third'"] {
        assert_has(&log, subject);
    }
    assert_lacks(&log, "right");
    sandbox.run(&["report"]).stdout_has("both sides");
    assert_lacks(&sandbox.run(&["status"]).stdout_has("omghc merge ralph-2").stdout, "omghc merge ralph-1");
    sandbox.run(&["merge", "left"]).exits(2).stderr_has("already in the current branch");
    sandbox.run(&["undo"]).success();
    assert_eq!(sandbox.git(&["rev-parse", "main"]), start);
    sandbox.run(&["status"]).stdout_has("omghc merge ralph-1").stdout_has("undone");
    sandbox.run(&["report"]).stdout_has(", and undone since");
}

#[test]
fn a_merge_that_is_redone_on_a_moved_branch_counts_as_merged() {
    let sandbox = project();
    for name in ["one", "two"] {
        finish(&sandbox, name, &format!("echo x >{name}"));
    }
    sandbox.run(&["merge", "one", "two"]).success();
    sandbox.run(&["undo", "3"]).success();
    sandbox.git(&["merge", "one"]);
    let redone =
        sandbox.run(&["undo", "3", "--redo"]).success().stderr_has("a new commit brings the work back");
    assert_eq!(redone.stdout, "two\n");
    assert_eq!(sandbox.git(&["branch", "--no-merged"]), "");
    assert_lacks(&sandbox.run(&["status"]).stdout, "undone");
}

#[test]
fn a_conflict_goes_to_an_agent_and_only_its_work_is_reviewed() {
    let sandbox = project();
    finish(&sandbox, "b", "echo a b >line");
    finish(&sandbox, "c", "echo a c >line");
    sandbox.write(sandbox.home.join("work"), "echo a b c >line");
    let (turns, reviews) = calls(&sandbox);
    sandbox.run(&["merge", "b", "c"]).success();
    assert_eq!((sandbox.read("line"), calls(&sandbox)), ("a b c\n".to_owned(), (turns + 1, reviews + 1)));
    assert_eq!(sandbox.git(&["branch", "--no-merged"]), "");

    sandbox.git(&["commit", "--allow-empty", "--message=Later"]);
    sandbox.run(&["undo"]).success();
    assert_eq!(sandbox.read("line"), "a\n");
    sandbox.run(&["merge", "b"]).exits(2).stderr_has("--redo` brings that merge back");
}

#[test]
fn a_merge_keeps_the_checks_that_an_earlier_branch_was_held_to() {
    let sandbox = project();
    sandbox.write(sandbox.home.join("work"), "echo x >own");
    sandbox.run(&["ralph", "--branch=one", "--verify=test -e own && test ! -e other", "own"]).success();
    finish(&sandbox, "two", "echo x >other");
    let context = super::library::context(&sandbox);
    let merged = Merge::new(["one", "two"]).start(&context, &Terms::default()).unwrap().wait().unwrap();
    assert_eq!(merged.stop_reason, StopReason::TasksFailed, "{}", merged.detail);
    assert_has(&merged.hint.unwrap(), "`omghc merge ralph-2`");
    assert_eq!(sandbox.git(&["ls-files"]), "Makefile\nline\nown");
}

#[test]
fn status_at_home_shows_what_waits_with_commands_that_work_from_there() {
    let sandbox = project();
    let at_home = |line: &str| sandbox.sh(line).current_dir(&sandbox.home).run().success();
    finish(&sandbox, "fix/a", "echo b >line; echo c >new");
    sandbox.write(sandbox.home.join("work"), "answer 'Which port? <promise>BLOCKED</promise>'; exit");
    for branch in ["asks", "asks-too"] {
        sandbox.run(&["ralph", "--branch", branch, "serve"]).exits(3);
    }
    let shown = at_home("omghc status").stdout_has("branch fix/a · 2 files +2 -1").stdout;
    assert!(shown.starts_with("Waiting for you:\n  blocked: ralph-3"), "{shown}");
    let row = at_home("omghc status --json").json()["runs"][2].take();
    assert_eq!(row["diff"], json!({ "files": 2, "added": 2, "removed": 1 }));
    assert_has(shown.lines().find(|line| line.contains("asks: ")).unwrap(), "Which port?");

    sandbox.run(&["continue"]).exits(2).stderr_has("several runs").stderr_has("ralph-2");
    sandbox.run(&["tell", "port 80"]).exits(2).stderr_has("several runs");
    sandbox.run(&["tell", "asks", "port 80"]).success().stdout_has("ralph-2 will get the message");
    sandbox.run(&["merge", "asks"]).exits(2).stderr_has("ralph-2 is not finished");

    let elsewhere = sandbox.sh("omghc merge fix/a").current_dir(&sandbox.home).run().exits(1);
    elsewhere.stderr_has(&format!("change to a project that has it: {}", sandbox.project.display()));
    at_home(row["next"][0].as_str().unwrap());
    assert_eq!(sandbox.read("new"), "c\n");
    assert_lacks(&at_home("omghc status").stdout, "omghc merge");
    std::fs::remove_dir_all(&sandbox.project).unwrap();
    assert_eq!(at_home("omghc status").stdout, "Nothing is running.\n");
    assert_eq!(std::fs::read_dir(sandbox.home.join(".local/state/omghc/projects")).unwrap().count(), 0);
}

#[test]
fn a_pull_request_names_its_run_and_a_number_that_means_two_is_refused() {
    let sandbox = project();
    for (number, pull_request) in [(1, 2), (2, 12)] {
        finish(&sandbox, &format!("b{number}"), "echo x >new");
        let file = format!(".omghc/state/runs/ralph-{number}/run.json");
        let mut record: Value = serde_json::from_str(&sandbox.read(&file)).unwrap();
        record["delivered"]["pull_request"] = format!("https://github.com/o/r/pull/{pull_request}").into();
        sandbox.write(&file, record.to_string());
    }
    let url = "https://github.com/O/r/pull/12/files";
    for (name, run) in
        [("#2", "ralph-1"), ("1", "ralph-1"), ("12", "ralph-2"), (url, "ralph-2"), ("b1", "ralph-1")]
    {
        assert_eq!(sandbox.run(&["report", "--json", name]).json()["run"], run, "{name}");
    }
    sandbox.run(&["report", "2"]).exits(2).stderr_has("name ralph-2 or ralph-1");
    for name in ["#1", "https://github.com/o/other/pull/12"] {
        sandbox.run(&["report", name]).exits(1).stderr_has("has the pull request");
    }
}
