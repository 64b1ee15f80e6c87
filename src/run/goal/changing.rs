//! Changing a session's goal.

use serde_json::json;

use super::record::Goal;
use crate::config::Context;
use crate::project::{session_store, trace};
use crate::sys::{Env, Error, Result};

pub(super) fn open(env: &Env, session: &str) -> Result<Goal> {
    let goal = Goal::read(env, session)?.filter(|goal| goal.status.is_open());
    goal.ok_or_else(|| Error::not_found("this session has no open goal").with_hint("create one first"))
}

pub(super) fn update(
    context: &Context,
    session: &str,
    change: impl FnOnce(&mut Goal) -> Result<()>,
) -> Result<Goal> {
    open(&context.env, session)?;
    let _lock = session_store::lock(&context.env, session)?;
    let mut goal = open(&context.env, session)?;
    change(&mut goal)?;
    goal.save(&context.env)?;
    record(context, &goal);
    Ok(goal)
}

pub(super) fn record(context: &Context, goal: &Goal) {
    let fields = json!({ "status": goal.status, "round": goal.rounds, "objective": goal.objective, "reason": goal.stop_reason, "session": goal.session });
    trace::record(context, "goal", fields);
}
