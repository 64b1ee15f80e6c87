use super::WRITE;
use crate::support::{Call, Sandbox, assert_has};

#[test]
fn a_worktree_is_set_up_once_and_keeps_its_caches() {
    let settings = "[team]\nsetup = 'echo set-up >>cache; echo x >tool'\ncopy = ['.env', 'local/*.key']\n";
    let files = [(".gitignore", ".env\ncache\n"), (".omghc/config.toml", settings)];
    let sandbox =
        Sandbox::with_workers(&files, r#"echo "$id" >>cache; cat .env local/a.key tool cache >"file-$id""#);
    sandbox.write(".env", "env\n");
    sandbox.write("local/a.key", "key\n");
    sandbox.team("1", "- a\n- b", &[]).success().stderr_has("is set up with `echo set-up");
    assert_eq!(sandbox.read("file-2"), "env\nkey\nx\nset-up\n1\n2\n");
    assert_eq!(sandbox.git(&["diff", "--name-only", "main~2"]), "file-1\nfile-2");
}

#[test]
fn build_output_that_no_gitignore_names_is_not_committed_and_stays_warm() {
    let build = "mkdir -p __pycache__ node_modules; echo $id >>__pycache__/a.pyc; : >node_modules/wanted";
    let work = format!(r#"{build}; git add node_modules/wanted; cp __pycache__/a.pyc "file-$id""#);
    let sandbox = Sandbox::with_workers(&[], &work);
    sandbox.team("1", "- a\n- b", &[]).success();
    assert_eq!(sandbox.git(&["ls-files"]), "file-1\nfile-2\nnode_modules/wanted");
    assert_eq!(sandbox.read("file-2"), "1\n2\n");
}

#[test]
fn a_free_worker_takes_the_next_task_while_another_is_busy() {
    let sandbox = Sandbox::with_workers(&[], &format!("{WRITE}; raise $id; [ $id != 1 ] || await 4"));
    sandbox.team("2", "- slow\n- b\n- c (after 2)\n- d (after 3)", &[]).success();
}

#[test]
fn a_worker_starts_in_the_same_subfolder_with_no_identity_and_no_hooks() {
    let sandbox = Sandbox::with_workers(&[("app/a", "")], WRITE);
    sandbox.write(sandbox.home.join(".gitconfig"), "[user]\nuseConfigOnly = true\n");
    sandbox.git(&[
        "config",
        "core.hooksPath",
        sandbox.program("post-checkout", "exit 1").parent().unwrap().to_str().unwrap(),
    ]);
    sandbox.team("1", "- a", &["--cwd", "app"]).success();
    assert_eq!(sandbox.read("app/file-1"), "1\n");
}

#[test]
fn git_never_acts_on_the_users_checkout_from_a_broken_worktree() {
    let sandbox = Sandbox::with_workers(&[], &format!("{WRITE}; [ $turn = 1 ] && rm -rf .git"));
    sandbox.write("mine", "");
    let ended = sandbox.team("1", "- a", &[]).success();
    let aside = ended.stderr.split_once("its files are kept in ").unwrap().1.lines().next().unwrap();
    assert_eq!(sandbox.read(format!("{aside}/file-1")), "1\n");
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "?? mine");
    assert_eq!(sandbox.merged_tasks("main"), ["1"]);
}

#[test]
fn a_worker_that_switches_branches_moves_none_of_the_users() {
    let sandbox = Sandbox::with_workers(&[], &format!("git switch -q mine; {WRITE}"));
    sandbox.git(&["branch", "mine"]);
    sandbox.team("1", "- a", &[]).success();
    assert_eq!(
        (sandbox.git(&["log", "--format=%s", "mine"]), sandbox.read("file-1")),
        ("Start".into(), "1\n".into())
    );
}

#[test]
fn forced_cleaning_keeps_uncommitted_work_under_a_ref() {
    let sandbox = Sandbox::with_workers(&[], "echo precious >draft; raise written; await never");
    let leader = sandbox.team_command("1", "- a", &[]).start();
    sandbox.await_flag("written");
    sandbox.run(&["team", "clean", "--force"]).exits(1).stderr_has("team t is running");
    leader.signal("KILL");
    leader.finish();
    sandbox.run(&["team", "clean"]).exits(1).stderr_has("worker-1");
    let cleaned = sandbox.run(&["team", "clean", "--force", "--json"]).success().json();
    assert_eq!(
        sandbox.git(&["show", &format!("{}:draft", cleaned["kept"][0].as_str().unwrap())]),
        "precious"
    );
    assert_eq!(sandbox.git(&["worktree", "list"]).lines().count(), 1);
    sandbox.run(&["team", "status", "t"]).exits(1);
}

#[test]
fn outside_git_the_workers_share_the_directory() {
    let sandbox = Sandbox::new();
    sandbox.workers(&format!("{WRITE}; echo $OMGHC_CLAIM_EDITS >claims-$id"));
    sandbox.team("2", "- a\n- b (after 1)", &["--verify", "cat file-1 file-2"]).success();
    assert_has(&sandbox.task_prompt("2", 1), "note of 1");
    assert_has(&sandbox.read("claims-1"), "of team t");
}

#[test]
fn a_process_that_was_started_early_is_used_and_keeps_no_free_worker_idle() {
    let sandbox = Sandbox::repository(&[]);
    let tool = r#"echo '{"type":"tool.execution_start","data":{"toolName":"bash"}}'"#;
    let work = format!(
        "case $id in 1) await early-2; {tool}; await 3 ;; 2) await early-3; {tool}; await early-4 ;; esac; {WRITE}; raise $id"
    );
    let start = r#": >"$OMGHC_TEST_SANDBOX/flag-early-$OMGHC_TASK_ID"; echo "$OMGHC_TASK_ID $OMGHC_WORKER" >>"$OMGHC_TEST_SANDBOX/starts""#;
    sandbox.workers(&work);
    sandbox.program("copilot", &format!("{start}\n{}", sandbox.read(sandbox.root.join("bin/copilot"))));
    sandbox.team("2", "a\nb\nc\nd", &[]).success();
    let starts = sandbox.read(sandbox.root.join("starts"));
    let count = |id| starts.lines().filter(|line| line.starts_with(id)).count();
    assert_eq!((count("3 "), count("4 "), sandbox.task_turns("3")), (2, 1, 1), "{starts}");
    assert_eq!(sandbox.merged_tasks("main"), ["1", "2", "3", "4"]);
    sandbox.assert_no_process_is_left();
}

#[test]
fn source_that_git_ignores_goes_back_to_its_worker() {
    let write = "mkdir -p lib dist; touch lib/util.py dist/app.js";
    let work = format!("case $id$turn in 11) {write} ;; 12) git add -f lib ;; esac");
    let sandbox = Sandbox::with_workers(&[(".gitignore", "lib/\ndist/\n")], &work);
    sandbox.team("1", "- a\n- b", &[]).success().stderr_has("2 tasks completed, 1 with no changes");
    assert_has(&sandbox.task_prompt("1", 2), "git ignores lib/util.py, so");
    assert_eq!(sandbox.git(&["ls-files"]), ".gitignore\nlib/util.py");
}
