//! What Copilot says about an event, in either of its two styles.

use std::path::PathBuf;

use jiff::Timestamp;
use serde_json::Value;
use uuid::Uuid;

use super::tool::{Tool, first};
use crate::copilot::SessionId;
use crate::sys::{Error, Result, text};

#[derive(Debug)]
pub(super) struct Payload(Value);

impl Payload {
    pub(super) fn parse(input: &str) -> Result<Self> {
        match serde_json::from_str(input.trim_start_matches('\u{feff}')) {
            Ok(fields @ Value::Object(_)) => Ok(Self(fields)),
            Ok(_) => Err(Error::usage("the hook's payload is not a JSON object")),
            Err(cause) => Err(Error::usage(format!("the hook's payload is not JSON: {cause}"))),
        }
    }

    fn field(&self, names: &[&str]) -> &Value {
        first(&self.0, names)
    }

    fn text(&self, names: &[&str]) -> Option<&str> {
        self.field(names).as_str().filter(|text| !text.is_empty())
    }

    /// Only the style that VS Code uses has one.
    pub(super) fn event_name(&self) -> Option<&str> {
        self.text(&["hook_event_name", "hookEventName"])
    }

    pub(super) fn cwd(&self) -> Option<&str> {
        self.text(&["cwd"])
    }

    /// In a subagent, this is the subagent's own id.
    pub(super) fn session(&self) -> Result<SessionId> {
        session_id(self.text(&["sessionId", "session_id"]).unwrap_or("unnamed"))
    }

    pub(super) fn parent(&self) -> Option<SessionId> {
        session_id(self.text(&["parentAgentId", "parent_agent_id"])?).ok()
    }

    pub(super) fn is_subagent(&self) -> bool {
        self.text(&["parentAgentId", "parent_agent_id", "agentId", "agent_id"]).is_some()
    }

    pub(super) fn agent_type(&self) -> Option<&str> {
        self.text(&["agentType", "agent_type"])
    }

    pub(super) fn time(&self) -> Option<Timestamp> {
        match &self.0["timestamp"] {
            Value::String(iso) => iso.parse().ok(),
            other => Timestamp::from_millisecond(other.as_i64()?).ok(),
        }
    }

    pub(super) fn prompt(&self) -> &str {
        self.text(&["prompt"]).unwrap_or_default()
    }

    pub(super) fn transcript(&self) -> Option<PathBuf> {
        self.text(&["transcriptPath", "transcript_path"]).map(PathBuf::from)
    }

    /// Some hosts spare us the transcript.
    pub(super) fn last_answer(&self) -> Option<&str> {
        self.text(&["last_assistant_message", "lastAssistantMessage"])
    }

    /// Why a session started or ended.
    pub(super) fn cause(&self) -> Option<&str> {
        self.text(&["source", "reason", "trigger"])
    }

    pub(super) fn tool(&self) -> Tool {
        Tool::new(self.text(&["toolName", "tool_name"]).unwrap_or_default(), self.arguments())
    }

    /// Older versions send them as JSON inside a string.
    fn arguments(&self) -> Value {
        let sent = self.field(&["toolArgs", "tool_input"]);
        sent.as_str().and_then(|inner| serde_json::from_str(inner).ok()).unwrap_or_else(|| sent.clone())
    }

    fn result(&self) -> &Value {
        self.field(&["toolResult", "tool_result", "tool_response"])
    }

    pub(super) fn result_text(&self) -> &str {
        let inner = first(self.result(), &["textResultForLlm", "text_result_for_llm"]);
        inner.as_str().or(self.result().as_str()).unwrap_or_default()
    }

    pub(super) fn result_type(&self) -> Option<&str> {
        first(self.result(), &["resultType", "result_type"]).as_str()
    }

    pub(super) fn error(&self) -> Option<&str> {
        self.0["error"].as_str().or(self.0["error"]["message"].as_str())
    }

    /// In the status line's payload, the share of the context window in use.
    pub(super) fn context_used(&self) -> Option<f64> {
        first(&self.0["context_window"], &["current_context_used_percentage", "used_percentage"]).as_f64()
    }

    /// The same for every route by which one event arrives.
    pub(super) fn fingerprint(&self, event: &str) -> Option<String> {
        let (at, session) = (self.time()?.as_millisecond(), self.session().ok()?);
        Some(text::digest(format!("{event} {session} {at} {} {}", self.prompt(), self.arguments())))
    }
}

/// An editor's ids need not be UUIDs, and an id becomes a file's name.
pub(super) fn session_id(sent: &str) -> Result<SessionId> {
    sent.parse().or_else(|_| Uuid::new_v5(&Uuid::NAMESPACE_OID, sent.as_bytes()).to_string().parse())
}
