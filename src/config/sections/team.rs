use serde::Deserialize;

use crate::config::Key;

pub(super) const KEYS: &[Key] = &[
    Key::shared("team.setup", "", "A command that prepares each new worktree, such as `npm ci`."),
    Key::shared("team.copy", "[]", "Ignored files to copy into each worktree, such as `.env`."),
];

#[derive(Debug, Clone, Deserialize)]
pub(crate) struct Section {
    pub(crate) setup: Option<String>,
    pub(crate) copy: Vec<String>,
}
