//! A story of BMAD: its tasks are those under "Tasks / Subtasks", in order.

use std::sync::LazyLock;

use regex::Regex;

use super::lines::{Kind, Line, beneath};
use super::sections::{self, under};
use super::{boxes, checklist};
use crate::sys::{Result, text};
use crate::tasks::fields::field_name;
use crate::tasks::ticks::Place;
use crate::tasks::{Form, Item, TaskList};

static STORY: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(?i-u:story) [0-9]+[.-][0-9]").expect("the pattern is valid"));

const OPEN: Kind = Kind::Item { ticked: Some(false) };

fn is_heading(line: &Line, names: &[&str]) -> bool {
    line.kind == Kind::Heading && names.iter().any(|name| field_name(line.content).starts_with(name))
}

/// Where the heading of the story's tasks is.
pub(super) fn find_tasks(lines: &[Line]) -> Option<usize> {
    let is_story = lines.iter().any(|line| {
        is_heading(line, &["devnotes", "devagentrecord"]) || line.level() == 1 && STORY.is_match(line.content)
    });
    let is_start = |line: &Line| {
        is_heading(line, &["taskssubtasks", "tasksandsubtasks"])
            || is_story && line.level() > 1 && is_heading(line, &["tasks"])
    };
    lines.iter().position(is_start)
}

pub(super) fn parse(lines: &[Line], at: usize) -> Result<TaskList> {
    let section = under(&lines[at], &lines[at + 1..]);
    let tasks = without_records(section);
    let context = [without_records(&lines[..at]), without_records(&lines[at + 1 + section.len()..])].concat();
    let mut list = if sections::recognizes(&tasks) {
        sections::parse(&tasks)?
    } else {
        checklist::parse(tasks.clone())?
    };
    for item in &mut list.items {
        add_subtasks(item, &tasks);
    }
    let context: Vec<_> = context.iter().map(|line| " ".repeat(line.indent) + line.whole).collect();
    list.goal = text::paragraphs(&[&context.join("\n"), &list.goal]);
    let count_open = |lines: &[Line]| lines.iter().filter(|line| line.kind == OPEN).count();
    let notes = count_open(lines) - count_open(&tasks);
    if notes > 0 {
        list.warnings.push(format!(
            "review notes and criteria are not tasks, so {} left out",
            if notes == 1 { "1 open box is".to_owned() } else { format!("{notes} open boxes are") }
        ));
    }
    Ok(TaskList { form: Form::Bmad, ..list })
}

/// Without what agents and reviewers have written about the work.
fn without_records<'a>(mut rest: &'a [Line<'a>]) -> Vec<Line<'a>> {
    let mut kept = Vec::new();
    while let Some((line, after)) = rest.split_first() {
        let is_record = is_heading(line, &["devagentrecord", "changelog"]) || boxes::names_review(line);
        let length = match line.kind {
            Kind::Heading if is_record => under(line, after).len(),
            Kind::Item { .. } if is_record || line.content.contains("[AI-Review]") => {
                beneath(line, after).len()
            }
            Kind::Text if is_record => after
                .iter()
                .take_while(|next| next.is_item() || next.kind == Kind::Blank || next.indent > 0)
                .count(),
            _ => {
                kept.push(*line);
                0
            }
        };
        rest = &after[length..];
    }
    kept
}

/// A task's subtasks are ticked with it.
fn add_subtasks(item: &mut Item, lines: &[Line]) {
    if let [Place::Box { line: number, .. }] = item.places[..]
        && let Ok(at) = lines.binary_search_by_key(&number, |line| line.number)
    {
        let subtasks = beneath(&lines[at], &lines[at + 1..]).iter().filter(|line| line.kind == OPEN);
        item.places.extend(subtasks.map(Line::place));
    }
}
