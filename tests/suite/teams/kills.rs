//! Kills at seeded points: before and after the leader's git commands, and during a worker's turn.

use super::WRITE;
use crate::support::{Call, Dice, Sandbox, assert_lacks};

const KILLS: usize = 30;
const TASKS: usize = 8;

/// `point` counts down the fuse, and at its end kills the leader, which is this script's parent, or this worker.
const POINT: &str = r#"
point() {
    [ "$ARMED" ] && read -r left victim <"$OMGHC_TEST_SANDBOX/fuse" || return 0
    echo "$((left - 1)) $victim" 1<>"$OMGHC_TEST_SANDBOX/fuse"
    [ "$left" -le 1000 ] && { [ "$victim" = leader ] || [ "$1" = worker ]; } || return 0
    mkdir "$OMGHC_TEST_SANDBOX/blown" 2>/dev/null || return 0
    if [ "$victim" = leader ]; then kill -KILL "$PPID"; else kill -KILL $$; fi
}"#;

/// Each turn writes a token of its own, and only then reports it. Even tasks also collide in one file.
const WORK: &str = r#"
point worker
if told '# Resolve a merge conflict'; then
    grep -v '^[<|=>]' shared >"$box/resolved-$id" && point worker && cp "$box/resolved-$id" shared
else
    "$REAL_GIT" log --format=%B omghc-team/t/merged | grep -x "Omghc-Task: t/$id" >>"$box/repeated"
    echo "token-$id-$turn" >>"file-$id" && echo "token-$id-$turn" >>"$box/tokens"
    point worker
    [ $((id % 2)) = 1 ] || grep -qx "line$id" shared || echo "line$id" >>shared
fi
point worker"#;

/// Runs one team to its end, and returns how often it was hit.
fn survive(dice: &mut Dice) -> usize {
    let mut sandbox = Sandbox::with_workers(&[("shared", "start\n")], &format!("{POINT}\n{WORK}"));
    sandbox.set("REAL_GIT", which::which("git").unwrap());
    let (fuse, blown) = (sandbox.root.join("fuse"), sandbox.root.join("blown"));
    sandbox.write(&fuse, "");
    let tasks: Vec<_> =
        (1..=TASKS).map(|id| format!("- task{}", if id == TASKS { " (after 1, 2)" } else { "" })).collect();
    sandbox.program("git", &format!("{POINT}\npoint\n\"$REAL_GIT\" \"$@\"\nstatus=$?\npoint\nexit $status"));
    let mut kills = 0;
    loop {
        let victim = if dice.below(4) == 0 { "worker" } else { "leader" };
        sandbox.write(&fuse, format!("{} {victim}\n", 1000 + dice.below(110)));
        let mut leader = if sandbox.path(".omghc/state/team-t/team.json").exists() {
            sandbox.omghc(&["team", "resume", "t"])
        } else {
            sandbox.team_command("2:executor", &tasks.join("\n"), &["--verify", "! grep '^[<|=>]' shared"])
        };
        let ended = leader.env("ARMED", "1").start();
        if victim == "worker" {
            // A team that loses a worker goes on, so its leader is then killed at a point of its own.
            crate::support::eventually(|| {
                blown.exists() || ended.stderr().contains("\nteam t · ") || ended.stderr().contains("is done")
            });
            if blown.exists() {
                kills += 1;
                sandbox.write(&fuse, format!("{} leader\n", 1030 + dice.below(40)));
                std::fs::remove_dir(&blown).unwrap();
            }
        }
        let ended = ended.finish();
        sandbox.write(&fuse, "");
        kills += usize::from(std::fs::remove_dir(&blown).is_ok());
        assert_lacks(&ended.stderr, "cannot parse");
        match ended.code {
            Some(0) => break,
            None => {}
            Some(_) => {
                // The closing table has the cause, also of a task that failed under an earlier leader.
                ended.exits(3).stdout_has("killed before it finished");
                sandbox.run(&["team", "retry"]).success();
            }
        }
    }
    assert_eq!(sandbox.merged_tasks("main"), (1..=TASKS).map(|id| id.to_string()).collect::<Vec<_>>());
    assert_eq!(sandbox.read(sandbox.root.join("repeated")), "");
    let landed = sandbox.git(&["grep", "-h", "^", "main"]);
    let lines = ["line2", "line4", "line6", "line8"];
    for line in sandbox.read(sandbox.root.join("tokens")).lines().chain(lines) {
        assert_eq!(landed.lines().filter(|landed| *landed == line).count(), 1, "{line} in:\n{landed}");
    }
    assert_eq!(sandbox.task_statuses(), ["completed"; TASKS]);
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "");
    sandbox.assert_no_process_is_left();
    kills
}

#[test]
fn seeded_kills_repeat_nothing_and_lose_nothing() {
    let (mut dice, mut kills) = (Dice(2026), 0);
    while kills < KILLS {
        kills += survive(&mut dice);
    }
}

#[test]
fn resume_stops_the_survivors_of_a_killed_leader_and_nothing_else() {
    let script = r#"[ "$turn" = 1 ] && { (trap '' TERM; raise stubborn; exec sleep 600) & await never; }; echo done >file"#;
    let sandbox = Sandbox::with_workers(&[], script);
    let leader = sandbox.team_command("1", "- a", &[]).start();
    sandbox.await_flag("stubborn");
    leader.signal("KILL");
    leader.finish();
    let mut bystander = sandbox.command("sleep").arg("601").start();
    assert!(sandbox.processes().iter().any(|(_, command)| command == "sleep 600"));
    sandbox.run(&["team", "resume"]).success();
    assert_eq!(sandbox.processes(), [(bystander.child.id(), "sleep 601".to_owned())]);
    bystander.child.kill().unwrap();
}

#[test]
fn a_write_that_a_kill_cut_short_goes_with_the_copies() {
    let cut_short = "cd ~/.local/state/omghc/copies/* && touch .tmpAb12Cd.tmp && raise cut";
    let sandbox = Sandbox::with_workers(&[], &format!("{WRITE}; {cut_short}"));
    sandbox.team("1", "- a", &[]).success();
    sandbox.await_flag("cut");
    assert_eq!(sandbox.sh("find ~/.local/state/omghc/copies -mindepth 1").run().stdout, "");
}

#[test]
fn a_kill_between_the_moves_of_two_branches_leaves_neither() {
    let mut sandbox = Sandbox::with_workers(&[], WRITE);
    sandbox.set("REAL_GIT", which::which("git").unwrap());
    let halfway = r#"case "$*" in *"update-ref --stdin")
        mkdir ../cut 2>/dev/null && { head -n 1 | "$REAL_GIT" "$@"; kill -KILL "$PPID"; exit; }
    esac
    exec "$REAL_GIT" "$@""#;
    sandbox.program("git", halfway);
    assert_eq!(sandbox.team("1", "- a", &["--verify", "true"]).code, None);
    assert_eq!(sandbox.merged_tasks("omghc-team/t/merged"), ["1"]);
    sandbox.run(&["team", "resume"]).success();
    assert_eq!((sandbox.task_turns("1"), sandbox.git(&["branch", "--all"])), (1, "* main".to_owned()));
}
