//! Kills of a team's whole process group at seeded moments. `benches/run.sh kills` makes a thousand.

use std::os::unix::process::CommandExt;
use std::time::{Duration, Instant};

use super::kills::Dice;
use crate::support::{Call, Running, Sandbox};

const TASKS: &str = "- a\n- b\n- c (after 1)\n";
/// Enough files for a landing to be hit halfway.
const WORK: &str =
    r#"mkdir -p part-$id; for n in $(seq 100); do echo "$id $n" >part-$id/$n; done; rm -f old-$id"#;

#[derive(Debug, Default)]
struct Tally {
    teams: u64,
    kills: u64,
    of_every_process: u64,
    in_landings: u64,
}

/// Runs one team to its end. A kill comes up to `span` after a leader's start, or just after its landing begins.
fn survive(dice: &mut Dice, span: u64, tally: &mut Tally) {
    let sandbox = Sandbox::with_workers(&[("old-1", "1"), ("old-2", "2"), ("old-3", "3")], WORK);
    let moving = sandbox.path(".git/omghc/move.json");
    let mut said = String::new();
    for life in 0.. {
        let mut leader = if sandbox.path(".omghc/state/team-t/team.json").exists() {
            sandbox.omghc(&["team", "resume", "t"])
        } else {
            sandbox.team_command("2:executor", TASKS, &["--verify", "test -e .git"])
        };
        let mut running = leader.process_group(0).start();
        let (aims_at_landing, spares_none) = (dice.below(4) == 0, dice.below(2) == 0);
        let wait = Duration::from_millis(dice.below(if aims_at_landing { 30 } else { span + life * 20 }));
        let (mut since, left_behind) =
            ((!aims_at_landing).then(Instant::now), moving.metadata().and_then(|file| file.modified()).ok());
        while running.child.try_wait().unwrap().is_none() && since.is_none_or(|since| since.elapsed() < wait)
        {
            let written = moving.metadata().and_then(|file| file.modified()).ok();
            if written.is_some() && written != left_behind {
                since.get_or_insert_with(Instant::now);
            }
            std::thread::sleep(Duration::from_millis(1));
        }
        if running.child.try_wait().unwrap().is_none() {
            kill(&sandbox, &running, spares_none);
        }
        let ended = running.finish();
        said.push_str(&ended.stderr);
        if ended.code.is_some() {
            ended.success();
            break;
        }
        tally.kills += 1;
        tally.of_every_process += u64::from(spares_none);
        tally.in_landings += u64::from(moving.exists());
    }
    tally.teams += 1;
    assert_eq!(sandbox.merged_tasks("main"), ["1", "2", "3"]);
    assert_eq!(sandbox.git(&["ls-files"]).lines().count(), 300);
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "");
    assert_eq!(sandbox.git(&["branch", "--all"]), "* main", "{said}");
    sandbox.assert_no_process_is_left();
    let left = "find .git -name '*.lock'; find ~/.local/state/omghc/copies -mindepth 1; git worktree list | tail -n +2";
    assert_eq!(sandbox.sh(left).run().stdout, "", "{said}");
}

fn kill(sandbox: &Sandbox, leader: &Running, spares_none: bool) {
    use rustix::process::{Pid, Signal, kill_process, kill_process_group};
    let _ = kill_process_group(Pid::from_child(&leader.child), Signal::KILL);
    if spares_none {
        for (pid, _) in sandbox.processes() {
            let _ = kill_process(Pid::from_raw(pid.cast_signed()).unwrap(), Signal::KILL);
        }
    }
}

#[test]
fn every_task_lands_once_and_nothing_is_left() {
    let number = |name: &str, default| std::env::var(name).map_or(default, |typed| typed.parse().unwrap());
    let (mut dice, mut tally) = (Dice(number("OMGHC_TEST_SEED", 14)), Tally::default());
    while tally.kills < number("OMGHC_TEST_KILLS", 12) {
        survive(&mut dice, 1200, &mut tally);
    }
    println!("{tally:?}");
}
