//! A goal's side of the judge.

use serde_json::json;

use super::changing::{open, update};
use super::{Goal, Status};
use crate::config::Context;
use crate::notify;
use crate::project::{session_store, trace};
use crate::run::{Done, Stop};
use crate::sys::{Error, ErrorKind, Project, Result};
use crate::verify::{
    Amendment, Cause, CheckTarget, Checkout, Checks, Claim, Contract, Expected, Halt, Handover, JudgeState,
    Purpose, Report, Ruling, review,
};

/// The check runs where the goal was set.
fn at_goal(context: &Context, goal: &Goal) -> Context {
    let mut there = context.clone();
    there.env = there.env.with_dir(&goal.dir);
    there.project = Project::find(&goal.dir);
    there
}

fn check_target<'a>(there: &'a Context, goal: &Goal) -> Checkout<'a> {
    Checkout::new(there, &session_store::dir(&there.env, &goal.session).join("judge"))
}

fn checks(there: &Context, goal: &Goal) -> Checks {
    let line = goal.check.clone().unwrap_or_default();
    Checks { source: "goal".to_owned(), ..Checks::resolve(there, &[line], Purpose::Test) }
}

/// The contract of a new goal, and what its check says now.
pub(super) fn pin(context: &Context, goal: &Goal, terms: &Amendment) -> Result<(Contract, Option<Report>)> {
    let there = at_goal(context, goal);
    let mut contract = Contract::with_checks(&there, checks(&there, goal), terms)?;
    let mut check_target = check_target(&there, goal);
    // Its index may be that of an earlier goal's project.
    crate::sys::fs::remove_dir(check_target.store())?;
    let first = match contract.pin_in_session(&mut check_target) {
        // Making the check work may be part of the goal.
        Err(error) if error.kind() == ErrorKind::CheckUnusable => {
            contract.pin_unchecked(&check_target).map(|()| None)?
        }
        pinned => pinned?,
    };
    Ok((contract, first))
}

fn with_remedy(error: Error) -> Error {
    match error.kind() {
        ErrorKind::CheckUnusable => {
            error.with_hint("install what it needs, or drop the goal and create it with another check")
        }
        _ => error,
    }
}

fn record(context: &Context, goal: &Goal, report: &Report) {
    for result in &report.0 {
        let fields = json!({ "command": result.command, "passed": result.passed, "exit_code": result.exit_code, "session": goal.session });
        trace::record(context, "check", fields);
    }
}

/// How the check stands, for the agent. It decides nothing.
pub(super) fn check(context: &Context, goal: &Goal) -> Result<Report> {
    let there = at_goal(context, goal);
    let report = check_target(&there, goal).run(&checks(&there, goal)).map_err(with_remedy)?;
    record(context, goal, &report);
    Ok(report)
}

/// Ends the goal if the judge accepts the work. Gives the webhooks' warnings too.
pub(crate) fn complete(context: &Context, session: &str, terms: &Amendment) -> Result<(Goal, Vec<String>)> {
    let judged = open(&context.env, session)?;
    let mut judge_state = judged.judge_state.clone();
    let (ruling, report) = rule(context, &judged, terms, &mut judge_state)?;
    let goal = update(context, session, |goal| {
        if (&goal.objective, &goal.check) != (&judged.objective, &judged.check) {
            return Err(Error::new(ErrorKind::Busy, "the goal was replaced while its check ran"));
        }
        goal.judge_state = judge_state;
        match &ruling {
            Ruling::Done(evidence) => {
                goal.status = Status::Complete;
                goal.evidence = Some((**evidence).clone());
            }
            Ruling::Again(_) => {}
            Ruling::Stop(halt) => {
                goal.status = Status::Stopped;
                goal.stop_reason = Some(reason_and_hint(halt).0.to_owned());
            }
        }
        Ok(())
    })?;
    let (reason, hint) = match ruling {
        Ruling::Done(evidence) => {
            let news = format!("{} ({})", goal.objective, evidence.strength());
            goal.run(context).end(Ok(Done::proven(evidence.verdict(), *evidence)))?;
            return Ok((goal, notify::run_ended(context, "Goal complete", &news, true)));
        }
        Ruling::Again(feedback) if feedback.cause == Cause::ChecksFail => {
            (report.feedback(), "make the check pass, then complete it again")
        }
        Ruling::Again(feedback) => (feedback.remarks, "fix that, then complete it again"),
        Ruling::Stop(halt) => {
            let (hint, stop) = (reason_and_hint(&halt).1, Stop::from(halt));
            goal.run(context).end(Err(stop.clone()))?;
            (stop.detail, hint)
        }
    };
    Err(Error::new(ErrorKind::Busy, format!("the goal is not complete. {reason}")).with_hint(hint))
}

fn rule(
    context: &Context,
    goal: &Goal,
    terms: &Amendment,
    judge_state: &mut JudgeState,
) -> Result<(Ruling, Report)> {
    let there = at_goal(context, goal);
    let mut contract = match goal.contract.clone() {
        Some(contract) => contract,
        None => pin(context, goal, terms)?.0,
    };
    contract.amend(&there, terms)?;
    let check_target = check_target(&there, goal);
    let check_run = contract.examine(&check_target).map_err(with_remedy)?;
    record(context, goal, &check_run.report);
    let run = goal.run(context);
    let claim = Claim {
        task: &run.amend(&goal.objective)?,
        answer: &run.last_answer()?,
        expected: Expected::Changes,
    };
    let ruling = contract.judge(&check_target, &check_run, Some(&claim), judge_state, &mut |question| {
        review::ask(&there, question)
    })?;
    Ok((ruling, check_run.report))
}

fn reason_and_hint(halt: &Halt) -> (&'static str, &'static str) {
    match halt {
        Halt::NeedsReview(_) => {
            ("it needs review", "the user can accept that with `$goal complete --allow-test-changes`")
        }
        Halt::NotApproved { is_unchanged: true, .. } => {
            ("the reviewer does not approve", "`$goal resume` continues it")
        }
        Halt::NotApproved { .. } => (
            "the reviewer does not approve",
            "`$goal resume` continues it, and the user can accept it with `$goal complete --no-review`",
        ),
        Halt::Stalled(..) => ("it has stalled", "`$goal resume` continues it"),
        Halt::StaleCode { .. } => (
            "its check runs an installed copy of the code",
            "install the project as editable, then `$goal resume`",
        ),
    }
}

/// Leaves the goal's contract for a loop that takes it up.
pub(crate) fn hand_over(context: &Context, goal: &Goal) -> Result<Handover> {
    let handover = Handover::of(context, &goal.session, "goal");
    // Without a check of the goal's, the loop detects its own.
    match &goal.contract {
        Some(contract) if goal.check.is_some() => {
            handover.leave(contract, check_target(context, goal).store())?;
        }
        _ => handover.discard()?,
    }
    Ok(handover)
}
