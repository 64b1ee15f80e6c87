//! The boxes of a file in which only boxes are tasks.

use super::lines::{self, Kind, Line};

pub(super) const CHECKLIST: &str = "its section is a checklist, with no numbered task";

/// A box with its detail.
pub(super) struct Entry<'a> {
    pub(super) line: &'a Line<'a>,
    pub(super) detail: &'a [Line<'a>],
    pub(super) heading: Option<&'a Line<'a>>,
}

impl Entry<'_> {
    pub(super) fn heading(&self) -> &str {
        self.heading.map_or("", |heading| heading.content)
    }

    pub(super) fn is_in_checklist(&self) -> bool {
        self.heading.is_some_and(names_checklist)
    }

    pub(super) fn shares_section(&self, other: &Self) -> bool {
        self.heading.map(|heading| heading.number) == other.heading.map(|heading| heading.number)
    }
}

fn names_checklist(title: &Line) -> bool {
    let title = title.content.to_lowercase();
    title.len() < 60
        && ["checklist", "definition of done", "criteria"].iter().any(|name| title.contains(name))
}

/// The boxes and the prose of a file in which only boxes are tasks. A box under another is its detail, unless it `is_numbered`.
pub(super) fn entries<'a>(
    lines: &'a [Line<'a>],
    is_numbered: impl Fn(&Line) -> bool,
) -> (Vec<Entry<'a>>, String) {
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
