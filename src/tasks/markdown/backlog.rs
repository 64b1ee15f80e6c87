//! A task file of Backlog.md: one task, whose boxes are its criteria.

use serde_json::Value;

use super::lines::{Kind, Line, lines};
use super::sections::under;
use crate::catalog::front_matter;
use crate::sys::{Error, Result, text};
use crate::tasks::fields::{field_name, state};
use crate::tasks::ticks::Place;
use crate::tasks::{Form, Item, TaskList};

fn has_field(text: &str, name: &str) -> bool {
    let is_field = |line: &str| line.split_once(':').is_some_and(|(key, _)| key.eq_ignore_ascii_case(name));
    text.lines().any(is_field)
}

pub(super) fn recognizes(text: &str) -> bool {
    ["id", "title", "status"].iter().all(|name| has_field(text, name))
        && (has_field(text, "created_date") || text.contains("<!-- AC:BEGIN -->"))
        && (text.trim_start().starts_with("---") || !text.contains("```"))
}

pub(super) fn parse(saved: &str) -> Result<TaskList> {
    let (fields, body) = front_matter::split(saved).map_err(Error::usage)?;
    let word = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let field = |name: &str| {
        fields.get(name).map(word).ok_or_else(|| {
            Error::usage(format!("a task of Backlog.md must start with front matter that has its `{name}`"))
        })
    };
    let (id, title, status) = (field("id")?, field("title")?, field("status")?);
    let mut list = TaskList { form: Form::Backlog, ..TaskList::default() };
    let needed: Vec<_> =
        fields.get("dependencies").and_then(Value::as_array).into_iter().flatten().map(word).collect();
    let state = state(&status).unwrap_or_default();
    let lines = lines(saved)?;
    let is_criteria =
        |line: &Line| line.kind == Kind::Heading && field_name(line.content) == "acceptancecriteria";
    let criteria =
        lines.iter().position(is_criteria).map_or(&[][..], |at| under(&lines[at], &lines[at + 1..]));
    let open = criteria.iter().filter(|line| line.kind == Kind::Item { ticked: Some(false) });
    let is_marker = |line: &&str| line.starts_with("<!--") && line.ends_with("-->");
    let description: Vec<_> = body.lines().filter(|line| !is_marker(line)).collect();
    let item = Item {
        label: title.clone(),
        description: description.join("\n").trim().to_owned(),
        state,
        places: [Place::Status { mark: status }].into_iter().chain(open.map(Line::place)).collect(),
        ..Item::titled(id, title)
    };
    if item.is_open() && !needed.is_empty() {
        let ids = text::listed(&needed, 5);
        list.warnings.push(format!("task {} depends on {ids}, which omghc does not check or run", item.id));
    }
    list.push(item)?;
    Ok(list)
}
