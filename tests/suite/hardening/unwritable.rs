//! A full disk, for which a limit on file size stands in, and a read-only home.

use std::process::Command;

use super::CLAIM_DONE;
use crate::support::{Call, Finished, Reply, Sandbox, assert_lacks};

/// Runs `script` where no file can grow past `blocks` of 512 bytes. Its stderr comes out on stdout, through a pipe.
fn on_full_disk(sandbox: &Sandbox, blocks: u32, script: &str) -> Finished {
    let limited = format!("said=$(trap '' XFSZ; ulimit -f {blocks}; {script} 2>&1); code=$?");
    sandbox.sh(&format!("{limited}; echo \"$said\"; exit $code")).run()
}

/// Runs `script` while nothing in the home can be written, by root either.
fn with_read_only_home(sandbox: &Sandbox, script: &str) -> Command {
    let unprivileged = if rustix::process::geteuid().is_root() {
        "setpriv --bounding-set=-dac_override --inh-caps=-dac_override"
    } else {
        ""
    };
    sandbox.sh(&format!("chmod -R a-w ~; {unprivileged} {script}; code=$?; chmod -R u+w ~; exit $code"))
}

#[test]
fn a_write_that_fails_halfway_leaves_every_file_as_it_was() {
    let mut sandbox = Sandbox::new();
    sandbox.set("LONG", "long ".repeat(400));
    for write in
        ["memory note", "memory fact", "wiki write page Title", "advisor set_shared", "config set model"]
    {
        sandbox.sh(&format!("omghc {write} short")).run().success();
        let everything = || sandbox.sh("find . ~ -type f -exec cksum {} + | sort").run().stdout;
        let before = everything();
        on_full_disk(&sandbox, 2, &format!("omghc {write} \"$LONG\"")).exits(1).stdout_has("cannot write");
        assert_eq!(everything(), before, "{write}");
    }
}

#[test]
fn setup_on_a_full_disk_spares_the_rc_file_and_can_be_repeated() {
    let sandbox = Sandbox::new();
    let (rc_file, mine) = (sandbox.home.join(".bashrc"), "# mine\n".repeat(9000));
    sandbox.write(&rc_file, &mine);
    on_full_disk(&sandbox, 60, "omghc setup --shell bash").exits(1).stdout_has("cannot write");
    assert_eq!(sandbox.read(&rc_file), mine);
    sandbox.run(&["setup", "--shell", "bash"]).success();
    sandbox.run(&["uninstall"]).success();
    assert_eq!(sandbox.read(&rc_file), mine);
}

/// An agent that adds a line to `work`, while the disk fills up under omghc in its first turn.
fn filling_disk() -> Sandbox {
    let sandbox = Sandbox::repository(&[]);
    let fill = "[ -e ~/full ] || prlimit --pid $PPID --fsize=0; touch ~/full";
    sandbox.stand_in(&format!("echo line >>work; {fill}; {CLAIM_DONE}"));
    sandbox
}

#[test]
fn a_loop_stops_when_the_disk_fills_up_and_is_continued() {
    let sandbox = filling_disk();
    on_full_disk(&sandbox, 9999, "omghc ralph --verify true fix").exits(1).stdout_has("cannot write");
    assert_eq!(sandbox.read("work"), "line\n");
    sandbox.run(&["continue"]).success().stderr_has("done: `true` passed");
}

#[test]
fn a_team_stops_when_the_disk_fills_up_and_is_resumed() {
    let sandbox = filling_disk();
    sandbox.write("../tasks.md", "- [ ] a");
    let start = "omghc team 1:executor --team t --verify true --tasks ../tasks.md";
    on_full_disk(&sandbox, 9999, start).exits(1).stdout_has("cannot write");
    assert_eq!(
        sandbox.sh("find ~/.local/state/omghc/copies -name work -exec cat {} +").run().stdout,
        "line\n"
    );
    sandbox.run(&["team", "resume", "t"]).success();
    assert!(sandbox.git(&["show", "main:work"]).starts_with("line"));
}

#[test]
fn a_read_only_home_is_named_with_the_way_out_and_the_guard_holds() {
    let sandbox = Sandbox::repository(&[]);
    sandbox.stand_in(CLAIM_DONE);
    for command in ["__ hi", "omghc setup", "omghc config set model m", "omghc ralph --verify true fix"] {
        with_read_only_home(&sandbox, command).run().exits(1).stderr_has("set OMGHC_HOME");
    }
    with_read_only_home(&sandbox, "env OMGHC_HOME=../elsewhere omghc continue").run().success();
    sandbox.assert_guards(&mut with_read_only_home(&sandbox, "omghc hook preToolUse"));
}

#[test]
fn a_copilot_that_cannot_store_its_session_is_not_taken_for_a_corrupt_one() {
    let mut sandbox = Sandbox::new();
    sandbox.model(|_| Reply::text("ok"));
    sandbox.set("OMGHC_HOME", sandbox.root.join("elsewhere"));
    let failed = with_read_only_home(&sandbox, "__ hi").run().exits(1).stderr_has("set COPILOT_HOME");
    assert_lacks(&failed.stderr, "--new");
    sandbox.set("COPILOT_HOME", sandbox.root.join("copilot"));
    with_read_only_home(&sandbox, "__ hi").run().success().stdout_has("ok");
}
