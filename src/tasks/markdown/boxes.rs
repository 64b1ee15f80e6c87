//! The boxes of a file in which only boxes are tasks.

use super::lines::{self, Kind, Line};
use crate::sys::text;
use crate::tasks::fields::field_name;

pub(super) const CHECKLIST: &str = "it is in a checklist or in review notes, with no numbered task";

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
        self.heading.is_some_and(|title| names_checklist(title) || names_review(title))
    }

    pub(super) fn shares_section(&self, other: &Self) -> bool {
        self.heading.map(|heading| heading.number) == other.heading.map(|heading| heading.number)
    }
}

/// A title over what a reviewer has written. "Review the schema" is work.
pub(super) fn names_review(title: &Line) -> bool {
    let whole_names = ["review", "selfreview", "codereview"];
    let starts = [
        "reviewnote",
        "reviewfollowup",
        "reviewfinding",
        "reviewcomment",
        "seniordeveloperreview",
        "qaresult",
    ];
    let name = field_name(text::head(title.content, 60));
    let name = name.trim_end_matches(|c: char| c.is_ascii_digit());
    title.kind == Kind::Heading && whole_names.contains(&name)
        || starts.iter().any(|start| name.trim_start_matches("code").starts_with(start))
            && title.content.len() < 60
}

pub(super) fn names_checklist(title: &Line) -> bool {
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
            let nested = lines::beneath(line, after);
            let until = nested.iter().position(|line| line.has_box() && is_numbered(line));
            let detail = until.map_or(nested, |until| lines::beneath(line, &nested[..until]));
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
