//! spec-kit's `tasks.md`: tasks run in order, and neighbours that are marked `[P]` together.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

use super::lines::{Kind, Line};
use super::{Entry, detail, entries};
use crate::sys::Result;
use crate::tasks::{Form, Item, State, TaskList};

const ID: &str = r"T(?:[0-9]{3,}[A-Za-z]?(?:\.[0-9]+)?|XXX)\b";

/// The id, and tags such as `[P]` and `[US1]` around it.
static START: LazyLock<Regex> = LazyLock::new(|| {
    let tags = r"(?:[*`]*\[[\w?,/-]{1,12}\][*`]*:? +)*";
    Regex::new(&format!(r"^{tags}[*_\[]*({ID})(?:\]|:| +\[P\])?(?:\*\*|__)?[:.]? *(?:[-–—] +)?{tags}"))
        .expect("the pattern is valid")
});

pub(super) fn recognizes(lines: &[Line]) -> bool {
    let boxes: Vec<_> = lines.iter().filter(|line| line.has_box()).collect();
    let Some(outermost) = boxes.iter().map(|line| line.indent).min() else { return false };
    let numbered = boxes.iter().filter(|line| START.is_match(line.content)).count();
    numbered * 3 >= boxes.iter().filter(|line| line.indent == outermost).count()
}

pub(super) fn parse(lines: &[Line]) -> Result<TaskList> {
    let (entries, goal) = entries(lines, |line| START.is_match(line.content));
    let mut list = TaskList { form: Form::SpecKit, goal, ..TaskList::default() };
    let section = |entry: &Entry| entry.heading.map(|heading| heading.number);
    let mut group = 0;
    for entries in entries.chunk_by(|one, next| section(one) == section(next)) {
        let has_tasks = entries.iter().any(|entry| START.is_match(entry.line.content));
        group += 1;
        for entry in entries {
            let (line, start) = (entry.line, START.captures(entry.line.content));
            let marks = start.as_ref().map_or("", |start| start.get_match().as_str());
            let subject =
                Some(&line.content[marks.len()..]).filter(|rest| !rest.is_empty()).unwrap_or(line.content);
            let is_parallel = marks.contains("[P]") || subject.contains("[P]");
            group += i64::from(!is_parallel);
            let state = match line.kind {
                Kind::Item { ticked: Some(true) } => State::Done,
                _ if has_tasks => State::Open,
                _ => State::Dropped("its section is a checklist, with no numbered task".to_owned()),
            };
            list.push(Item {
                id: start.map(|start| start[1].to_owned()).unwrap_or_default(),
                label: line.content.to_owned(),
                state,
                group: is_parallel.then_some(group),
                places: vec![line.place()],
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
        [r"(?i)\b(?:depends|dependenc(?:y|ies)|after|requires|blocked by)\b[^)\n]*", ID]
            .map(|pattern| Regex::new(pattern).expect("the pattern is valid"))
    });
    let [note, id] = &*NOTE;
    let notes = [entry.line].into_iter().chain(entry.detail).flat_map(|line| note.find_iter(line.content));
    notes.flat_map(|note| id.find_iter(note.as_str())).map(|id| id.as_str().to_owned()).collect()
}
