//! Lists in Markdown or plain text.

mod checklist;
mod detail;
mod kiro;
mod lines;
mod numbered;
mod sections;
mod spec_kit;

use std::path::Path;

pub(super) use checklist::is_list;
use lines::{Kind, Line};

use super::TaskList;
use crate::sys::{Result, text};

pub(super) fn parse(text: &str, file: &Path) -> Result<TaskList> {
    let text = text::printable(text);
    let lines = spec_kit::with_boxes(lines::lines(&text)?);
    if spec_kit::recognizes(&lines) {
        spec_kit::parse(&lines)
    } else if kiro::recognizes(&lines, file) {
        kiro::parse(&lines)
    } else if sections::recognizes(&lines) {
        sections::parse(&lines)
    } else {
        checklist::parse(lines)
    }
}

/// A box with its detail.
struct Entry<'a> {
    line: &'a Line<'a>,
    detail: &'a [Line<'a>],
    heading: Option<&'a Line<'a>>,
}

impl Entry<'_> {
    fn heading(&self) -> &str {
        self.heading.map_or("", |heading| heading.content)
    }

    fn is_in_checklist(&self) -> bool {
        self.heading.is_some_and(names_checklist)
    }

    fn shares_section(&self, other: &Self) -> bool {
        self.heading.map(|heading| heading.number) == other.heading.map(|heading| heading.number)
    }
}

const CHECKLIST: &str = "its section is a checklist, with no numbered task";

fn names_checklist(title: &Line) -> bool {
    let title = title.content.to_lowercase();
    title.len() < 60
        && ["checklist", "definition of done", "criteria"].iter().any(|name| title.contains(name))
}

/// The boxes and the prose of a file in which only boxes are tasks. A box under another is its detail, unless it `is_numbered`.
fn entries<'a>(lines: &'a [Line<'a>], is_numbered: impl Fn(&Line) -> bool) -> (Vec<Entry<'a>>, String) {
    let (mut entries, mut prose, mut heading, mut rest) = (Vec::new(), Vec::new(), None, lines);
    while let Some((line, after)) = rest.split_first() {
        rest = after;
        if line.has_box() {
            let until =
                after.iter().position(|line| line.has_box() && is_numbered(line)).unwrap_or(after.len());
            let detail = lines::beneath(line, &after[..until]);
            rest = &after[detail.len()..];
            entries.push(Entry { line, detail, heading });
        } else if line.kind == Kind::Heading
            || line.kind == Kind::Text && line.content.starts_with("**") && names_checklist(line)
        {
            heading = Some(line);
        } else if line.kind != Kind::Blank {
            prose.push(line.whole);
        }
    }
    (entries, prose.join("\n"))
}
