//! The fields of a task that every form of list spells in its own way.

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
