//! Kiro's and `OpenSpec`'s `tasks.md`: numbered tasks and sub-tasks, one at a time.

use std::collections::HashSet;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::boxes::{CHECKLIST, Entry, entries};
use super::detail;
use super::lines::{Kind, Line};
use super::numbered::{Numbered, Rank};
use crate::sys::{Result, text};
use crate::tasks::{Form, Item, State, TaskList};

static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^[\\* ]*([0-9]+(?:\.[0-9]+)*[a-z]?)(\.?)\** +").expect("the pattern is valid")
});

fn number<'a>(line: &Line<'a>) -> Option<&'a str> {
    let found =
        NUMBER.captures(line.content).filter(|found| found[1].contains('.') || !found[2].is_empty())?;
    Some(found.get(1)?.as_str())
}

fn is_optional(line: &Line) -> bool {
    line.whole
        .split_once(']')
        .is_some_and(|(_, rest)| ["* ", "\\* "].iter().any(|star| rest.starts_with(star)))
}

/// `OpenSpec` numbers its headings, so its boxes all have numbers such as 1.1.
pub(super) fn form(lines: &[Line], file: &Path) -> Option<Form> {
    let numbered: Vec<_> = lines.iter().filter(|line| line.has_box()).filter_map(number).collect();
    if numbered.is_empty() {
        return None;
    }
    let has_sub_tasks = numbered.windows(2).any(|pair| pair[1].starts_with(&format!("{}.", pair[0])));
    let is_sign = |line: &Line| {
        let content = line.content.to_lowercase();
        is_optional(line)
            || content.trim_start_matches('*').starts_with("_requirements")
            || line.kind == Kind::Heading && content.starts_with("implementation plan")
    };
    let is_mostly_numbered = numbered.len() * 2
        >= entries(lines, |line| number(line).is_some())
            .0
            .iter()
            .filter(|entry| !entry.is_in_checklist())
            .count()
            .max(1);
    if !is_mostly_numbered {
        None
    } else if lines.iter().any(is_sign) || file.iter().any(|part| part == ".kiro") {
        Some(Form::Kiro)
    } else if numbered.iter().all(|number| number.contains('.')) && !has_task_headings(lines) {
        Some(Form::OpenSpec)
    } else {
        has_sub_tasks.then_some(Form::Kiro)
    }
}

/// Under "Task 1", the boxes 1.1 and 1.2 are steps.
fn has_task_headings(lines: &[Line]) -> bool {
    let is_task = |line: &Line| Numbered::parse(line).is_some_and(|heading| heading.rank == Rank::Task);
    lines.iter().any(|line| line.level() > 1 && is_task(line))
}

pub(super) fn parse(lines: &[Line], form: Form) -> Result<TaskList> {
    let (entries, goal) = entries(lines, |line| number(line).is_some());
    let mut list = TaskList { form, goal, ..TaskList::default() };
    let section = |entry: &Entry| entry.heading.map_or(0, |heading| heading.number);
    let with_tasks: HashSet<_> =
        entries.iter().filter(|entry| number(entry.line).is_some()).map(section).collect();
    let mut above: Vec<&Entry> = Vec::new();
    for (place, entry) in entries.iter().enumerate() {
        above.retain(|parent| is_under(entry.line, parent.line));
        let (line, own) = (entry.line, item(entry, if form == Form::Kiro { "" } else { entry.heading() }));
        let mut below = entries[place + 1..].iter().take_while(|other| is_under(other.line, line));
        // A task whose sub-tasks are all optional is work of its own.
        if below.any(|child| !is_optional(child.line)) {
            above.push(entry);
            continue;
        }
        let state = match line.kind {
            Kind::Item { ticked: Some(true) } if line.mark() != "-" || form != Form::Kiro => State::Done,
            _ if is_optional(line) || above.iter().any(|parent| is_optional(parent.line)) => {
                State::Dropped("it is optional".to_owned())
            }
            _ if entry.is_in_checklist() && !with_tasks.contains(&section(entry)) => {
                State::Dropped(CHECKLIST.to_owned())
            }
            _ => State::Open,
        };
        let whole = above
            .iter()
            .map(|parent| item(parent, ""))
            .map(|parent| format!("Part of: {}\n{}", parent.subject, parent.description));
        list.push(Item {
            id: number(line).unwrap_or_default().to_owned(),
            description: text::paragraphs(&[&own.description, &whole.collect::<Vec<_>>().join("\n")]),
            label: line.content.to_owned(),
            state,
            group: own.group.filter(|_| form != Form::Kiro).and(i64::try_from(section(entry)).ok()),
            places: vec![line.place()],
            parents: above.iter().map(|parent| parent.line.number).collect(),
            ..own
        })?;
    }
    // A dependency on anything but a task of this list is left to the order.
    let ids: HashSet<_> = list.items.iter().map(|item| item.id.clone()).collect();
    for item in &mut list.items {
        if form == Form::Kiro || !item.depends_on.iter().all(|id| ids.contains(id)) {
            (item.depends_on, item.names_dependencies) = (Vec::new(), false);
        }
    }
    Ok(list)
}

fn item(entry: &Entry, heading: &str) -> Item {
    let content = entry.line.content;
    let start =
        NUMBER.find(content).filter(|_| number(entry.line).is_some()).map_or(0, |number| number.end());
    detail::item(&content[start..], entry.detail, heading)
}

fn is_under(line: &Line, parent: &Line) -> bool {
    match number(line).zip(number(parent)) {
        Some((own, parents)) if own.contains('.') => own.starts_with(&format!("{parents}.")),
        _ => line.indent >= parent.indent + 2,
    }
}
