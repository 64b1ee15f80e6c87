use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::check_id;
use super::team::{Team, now, read_folder};
use crate::sys::{Result, fs, text};

/// `mailbox/TO/ID.json`.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Message {
    #[serde(rename = "message_id")]
    pub(crate) id: String,
    pub(crate) team_name: String,
    pub(crate) from_worker: String,
    pub(crate) to_worker: String,
    pub(crate) body: String,
    pub(crate) sent_at: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) notified_at: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) delivered_at: Option<String>,
    #[serde(flatten)]
    extra: Map<String, Value>,
}

/// The messages between a team's workers.
pub(crate) struct Mail<'a>(pub(super) &'a Team);

impl Mail<'_> {
    pub(crate) fn send(&self, from: &str, to: &str, body: &str) -> Result<Message> {
        text::check_name("worker name", from)?;
        let mailbox = self.mailbox_dir(to)?;
        let _lock = self.0.lock()?;
        let message = Message {
            id: uuid::Uuid::new_v4().to_string(),
            team_name: self.0.name.clone(),
            from_worker: from.to_owned(),
            to_worker: to.to_owned(),
            body: body.to_owned(),
            sent_at: now(),
            ..Message::default()
        };
        fs::write_json(&mailbox.join(format!("{}.json", message.id)), &message)?;
        Ok(message)
    }

    /// To every worker but the sender.
    pub(crate) fn broadcast(&self, from: &str, body: &str) -> Result<Vec<Message>> {
        text::check_name("worker name", from)?;
        let others = self.0.roster().identities()?.into_iter().filter(|worker| worker.name != from);
        others.map(|worker| self.send(from, &worker.name, body)).collect()
    }

    /// Oldest first.
    pub(crate) fn mailbox(&self, worker: &str, include_delivered: bool) -> Result<Vec<Message>> {
        let mut messages: Vec<Message> = read_folder(&self.mailbox_dir(worker)?)?;
        messages.retain(|message| include_delivered || message.delivered_at.is_none());
        messages.sort_by(|a, b| a.sent_at.cmp(&b.sent_at));
        Ok(messages)
    }

    /// Sets one of a message's times, unless it is set already. `None` when there is no such message.
    pub(crate) fn stamp_message(
        &self,
        worker: &str,
        id: &str,
        time: fn(&mut Message) -> &mut Option<String>,
    ) -> Result<Option<Message>> {
        check_id(id)?;
        let path = self.mailbox_dir(worker)?.join(format!("{id}.json"));
        self.0.change_file(&path, |message| {
            time(message).get_or_insert_with(now);
        })
    }

    fn mailbox_dir(&self, worker: &str) -> Result<PathBuf> {
        text::check_name("worker name", worker)?;
        Ok(self.0.dir.join("mailbox").join(worker))
    }
}
