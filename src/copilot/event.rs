use std::path::PathBuf;

use serde::Serialize;

use super::{SessionId, Usage};

/// Something that happened during a call. Its text comes from a model: clean it before it meets a terminal.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// The next piece of the message that the agent is writing.
    Delta(String),
    /// A whole message. The last one is the answer.
    Message(String),
    /// The agent began to use a tool.
    #[non_exhaustive]
    Tool {
        /// Copilot's name for the tool.
        name: String,
        /// The command, path or pattern that it was given.
        detail: String,
    },
    /// Something that the user should know, such as a denied tool or a rotated session.
    Notice(String),
    /// What the call cost. Sent even when it fails.
    Spent(Usage),
}

/// A call that ended with an answer.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Outcome {
    /// The agent's last message.
    pub answer: String,
    /// The name of the session. `None` when it was a throwaway one.
    pub session: Option<String>,
    /// The conversation that it is part of.
    pub session_id: SessionId,
    /// The model that answered.
    pub model: String,
    /// Files changed with Copilot's edit tools. It does not track those that shell commands change.
    pub changed_files: Vec<PathBuf>,
    /// Tools that were refused, so that the work may be unfinished.
    pub denied_tools: Vec<String>,
    /// What the call cost.
    pub usage: Usage,
}
