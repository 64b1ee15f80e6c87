//! Markdown checklists and plain lines.

use super::boxes::{CHECKLIST, names_checklist, names_review};
use super::detail::item;
use super::lines::{Kind, Line, beneath, lines};
use super::numbered::{Numbered, is_numbered_item};
use super::sections::passed_over;
use crate::sys::{Result, text};
use crate::tasks::{Form, Item, State, TaskList};

/// It has a box, or bullets and no prose around them.
pub(super) fn is_list(text: &str) -> bool {
    let lines = lines(text).unwrap_or_default();
    let is_prose = |line: &Line| line.kind == Kind::Text && line.indent == 0;
    lines.iter().any(Line::has_box) || (lines.iter().any(Line::is_item) && !lines.iter().any(is_prose))
}

pub(super) fn parse(lines: Vec<Line>) -> Result<TaskList> {
    let lines = boxless_lists_as_prose(lines);
    let outermost = lines
        .iter()
        .filter(|line| matches!(line.kind, Kind::Item { .. } | Kind::Text))
        .map(|line| line.indent)
        .min();
    let outer = |kind: fn(Kind) -> bool| {
        lines
            .iter()
            .filter(|line| kind(line.kind) && Some(line.indent) == outermost && !line.content.ends_with(':'))
            .count()
    };
    // Lines with bullets only beneath them are tasks with detail. One such line alone is the list's title.
    let has_items = lines.iter().any(Line::is_item);
    let has_boxes = lines.iter().any(Line::has_box);
    let is_plain = !has_items
        || (!has_boxes
            && outer(|kind| kind == Kind::Text) > 1
            && outer(|kind| matches!(kind, Kind::Item { .. })) == 0);
    let mut list = TaskList::default();
    list.warnings.extend(passed_over(&lines, |line| line.is_item() || is_plain && line.kind == Kind::Text));
    let mut heading = "";
    let mut numbering = Numbering::default();
    let (mut at, mut ticked_at) = (0, None);
    while let Some(line) = lines.get(at) {
        at += 1;
        let ticked = match line.kind {
            Kind::Item { ticked } => ticked,
            Kind::Text
                if is_plain && (!line.content.ends_with(':') || !beneath(line, &lines[at..]).is_empty()) =>
            {
                None
            }
            Kind::Blank => continue,
            Kind::Heading => {
                numbering.enter(line);
                heading = line.content;
                continue;
            }
            Kind::Text | Kind::Code => {
                list.goal.extend([line.whole, "\n"]);
                continue;
            }
        };
        let detail = beneath(line, &lines[at..]);
        if ticked.is_none() && detail.iter().any(Line::has_box) {
            heading = line.content;
            continue;
        }
        // An open box under a ticked one is still to be done.
        let is_open = |line: &Line| line.kind == Kind::Item { ticked: Some(false) };
        let own = detail.iter().position(is_open).filter(|_| ticked == Some(true)).unwrap_or(detail.len());
        at += own;
        if !line.content.is_empty() || own > 0 {
            let state = if ticked == Some(true) { State::Done } else { State::Open };
            ticked_at.take_if(|indent| line.indent <= *indent);
            if ticked.is_none() && has_boxes {
                let subject = text::one_line(line.content, 60);
                list.warnings.push(format!(
                    "{subject:?} has no box, and is task {} all the same",
                    list.items.len() + 1
                ));
            }
            let places = Vec::from_iter(has_boxes.then(|| line.place()));
            let task = item(line.content, &detail[..own], heading);
            numbering.count(line, list.items.len());
            list.push(Item {
                state,
                group: task.group.and(Some(numbering.section)),
                places,
                is_left_over: ticked_at.is_some(),
                ..task
            })?;
            ticked_at = ticked_at.or((ticked == Some(true)).then_some(line.indent));
        }
    }
    list.goal.truncate(list.goal.trim_end().len());
    numbering.apply(&mut list);
    Ok(list)
}

/// Finds out whether most tasks are numbered, themselves or by a heading above them.
#[derive(Default)]
struct Numbering {
    section: i64,
    /// The level of the outermost numbered heading above this line.
    level: Option<usize>,
    is_in_notes: bool,
    numbered: usize,
    /// The places of the items without a number in review notes or a closing checklist.
    notes: Vec<usize>,
}

impl Numbering {
    fn enter(&mut self, heading: &Line) {
        let is_numbered = heading.level() > 1 && Numbered::parse(heading).is_some();
        self.section += 1;
        self.level.take_if(|level| heading.level() <= *level);
        self.level = self.level.or(is_numbered.then_some(heading.level()));
        self.is_in_notes = heading.level() > 1 && (names_review(heading) || names_checklist(heading));
    }

    fn count(&mut self, line: &Line, place: usize) {
        if self.level.is_some() || is_numbered_item(line) {
            self.numbered += 1;
        } else if self.is_in_notes {
            self.notes.push(place);
        }
    }

    fn apply(self, list: &mut TaskList) {
        if self.numbered * 2 <= list.items.len() - self.notes.len() {
            return;
        }
        list.form = Form::Numbered;
        for place in self.notes {
            if list.items[place].is_open() {
                list.items[place].state = State::Dropped(CHECKLIST.to_owned());
            }
        }
    }
}

/// Beside lists with boxes, one that has none holds notes.
fn boxless_lists_as_prose(mut lines: Vec<Line>) -> Vec<Line> {
    if !lines.iter().any(Line::has_box) {
        return lines;
    }
    let ends_list = |line: &Line| line.kind == Kind::Heading || line.kind == Kind::Text && line.indent == 0;
    for list in lines.split_mut(ends_list).filter(|list| !list.iter().any(Line::has_box)) {
        list.iter_mut().filter(|line| line.is_item()).for_each(|line| line.kind = Kind::Text);
    }
    lines
}
