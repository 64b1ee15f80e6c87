//! Records a task and starts its worker.

use std::time::Duration;

use jiff::Timestamp;
use serde_json::{Map, json};

use super::task::{self, File};
use super::{Status, Task, news};
use crate::catalog::{Catalog, Role};
use crate::config::{Context, Permissions};
use crate::copilot::approvals::Approvals;
use crate::copilot::{Copilot, SessionId, Usage};
use crate::project::session_mode::{self, Mode};
use crate::project::trace;
use crate::sandbox;
use crate::sys::{Cancel, Env, Error, ErrorKind, IoContext, Lock, Result, fs, process, time};

const MOST_UNFINISHED: usize = 50;
const MAX_PROMPT_BYTES: usize = 200 << 10;
const KEPT_FOR: Duration = Duration::from_hours(24 * 14);

#[derive(Debug, Default)]
pub(crate) struct NewTask<'a> {
    pub(crate) prompt: &'a str,
    pub(crate) role: Option<&'a str>,
    pub(crate) model: Option<&'a str>,
    pub(crate) timeout: Option<Duration>,
    /// The Copilot session that hears of the result.
    pub(crate) caller: Option<&'a str>,
    /// The `__` session that hears of it.
    pub(crate) note_to: Option<&'a str>,
    pub(crate) by_agent: bool,
}

/// Returns once the worker runs. `warn` hears what the caller should know.
pub(crate) fn start(context: &Context, new: &NewTask, warn: &mut dyn FnMut(String)) -> Result<Task> {
    if super::is_inside_task(&context.env) {
        return Err(Error::usage("a background run can't start another").with_hint("do the work yourself"));
    }
    if new.prompt.trim().is_empty() || new.prompt.len() > MAX_PROMPT_BYTES {
        return Err(Error::usage(format!(
            "a background run needs a prompt of at most {} KB",
            MAX_PROMPT_BYTES >> 10
        )));
    }
    let timeout = new.timeout.unwrap_or(context.settings.agent.task_timeout);
    if timeout.is_zero() {
        return Err(Error::usage("the timeout must be more than 0"));
    }
    let context = &sandbox::unattended(context, None);
    let env = &context.env;
    let role = new.role.map(|role| Catalog::open(context).role(role, warn)).transpose()?;
    Copilot::find(context)?;
    let (permissions, limits) = allowance(context, new, role.as_ref(), warn);

    let (id, starting) = reserve(env)?;
    let task = Task {
        id,
        status: Status::Queued,
        role: new.role.map(str::to_owned),
        prompt: new.prompt.to_owned(),
        named_model: new.model.map(str::to_owned),
        model: context.choose_model(&Task::model_request(role.as_ref(), new.model)).model,
        permissions,
        limits,
        timeout_seconds: timeout.as_secs_f64(),
        dir: env.cwd().to_owned(),
        project: context.project.root.clone(),
        caller: new.caller.map(str::to_owned),
        note_to: new.note_to.map(str::to_owned),
        session: SessionId::fresh(),
        created_at: Timestamp::now(),
        ended_at: None,
        output: String::new(),
        error: None,
        notices: Vec::new(),
        changed_files: Vec::new(),
        usage: Usage::default(),
        other: Map::new(),
    };
    task.save(env)?;
    launch(env, id)?;
    news::await_result(env, &task)?;
    drop(starting);
    trace::record(
        context,
        "task.start",
        json!({ "id": id, "role": task.role, "prompt": task.prompt, "session": task.caller }),
    );
    Task::read(env, id)
}

/// Never more than the caller has, since nobody is there to approve what a task does.
fn allowance(
    context: &Context,
    new: &NewTask,
    role: Option<&Role>,
    warn: &mut dyn FnMut(String),
) -> (Permissions, Vec<String>) {
    let wanted =
        role.map_or(context.settings.permissions, |role| role.permissions(context.settings.permissions));
    if !new.by_agent {
        return (wanted, Vec::new());
    }
    let approvals = Approvals::of_session(&context.env, new.caller);
    let (allowed, why) = match approvals.unasked {
        _ if new.caller.is_some_and(|session| session_mode::read(&context.env, session) == Mode::Plan) => {
            (Permissions::ReadOnly, "this session is in plan mode")
        }
        Some(unasked) => (unasked, ""),
        None => (
            context.settings.agent.task_permissions,
            "this session asks before it acts; the user can change that with /allow-all or the setting agent.task_permissions",
        ),
    };
    if allowed == Permissions::ReadOnly && wanted > allowed {
        warn(format!("the background run can only read, because {why}"));
    }
    let permissions = wanted.min(allowed);
    (permissions, approvals.flags_for(permissions))
}

/// The next id, with a place in the queue. Old tasks are removed on the way.
fn reserve(env: &Env) -> Result<(u64, Lock)> {
    let root = task::root(env);
    let _lock = Lock::acquire(&root.join("ids.lock"))?;
    let ids = task::ids_in(&root)?;
    if ids.iter().filter(|id| task::is_alive(env, **id)).count() >= MOST_UNFINISHED {
        return Err(Error::new(
            ErrorKind::Busy,
            format!("{MOST_UNFINISHED} background runs are active or queued already"),
        )
        .with_hint("wait for some, or cancel them"));
    }
    let id = ids.last().map_or(1, |last| last + 1);
    // Its log holds the prompt, and so whatever was piped in.
    fs::create_private_dir(&root.join(id.to_string()))?;
    let starting = Lock::acquire(&task::file(env, id, File::StarterLock))?;
    fs::write(&task::place_in_queue(env, id), "")?;
    let is_old = |id: &u64| {
        Task::read(env, *id).is_ok_and(|old| {
            old.status.has_ended()
                && time::age(old.ended_at.unwrap_or(old.created_at), Timestamp::now()) > KEPT_FOR
        })
    };
    for old in ids.into_iter().take_while(is_old) {
        fs::remove_dir(&root.join(old.to_string()))?;
    }
    Ok((id, starting))
}

fn launch(env: &Env, id: u64) -> Result<()> {
    let mut command = process::omghc(env)?;
    command.args(["task-worker", &id.to_string()]);
    let mut worker = process::detach_tagged(command, &task::file(env, id, File::Log))?;
    while !Lock::is_held(&task::file(env, id, File::WorkerLock))
        && worker.try_wait().or_cannot("start", "the background run")?.is_none()
    {
        std::thread::sleep(Cancel::POLL / 10);
    }
    // An MCP server lives long, and would otherwise collect zombies.
    std::thread::spawn(move || worker.wait());
    Ok(())
}
