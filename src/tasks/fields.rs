//! The fields of a task that every form of list spells in its own way.

use super::State;

pub(super) const DEPENDENCY_FIELDS: [&str; 5] = ["dependson", "depends", "deps", "dependencies", "blockedby"];

/// A field's name, whatever its letter case and separators.
pub(super) fn field_name(key: &str) -> String {
    key.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The ids in `1, #2 and task 3`.
pub(super) fn ids_in(text: &str) -> Vec<String> {
    let words =
        text.split([',', ';', ' ', '\t', '&']).map(|word| word.trim_matches(['#', '`', '.', '[', ']', '"']));
    let is_filler = |word: &str| {
        ["", "-", "and", "task", "tasks", "step", "steps", "none", "nothing"].contains(&&*word.to_lowercase())
    };
    words.filter(|word| !is_filler(word)).map(str::to_owned).collect()
}

/// `None` for a status that is not known.
pub(super) fn state(said: &str) -> Option<State> {
    let reason = format!("it is marked {said}");
    Some(match field_name(said).as_str() {
        "true" | "yes" | "1" | "done" | "complete" | "completed" => State::Done,
        "false" | "no" | "0" | "" | "pending" | "todo" | "open" | "claimed" | "inprogress" | "failed" => {
            State::Open
        }
        "cancelled" | "canceled" | "skipped" | "wontdo" | "review" => State::Dropped(reason),
        "deferred" | "blocked" => State::Held(reason),
        _ => return None,
    })
}
