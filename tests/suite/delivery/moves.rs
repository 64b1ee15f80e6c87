//! A project that is moved or duplicated while it has runs.

use super::ways::{Way, project};
use crate::support::Call;

const KILLED_HALFWAY: &str = "if [ -e half ]; then echo 42 >answer.txt; else touch half; kill -9 $PPID; fi";
/// Release 1.1.0 did not store the project's place.
const AS_OLD_RELEASE: &str = r#"find .omghc -name run.json -exec sed -i '/"project_root"/d' {} +"#;

#[test]
fn a_duplicate_leaves_the_originals_copies_alone_wherever_it_stands() {
    for way in [Way::Branch, Way::Team] {
        let sandbox = project(KILLED_HALFWAY);
        way.start(&sandbox, &[]);
        let script = format!(
            "set -e; {AS_OLD_RELEASE}
            discard() {{ (cd $1; omghc team clean --force || true; omghc prune --all --keep=0); }}
            cd ..; cp -a project second; discard second
            mv project moved; (cd moved; omghc continue --max-iterations=1 --verify=false || true)
            cp -a moved project; discard project
            find ~/.local/state/omghc/copies -name half"
        );
        sandbox.sh(&script).run().success().stdout_has("/half");
    }
}

#[test]
fn undo_in_a_duplicate_changes_only_the_duplicate() {
    for age in ["true", AS_OLD_RELEASE] {
        let sandbox = project("echo 42 >answer.txt");
        sandbox.run(&["ralph", "Fix it"]).success();
        let script =
            format!("set -e; {age}; cp -a . ../second; cd ../second; omghc undo; omghc prune --keep=0");
        sandbox.sh(&script).run().success();
        assert_eq!(["answer.txt", "../second/answer.txt"].map(|file| sandbox.read(file)), ["42\n", "41\n"]);
        sandbox.run(&["undo"]).success();
        assert_eq!(sandbox.read("answer.txt"), "41\n");
    }
}

#[test]
fn a_task_list_moves_with_its_project() {
    let sandbox = project(KILLED_HALFWAY);
    sandbox.write("list.md", "- [ ] Fix the answer\n");
    sandbox.run(&["ralph", "--prd=list.md"]);
    sandbox.sh("cp -a . ../second; cd ../second; omghc continue").run().success();
    assert_eq!(
        ["list.md", "../second/list.md"].map(|file| sandbox.read(file)),
        ["- [ ] Fix the answer\n", "- [x] Fix the answer\n"]
    );
}
