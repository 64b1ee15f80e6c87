//! The detached process that waits its turn and then runs one task.

use std::path::PathBuf;
use std::time::Duration;

use jiff::Timestamp;
use serde_json::json;

use super::task::{self, File};
use super::{INSIDE_TASK, Status, TASK_CALLER, Task, news, start};
use crate::catalog::{Catalog, prompt};
use crate::config::{Context, Permissions};
use crate::copilot::{Copilot, Driver, Event, Turn};
use crate::project::trace;
use crate::session;
use crate::sys::{Cancel, Env, Error, ErrorKind, Lock, Result, fs, process, text, time};

const MAX_OUTPUT_BYTES: usize = 1 << 20;
const MOST_NOTICES: usize = 20;

pub(crate) fn work(context: &Context, id: u64) -> Result<()> {
    let env = &context.env;
    let lock = Lock::try_acquire(&task::file(env, id, File::WorkerLock))?;
    let mut task = Task::read(env, id)?;
    if lock.is_none() || task.status != Status::Queued {
        return Err(Error::new(ErrorKind::Busy, format!("task {id} has been started already")));
    }
    let cancel = context.cancel.or_file(task::file(env, id, File::Cancel));
    let ended = take_slot(context, id, &cancel).and_then(|_slot| {
        let ended = run(context, &mut task, &cancel);
        process::stop_tagged(&task.owner());
        ended
    });

    (task.status, task.error) = match ended {
        Ok(()) => (Status::Done, None),
        Err(error) if error.kind() == ErrorKind::Interrupted => (Status::Cancelled, None),
        Err(error) if error.kind() == ErrorKind::Timeout => {
            (Status::TimedOut, Some(format!("it was stopped after {}", time::brief(timeout(&task)))))
        }
        Err(error) => {
            (Status::Failed, Some(error.hint().map_or(error.to_string(), |hint| format!("{error} ({hint})"))))
        }
    };
    task.ended_at = Some(Timestamp::now());
    task.save(env)?;
    trace::record(
        &context.project,
        "task.end",
        json!({ "id": id, "status": task.status, "error": task.error, "session": task.caller }),
    );
    match task.note_to.as_ref().filter(|_| task.status != Status::Cancelled) {
        Some(name) => session::leave_note(context, name, &news::report(&task)),
        None => Ok(()),
    }
}

fn timeout(task: &Task) -> Duration {
    Duration::try_from_secs_f64(task.timeout_seconds).unwrap_or_default()
}

pub(super) fn place_in_queue(env: &Env, id: u64) -> PathBuf {
    task::root(env).join("queue").join(id.to_string())
}

/// Waits until no older task is waiting and one of the slots is free.
fn take_slot(context: &Context, id: u64, cancel: &Cancel) -> Result<Lock> {
    let (env, root) = (&context.env, task::root(&context.env));
    let wait = || loop {
        let waiting = task::ids_in(&root.join("queue"))?;
        if !waiting.into_iter().take_while(|other| *other < id).any(|older| task::is_alive(env, older)) {
            for slot in 0..context.settings.agent.tasks_at_once.get() {
                if let Some(lock) = Lock::try_acquire(&root.join(format!("slots/{slot}.lock")))? {
                    return Ok(lock);
                }
            }
        }
        cancel.sleep(Cancel::POLL * 2)?;
    };
    let slot = wait();
    fs::remove(&place_in_queue(env, id)).and(slot)
}

fn run(context: &Context, task: &mut Task, cancel: &Cancel) -> Result<()> {
    let env = &context.env;
    task.status = Status::Running;
    task.save(env)?;
    let role = task.role.as_ref().map(|role| Catalog::open(context).role(role, &mut drop)).transpose()?;
    let mut turn =
        Turn::new(context, Driver::Task, &start::model_request(role.as_ref(), task.named_model.as_deref()));
    turn.session = task.session;
    turn.permissions = turn.permissions.min(task.permissions);
    turn.extra_args.clone_from(&task.limits);
    turn.vars.push((INSIDE_TASK, task.id.to_string()));
    turn.vars.extend(task.caller.clone().map(|caller| (TASK_CALLER, caller)));
    turn.owner = Some(task.owner());
    let prompt = prompt!(
        "task/start",
        time = time::brief(timeout(task)),
        limits = if turn.permissions == Permissions::ReadOnly {
            prompt!("task/read-only")
        } else {
            prompt!("task/may-edit")
        },
        work = role.map_or_else(
            || task.prompt.clone(),
            |role| role.entry.render(&prompt!("task/for-role", prompt = task.prompt))
        ),
    );

    let outcome =
        Copilot::find(context)?.run(&turn, &prompt, &cancel.or_after(Some(timeout(task))), &mut |event| {
            match event {
                Event::Message(message) => task.output = text::abridge(&message, MAX_OUTPUT_BYTES),
                Event::Notice(notice) if task.notices.len() < MOST_NOTICES => task.notices.push(notice),
                Event::Spent(usage) => task.usage += usage,
                _ => return,
            }
            // Only progress would be lost: the last save is checked.
            let _ = task.save(env);
        })?;
    task.output = text::abridge(&outcome.answer, MAX_OUTPUT_BYTES);
    (task.model, task.changed_files) = (outcome.model, outcome.changed_files);
    Ok(())
}
