//! Git's lock files: those of a killed git go, and those of a live one or the user stay.

use super::WRITE;
use crate::support::{Call, Sandbox, assert_lacks, wait_until};

/// What a git that is killed halfway leaves in a copy, with a branch whose removal needs the packed refs.
const LOCK_THE_COPY: &str = r#"git branch side && git pack-refs --all && mkdir -p .git/refs/heads/omghc-team/t
    touch .git/index.lock .git/HEAD.lock .git/packed-refs.lock .git/packed-refs.new .git/refs/heads/side.lock
    touch ".git/refs/heads/omghc-team/t/task-$id.lock""#;

#[test]
fn locks_that_a_worker_leaves_in_its_copy_stop_nothing() {
    let sandbox = Sandbox::with_submodule(&format!(
        "{LOCK_THE_COPY}\ntouch dep/.git/index.lock dep/.git/HEAD.lock\n{WRITE}"
    ));
    let ended = sandbox.team("1", "- a\n- b", &["--verify", "true"]).success();
    assert_lacks(&ended.stderr, ".lock");
    assert_eq!(sandbox.merged_tasks("main"), ["1", "2"]);
    assert_eq!([sandbox.task_turns("1"), sandbox.task_turns("2")], [1, 1]);
}

#[test]
fn resume_clears_the_locks_of_a_killed_git() {
    for (format, in_checkout) in [
        ("files", "packed-refs.lock packed-refs.new refs/heads/omghc-team/t/task-1.lock"),
        ("reftable", "reftable/tables.list.lock"),
    ] {
        let mut sandbox = Sandbox::new();
        sandbox.set("GIT_DEFAULT_REF_FORMAT", format);
        let sandbox = sandbox.with_repository(&[]);
        sandbox
            .workers(&format!("{WRITE}\n[ $turn = 1 ] && {{ {LOCK_THE_COPY}; raise locked; await never; }}"));
        let leader = sandbox.team_command("1", "- a", &[]).start();
        sandbox.await_flag("locked");
        leader.signal("KILL");
        leader.finish();
        let lock = format!(
            "git pack-refs --all && cd .git && for lock in {in_checkout}; do install -D /dev/null $lock; done"
        );
        sandbox.sh(&lock).run().success();
        assert_lacks(&sandbox.run(&["team", "resume"]).success().stderr, ".lock");
        assert_eq!(sandbox.read("file-1"), "1\n1\n", "{format}");
        assert_eq!(sandbox.git(&["branch", "--all"]), "* main");
    }
}

#[test]
fn a_lock_that_stops_the_landing_is_the_users_and_stays() {
    for lock in [".git/index.lock", ".git/HEAD.lock"] {
        let sandbox = Sandbox::with_workers(&[], WRITE);
        sandbox.write(lock, "mine");
        sandbox.team("1", "- a", &[]).exits(3).stderr_has(lock);
        assert_eq!(
            (sandbox.read(lock), sandbox.git(&["status", "--porcelain"])),
            ("mine".into(), String::new())
        );
        std::fs::remove_file(sandbox.path(lock)).unwrap();
        sandbox.run(&["team", "resume"]).success();
    }
}

#[test]
fn resume_leaves_the_lock_of_a_git_in_another_worktree_and_names_it() {
    let mut sandbox = Sandbox::new();
    sandbox.set("GIT_DEFAULT_REF_FORMAT", "reftable");
    let sandbox = sandbox.with_repository(&[]);
    sandbox.workers(&format!("{WRITE}\n[ $turn = 1 ] && {{ raise begun; await never; }}"));
    let leader = sandbox.team_command("1", "- a", &[]).start();
    sandbox.await_flag("begun");
    leader.signal("KILL");
    leader.finish();
    let slow = r"git worktree add -q ../other -b other && cd ../other && {
        printf 'start\ncreate refs/heads/mine HEAD\nprepare\n'; until [ -e ../flag-go ]; do sleep 0.05; done; echo commit
    } | git update-ref --stdin >../progress";
    let users = sandbox.sh(slow).start();
    wait_until("the other git holds its lock", || {
        std::fs::read_to_string(sandbox.root.join("progress")).is_ok_and(|said| said.contains("prepare"))
    });
    let refused = sandbox.run(&["team", "resume"]);
    sandbox.raise_flag("go");
    users.finish().success();
    refused.exits(1).stderr_has("tables.list.lock");
    sandbox.run(&["team", "resume"]).success();
    assert_eq!(sandbox.read("file-1"), "1\n1\n");
}

/// A team whose landing runs `hit` once, as git's hook, while the user's branch is locked.
fn landing_hit_by(hit: &str) -> Sandbox {
    let sandbox = Sandbox::with_workers(&[], WRITE);
    let hook = format!(
        r#"[ "$1" = prepared ] && grep -q refs/heads/main && mkdir ../hit 2>/dev/null && {hit}; exit 0"#
    );
    sandbox.git_hook(".git/hooks/reference-transaction", &hook);
    sandbox
}

#[test]
fn the_locks_of_a_killed_landing_go_once_no_git_is_running() {
    let sandbox = landing_hit_by("kill -KILL $(cat ../leader) $PPID");
    sandbox.workers(&format!(r#"{WRITE}; echo $PPID >"$box/leader""#));
    assert_eq!(sandbox.team("1", "- a", &[]).code, None);
    let idle = "{ echo HEAD; until [ -e ../flag-go ]; do sleep 0.05; done; } | git cat-file --batch-check | { read -r _; touch ../flag-idle; cat; }";
    let editors = sandbox.sh(idle).start();
    sandbox.await_flag("idle");
    let refused = sandbox.run(&["team", "resume"]);
    sandbox.raise_flag("go");
    editors.finish().success();
    refused.exits(1).stderr_has("HEAD.lock");
    sandbox.run(&["team", "resume"]).success();
    assert_eq!(sandbox.merged_tasks("main"), ["1"]);
}

#[test]
fn a_landing_whose_git_alone_is_killed_says_so() {
    let sandbox = landing_hit_by("kill -KILL $PPID");
    sandbox.team("1", "- a", &[]).exits(3).stderr_has("git ended with signal: 9");
    sandbox.run(&["team", "resume"]).success();
}
