//! Holding a session to its goal.

mod changing;
mod judging;
mod record;
mod stop;

use std::time::Duration;

use changing::{record, update};
use jiff::Timestamp;
pub(crate) use judging::{complete, hand_over};
pub(crate) use record::{Goal, Status};
use serde_json::Map;
pub(crate) use stop::{Verdict, at_stop};

use crate::catalog::prompt;
use crate::config::Context;
use crate::project::session_store;
use crate::run::{Stop, StopReason};
use crate::sys::{Env, Error, ErrorKind, Result, text};
use crate::verify::{Amendment, JudgeState};

/// The objective is repeated at every stop.
const MAX_OBJECTIVE_BYTES: usize = 4000;
const BRIEFED_COLUMNS: usize = 500;

#[derive(Debug, Default)]
pub(crate) struct NewGoal<'a> {
    pub(crate) objective: &'a str,
    pub(crate) check: Option<&'a str>,
    pub(crate) max_rounds: Option<u64>,
    pub(crate) max_credits: Option<f64>,
    pub(crate) timeout: Option<Duration>,
    pub(crate) terms: Amendment,
}

pub(crate) fn create(context: &Context, session: &str, new: &NewGoal) -> Result<Goal> {
    let (env, objective) = (&context.env, new.objective.trim());
    if objective.is_empty() || objective.len() > MAX_OBJECTIVE_BYTES {
        return Err(Error::usage(format!("the objective must have 1 to {MAX_OBJECTIVE_BYTES} bytes"))
            .with_hint("put the details in a file, and name that"));
    }
    if new.max_rounds == Some(0)
        || new.max_credits.is_some_and(|most| most <= 0.0)
        || new.timeout.is_some_and(|most| most.as_secs() == 0)
    {
        return Err(Error::usage("a budget must be more than 0").with_hint("leave it out for the default"));
    }
    let _lock = session_store::lock(env, session)?;
    if let Some(open) = Goal::read(env, session)?.filter(|goal| goal.status.is_open()) {
        let message = format!("this session has a goal already: {}", text::one_line(&open.objective, 200));
        return Err(Error::new(ErrorKind::Busy, message).with_hint("complete or drop it first"));
    }
    let mut goal = Goal {
        session: session.to_owned(),
        objective: objective.to_owned(),
        status: Status::Active,
        stop_reason: None,
        check: new.check.map(str::to_owned),
        dir: env.cwd().to_owned(),
        rounds: 0,
        max_rounds: new.max_rounds.unwrap_or(context.settings.agent.goal_rounds.get().into()),
        max_credits: new.max_credits.or(context.settings.run.max_credits),
        max_seconds: new.timeout.map(|most| most.as_secs()),
        started_at: Timestamp::now(),
        transcript_start: 0,
        contract: None,
        judge_state: JudgeState::default(),
        evidence: None,
        other: Map::new(),
    };
    let (contract, first) = judging::pin(context, &goal, &new.terms)?;
    goal.contract = Some(contract);
    goal.start_budget(env);
    goal.save(env)?;
    goal.run(context).begin(
        objective,
        goal.budget(),
        goal.contract.as_ref().map(|contract| &contract.checks).filter(|checks| !checks.is_empty()),
        first.as_ref(),
    )?;
    record(context, &goal);
    Ok(goal)
}

/// Pauses or drops it.
pub(crate) fn set_aside(context: &Context, session: &str, status: Status) -> Result<Goal> {
    let goal = update(context, session, |goal| {
        goal.status = status;
        Ok(())
    })?;
    goal.run(context).end(Err(Stop::new(StopReason::Cancelled, goal.standing_in_words()))).map(|()| goal)
}

/// A spent budget starts anew, which only the user may ask for.
pub(crate) fn resume(context: &Context, session: &str, by_user: bool) -> Result<Goal> {
    update(context, session, |goal| {
        if let Some(spent) = goal.spent_budget(&context.env) {
            if !by_user {
                return Err(Error::usage(format!("the goal can't be resumed: {}", spent.detail))
                    .with_hint("only the user can renew it, with `$goal resume`"));
            }
            goal.start_budget(&context.env);
        }
        (goal.status, goal.stop_reason) = (Status::Active, None);
        goal.run(context).go_on()
    })
}

/// What the agent must know of an active goal, at its start and after compaction.
pub(crate) fn briefing(env: &Env, session: &str) -> Option<String> {
    let goal = Goal::read(env, session).ok()?.filter(|goal| goal.status == Status::Active)?;
    let check =
        goal.check.map(|check| format!("Its check: `{}`.", text::one_line(&check, BRIEFED_COLUMNS / 2)));
    Some(prompt!(
        "goal/briefing",
        objective = text::one_line(&goal.objective, BRIEFED_COLUMNS),
        check = check.unwrap_or_default()
    ))
}
