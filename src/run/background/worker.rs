//! The detached process that waits its turn and then runs one task.

use std::time::Duration;

use jiff::Timestamp;
use serde_json::json;

use super::task::{self, File};
use super::{INSIDE_TASK, Status, TASK_CALLER, Task, news};
use crate::catalog::{Catalog, prompt};
use crate::config::{Context, Permissions};
use crate::copilot::{Driver, Event};
use crate::project::trace;
use crate::run::{ActiveRun, Budget, Done, Inbox, RunEvent, RunOptions, Sink, Stop, StopReason, Summary};
use crate::session;
use crate::sys::{Cancel, Error, ErrorKind, Lock, Result, fs, text, time};

const MAX_OUTPUT_BYTES: usize = 1 << 20;
const MOST_NOTICES: usize = 20;

/// Takes up a task that has ended unfinished, with new terms.
pub(crate) fn reopen<'a>(
    context: &'a Context,
    id: u64,
    terms: &RunOptions,
    sink: Sink<'a>,
) -> Result<(ActiveRun<'a>, Task)> {
    let mut task = Task::read(&context.env, id)?;
    let run = ActiveRun::resume(context, &task.record(&context.env)?, terms.budget.budget(), sink)?;
    task.named_model = terms.model.model.clone().or(task.named_model);
    task.timeout_seconds = terms.budget.timeout.map_or(task.timeout_seconds, |limit| limit.as_secs_f64());
    (task.status, task.ended_at, task.error) = (Status::Queued, None, None);
    task.save(&context.env).map(|()| (run, task))
}

/// With `resumed`, it goes on in its session.
pub(crate) fn work(context: &Context, id: u64, resumed: Option<&RunOptions>, sink: Sink) -> Result<Summary> {
    let env = &context.env;
    let (run, mut task) = match (resumed, Task::read(env, id)?) {
        (Some(terms), _) => reopen(context, id, terms, sink)?,
        (None, task) if task.status == Status::Queued => {
            (ActiveRun::take_up(context, &task.record(env)?, Budget::default(), sink)?, task)
        }
        (None, _) => {
            return Err(Error::new(ErrorKind::Busy, format!("background run {id} has been started already")));
        }
    };
    let _working = Lock::acquire(&task::file(env, id, File::WorkerLock))?;
    run.announce();

    let ending =
        take_slot(context, id, &run.cancel).map_err(Stop::from).and_then(|_slot| converse(&run, &mut task));
    let summary = run.finish(ending.map(|()| Done::without_code("the agent has answered")));
    (task.status, task.error) = match summary.stop_reason {
        StopReason::Done => (Status::Done, None),
        StopReason::Cancelled | StopReason::Interrupted => (Status::Cancelled, None),
        StopReason::Timeout => {
            (Status::TimedOut, Some(format!("it was stopped after {}", time::brief(timeout(&task)))))
        }
        _ => (
            Status::Failed,
            Some(
                summary.hint.iter().fold(summary.detail.clone(), |detail, hint| format!("{detail} ({hint})")),
            ),
        ),
    };
    task.ended_at = Some(Timestamp::now());
    task.save(env)?;
    let fields = json!({ "id": id, "status": task.status, "error": task.error, "session": task.caller });
    trace::record(context, "task.end", fields);
    if let Some(name) = task.note_to.as_ref().filter(|_| task.status != Status::Cancelled) {
        session::leave_note(
            context,
            name,
            &prompt!("run/in-project", project = task.project.display(), note = news::report(&task)),
        )?;
    }
    Ok(summary)
}

fn timeout(task: &Task) -> Duration {
    Duration::try_from_secs_f64(task.timeout_seconds).unwrap_or_default()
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
    fs::remove(&task::place_in_queue(env, id)).and(slot)
}

/// A message that comes while the agent works is given one more turn.
fn converse(run: &ActiveRun, task: &mut Task) -> Result<(), Stop> {
    let (context, env) = (run.context, &run.context.env);
    task.status = Status::Running;
    task.save(env)?;
    let role = task.role.as_ref().map(|role| Catalog::open(context).role(role, &mut drop)).transpose()?;
    let mut turn =
        run.new_turn(Driver::Task, &Task::model_request(role.as_ref(), task.named_model.as_deref()));
    turn.session = task.session;
    turn.permissions = turn.permissions.min(task.permissions);
    turn.extra_args.clone_from(&task.limits);
    turn.vars.push((INSIDE_TASK, task.id.to_string()));
    turn.vars.extend(task.caller.clone().map(|caller| (TASK_CALLER, caller)));

    let mut prompt = prompt!(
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

    prompt = format!("{prompt}\n\n{}", Inbox(run).hear()?);
    while !prompt.is_empty() {
        let round = run.next_round()?;
        run.update(|record| record.spent.iterations = round)?;
        let outcome =
            run.supervise(Some(timeout(task)), &turn, None, prompt.trim_end(), &run.cancel, &mut |event| {
                run.relay(&event);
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
        task.model = outcome.model;
        task.changed_files.retain(|file| !outcome.changed_files.contains(file));
        task.changed_files.extend(outcome.changed_files);
        prompt = Inbox(run).news()?;
    }
    run.emit(&RunEvent::Answer { text: task.output.clone() });
    Ok(())
}
