//! Plans with a heading for each task, whose boxes are its steps or criteria.

use super::detail;
use super::lines::{Kind, Line};
use super::numbered::Numbered;
use crate::sys::Result;
use crate::tasks::{Item, State, TaskList};

/// A task's heading and what stands under it.
type Section<'a> = (Numbered<'a>, &'a [Line<'a>]);

/// The tasks' sections, and the lines outside them.
fn split<'a>(mut rest: &'a [Line<'a>]) -> (Vec<Section<'a>>, Vec<&'a Line<'a>>) {
    let (mut sections, mut outside) = (Vec::new(), Vec::new());
    while let Some((line, after)) = rest.split_first() {
        rest = after;
        if line.kind == Kind::Heading
            && let Some(heading) = Numbered::parse(line.content).filter(|heading| !heading.is_step)
        {
            let end =
                after.iter().position(|next| next.kind == Kind::Heading && next.level() <= line.level());
            let section;
            (section, rest) = after.split_at(end.unwrap_or(after.len()));
            sections.push((heading, section));
        } else {
            outside.push(line);
        }
    }
    (sections, outside)
}

pub(super) fn recognizes(lines: &[Line]) -> bool {
    let (sections, _) = split(lines);
    sections.len() > 1 && sections.iter().any(|(_, section)| section.iter().any(Line::has_box))
}

pub(super) fn parse(lines: &[Line]) -> Result<TaskList> {
    let (sections, outside) = split(lines);
    let prose = outside.iter().filter(|line| !matches!(line.kind, Kind::Blank | Kind::Heading));
    let mut list =
        TaskList { goal: prose.map(|line| line.whole).collect::<Vec<_>>().join("\n"), ..TaskList::default() };
    if outside.iter().any(|line| line.has_box()) {
        list.warnings.push("the boxes outside the tasks' sections are notes, and no tasks".to_owned());
    }
    for (heading, section) in sections {
        let boxes =
            |ticked| section.iter().filter(move |line| line.kind == Kind::Item { ticked: Some(ticked) });
        let is_done = boxes(false).next().is_none() && boxes(true).next().is_some();
        list.push(Item {
            state: if is_done { State::Done } else { State::Open },
            heading_number: Some(heading.number.to_owned()),
            places: boxes(is_done).map(Line::place).collect(),
            ..detail::item(heading.subject, section, "")
        })?;
    }
    Ok(list)
}
