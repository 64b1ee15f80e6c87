//! Markdown, read by indentation. Its own rules would make a new task of detail that is indented by two spaces under `1.`.

use crate::sys::{Error, Result};
use crate::tasks::ticks::Place;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Kind {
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
pub(super) struct Line<'a> {
    pub(super) kind: Kind,
    /// From 0.
    pub(super) number: usize,
    pub(super) indent: usize,
    /// Without its indentation.
    pub(super) whole: &'a str,
    /// Without its bullet and box too.
    pub(super) content: &'a str,
}

impl Line<'_> {
    /// What is in its box.
    pub(super) fn mark(&self) -> &str {
        let boxed = self.whole.split_once('[').and_then(|(_, rest)| rest.split_once(']'));
        boxed.filter(|_| self.has_box()).map_or(" ", |(mark, _)| mark)
    }

    pub(super) fn place(&self) -> Place {
        Place::Box { line: self.number, mark: self.mark().to_owned() }
    }

    /// A heading's number of `#`.
    pub(super) fn level(&self) -> usize {
        self.whole.chars().take_while(|c| *c == '#').count()
    }

    pub(super) fn is_item(&self) -> bool {
        matches!(self.kind, Kind::Item { .. })
    }

    pub(super) fn has_box(&self) -> bool {
        matches!(self.kind, Kind::Item { ticked: Some(_) })
    }
}

/// The lines that belong to `item`: those indented further, and code blocks.
pub(super) fn beneath<'a, 'b>(item: &Line, rest: &'a [Line<'b>]) -> &'a [Line<'b>] {
    // One stray space before a bullet does not nest it.
    let step = |line: &Line| if line.is_item() { 2 } else { 1 };
    let belongs = |line: &&Line| {
        matches!(line.kind, Kind::Blank | Kind::Code) || line.indent >= item.indent + step(line)
    };
    let within = &rest[..rest.iter().take_while(belongs).count()];
    &within[..within.iter().rposition(|line| line.kind != Kind::Blank).map_or(0, |last| last + 1)]
}

pub(super) fn lines(text: &str) -> Result<Vec<Line<'_>>> {
    let front_matter = text.strip_prefix("---\n").and_then(|rest| rest.split_once("\n---\n"));
    let is_field = |fields: &str| fields.split_once(':').is_some_and(|(name, _)| !name.contains([' ', '\n']));
    let skipped = front_matter
        .filter(|(fields, _)| is_field(fields))
        .map_or(0, |(fields, _)| fields.split('\n').count() + 2);
    let mut lines: Vec<Line> = Vec::new();
    let (mut fence, mut in_comment, mut opened) = (None, false, 0);
    for (number, raw) in text.split('\n').enumerate().skip(skipped) {
        let whole = raw.trim();
        let indent =
            raw.chars().take_while(|c| c.is_whitespace()).map(|c| if c == '\t' { 4 } else { 1 }).sum();
        let opening = ['`', '~'].into_iter().find_map(|mark| {
            let after = whole.trim_start_matches(mark);
            let run = &whole[..whole.len() - after.len()];
            (run.len() >= 3 && !after.contains('`')).then_some(run)
        });
        let is_rule = whole.len() > 2 && whole.chars().all(|c| "-=*_ ".contains(c));
        if fence.is_none() && !in_comment {
            opened = number;
        }
        let (kind, content) = if !in_comment && (fence.is_some() || opening.is_some()) {
            // A shorter fence is part of the code.
            let closes = fence.zip(opening).is_some_and(|(fence, run): (&str, &str)| run.starts_with(fence));
            fence = if closes { None } else { fence.or(opening) };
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
        lines.push(Line { kind, number, indent, whole, content });
    }
    if (fence.is_some() || in_comment)
        && text.split('\n').skip(opened + 1).any(|line| !line.trim().is_empty())
    {
        return Err(Error::usage(format!(
            "the code block or comment at line {} is never closed, so it hides whatever follows it",
            opened + 1
        )));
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
