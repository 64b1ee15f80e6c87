//! `--commit`.

use super::{FIX, failing_project};
use crate::support::{Call, Sandbox, assert_has};

#[test]
fn only_the_runs_changes_are_committed_and_the_users_stay_as_they_were() {
    let mut sandbox = failing_project();
    sandbox.write("shared", "1\n2\n3\n4\n5\n6\n7\n8\n9\n");
    sandbox.git(&["add", "shared"]);
    sandbox.git(&["commit", "--message=feat: count to nine"]);
    sandbox
        .sh("sed -i s/1/staged/ shared; git add shared; sed -i s/5/unstaged/ shared; echo mine >notes")
        .run()
        .success();
    let model = sandbox.turns(&[(
        &format!("{FIX}; sed -i s/9/agent/ shared; echo new >new"),
        "<commit>fix: answer 42\n\nIt was off by one.</commit>\n<promise>DONE</promise>",
    )]);
    let ended = sandbox.run(&["ralph", "--commit", "--json", "mend it"]).success().json();

    assert_eq!(model.turns().len(), 1);
    assert_has(&model.prompts()[0], "feat: count to nine");
    assert_eq!(ended["commit"], sandbox.git(&["rev-parse", "HEAD"]));
    assert_eq!(
        sandbox.git(&["show", "--format=%an %B", "--name-only"]),
        "Test fix: answer 42\n\nIt was off by one.\n\n\nanswer.txt\nnew\nshared"
    );
    assert_eq!(sandbox.git(&["show", "HEAD:shared"]), "1\n2\n3\n4\n5\n6\n7\n8\nagent");
    assert_eq!(sandbox.git(&["show", ":shared"]), "staged\n2\n3\n4\n5\n6\n7\n8\nagent");
    assert_eq!(sandbox.read("shared"), "staged\n2\n3\n4\nunstaged\n6\n7\n8\nagent\n");
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "MM shared\n?? notes");
    sandbox.run(&["diff", "--stat"]).stdout_has("3 files changed");
}

#[test]
fn an_uncommitted_edit_of_the_same_lines_keeps_the_work_waiting() {
    let sandbox = failing_project();
    sandbox.write("answer.txt", "40\n");
    sandbox.claiming_agent(FIX);
    let ended = sandbox.run(&["ralph", "--commit", "fix it"]).exits(3).stderr_has("not-merged");
    ended.stderr_has("your uncommitted changes in answer.txt");
    assert_eq!(
        (sandbox.git(&["log", "--format=%s"]), sandbox.read("answer.txt")),
        ("Start".into(), "40\n".into())
    );
    sandbox.git(&["restore", "answer.txt"]);
    sandbox.run(&["continue"]).success();
    assert_eq!((sandbox.read("answer.txt"), sandbox.read("../home/turns")), ("42\n".into(), "\n".into()));
}

#[test]
fn the_commit_follows_those_that_the_user_made_meanwhile() {
    for (mine, log) in
        [("commit -qm Mine", "Fix it\nMine\nStart"), ("commit -q --amend -m Mine", "Fix it\nMine")]
    {
        let sandbox = failing_project();
        sandbox.claiming_agent(&format!(
            r#"{FIX}; cd "$OMGHC_TEST_SANDBOX/project"; touch mine; git add mine; git {mine}"#
        ));
        sandbox.run(&["ralph", "--commit", "fix it"]).success();
        assert_eq!(sandbox.git(&["log", "--format=%s"]), log);
        assert_eq!(sandbox.git(&["show", "--format=", "--name-only"]), "answer.txt");
    }
}

#[test]
fn a_users_edit_that_git_is_told_to_overlook_survives_the_landing_and_the_undo() {
    for flag in ["--skip-worktree", "--assume-unchanged"] {
        let sandbox = Sandbox::repository(&[("local", "1\n2\n3\n4\n5\n")]);
        sandbox.sh(&format!("git update-index {flag} local; sed -i s/1/mine/ local")).run().success();
        let flagged = sandbox.git(&["ls-files", "-v"]);
        sandbox.claiming_agent("sed -i s/5/agent/ local");
        sandbox.run(&["ralph", "--commit", "--verify=grep -x 1 local", "edit"]).success();
        assert_eq!(sandbox.git(&["show", "HEAD:local"]), "1\n2\n3\n4\nagent");
        assert_eq!(
            (sandbox.read("local"), sandbox.git(&["ls-files", "-v"])),
            ("mine\n2\n3\n4\nagent\n".into(), flagged)
        );
        sandbox.run(&["undo"]).success();
        assert_eq!(sandbox.read("local"), "mine\n2\n3\n4\n5\n");
    }
}

#[test]
fn finished_stories_land_when_a_later_one_stops_and_come_back_after_an_undo() {
    let sandbox = Sandbox::repository(&[("list.md", "- [ ] sow\n- [ ] reap\n")]);
    sandbox.claiming_agent("touch field-$turn");
    sandbox.run(&["ralph", "--prd=list.md", "--verify=true", "--commit", "--max-iterations=1"]).exits(3);
    assert_eq!(sandbox.git(&["log", "--format=%s"]), "Sow\nStart");
    sandbox.run(&["undo"]).success();
    sandbox.run(&["continue", "--max-iterations=2"]).success();
    assert_eq!(sandbox.git(&["log", "--format=%s"]), "Reap\nSow\nStart");
}

#[test]
fn new_dependencies_are_checked_as_the_agent_installed_them() {
    let sandbox = Sandbox::repository(&[("package.json", "{}\n"), (".gitignore", "node_modules\n")]);
    sandbox.claiming_agent(
        r#"echo '{"dependencies": {"left": "1"}}' >package.json; mkdir -p node_modules/left
        touch node_modules/.package-lock.json; echo '{}' >node_modules/left/package.json"#,
    );
    let ended = sandbox.run(&["ralph", "--commit", "--verify=test -e node_modules/left", "add it"]).success();
    ended.stderr_has("installs any new dependency");
}

#[test]
fn hooks_mend_and_refuse_and_the_commit_is_signed() {
    let sandbox = failing_project();
    sandbox.sh("ssh-keygen -q -t ed25519 -N '' -f ~/key; git config gpg.format ssh; git config user.signingKey ~/key; git config commit.gpgSign true").run().success();
    sandbox.commit_hook("pre-commit", "sed -i 's/ *$//' new; ! grep TODO new");
    sandbox.commit_hook(
        "commit-msg",
        "grep -q '^ABC-' $1 || { echo name a ticket; exit 1; }; printf '\\nChange-Id: 1\\n' >>$1",
    );
    sandbox.claiming_agent(&format!("case $turn in 1) {FIX}; echo TODO >new ;; 2) echo 'done  ' >new ;; 3) answer '<commit>ABC-1 Mend it</commit>'; exit ;; esac"));
    sandbox.run(&["ralph", "--commit", "mend it"]).success();
    assert_has(&sandbox.stand_in_prompt(2), "pre-commit hook refuses");
    assert_has(&sandbox.stand_in_prompt(3), "name a ticket");
    assert_eq!(sandbox.git(&["log", "-1", "--format=%B"]), "ABC-1 Mend it\n\nChange-Id: 1");
    assert_has(&sandbox.git(&["cat-file", "commit", "HEAD"]), "SSH SIGNATURE");
    assert_eq!(
        (sandbox.read("new"), sandbox.git(&["status", "--porcelain"])),
        ("done\n".into(), String::new())
    );
}

#[test]
fn a_hook_that_keeps_refusing_is_never_skipped() {
    let sandbox = failing_project();
    sandbox.commit_hook("pre-commit", "echo no way; exit 1");
    sandbox.claiming_agent(FIX);
    sandbox.run(&["ralph", "--commit", "mend it"]).exits(3).stderr_has("no way");
    assert_eq!(
        (sandbox.git(&["log", "--format=%s"]), sandbox.read("answer.txt")),
        ("Start".into(), "41\n".into())
    );
    sandbox.run(&["diff"]).stdout_has("+42");
}

#[test]
fn each_story_is_one_commit() {
    for (flags, branch) in
        [(&["--commit"][..], "main"), (&["--branch=garden"], "garden"), (&["--commit", "--race=2"], "main")]
    {
        let sandbox = Sandbox::repository(&[("list.md", "- [ ] sow\n- [ ] reap\n")]);
        sandbox.racers("case $prompt in *reap*) echo reaped >field ;; *) echo sown >field ;; esac");
        sandbox.run(&[&["ralph", "--prd=list.md", "--verify=true"], flags].concat()).success();
        assert_eq!(sandbox.git(&["log", "--format=%s", branch]), "Reap\nSow\nStart", "{flags:?}");
        assert_eq!(
            sandbox.git(&["show", &format!("{branch}^:field"), &format!("{branch}^:list.md")]),
            "sown\n- [x] sow\n- [ ] reap"
        );
        assert_eq!(sandbox.git(&["status", "--porcelain"]), "");
    }
}

#[test]
fn what_could_not_be_committed_is_refused_before_any_call() {
    for (setup, said) in [
        ("rm ~/.gitconfig; git config user.useConfigOnly true", "who you are"),
        ("git config commit.gpgSign true; git config gpg.program false", "set to sign"),
        ("git rev-parse HEAD >.git/MERGE_HEAD", "under way"),
        ("rm -rf .git", "needs a git repository"),
    ] {
        let sandbox = failing_project();
        sandbox.claiming_agent(FIX);
        sandbox.sh(setup).run().success();
        sandbox.run(&["ralph", "--commit", "mend it"]).exits(2).stderr_has(said);
        assert!(!sandbox.home.join("turns").exists());
    }
}

#[test]
fn a_run_that_release_1_1_began_in_the_checkout_commits_only_its_own_changes() {
    let sandbox = failing_project();
    sandbox.write("notes", "mine\n");
    sandbox.claiming_agent(&format!("if [ -e half ]; then {FIX}; else touch half; fi"));
    sandbox.run(&["ralph", "--max-iterations=1", "fix it"]).exits(3);
    let file = ".omghc/state/runs/ralph-1/run.json";
    let mut run: serde_json::Value = serde_json::from_str(&sandbox.read(file)).unwrap();
    run["state"]["job"]["delivery"] = serde_json::json!({ "commits": true, "branch": null });
    sandbox.write(file, run.to_string());
    sandbox.run(&["continue", "--max-iterations=2"]).success();
    assert_eq!(sandbox.git(&["show", "--format=%s", "--name-only"]), "Fix it\n\nanswer.txt\nhalf");
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "?? notes");
}
