use serde_json::{Map, Value, json};

use super::Input;
use super::answer::{Answer, Failure};
use crate::sys::Error;
use crate::team::store::{Status, Task, Team};

pub(super) fn create(team: &Team, input: &Input) -> Answer {
    let task = Task {
        subject: input.text("subject")?,
        description: input.optional("description")?.unwrap_or_default(),
        owner: input.optional("owner")?.unwrap_or_default(),
        depends_on: input.optional("depends_on")?.unwrap_or_default(),
        role: input.optional("role")?,
        files: input.optional("files")?.unwrap_or_default(),
        ..Task::default()
    };
    Ok(json!({ "task": team.lock_tasks()?.create(task)? }))
}

pub(super) fn read(team: &Team, input: &Input) -> Answer {
    Ok(json!({ "task": team.existing_task(&input.text("task_id")?)? }))
}

pub(super) fn list(team: &Team, _: &Input) -> Answer {
    let (mut tasks, mut unreadable) = (Vec::new(), Vec::new());
    for task in team.tasks()? {
        match task {
            Ok(task) => tasks.push(task),
            Err(error) => unreadable.push(error.to_string()),
        }
    }
    let mut data = json!({ "count": tasks.len(), "tasks": tasks });
    if !unreadable.is_empty() {
        data["unreadable"] = unreadable.into();
    }
    Ok(data)
}

pub(super) fn update(team: &Team, input: &Input) -> Answer {
    let mut updates: Map<String, Value> = input.required("updates")?;
    updates.retain(|key, _| !["id", "team_name", "version"].contains(&key.as_str()));
    let task = change(team, input, |task| {
        let mut fields = json!(task);
        for (key, value) in updates {
            fields[key] = value;
        }
        let merged: Task =
            serde_json::from_value(fields).map_err(|cause| Error::usage(format!("updates: {cause}")))?;
        if merged.depends_on != task.depends_on {
            let mut all: Vec<_> = team.tasks()?.flatten().filter(|other| other.id != task.id).collect();
            all.push(merged.clone());
            crate::tasks::levels(all.iter().map(Task::node))?;
        }
        *task = merged;
        Ok(())
    })?;
    Ok(json!({ "task": task }))
}

pub(super) fn claim(team: &Team, input: &Input) -> Answer {
    let worker = input.worker("worker")?;
    let expected: u64 = input.required("expected_version")?;
    let task = change(team, input, |task| {
        if task.version != expected {
            return Err(Failure::refusal(
                "stale_version",
                &format!("expected {expected}, found {}", task.version),
            ));
        }
        refuse_if_terminal(task)?;
        if !task.owner.is_empty() && task.owner != worker {
            return Err(Failure::refusal("claim_conflict", &format!("owned by {}", task.owner)));
        }
        for id in &task.depends_on {
            if team.task(id)?.is_none_or(|dependency| dependency.status != Status::Completed) {
                return Err(Failure::refusal("blocked_dependency", &format!("task {id} is not completed")));
            }
        }
        task.claim(&worker, Status::Claimed);
        Ok(())
    })?;
    Ok(json!({ "task": task, "claim_token": task.claim_token }))
}

pub(super) fn transition(team: &Team, input: &Input) -> Answer {
    let (from, to): (Status, Status) = (input.required("from")?, input.required("to")?);
    let token = input.text("claim_token")?;
    let task = change(team, input, |task| {
        if task.status != from {
            let detail = format!("current status is {}, expected {}", task.status.name(), from.name());
            return Err(Failure::refusal("invalid_transition", &detail));
        }
        check_token(task, &token)?;
        task.status = to;
        task.claim_token.take_if(|_| to.is_terminal());
        Ok(())
    })?;
    Ok(json!({ "task": task }))
}

pub(super) fn release(team: &Team, input: &Input) -> Answer {
    let (worker, token) = (input.worker("worker")?, input.text("claim_token")?);
    let task = change(team, input, |task| {
        refuse_if_terminal(task)?;
        check_token(task, &token)?;
        if task.owner != worker {
            return Err(Failure::refusal("claim_conflict", &format!("owned by {}", task.owner)));
        }
        task.release();
        Ok(())
    })?;
    Ok(json!({ "task": task }))
}

fn change(
    team: &Team,
    input: &Input,
    change: impl FnOnce(&mut Task) -> Result<(), Failure>,
) -> Result<Task, Failure> {
    let id = input.text("task_id")?;
    if !team.exists() {
        // Taking the lock would create the team's folder.
        team.existing_task(&id)?;
    }
    let tasks = team.lock_tasks()?;
    let mut task = team.existing_task(&id)?;
    change(&mut task)?;
    tasks.save(&mut task)?;
    Ok(task)
}

fn refuse_if_terminal(task: &Task) -> Result<(), Failure> {
    if task.status.is_terminal() {
        Err(Failure::refusal("already_terminal", task.status.name()))
    } else {
        Ok(())
    }
}

fn check_token(task: &Task, token: &str) -> Result<(), Failure> {
    if task.claim_token.as_deref() == Some(token) {
        Ok(())
    } else {
        Err(Failure::refusal("claim_token_mismatch", ""))
    }
}
