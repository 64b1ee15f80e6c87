//! A goal's side of the judge.

use serde_json::json;

use super::{Goal, Status, open, update};
use crate::config::Context;
use crate::notify;
use crate::project::{session_store, trace};
use crate::run::{Done, Stop};
use crate::sys::{Error, ErrorKind, Project, Result};
use crate::verify::{
    Amendment, Checkout, Checks, Claim, Contract, Halt, Handover, Purpose, Report, Ruling, Site, review,
};

/// The check runs where the goal was set.
fn at_goal(context: &Context, goal: &Goal) -> Context {
    let mut there = context.clone();
    there.env = there.env.with_dir(&goal.dir);
    there.project = Project::find(&goal.dir);
    there
}

fn site<'a>(there: &'a Context, goal: &Goal) -> Checkout<'a> {
    Checkout::new(there, &session_store::dir(&there.env, &goal.session).join("judge"))
}

fn unpinned(there: &Context, check: &str) -> Result<Contract> {
    let checks =
        Checks { source: "goal".to_owned(), ..Checks::resolve(there, &[check.to_owned()], Purpose::Test) };
    Contract::with_checks(there, checks, &Amendment::default())
}

/// The contract of a new goal that has a check, and what that says now.
pub(super) fn pin(context: &Context, goal: &Goal) -> Result<Option<(Contract, Option<Report>)>> {
    let Some(check) = &goal.check else { return Ok(None) };
    let there = at_goal(context, goal);
    let (mut contract, mut site) = (unpinned(&there, check)?, site(&there, goal));
    // Its index may be that of an earlier goal's project.
    crate::sys::fs::remove_dir(site.store())?;
    let first = match contract.pin_in_session(&mut site) {
        // Making the check work may be part of the goal.
        Err(error) if error.kind() == ErrorKind::CheckUnusable => {
            contract.pin_unchecked(&site).map(|()| None)?
        }
        pinned => pinned?,
    };
    Ok(Some((contract, first)))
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
        trace::record(&context.project, "check", fields);
    }
}

/// How the check stands, for the agent. It decides nothing.
pub(super) fn check(context: &Context, goal: &Goal) -> Result<Report> {
    let Some(check) = &goal.check else { return Ok(Report::default()) };
    let there = at_goal(context, goal);
    let report = site(&there, goal).run(&unpinned(&there, check)?.checks).map_err(with_remedy)?;
    record(context, goal, &report);
    Ok(report)
}

/// Ends the goal if the judge accepts the work. Gives the webhooks' warnings too.
pub(crate) fn complete(
    context: &Context,
    session: &str,
    allow_test_changes: bool,
) -> Result<(Goal, Vec<String>)> {
    let judged = open(&context.env, session)?;
    let (there, mut standing) = (at_goal(context, &judged), judged.standing.clone());
    let ruling = match judged
        .contract
        .clone()
        .map_or_else(|| pin(context, &judged).map(|pinned| pinned.unzip().0), |contract| Ok(Some(contract)))?
    {
        None => None,
        Some(mut contract) => {
            contract.amend(&there, &Amendment { allow_test_changes, ..Amendment::default() })?;
            let site = site(&there, &judged);
            let trial = contract.examine(&site).map_err(with_remedy)?;
            record(context, &judged, &trial.report);
            let claim = Claim { task: &judged.objective, answer: "" };
            Some((
                contract.judge(&site, &trial, Some(&claim), &mut standing, &mut |question| {
                    review::ask(&there, question)
                })?,
                trial.report,
            ))
        }
    };
    let (mut refusal, mut ending) = (None, None);
    let goal = update(context, session, |goal| {
        if (&goal.objective, &goal.check) != (&judged.objective, &judged.check) {
            return Err(Error::new(ErrorKind::Busy, "the goal was replaced while its check ran"));
        }
        match ruling {
            None => {
                goal.status = Status::Complete;
                ending = Some(Ok(Done::without_code("the goal has no check, so nothing was verified")));
            }
            Some((Ruling::Done(evidence), _)) => {
                goal.status = Status::Complete;
                ending = Some(Ok(Done::proven(evidence.verdict(), (*evidence).clone())));
                goal.evidence = Some(*evidence);
            }
            Some((Ruling::Again { remarks, .. }, report)) => {
                refusal = Some((
                    if standing.warned { remarks } else { report.feedback() },
                    "make the check pass, then complete it again",
                ));
            }
            Some((Ruling::Stop(halt), _)) => {
                ending = Some(Err(Stop::from(halt.clone())));
                let (reason, detail, hint) = match halt {
                    Halt::NeedsReview(detail) => (
                        "it needs review",
                        detail,
                        "the user can accept that with `$goal complete --allow-test-changes`",
                    ),
                    Halt::Stalled(detail, _) => {
                        ("it has stalled", detail, "`$goal resume` takes it up again")
                    }
                };
                goal.status = Status::Stopped;
                goal.stop_reason = Some(reason.to_owned());
                refusal = Some((detail, hint));
            }
        }
        goal.standing = standing;
        Ok(())
    })?;
    ending.map_or(Ok(()), |ending| goal.run(context).end(ending))?;
    if let Some((reason, hint)) = refusal {
        return Err(
            Error::new(ErrorKind::Busy, format!("the goal is not complete. {reason}")).with_hint(hint)
        );
    }
    let proof = if goal.check.is_some() { "its check passed" } else { "it has no check" };
    let warnings =
        notify::run_ended(context, "Goal complete", &format!("{} ({proof})", goal.objective), true);
    Ok((goal, warnings))
}

/// Leaves the goal's contract for a loop that takes it up.
pub(crate) fn hand_over(context: &Context, goal: &Goal) -> Result<Handover> {
    let handover = Handover::of(context, &goal.session, "goal");
    match &goal.contract {
        Some(contract) => handover.leave(contract, site(context, goal).store())?,
        None => handover.discard()?,
    }
    Ok(handover)
}
