//! What is stored under a session's name.

use std::path::PathBuf;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::naming;
use crate::config::Context;
use crate::copilot::SessionId;
use crate::sys::{Env, Result, fs, time};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct SessionRecord {
    pub(crate) current: Conversation,
    /// Beats the setting `session_ttl`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) ttl_seconds: Option<u64>,
    /// Oldest first.
    #[serde(default)]
    pub(crate) previous: Vec<Conversation>,
    #[serde(flatten)]
    unknown: Map<String, Value>,
}

/// One Copilot session id.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Conversation {
    pub(crate) id: SessionId,
    /// When it was made or last restored. The TTL counts from here.
    pub(crate) started_at: Timestamp,
    /// Unset until a call has reached it.
    pub(crate) used_at: Option<Timestamp>,
    /// Copilot's transcript has been seen, so its absence means a loss.
    #[serde(default)]
    pub(crate) had_history: bool,
    /// Folders of large inputs that its prompts name.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) inputs: Vec<PathBuf>,
    #[serde(flatten)]
    unknown: Map<String, Value>,
}

impl Conversation {
    pub(crate) fn new(id: SessionId, started_at: Timestamp) -> Self {
        Self { id, started_at, used_at: None, had_history: false, inputs: Vec::new(), unknown: Map::new() }
    }

    pub(crate) fn fresh() -> Self {
        Self::new(SessionId::fresh(), Timestamp::now())
    }

    pub(crate) fn last_active(&self) -> Timestamp {
        self.used_at.unwrap_or(self.started_at).max(self.started_at)
    }
}

impl SessionRecord {
    pub(crate) fn fresh() -> Self {
        Self { current: Conversation::fresh(), ttl_seconds: None, previous: Vec::new(), unknown: Map::new() }
    }

    pub(super) fn path(env: &Env, name: &str) -> PathBuf {
        naming::dir(env).join(format!("{name}.json"))
    }

    pub(crate) fn read(env: &Env, name: &str) -> Result<Option<Self>> {
        fs::read_json(&Self::path(env, name))
    }

    pub(crate) fn ttl(&self, context: &Context) -> Duration {
        self.ttl_seconds.map_or(context.settings.session_ttl, Duration::from_secs)
    }

    pub(crate) fn has_expired(&self, context: &Context, now: Timestamp) -> bool {
        self.current.used_at.is_some() && time::age(self.current.started_at, now) >= self.ttl(context)
    }

    /// Makes `next` the current conversation. The one before stays listed, unless it was never used.
    pub(crate) fn switch_to(&mut self, next: Conversation) {
        let old = std::mem::replace(&mut self.current, next);
        self.previous.extend(old.used_at.is_some().then_some(old));
        self.previous.retain(|conversation| conversation.id != self.current.id);
    }
}
