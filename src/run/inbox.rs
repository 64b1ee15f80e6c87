//! What `omghc tell` has sent to a run, and how much of it an agent has heard.

use super::{ActiveRun, Record};
use crate::catalog::prompt;
use crate::sys::{Result, text};

const HEARD: &str = "heard";

#[derive(Clone, Copy)]
pub(crate) struct Inbox<'a>(pub(crate) &'a ActiveRun<'a>);

impl Inbox<'_> {
    /// The task with every message, as a reviewer must know it.
    pub(crate) fn amend(self, task: &str) -> Result<String> {
        Ok(amended(task, &self.0.record().told()?))
    }

    /// Every message, for a prompt.
    pub(crate) fn told(self) -> Result<String> {
        self.amend("")
    }

    /// The same, for an agent that can act on them.
    pub(crate) fn hear(self) -> Result<String> {
        self.heard_messages().map(|messages| listed(&messages))
    }

    /// The same without those that an agent has heard before.
    pub(crate) fn news(self) -> Result<String> {
        let heard = self.0.load(HEARD)?.unwrap_or(0);
        Ok(listed(self.heard_messages()?.get(heard..).unwrap_or_default()))
    }

    pub(crate) fn heard_messages(self) -> Result<Vec<String>> {
        let messages = self.0.record().told()?;
        if !messages.is_empty() {
            self.0.save(HEARD, &messages.len())?;
        }
        Ok(messages)
    }

    /// Whether a stopped run has a message that no agent has heard.
    pub(crate) fn has_news_for(run: &Record) -> Result<bool> {
        let mut heard = Self::count_heard(run)?;
        for (_, attempt) in run.attempts()? {
            heard = heard.max(Self::count_heard(&attempt)?);
        }
        Ok(run.told()?.len() > heard)
    }

    /// How many messages the agents of a stopped run or attempt have heard.
    pub(crate) fn count_heard(record: &Record) -> Result<usize> {
        Ok(record.load(HEARD)?.unwrap_or(0))
    }

    pub(crate) fn has_unheard(self) -> Result<bool> {
        Ok(self.0.record().told()?.len() > self.0.load(HEARD)?.unwrap_or(0))
    }
}

pub(super) fn amended(task: &str, messages: &[String]) -> String {
    text::paragraphs(&[task, &listed(messages)])
}

fn listed(messages: &[String]) -> String {
    if messages.is_empty() {
        return String::new();
    }
    prompt!("workflow/told", messages = format!("- {}", messages.join("\n- ")))
}
