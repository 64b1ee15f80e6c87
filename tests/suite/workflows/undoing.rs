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
        let said = sandbox.run(&RALPH).success().stderr_has(": .env. ").stderr;
        let warning = said.lines().last().unwrap().strip_prefix("warning: your .env").unwrap();
        sandbox.run(&["status"]).stdout_has(warning);
        sandbox.run(&["report"]).stdout_has(warning);
        assert_eq!(sh(&sandbox, "cat .git/omghc/kept/*/*/.env"), SECRET);
        assert_eq!(sandbox.run(&["undo"]).success().stdout, ".env\n");
        assert_eq!(sandbox.read(".env"), SECRET);
        sandbox.run(&["undo", "--redo"]).success();
        assert_eq!(sandbox.sh("cat .env").run().stdout, result);
        sh(&sandbox, warning.split('`').nth(1).unwrap());
        assert_eq!(sandbox.read(".env"), SECRET);
        assert_lacks(&sandbox.run(&["status"]).stdout, "warning");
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
    sandbox.run(&["undo"]).success().stderr_has("undone too in .env");
    assert_eq!(sandbox.read(".env"), SECRET);
    assert_lacks(&sandbox.run(&["undo", "--round=1"]).success().stderr, "undone too");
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
fn a_file_saved_while_a_script_runs_is_named_left_and_not_committed() {
    let mut sandbox = Sandbox::repository(&[("tracked", "old\n"), ("code", "old\n")]);
    sandbox.write(
        "build.sh",
        "sleep 0.2; echo formatted >>code; touch ~/started; until [ -e ~/saved ]; do sleep 0.05; done",
    );
    sandbox.model(move |request| match request.results().len() {
        0 => Reply::shell("echo agent >code; touch made"),
        1 => Reply::shell("sh build.sh; git add -A; git commit -qm All"),
        _ => Reply::text(DONE),
    });
    let running = sandbox.omghc(&RALPH).start();
    wait_until("the script runs", || sandbox.home.join("started").exists());
    sh(&sandbox, "echo mine | tee draft >tracked; touch ~/saved");
    running.finish().success().stderr_has("They stay in the checkout: build.sh, draft\n");
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "?? build.sh\n?? draft");

    assert_eq!(sandbox.run(&["undo"]).success().stderr_has("`--all`: draft, tracked").stdout, "code\nmade\n");
    assert_eq!([sandbox.read("draft"), sandbox.read("tracked")], ["mine\n"; 2]);
    assert_eq!(sandbox.run(&["undo", "--all"]).success().stdout, "draft\ntracked\n");
    assert!(!sandbox.path("draft").exists());
}

#[test]
fn untracked_files_are_taken_out_of_the_agents_commits() {
    let sandbox = failing_project();
    sh(&sandbox, "echo mine >notes; head -c 6000000 /dev/zero >large");
    sandbox.claiming_agent(&format!(
        "git rm -q answer.txt; git commit -qm Gone; {FIX}; git add -A; git commit -qm All
        touch made; git add -A; git commit -qm More"
    ));
    sandbox.run(&RALPH).success().stderr_has("They stay in the checkout: large, notes\n");
    assert_eq!(
        sandbox.git(&["log", "-3", "--format=%s", "--name-only"]),
        "More\n\nmade\nAll\n\nanswer.txt\nGone\n\nanswer.txt"
    );
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "?? large\n?? notes");
    assert_eq!(sandbox.run(&["undo", "--dry-run"]).success().stderr, "Nothing was changed.\n");
    assert_eq!(sandbox.run(&["undo"]).success().stdout, "answer.txt\nmade\n");
    assert_eq!(sandbox.read("notes"), "mine\n");
}

#[test]
fn a_commit_that_the_user_has_built_on_is_not_rewritten() {
    let sandbox = failing_project();
    sandbox.write("notes", "mine");
    sandbox.claiming_agent(
        "touch made; git add -A; git commit -qm All
        env -u GIT_REFLOG_ACTION git commit -q --allow-empty -m Mine; git rev-parse HEAD >~/mine",
    );
    sandbox.run(&RALPH).success().stderr_has("look before you push: notes\n");
    assert_eq!(sh(&sandbox, "git rev-parse HEAD"), sh(&sandbox, "cat ~/mine"));
    sandbox.run(&["undo"]).success().stderr_has("so does its commit: notes\n");
}

#[test]
fn an_ignored_file_that_the_agent_committed_reaches_no_branch_or_checkpoint() {
    let sandbox = project_with_secret();
    sandbox.claiming_agent("touch made; git add -f .env made; git commit -qm Env");
    sandbox.run(&RALPH).success().stderr_has("They stay in the checkout: .env\n");
    assert_lacks(&sandbox.git(&["log", "--patch", "--all"]), SECRET.trim());
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "");
    assert_lacks(&sandbox.reviews().concat(), SECRET.trim());
    assert_eq!(sandbox.run(&["undo"]).success().stdout, "made\n");
    assert_eq!(sandbox.read(".env"), SECRET);
}

#[test]
fn the_report_of_a_refused_run_has_what_the_judge_last_saw() {
    let sandbox = failing_project();
    sandbox.claiming_agent("touch made");
    sandbox.run(&["ralph", "x", "--verify=false", "--max-iterations=1"]).exits(3);
    sandbox
        .run(&["report"])
        .stdout_has("## Evidence")
        .stdout_has("last saw round 1")
        .stdout_has("`false` fails; at the start it fails");
}

#[test]
fn a_loop_names_what_its_agent_took_out_of_gitignore() {
    let sandbox = Sandbox::repository(&[(".gitignore", ".env\nlogs\n")]);
    sandbox.sh("touch .env; mkdir logs; touch logs/old").run().success();
    sandbox.claiming_agent("echo build >.gitignore");
    sandbox
        .run(&["ralph", "--verify=true", "tidy"])
        .success()
        .stderr_has("warning: git no longer ignores .env, logs");
}
