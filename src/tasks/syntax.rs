//! Which structured syntax a list has.

use std::path::Path;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Syntax {
    Json,
    Toml,
    Yaml,
}

impl Syntax {
    /// `None` for Markdown and plain text.
    pub(super) fn of(text: &str, file: &Path) -> Option<Self> {
        // `[ ] a task` and `[urgent] a task` are not JSON.
        let start: String = text.chars().filter(|c| !c.is_whitespace()).take(3).collect();
        let is_json =
            start == "[]" || ["{\"", "{}", "[{", "[\""].iter().any(|opening| start.starts_with(opening));
        let has_line = |openings: &[&str]| {
            text.lines()
                .map(|line| line.replace(' ', "").to_lowercase())
                .any(|line| openings.iter().any(|opening| line.starts_with(opening)))
        };
        match file.extension().map(|ending| ending.to_string_lossy().to_lowercase()).as_deref() {
            Some("json" | "jsonc") => Some(Self::Json),
            Some("toml") => Some(Self::Toml),
            Some("yaml" | "yml") => Some(Self::Yaml),
            _ if is_json => Some(Self::Json),
            Some("md" | "markdown") => None,
            _ if has_line(&["[[tasks]]", "[[task]]", "tasks=["]) => Some(Self::Toml),
            _ => (has_line(&["tasks:"]) && has_line(&["-title:"])).then_some(Self::Yaml),
        }
    }
}
