//! JSON, TOML and YAML lists: omghc's own, task-master's, Ralph's and ralphy's.

use serde_json::{Map, Value, json};

use super::fields::{DEPENDENCY_FIELDS, field_name, ids_in, state};
use super::syntax::Syntax;
use super::ticks::Place;
use super::{Form, Item, TaskList};
use crate::sys::{Error, Result, text};

/// `tag` picks one of task-master's lists.
pub(super) fn parse(syntax: Syntax, text: &str, tag: Option<&str>) -> Result<TaskList> {
    let document: Value = match syntax {
        Syntax::Json => jsonc_parser::parse_to_serde_value(text, &jsonc_parser::ParseOptions::default())
            .map_err(|cause| refusal(text, &cause))?,
        Syntax::Toml => toml::from_str(text)
            .map_err(|cause| Error::usage(crate::config::describe_toml_error(text, &cause)))?,
        Syntax::Yaml => serde_saphyr::from_str(text).map_err(|cause| refusal(text, &cause))?,
    };
    let mut list = TaskList::default();
    let (path, tasks) = find_tasks(&document, tag, &mut list.warnings)
        .ok_or_else(|| Error::usage("expected a list of tasks, alone or directly under `tasks` or `stories`, with no sections by name"))?;
    TaskList::check_length(tasks.len())?;
    let has = |names: &[&str]| {
        tasks
            .iter()
            .filter_map(Value::as_object)
            .flat_map(Map::keys)
            .any(|key| names.contains(&&*field_name(key)))
    };
    list.form = match path.first() {
        _ if path.len() == 2 || has(&["subtasks", "teststrategy"]) => Form::TaskMaster,
        _ if has(&["parallelgroup"]) => Form::Ralphy,
        key if has(&["passes"]) || key.is_some_and(|key| field_name(key).ends_with("stories")) => Form::Prd,
        _ => Form::Structured,
    };
    for (key, value) in
        document.as_object().into_iter().flatten().filter(|(key, _)| path.first() != Some(key))
    {
        match (field_name(key).as_str(), value.as_str()) {
            ("goal", Some(goal)) => list.goal = text::paragraphs(&[&list.goal, goal]),
            ("project" | "description", Some(goal)) if list.form == Form::Prd => {
                list.goal = text::paragraphs(&[&list.goal, goal]);
            }
            _ if list.form.is_own() => {
                list.warnings.push(format!("the task list's field `{key}` is ignored"));
            }
            _ => {}
        }
    }
    let mut highest_group = 0;
    for (index, task) in tasks.iter().enumerate() {
        let path = [path.clone(), vec![index.to_string()]].concat();
        let mut item = read_task(task, path, &mut list)
            .map_err(|cause| Error::usage(format!("task {}: {cause}", index + 1)))?;
        if list.form == Form::Ralphy {
            // A task of no group runs alone, where it stands.
            highest_group = highest_group.max(item.group.unwrap_or(0));
            item.priority =
                Some(item.group.map_or(highest_group.saturating_mul(2).saturating_add(1), |group| {
                    group.saturating_mul(2)
                }));
        }
        list.push(item)?;
    }
    let mut said = std::collections::HashSet::new();
    list.warnings.retain(|warning| said.insert(warning.clone()));
    Ok(list)
}

/// A no-break space looks like a plain one, so a parser's own message would not explain it.
fn refusal(text: &str, cause: &dyn std::fmt::Display) -> Error {
    let line = text
        .lines()
        .position(|line| line.trim_start_matches([' ', '\t', '-']).starts_with(text::NO_BREAK_SPACE));
    let hint = line.and_then(|line| text::no_break_space_on(text, line + 1));
    hint.into_iter().fold(Error::usage(cause), Error::with_hint)
}

/// The tasks, and the keys that lead to them.
fn find_tasks<'a>(
    document: &'a Value,
    tag: Option<&str>,
    warnings: &mut Vec<String>,
) -> Option<(Vec<String>, &'a Vec<Value>)> {
    let listed = |object: &'a Value| {
        let is_list = |key: &str| ["tasks", "task", "stories", "userstories"].contains(&&*field_name(key));
        object
            .as_object()?
            .iter()
            .find_map(|(key, value)| Some((key.clone(), value.as_array().filter(|_| is_list(key))?)))
    };
    if let Some(tasks) = document.as_array() {
        return Some((Vec::new(), tasks));
    }
    if let Some((key, tasks)) = listed(document) {
        return Some((vec![key], tasks));
    }
    let tags: Vec<_> =
        document.as_object()?.iter().filter_map(|(name, value)| Some((name, listed(value)?))).collect();
    let named = |wanted: &str| tags.iter().find(|(name, (_, tasks))| *name == wanted && !tasks.is_empty());
    let (name, (key, tasks)) = tag
        .and_then(named)
        .or_else(|| named("master"))
        .or_else(|| tags.iter().find(|(_, (_, tasks))| !tasks.is_empty()))
        .or(tags.first())?;
    if tags.len() > 1 {
        warnings.push(format!(
            "of its {} tags, `{name}` is used; `task-master use-tag` picks another",
            tags.len()
        ));
    }
    Some((vec![(*name).clone(), key.clone()], tasks))
}

fn read_task(task: &Value, path: Vec<String>, list: &mut TaskList) -> Result<Item, String> {
    let fields = match task {
        Value::String(subject) => {
            return Ok(Item { subject: subject.clone(), label: subject.clone(), ..Item::default() });
        }
        Value::Object(fields) => fields,
        _ => return Err("expected a string or an object".to_owned()),
    };
    let (mut item, form) = (Item::default(), list.form);
    let (mut titles, mut details, mut steps) = (Vec::new(), Vec::new(), Vec::new());
    let mut tick = match form {
        Form::Prd => ("passes", "false"),
        Form::TaskMaster => ("status", "pending"),
        Form::Ralphy => ("completed", "false"),
        _ => ("done", "false"),
    };
    let mut mark = None;
    for (key, value) in fields {
        let word = |value: &Value| match value {
            Value::String(text) => Ok(text.trim().to_owned()),
            Value::Number(_) | Value::Bool(_) => Ok(value.to_string().trim_end_matches(".0").to_owned()),
            _ => Err(format!("`{key}` must be text")),
        };
        let parts = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        let words = || parts.iter().map(word).collect::<Result<Vec<_>, _>>();
        let mut section = |title: &str| {
            let lines: Vec<_> = parts
                .iter()
                .map(|part| word(part).unwrap_or_else(|_| part.to_string()))
                .filter(|line| !line.is_empty())
                .collect();
            steps.extend((!lines.is_empty()).then(|| format!("\n{title}:\n- {}", lines.join("\n- "))));
        };
        match field_name(key).as_str() {
            _ if value.is_null() => {}
            "id" => item.id = word(value)?,
            "subject" | "title" | "name" | "task" => titles.push(word(value)?),
            "description" | "details" | "detail" | "body" | "prompt" => details.extend(words()?),
            "acceptance" | "acceptancecriteria" | "steps" => section("Acceptance criteria"),
            "teststrategy" => section("How to test it"),
            "notes" => section("Notes"),
            "role" => item.role = Some(word(value)?).filter(|role| !role.is_empty()),
            "files" => {
                item.files =
                    words().or_else(|cause| if form.is_own() { Err(cause) } else { Ok(Vec::new()) })?;
            }
            "verify" => item.verify = words()?.into_iter().filter(|command| !command.is_empty()).collect(),
            "status" if fields.contains_key("passes") => {}
            name @ ("done" | "completed" | "passes" | "status") => {
                let said = word(value)?;
                let state = state(&said)
                    .ok_or_else(|| format!("`{key}` is {said:?}, which is neither done nor pending"))?;
                if item.is_open() {
                    (item.state, tick, mark) = (
                        state,
                        (key.as_str(), if name == "status" { "pending" } else { "false" }),
                        Some(said),
                    );
                }
            }
            "priority" if matches!(form, Form::Prd | Form::TaskMaster) => {
                item.priority = priority(&word(value)?);
            }
            "parallelgroup" => item.group = word(value)?.parse().ok().filter(|group| *group > 0),
            "subtasks" => {
                for (index, step) in value.as_array().into_iter().flatten().enumerate() {
                    let step =
                        read_task(step, [path.clone(), vec![key.clone(), index.to_string()]].concat(), list)?;
                    if step.is_open() {
                        steps.push(format!("\nStep: {}\n{}", step.subject, step.description));
                        item.places.extend(step.places);
                    }
                }
            }
            name if DEPENDENCY_FIELDS.contains(&name) || ["after", "needs"].contains(&name) => {
                item.depends_on.extend(if value.is_array() { words()? } else { ids_in(&word(value)?) });
            }
            _ if form.is_own() => list.warnings.push(format!("the tasks' field `{key}` is ignored")),
            _ => {}
        }
    }
    settle_order(&mut item, form);
    let done = if tick.1 == "pending" { "done" } else { "true" };
    item.places.insert(
        0,
        Place::Field { path, key: tick.0.to_owned(), mark: mark.unwrap_or_else(|| tick.1.to_owned()), done },
    );
    let text = [titles, details, steps].concat().join("\n");
    let (subject, description) = text.trim().split_once('\n').unwrap_or((text.trim(), ""));
    Ok(Item {
        subject: subject.to_owned(),
        label: subject.to_owned(),
        description: description.trim().to_owned(),
        ..item
    })
}

fn settle_order(item: &mut Item, form: Form) {
    if form == Form::TaskMaster {
        item.priority.get_or_insert(2);
        // A step such as 2.1 is done with its task.
        item.depends_on = item
            .depends_on
            .iter()
            .filter_map(|id| id.split('.').next())
            .filter(|id| *id != item.id)
            .map(str::to_owned)
            .collect();
    }
    // Stories that name dependencies have no other order, also once those are ticked.
    if form == Form::Prd && !item.depends_on.is_empty() {
        item.group = Some(0);
    }
}

fn priority(said: &str) -> Option<i64> {
    let said = said.to_lowercase();
    let named = ["critical", "high", "medium", "low"].into_iter().zip(0..).find(|(name, _)| *name == said);
    named.map(|(_, rank)| rank).or_else(|| said.trim_start_matches('p').split('.').next()?.parse().ok())
}

pub(super) fn write(list: &TaskList) -> String {
    let table = |task: &Item| {
        json!({
            "id": task.id,
            "subject": task.subject,
            "description": task.description,
            "role": task.role.clone().unwrap_or_default(),
            "files": task.files,
            "depends_on": task.depends_on,
        })
    };
    let document = json!({ "goal": list.goal, "tasks": list.open().map(table).collect::<Vec<_>>() });
    toml::to_string(&document).expect("strings and lists are TOML")
}
