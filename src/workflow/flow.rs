//! What a workflow's body works with.

use super::agents::Agents;
use super::job::Job;
use super::progress_file::ProgressFile;
use super::proof::Proof;
use super::timeline::Timeline;
use crate::run::{ActiveRun, Inbox, RunEvent};
use crate::sys::Cancel;

/// Puts a question to the user. `None` when there will be no answer.
pub(crate) type AskUser<'a> = &'a dyn Fn(&str, &Cancel) -> Option<String>;

pub(super) struct Flow<'a> {
    pub(super) run: &'a ActiveRun<'a>,
    pub(super) job: &'a Job,
    pub(super) progress_file: &'a dyn ProgressFile,
    /// The user's words, then whatever came with them.
    pub(super) task: String,
    pub(super) agents: &'a Agents<'a>,
    pub(super) proof: Proof<'a>,
    pub(super) timeline: Timeline<'a>,
    pub(super) inbox: Inbox<'a>,
    /// `None` with no terminal.
    pub(super) ask_user: Option<AskUser<'a>>,
}

impl Flow<'_> {
    /// Shows the run's result.
    pub(super) fn answer(&self, text: impl Into<String>) {
        self.run.emit(&RunEvent::Answer { text: text.into() });
    }
}
