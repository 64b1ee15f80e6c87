//! What the hooks keep for one session, in `hooks/SESSION/` in the user's state folder.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::catalog::prompt;
use crate::copilot::SessionId;
use crate::project::live::Board;
use crate::sys::{Env, Lock, Result, fs, text, time};
use crate::verify::{Contract, JudgeState};

pub(super) const SEEN_EVENTS: &str = "seen";
const DAYS_KEPT: u32 = 30;
const MAX_AGENT_DEPTH: usize = 8;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct SessionState {
    /// Set for a subagent that has subagents of its own.
    pub(super) parent: Option<SessionId>,
    pub(super) mode: Option<Mode>,
    /// The read-only role that the user named in the last prompt.
    pub(super) read_only_role: Option<String>,
    pub(super) needs_briefing: bool,
    pub(super) model_error: Option<String>,
    /// The stops in a row that were refused.
    pub(super) blocks: u32,
    pub(super) todo_reminders: u32,
    pub(super) has_delegated: bool,
    /// The digest of the last `$…` that omghc has acted on in this turn.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) last_keyword: Option<String>,
    #[serde(flatten)]
    other: Map<String, Value>,
}

/// Enough of the task to remind the agent of it.
const TASK_BYTES_SHOWN: usize = 2000;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Mode {
    pub(super) name: String,
    pub(super) task: String,
    pub(super) round: u32,
    /// For a mode that runs the checks.
    pub(super) rounds: Option<Rounds>,
    /// In ultrawork, the direct searches in a row, until the one reminder has been given.
    pub(super) searches: Option<u32>,
}

impl Mode {
    pub(super) fn short_task(&self) -> String {
        if self.task.is_empty() {
            "make the checks pass".to_owned()
        } else {
            text::abridge(&self.task, TASK_BYTES_SHOWN)
        }
    }

    pub(super) fn describe(&self) -> String {
        prompt!("hooks/mode", mode = self.name, round = self.round, task = self.short_task())
    }
}

/// Fixed at the start, so that the agent can't change what it is held to.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Rounds {
    #[serde(flatten)]
    pub(super) contract: Contract,
    #[serde(default)]
    #[serde(rename = "standing")]
    pub(super) judge_state: JudgeState,
    pub(super) limit: u32,
}

impl SessionState {
    fn root(env: &Env) -> PathBuf {
        env.state_dir().join("hooks")
    }

    pub(super) fn dir(env: &Env, session: SessionId) -> PathBuf {
        Self::root(env).join(session.to_string())
    }

    pub(super) fn read(env: &Env, session: SessionId) -> Result<Self> {
        Ok(fs::read_json(&Self::dir(env, session).join("state.json"))?.unwrap_or_default())
    }

    pub(super) fn update<T>(
        env: &Env,
        session: SessionId,
        change: impl FnOnce(&mut Self) -> T,
    ) -> Result<(Self, T)> {
        let _lock = Lock::acquire(&Self::root(env).join("lock"))?;
        let mut state = Self::read(env, session)?;
        let before = json!(state);
        let result = change(&mut state);
        let after = json!(state);
        if after != before {
            fs::write_private(&Self::dir(env, session).join("state.json"), format!("{after}\n"))?;
        }
        Ok((state, result))
    }

    /// A payload names only the nearest agent above a subagent.
    pub(super) fn main_agent(env: &Env, agent: SessionId) -> SessionId {
        let chain = std::iter::successors(Some(agent), |agent| Self::read(env, *agent).ok()?.parent);
        chain.take(MAX_AGENT_DEPTH).last().unwrap_or(agent)
    }

    /// Removes the state of sessions that have long been silent. It looks once a day.
    pub(super) fn prune(env: &Env) -> Result<()> {
        let age =
            |path: &PathBuf| path.metadata().and_then(|metadata| metadata.modified()).ok()?.elapsed().ok();
        let mark = Self::root(env).join("pruned");
        if age(&mark).is_some_and(|age| age < time::DAY) {
            return Ok(());
        }
        fs::write(&mark, "")?;
        Board::prune(env)?;
        let silence = |dir: &PathBuf| age(&dir.join(SEEN_EVENTS)).or_else(|| age(dir));
        let is_old =
            |dir: &PathBuf| dir.is_dir() && silence(dir).is_some_and(|age| age > time::DAY * DAYS_KEPT);
        fs::list(&Self::root(env))?
            .into_iter()
            .filter(is_old)
            .try_for_each(|dir| fs::remove_dir(&dir).map(drop))
    }
}
