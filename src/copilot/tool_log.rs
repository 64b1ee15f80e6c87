//! The tool calls of a turn, and which of them were refused.

use std::collections::HashMap;

use serde_json::Value;

use super::{Event, Turn};
use crate::config::Permissions;
use crate::sys::text;

const EDITING: [&str; 4] = ["create", "edit", "apply_patch", "str_replace_editor"];
const SHELLS: [&str; 2] = ["bash", "powershell"];

#[derive(Debug, Default)]
pub(super) struct ToolLog {
    /// `None` when the agent has every tool.
    pub(super) offered: Option<Vec<&'static str>>,
    pub(super) refused: Vec<String>,
    /// By id: the tool, and its command or path.
    running: HashMap<String, (String, String)>,
    succeeded: Vec<String>,
    /// Those that Copilot wanted a person to approve.
    unapproved: Vec<(String, String)>,
}

impl ToolLog {
    pub(super) fn is_idle(&self) -> bool {
        self.running.is_empty()
    }

    pub(super) fn start(&mut self, data: &Value) -> Option<Event> {
        let names = ["command", "path", "pattern", "url", "description", "op", "skill", "intent"];
        let detail =
            names.iter().find_map(|name| data["arguments"][name].as_str()).unwrap_or_default().to_owned();
        let name = data["toolName"].as_str().unwrap_or_default().to_owned();
        self.running.insert(data["toolCallId"].to_string(), (name.clone(), detail.clone()));
        self.offered
            .as_ref()
            .is_none_or(|offered| offered.contains(&name.as_str()))
            .then_some(Event::Tool { name, detail })
    }

    pub(super) fn complete(&mut self, data: &Value) -> Option<Event> {
        let (name, detail) = self
            .running
            .remove(&data["toolCallId"].to_string())
            .unwrap_or_else(|| ("a tool".to_owned(), String::new()));
        let said = data["error"]["message"].as_str().unwrap_or_default();
        let reason = if data["error"]["code"] == "denied" {
            text::one_line(said, 160)
        } else if said.starts_with(&format!("Tool '{name}' does not exist")) {
            let why = if self.offered.is_some() { "this call is read-only" } else { "there is no such tool" };
            format!("{why}, so {:?} did not run", text::one_line(&detail, 80))
        } else {
            self.succeeded
                .extend((data["success"] == true && !self.succeeded.contains(&name)).then_some(name));
            return None;
        };
        if ["no interactive user response", "could not request permission"]
            .iter()
            .any(|words| said.contains(words))
        {
            self.unapproved.push((name.clone(), detail));
        }
        self.refused.push(name.clone());
        Some(Event::Notice(format!("{name} was denied: {reason}")))
    }

    /// Whether Copilot asked about what the turn's flags allow, and the agent could change nothing.
    pub(super) fn flags_were_void(&self, turn: &Turn) -> bool {
        let stays_inside = |detail: &str| {
            let detail = detail.replace(&*turn.dir.to_string_lossy(), ".");
            let leaves = |word: &str| {
                word.starts_with(['/', '~', '$'])
                    || word.contains("..")
                    || word.contains(":/")
                    || word.contains(":\\")
            };
            !detail.split([' ', '=', '>', '<', '"', '\'']).any(leaves)
        };
        let was_allowed = |detail: &str| match turn.permissions {
            Permissions::All => true,
            Permissions::Workspace => stays_inside(detail),
            Permissions::ReadOnly => false,
        };
        let denied = |tools: &[&str]| {
            self.unapproved.iter().any(|(name, detail)| tools.contains(&name.as_str()) && was_allowed(detail))
        };
        let ran = |tools: &[&str]| self.succeeded.iter().any(|name| tools.contains(&name.as_str()));
        // Commands that only read need no approval.
        !ran(&EDITING) && (denied(&EDITING) || denied(&SHELLS) && !ran(&SHELLS))
    }
}
