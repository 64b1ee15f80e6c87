//! What `undo` of a plain loop restores beyond its checkpoints, and what it leaves.

use super::{DONE, FIX, failing_project};
use crate::support::{Call, Reply, Sandbox, assert_lacks, wait_until};

const RALPH: [&str; 3] = ["ralph", "x", "--verify=true"];
const SECRET: &str = "KEY=made-up-4711\n";

fn sh(sandbox: &Sandbox, script: &str) -> String {
    sandbox.sh(script).run().success().stdout
}

fn project_with_secret() -> Sandbox {
    let sandbox = Sandbox::repository(&[(".gitignore", ".env\n"), (".env.example", "KEY=\n")]);
    sandbox.write(".env", SECRET);
    sandbox
}

fn assert_git_lacks_secret(sandbox: &Sandbox) {
    assert_lacks(
        &sh(sandbox, "git cat-file --batch-all-objects --batch | tr -cd '[:print:]'"),
        SECRET.trim(),
    );
}

#[test]
fn a_changed_or_deleted_ignored_file_is_kept_named_and_restored() {
    for (edit, result) in [("cp .env.example .env", "KEY=\n"), ("rm .env", "")] {
        let sandbox = project_with_secret();
        sandbox.claiming_agent(edit);
        sandbox.run(&RALPH).success().stderr_has(": .env. ").stderr_has(".git/omghc/kept/");
        assert_eq!(sh(&sandbox, "cat .git/omghc/kept/*/*/.env"), SECRET);
        assert_eq!(sandbox.run(&["undo"]).success().stdout, ".env\n");
        assert_eq!(sandbox.read(".env"), SECRET);
        sandbox.run(&["undo", "--redo"]).success();
        assert_eq!(sandbox.sh("cat .env").run().stdout, result);
        assert_git_lacks_secret(&sandbox);
        sandbox.run(&["prune", "--keep=0"]).success();
        assert_eq!(sh(&sandbox, "ls .git/omghc/kept"), "");
    }
}

#[test]
fn an_ignored_file_goes_back_to_any_round_and_a_later_edit_is_named() {
    let sandbox = project_with_secret();
    sandbox.claiming_agent("echo $turn >.env; touch made-$turn");
    sandbox.run(&["ralph", "x", "--verify=test -e made-2"]).success();
    sandbox.write(".env", "later");
    sandbox.run(&["undo"]).success().stderr_has("go too, in .env");
    assert_eq!(sandbox.read(".env"), SECRET);
    assert_lacks(&sandbox.run(&["undo", "--round=1"]).success().stderr, "go too");
    assert_eq!(sandbox.read(".env"), "1\n");
}

#[test]
fn an_ignored_file_that_changed_before_a_kill_is_restored_on_request() {
    let sandbox = project_with_secret();
    sandbox.claiming_agent("cp .env.example .env; kill -9 $PPID");
    sandbox.run(&RALPH);
    sandbox.run(&["undo"]).success().stderr_has("`--all`: .env");
    assert_eq!(sandbox.read(".env"), "KEY=\n");
    sandbox.run(&["undo", "--all"]).success();
    assert_eq!(sandbox.read(".env"), SECRET);
}

#[test]
fn what_was_ignored_reaches_no_checkpoint_or_reviewer_but_its_new_neighbour_does() {
    let sandbox = project_with_secret();
    sandbox.write("config/.env", SECRET);
    sandbox.claiming_agent("echo dist >.gitignore; echo new >config/app.js");
    sandbox.run(&RALPH).success();
    assert_git_lacks_secret(&sandbox);
    assert_lacks(&sandbox.reviews().concat(), SECRET.trim());
    assert_eq!(sandbox.run(&["undo"]).success().stdout, ".gitignore\nconfig/app.js\n");
}

#[test]
fn files_that_git_passes_over_are_restored() {
    let sandbox = Sandbox::repository(&[("skipped", "old\n"), ("assumed", "old\n")]);
    sh(
        &sandbox,
        r#"git init -q ../dep; (cd ../dep; echo old | tee clean >edited; git add .; git commit -qm One)
        git -c protocol.file.allow=always submodule add -q ../dep dep; git commit -qm Dep
        git update-index --skip-worktree skipped; git update-index --assume-unchanged assumed
        echo mine | tee skipped assumed dep/edited grows >"$(printf 'caf\351')"
        head -c 6000000 /dev/urandom | tee large >shrinks"#,
    );
    sandbox.claiming_agent(
        r#"echo agent | tee skipped assumed dep/clean dep/edited dep/new shrinks >"$(printf 'caf\351')"
        head -c 7000000 /dev/zero | tee large grows >new-large"#,
    );
    let files = "find . -name .git -prune -o -name .omghc -prune -o -type f -exec cksum {} + | sort | cat -v";
    let before = sh(&sandbox, files);
    sandbox.run(&RALPH).success();
    let after = sh(&sandbox, files);
    for _ in 0..2 {
        sandbox.run(&["undo"]).success();
        assert_eq!(sh(&sandbox, files), before);
        sandbox.run(&["undo", "--redo"]).success();
        assert_eq!(sh(&sandbox, files), after);
    }
    assert_eq!(sandbox.git(&["ls-files", "-v", "assumed", "skipped"]), "h assumed\nS skipped");
    let sizes = sandbox.git(&["cat-file", "--batch-all-objects", "--batch-check=%(objectsize)"]);
    assert!(sizes.lines().all(|size| size.len() < 7), "{sizes}");
}

#[test]
fn a_file_saved_during_a_tool_call_is_named_and_left_and_a_scripts_is_undone() {
    let mut sandbox = failing_project();
    sandbox.write("generate.sh", "echo 1 >generated\n");
    let waits = format!("sleep 0.2; touch ~/started; until [ -e ~/saved ]; do sleep 0.05; done; {FIX}");
    sandbox.model(move |request| match request.results().len() {
        0 => Reply::shell("sh generate.sh"),
        1 => Reply::shell(&waits),
        _ => Reply::text(DONE),
    });
    let running = sandbox.omghc(&["ralph", "fix tests"]).start();
    wait_until("the second command runs", || sandbox.home.join("started").exists());
    sh(&sandbox, "echo mine >draft; touch ~/saved");
    running.finish().success();

    assert_eq!(
        sandbox.run(&["undo"]).success().stderr_has("`--all`: draft").stdout,
        "answer.txt\ngenerated\n"
    );
    assert_eq!(sandbox.read("draft"), "mine\n");
    assert_eq!(sandbox.run(&["undo", "--all"]).success().stdout, "draft\n");
    assert!(!sandbox.path("draft").exists());
}

#[test]
fn untracked_files_that_the_agent_committed_are_named_and_left() {
    let sandbox = failing_project();
    sandbox.write("notes", "mine");
    sandbox.claiming_agent(&format!("{FIX}; touch made; git add -A; git commit -qm All"));
    sandbox.run(&RALPH).success();
    let undone = sandbox.run(&["undo"]).success().stderr_has("so does its commit: notes\n");
    assert_eq!(undone.stdout, "answer.txt\nmade\n");
    assert_eq!(sandbox.read("notes"), "mine");
}

#[test]
fn an_ignored_file_that_the_agent_committed_is_named_and_reaches_no_checkpoint() {
    let sandbox = project_with_secret();
    sandbox.claiming_agent("touch made; git add -f .env made; git commit -qm Env");
    sandbox.run(&RALPH).success().stderr_has("look before you push: .env\n");
    assert_lacks(&sandbox.git(&["log", "--patch", "--glob=refs/omghc"]), SECRET.trim());
    assert_lacks(&sandbox.reviews().concat(), SECRET.trim());
    assert_eq!(sandbox.run(&["undo"]).success().stdout, "made\n");
}

#[test]
fn a_loop_names_what_its_agent_took_out_of_gitignore() {
    let sandbox = Sandbox::repository(&[(".gitignore", ".env\nlogs\n")]);
    sandbox.sh("touch .env; mkdir logs; touch logs/old").run().success();
    sandbox.claiming_agent("echo build >.gitignore");
    sandbox.run(&["ralph", "--verify=true", "tidy"]).success().stderr_has("git no longer ignores .env, logs");
}
