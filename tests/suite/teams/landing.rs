use super::WRITE;
use crate::support::Sandbox;

/// Commits in the user's checkout while the worker works.
fn user_commits(file: &str) -> String {
    format!(
        r#"{WRITE}; [ $turn = 1 ] && cd "$box/project" && echo mine >{file} && git add {file} && git commit -qm Mine"#
    )
}

#[test]
fn uncommitted_work_in_the_way_is_neither_stashed_nor_overwritten() {
    let sandbox = Sandbox::with_workers(&[("file-1", "")], WRITE);
    sandbox.git(&["config", "merge.autoStash", "true"]);
    sandbox.write("file-1", "mine\n");
    let ended = sandbox.team("1", "- a", &[]).exits(3).stderr_has("don't see your uncommitted changes");
    ended.stderr_has("`git merge omghc-team/t/merged`");
    assert_eq!((sandbox.read("file-1"), sandbox.git(&["stash", "list"])), ("mine\n".into(), String::new()));
    sandbox.git(&["restore", "file-1"]);
    sandbox.run(&["team", "resume"]).success();
    assert_eq!(sandbox.read("file-1"), "1\n");
}

#[test]
fn an_ignored_file_in_the_way_is_not_overwritten() {
    let sandbox = Sandbox::with_workers(
        &[(".gitignore", "secret\n")],
        r#"echo theirs >secret; git add -f secret; printf mine >"$OMGHC_TEST_SANDBOX/project/secret""#,
    );
    sandbox.team("1", "- a", &[]).exits(3);
    assert_eq!(sandbox.read("secret"), "mine");
}

#[test]
fn other_uncommitted_work_stays_as_the_branch_moves() {
    let sandbox = Sandbox::with_workers(&[("notes", "")], WRITE);
    sandbox.write("notes", "mine");
    sandbox.team("1", "- a", &[]).success();
    assert_eq!(sandbox.git(&["status", "--porcelain"]), " M notes");
}

#[test]
fn commits_made_meanwhile_are_merged_before_the_final_checks() {
    let sandbox = Sandbox::with_workers(&[], &user_commits("mine"));
    sandbox.team("1", "- a", &["--verify", "cat mine file-1", "--max-fix-loops=0"]).success();
    assert_eq!(
        sandbox.git(&["log", "--first-parent", "--format=%s"]),
        "Merge the work of team t\nMine\nStart"
    );
}

#[test]
fn a_conflict_with_commits_made_meanwhile_leaves_the_work_on_the_branch() {
    let sandbox = Sandbox::with_workers(&[], &user_commits("file-1"));
    sandbox.team("1", "- a", &[]).exits(3).stderr_has("your newer commits conflict in file-1");
    assert_eq!(
        (sandbox.read("file-1"), sandbox.git(&["show", "omghc-team/t/merged:file-1"])),
        ("mine\n".into(), "1".into())
    );
}

#[test]
fn the_work_returns_to_the_branch_that_it_started_from() {
    let sandbox =
        Sandbox::with_workers(&[], &format!(r#"{WRITE}; git -C "$box/project" switch -qc elsewhere"#));
    sandbox.git(&["switch", "-qc", "feature"]);
    sandbox.team("1", "- a", &[]).success();
    assert_eq!(["feature", "main", "elsewhere"].map(|branch| sandbox.merged_tasks(branch).len()), [1, 0, 0]);
}

#[test]
fn no_merge_leaves_the_work_on_a_branch_that_clean_protects() {
    let sandbox = Sandbox::with_workers(&[], WRITE);
    sandbox.team("1", "- a", &["--no-merge"]).success().stderr_has("git merge omghc-team/t/merged");
    assert_eq!(sandbox.merged_tasks("main"), [""; 0]);
    sandbox.run(&["team", "clean"]).exits(1).stderr_has("unmerged work");
    sandbox.git(&["merge", "omghc-team/t/merged"]);
    assert_eq!(sandbox.run(&["team", "clean"]).success().stdout, "team t is removed\n");
    sandbox.run(&["diff"]).success().stdout_has("b/file-1");
    sandbox.run(&["undo"]).exits(2).stderr_has("team t is removed, and no move of your branch");
    assert_eq!(sandbox.git(&["branch"]), "* main");
}

#[test]
fn a_commit_that_the_user_has_amended_meanwhile_does_not_come_back() {
    let amend = r#"cd "$box/project"; git rm -q secret; git commit -q --amend --allow-empty -m Amended"#;
    let sandbox =
        Sandbox::with_workers(&[("secret", "")], &format!("{WRITE}; [ $id = 2 ] && {{ {amend}; }}"));
    let ended = sandbox.team("1", "- a\n- b", &[]).exits(3).stderr_has("main no longer has");
    let take = ended.stderr.split("`git ").nth(1).unwrap().split('`').next().unwrap();
    sandbox.git(&take.split(' ').collect::<Vec<_>>());
    assert_eq!(sandbox.git(&["log", "--format=%s"]), "b\na\nAmended");
    assert_eq!(sandbox.git(&["ls-files"]), "file-1\nfile-2");
}

#[test]
fn work_on_a_new_branch_counts_as_merged() {
    let sandbox = Sandbox::with_workers(&[], WRITE);
    sandbox.team("1", "- a", &["--branch=new"]).success();
    sandbox.run(&["team", "clean"]).success();
    assert_eq!((sandbox.git(&["branch"]), sandbox.merged_tasks("new").len()), ("* main\n  new".into(), 1));
    sandbox.run(&["diff"]).success().stdout_has("b/file-1");
}
