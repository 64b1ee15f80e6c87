use std::num::NonZeroU32;
use std::time::Duration;

use serde::Deserialize;

use crate::config::{Key, Permissions};
use crate::sys::time;

pub(super) const KEYS: &[Key] = &[
    Key::user("agent.goal", "true", "Offer the agent the `goal` tool."),
    Key::user("agent.mode", "true", "Offer the agent the `mode` tool."),
    Key::user("agent.task", "true", "Offer the agent the `task` tool."),
    Key::user("agent.advisor", "true", "Offer the agent the `advisor` tool."),
    Key::user("agent.goal_rounds", "10", "The default limit on a goal's rounds."),
    Key::user("agent.tasks_at_once", "5", "How many background runs work at once. The rest wait."),
    Key::user("agent.task_timeout", "'300s'", "The default time limit of a background run."),
    Key::user(
        "agent.task_permissions",
        "'read-only'",
        "The permissions of a background run that is started from a session which asks for approval.",
    ),
    Key::user(
        "agent.advisors_enabled",
        "false",
        "Whether advisors review in projects where you have not enabled or disabled them.",
    ),
    Key::user(
        "agent.advisor_rounds",
        "3",
        "How often advisors may correct the agent in one run, or for one prompt.",
    ),
    Key::user("agent.advisor_timeout", "'120s'", "The time that an advisor's review may take."),
    Key::user(
        "agent.provider_key_command",
        "",
        "A command that prints the custom provider's key, for a Copilot that is started from inside Copilot.",
    )
    .secret(),
];

#[derive(Debug, Clone, Deserialize)]
pub(crate) struct Section {
    pub(crate) goal: bool,
    pub(crate) mode: bool,
    pub(crate) task: bool,
    pub(crate) advisor: bool,
    pub(crate) goal_rounds: NonZeroU32,
    pub(crate) tasks_at_once: NonZeroU32,
    #[serde(deserialize_with = "time::deserialize_seconds")]
    pub(crate) task_timeout: Duration,
    pub(crate) task_permissions: Permissions,
    pub(crate) advisors_enabled: bool,
    pub(crate) advisor_rounds: NonZeroU32,
    #[serde(deserialize_with = "time::deserialize_seconds")]
    pub(crate) advisor_timeout: Duration,
    pub(crate) provider_key_command: Option<String>,
}
