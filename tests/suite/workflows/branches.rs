//! `--branch`.

use super::{FIX, failing_project};
use crate::support::{Call, assert_has};

#[test]
fn two_loops_leave_their_branches_while_the_user_edits() {
    let sandbox = failing_project();
    sandbox.racers(&format!(
        "name=$(echo \"$prompt\" | grep -o 'make [ab]$' | cut -c6); raise $name; await go; {FIX}; echo >$name"
    ));
    let running = ["a", "b"].map(|name| {
        let running = sandbox.omghc(&["ralph", "--branch", name, &format!("make {name}")]).start();
        sandbox.await_racer(name);
        running
    });
    sandbox.run(&["ralph", "--branch=a", "again"]).exits(2).stderr_has("ralph-1 is already working on");
    sandbox.write("answer.txt", "mine\n");
    sandbox.git(&["switch", "--create", "elsewhere"]);
    sandbox.release_racer("go");
    for (running, name) in running.into_iter().zip(["a", "b"]) {
        running.finish().success().stderr_has("round 1: checks pass").stderr_has(&format!("branch: {name}"));
        assert_eq!(sandbox.git(&["diff", "--name-only", "main", name, "--"]).lines().count(), 2);
        assert_eq!(sandbox.git(&["log", "--format=%s", name, "--"]), format!("Make {name}\nStart"));
    }
    assert_eq!(
        (sandbox.git(&["status", "--porcelain"]), sandbox.read("answer.txt")),
        (" M answer.txt".into(), "mine\n".into())
    );
    sandbox.run(&["diff", "ralph-1"]).stdout_has("+42");
    sandbox.run(&["undo"]).exits(2).stderr_has("none of your files");
    sandbox.assert_no_copy_is_left();
    sandbox.run(&["prune", "--keep=0"]).success();
    assert_eq!(
        sandbox.git(&["for-each-ref", "--format=%(refname)"]),
        "refs/heads/a\nrefs/heads/b\nrefs/heads/elsewhere\nrefs/heads/main"
    );
}

#[test]
fn unfinished_work_is_on_the_branch_and_a_resume_adds_to_it() {
    let sandbox = failing_project();
    sandbox.claiming_agent("echo $((39 + turn * 2 - 1)) >answer.txt");
    sandbox
        .run(&["ralph", "--branch=fix", "--max-iterations=1", "mend it"])
        .exits(3)
        .stderr_has("omghc continue ralph-1");
    assert_has(
        &sandbox.git(&["show", "fix"]),
        "Unfinished when committed: the run had stopped as max-iterations",
    );
    sandbox.run(&["tell", "try more"]).success();
    sandbox.git(&["switch", "fix"]);
    sandbox.run(&["continue", "--max-iterations=2"]).exits(3).stderr_has("fix is checked out");
    assert_has(&sandbox.stand_in_prompt(2), "try more");
    sandbox.git(&["switch", "main"]);
    sandbox.run(&["continue"]).success();
    assert_eq!(sandbox.git(&["show", "fix^:answer.txt", "fix:answer.txt"]), "40\n42");
}

#[test]
fn an_agent_can_neither_skip_the_hooks_nor_rewrite_the_history() {
    let sandbox = failing_project();
    sandbox.commit_hook("commit-msg", "git branch --show-current >>$1");
    sandbox.claiming_agent(&format!("{FIX}; rm .git/hooks/*; git commit -qa --amend -m Rewritten"));
    sandbox.run(&["ralph", "--branch=fix", "mend it"]).success();
    assert_eq!(sandbox.git(&["log", "--format=%B", "fix"]), "Mend it\nfix\n\nStart");
}

#[test]
fn a_name_that_is_taken_or_unfit_is_refused() {
    let sandbox = failing_project();
    sandbox.claiming_agent(FIX);
    for (name, said) in [
        ("main", "already a branch"),
        ("main/x", "already a branch"),
        ("a b", "does not take"),
        ("-f", "does not take"),
    ] {
        sandbox.run(&["ralph", &format!("--branch={name}"), "mend it"]).exits(2).stderr_has(said);
    }
    assert!(!sandbox.home.join("turns").exists());
}

#[test]
fn finished_work_that_a_broken_hook_refuses_is_delivered_once_that_is_mended() {
    let sandbox = failing_project();
    sandbox.commit_hook("commit-msg", "echo the linter is missing; exit 1");
    sandbox.claiming_agent(FIX);
    sandbox
        .run(&["ralph", "--branch=fix", "--race=2", "mend it"])
        .exits(3)
        .stderr_has("not-merged: the work is done")
        .stderr_has("the linter is missing");
    sandbox.commit_hook("commit-msg", "");
    sandbox.git(&["branch", "fix"]);
    sandbox.run(&["continue"]).exits(3).stderr_has("fix was made by someone else");
    sandbox.git(&["branch", "--delete", "fix"]);
    sandbox.run(&["continue"]).success();
    assert_eq!(sandbox.git(&["show", "fix:answer.txt"]), "42");
}

#[test]
fn the_evidence_of_tdd_has_the_test_that_it_wrote() {
    let sandbox = failing_project();
    sandbox.claiming_agent(
        "case $turn in 1) echo 'test -e feature' >test_feature.sh ;; *) touch feature ;; esac",
    );
    let ended = sandbox
        .run(&["tdd", "--branch=new", "--json", "--verify=cat test_*.sh 2>/dev/null | sh", "add it"])
        .success()
        .json();
    assert_eq!(ended["evidence"]["files_changed"], serde_json::json!(["feature", "test_feature.sh"]));
}

#[test]
fn a_copy_that_is_gone_is_made_again_with_the_work_so_far() {
    let sandbox = failing_project();
    sandbox.write(".git/info/exclude", "node_modules");
    sandbox.write("node_modules/left/package.json", "{}");
    sandbox
        .sh("mkdir node_modules/left/bin; ln -s ../package.json node_modules/left/bin/left.js")
        .run()
        .success();
    sandbox.claiming_agent(&format!("if [ -e half ]; then {FIX}; else touch half; fi"));
    sandbox.run(&["ralph", "--branch=fix", "--max-iterations=1", "mend it"]).exits(3);
    sandbox.sh("rm -r ~/.local/state/omghc/copies; omghc continue --max-iterations=2").run().success();
    assert_eq!(sandbox.git(&["diff", "--name-only", "main", "fix"]), "answer.txt\nhalf");
}
