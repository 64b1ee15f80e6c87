//! One checkout's record, in `live/DIGEST.json` in the user's state folder.

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::Process;
use crate::config::Context;
use crate::sys::{Env, Lock, Result, fs, text, time};

const MAX_EDITS_KEPT: usize = 200;
/// An editor outlives its chats and never says that one has ended.
const EDITOR_IDLE_LIMIT: Duration = Duration::from_hours(2);

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Board {
    pub(crate) members: Vec<Member>,
    #[serde(flatten)]
    other: Map<String, Value>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Origin {
    Copilot,
    Editor,
    /// A loop, a team's worker or a background agent.
    Omghc,
    /// A person who ran `omghc claim`.
    Terminal,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Member {
    pub(crate) id: String,
    /// How others are told of it.
    pub(crate) label: String,
    pub(crate) origin: Origin,
    pub(crate) process: Process,
    pub(crate) seen_at: Timestamp,
    /// Oldest first.
    pub(crate) edited: Vec<String>,
    pub(crate) claims: Vec<Claim>,
    pub(crate) inbox: Vec<String>,
    /// The arguments of the `omghc claim` and `omghc release` that its shell is about to run.
    pub(crate) announced: Vec<Vec<String>>,
    #[serde(flatten)]
    other: Map<String, Value>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Claim {
    /// A folder's claim covers all that is in it.
    pub(crate) path: String,
    pub(crate) reason: Option<String>,
}

impl Member {
    pub(crate) fn new(id: String, label: String, origin: Origin, process: Process) -> Self {
        let (edited, claims, inbox, announced, other) = Default::default();
        Self {
            id,
            label,
            origin,
            process,
            seen_at: Timestamp::now(),
            edited,
            claims,
            inbox,
            announced,
            other,
        }
    }

    pub(crate) fn is_live(&self) -> bool {
        !self.is_forgotten() && self.process.is_alive()
    }

    fn is_forgotten(&self) -> bool {
        self.origin == Origin::Editor
            && self.claims.is_empty()
            && time::age(self.seen_at, Timestamp::now()) > EDITOR_IDLE_LIMIT
    }

    pub(crate) fn record_edit(&mut self, name: String) {
        if !self.edited.contains(&name) {
            self.edited.push(name);
            self.edited.drain(..self.edited.len().saturating_sub(MAX_EDITS_KEPT));
        }
    }
}

impl Board {
    fn path(context: &Context) -> PathBuf {
        let checkout = text::digest(context.project.checkout.as_os_str().as_encoded_bytes());
        context.env.state_dir().join(format!("live/{checkout}.json"))
    }

    /// Takes no lock. It may still list members that have died.
    pub(crate) fn read(context: &Context) -> Result<Self> {
        Ok(fs::read_json(&Self::path(context))?.unwrap_or_default())
    }

    /// The members that are alive, but for those with these ids.
    pub(crate) fn live_members(context: &Context, except: &[&str]) -> Result<Vec<Member>> {
        let mut board = Self::read(context)?;
        board.members.retain(|member| !except.contains(&member.id.as_str()));
        board.drop_the_dead();
        Ok(board.members)
    }

    /// Saves what `change` does, unless it fails.
    pub(crate) fn update<T>(context: &Context, change: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let _lock = Self::lock(&context.env)?;
        let before = Self::read(context)?;
        let mut board = before.clone();
        let result = change(&mut board)?;
        if board == Self::default() {
            fs::remove(&Self::path(context))?;
        } else if board != before {
            fs::write_private(&Self::path(context), format!("{:#}\n", serde_json::json!(board)))?;
        }
        Ok(result)
    }

    /// Removes the records of checkouts whose sessions were all killed.
    pub(crate) fn prune(env: &Env) -> Result<()> {
        let _lock = Self::lock(env)?;
        for file in fs::list(&env.state_dir().join("live"))? {
            if fs::read_json::<Self>(&file)
                .ok()
                .flatten()
                .is_some_and(|board| !board.members.iter().any(Member::is_live))
            {
                fs::remove(&file)?;
            }
        }
        Ok(())
    }

    fn lock(env: &Env) -> Result<Lock> {
        Lock::acquire(&env.state_dir().join("live.lock"))
    }

    pub(crate) fn drop_the_dead(&mut self) {
        // One editor or Copilot can hold many sessions, and looking a process up is slow.
        let mut alive = HashMap::new();
        self.members.retain(|member| {
            !member.is_forgotten()
                && *alive.entry(member.process).or_insert_with(|| member.process.is_alive())
        });
    }

    pub(crate) fn member(&mut self, id: &str) -> Option<&mut Member> {
        self.members.iter_mut().find(|member| member.id == id)
    }

    pub(crate) fn others<'a>(&'a self, id: &'a str) -> impl Iterator<Item = &'a Member> {
        self.members.iter().filter(move |member| member.id != id)
    }
}
