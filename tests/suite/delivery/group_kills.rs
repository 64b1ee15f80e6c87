//! Kills of a run's whole process group at seeded moments. `benches/run.sh kills` makes a thousand.

use std::os::unix::process::CommandExt;
use std::time::{Duration, Instant};

use crate::support::{Call, Dice, Running, Sandbox};

const TASKS: &str = "- a\n- b\n- c (after 1)\n";
/// Enough files for a landing to be hit halfway. A loop does all three tasks.
const WORK: &str = r#"for id in ${OMGHC_TASK_ID:-1 2 3}; do
    mkdir -p part-$id; for n in $(seq 100); do echo "$id $n" >part-$id/$n; done; rm -f old-$id
    [ $id != 1 ] || sed -i s/last/agent/ shared
done; answer '<promise>DONE</promise>'"#;
const SHARED: &str = "first\n2\n3\n4\nlast\n";
/// The longest wait for a kill, in milliseconds.
const SPAN: u64 = 1200;

struct Kind {
    args: &'static [&'static str],
    /// Where its commits end, and how many there are.
    branch: &'static str,
    commits: usize,
}

const KINDS: [Kind; 5] = [
    Kind { args: &["team", "2:executor", "--team=t", "--tasks=../tasks.md"], branch: "main", commits: 3 },
    Kind { args: &["ralph", "write", "--commit"], branch: "main", commits: 1 },
    Kind { args: &["ralph", "write", "--branch=new"], branch: "new", commits: 1 },
    Kind { args: &["ralph", "write", "--commit", "--race=2"], branch: "main", commits: 1 },
    Kind { args: &["ralph", "write", "--race=2"], branch: "main", commits: 0 },
];

#[derive(Debug, Default)]
struct Tally {
    runs: usize,
    kills: u64,
    of_every_process: u64,
    in_landings: u64,
}

/// Takes one run to its end. In half of them the user has an edit in a file that the work changes.
fn survive(kind: &Kind, dice: &mut Dice, tally: &mut Tally) {
    let sandbox = Sandbox::repository(&[("old-1", "1"), ("old-2", "2"), ("old-3", "3"), ("shared", SHARED)]);
    sandbox.stand_in(WORK);
    sandbox.write("../tasks.md", TASKS);
    let users = if dice.below(2) == 0 { "mine" } else { "first" };
    sandbox.write("shared", SHARED.replace("first", users));
    let mut said = String::new();
    for life in 0.. {
        let Some(args) = next_command(&sandbox, kind) else { break };
        let mut running = sandbox.omghc(&args).process_group(0).start();
        let kills_all = dice.below(2) == 0;
        if wait_for_moment(&sandbox, &mut running, dice, life) {
            kill(&sandbox, &running, kills_all);
        }
        let ended = running.finish();
        said.push_str(&ended.stderr);
        if ended.code.is_some() {
            assert_eq!(ended.code, Some(0), "{:?}: {said}", kind.args);
            break;
        }
        tally.kills += 1;
        tally.of_every_process += u64::from(kills_all);
        tally.in_landings += u64::from(sandbox.path(".git/omghc/move.json").exists());
    }
    tally.runs += 1;
    assert_is_delivered(&sandbox, kind, users, &format!("{:?}: {said}", kind.args));
}

/// `None` if the kill came after the run's end was stored.
fn next_command(sandbox: &Sandbox, kind: &Kind) -> Option<Vec<&'static str>> {
    if sandbox.path(".omghc/state/team-t/team.json").exists() {
        return Some(vec!["team", "resume", "t"]);
    }
    let stored = sandbox.sh("cat .omghc/state/runs/ralph-*/run.json").run().stdout;
    match serde_json::from_str::<serde_json::Value>(&stored) {
        Ok(run) if run["stop"]["reason"] == "done" => None,
        Ok(_) => Some(vec!["continue"]),
        Err(_) => Some([kind.args, &["--verify", "test -e .git"]].concat()),
    }
}

/// A while after the start, or just after the landing begins. False if the run ends first.
fn wait_for_moment(sandbox: &Sandbox, running: &mut Running, dice: &mut Dice, life: u64) -> bool {
    let journal = || sandbox.path(".git/omghc/move.json").metadata().and_then(|file| file.modified()).ok();
    let aims_at_landing = dice.below(4) == 0;
    let wait = Duration::from_millis(dice.below(if aims_at_landing { 30 } else { SPAN + life * 20 }));
    let left_behind = journal();
    let mut since = (!aims_at_landing).then(Instant::now);
    while running.child.try_wait().unwrap().is_none() {
        if since.is_some_and(|since| since.elapsed() >= wait) {
            return true;
        }
        if journal().is_some_and(|written| Some(written) != left_behind) {
            since.get_or_insert_with(Instant::now);
        }
        std::thread::sleep(Duration::from_millis(1));
    }
    false
}

fn assert_is_delivered(sandbox: &Sandbox, kind: &Kind, users: &str, said: &str) {
    let count = |script: &str| sandbox.sh(script).run().stdout.lines().count();
    let is_in_checkout = kind.branch == "main";
    assert_eq!(count(&format!("git log --oneline {}", kind.branch)), kind.commits + 1, "{said}");
    assert_eq!(
        count("find . -path './part-*' -type f -size +0"),
        if is_in_checkout { 300 } else { 0 },
        "{said}"
    );
    let last = if is_in_checkout { "agent" } else { "last" };
    assert_eq!(sandbox.read("shared"), SHARED.replace("first", users).replace("last", last), "{said}");
    if kind.commits > 0 {
        assert_eq!(count(&format!("git ls-tree -r {}", kind.branch)), 301, "{said}");
        assert_eq!(
            sandbox.git(&["status", "--porcelain"]),
            if users == "mine" { " M shared" } else { "" },
            "{said}"
        );
    }
    assert_eq!(count("git branch --all"), if is_in_checkout { 1 } else { 2 }, "{said}");
    sandbox.assert_no_process_is_left();
    let left = "find .git -name '*.lock'; find ~/.local/state/omghc/copies -mindepth 1; git worktree list | tail -n +2";
    assert_eq!(sandbox.sh(left).run().stdout, "", "{said}");
}

fn kill(sandbox: &Sandbox, leader: &Running, kills_all: bool) {
    use rustix::process::{Pid, Signal, kill_process, kill_process_group};
    let _ = kill_process_group(Pid::from_child(&leader.child), Signal::KILL);
    if kills_all {
        for (pid, _) in sandbox.processes() {
            let _ = kill_process(Pid::from_raw(pid.cast_signed()).unwrap(), Signal::KILL);
        }
    }
}

#[test]
fn all_work_is_delivered_once_and_nothing_is_left() {
    let number = |name: &str, default| std::env::var(name).map_or(default, |typed| typed.parse().unwrap());
    let (mut dice, mut tally) = (Dice(number("OMGHC_TEST_SEED", 14)), Tally::default());
    while tally.kills < number("OMGHC_TEST_KILLS", 12) || tally.runs < KINDS.len() {
        survive(&KINDS[tally.runs % KINDS.len()], &mut dice, &mut tally);
    }
    println!("{tally:?}");
}

#[test]
fn the_locks_of_a_killed_git_do_not_stop_a_resume() {
    let sandbox = Sandbox::repository(&[("file", "")]);
    sandbox.stand_in(
        r#"if [ -e ~/killed ]; then echo work >file; answer '<promise>DONE</promise>'; exit; fi
        touch ~/killed .git/index.lock
        users=$OMGHC_TEST_SANDBOX/project/.git
        run=$(cd "$users" && echo refs/omghc/runs/*)
        mkdir -p ".git/$run/ralph-1-1" "$users/$run/commits"
        touch ".git/$run/ralph-1-1/1.lock" "$users/$run/commits/branch.lock" "$users/refs/heads/new.lock"
        kill -9 $PPID"#,
    );
    assert_eq!(sandbox.run(&["ralph", "write", "--branch=new", "--verify=true"]).code, None);
    assert_eq!(sandbox.sh("find .git -name '*.lock'").run().stdout.lines().count(), 2);
    sandbox.run(&["continue"]).success();
    assert_eq!(sandbox.git(&["show", "new:file"]), "work");
}
