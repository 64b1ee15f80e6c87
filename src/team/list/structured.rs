//! JSON, TOML and YAML lists: an array of tasks, alone or under `tasks`.

use serde_json::{Value, json};

use super::{DEPENDENCY_FIELDS, TaskList, field_name, ids_in};
use crate::sys::{Error, Result};
use crate::team::store::{Status, Task};

/// `[ ] a task` and `[urgent] a task` are not JSON.
pub(super) fn looks_like_json(text: &str) -> bool {
    let start: String = text.chars().filter(|c| !c.is_whitespace()).take(3).collect();
    start == "[]" || ["{\"", "{}", "[{", "[\""].iter().any(|opening| start.starts_with(opening))
}

pub(super) fn looks_like_toml(text: &str) -> bool {
    let mut lines = text.lines().map(|line| line.replace(' ', "").to_lowercase());
    lines.any(|line| ["[[tasks]]", "[[task]]", "tasks=["].iter().any(|opening| line.starts_with(opening)))
}

pub(super) fn json(text: &str) -> Result<TaskList> {
    let options = jsonc_parser::ParseOptions::default();
    read(jsonc_parser::parse_to_serde_value(text, &options).map_err(Error::usage)?)
}

pub(super) fn toml(text: &str) -> Result<TaskList> {
    read(
        toml::from_str(text)
            .map_err(|cause| Error::usage(crate::config::describe_toml_error(text, &cause)))?,
    )
}

pub(super) fn yaml(text: &str) -> Result<TaskList> {
    read(serde_saphyr::from_str(text).map_err(Error::usage)?)
}

fn read(document: Value) -> Result<TaskList> {
    let mut list = TaskList::default();
    let mut items = None;
    match document {
        Value::Array(array) => items = Some(array),
        Value::Object(fields) => {
            for (key, value) in fields {
                match (field_name(&key).as_str(), value) {
                    ("tasks" | "task", Value::Array(array)) => items.get_or_insert_default().extend(array),
                    ("goal", Value::String(goal)) => list.goal = goal,
                    _ => list.warnings.push(format!("the task list's field `{key}` is ignored")),
                }
            }
        }
        _ => {}
    }
    let items = items.ok_or_else(|| Error::usage("expected a list of tasks, alone or under `tasks`"))?;
    for (index, item) in items.into_iter().enumerate() {
        let task = read_task(item, &mut list.warnings);
        list.push(task.map_err(|cause| Error::usage(format!("task {}: {cause}", index + 1)))?)?;
    }
    Ok(list)
}

fn read_task(item: Value, warnings: &mut Vec<String>) -> Result<Task, String> {
    let fields = match item {
        Value::String(subject) => return Ok(Task { subject, ..Task::default() }),
        Value::Object(fields) => fields,
        _ => return Err("expected a string or an object".to_owned()),
    };
    let mut task = Task::default();
    let mut texts = [const { Vec::new() }; 2];
    for (key, value) in fields.iter().filter(|(_, value)| !value.is_null()) {
        let word = |value: &Value| match value {
            Value::String(text) => Ok(text.trim().to_owned()),
            Value::Number(_) | Value::Bool(_) => Ok(value.to_string().trim_end_matches(".0").to_owned()),
            _ => Err(format!("`{key}` must be text")),
        };
        let words = || {
            value
                .as_array()
                .map_or(std::slice::from_ref(value), Vec::as_slice)
                .iter()
                .map(word)
                .collect::<Result<Vec<_>, _>>()
        };
        match field_name(key).as_str() {
            "id" => task.id = word(value)?,
            "subject" | "title" | "name" | "task" => texts[0].push(word(value)?),
            "description" | "details" | "detail" | "body" | "prompt" => texts[1].extend(words()?),
            "role" => task.role = Some(word(value)?).filter(|role| !role.is_empty()),
            "files" => task.files = words()?,
            "done" | "completed" | "status" => match word(value)?.to_lowercase().as_str() {
                "true" | "yes" | "1" | "done" | "completed" => task.status = Status::Completed,
                "false" | "no" | "0" | "" | "pending" | "todo" | "open" | "claimed" | "in_progress"
                | "failed" => {}
                other => return Err(format!("`{key}` is {other:?}, which is neither done nor pending")),
            },
            name if DEPENDENCY_FIELDS.contains(&name) || ["after", "needs"].contains(&name) => {
                task.depends_on.extend(if value.is_array() { words()? } else { ids_in(&word(value)?) });
            }
            _ => {
                let warning = format!("the tasks' field `{key}` is ignored");
                if !warnings.contains(&warning) {
                    warnings.push(warning);
                }
            }
        }
    }
    let text = texts.concat().join("\n");
    let (subject, description) = text.trim().split_once('\n').unwrap_or((text.trim(), ""));
    Ok(Task { subject: subject.to_owned(), description: description.trim().to_owned(), ..task })
}

pub(super) fn write(list: &TaskList) -> String {
    let table = |task: &Task| {
        json!({
            "id": task.id,
            "subject": task.subject,
            "description": task.description,
            "role": task.role.clone().unwrap_or_default(),
            "files": task.files,
            "depends_on": task.depends_on,
        })
    };
    let document = json!({ "goal": list.goal, "tasks": list.tasks.iter().map(table).collect::<Vec<_>>() });
    toml::to_string(&document).expect("strings and lists are TOML")
}
