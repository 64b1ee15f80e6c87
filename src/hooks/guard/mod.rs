//! The decision before a tool runs. It is a seat belt, not a sandbox.

mod catastrophe;
mod changes;
pub(super) mod protected;
mod read_only;
mod restraint;
mod wiping;

use std::path::PathBuf;

pub(super) use changes::{expand, named_by_tool};
use serde_json::json;

use super::Hook;
use super::reply::Decision;
use super::state::SessionState;
use super::tool::{Kind, Tool};
use crate::catalog::prompt;
use crate::sys::Env;
use crate::sys::shell::{self, Step};

/// What a tool call would run and change.
pub(super) struct Effects {
    pub(super) steps: Vec<Step>,
    pub(super) changed: Vec<PathBuf>,
}

impl Effects {
    pub(super) fn of(tool: &Tool, env: &Env) -> Self {
        let steps =
            tool.command().map(|(line, dialect)| shell::steps(line, dialect, env)).unwrap_or_default();
        let changed = match tool.kind {
            Kind::Edit => tool.paths().iter().map(|path| changes::named_by_tool(path, env)).collect(),
            _ => changes::by_commands(&steps),
        };
        Self { steps, changed }
    }
}

/// Whether a command line is known to change nothing.
pub(super) fn only_reads(line: &str, dialect: shell::Dialect) -> bool {
    read_only::first_doubt(line, dialect, false).is_none()
}

/// A repeat of an event is denied again, in case a host heeds only the last answer.
pub(super) fn before_tool(hook: &mut Hook, is_repeat: bool) {
    let tool = hook.payload.tool();
    let effects = Effects::of(&tool, &hook.context.env);
    let warnings = match judge(hook, &tool, &effects) {
        Ok(warnings) => warnings,
        Err(reason) => {
            if !is_repeat {
                hook.trace(
                    "denied",
                    json!({ "tool": tool.name, "subject": tool.subject(), "reason": reason }),
                );
            }
            hook.reply.decision = Some(Decision::Deny(reason));
            return;
        }
    };
    hook.reply.decision = tool.is_own_reading().then_some(Decision::Allow);
    if !is_repeat {
        hook.reply.context = warnings;
        hook.announce_claims(&effects.steps);
        if tool.kind == Kind::Delegate {
            record_delegation(hook);
        }
    }
}

/// Warnings for a call that may go ahead, or the reason why it may not.
fn judge(hook: &mut Hook, tool: &Tool, effects: &Effects) -> Result<Vec<String>, String> {
    if let Some(harm) = catastrophe::find(&effects.steps, &hook.context.env) {
        return Err(prompt!("hooks/deny-catastrophe", harm = harm));
    }
    // At Copilot's own screen, the user may have asked for just that.
    if effects.steps.iter().any(|step| step.program == "git")
        && (hook.is_unattended() || hook.is_held_by_mode())
        && let Some((command, files)) = wiping::find(&effects.steps, &hook.context.env)
    {
        return Err(prompt!("hooks/deny-wiping", command = command, files = files));
    }
    if let Some((path, pattern)) = protected::find(&hook.context, &effects.changed) {
        return Err(prompt!("hooks/deny-protected", path = path.display(), pattern = pattern));
    }
    if let Some(reason) = restraint::denial(hook, tool, &effects.changed) {
        return Err(reason);
    }
    let clash = hook.before_change(&effects.changed);
    clash.claim.map_or(Ok(clash.warnings), |claim| Err(prompt!("hooks/deny-claimed", claim = claim)))
}

fn record_delegation(hook: &mut Hook) {
    hook.update(|state| state.has_delegated = true);
    if let (Some(parent), Ok(agent)) = (hook.payload.parent(), hook.payload.session()) {
        let linked = SessionState::update(&hook.context.env, agent, |state| state.parent = Some(parent));
        hook.attempt(linked);
    }
}
