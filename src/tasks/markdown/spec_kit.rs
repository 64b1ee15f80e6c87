//! spec-kit's `tasks.md`: tasks run in order, and neighbours that are marked `[P]` together.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::{Captures, Match, Regex};

use super::boxes::{CHECKLIST, Entry, entries};
use super::detail;
use super::lines::{Kind, Line};
use crate::sys::Result;
use crate::tasks::{Form, Item, State, TaskList};

const ID: &str = r"T-?(?:[0-9]{3,}[A-Za-z]?(?:\.[0-9]+)?|XXX)\b";

/// The id, and tags such as `[P]` and `[US1]` around it.
static START: LazyLock<Regex> = LazyLock::new(|| {
    let tags = r"(?:[*`]*\[[\w?,/-]{1,12}\][*`]*:? +)*";
    Regex::new(&format!(r"^(?:\p{{Extended_Pictographic}}\u{{FE0F}}? *)?{tags}[*_`~\[]*({ID})(?:\]|:|(?: +\[[PXx ]\])+)?[*_`~]*[:.]? *(?:[-–—] +)?{tags}"))
        .expect("the pattern is valid")
});

/// A line about a range of tasks, such as "T001-T004 are done", is none of them.
fn start<'a>(line: &Line<'a>) -> Option<Captures<'a>> {
    let is_range = |id: Match| ["-T", "–T"].iter().any(|dash| line.content[id.end()..].starts_with(dash));
    START.captures(line.content).filter(|found| !found.get(1).is_some_and(is_range))
}

/// Where the tasks are headings or plain bullets, they are read as boxes that have no place for a tick.
pub(super) fn with_boxes(mut lines: Vec<Line>) -> Vec<Line> {
    let firsts = |kind: Kind| {
        let mut seen = HashSet::new();
        let is_new = |at: &usize| {
            lines[*at].kind == kind
                && start(&lines[*at]).is_some_and(|found| seen.insert(found[1].to_owned()))
        };
        (0..lines.len()).filter(is_new).collect::<Vec<_>>()
    };
    let boxed = lines.iter().filter(|line| line.has_box() && start(line).is_some()).count();
    let (headings, bullets) = (firsts(Kind::Heading), firsts(Kind::Item { ticked: None }));
    let tasks = if headings.len() * 2 > bullets.len() { headings } else { bullets };
    if tasks.len() < 2 || boxed * 3 >= tasks.len() {
        return lines;
    }
    for at in tasks {
        let (task, rest) = (lines[at], &mut lines[at + 1..]);
        let is_inside = |line: &&Line| {
            task.kind == Kind::Heading
                && (line.kind != Kind::Heading || line.level() > task.level() && start(line).is_none())
        };
        let length = rest.iter().take_while(is_inside).count();
        let section = &mut rest[..length];
        let has_done_steps = section.iter().any(Line::has_box)
            && section.iter().all(|line| line.kind != Kind::Item { ticked: Some(false) });
        for line in section {
            line.indent += 2;
        }
        let is_marked = ["[X]", "[x]", "✅"].iter().any(|mark| task.content.contains(mark))
            || task.content.starts_with("~~");
        lines[at] = Line {
            kind: Kind::Item { ticked: Some(is_marked || has_done_steps) },
            whole: task.content,
            ..task
        };
    }
    lines
}

pub(super) fn recognizes(lines: &[Line]) -> bool {
    let (entries, _) = entries(lines, |line| start(line).is_some());
    let numbered = entries.iter().filter(|entry| start(entry.line).is_some()).count();
    numbered > 0 && numbered * 3 >= entries.iter().filter(|entry| !entry.is_in_checklist()).count()
}

pub(super) fn parse(lines: &[Line]) -> Result<TaskList> {
    let (entries, goal) = entries(lines, |line| start(line).is_some());
    let mut list = TaskList { form: Form::SpecKit, goal, ..TaskList::default() };

    let mut group = 0;
    for entries in entries.chunk_by(Entry::shares_section) {
        let has_tasks = entries.iter().any(|entry| start(entry.line).is_some());
        group += 1;
        for entry in entries {
            let (line, start) = (entry.line, start(entry.line));
            let marks = start.as_ref().map_or("", |start| start.get_match().as_str());
            let subject =
                Some(&line.content[marks.len()..]).filter(|rest| !rest.is_empty()).unwrap_or(line.content);
            let is_parallel = marks.contains("[P]") || subject.contains("[P]");
            group += i64::from(!is_parallel);
            let state = match line.kind {
                Kind::Item { ticked: Some(true) } => State::Done,
                _ if has_tasks => State::Open,
                _ => State::Dropped(CHECKLIST.to_owned()),
            };
            list.push(Item {
                id: start.map(|start| start[1].to_owned()).unwrap_or_default(),
                label: line.content.to_owned(),
                state,
                group: is_parallel.then_some(group),
                places: Vec::from_iter((line.whole != line.content).then(|| line.place())),
                depends_on: dependencies(entry),
                ..detail::item(subject, entry.detail, entry.heading())
            })?;
        }
    }
    // They are named in prose, and the order keeps the rest.
    let mut earlier = HashSet::new();
    for item in &mut list.items {
        item.depends_on.retain(|id| earlier.contains(id));
        earlier.insert(item.id.clone());
    }
    Ok(list)
}

fn dependencies(entry: &Entry) -> Vec<String> {
    static NOTE: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        [r"\b(?i-u:depends|dependenc(?:y|ies)|after|requires|blocked by)\b[^)\n]*", ID]
            .map(|pattern| Regex::new(pattern).expect("the pattern is valid"))
    });
    let [note, id] = &*NOTE;
    let notes = [entry.line].into_iter().chain(entry.detail).flat_map(|line| note.find_iter(line.content));
    notes.flat_map(|note| id.find_iter(note.as_str())).map(|id| id.as_str().to_owned()).collect()
}
