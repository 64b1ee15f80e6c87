//! Hands each event to its handler.

use serde_json::Value;

use super::reply::Decision;
use super::state::SessionState;
use super::{Hook, after_tool, first_edit, guard, lifecycle, prompt, repeats, secrets, stop};
use crate::copilot::plugin::HookEvent;
use crate::sys::Error;

/// As [`run`], with only what every call needs: hiding secrets, and saving the files before `__` edits them.
pub(crate) fn run_for_secrets(mut hook: Hook) -> (Value, Vec<Error>) {
    secrets::handle(&mut hook);
    first_edit::handle(&mut hook);
    (hook.reply.encode(hook.event, hook.payload.event_name().is_some()), hook.faults)
}

/// The reply for Copilot, and whatever went wrong on the way.
pub(crate) fn run(mut hook: Hook) -> (Value, Vec<Error>) {
    let disabled = &hook.context.settings.disabled_hooks;
    if disabled.iter().any(|name| HookEvent::parse(name) == Some(hook.event)) {
        return run_for_secrets(hook);
    }
    // Also for a repeat, in case a host heeds only the last answer.
    secrets::handle(&mut hook);
    let fingerprint = hook.payload.fingerprint(hook.event.name());
    let seen = fingerprint.map(|event| repeats::has_seen(&hook.context.env, hook.session, &event));
    let is_repeat = seen.and_then(|seen| hook.attempt(seen)).unwrap_or(false);
    let state = SessionState::read(&hook.context.env, hook.session);
    hook.state = hook.attempt(state).unwrap_or_default();
    match hook.event {
        _ if matches!(hook.reply.decision, Some(Decision::Deny(_))) => {}
        HookEvent::BeforeTool => guard::before_tool(&mut hook, is_repeat),
        _ if is_repeat => {}
        HookEvent::AfterTool | HookEvent::ToolFailed => after_tool::handle(&mut hook),
        _ if hook.payload.is_subagent() => {}
        HookEvent::SessionStart => lifecycle::start(&mut hook),
        HookEvent::Prompt => prompt::handle(&mut hook),
        HookEvent::Stop => stop::handle(&mut hook),
        HookEvent::BeforeCompaction => lifecycle::before_compaction(&mut hook),
        HookEvent::Error => lifecycle::error(&mut hook),
        HookEvent::SessionEnd => lifecycle::end(&mut hook),
    }
    hook.report_faults(is_repeat);
    let mut reply = hook.reply.encode(hook.event, hook.payload.event_name().is_some());
    if hook.event == HookEvent::Prompt && hook.ignores_prompt_context() && !hook.reply.context.is_empty() {
        reply["modifiedPrompt"] =
            format!("{}\n\n{}", hook.payload.prompt(), hook.reply.context.join("\n\n")).into();
    }
    (reply, hook.faults)
}
