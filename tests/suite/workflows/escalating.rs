//! `--escalate`.

use super::{DONE, FIX, failing_project};
use crate::support::{Reply, assert_has, assert_lacks};

const TIERS: &str = "[tiers]\nhaiku = 'light'\nsonnet = 'middle'\nopus = 'heavy'\n";

#[test]
fn a_loop_moves_up_with_a_fresh_context_and_a_note() {
    let mut sandbox = failing_project();
    sandbox.settings(TIERS);
    let model = sandbox.model(|request| match request.model() {
        "light" => Reply::text(format!("I prayed.\n{DONE}")).costing(1),
        _ => request.run_then(FIX, DONE).costing(5),
    });
    sandbox.run(&["ralph", "--escalate", "mend it"]).success().stderr_has("light → middle → heavy");
    let turns = model.turns();
    assert_eq!(
        turns.iter().map(|turn| turn.model().to_owned()).collect::<Vec<_>>(),
        ["light", "light", "middle"]
    );
    assert_has(&turns[2].prompt(), "I prayed.");
    assert!(turns[2].messages().iter().all(|(role, _)| *role != "assistant"));
    sandbox.run(&["report"]).stdout_has("light: 2.0 credits").stdout_has("middle: 10.0 credits");
}

#[test]
fn it_stalls_only_at_the_top_and_a_teams_task_climbs_with_each_attempt() {
    for (command, models) in [
        (&["ralph", "mend it"][..], "light light middle middle heavy heavy heavy"),
        (&["team", "1", "--tasks=../list.md"], "light middle heavy"),
    ] {
        let sandbox = failing_project();
        sandbox.settings(&format!("run.escalate = true\n{TIERS}"));
        sandbox.write("../list.md", "- [ ] mend it\n  verify: `false`\n");
        sandbox.claiming_agent("echo \"$*\" | grep -oE 'light|middle|heavy' >>~/models");
        sandbox.run(command).exits(3);
        let used = sandbox.read("../home/models").replace('\n', " ");
        assert!(used.starts_with(models), "{used}");
    }
}

#[test]
fn it_says_when_all_tiers_are_one_model() {
    let mut sandbox = failing_project();
    sandbox.turns(&[(FIX, DONE)]);
    let ended =
        sandbox.run(&["ralph", "--escalate", "mend it"]).success().stderr_has("every tier is gpt-4.1");
    assert_lacks(&ended.stderr, "→ gpt");
}
