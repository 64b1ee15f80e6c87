//! Ways to script the model and to read what it was sent.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::json;

use super::{Model, Reply, Request, eventually, wait_until};

impl Request {
    pub(crate) fn prompt(&self) -> String {
        without_pipe_note(&self.turn().0)
    }

    /// Whether it is for the judge's reviewer.
    pub(crate) fn is_review(&self) -> bool {
        self.history().contains("You are the last reviewer") && !self.history().contains("as your role says")
    }

    /// The tool results since the last prompt.
    pub(crate) fn results(&self) -> Vec<String> {
        self.turn().1
    }

    /// Every message of the conversation but the system's.
    pub(crate) fn history(&self) -> String {
        self.messages()
            .into_iter()
            .filter(|(role, _)| *role != "system")
            .map(|(_, text)| without_pipe_note(&text) + "\n")
            .collect()
    }

    pub(crate) fn model(&self) -> &str {
        self.0["model"].as_str().unwrap()
    }

    pub(crate) fn tools(&self) -> Vec<&str> {
        self.0["tools"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|tool| tool["function"]["name"].as_str())
            .collect()
    }

    /// Runs `command` in the agent's shell, and answers with `answer` once it has run.
    pub(crate) fn run_then(&self, command: &str, answer: &str) -> Reply {
        if self.results().is_empty() { Reply::shell(command) } else { Reply::text(answer) }
    }
}

impl Reply {
    pub(crate) fn shell(command: &str) -> Self {
        Self::tool("bash", &json!({ "command": command, "description": "step", "initial_wait": 180 }))
    }

    pub(crate) fn approval() -> Self {
        Self::text("Looked at it.\n<verdict>APPROVE</verdict>")
    }

    pub(crate) fn error(status: u16) -> Self {
        Self { status, message: json!({ "message": "scripted error" }), credits: 0 }
    }

    pub(crate) fn costing(self, credits: u64) -> Self {
        Self { credits, ..self }
    }
}

impl Model {
    /// Without the judge's reviewer's.
    pub(crate) fn agents_requests(&self) -> Vec<Request> {
        self.requests().into_iter().filter(|request| !request.is_review()).collect()
    }

    /// The first request of each of the judge's reviews.
    pub(crate) fn reviews(&self) -> Vec<Request> {
        self.requests()
            .into_iter()
            .filter(|request| request.is_review() && request.results().is_empty())
            .collect()
    }

    /// The first request of each turn that is no such review.
    pub(crate) fn turns(&self) -> Vec<Request> {
        self.agents_requests().into_iter().filter(|request| request.results().is_empty()).collect()
    }

    pub(crate) fn prompts(&self) -> Vec<String> {
        self.turns().iter().map(Request::prompt).collect()
    }

    #[track_caller]
    pub(crate) fn last(&self) -> Request {
        self.agents_requests().pop().expect("the model was not called")
    }
}

/// Holds a scripted reply back until the test lets it go.
#[derive(Clone, Default)]
pub(crate) struct Gate(Arc<[AtomicBool; 2]>);

impl Gate {
    /// For the script.
    pub(crate) fn pass(&self) {
        self.0[0].store(true, Ordering::SeqCst);
        eventually(|| self.0[1].load(Ordering::SeqCst));
    }

    #[track_caller]
    pub(crate) fn wait_for_arrival(&self) {
        wait_until("the model is called", || self.0[0].load(Ordering::SeqCst));
    }

    pub(crate) fn open(&self) {
        self.0[1].store(true, Ordering::SeqCst);
    }
}

/// Nearly every test reads stdout through a pipe, which `__` tells the model.
pub(crate) fn without_pipe_note(prompt: &str) -> String {
    prompt.replace(&format!("\n\n{}", include_str!("../../../prompts/texts/ask/piped-out.md").trim()), "")
}
