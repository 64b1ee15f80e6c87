//! One list, in a team and in a loop.

use crate::support::{Sandbox, assert_has};

const SPEC_KIT: &str = "## Phase 1\n- [x] T001 Dig\n- [ ] T002 Sow\n## Phase 2\n- [ ] T003 [P] [US1] Water\n- [ ] T004 Reap\n## Notes\n- Rest often\n";
const TASK_MASTER: &str = r#"{"master": {"tasks": [{"id": 1, "title": "Reap", "priority": "low", "dependencies": [2], "status": "pending"},
  {"id": 2, "title": "Water", "dependencies": [3], "status": "pending"}, {"id": 3, "title": "Sow", "status": "pending"}, {"id": 4, "title": "Sell", "status": "deferred"}]}}"#;
const NOTE_ORDER: &str =
    r#"for verb in Dig Sow Water Reap Sell; do told $verb && echo $verb >>~/order; done; touch "made-$$""#;

#[test]
fn a_team_and_a_loop_keep_a_lists_own_order() {
    for (list, form, ticked) in [
        (SPEC_KIT, "spec-kit", SPEC_KIT.replace("[ ]", "[x]")),
        (TASK_MASTER, "task-master", TASK_MASTER.replace("pending", "done")),
    ] {
        let sandbox = Sandbox::repository(&[("list", list)]);
        sandbox.workers(&format!("prompt=$(echo \"$prompt\" | grep -v '^Task .*:$')\n{NOTE_ORDER}; answer '<promise>DONE</promise>'; exit"));
        for command in [&["team", "1", "--tasks=list"][..], &["ralph", "--prd=list"]] {
            sandbox
                .run(&[command, &["--dry-run"]].concat())
                .success()
                .stdout_has(&format!("form: {form}"))
                .stdout_has("skipped: ");
            sandbox.write("../home/order", "");
            sandbox.run(&[command, &["--verify=true"]].concat()).success();
            assert_eq!(sandbox.read("../home/order"), "Sow\nWater\nReap\n", "{form} {command:?}");
        }
        assert_eq!(sandbox.read("list"), ticked);
    }
}

#[test]
fn a_task_must_pass_its_own_check() {
    for command in [
        &["team", "1", "--tasks=list.md"][..],
        &["team", "1", "--in-place", "--tasks=list.md"],
        &["ralph", "--prd=list.md"],
    ] {
        let sandbox = Sandbox::repository(&[("list.md", "- [ ] Make it\n  verify: `test -e it`\n")]);
        sandbox.workers("case $turn in 1) ;; 2) touch other ;; *) touch it ;; esac; answer '<promise>DONE</promise>'; exit");
        sandbox
            .run(&[command, &["--verify=true"]].concat())
            .success()
            .stderr_has("a check of its own: test -e it");
        assert!(sandbox.path("it").exists(), "{command:?}");
        assert_has(&sandbox.task_prompt(if command[0] == "team" { "1" } else { "planner" }, 1), "test -e it");
    }
}
