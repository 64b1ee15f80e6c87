//! Feeds `omghc hook` the payloads that a session would.

use std::cell::Cell;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Call, Finished, Sandbox};

pub(super) struct Session<'a> {
    sandbox: &'a Sandbox,
    pub(super) id: String,
    clock: Cell<i64>,
    pub(super) vars: Vec<(&'static str, String)>,
}

/// What a hook printed.
#[derive(Debug)]
pub(super) struct Heard {
    pub(super) reply: Value,
    /// The lines for the user.
    pub(super) notices: String,
}

impl Heard {
    pub(super) fn from(finished: Finished) -> Self {
        let mut lines = finished.success().json_lines();
        let reply = lines.pop().unwrap();
        Self {
            reply,
            notices: lines
                .iter()
                .map(|line| line["message"].as_str().unwrap())
                .collect::<Vec<_>>()
                .join("\n"),
        }
    }

    fn text(&self, field: &str) -> String {
        self.reply[field].as_str().unwrap_or_default().to_owned()
    }

    pub(super) fn context(&self) -> String {
        self.text("additionalContext")
    }

    pub(super) fn denial(&self) -> String {
        self.text("permissionDecisionReason")
    }

    /// Why the agent must go on.
    pub(super) fn reason(&self) -> String {
        self.text("reason")
    }

    pub(super) fn answer(&self) -> String {
        self.text("responseContent")
    }

    #[track_caller]
    pub(super) fn assert_silent(&self) {
        assert_eq!(self.reply, json!({}));
    }
}

impl<'a> Session<'a> {
    pub(super) fn new(sandbox: &'a Sandbox) -> Self {
        Self {
            sandbox,
            id: uuid::Uuid::new_v4().to_string(),
            clock: Cell::new(1_700_000_000_000),
            vars: Vec::new(),
        }
    }

    pub(super) fn driven_by(mut self, driver: &str) -> Self {
        self.vars.extend([("OMGHC_DRIVER", driver.to_owned()), ("OMGHC_DRIVEN_SESSION", self.id.clone())]);
        self
    }

    /// A command as the agent's shell would run it.
    pub(super) fn omghc(&self, args: &[&str]) -> Command {
        let mut command = self.sandbox.omghc(args);
        command.env("COPILOT_AGENT_SESSION_ID", &self.id);
        command
    }

    pub(super) fn payload(&self, fields: &Value) -> String {
        self.clock.set(self.clock.get() + 1);
        let mut payload =
            json!({ "sessionId": self.id, "timestamp": self.clock.get(), "cwd": self.sandbox.project });
        payload.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        payload.to_string()
    }

    pub(super) fn send(&self, event: &str, fields: &Value) -> Heard {
        let mut hook = self.sandbox.omghc(&["hook", event]);
        Heard::from(hook.current_dir(&self.sandbox.root).envs(self.vars.clone()).pipe(self.payload(fields)))
    }

    /// The same event from a subagent.
    pub(super) fn send_from_subagent(&self, event: &str, mut fields: Value) -> Heard {
        let agent = json!(uuid::Uuid::new_v4());
        (fields["sessionId"], fields["agentId"], fields["parentAgentId"]) =
            (agent.clone(), agent, json!(self.id));
        self.send(event, &fields)
    }

    pub(super) fn start(&self) -> Heard {
        self.send("sessionStart", &json!({ "source": "new" }))
    }

    pub(super) fn prompt(&self, prompt: &str) -> Heard {
        self.send("userPromptSubmitted", &json!({ "prompt": prompt }))
    }

    pub(super) fn before(&self, tool: &str, arguments: &Value) -> Heard {
        self.send("preToolUse", &json!({ "toolName": tool, "toolArgs": arguments }))
    }

    pub(super) fn before_shell(&self, command: &str) -> Heard {
        self.before("bash", &json!({ "command": command }))
    }

    pub(super) fn before_edit(&self, path: &str) -> Heard {
        self.before("edit", &json!({ "path": self.sandbox.path(path) }))
    }

    pub(super) fn after(&self, tool: &str, arguments: &Value, result: &str) -> Heard {
        let result = json!({ "resultType": "success", "textResultForLlm": result });
        self.send("postToolUse", &json!({ "toolName": tool, "toolArgs": arguments, "toolResult": result }))
    }

    pub(super) fn after_view(&self) -> Heard {
        self.after("view", &json!({ "path": "a" }), "")
    }

    pub(super) fn after_edit(&self, path: &str) -> Heard {
        self.after("edit", &json!({ "path": self.sandbox.path(path) }), "")
    }

    pub(super) fn stop(&self, answer: &str) -> Heard {
        self.stop_after(&[json!({ "type": "assistant.message", "data": { "content": answer } })])
    }

    /// Stops with these events at the end of the transcript.
    pub(super) fn stop_after(&self, events: &[Value]) -> Heard {
        let transcript = self.sandbox.root.join(format!("{}.jsonl", self.id));
        self.sandbox
            .write(&transcript, events.iter().map(|event| event.to_string() + "\n").collect::<String>());
        self.send("agentStop", &json!({ "transcriptPath": transcript }))
    }

    pub(super) fn end(&self) -> Heard {
        self.send("sessionEnd", &json!({ "reason": "user_exit" }))
    }
}
