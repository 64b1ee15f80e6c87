//! Decides whether an agent with a goal may stop.

use super::{Goal, Status};
use crate::catalog::prompt;
use crate::config::Context;
use crate::notify;
use crate::run::Stop;
use crate::sys::{ErrorKind, Result, text};

#[derive(Debug)]
pub(crate) enum Verdict {
    Free,
    /// With what to tell the agent.
    Continue(String),
    /// The goal is unmet and holds the agent no longer. With what to tell the user.
    Stopped(String),
}

pub(crate) fn at_stop(context: &Context, session: &str) -> Result<Verdict> {
    let Some(goal) = Goal::read(&context.env, session)?.filter(|goal| goal.status == Status::Active) else {
        return Ok(Verdict::Free);
    };
    let checked = match goal.spent_budget(&context.env) {
        Some(spent) => Err(spent),
        None => match super::judging::check(context, &goal) {
            Err(error) if error.kind() == ErrorKind::Interrupted => return Err(error),
            other => other.map_err(Stop::from),
        },
    };

    // The user may have paused or dropped it while the check ran.
    let mut was_active = false;
    let updated = super::update(context, session, |goal| {
        was_active = goal.status == Status::Active;
        match &checked {
            _ if !was_active => {}
            Ok(_) => goal.rounds += 1,
            Err(stop) => (goal.status, goal.stop_reason) = (Status::Stopped, Some(stop.detail.clone())),
        }
        Ok(())
    });
    let goal = match updated {
        Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
        Ok(goal) if was_active => goal,
        _ => return Ok(Verdict::Free),
    };

    Ok(match checked {
        Ok(report) => {
            let news = goal.run(context).end_round("", &report, "")?.news;
            let check = if goal.check.is_some() && report.passed() {
                prompt!("goal/check-passes")
            } else {
                report.feedback()
            };
            Verdict::Continue(prompt!(
                "goal/continue",
                round = goal.rounds,
                rounds = goal.max_rounds,
                objective = goal.objective,
                check = format!("{check}\n\n{news}").trim()
            ))
        }
        Err(stop) => {
            let news = format!("{} ({})", text::one_line(&goal.objective, 300), stop.detail);
            goal.run(context).end(Err(stop))?;
            let mut notice = vec![format!("The goal is not complete: {news}. `$goal resume` continues it.")];
            notice.extend(notify::run_ended(context, "Goal stopped", &news, false));
            Verdict::Stopped(notice.join("\n"))
        }
    })
}
