//! How a list ended, with a line for each task.

use super::deadline::Deadline;
use super::plan::{Plan, Task};
use crate::run::{Done, Stop, StopReason};
use crate::sys::{Watch, text};

/// `obstacle` is what kept further tasks from starting.
pub(super) fn of(id: &str, plan: &Plan, obstacle: Option<Stop>) -> Result<Done, Stop> {
    let done = plan.tasks.iter().filter(|task| task.is_done()).count();
    let count = format!("{done} of {} done", text::count(plan.tasks.len(), "task"));
    let rows: Vec<_> = plan.tasks.iter().map(|task| format!("- {}", row(plan, task))).collect();
    let detail = format!("{count}\n{}", rows.join("\n"));
    if done == plan.tasks.len() {
        return Ok(Done::without_code(detail));
    }
    if let Some(mut stop) = obstacle {
        if plan.until.is_some_and(|until| Deadline(until).check().is_err()) {
            stop.hint = Some(format!("`omghc continue {id}` goes on without that limit"));
        }
        return Err(Stop { detail: format!("{}; {detail}", stop.detail), ..stop });
    }
    let has_failed = |task: &Task| {
        task.obstacle.is_some() || task.standing.is_some() && !task.is_done() && !task.has_asked()
    };
    let asking = plan.tasks.iter().filter(|task| task.has_asked()).find_map(|task| task.standing.as_ref());
    let reason =
        if plan.tasks.iter().any(has_failed) { StopReason::TasksFailed } else { StopReason::Blocked };
    let hint = asking.map(|standing| {
        format!("answer with `omghc tell {} \"…\"`, then `omghc continue {id}`", standing.run)
    });
    Err(Stop { hint, ..Stop::new(reason, detail) })
}

pub(super) fn row(plan: &Plan, task: &Task) -> String {
    format!("task {} ({}): {}", task.id, task.subject, result(plan, task))
}

fn result(plan: &Plan, task: &Task) -> String {
    if let Some(obstacle) = task.obstacle.as_ref().filter(|_| !task.is_done()) {
        return format!("can't start: {obstacle}");
    }
    let Some(standing) = &task.standing else {
        let awaited: Vec<_> = plan.awaited(task).map(|other| other.id.as_str()).collect();
        return match awaited.as_slice() {
            [] => "not started".to_owned(),
            ids => format!("waits for task {}", ids.join(", ")),
        };
    };
    let run = &standing.run;
    let place = standing.pull_request.as_ref().or(standing.branch.as_ref());
    match &standing.stop {
        None if standing.is_live => format!("{run} is running"),
        None => format!("{run} was killed"),
        Some(stop) if stop.reason == StopReason::Done => {
            let strength = standing.strength.as_ref().map(|strength| format!(" ({strength})"));
            let place = place.map_or("nothing was changed", String::as_str);
            format!("{run} is done{}: {place}", strength.unwrap_or_default())
        }
        Some(stop) => format!("{run} stopped as {}: {}", stop.reason, text::one_line(&stop.detail, 300)),
    }
}
