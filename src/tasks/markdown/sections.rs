//! Plans with a heading for each task, whose boxes are its steps or criteria.

use std::collections::HashSet;

use super::detail;
use super::lines::{Kind, Line};
use super::numbered::{Numbered, Rank};
use crate::sys::{Result, text};
use crate::tasks::{Form, Item, State, TaskList};

/// A task's heading and what stands under it.
type Section<'a> = (Numbered<'a>, &'a [Line<'a>]);

pub(super) fn under<'a>(heading: &Line, after: &'a [Line<'a>]) -> &'a [Line<'a>] {
    let end = after.iter().position(|next| next.kind == Kind::Heading && next.level() <= heading.level());
    &after[..end.unwrap_or(after.len())]
}

/// The sections under the file's surest kind of heading, and the lines outside them.
fn split<'a>(mut rest: &'a [Line<'a>]) -> (Vec<Section<'a>>, Vec<&'a Line<'a>>) {
    let surest = rest.iter().filter_map(Numbered::parse).map(|heading| heading.rank).min();
    let (mut sections, mut outside) = (Vec::new(), Vec::new());
    while let Some((line, after)) = rest.split_first() {
        rest = after;
        if let Some(heading) = Numbered::parse(line).filter(|heading| Some(heading.rank) == surest) {
            let section = under(line, after);
            rest = &after[section.len()..];
            sections.push((heading, section));
        } else {
            outside.push(line);
        }
    }
    (sections, outside)
}

pub(super) fn recognizes(lines: &[Line]) -> bool {
    let (sections, outside) = split(lines);
    let has_boxes = lines.iter().any(Line::has_box);
    let is_title = |line: &Line| line.level() == 1 && Numbered::parse(line).is_some();
    let holds_every_box = !outside.iter().any(|line| line.has_box()) && !lines.iter().any(is_title);
    sections.first().is_some_and(|(heading, _)| match heading.rank {
        Rank::Task => sections.len() > 1 || !has_boxes || holds_every_box,
        Rank::Step => !has_boxes,
        Rank::Other => sections.len() > 1 && !lines.iter().any(Line::is_item),
    })
}

/// A warning about the numbered headings that are no task and have none under them.
pub(super) fn passed_over<'a>(
    lines: &'a [Line<'a>],
    is_in_task: impl Fn(&Line<'a>) -> bool,
) -> Option<String> {
    let is_passed_over = |(at, line): &(usize, &Line<'a>)| {
        Numbered::parse(line).is_some()
            && !is_in_task(line)
            && !under(line, &lines[at + 1..]).iter().any(&is_in_task)
    };
    let quote = |(_, line): (usize, &Line)| format!("{:?}", text::one_line(line.content, 60));
    let names: Vec<_> = lines.iter().enumerate().filter(is_passed_over).map(quote).collect();
    (!names.is_empty()).then(|| format!("these sections are notes, and no tasks: {}", names.join(", ")))
}

pub(super) fn parse(lines: &[Line]) -> Result<TaskList> {
    let (sections, outside) = split(lines);
    let prose = outside.iter().filter(|line| !matches!(line.kind, Kind::Blank | Kind::Heading));
    let mut list = TaskList {
        form: Form::Numbered,
        goal: prose.map(|line| line.whole).collect::<Vec<_>>().join("\n"),
        ..TaskList::default()
    };
    let has_boxes = lines.iter().any(Line::has_box);
    if let Some(line) = outside.iter().find(|line| line.is_item() && line.has_box() == has_boxes) {
        let first = text::one_line(line.content, 60);
        list.warnings.push(format!(
            "the items outside the tasks' sections, such as {first:?}, are notes, and no tasks"
        ));
    }
    let is_in_task = |line: &Line| outside.binary_search_by_key(&line.number, |other| other.number).is_err();
    list.warnings.extend(passed_over(lines, is_in_task));
    for (heading, section) in sections {
        let boxes =
            |ticked| section.iter().filter(move |line| line.kind == Kind::Item { ticked: Some(ticked) });
        let is_done = boxes(false).next().is_none() && boxes(true).next().is_some();
        let state = if is_done {
            list.warnings.extend(passed_over(section, Line::has_box));
            State::Done
        } else if heading.is_crossed_off {
            // Not `Done`, since a loop could not take such a tick of its agent's out again.
            State::Dropped("its heading is crossed off".to_owned())
        } else {
            State::Open
        };
        list.push(Item {
            state,
            group: heading.is_parallel.then_some(0),
            heading_number: Some(heading.number.to_owned()),
            places: boxes(is_done).map(Line::place).collect(),
            ..detail::item(heading.subject, section, "")
        })?;
    }
    leave_sentences_to_the_order(&mut list);
    Ok(list)
}

/// "Depends on: Task 1 passing" has words that are no ids.
fn leave_sentences_to_the_order(list: &mut TaskList) {
    let ids: HashSet<_> = list.items.iter().map(|item| item.id.clone()).collect();
    let is_number = |word: &String| word.starts_with(char::is_numeric);
    for item in &mut list.items {
        let has_prose = item.depends_on.iter().any(|word| !is_number(word) && !ids.contains(word));
        if has_prose && item.depends_on.iter().any(is_number) {
            (item.depends_on, item.names_dependencies) = (Vec::new(), false);
        }
    }
}
