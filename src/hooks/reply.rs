//! What a hook tells Copilot.

use serde_json::{Value, json};

use crate::copilot::plugin::HookEvent;

/// By default it says nothing, which leaves a tool to the user's approval.
#[derive(Debug, Default)]
pub(super) struct Reply {
    /// For the model.
    pub(super) context: Vec<String>,
    /// For the user, where the host shows no progress lines.
    pub(super) notices: Vec<String>,
    pub(super) decision: Option<Decision>,
    /// The type and the text that replace a tool's result.
    pub(super) result: Option<(String, String)>,
}

#[derive(Debug)]
pub(super) enum Decision {
    /// The tool needs no approval.
    Allow,
    /// The tool must not run.
    Deny(String),
    /// The agent must go on.
    Continue(String),
    /// The prompt is answered, with no model call.
    Answer(String),
}

impl Reply {
    /// `nested` adds the form that VS Code reads.
    pub(super) fn encode(&self, event: HookEvent, nested: bool) -> Value {
        let mut fields = match &self.decision {
            None => json!({}),
            Some(Decision::Allow) => json!({ "permissionDecision": "allow" }),
            Some(Decision::Deny(why)) => {
                json!({ "permissionDecision": "deny", "permissionDecisionReason": why })
            }
            Some(Decision::Continue(why)) => json!({ "decision": "block", "reason": why }),
            Some(Decision::Answer(answer)) => json!({ "handled": true, "responseContent": answer }),
        };
        if let Some((kind, text)) = &self.result {
            fields["modifiedResult"] = json!({ "resultType": kind, "textResultForLlm": text });
        }
        if !self.context.is_empty() {
            fields["additionalContext"] = self.context.join("\n\n").into();
        }
        if nested && fields != json!({}) {
            let mut inner = fields.clone();
            inner["hookEventName"] = event.pascal_name().into();
            fields["hookSpecificOutput"] = inner;
        }
        if !self.notices.is_empty() {
            fields["systemMessage"] = self.notices.join("\n").into();
        }
        fields
    }
}
