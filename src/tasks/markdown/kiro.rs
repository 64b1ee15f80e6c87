//! Kiro's `tasks.md`: numbered tasks and sub-tasks, one at a time.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::boxes::{CHECKLIST, Entry, entries};
use super::detail;
use super::lines::{Kind, Line};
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

/// Numbers alone make no order: a plain checklist may have them too.
pub(super) fn recognizes(lines: &[Line], file: &Path) -> bool {
    let numbered: Vec<_> = lines.iter().filter(|line| line.has_box()).filter_map(number).collect();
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
    is_mostly_numbered
        && (has_sub_tasks || lines.iter().any(is_sign) || file.iter().any(|part| part == ".kiro"))
}

pub(super) fn parse(lines: &[Line]) -> Result<TaskList> {
    let (entries, goal) = entries(lines, |line| number(line).is_some());
    let mut list = TaskList { form: Form::Kiro, goal, ..TaskList::default() };
    let mut above: Vec<&Entry> = Vec::new();
    for (place, entry) in entries.iter().enumerate() {
        above.retain(|parent| is_under(entry.line, parent.line));
        let (line, own) = (entry.line, item(entry));
        let mut below = entries[place + 1..].iter().take_while(|other| is_under(other.line, line));
        // A task whose sub-tasks are all optional is work of its own.
        if below.any(|child| !is_optional(child.line)) {
            above.push(entry);
            continue;
        }
        let state = match line.kind {
            Kind::Item { ticked: Some(true) } if line.mark() != "-" => State::Done,
            _ if is_optional(line) || above.iter().any(|parent| is_optional(parent.line)) => {
                State::Dropped("it is optional".to_owned())
            }
            _ if entry.is_in_checklist()
                && !entries
                    .iter()
                    .any(|other| other.shares_section(entry) && number(other.line).is_some()) =>
            {
                State::Dropped(CHECKLIST.to_owned())
            }
            _ => State::Open,
        };
        let whole = above
            .iter()
            .map(|parent| item(parent))
            .map(|parent| format!("Part of: {}\n{}", parent.subject, parent.description));
        list.push(Item {
            id: number(line).unwrap_or_default().to_owned(),
            description: text::paragraphs(&[&own.description, &whole.collect::<Vec<_>>().join("\n")]),
            label: line.content.to_owned(),
            state,
            depends_on: Vec::new(),
            places: vec![line.place()],
            parents: above.iter().map(|parent| parent.line.number).collect(),
            ..own
        })?;
    }
    Ok(list)
}

fn item(entry: &Entry) -> Item {
    let content = entry.line.content;
    let start =
        NUMBER.find(content).filter(|_| number(entry.line).is_some()).map_or(0, |number| number.end());
    detail::item(&content[start..], entry.detail, "")
}

fn is_under(line: &Line, parent: &Line) -> bool {
    match number(line).zip(number(parent)) {
        Some((own, parents)) if own.contains('.') => own.starts_with(&format!("{parents}.")),
        _ => line.indent >= parent.indent + 2,
    }
}
