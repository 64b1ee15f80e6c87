//! Copies that nobody will come back for.

use super::ways::{Way, project};
use crate::support::{Call, Sandbox};

const STATE: &str = "~/.local/state/omghc";
const PRUNE_ELSEWHERE: &str = "mkdir -p ~/elsewhere; cd ~/elsewhere; omghc prune";

fn count(sandbox: &Sandbox, name: &str) -> usize {
    let find = format!("find {STATE} -name {name}");
    sandbox.sh(&find).current_dir(&sandbox.home).run().success().stdout.lines().count()
}

#[test]
fn a_copy_for_a_check_is_swept_after_a_kill_and_not_before() {
    let sandbox = project("echo 42 >answer.txt");
    sandbox.write(".env", "A=1\n");
    let check = format!(
        r#"grep -x 42 answer.txt || exit 1
        case $PWD in */copies/*/1/_/*) exit ;; esac
        ({PRUNE_ELSEWHERE}); cp .env ~/survived; kill -9 "$(cat ~/pid)""#
    );
    sandbox.write(sandbox.home.join("check"), check);
    sandbox.sh("echo $$ >~/pid; exec omghc ralph Fix --branch=fix --verify='sh ~/check'").run();
    assert!(sandbox.home.join("survived").exists());
    assert_eq!(count(&sandbox, ".env"), 2);
    sandbox.sh(PRUNE_ELSEWHERE).run().success();
    assert_eq!(count(&sandbox, ".env"), 1, "the attempt's copy stays for a resume");
}

#[test]
fn the_copies_of_a_project_that_is_gone_keep_only_their_work() {
    for way in [Way::Branch, Way::Team] {
        let sandbox = project(
            "if [ -e half ]; then cp .env ~/found; echo 42 >answer.txt; else touch half; kill -9 $PPID; fi",
        );
        sandbox.write(".env", "A=1\n");
        way.start(&sandbox, &[]);
        assert!(count(&sandbox, ".env") > 0);
        let gone = sandbox.sh(&format!("cd ..; mv project away; {PRUNE_ELSEWHERE}; omghc doctor")).run();
        gone.stdout_has("the project is gone");
        assert_eq!((count(&sandbox, ".env"), count(&sandbox, "half")), (0, 1), "{way:?}");

        sandbox.sh("cd away; omghc continue").current_dir(&sandbox.root).run().success();
        assert_eq!(sandbox.read(sandbox.home.join("found")), "A=1\n");
    }
}
