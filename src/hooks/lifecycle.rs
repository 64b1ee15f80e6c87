//! A session's start, compaction, errors and end.

use serde_json::json;

use super::guard::protected;
use super::state::SessionState;
use super::{Hook, briefing};
use crate::copilot::plugin::HookEvent;
use crate::project::modes::hints::{self, Hint};
use crate::project::secrets::Secrets;
use crate::run::{Stop, StopReason};
use crate::sys::text;

pub(super) fn start(hook: &mut Hook) {
    hook.trace("session.start", json!({ "source": hook.payload.cause() }));
    hook.join();
    hook.update(|state| state.needs_briefing = false);
    briefing::give(hook);

    let context = &hook.context;
    let unknown = context.settings.disabled_hooks.iter().filter(|name| HookEvent::parse(name).is_none());
    let unknown = unknown.map(|name| format!("disabled_hooks: there is no hook {name:?}"));
    let warnings: Vec<_> =
        context.warnings().iter().cloned().chain(unknown).chain(protected::warnings(context)).collect();
    hook.notify_all(&warnings);
    let pruned = SessionState::prune(&hook.context.env);
    hook.attempt(pruned);
}

/// Nothing can be added at this event, so the briefing waits for the next prompt or tool.
pub(super) fn before_compaction(hook: &mut Hook) {
    hook.trace("compaction", json!({ "trigger": hook.payload.cause() }));
    hook.update(|state| state.needs_briefing = true);
}

pub(super) fn error(hook: &mut Hook) {
    let error = text::one_line(hook.payload.error().unwrap_or("no message"), 200);
    hook.trace("error", json!({ "message": error }));
    let error = Secrets::nearby(&hook.context).redact(&error);
    hook.update(|state| state.model_error = Some(error));
    leave_hints(hook, "error");
}

pub(super) fn end(hook: &mut Hook) {
    hook.trace("session.end", json!({ "reason": hook.payload.cause() }));
    hook.leave();
    leave_hints(hook, "interrupted");
}

fn leave_hints(hook: &mut Hook, phase: &str) {
    if let Some(mode) = hook.mode() {
        hook.leave_hint(&mode, phase);
        if phase == "interrupted" {
            hook.end_run(&mode, Err(Stop::new(StopReason::Interrupted, "its session ended")));
        }
    }
    // A loop keeps its own record.
    if !hook.is_unattended() {
        for stored in hook.declared_modes() {
            let written = hints::write(&hook.context.project, &Hint::of(&stored, &hook.session.to_string()));
            hook.attempt(written);
        }
    }
}
