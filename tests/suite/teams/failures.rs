use super::WRITE;
use crate::support::{Sandbox, assert_has};

#[test]
fn three_failures_block_the_dependants_while_the_rest_go_on() {
    let sandbox =
        Sandbox::with_workers(&[], &format!(r#"{WRITE}; [ "$id$turn" = 14 ] || [ "$id" != 1 ] || exit 0"#));
    let ended = sandbox.team("1", "- a\n- b (after 1)\n- c", &[]).exits(3).stdout_has("waits for 1");
    ended.stderr_has("failed: task 1; blocked: task 2");
    assert_eq!((sandbox.task_turns("1"), sandbox.task_turns("2")), (3, 0));
    assert_eq!(sandbox.merged_tasks("main"), ["3"]);

    sandbox.run(&["team", "retry", "t", "1"]).success();
    sandbox.run(&["team", "resume"]).success();
    assert_has(&sandbox.task_prompt("1", 4), "An earlier attempt");
    assert_eq!(sandbox.read("file-1"), "1\n1\n1\n1\n");
    assert_eq!(sandbox.merged_tasks("main"), ["1", "2", "3"]);
}

#[test]
fn a_blocked_worker_is_not_asked_again() {
    let sandbox = Sandbox::with_workers(&[], r"answer 'no key\n<promise>BLOCKED</promise>'; exit");
    sandbox.team("1", "- a", &[]).exits(3).stdout_has("the worker is blocked: no key");
    assert_eq!(sandbox.task_turns("1"), 1);
}

#[test]
fn a_task_that_takes_too_long_is_stopped_with_its_processes() {
    let sandbox = Sandbox::with_workers(&[], "await never");
    sandbox.team("1", "- a", &["--task-timeout", "0.2"]).exits(3).stdout_has("it took longer than");
    sandbox.assert_no_process_is_left();
}

#[test]
fn a_rate_limit_is_waited_out_and_costs_no_attempt() {
    let limited = r#"echo '{"type":"session.error","data":{"errorType":"rate_limit"}}'; exit 1"#;
    let sandbox = Sandbox::with_workers(&[], &format!("[ $turn = 1 ] && {{ {limited}; }}; {WRITE}"));
    sandbox.settings("run.rate_limit_wait = 0.1");
    sandbox.team("2", "- a\n- b", &[]).success().stderr_has("rate limited");
    assert_eq!(sandbox.team_snapshot()["results"][1]["attempts"], 1);
}

#[test]
fn the_limit_on_rounds_counts_every_worker_and_every_resume() {
    let sandbox = Sandbox::with_workers(&[], WRITE);
    sandbox.team("3", "a\nb\nc\nd", &["--max-iterations", "2"]).exits(3).stderr_has("max-iterations");
    assert_eq!(sandbox.team_snapshot()["tasks"]["completed"], 2);
    sandbox.run(&["continue", "--max-iterations", "3"]).exits(3);
    assert_eq!(sandbox.team_snapshot()["tasks"]["completed"], 3);
}

#[test]
fn a_worker_cannot_start_a_team() {
    let sandbox = Sandbox::with_workers(
        &[],
        r#"omghc team 1:executor more work 2>"$box/refusal"; echo $? >>"$box/refusal""#,
    );
    sandbox.team("1", "- a", &[]).success().stdout_has("no changes");
    assert_eq!(
        sandbox.read(sandbox.root.join("refusal")),
        "error: a team's worker cannot start another team\nhint: do the task directly\n2\n"
    );
}
