use super::CLAIM_DONE;
use crate::support::{Call, Sandbox};

const LEAVE: &str = "mkdir gone && cd gone && rmdir ../gone";

#[test]
fn work_is_refused_with_the_cause_but_a_shell_starts_and_the_guard_holds() {
    let sandbox = Sandbox::new();
    let there = |command| sandbox.sh(&format!("{LEAVE} && {command}"));
    for command in ["__ hi", "omghc ralph fix", "omghc team fix", "omghc status"] {
        there(command).run().exits(1).stderr_has("change to a directory that exists");
    }
    for command in ["omghc init bash", "omghc completions bash"] {
        there(command).run().success().stdout_has("complete");
    }
    sandbox.assert_guards(&mut there("omghc hook preToolUse"));
}

#[test]
fn a_loop_that_loses_its_directory_names_it_and_goes_on_when_it_is_back() {
    let sandbox = Sandbox::repository(&[("part/a", "")]);
    sandbox.stand_in(&format!("rm -r ../part; {CLAIM_DONE}"));
    let stopped = sandbox.sh("cd part && omghc ralph --verify true fix").run().exits(1);
    stopped.stderr_has("project/part is gone").stderr_has("create it again");
    sandbox.git(&["checkout", "part"]);
    sandbox.stand_in(CLAIM_DONE);
    sandbox.run(&["continue"]).success();
}
