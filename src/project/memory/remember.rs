//! `<remember>…</remember>` in an answer.

use pulldown_cmark::{Event, Parser, Tag};

use super::notepad::{self, Section};
use crate::sys::{Project, Result, text};

const OPEN: &str = "<remember>";
const CLOSE: &str = "</remember>";

/// Adds an answer's notes to the notepad, and gives a line for the user about each.
pub(crate) fn save(project: &Project, answer: &str) -> Vec<Result<String>> {
    let save = |note| {
        notepad::add(project, Section::Working, note)
            .map(|()| format!("noted: {}", text::one_line(note, 100)))
    };
    notes(answer).into_iter().map(save).collect()
}

/// A tag in code or in a quotation is only talked about.
fn notes(answer: &str) -> Vec<&str> {
    if !answer.contains(OPEN) {
        return Vec::new();
    }
    let is_cited = |event: &Event| {
        matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(_) | Tag::BlockQuote(_)))
    };
    let cited: Vec<_> = Parser::new(answer)
        .into_offset_iter()
        .filter(|(event, _)| is_cited(event))
        .map(|(_, range)| range)
        .collect();
    let starts = answer
        .match_indices(OPEN)
        .map(|(at, _)| at)
        .filter(|at| !cited.iter().any(|range| range.contains(at)));
    let inner = starts.filter_map(|at| Some(answer[at + OPEN.len()..].split_once(CLOSE)?.0.trim()));
    inner.filter(|note| note.contains(char::is_alphanumeric) && !note.contains(OPEN)).collect()
}
