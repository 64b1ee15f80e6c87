use serde::Deserialize;

use crate::config::Key;

pub(super) const KEYS: &[Key] = &[
    Key::user("agent.goal", "true", "Offer the agent the `goal` tool."),
    Key::user("agent.mode", "true", "Offer the agent the `mode` tool."),
    Key::user("agent.task", "true", "Offer the agent the `task` tool."),
    Key::user("agent.advisor", "true", "Offer the agent the `advisor` tool."),
];

#[derive(Debug, Clone, Deserialize)]
pub(crate) struct Section {
    pub(crate) goal: bool,
    pub(crate) mode: bool,
    pub(crate) task: bool,
    pub(crate) advisor: bool,
}
