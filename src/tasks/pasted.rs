//! What comes along when a list is copied from a chat or a web page.

use std::path::Path;

use crate::sys::text;

/// `saved` without its Markdown fence and the no-break spaces at its keys.
/// Every byte keeps its place, so that a tick can be written into `saved`.
pub(super) fn cleaned(saved: &str, file: &Path) -> String {
    let blank = |part: &str| -> String {
        part.bytes().map(|byte| if b"\r\n".contains(&byte) { char::from(byte) } else { ' ' }).collect()
    };
    let unfenced = match around_fence(saved, file) {
        Some([before, inside, after]) => [&blank(before), inside, &blank(after)].concat(),
        None => saved.to_owned(),
    };
    text::with_plain_spaces_at_keys(&unfenced)
}

/// The text before, in and after a code block that holds the whole list.
fn around_fence<'a>(saved: &'a str, file: &Path) -> Option<[&'a str; 3]> {
    let starts_line = |at: &usize| *at == 0 || saved[..*at].ends_with(['\r', '\n']);
    let fences: Vec<_> = saved.match_indices("```").map(|(at, _)| at).filter(starts_line).take(3).collect();
    let [opening, closing] = fences[..] else { return None };
    let start = opening + saved[opening..].find(['\r', '\n'])?;
    let inside = &saved[start..closing];
    let outside = [&saved[..opening], saved[closing..].trim_start_matches('`')].concat();
    let is_prose = |line: &str| line.is_empty() || line.starts_with(char::is_alphabetic);
    let is_json_file = file.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("json"));
    let is_json_list = inside.trim_start().starts_with('{') && inside.contains("\"tasks\"");
    let holds_list =
        outside.trim().is_empty() || is_json_file || is_json_list && outside.lines().all(is_prose);
    holds_list.then(|| [&saved[..start], inside, &saved[closing..]])
}
