use jiff::Timestamp;
use serde_json::{Value, json};

use crate::ops::Kind::{Switch, Text, Words};
use crate::ops::{Area, Call, Envelope, Operation, Param, Reply};
use crate::run::background::{self, NewTask, Status, Task};
use crate::sys::{Error, ErrorKind, Result, text, time};

const MOST_LISTED: usize = 50;
const ID: Param = Param::required("id", Text, "The run's number");
const NEW_TASK: &[Param] = &[
    Param::required("prompt", Words, "The task, with all that the agent needs to know"),
    Param::flag("role", Text, "The role that does it, such as explore or executor"),
    Param::flag("model", Text, "A model in place of the role's").unlisted(),
    Param::flag("timeout", Text, "The time that it may take once it runs, such as 10m"),
    Param::flag("no_sandbox", Switch, "Give the agent all your rights").unlisted(),
];

pub(super) static AREA: Area = Area {
    name: "task",
    about: "Give a task to an agent in the background",
    description: include_str!("../../../prompts/texts/tools/task.md"),
    envelope: Envelope::Summary,
    is_offered: |context| context.settings.agent.task && !background::is_inside_task(&context.env),
    operations: &[
        Operation::writes("start", "Start a background run and return at once", start).taking(NEW_TASK),
        Operation::writes("run", "Start a background run and wait for its answer", run).taking(NEW_TASK),
        Operation::reads("output", "Show a background run's answer, or its last message so far", output)
            .taking(&[ID, Param::flag("wait", Switch, "Wait for its end")]),
        Operation::reads("list", "List the project's background runs, or the agent's own", list),
        Operation::writes("cancel", "Stop a background run", cancel).taking(&[Param::required(
            "id",
            Text,
            "The run's number, or `all`",
        )]),
    ],
};

fn fields(task: &Task) -> Value {
    json!({
        "id": task.id.to_string(), "status": task.status, "role": task.role, "model": task.model,
        "permissions": task.permissions, "prompt": text::one_line(&task.prompt, 200),
        "created_at": task.created_at, "ended_at": task.ended_at,
    })
}

fn standing(task: &Task) -> String {
    let why = task.error.as_ref().map(|error| format!(": {error}")).unwrap_or_default();
    let verb = if matches!(task.status, Status::Failed | Status::TimedOut) { "has" } else { "is" };
    format!("Background {} {verb} {}{why}", task.label(), task.status.name().replace('-', " "))
}

fn result(call: &Call, task: &Task) -> Result<Reply> {
    if call.caller.is_agent() && task.caller == call.caller.session {
        background::mark_heard(&call.context.env, task)?;
    }
    let mut data = fields(task);
    data["output"] = task.output.as_str().into();
    data["changed_files"] = task.changed_files.iter().map(|file| file.to_string_lossy()).collect();
    data["usage"] = json!(task.usage);
    data["session"] = json!(task.session);
    let partial = (task.status != Status::Done && !task.output.is_empty())
        .then(|| format!("this is only its last message. {}", standing(task)));
    Ok(Reply::new(standing(task))
        .data(data)
        .text(&task.output)
        .warnings(task.notices.clone())
        .warnings(partial))
}

fn launch(call: &Call, note_to: Option<&str>) -> Result<(Task, Vec<String>)> {
    let new = NewTask {
        prompt: call.text("prompt"),
        role: call.filled("role"),
        model: call.filled("model"),
        timeout: call.duration("timeout")?,
        caller: call.caller.session.as_deref(),
        note_to,
        by_agent: call.caller.is_agent(),
    };
    let mut warnings = Vec::new();
    let is_waived = call.switch("no_sandbox") == Some(true);
    if is_waived && call.caller.is_agent() {
        return Err(Error::usage("only the user can start a background run outside the sandbox"));
    }
    let context = call.context.with_sandbox(is_waived.then_some(false));
    Ok((background::start(&context, &new, &mut |warning| warnings.push(warning))?, warnings))
}

fn start(call: &Call) -> Result<Reply> {
    let (task, warnings) = launch(call, call.caller.session_name.as_deref())?;
    let next = if call.caller.is_agent() {
        "You will be told its result".to_owned()
    } else {
        format!("`omghc task output {} --wait` gives its answer", task.id)
    };
    Ok(Reply::new(format!("Started background {} on {}. {next}", task.label(), task.model))
        .data(fields(&task))
        .warnings(warnings))
}

fn run(call: &Call) -> Result<Reply> {
    let env = &call.context.env;
    let (task, warnings) = launch(call, None)?;
    let task = background::wait(env, task.id, &call.context.cancel)
        .inspect_err(|_| drop(background::cancel(env, &[task])))?;
    let reply = result(call, &task)?.warnings(warnings);
    let kind = match task.status {
        Status::Done => return Ok(reply),
        Status::TimedOut => ErrorKind::Timeout,
        _ => ErrorKind::Model,
    };
    Err(Error::new(kind, standing(&task))
        .with_hint(format!("`omghc task output {}` gives what it said", task.id)))
}

/// An agent sees the tasks of its project, and the user any.
fn named(call: &Call) -> Result<Task> {
    let id = call.text("id").trim();
    let not_a_number = |_| {
        Error::usage(format!("{id:?} is not a background run's number"))
            .with_hint("`omghc task list` shows them")
    };
    let task = Task::read(&call.context.env, id.parse().map_err(not_a_number)?)?;
    if call.caller.is_agent() && task.project != call.project().root {
        return Err(Error::not_found(format!("background run {id} belongs to another project")));
    }
    Ok(task)
}

fn is_callers(call: &Call, task: &Task) -> bool {
    match &call.caller.session {
        None => task.project == call.project().root && (task.caller.is_none() || !call.caller.is_agent()),
        session => task.caller == *session,
    }
}

fn output(call: &Call) -> Result<Reply> {
    let task = named(call)?;
    if call.switch("wait") == Some(true) {
        return result(call, &background::wait(&call.context.env, task.id, &call.context.cancel)?);
    }
    result(call, &task)
}

fn list(call: &Call) -> Result<Reply> {
    let (tasks, warnings) = background::list(&call.context.env, |task| is_callers(call, task))?;
    let unfinished = tasks.iter().filter(|task| !task.status.has_ended()).count();
    let shown = &tasks[tasks.len().saturating_sub(MOST_LISTED)..];
    let row = |task: &Task| {
        let age = format!("{} ago", time::brief(time::age(task.created_at, Timestamp::now())));
        [
            task.id.to_string(),
            task.status.name().to_owned(),
            task.role.clone().unwrap_or_default(),
            age,
            text::one_line(&task.prompt, 200),
        ]
    };
    let summary = format!("{}, {unfinished} unfinished", text::count(tasks.len(), "background run"));
    let data = json!({ "tasks": shown.iter().rev().map(fields).collect::<Vec<_>>() });
    Ok(Reply::new(summary).data(data).table(shown.iter().map(row)).warnings(warnings))
}

fn cancel(call: &Call) -> Result<Reply> {
    let env = &call.context.env;
    let tasks = if call.text("id") == "all" {
        background::list(env, |task| is_callers(call, task))?.0
    } else {
        vec![named(call)?]
    };
    if call.caller.is_agent() && !tasks.iter().all(|task| is_callers(call, task)) {
        return Err(Error::usage("that background run was started by somebody else")
            .with_hint("ask the user to cancel it"));
    }
    let mut stopped = background::cancel(env, &tasks)?;
    stopped.retain(|task| task.status == Status::Cancelled);
    for task in stopped.iter().filter(|_| call.caller.is_agent()) {
        background::mark_heard(env, task)?;
    }
    let summary = match tasks.as_slice() {
        [task] => standing(&Task::read(env, task.id)?),
        _ => format!("Cancelled {}", text::count(stopped.len(), "background run")),
    };
    Ok(Reply::new(summary)
        .data(json!({ "cancelled": stopped.iter().map(|task| task.id.to_string()).collect::<Vec<_>>() })))
}
