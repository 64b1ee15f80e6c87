//! A commit's message, in the style of the repository's log.

use crate::catalog::prompt;
use crate::copilot::reply;
use crate::sys::{Git, Result, text};

const SUBJECT_COLUMNS: usize = 72;
const MOST_BYTES: usize = 4000;

fn subjects(git: &Git) -> Result<String> {
    git.run(&["log", "--max-count=12", "--no-merges", "--no-show-signature", "--format=%s"])
}

/// Asks an agent for one, along with its work.
pub(crate) fn request(git: &Git) -> Result<String> {
    Ok(prompt!("delivery/message", subjects = text::fenced(&text::abridge(&subjects(git)?, MOST_BYTES))))
}

pub(crate) fn in_answer(answer: &str) -> Option<String> {
    reply::tagged(answer, "commit").pop().map(|asked| text::printable(text::head(asked, MOST_BYTES)))
}

/// For work whose agent wrote none.
pub(crate) fn from_title(git: &Git, title: &str) -> Result<String> {
    Ok(styled(title, &subjects(git)?))
}

/// Follows what most of the subjects do: a conventional type, a capital, a full stop.
fn styled(title: &str, subjects: &str) -> String {
    let most = |test: fn(&str) -> bool| {
        subjects.lines().filter(|subject| test(subject)).count() * 2 > subjects.lines().count()
    };
    let mut words = without_type(title.trim()).trim_end_matches('.');
    let mut prefix = title.trim().strip_suffix(without_type(title.trim())).unwrap_or_default().to_owned();
    if prefix.is_empty() && most(|subject| without_type(subject) != subject) {
        let (verb, rest) = words.split_once(' ').unwrap_or((words, ""));
        let kind = match verb.to_lowercase().as_str() {
            "add" | "allow" | "build" | "create" | "implement" | "support" => "feat",
            "document" => "docs",
            "refactor" | "rename" | "simplify" => "refactor",
            _ => "fix",
        };
        if verb.eq_ignore_ascii_case(kind) && !rest.is_empty() {
            words = rest;
        }
        prefix = format!("{kind}: ");
    }
    let (first, rest) = words.split_at(words.chars().next().map_or(0, char::len_utf8));
    let first = if most(|subject| without_type(subject).starts_with(char::is_lowercase))
        && !rest.starts_with(char::is_uppercase)
    {
        first.to_lowercase()
    } else if most(|subject| without_type(subject).starts_with(char::is_uppercase)) {
        first.to_uppercase()
    } else {
        first.to_owned()
    };
    text::one_line(
        &format!("{prefix}{first}{rest}{}", if most(|subject| subject.ends_with('.')) { "." } else { "" }),
        SUBJECT_COLUMNS,
    )
}

fn without_type(subject: &str) -> &str {
    let is_type = |start: &str| {
        "build chore ci docs feat fix perf refactor revert style test"
            .split(' ')
            .any(|kind| start.split(['(', '!']).next() == Some(kind))
    };
    subject.split_once(": ").filter(|(start, _)| is_type(start)).map_or(subject, |(_, rest)| rest)
}

#[cfg(test)]
mod tests {
    use super::styled;

    #[test]
    fn a_title_takes_the_style_of_the_log() {
        let conventional = "feat(api): add paging\nfix!: drop the flag\nRelease 2";
        for (title, log, subject) in [
            ("Fix the dates.", conventional, "fix: the dates"),
            ("Add CSV export", conventional, "feat: add CSV export"),
            ("docs: name the flag", conventional, "docs: name the flag"),
            ("fix the dates", "Add paging\nDrop the flag", "Fix the dates"),
            ("Élargir la fenêtre", "add paging.\ndrop the flag.", "élargir la fenêtre."),
            ("CSV export", "add paging", "CSV export"),
        ] {
            assert_eq!(styled(title, log), subject);
        }
    }
}
