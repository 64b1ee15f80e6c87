//! A person's word on the planner's tasks, before any worker starts.

use crate::run::{ActiveRun, Stop, StopReason};
use crate::sys::{Cancel, Result};
use crate::tasks::TaskList;

/// Gives the plan as it is to be worked on, or `None` for a no.
pub(crate) type ReviewPlan<'a> = &'a dyn Fn(TaskList, &Cancel) -> Result<Option<TaskList>>;

pub(in crate::team) fn reviewed(
    run: &ActiveRun,
    plan: TaskList,
    review: Option<ReviewPlan>,
) -> Result<TaskList, Stop> {
    let Some(review) = review else { return Ok(plan) };
    if let Some(plan) = review(plan, &run.cancel)? {
        return Ok(plan);
    }
    run.update(|record| record.dismissed = true)?;
    Err(Stop::new(StopReason::Cancelled, "you said no to the plan, so no worker has started"))
}
