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
fn work_that_rests_on_the_users_uncommitted_changes_is_not_committed() {
    for (mine, work, said) in [
        ("echo 40 >answer.txt", FIX, "can't be parted from uncommitted ones of yours"),
        ("echo 42 >value", "rm answer.txt; ln -s value answer.txt", "on the commit alone"),
    ] {
        let sandbox = failing_project();
        sandbox.sh(mine).run().success();
        sandbox.claiming_agent(work);
        sandbox.run(&["ralph", "--commit", "mend it"]).exits(3).stderr_has("not-merged").stderr_has(said);
        assert_eq!(sandbox.git(&["log", "--format=%s"]), "Start");
        sandbox
            .sh("git add -A . && git reset -q -- answer.txt; git commit -qm Mine || git commit -qam Mine")
            .run()
            .success();
        sandbox.run(&["continue"]).success();
        assert_eq!(
            (sandbox.git(&["status", "--porcelain"]), sandbox.read("../home/turns")),
            (String::new(), "\n".into())
        );
    }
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
        ("Start".into(), "42\n".into())
    );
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
