use serde::Deserialize;

use crate::config::Key;

pub(super) const KEYS: &[Key] = &[Key::shared(
    "plugin.protected_paths",
    "[]",
    "Globs of files that the agent may not edit. A project can only add to them.",
)
.additive()];

#[derive(Debug, Clone, Deserialize)]
pub(crate) struct Section {
    pub(crate) protected_paths: Vec<String>,
}
