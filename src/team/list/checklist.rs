//! Markdown checklists and plain lines.
//!
//! Read by indentation and not by Markdown's own rules, which would make a new task of detail that is indented
//! by two spaces under `1.`.

use super::{DEPENDENCY_FIELDS, TaskList, field_name, ids_in};
use crate::sys::{Error, Result, text};
use crate::team::store::{Status, Task};

#[derive(Debug, Clone, Copy, PartialEq)]
enum Kind {
    Blank,
    Heading,
    /// `ticked` is `None` without a box.
    Item {
        ticked: Option<bool>,
    },
    Text,
    Code,
}

#[derive(Debug, Clone, Copy)]
struct Line<'a> {
    kind: Kind,
    indent: usize,
    /// Without its indentation.
    whole: &'a str,
    /// Without its bullet and box too.
    content: &'a str,
}

impl Line<'_> {
    fn has_box(&self) -> bool {
        matches!(self.kind, Kind::Item { ticked: Some(_) })
    }
}

/// It has a box, or bullets and no prose around them.
pub(super) fn is_list(text: &str) -> bool {
    let lines = lines(text).unwrap_or_default();
    let is_prose = |line: &Line| line.kind == Kind::Text && line.indent == 0;
    lines.iter().any(Line::has_box)
        || (lines.iter().any(|line| matches!(line.kind, Kind::Item { .. })) && !lines.iter().any(is_prose))
}

pub(super) fn parse(text: &str) -> Result<TaskList> {
    let text = text::printable(&text.replace('\r', "\n"));
    let lines = headings_as_tasks(lines(&text)?);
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
    let has_items = lines.iter().any(|line| matches!(line.kind, Kind::Item { .. }));
    let has_boxes = lines.iter().any(Line::has_box);
    let is_plain = !has_items
        || (!has_boxes
            && outer(|kind| kind == Kind::Text) > 1
            && outer(|kind| matches!(kind, Kind::Item { .. })) == 0);
    let mut list = TaskList::default();
    let mut heading = "";
    let mut at = 0;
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
            let status = if ticked == Some(true) { Status::Completed } else { Status::Pending };
            if ticked.is_none() && has_boxes {
                let subject = text::one_line(line.content, 60);
                list.warnings.push(format!(
                    "{subject:?} has no box, and is task {} all the same",
                    list.tasks.len() + 1
                ));
            }
            list.push(Task { status, ..task(line.content, &detail[..own], heading) })?;
        }
    }
    list.goal.truncate(list.goal.trim_end().len());
    Ok(list)
}

/// In a file with no boxes, a heading such as "Task 2: …" is a task, and its section is the detail.
fn headings_as_tasks(mut lines: Vec<Line>) -> Vec<Line> {
    if lines.iter().any(Line::has_box) {
        return lines;
    }
    let numbered =
        regex::Regex::new(r"^(?i:task|step|story) *#?[0-9]+[ :.)–—-]*").expect("the pattern is valid");
    let mut is_inside = false;
    for line in &mut lines {
        if line.kind != Kind::Heading {
            line.indent += 2 * usize::from(is_inside);
            continue;
        }
        let label = numbered.find(line.content);
        is_inside = label.is_some();
        if let Some(label) = label {
            line.kind = Kind::Item { ticked: None };
            line.content =
                Some(&line.content[label.end()..]).filter(|rest| !rest.is_empty()).unwrap_or(line.content);
        }
    }
    lines
}

/// The lines that belong to `item`: those indented further, and code blocks.
fn beneath<'a, 'b>(item: &Line, rest: &'a [Line<'b>]) -> &'a [Line<'b>] {
    // One stray space before a bullet does not nest it.
    let step = |line: &Line| if matches!(line.kind, Kind::Item { .. }) { 2 } else { 1 };
    let belongs = |line: &&Line| {
        matches!(line.kind, Kind::Blank | Kind::Code) || line.indent >= item.indent + step(line)
    };
    let within = &rest[..rest.iter().take_while(belongs).count()];
    &within[..within.iter().rposition(|line| line.kind != Kind::Blank).map_or(0, |last| last + 1)]
}

fn task(subject: &str, detail: &[Line], heading: &str) -> Task {
    let mut task = Task::default();
    let mut subject = subject;
    while let Some((before, note)) = subject.strip_suffix(')').and_then(|open| open.rsplit_once('('))
        && read_note(&mut task, note)
    {
        subject = before.trim_end();
    }
    let margin =
        detail.iter().filter(|line| line.kind != Kind::Blank).map(|line| line.indent).min().unwrap_or(0);
    let mut description = Vec::new();
    for line in detail {
        let field = line.content.split_once(':').filter(|_| line.kind != Kind::Code);
        if !field.is_some_and(|(name, value)| read_field(&mut task, name, value)) {
            description.push(" ".repeat(line.indent.saturating_sub(margin)) + line.whole);
        }
    }
    if !heading.is_empty() {
        description.push(format!("\n(Listed under: {heading})"));
    }
    Task { subject: subject.to_owned(), description: description.join("\n").trim().to_owned(), ..task }
}

/// `(depends on 1, 2)`, `(after 1)` or `(role: writer)` at the end of a subject.
fn read_note(task: &mut Task, note: &str) -> bool {
    if let Some((name, value)) = note.split_once(':') {
        let is_dependency = ["after", "needs"].contains(&&*field_name(name));
        return read_field(task, if is_dependency { "depends" } else { name }, value);
    }
    // Without a colon only numbers count, so that "(after the release)" stays text.
    let Some(start) = note.find(|c: char| c.is_ascii_digit()) else { return false };
    let (name, ids) = (field_name(&note[..start]), ids_in(&note[start..]));
    let name = name.trim_end_matches("tasks").trim_end_matches("task");
    let is_dependency = (DEPENDENCY_FIELDS.contains(&name) || ["after", "needs"].contains(&name))
        && ids.iter().all(|id| id.parse::<u32>().is_ok());
    task.depends_on.extend(ids.into_iter().filter(|_| is_dependency));
    is_dependency
}

fn read_field(task: &mut Task, name: &str, value: &str) -> bool {
    let value = value.trim_start_matches("**").trim();
    let is_word = !value.is_empty() && !value.contains(' ');
    match field_name(name).as_str() {
        "id" if is_word => value.trim_matches('`').clone_into(&mut task.id),
        "role" if is_word => task.role = Some(value.trim_matches('`').to_lowercase()),
        "files" if !value.is_empty() => {
            task.files = value.split(',').map(|file| file.trim().trim_matches('`').to_owned()).collect();
        }
        name if DEPENDENCY_FIELDS.contains(&name) && !value.is_empty() => {
            task.depends_on.extend(ids_in(value));
        }
        _ => return false,
    }
    true
}

fn lines(text: &str) -> Result<Vec<Line<'_>>> {
    let front_matter = text.strip_prefix("---\n").and_then(|rest| rest.split_once("\n---\n"));
    let is_field = |fields: &str| fields.split_once(':').is_some_and(|(name, _)| !name.contains([' ', '\n']));
    let text = front_matter.filter(|(fields, _)| is_field(fields)).map_or(text, |(_, body)| body);
    let mut lines: Vec<Line> = Vec::new();
    let (mut fence, mut in_comment) = (None, false);
    for raw in text.split(['\n', '\r']) {
        let whole = raw.trim();
        let indent =
            raw.chars().take_while(|c| c.is_whitespace()).map(|c| if c == '\t' { 4 } else { 1 }).sum();
        let opening = ["```", "~~~"]
            .into_iter()
            .find(|mark| whole.starts_with(mark) && !whole.trim_start_matches('`').contains('`'));
        let is_rule = whole.len() > 2 && whole.chars().all(|c| "-=*_ ".contains(c));
        let (kind, content) = if !in_comment && (fence.is_some() || opening.is_some()) {
            fence = if fence == opening { None } else { fence.or(opening) };
            (Kind::Code, whole)
        } else if in_comment || whole.starts_with("<!--") {
            in_comment = !whole.contains("-->");
            continue;
        } else if is_rule {
            // Under a first line or a lone one, it makes that a heading.
            if let [.., Line { kind: Kind::Blank, .. }, title] | [title] = &mut lines[..]
                && title.kind == Kind::Text
            {
                title.kind = Kind::Heading;
            }
            continue;
        } else {
            classify(whole)
        };
        lines.push(Line { kind, indent, whole, content });
    }
    if fence.is_some() || in_comment {
        return Err(Error::usage("a code block or comment is never closed, so it hides whatever follows it"));
    }
    Ok(lines)
}

fn classify(line: &str) -> (Kind, &str) {
    if line.is_empty() {
        return (Kind::Blank, line);
    }
    let after_hashes = line.trim_start_matches('#');
    if line.starts_with('#') && !after_hashes.starts_with(|c: char| c.is_ascii_digit()) {
        return (Kind::Heading, after_hashes.trim());
    }
    let after_digits = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let after_number = after_digits.strip_prefix(['.', ')']).filter(|_| after_digits.len() < line.len());
    let after_bullet = (line.strip_prefix(['-', '*', '+', '•', '–']).or(after_number))
        .filter(|rest| rest.is_empty() || rest.starts_with(|c: char| c.is_whitespace() || c == '['));
    let rest = after_bullet.unwrap_or(line).trim_start();
    let boxed = rest
        .strip_prefix('[')
        .and_then(|rest| rest.split_once(']'))
        .filter(|(_, rest)| !rest.starts_with('('));
    match boxed.map(|(mark, rest)| (mark.trim(), rest.trim())) {
        Some(("" | "/" | "~", rest)) => (Kind::Item { ticked: Some(false) }, rest),
        Some(("x" | "X" | "-" | "✓" | "✔", rest)) => (Kind::Item { ticked: Some(true) }, rest),
        _ if after_bullet.is_some() => (Kind::Item { ticked: None }, rest),
        _ => (Kind::Text, line),
    }
}
