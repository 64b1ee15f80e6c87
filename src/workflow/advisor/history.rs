//! What the advisors have said and spent in one session or run.

use std::collections::BTreeMap;
use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::switch;
use crate::config::Context;
use crate::copilot::{SessionId, Usage};
use crate::project::session_store;
use crate::sys::{Lock, Result, TreeId, fs, text};

const DUMPED_BYTES: u64 = 4 << 20;
const RECORD: &str = "history.json";

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct History {
    /// The session's or run's id.
    pub(crate) key: String,
    /// How often concerns have gone back to the agent.
    pub(crate) corrections: u32,
    /// The working tree at the last prompt or review.
    pub(super) snapshot: Option<TreeId>,
    pub(crate) advisors: BTreeMap<String, Tally>,
    #[serde(flatten)]
    other: Map<String, Value>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Tally {
    /// Its Copilot session, and the reviews in that so far.
    pub(super) conversation: Option<(SessionId, u32)>,
    pub(crate) model: Option<String>,
    pub(crate) usage: Usage,
    pub(crate) messages: u64,
    pub(crate) concerns: usize,
    pub(crate) last_error: Option<String>,
    #[serde(flatten)]
    other: Map<String, Value>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Message {
    pub(crate) at: Timestamp,
    /// `omghc` or `advisor`.
    pub(crate) from: String,
    pub(crate) text: String,
}

impl History {
    pub(super) fn dir(context: &Context, key: &str) -> PathBuf {
        switch::dir(context).join("reviews").join(session_store::folder_name(key))
    }

    pub(crate) fn read(context: &Context, key: &str) -> Result<Self> {
        let stored: Option<Self> = fs::read_json(&Self::dir(context, key).join(RECORD))?;
        Ok(Self { key: key.to_owned(), ..stored.unwrap_or_default() })
    }

    /// Of the session or run in this project that was reviewed last.
    pub(crate) fn latest(context: &Context) -> Result<Self> {
        let records =
            fs::list(&switch::dir(context).join("reviews"))?.into_iter().map(|dir| dir.join(RECORD));
        let mut dated: Vec<_> =
            records.filter_map(|file| Some((file.metadata().ok()?.modified().ok()?, file))).collect();
        dated.sort();
        for (_, file) in dated.iter().rev() {
            if let Some(history) = fs::read_json::<Self>(file)?.filter(|history| !history.advisors.is_empty())
            {
                return Ok(history);
            }
        }
        Ok(Self::default())
    }

    /// Held for a whole review, so that two never share a conversation.
    pub(super) fn lock(context: &Context, key: &str, cancel: &crate::sys::Cancel) -> Result<Lock> {
        Lock::acquire_unless(&Self::dir(context, key).join("lock"), cancel)
    }

    pub(super) fn save(&self, context: &Context) -> Result<()> {
        fs::write_json(&Self::dir(context, &self.key).join(RECORD), self)
    }

    /// Makes each advisor's next review start a new conversation. What they spent still counts.
    pub(crate) fn restart_conversations(self, context: &Context) -> Result<()> {
        if self.advisors.is_empty() {
            return Ok(());
        }
        let _lock = Self::lock(context, &self.key, &context.cancel)?;
        let mut history = Self::read(context, &self.key)?;
        history.advisors.values_mut().for_each(|tally| tally.conversation = None);
        history.save(context)
    }

    fn messages_file(&self, context: &Context, advisor: &str) -> PathBuf {
        Self::dir(context, &self.key).join(format!("{}.jsonl", text::digest(advisor.to_lowercase())))
    }

    pub(super) fn add_message(
        &mut self,
        context: &Context,
        advisor: &str,
        from: &str,
        text: &str,
    ) -> Result<()> {
        self.advisors.entry(advisor.to_owned()).or_default().messages += 1;
        let file = self.messages_file(context, advisor);
        if !file.exists() {
            fs::write_private(&file, "")?;
        }
        fs::append_json(
            &file,
            &Message { at: Timestamp::now(), from: from.to_owned(), text: text.to_owned() },
        )
    }

    /// The last of an advisor's conversation, oldest first.
    pub(crate) fn messages(&self, context: &Context, advisor: &str) -> Result<Vec<Message>> {
        let tail = fs::read_tail(&self.messages_file(context, advisor), DUMPED_BYTES)?;
        Ok(tail.lines().filter_map(|line| serde_json::from_str(line).ok()).collect())
    }
}
