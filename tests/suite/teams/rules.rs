//! The repository's own rules: hooks, signing, submodules and other ways to set git up.

use super::WRITE;
use crate::support::{Call, Sandbox, assert_has, assert_lacks};

impl Sandbox {
    pub(super) fn git_hook(&self, path: &str, script: &str) {
        self.write(path, "");
        std::fs::rename(self.program("hook-draft", script), self.path(path)).unwrap();
    }

    /// With the submodule `dep` at the first of its two commits.
    pub(super) fn with_submodule(work: &str) -> Self {
        let sandbox = Self::with_workers(&[], work);
        let set_up = "git config --global protocol.file.allow always
            git init -qb main ../dep && cd ../dep && echo 1 >version && git add . && git commit -qm One && echo 2 >version && git commit -qam Two
            cd ../project && git submodule add -q ../dep dep && git -C dep checkout -q HEAD~ && git commit -qam Dep";
        sandbox.sh(set_up).run().success();
        sandbox
    }
}

#[test]
fn a_hooks_refusal_goes_back_to_the_worker_and_a_formatters_changes_are_kept() {
    let formatter = r#"for file in $(git diff --cached --name-only); do
        grep -q TODO "$file" && { echo "no TODO in $file"; exit 1; }
        grep -q ' $' "$file" && { sed -i 's/ *$//' "$file"; exit 1; }
    done; true"#;
    let work = "case $turn in 1) echo TODO >file ;; *) echo 'text  ' >file ;; esac";
    for (dir, setting) in [(".git/hooks", None), (".husky/_", Some(".husky/_"))] {
        let sandbox = Sandbox::with_workers(&[(".gitignore", ".husky/_\n")], work);
        sandbox.git_hook(&format!("{dir}/pre-commit"), formatter);
        sandbox.git_hook(&format!("{dir}/post-commit"), r#"touch "$OMGHC_TEST_SANDBOX/deployed""#);
        setting.map(|path| sandbox.git(&["config", "core.hooksPath", path]));
        sandbox.team("1", "- a", &[]).success();
        assert_has(&sandbox.task_prompt("1", 2), "no TODO in file");
        assert_eq!((sandbox.read("file"), sandbox.task_turns("1")), ("text\n".into(), 2));
        assert!(!sandbox.root.join("deployed").exists());
    }
}

#[test]
fn a_worker_can_meet_the_commit_msg_hook_and_a_flag_skips_it() {
    let work =
        format!("[ $turn = 1 ] || {{ answer 'Done. <commit>feat: add a file</commit>'; exit; }}; {WRITE}");
    for (flags, subject) in [(&[][..], "feat: add a file"), (&["--no-commit-hooks"], "a")] {
        let sandbox = Sandbox::with_workers(&[], &work);
        sandbox.git_hook(
            ".git/hooks/commit-msg",
            r#"grep -q '^feat: ' "$1" || { echo 'start with feat:'; exit 1; }"#,
        );
        sandbox.team("1", "- a", flags).success();
        assert_eq!(
            (sandbox.git(&["log", "-1", "--format=%s"]), sandbox.merged_tasks("main").len()),
            (subject.into(), 1)
        );
    }
}

#[test]
fn a_submodule_that_one_task_moved_stays_moved() {
    let work = format!(
        "case $id in 1) await 2; git -C dep checkout -q origin/main ;; 2) raise 2; await 3; {WRITE} ;; *) raise 3; {WRITE} ;; esac"
    );
    let sandbox = Sandbox::with_submodule(&work);
    sandbox
        .team("2", "- move\n- b\n- c (after 1)\n- d (after 2, 3)", &["--verify", "cat dep/version"])
        .success();
    assert_eq!(
        (sandbox.read("dep/version"), sandbox.git(&["status", "--porcelain"])),
        ("2\n".into(), String::new())
    );
    assert_eq!(sandbox.git(&["log", "--format=%s", "--", "dep"]), "move\nDep");
}

#[test]
fn edits_inside_a_submodule_are_refused_and_kept() {
    for edit in ["echo edited >dep/version", "echo edited >dep/version; git -C dep commit -qam Edit"] {
        let sandbox = Sandbox::with_submodule(edit);
        let ended = sandbox.team("1", "- a", &[]).exits(3).stdout_has("can't deliver edits in a submodule");
        let patch = ended.stderr.split("(kept as ").nth(1).unwrap().split(')').next().unwrap();
        assert_has(&sandbox.read(patch), "+edited");
        assert_eq!((sandbox.merged_tasks("main").len(), sandbox.read("dep/version")), (0, "1\n".into()));
    }
}

#[test]
fn a_new_file_outside_a_sparse_checkout_is_committed_and_checkpointed() {
    let write = r#"mkdir -p new; echo x >"new/file-$id""#;
    let sandbox = Sandbox::with_workers(&[("in/a", ""), ("out/b", "")], write);
    sandbox.git(&["sparse-checkout", "set", "in"]);
    sandbox.team("1", "- a", &["--verify", "test ! -e out"]).success();
    assert_eq!(sandbox.git(&["ls-tree", "-r", "--name-only", "main"]), "in/a\nnew/file-1\nout/b");

    sandbox.run(&["ultrawork", "write", "--verify", "true"]).success();
    assert_lacks(&sandbox.run(&["diff", "--stat"]).stdout_has("new/file-planner").stdout, "out/b");
}

#[test]
fn large_files_go_through_lfs_and_leave_no_litter() {
    let sandbox = Sandbox::with_workers(&[], "cat old.bin >new.bin; echo more >>new.bin");
    sandbox.sh("git lfs install --local && git lfs track '*.bin' && echo large >old.bin && git add . && git commit -qm Large").run().success();
    sandbox.team("1", "- a", &["--verify", "grep large old.bin"]).success();
    assert_eq!(sandbox.read("new.bin"), "large\nmore\n");
    assert_has(&sandbox.git(&["show", "main:new.bin"]), "oid sha256:");
    assert_eq!(sandbox.git(&["ls-files"]), ".gitattributes\nnew.bin\nold.bin");
    assert!(!sandbox.path("dev").exists());
    sandbox.run(&["team", "1", "more", "--engine=actions"]).exits(2).stderr_has("Git LFS");
}

#[test]
fn safecrlf_a_shallow_history_and_a_conditional_identity_hold_in_a_copy() {
    let sandbox = Sandbox::with_workers(
        &[],
        r"printf 'a\nb\r\n' >mixed; git config user.name >who; git log >/dev/null || rm who",
    );
    sandbox.write("../home/work", "[user]\nname = At Work\n");
    let set_up = r#"git commit -q --allow-empty -m Second && cd .. && mv project full && git clone -q --depth 1 "file://$PWD/full" project && cd project
        git config core.autocrlf input && git config core.safecrlf true && git config --global "includeIf.gitdir:$PWD/.path" ~/work"#;
    sandbox.sh(set_up).run().success();
    sandbox.team("1", "- a", &[]).success();
    assert_eq!((sandbox.read("who"), sandbox.read("mixed")), ("At Work\n".into(), "a\nb\n".into()));
}

#[test]
fn a_reftable_repository_has_teams_and_its_default_branch_is_guarded() {
    let mut sandbox = Sandbox::new();
    sandbox.set("GIT_DEFAULT_REF_FORMAT", "reftable");
    let sandbox = sandbox.with_repository(&[]);
    assert!(sandbox.path(".git/reftable").exists(), "this test needs git 2.45");
    sandbox.workers(WRITE);
    sandbox.team("1", "- a", &[]).success();
    let push = serde_json::json!({ "sessionId": uuid::Uuid::new_v4(), "cwd": sandbox.project, "toolName": "bash", "toolArgs": { "command": "git push --force" } });
    sandbox.omghc(&["hook", "preToolUse"]).pipe(push.to_string()).stdout_has("the default branch, main");
}

#[test]
fn a_teams_diff_applies_whatever_the_settings() {
    let sandbox =
        Sandbox::with_workers(&[("text", "a\nb\nc\n")], r"printf '\0\1\2' >image; sed -i s/b/x/ text");
    sandbox.sh("git config diff.noprefix true; git config diff.context 0").run().success();
    sandbox.team("1", "- a", &["--no-merge"]).success();
    sandbox.sh("omghc team diff | git apply").run().success();
    assert_eq!((sandbox.read("image"), sandbox.read("text")), ("\0\u{1}\u{2}".into(), "a\nx\nc\n".into()));
}
