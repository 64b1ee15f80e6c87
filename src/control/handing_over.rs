//! A new run for what a Copilot session, or oh-my-ghcopilot, left unfinished.

use serde_json::{Value, json};

use crate::config::Context;
use crate::project::modes::{self, hints};
use crate::run::goal::{self, Goal};
use crate::run::{ActiveRun, Record, RunOptions};
use crate::sys::{Error, Result};
use crate::verify::{Checks, Handover};
use crate::workflow::{Prepared, Request, WorkflowSpec};

/// A mode or a goal, which ends when its new run is recorded.
pub(crate) struct Predecessor {
    mode: String,
    session: String,
    handover: Handover,
    /// Messages from `omghc tell`.
    told: Vec<String>,
}

impl Predecessor {
    pub(super) fn retire(&self, run: &ActiveRun) -> Result<()> {
        let (context, record) = (run.context, run.record());
        self.handover.complete(&run.folder)?;
        self.told.iter().try_for_each(|message| record.tell(message))?;
        if self.mode == "goal" {
            return goal::set_aside(context, &self.session, goal::Status::Dropped).map(drop);
        }
        hints::clear(&context.project, &self.mode)?;
        modes::write(&context.project, &self.mode, json!({ "active": false }), None).map(drop)
    }

    fn succeed(
        self,
        context: &Context,
        spec: &WorkflowSpec,
        task: &str,
        terms: &RunOptions,
    ) -> Result<(Prepared, Self)> {
        let request = Request {
            task: task.to_owned(),
            terms: terms.clone(),
            inherited: self.handover.contract()?,
            ..Request::default()
        };
        Ok((request.prepare(context, spec)?, self))
    }
}

pub(super) fn of_goal(
    context: &Context,
    goal: &Goal,
    record: &Record,
    terms: &RunOptions,
) -> Result<(Prepared, Predecessor)> {
    let mut terms = terms.clone();
    if terms.checks.verify.is_empty() {
        terms.checks.verify.extend(goal.check.clone());
    }
    let handover = goal::hand_over(context, goal)?;
    let predecessor = Predecessor {
        mode: record.mode.clone(),
        session: goal.session.clone(),
        handover,
        told: record.told()?,
    };
    predecessor.succeed(
        context,
        WorkflowSpec::find("ralph").expect("the table has it"),
        &goal.objective,
        &terms,
    )
}

/// `known` is the mode's state and its hint's. A hint's own command is never run.
pub(super) fn of_mode(
    context: &Context,
    mode: &str,
    session: &str,
    known: &Value,
    terms: &RunOptions,
) -> Result<(Prepared, Predecessor)> {
    let unknown = || {
        Error::not_found(format!("the saved {mode} session does not record its task")).with_hint(format!(
            "start it again with its task, and remove the saved one with `omghc continue --clear --mode {mode}`"
        ))
    };
    let spec = WorkflowSpec::find(mode).ok_or_else(unknown)?;
    let task = known["task_description"].as_str().or(spec.default_task).ok_or_else(unknown)?;
    // A hint may come from a cloned repository, so checks that only it names must be typed again.
    let hinted: Vec<_> = known["verify"].as_array().into_iter().flatten().filter_map(Value::as_str).collect();
    if !hinted.is_empty()
        && terms.checks.verify.is_empty()
        && let own = Checks::resolve(context, &[], spec.purpose).commands
        && !hinted.iter().all(|hinted| own.iter().any(|own| own == hinted))
    {
        let flags = shell_words::join(hinted.into_iter().flat_map(|command| ["--verify", command]));
        return Err(Error::usage(format!(
            "that {mode} had its own checks, and omghc never runs commands from a resume file"
        ))
        .with_hint(format!("if they are yours, run: omghc continue {flags}")));
    }
    let stored = crate::run::in_session::InSession { context, session, mode }.stored()?;
    let told = stored.map(|record| record.told()).transpose()?.unwrap_or_default();
    let predecessor = Predecessor {
        mode: mode.to_owned(),
        session: session.to_owned(),
        handover: Handover::of(context, session, mode),
        told,
    };
    predecessor.succeed(context, spec, task, terms)
}
