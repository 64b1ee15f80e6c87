//! Background tasks: a role in a Copilot process of its own, run by a detached omghc.

mod news;
mod start;
mod task;
mod worker;

pub(crate) use news::{mark_heard, take_news};
pub(crate) use start::{NewTask, start};
pub(crate) use task::{Status, Task};
pub(crate) use worker::{reopen, work};

use crate::sys::{Cancel, Env, Result, fs, process, time};

/// Set for a task's Copilot, and so for all that it starts.
const INSIDE_TASK: &str = "OMGHC_TASK";

/// The session that a task works for, in that task's Copilot.
pub(crate) const TASK_CALLER: &str = "OMGHC_TASK_CALLER";

pub(crate) fn is_inside_task(env: &Env) -> bool {
    env.var(INSIDE_TASK).is_some()
}

/// Oldest first, and a warning for each record that can't be read.
pub(crate) fn list(env: &Env, wanted: impl Fn(&Task) -> bool) -> Result<(Vec<Task>, Vec<String>)> {
    let (mut tasks, mut warnings) = (Vec::new(), Vec::new());
    for id in task::ids_in(&task::root(env))? {
        match Task::read(env, id) {
            Ok(task) => tasks.extend(Some(task).filter(&wanted)),
            Err(error) if error.kind() == crate::sys::ErrorKind::NotFound => {}
            Err(error) => warnings.push(error.to_string()),
        }
    }
    Ok((tasks, warnings))
}

pub(crate) fn wait(env: &Env, id: u64, cancel: &Cancel) -> Result<Task> {
    while task::is_alive(env, id) {
        cancel.sleep(Cancel::POLL)?;
    }
    Task::read(env, id)
}

/// Stops those that have not ended, with all that they started, and gives them as they are then.
pub(crate) fn cancel(env: &Env, tasks: &[Task]) -> Result<Vec<Task>> {
    let unfinished = || tasks.iter().filter(|task| !task.status.has_ended());
    for task in unfinished() {
        fs::write(&task::file(env, task.id, task::File::Cancel), "")?;
    }
    let patience = Cancel::default().or_after(Some(time::SECOND * 30));
    let ended = unfinished().map(|task| wait(env, task.id, &patience)).collect();
    // A worker that was killed could not stop them itself.
    for task in tasks.iter().filter(|task| task.status == Status::Failed && task.ended_at.is_none()) {
        process::stop_tagged(&task.record(env)?.owner());
    }
    ended
}
