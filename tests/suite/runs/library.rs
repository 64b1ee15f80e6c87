use std::error::Error as _;

use omghc::{
    Context, Env, ErrorKind, Judge, Ruling, Run, RunEvent, RunKind, RunStatus, StopReason, Team, Terms,
    Workflow,
};

use super::project;
use crate::support::{Sandbox, assert_has};

pub(super) fn context(sandbox: &Sandbox) -> Context {
    let env =
        sandbox.vars.iter().fold(Env::current().unwrap(), |env, (name, value)| env.with_var(name, value));
    let env = env
        .with_var("OMGHC_HOME", sandbox.home.join("omghc"))
        .with_var("COPILOT_HOME", sandbox.home.join("copilot"));
    Context::new(env.with_dir(&sandbox.project)).unwrap()
}

#[test]
fn a_loop_is_started_told_cancelled_resumed_and_undone() {
    let sandbox = project();
    let (context, hold) = (context(&sandbox), sandbox.home.join("hold"));
    sandbox.write(&hold, "");
    let mut running =
        Workflow::new("ralph", "fix it").start(&context, &Terms::default().verify("test -e fixed")).unwrap();
    running.find(|event| matches!(event, RunEvent::Turn { .. })).unwrap();
    let run = Run::list(&context).unwrap().remove(0);
    assert_eq!((run.id(), run.kind(), run.status()), ("ralph-1", RunKind::Workflow, RunStatus::Running));
    run.tell("use tabs").unwrap();
    run.cancel().unwrap();
    assert_eq!(running.wait().unwrap().stop_reason, StopReason::Cancelled);

    std::fs::remove_file(hold).unwrap();
    let evidence = run.resume(&Terms::default()).unwrap().wait().unwrap().evidence.unwrap();
    assert_eq!(
        (evidence.checks, evidence.files_changed),
        (vec!["test -e fixed".to_owned()], vec!["fixed".to_owned()])
    );
    assert_has(&sandbox.read("../home/prompts"), "use tabs");
    assert_eq!(run.undo().unwrap(), ["fixed"]);
    sandbox.assert_no_process_is_left();
}

#[test]
fn a_team_that_is_dropped_stops_and_goes_on_with_typed_events_in_its_log() {
    let sandbox = project();
    let (context, hold) = (context(&sandbox), sandbox.home.join("hold"));
    sandbox.write(&hold, "");
    let mut running = Team::with_tasks("2:executor", "- a\n- b").start(&context, &Terms::default()).unwrap();
    running.find(|event| matches!(event, RunEvent::TaskCompleted { .. })).unwrap();
    drop(running);
    sandbox.assert_no_process_is_left();

    std::fs::remove_file(hold).unwrap();
    let run = Run::find(&context, "team-1").unwrap();
    assert_eq!(run.status(), RunStatus::Stopped(StopReason::Interrupted));
    run.resume(&Terms::default()).unwrap().wait().unwrap();
    assert_eq!(run.evidence().unwrap().unwrap().files_changed, ["fixed1", "fixed2"]);
    let logged = sandbox.run(&["logs", "--json"]).json_lines();
    assert_eq!(logged.iter().filter(|event| event["type"] == "task_completed").count(), 2);
}

#[test]
fn errors_have_a_kind_and_keep_their_source() {
    let sandbox = project();
    let start = |name, terms| Workflow::new(name, "x").start(&context(&sandbox), &terms);
    assert_eq!(start("rlaph", Terms::default()).unwrap_err().kind(), ErrorKind::Usage);
    assert_eq!(start("ralph", Terms::default().max_credits(f64::NAN)).unwrap_err().kind(), ErrorKind::Usage);
    let summary = start("ralph", Terms::default().verify("no-such-program")).unwrap().wait().unwrap();
    assert_eq!(summary.error.unwrap().kind(), ErrorKind::CheckUnusable);

    sandbox.write(".omghc/state/runs/ralph-1/run.json", "{");
    assert!(Run::find(&context(&sandbox), "1").unwrap_err().source().unwrap().is::<serde_json::Error>());
}

#[test]
fn the_judge_works_with_no_copilot() {
    let sandbox = Sandbox::repository(&[("check.sh", "test -e fixed\n")]);
    let mut judge =
        Judge::begin(&context(&sandbox), &Terms::default().verify("sh check.sh"), "fix it").unwrap();
    assert_has(judge.briefing(), "`sh check.sh`");
    let mut rule = || judge.rule::<omghc::Error>("done", |_| panic!("no reviewer is needed")).unwrap();
    assert!(matches!(rule(), Ruling::Again(_)));
    sandbox.write("check.sh", "true\n");
    assert!(matches!(rule(), Ruling::Again(objection) if objection.contains("check.sh")));
    assert!(matches!(rule(), Ruling::Stop(StopReason::NeedsReview, _)));
    sandbox.git(&["checkout", "check.sh"]);
    sandbox.write("fixed", "");
    assert!(matches!(rule(), Ruling::Done(evidence) if evidence.files_changed == ["fixed"]));
}

#[test]
fn a_race_leaves_a_branch() {
    let sandbox = project();
    let race = Workflow::new("ralph", "fix it").race(2).branch("fix");
    let summary = race
        .start(&context(&sandbox), &Terms::default().verify("test -e fixed").escalate())
        .unwrap()
        .wait()
        .unwrap();
    assert_eq!((summary.stop_reason, summary.branch.as_deref()), (StopReason::Done, Some("fix")));
    assert_eq!(summary.commit, Some(sandbox.git(&["rev-parse", "fix"])));
    assert!(!sandbox.path("fixed").exists());
    assert_eq!(
        Workflow::new("plan", "it").commit().start(&context(&sandbox), &Terms::default()).unwrap_err().kind(),
        ErrorKind::Usage
    );
}

#[test]
fn a_team_and_a_loop_leave_a_branch_past_a_hook_that_refuses() {
    let sandbox = project();
    sandbox.hook("pre-commit", "exit 1");
    let (context, head) = (context(&sandbox), sandbox.git(&["rev-parse", "HEAD"]));
    let team = Team::with_tasks("1:executor", "- a").branch("by-team").no_commit_hooks();
    let by_team = team.start(&context, &Terms::default()).unwrap().wait().unwrap();
    let ralph = Workflow::new("ralph", "fix it").branch("by-loop").no_commit_hooks();
    let by_loop = ralph.start(&context, &Terms::default().verify("test -e fixed")).unwrap().wait().unwrap();
    for (summary, branch) in [(by_team, "by-team"), (by_loop, "by-loop")] {
        assert_eq!(summary.stop_reason, StopReason::Done, "{}", summary.detail);
        assert_has(&sandbox.git(&["diff", "--name-only", "HEAD", branch]), "fixed");
    }
    assert_eq!(sandbox.git(&["rev-parse", "HEAD"]), head);
}

#[test]
fn a_list_stops_at_its_time_and_a_resume_goes_on_without_it() {
    let sandbox = Sandbox::repository(&[("TODO.md", "- One\n- Two\n")]);
    sandbox.stand_in("[ -e ~/go ] || sleep 600; echo 42 >answer.txt; answer '<promise>DONE</promise>'");
    let (context, terms) = (context(&sandbox), Terms::default().verify("true"));
    let end = std::time::SystemTime::now() + std::time::Duration::from_secs(2);
    let list = Workflow::new("ralph", "").each("TODO.md").until(end);
    let stopped = list.start(&context, &terms).unwrap().wait().unwrap();
    assert_eq!(stopped.stop_reason, StopReason::Timeout);
    assert!(stopped.detail.contains("task 2 (Two): not started"), "{}", stopped.detail);
    assert!(list.start(&context, &terms).is_err());

    sandbox.write(sandbox.home.join("go"), "");
    let done = Run::find(&context, &stopped.run).unwrap().resume(&terms).unwrap().wait().unwrap();
    assert_eq!(done.stop_reason, StopReason::Done, "{}", done.detail);
    assert_eq!(sandbox.git(&["branch", "--list", "omghc/*"]).lines().count(), 2);
}
