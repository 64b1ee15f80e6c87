//! Markdown checklists and plain lines.

use super::detail::item;
use super::lines::{Kind, Line, beneath, lines};
use super::sections::passed_over;
use crate::sys::{Result, text};
use crate::tasks::{Item, State, TaskList};

/// It has a box, or bullets and no prose around them.
pub(in crate::tasks) fn is_list(text: &str) -> bool {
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
            list.push(Item {
                state,
                places,
                is_left_over: ticked_at.is_some(),
                ..item(line.content, &detail[..own], heading)
            })?;
            ticked_at = ticked_at.or((ticked == Some(true)).then_some(line.indent));
        }
    }
    list.goal.truncate(list.goal.trim_end().len());
    Ok(list)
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
