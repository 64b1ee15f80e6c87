use std::time::Duration;

use serde::Deserialize;

use crate::config::Key;
use crate::sys::time;

pub(super) const KEYS: &[Key] = &[
    Key::shared(
        "team.setup",
        "",
        "A command that prepares each new copy of the project, such as `make generate`.",
    ),
    Key::shared(
        "team.copy",
        "[]",
        "Globs of untracked or very large ignored files that each copy needs too.",
    ),
    Key::user("team.task_timeout", "'1h'", "The time that a worker has for one try at a task."),
];

#[derive(Debug, Clone, Deserialize)]
pub(crate) struct Section {
    pub(crate) setup: Option<String>,
    pub(crate) copy: Vec<String>,
    #[serde(deserialize_with = "time::deserialize_seconds")]
    pub(crate) task_timeout: Duration,
}
