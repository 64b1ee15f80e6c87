use std::collections::BTreeMap;
use std::time::Duration;

use serde::Deserialize;

use super::sections::{agent, notify, plugin, run, team};
use super::{Key, Permissions, Tier};
use crate::sys::time;

pub(super) const KEYS: &[Key] = &[
    Key::user("model", "", "The model for `__`. Unset: `COPILOT_MODEL`, else `claude-haiku-4.5`."),
    Key::user("effort", "", "Reasoning effort, for models that take one: `low`, `medium`, `high` and so on."),
    Key::shared("permissions", "'all'", "`all`, `workspace` or `read-only`. A project can only narrow it."),
    Key::shared(
        "sandbox",
        "",
        "Unset: unattended work is confined. `true` confines a typed `__` too, and `false` nothing. A project can only turn it on.",
    ),
    Key::user("sandbox_read", "[]", "More paths that the sandbox may read, such as `~/work/lib`."),
    Key::user("sandbox_write", "[]", "More paths that the sandbox may write."),
    Key::user("sandbox_vars", "[]", "Variables that the sandbox keeps although they look like secrets."),
    Key::user(
        "session_ttl",
        "'7d'",
        "A session's age when it rotates. A bare number is days; 0 is always fresh.",
    ),
    Key::user("copilot", "'copilot'", "The Copilot CLI program.").or_variable("OMGHC_COPILOT"),
    Key::user("copilot_args", "[]", "Flags added to every Copilot call."),
    Key::user("tiers.haiku", "", "The model for light roles. Unset: `claude-haiku-4.5`."),
    Key::user("tiers.sonnet", "", "The model for most roles. Unset: `claude-sonnet-5.5`."),
    Key::user("tiers.opus", "", "The model for the hardest roles. Unset: `claude-opus-5.5`."),
    Key::user("roles.*.tier", "", "Another tier for one role."),
    Key::user("roles.*.model", "", "A model for one role, whatever its tier."),
    Key::user("roles.*.effort", "", "Reasoning effort for one role."),
    Key::user(
        "disabled_hooks",
        "[]",
        "Hook events that do nothing, such as `postToolUse`. Secrets stay hidden.",
    ),
    Key::user(
        "show_secrets",
        "[]",
        "Variables, and globs of files, whose secrets the agent's tools may show to the model.",
    ),
];

#[derive(Debug, Clone, Deserialize)]
pub(crate) struct Settings {
    pub(crate) model: Option<String>,
    pub(crate) effort: Option<String>,
    pub(crate) permissions: Permissions,
    pub(crate) sandbox: Option<bool>,
    pub(crate) sandbox_read: Vec<String>,
    pub(crate) sandbox_write: Vec<String>,
    pub(crate) sandbox_vars: Vec<String>,
    #[serde(deserialize_with = "time::deserialize_days")]
    pub(crate) session_ttl: Duration,
    pub(crate) copilot: String,
    pub(crate) copilot_args: Vec<String>,
    #[serde(default)]
    pub(crate) tiers: BTreeMap<Tier, String>,
    #[serde(default)]
    pub(crate) roles: BTreeMap<String, RoleSettings>,
    pub(crate) disabled_hooks: Vec<String>,
    pub(crate) show_secrets: Vec<String>,
    pub(crate) run: run::Section,
    pub(crate) team: team::Section,
    pub(crate) plugin: plugin::Section,
    pub(crate) agent: agent::Section,
    #[serde(default)]
    pub(crate) notify: notify::Section,
}

#[derive(Debug, Clone, Default, Deserialize)]
pub(crate) struct RoleSettings {
    pub(crate) tier: Option<Tier>,
    pub(crate) model: Option<String>,
    pub(crate) effort: Option<String>,
}

impl Settings {
    /// Whether `show_secrets` names the variable, or with `*` all of them.
    pub(crate) fn shows_secret(&self, variable: &str) -> bool {
        self.show_secrets.iter().any(|shown| shown == variable || shown == "*")
    }
}
