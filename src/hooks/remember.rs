//! `<remember>…</remember>` in an answer.

use pulldown_cmark::{Event, Parser, Tag};

use super::Hook;
use crate::project::memory::notepad::{self, Section};
use crate::sys::text;

const OPEN: &str = "<remember>";
const CLOSE: &str = "</remember>";

pub(super) fn save(hook: &mut Hook, answer: &str) {
    for note in notes(answer) {
        let added = notepad::add(&hook.context.project, Section::Working, note);
        if hook.attempt(added).is_some() {
            hook.notify(&format!("noted: {}", text::one_line(note, 100)));
        }
    }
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
