use crate::support::{Sandbox, assert_has};

/// Two tasks change one line, and the second finishes last. `resolve` is its way with the conflict.
fn collision(resolve: &str) -> Sandbox {
    let script = format!(
        r#"if told '# Resolve a merge conflict'; then {resolve}
        elif [ "$id" = 1 ]; then await begun; echo 'a b' >line
        else raise begun; echo 'a c' >line; until git log --format=%B omghc-team/t/merged | grep -q t/1; do sleep 0.05; done; fi"#
    );
    Sandbox::with_workers(&[("line", "a\n")], &script)
}

#[test]
fn markers_and_a_dropped_side_are_refused_until_both_sides_are_kept() {
    let sandbox = collision(
        "case $turn in 2) git commit -qam markers ;; 3) git checkout --ours line ;; *) echo 'a b c' >line ;; esac",
    );
    sandbox.team("2", "- first\n- second", &[]).success();
    assert_has(&sandbox.task_prompt("2", 3), "line still has conflict markers");
    assert_has(&sandbox.task_prompt("2", 4), "the teammates' change was dropped");
    assert_eq!(sandbox.read("line"), "a b c\n");
    assert_eq!(sandbox.git(&["log", "--format=%s", "-S<<<<<<<", "main"]), "");
}

#[test]
fn a_task_whose_merge_is_abandoned_fails_and_keeps_its_branch() {
    let sandbox = collision("git merge --abort");
    sandbox.team("2", "- first\n- second", &[]).exits(3).stdout_has("the merge was abandoned");
    assert_eq!(sandbox.task_statuses(), ["completed", "failed"]);
    assert_eq!(sandbox.read("line"), "a b\n");
    assert_eq!(sandbox.git(&["show", "omghc-team/t/task-2:line"]), "a c");
    sandbox.run(&["team", "diff", "--task", "2"]).success().stdout_has("+a c");
}

#[test]
fn a_change_to_a_deleted_file_is_neither_left_undecided_nor_dropped() {
    let script = "if told '# Resolve a merge conflict'; then
            case $turn in 2) ;; 3) git rm -q old ;; *) git rm -q old; echo fix >>new ;; esac
        elif [ $id = 1 ]; then await begun; git rm -q old
        else raise begun; echo fix >>old; until git log --format=%B omghc-team/t/merged | grep -q t/1; do sleep 0.05; done; fi";
    let sandbox = Sandbox::with_workers(&[("old", "a\n")], script);
    sandbox.team("2", "- first\n- second", &[]).success();
    assert_has(&sandbox.task_prompt("2", 3), "nothing was decided about old");
    assert_has(&sandbox.task_prompt("2", 4), "the other's change to it was dropped");
    assert_eq!((sandbox.git(&["ls-files"]), sandbox.read("new")), ("new".into(), "fix\n".into()));
}
